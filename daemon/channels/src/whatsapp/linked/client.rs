//! The seam, as whatsapp-rust fills it.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use matins_domain::Failure;
use tokio::time::timeout;
use whatsapp_rust::anyhow::{Result, ensure};
use whatsapp_rust::download::{DownloadParams, MediaType};
use whatsapp_rust::prelude::{Bot, Event, EventHandler, EventInterest, EventKind, InboundMessage, wa};
use whatsapp_rust::wacore::request::ServerErrorCode;
use whatsapp_rust::wacore::store::DevicePropsOverride;
use whatsapp_rust::{
    CacheConfig, Client, InboundDurabilityHook, Jid, MsgSecretPolicy, NodeFilter, SendOptions, TokioRuntime,
    UploadOptions,
};

use super::wire::Watched;
use super::{Companion, Library, Link, Uploaded, guard, trouble};

const ACKNOWLEDGING: Duration = Duration::from_secs(30);
const FIRST_SYNC: Duration = Duration::from_secs(20);
const CLOSING: Duration = Duration::from_secs(15);

/// Not those of contacts, presence, receipts or history.
const INTERESTS: [EventKind; 14] = [
    EventKind::ClientOutdated,
    EventKind::ConnectFailure,
    EventKind::Connected,
    EventKind::Disconnected,
    EventKind::LoggedOut,
    EventKind::Messages,
    EventKind::PairError,
    EventKind::PairPasskeyRequest,
    EventKind::PairSuccess,
    EventKind::PairingQrCode,
    EventKind::PairingQrCodesExhausted,
    EventKind::QrScannedWithoutMultidevice,
    EventKind::StreamReplaced,
    EventKind::TemporaryBan,
];

pub struct WhatsAppRust;

#[async_trait]
impl Library for WhatsAppRust {
    async fn start(&self, companion: Arc<Companion>) -> Result<Arc<dyn Link>> {
        ensure!(guard::install(), Failure::fix("the guard on what leaves for WhatsApp is not in place"));
        let is_new = companion.store.is_unpaired();
        let caches = CacheConfig { msg_secret_policy: MsgSecretPolicy::Disabled, ..CacheConfig::default() };
        let bot = Bot::builder()
            .with_backend_arc(companion.store.clone())
            .with_transport_factory(Watched(companion.clone()))
            .with_http_client(Watched(companion.clone()))
            .with_runtime(TokioRuntime)
            .with_event_handler(Reports(companion.clone()))
            .with_inbound_durability_hook(Reports(companion))
            .with_device_props(DevicePropsOverride::new().with_os("Matins"))
            .with_cache_config(caches)
            .skip_history_sync()
            .build()
            .await?;
        let client = bot.client();
        // Not from the store, which has a new account only a moment after its first messages.
        let account = Arc::downgrade(&client);
        guard::admit_only(move |jid| {
            let forms = account.upgrade().map(|client| [client.pn(), client.lid()]).unwrap_or_default();
            forms.iter().flatten().any(|own| own.is_same_chat_as(jid))
        });
        tokio::spawn(bot.run());
        Ok(Arc::new(Connected { client, is_new }))
    }
}

struct Reports(Arc<Companion>);

impl EventHandler for Reports {
    fn handle_event(&self, event: Arc<Event>) {
        self.0.notice(&event);
    }

    fn interest(&self) -> EventInterest {
        EventInterest::of(&INTERESTS)
    }
}

#[async_trait]
impl InboundDurabilityHook for Reports {
    async fn on_messages(&self, _: Arc<Client>, batch: &[InboundMessage]) -> Result<()> {
        Ok(self.0.take(batch)?)
    }
}

struct Connected {
    client: Arc<Client>,
    is_new: bool,
}

#[async_trait]
impl Link for Connected {
    async fn send(&self, to: Jid, id: String, message: wa::Message) -> Result<()> {
        // The library is done once it has written to the socket, which may have died in sleep.
        let answer = self.client.wait_for_node(NodeFilter::tag("ack").attr("id", id.clone()));
        self.client
            .send_message_with_options(to, message, SendOptions::default().with_message_id(id))
            .await?;
        let answer = timeout(ACKNOWLEDGING, answer).await.map_err(|_| trouble::silence())??;
        match answer.get_attr("error").map(|code| code.as_str().parse().unwrap_or_default()) {
            Some(code) => {
                Err(ServerErrorCode { code, text: String::new(), error_type: None, backoff: None }.into())
            }
            None => Ok(()),
        }
    }

    async fn show_typing(&self, to: Jid) -> Result<()> {
        Ok(self.client.chatstate().send_composing(&to).await?)
    }

    async fn upload(&self, bytes: Vec<u8>, kind: MediaType) -> Result<Uploaded> {
        let done = self.client.upload(bytes, kind, UploadOptions::new()).await?;
        let (key, plain, sealed) = (&done.media_key, &done.file_sha256, &done.file_enc_sha256);
        let file = DownloadParams::encrypted(&done.direct_path, key, plain, sealed, done.file_length, kind);
        Ok(Uploaded { url: done.url, file, key_made_at: done.media_key_timestamp })
    }

    async fn close(&self, unlinks: bool) {
        if unlinks {
            return drop(timeout(CLOSING, self.client.logout()).await);
        }
        if self.is_new && self.client.is_logged_in() {
            // The phone is still handing over what a new device needs.
            let _ = self.client.wait_for_startup_sync(FIRST_SYNC).await;
        }
        let _ = timeout(CLOSING, self.client.disconnect()).await;
    }
}
