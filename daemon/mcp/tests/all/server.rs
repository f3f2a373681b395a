//! The server on a loopback port.

use std::sync::Arc;

use async_trait::async_trait;
use matins_domain::ToolSpec;
use matins_mcp::server::{HttpServer, ToolAnswer, ToolHost, serve_http};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::{Value, json};
use tokio::sync::Barrier;

/// Answers a call only once a second one has come.
struct Pairing(Barrier);

#[async_trait]
impl ToolHost for Pairing {
    fn tools(&self) -> Vec<ToolSpec> {
        let parameters = json!({ "type": "object" });
        vec![ToolSpec { name: "meet".to_owned(), description: "Waits.".to_owned(), parameters }]
    }

    async fn call(&self, _: &str, arguments: Value) -> ToolAnswer {
        self.0.wait().await;
        ToolAnswer { text: format!("met {}", arguments["who"]), is_error: false }
    }
}

async fn serve() -> HttpServer {
    serve_http(Arc::new(Pairing(Barrier::new(2)))).await.unwrap()
}

fn post(server: &HttpServer, method: &str, params: Value) -> RequestBuilder {
    let request = matins_net::http::pinned_client().unwrap().post(&server.url);
    let request = request.header("accept", "application/json, text/event-stream");
    request.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
}

#[tokio::test]
async fn only_its_own_token_is_taken_and_only_while_it_lasts() {
    let (server, other) = (serve().await, serve().await);
    let list = || post(&server, "tools/list", json!({}));
    for (request, status) in [
        (list(), StatusCode::UNAUTHORIZED),
        (list().bearer_auth(other.token.expose()), StatusCode::UNAUTHORIZED),
        (
            list().bearer_auth(server.token.expose()).header("origin", "https://example.org"),
            StatusCode::FORBIDDEN,
        ),
    ] {
        assert_eq!(request.send().await.unwrap().status(), status);
    }
    assert!(!server.was_listed());
    let [now, late] = [list(), list()].map(|request| request.bearer_auth(server.token.expose()));
    assert!(now.send().await.unwrap().text().await.unwrap().contains("Waits."));
    assert!(server.was_listed());
    drop(server);
    assert!(!late.send().await.is_ok_and(|response| response.status().is_success()));
}

#[tokio::test]
async fn calls_run_side_by_side() {
    let server = serve().await;
    let call = async |who: u8| {
        let request = post(&server, "tools/call", json!({ "name": "meet", "arguments": { "who": who } }));
        request.bearer_auth(server.token.expose()).send().await.unwrap().text().await.unwrap()
    };
    let (first, second) = tokio::join!(call(1), call(2));
    assert!(first.contains("met 1") && second.contains("met 2"), "{first}{second}");
}
