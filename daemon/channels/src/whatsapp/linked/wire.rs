//! The library's socket and requests, over the one HTTP client and to WhatsApp's hosts alone.

use std::sync::Arc;

use async_trait::async_trait;
use matins_domain::{Explain, Failure, Remedy, SystemClock};
use matins_net::http;
use matins_net::socket::Socket;
use tokio::sync::mpsc;
use url::Url;
use whatsapp_rust::anyhow::Result;
use whatsapp_rust::async_channel;
use whatsapp_rust::bytes::Bytes;
use whatsapp_rust::wacore::net::{
    DisconnectReason, HttpClient, HttpRequest, HttpResponse, Transport, TransportEvent, TransportFactory,
    WHATSAPP_WEB_ORIGIN, WHATSAPP_WEB_WS_URL,
};

use super::companion::{Companion, Status};

const DOMAINS: [&str; 2] = [".whatsapp.com", ".whatsapp.net"];
/// Of what the library fetches for itself: a script with the current version, and the account's settings.
const LARGEST_ANSWER: usize = 32 << 20;

#[derive(Clone)]
pub struct Wire {
    /// Takes the place of every host.
    pub api_url: Option<Url>,
}

impl Wire {
    pub(super) fn new(api_url: Option<&str>) -> Result<Self, Failure> {
        // Now, since a download may use a cipher before any session does.
        super::guard::install();
        Ok(Self { api_url: api_url.map(|url| http::base_url(url, "the server")).transpose()? })
    }

    fn address(&self, wanted: &str) -> Result<Url, Failure> {
        let is_theirs = |url: &Url| {
            url.scheme() == "https" && DOMAINS.iter().any(|domain| http::host(url).ends_with(domain))
        };
        let wanted = Url::parse(wanted).ok().filter(is_theirs);
        let wanted = wanted.ok_or_else(|| Failure::fix("the address is not one of WhatsApp's"))?;
        let Some(mut url) = self.api_url.clone() else { return Ok(wanted) };
        url.set_path(&[url.path().trim_end_matches('/'), wanted.path()].concat());
        url.set_query(wanted.query());
        Ok(url)
    }

    /// Any status is a success here.
    pub(super) async fn exchange(&self, asked: HttpRequest, limit: usize) -> Result<HttpResponse, Failure> {
        let method = asked.method.parse().or_fix("the library's request")?;
        let request = http::pinned_client()?.request(method, self.address(&asked.url)?);
        let request =
            asked.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let response =
            http::send(asked.body.into_iter().fold(request, |request, body| request.body(body))).await?;
        let status_code = response.status().as_u16();
        let too_large = |it: Failure| if it.remedy == Remedy::Fix { http::too_large(limit) } else { it };
        Ok(HttpResponse { status_code, body: http::body(response, limit).await.map_err(too_large)? })
    }
}

/// The library would retry in silence for ever. This ends the session instead, with the cause.
pub struct Watched(pub Arc<Companion>);

impl Watched {
    fn note(&self, failure: &Failure) {
        let is_ready = matches!(*self.0.status.borrow(), Status::Ready);
        if !is_ready {
            self.0.end(failure.clone());
        }
    }
}

#[async_trait]
impl HttpClient for Watched {
    async fn execute(&self, request: HttpRequest) -> Result<HttpResponse> {
        Ok(self.0.wire.exchange(request, LARGEST_ANSWER).await.inspect_err(|failure| self.note(failure))?)
    }
}

#[async_trait]
impl TransportFactory for Watched {
    async fn create_transport(
        &self,
    ) -> Result<(Arc<dyn Transport>, async_channel::Receiver<TransportEvent>)> {
        let url = self.0.wire.address(&WHATSAPP_WEB_WS_URL.replacen("wss:", "https:", 1))?;
        let socket = Socket::open_from(Some(WHATSAPP_WEB_ORIGIN), url, &SystemClock).await;
        let socket = socket.inspect_err(|failure| self.0.end(failure.clone()))?;
        let ((frames, outgoing), (events, incoming)) =
            (mpsc::unbounded_channel(), async_channel::unbounded());
        events.try_send(TransportEvent::Connected)?;
        tokio::spawn(pump(socket, outgoing, events));
        Ok((Arc::new(Frames(frames)), incoming))
    }
}

/// `None` closes the socket.
struct Frames(mpsc::UnboundedSender<Option<Bytes>>);

#[async_trait]
impl Transport for Frames {
    async fn send(&self, data: Bytes) -> Result<()> {
        Ok(self.0.send(Some(data))?)
    }

    async fn disconnect(&self) {
        let _ = self.0.send(None);
        self.0.closed().await;
    }
}

async fn pump(
    mut socket: Socket,
    mut outgoing: mpsc::UnboundedReceiver<Option<Bytes>>,
    events: async_channel::Sender<TransportEvent>,
) {
    loop {
        let goes_on = tokio::select! {
            frame = outgoing.recv() => match frame.flatten() {
                Some(frame) => socket.send_bytes(frame.into()).await.is_ok(),
                None => false,
            },
            frame = socket.receive_bytes() => {
                frame.is_ok_and(|frame| events.try_send(TransportEvent::DataReceived(frame.into())).is_ok())
            }
        };
        if !goes_on {
            return drop(events.try_send(TransportEvent::Disconnected(DisconnectReason::StreamEnded)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whatsapps_hosts_are_asked() {
        let wire = Wire::new(None).unwrap();
        assert!(wire.address("https://mmg.whatsapp.net/v/a?token=1").is_ok());
        for odd in [
            "http://mmg.whatsapp.net/",
            "https://mmg.whatsapp.net.example/",
            "https://mmg.whatsapp.net@a.example/",
        ] {
            assert!(wire.address(odd).is_err(), "{odd}");
        }
    }
}
