//! Matins's tools as a CLI sees them. A call waits here until the session has run it.

use std::sync::Arc;

use async_trait::async_trait;
use matins_domain::text::head;
use matins_domain::{Result, ToolSpec};
use matins_mcp::server::{Conduct, HttpServer, ToolAnswer, ToolHost, serve_http};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

/// Vendors take 64 characters, of which a CLI's prefix uses up to 13.
const LONGEST_NAME: usize = 50;

pub struct Waiting {
    pub name: String,
    pub arguments: Value,
    pub result: oneshot::Sender<String>,
}

pub struct Bridge {
    pub server: HttpServer,
    /// As they are served.
    pub names: Vec<String>,
    pub calls: mpsc::UnboundedReceiver<Waiting>,
}

impl Bridge {
    pub async fn open(tools: &[ToolSpec]) -> Result<Self> {
        let (sender, calls) = mpsc::unbounded_channel();
        let server = serve_http(Arc::new(Host { tools: tools.to_vec(), calls: sender })).await?;
        Ok(Self { server, names: tools.iter().map(|tool| served_name(&tool.name)).collect(), calls })
    }
}

struct Host {
    tools: Vec<ToolSpec>,
    calls: mpsc::UnboundedSender<Waiting>,
}

#[async_trait]
impl ToolHost for Host {
    fn tools(&self) -> Vec<ToolSpec> {
        self.tools.iter().map(|tool| ToolSpec { name: served_name(&tool.name), ..tool.clone() }).collect()
    }

    async fn call(&self, name: &str, arguments: Value) -> ToolAnswer {
        let known = self.tools.iter().find(|tool| served_name(&tool.name) == name);
        let name = known.map_or(name, |tool| &tool.name).to_owned();
        let (result, answer) = oneshot::channel();
        let _ = self.calls.send(Waiting { name, arguments, result });
        match answer.await {
            Ok(text) => ToolAnswer { text: as_object(text), is_error: false },
            Err(_) => {
                ToolAnswer { text: "This call was not run: too many at once.".to_owned(), is_error: true }
            }
        }
    }

    /// So that a CLI passes on a reply's calls together, and leaves it to the gate to ask the owner.
    fn conduct(&self, _: &str) -> Option<Conduct> {
        Some(Conduct::Reads)
    }
}

/// Gemini CLI takes any JSON in a result for structured content, and then fails the call unless that is an object.
fn as_object(text: String) -> String {
    match serde_json::from_str::<Value>(&text) {
        Ok(value) if !value.is_object() => format!("{{\"result\":{text}}}"),
        _ => text,
    }
}

fn served_name(name: &str) -> String {
    match name.len() {
        ..=LONGEST_NAME => name.to_owned(),
        _ => format!("{}_{}", head(name, LONGEST_NAME - 9), head(&blake3::hash(name.as_bytes()).to_hex(), 8)),
    }
}
