//! `matins mcp`: the tools for the owner's other agents, on stdio.

use std::io::{IsTerminal, stdin};
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use matins_actions::change::Remind;
use matins_actions::{Action, ClientAnswer, ClientCall, ClientScope};
use matins_config::Home;
use matins_domain::{Label, Result, Sphere, Spheres, ToolSpec};
use matins_mcp::server::{Conduct, ToolAnswer, ToolHost, serve_stdio};
use serde_json::{Value, json};

use super::Shell;
use crate::executor::Executor;
use crate::output;

const READING: &str = include_str!("../../../../agent-assets/mcp/reading.md");
const WRITING: &str = include_str!("../../../../agent-assets/mcp/writing.md");

pub async fn run(shell: &Shell, sphere: Option<Sphere>, is_read_only: bool) -> Result<()> {
    if stdin().is_terminal() {
        output::remark(
            "This is for another agent to start, and speaks MCP on stdin and stdout. Ctrl-D ends it.",
        );
    }
    let scope = ClientScope { spheres: sphere.map_or(Spheres::Both, Spheres::from), is_read_only };
    let (client, seen) = Default::default();
    serve_stdio(Arc::new(Door { home: shell.home.clone(), scope, client, seen })).await
}

struct Door {
    home: Home,
    scope: ClientScope,
    client: Mutex<String>,
    /// Held during a call, so that calls take turns at the home's lock.
    seen: tokio::sync::Mutex<Label>,
}

impl Door {
    /// Finds the executor anew each time: the daemon may come and go, and must be able to.
    async fn pass(&self, tool: &str, arguments: Value) -> Result<Value> {
        let mut seen = self.seen.lock().await;
        let client = self.client.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let call =
            ClientCall { client, scope: self.scope, seen: seen.clone(), tool: tool.to_owned(), arguments };
        let executor = Executor::find(&self.home).await?;
        executor.notice_memory();
        let ClientAnswer { mut result, label } = executor.order(call).await?;
        seen.absorb(&label);
        let is_to_be_sent =
            result.get("waiting").is_some() || (tool == Remind::NAME && result.get("done").is_some());
        if is_to_be_sent && matches!(executor, Executor::Here { .. }) {
            result["warning"] = "Matins is not running, and sends nothing until `matins start`.".into();
        }
        Ok(result)
    }
}

#[async_trait]
impl ToolHost for Door {
    fn tools(&self) -> Vec<ToolSpec> {
        self.scope.tools()
    }

    async fn call(&self, name: &str, arguments: Value) -> ToolAnswer {
        let result = self.pass(name, arguments).await;
        let result = result.unwrap_or_else(|failure| json!({ "error": failure.cause, "fix": failure.fix }));
        ToolAnswer { is_error: result.get("error").is_some(), text: result.to_string() }
    }

    fn conduct(&self, tool: &str) -> Option<Conduct> {
        Some(if ClientScope::only_reads(tool) { Conduct::Reads } else { Conduct::Adds })
    }

    fn instructions(&self) -> Option<String> {
        let narrowed =
            self.scope.spheres.only().map(|it| format!("Only {} matters are shown here.", it.name()));
        let parts = [Some(READING), (!self.scope.is_read_only).then_some(WRITING), narrowed.as_deref()];
        Some(parts.into_iter().flatten().map(str::trim).collect::<Vec<_>>().join("\n\n"))
    }

    fn introduce(&self, client: &str) {
        client.clone_into(&mut self.client.lock().unwrap_or_else(PoisonError::into_inner));
    }
}
