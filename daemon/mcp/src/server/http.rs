//! Streamable HTTP on a port and with a token that both last for one session.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::any;
use matins_domain::{Explain, Result, Secret};
use matins_net::token;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;

use super::{Handler, LONGEST_REQUEST, ToolHost};

/// Dropping it closes the port, voids the token and drops the calls under way.
pub struct HttpServer {
    pub url: String,
    /// Every request needs it, as `Authorization: Bearer`.
    pub token: Secret,
    was_listed: Arc<AtomicBool>,
    _ends_on_drop: Box<dyn Send + Sync>,
}

impl HttpServer {
    /// Whether a client with the token has asked for `tools/list`.
    pub fn was_listed(&self) -> bool {
        self.was_listed.load(Ordering::SeqCst)
    }
}

/// Serves on the caller's runtime, so only while that is being driven.
pub async fn serve_http(host: Arc<dyn ToolHost>) -> Result<HttpServer> {
    let listener = TcpListener::bind("127.0.0.1:0").await.or_wait("cannot listen for an MCP client")?;
    let address = listener.local_addr().or_wait("cannot listen for an MCP client")?;
    let (handler, token) = (Handler::new(host), Secret::new(token::random()?));
    // An answer is an event stream, whose pings keep a client waiting through a long call.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_max_request_body_bytes(LONGEST_REQUEST)
        .enforce_origin_validation();
    let ending = config.cancellation_token.clone();
    let server = HttpServer {
        url: format!("http://{address}/mcp"),
        token: token.clone(),
        was_listed: handler.was_listed.clone(),
        _ends_on_drop: Box::new(ending.clone().drop_guard()),
    };
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(handler.clone()), sessions, config);
    let answer = move |request: Request| async move {
        if service.config.cancellation_token.is_cancelled() || !bears(&request, &token) {
            return StatusCode::UNAUTHORIZED.into_response();
        }
        service.handle(request).await.into_response()
    };
    let serving = axum::serve(listener, Router::new().route("/mcp", any(answer)));
    tokio::spawn(serving.with_graceful_shutdown(ending.cancelled_owned()).into_future());
    Ok(server)
}

fn bears(request: &Request, token: &Secret) -> bool {
    let offered = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    offered.and_then(|value| value.strip_prefix("Bearer ")).is_some_and(|it| token::same(it, token.expose()))
}
