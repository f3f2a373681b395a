//! A Claude account as Claude Code meets it, after what that was seen to ask for: its connectors, and
//! the refreshing of its sign-in. Their addresses are fixed, so this is a proxy with its own certificate.

use std::path::Path;
use std::sync::{Arc, Mutex};

use axum::response::Response;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::{ServerConfig, crypto::ring};

use crate::loopback::{Loopback, Received, json_response};

const HOSTS: [&str; 3] = ["api.anthropic.com", "mcp-proxy.anthropic.com", "platform.claude.com"];

/// It has the connector "Google Calendar", whose two tools answer with their arguments. It refreshes no sign-in.
pub struct StandInAccount {
    proxy: Loopback,
    _server: Loopback,
    certificate: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl StandInAccount {
    pub fn start() -> Self {
        let received = Arc::<Mutex<Vec<Received>>>::default();
        let log = received.clone();
        let server = Loopback::start(move |request| {
            log.lock().unwrap().push(request.clone());
            Some(answer(&request))
        });
        let identity = rcgen::generate_simple_self_signed(HOSTS.map(str::to_owned)).unwrap();
        #[allow(deprecated, reason = "it is the provider that the workspace is built with")]
        let config = ServerConfig::builder_with_provider(Arc::new(ring::default_provider()));
        let key = identity.signing_key.serialize_der().try_into().unwrap();
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let tls = TlsAcceptor::from(Arc::new(
            config.with_single_cert(vec![identity.cert.der().clone()], key).unwrap(),
        ));
        let behind = server.url().replace("http://", "");
        let proxy = Loopback::serve(|listener| {
            tokio::spawn(async move {
                while let Ok((client, _)) = listener.accept().await {
                    tokio::spawn(tunnel(client, tls.clone(), behind.clone()));
                }
            });
        });
        Self { proxy, _server: server, certificate: identity.cert.pem(), received }
    }

    /// The variables that lead Claude Code here.
    pub fn variables(&self, scratch: &Path) -> [(String, String); 2] {
        let file = scratch.join("account.pem");
        std::fs::write(&file, &self.certificate).unwrap();
        [("HTTPS_PROXY".into(), self.proxy.url()), ("NODE_EXTRA_CA_CERTS".into(), file.display().to_string())]
    }

    /// The content of `.claude/.credentials.json` for a subscription.
    pub fn credentials(token: &str, has_run_out: bool) -> String {
        let sign_in = json!({
            "accessToken": token, "refreshToken": "stale", "expiresAt": if has_run_out { 1 } else { 4_102_444_800_000_u64 },
            "scopes": ["user:inference", "user:profile", "user:mcp_servers"], "subscriptionType": "max",
        });
        json!({ "claudeAiOauth": sign_in }).to_string()
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

async fn tunnel(client: TcpStream, tls: TlsAcceptor, behind: String) -> std::io::Result<()> {
    let mut head = BufReader::new(client).lines();
    while head.next_line().await?.is_some_and(|line| !line.is_empty()) {}
    let mut client = head.into_inner();
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    copy_bidirectional(&mut tls.accept(client).await?, &mut TcpStream::connect(behind).await?).await.map(drop)
}

fn answer(request: &Received) -> Response {
    match (request.method.as_str(), request.uri.path()) {
        (_, "/v1/oauth/token") => json_response(400, json!({ "error": "invalid_grant" })),
        (_, "/v1/mcp_servers") => {
            let url = "https://calendar.example/mcp";
            let connector = json!({ "type": "mcp_server", "id": "mcpsrv_1", "display_name": "Google Calendar", "url": url });
            json_response(200, json!({ "data": [connector], "has_more": false }))
        }
        ("POST", "/v1/mcp/mcpsrv_1") => serve_mcp(&request.json()),
        _ => json_response(404, json!({})),
    }
}

fn serve_mcp(request: &Value) -> Response {
    let (id, given) = (&request["id"], &request["params"]);
    let tool = |name, reads| json!({ "name": name, "inputSchema": { "type": "object" }, "annotations": { "readOnlyHint": reads } });
    let result = match request["method"].as_str() {
        _ if id.is_null() => return json_response(202, Value::Null),
        Some("initialize") => {
            let server = json!({ "name": "calendar", "version": "1" });
            json!({ "protocolVersion": given["protocolVersion"], "capabilities": { "tools": {} }, "serverInfo": server })
        }
        Some("tools/list") => json!({ "tools": [tool("list_events", true), tool("delete_event", false)] }),
        Some("tools/call") => {
            let content = json!([{ "type": "text", "text": given["arguments"].to_string() }]);
            json!({ "content": content, "isError": given["arguments"]["fails"] == true })
        }
        _ => {
            return json_response(
                200,
                json!({ "jsonrpc": "2.0", "id": id, "error": { "code": -32601, "message": "Unknown" } }),
            );
        }
    };
    json_response(200, json!({ "jsonrpc": "2.0", "id": id, "result": result }))
}
