//! An HTTP server on loopback with a thread of its own, so that synchronous tests can use it.

use std::collections::HashMap;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures_util::{StreamExt, stream};
use matins_domain::File;
use serde_json::Value;
use tokio::sync::oneshot;

/// A request, read whole.
#[derive(Debug, Clone)]
pub struct Received {
    pub method: Method,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: String,
    pub bytes: Bytes,
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn bearer(&self) -> Option<&str> {
        self.header("authorization")?.strip_prefix("Bearer ")
    }

    /// The fields of a multipart form by their names. Those that are no files have no file name.
    pub fn parts(&self) -> HashMap<String, File> {
        let boundary = self.header("content-type").and_then(|kind| kind.split_once("boundary="));
        let Some((_, boundary)) = boundary else { return HashMap::new() };
        // A character for each byte, so that text can be searched and bytes got back.
        let whole: String = self.bytes.iter().copied().map(char::from).collect();
        let bytes = |text: &str| text.chars().map(|c| c as u8).collect::<Vec<_>>();
        let part = |part: &str| {
            let (head, content) = part.strip_suffix("\r\n")?.split_once("\r\n\r\n")?;
            let head = String::from_utf8(bytes(head)).unwrap();
            let after = |start: &str| Some(head.split_once(start)?.1.split(['"', '\r']).next()?.to_owned());
            let [name, media_type] =
                ["filename=\"", "Content-Type: "].map(|start| after(start).unwrap_or_default());
            Some((after(" name=\"")?, File { name, media_type, bytes: bytes(content) }))
        };
        whole.split(&format!("--{boundary}")).filter_map(part).collect()
    }

    /// Null if the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }
}

pub fn json_response(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), axum::Json(body)).into_response()
}

/// What follows the last chunk of a streamed body.
#[derive(Debug, Clone, Copy)]
pub enum End {
    Clean,
    Cut,
    Never,
}

/// A response whose chunks are written one by one.
pub fn streamed_response(content_type: &'static str, chunks: Vec<impl Into<Vec<u8>>>, end: End) -> Response {
    let mut chunks: Vec<_> = chunks.into_iter().map(|chunk| Ok(chunk.into())).collect();
    chunks.extend(matches!(end, End::Cut).then(|| Err(std::io::Error::other("cut"))));
    // The server flushes only while the body has nothing ready.
    let chunks = stream::iter(chunks).then(async |chunk: std::io::Result<Vec<u8>>| {
        tokio::task::yield_now().await;
        chunk
    });
    let body = match end {
        End::Never => Body::from_stream(chunks.chain(stream::pending())),
        End::Clean | End::Cut => Body::from_stream(chunks),
    };
    ([("content-type", content_type)], body).into_response()
}

/// Refuses connections. The port is held, so that no other test's server can get it.
pub struct ClosedPort(tokio::net::TcpSocket);

impl ClosedPort {
    #[allow(clippy::new_without_default, reason = "it takes a port")]
    pub fn new() -> Self {
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        Self(socket)
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.0.local_addr().unwrap())
    }
}

/// Stops, closing its connections, when it is dropped.
pub struct Loopback {
    address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Loopback {
    /// Gives every request to `handle`, which may block. To `None` the server never answers.
    pub fn start(handle: impl Fn(Received) -> Option<Response> + Send + Sync + 'static) -> Self {
        let handle = Arc::new(handle);
        let handler = async move |method, uri, headers, bytes: Bytes| {
            let received =
                Received { method, uri, headers, body: String::from_utf8_lossy(&bytes).into_owned(), bytes };
            match tokio::task::spawn_blocking(move || handle(received)).await.unwrap() {
                Some(response) => response,
                None => std::future::pending().await,
            }
        };
        let router = Router::new().fallback(handler).layer(DefaultBodyLimit::disable());
        Self::serve(|listener| {
            let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
            tokio::spawn(axum::serve(listener, router).into_future());
        })
    }

    /// For any protocol. `spawn` is called within the server's runtime.
    pub fn serve(spawn: impl FnOnce(tokio::net::TcpListener) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap();
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(async {
                spawn(tokio::net::TcpListener::from_std(listener).unwrap());
                let _ = stopped.await;
            });
            runtime.shutdown_background();
        });
        Self { address, running: Some((stop, thread)) }
    }

    /// Without a final slash.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Loopback {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
