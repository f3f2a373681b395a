//! MCP servers: the reference one, "everything", and a stand-in for what that one never does wrong.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};

use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::loopback::{End, Loopback, Received, json_response, streamed_response};
use crate::process::{Server, free_port};

/// It would listen on every address, and has no option against that.
const ON_LOOPBACK: &str = "data:text/javascript,import {Server} from 'node:net';const {listen}=Server.prototype;\
    Server.prototype.listen=function(port,done){return listen.call(this,port,'127.0.0.1',done)}";
const TOOLS_PER_PAGE: usize = 20;

pub fn script() -> PathBuf {
    crate::workspace()
        .join("target/tools/everything/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
}

/// The reference server over HTTP.
pub struct Everything {
    _server: Server,
    pub port: u16,
}

impl Everything {
    /// The command that starts it on standard input and output. Each start adds its process id to `log`.
    pub fn command(log: &Path) -> String {
        format!("sh -c 'echo $$ >> \"$0\"; exec node \"$1\"' '{}' '{}'", log.display(), script().display())
    }

    /// The process ids in that log.
    pub fn starts(log: &Path) -> Vec<String> {
        std::fs::read_to_string(log).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    pub fn start() -> Self {
        Self::on(free_port())
    }

    pub fn on(port: u16) -> Self {
        let mut command = Command::new("node");
        command.args(["--import", ON_LOOPBACK]).arg(script()).arg("streamableHttp");
        // One of its tools gives out its environment.
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("PORT", port.to_string());
        Self { _server: Server::start(command.stdout(Stdio::null()).stderr(Stdio::null()), port), port }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/mcp", self.port)
    }
}

/// A server on the streamable HTTP transport of 2025-11-25, written from its specification. A tool
/// answers "NAME found ticket-42", except `hang`, `cut`, `flood` and `fail`, which do as they are named.
pub struct StandInTools {
    server: Loopback,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    pub tools: Vec<Value>,
    /// A header that requests must have, and its value.
    pub key: Option<(&'static str, &'static str)>,
    /// Every request gets this status.
    pub outage: Option<u16>,
    /// It speaks only 2026-07-28, which has no `initialize`.
    pub is_modern: bool,
    pub received: Vec<Received>,
}

impl StandInTools {
    pub fn start(names: &[impl AsRef<str>]) -> Self {
        let tool = |name: &str| {
            let properties =
                json!({ "query": { "type": "string" }, "state": { "enum": ["open", "closed"] } });
            json!({
                "name": name,
                "description": format!("The tool {name}, which looks things up in the tracker."),
                "inputSchema": { "type": "object", "properties": properties },
                "annotations": { "readOnlyHint": true },
            })
        };
        let tools = names.iter().map(|name| tool(name.as_ref())).collect();
        let state = Arc::new(Mutex::new(State { tools, ..State::default() }));
        let shared = state.clone();
        Self { server: Loopback::start(move |request| shared.lock().unwrap().answer(request)), state }
    }

    pub fn url(&self) -> String {
        format!("{}/mcp", self.server.url())
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// The `params` of each request with this method.
    pub fn asked(&self, method: &str) -> Vec<Value> {
        let messages: Vec<Value> = self.state().received.iter().map(Received::json).collect();
        messages
            .into_iter()
            .filter(|message| message["method"] == method)
            .map(|mut it| it["params"].take())
            .collect()
    }

    /// The arguments of each call.
    pub fn calls(&self) -> Vec<Value> {
        self.asked("tools/call").into_iter().map(|mut call| call["arguments"].take()).collect()
    }
}

impl State {
    fn answer(&mut self, request: Received) -> Option<Response> {
        self.received.push(request.clone());
        let message = request.json();
        let status = match () {
            () if self.outage.is_some() => self.outage,
            () if self.key.is_some_and(|(name, value)| request.header(name) != Some(value)) => Some(401),
            () if request.method != Method::POST => Some(405),
            () => message["id"].is_null().then_some(202),
        };
        if let Some(status) = status {
            return Some(StatusCode::from_u16(status).unwrap().into_response());
        }
        let text = |text: String| json!([{ "type": "text", "text": text }]);
        let result = match (message["method"].as_str().unwrap(), message["params"]["name"].as_str()) {
            ("initialize", _) if self.is_modern => {
                let error = json!({ "code": -32601, "message": "Method not found" });
                return Some(json_response(
                    404,
                    json!({ "jsonrpc": "2.0", "id": message["id"], "error": error }),
                ));
            }
            ("server/discover", _) => json!({
                "resultType": "complete",
                "supportedVersions": ["2026-07-28"],
                "capabilities": { "tools": {} },
                "ttlMs": 0,
                "cacheScope": "private",
            }),
            ("initialize", _) => json!({
                "protocolVersion": "2025-11-25",
                "capabilities": { "tools": {} },
                "serverInfo": { "name": "stand-in", "version": "1" },
            }),
            ("tools/list", _) => {
                let first: usize = message["params"]["cursor"].as_str().map_or(0, |it| it.parse().unwrap());
                let end = self.tools.len().min(first + TOOLS_PER_PAGE);
                json!({ "tools": self.tools[first..end], "nextCursor": (end < self.tools.len()).then(|| end.to_string()) })
            }
            (_, Some("hang")) => return None,
            (_, Some("cut")) => {
                return Some(streamed_response("text/event-stream", vec![": at work\n\n"], End::Cut));
            }
            (_, Some("flood")) => json!({ "content": text("x".repeat(9 << 20)) }),
            (_, Some("fail")) => json!({ "content": text("The tracker is closed.".into()), "isError": true }),
            (_, name) => json!({ "content": text(format!("{} found ticket-42", name.unwrap())) }),
        };
        Some(json_response(200, json!({ "jsonrpc": "2.0", "id": message["id"], "result": result })))
    }
}

/// False for one that has ended, even if nobody has waited for it yet.
pub fn is_alive(process: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", process]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|state| *state != b'Z')
}
