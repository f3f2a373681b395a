//! Offers a [`ToolHost`]'s tools to an MCP client, on stdio or on a loopback port.

mod handler;
mod http;

use std::sync::Arc;

use async_trait::async_trait;
use matins_domain::{Explain, Result, ToolSpec};
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use serde_json::Value;

use self::handler::Handler;
pub use self::http::{HttpServer, serve_http};

/// In bytes. A longer request is refused without being kept.
const LONGEST_REQUEST: usize = 1 << 20;

#[async_trait]
pub trait ToolHost: Send + Sync {
    fn tools(&self) -> Vec<ToolSpec>;

    /// Calls come in parallel and may take minutes. One that the client gives up on is dropped.
    /// `arguments` is an object, and `name` whatever the client sent, so it may name no tool.
    async fn call(&self, name: &str, arguments: Value) -> ToolAnswer;

    /// A client assumes the worst of a tool without one.
    fn conduct(&self, _tool: &str) -> Option<Conduct> {
        None
    }

    /// What a client's model should know of the tools as a whole.
    fn instructions(&self) -> Option<String> {
        None
    }

    /// Before each call, the name that the client gives itself. Nothing vouches for it.
    fn introduce(&self, _client: &str) {}
}

/// What a tool does to its host's data, from which a client decides whether to ask its user.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conduct {
    Reads,
    Adds,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolAnswer {
    pub text: String,
    pub is_error: bool,
}

/// Returns when the client has closed stdin and the calls under way are answered.
pub async fn serve_stdio(host: Arc<dyn ToolHost>) -> Result<()> {
    let (input, output) = rmcp::transport::stdio();
    let transport = AsyncRwTransport::new_server(input, output).with_max_line_length(LONGEST_REQUEST);
    match rmcp::serve_server(Handler::new(host), transport).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        greeted => {
            let running = greeted.or_fix("the client did not open with an MCP handshake")?;
            running.waiting().await.map(drop).or_fix("the MCP server broke off")
        }
    }
}
