//! Stand-ins for SearXNG (from its API page and query parser) and the Brave Search API (from its reference).

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::Query;
use axum::http::{HeaderName, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};
use serde_json::{Value, json};

use crate::loopback::{Loopback, Received, json_response};

pub const BRAVE_KEY: &str = "BSA-stand-in-key";

/// A URL, a title and a snippet.
pub type Hit = [&'static str; 3];
type Parameters = HashMap<String, String>;

#[derive(Default)]
struct State {
    requests: Vec<Received>,
    next: Option<Response>,
}

pub struct SearchServer {
    server: Loopback,
    state: Arc<Mutex<State>>,
}

impl SearchServer {
    /// `formats` is `search.formats` of its settings.yml, which is `["html"]` as shipped.
    pub fn searxng(formats: &'static [&'static str], hits: &[Hit]) -> Self {
        let result = |[url, title, content]: &Hit| json!({"url": url, "title": title, "content": content});
        let results: Vec<_> = hits.iter().map(result).collect();
        Self::start("/search", move |_, parameters| searxng(parameters, formats, &results))
    }

    /// Takes [`BRAVE_KEY`].
    pub fn brave(hits: &[Hit]) -> Self {
        let result = |[url, title, text]: &Hit| json!({"url": url, "title": title, "description": text});
        let results: Vec<_> = hits.iter().map(result).collect();
        Self::start("/res/v1/web/search", move |request, parameters| brave(request, parameters, &results))
    }

    fn start(
        path: &'static str,
        answer: impl Fn(&Received, &Parameters) -> Response + Send + Sync + 'static,
    ) -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        let server = Loopback::start(move |request| {
            let mut state = shared.lock().unwrap();
            state.requests.push(request.clone());
            Some(match state.next.take() {
                Some(response) => response,
                None if request.uri.path() == path => answer(&request, &parameters(&request)),
                None => StatusCode::NOT_FOUND.into_response(),
            })
        });
        Self { server, state }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    pub fn requests(&self) -> Vec<Received> {
        self.state.lock().unwrap().requests.clone()
    }

    /// The `q` of each request, the connection's check included.
    pub fn queries(&self) -> Vec<String> {
        self.requests().iter().filter_map(|request| parameters(request).remove("q")).collect()
    }

    /// Answers the next request with this, whatever it asks.
    pub fn answer_next(&self, status: u16, headers: &[(&'static str, &str)], body: Value) {
        let mut response = json_response(status, body);
        for (name, value) in headers {
            response.headers_mut().insert(HeaderName::from_static(name), value.parse().unwrap());
        }
        self.state.lock().unwrap().next = Some(response);
    }
}

fn parameters(request: &Received) -> Parameters {
    Query::try_from_uri(&request.uri).unwrap().0
}

fn searxng(parameters: &Parameters, formats: &[&str], results: &[Value]) -> Response {
    let format = parameters.get("format").map_or("html", String::as_str);
    if !formats.contains(&format) {
        return (StatusCode::FORBIDDEN, Html("<h1>Forbidden</h1>")).into_response();
    }
    match parameters.get("q").filter(|query| !query.is_empty()) {
        _ if format != "json" => Html("<title>SearXNG</title>").into_response(),
        None => json_response(400, json!({"error": "No query"})),
        Some(query) if query.split_whitespace().any(|word| word.starts_with("!!")) => {
            Redirect::to("/another-site").into_response()
        }
        Some(query) => json_response(
            200,
            json!({"query": query, "results": results, "answers": [], "corrections": [], "infoboxes": [],
                   "suggestions": [], "unresponsive_engines": []}),
        ),
    }
}

fn brave(request: &Received, parameters: &Parameters, results: &[Value]) -> Response {
    let refusal =
        |code| json_response(422, json!({"type": "ErrorResponse", "error": {"status": 422, "code": code}}));
    if request.header("x-subscription-token") != Some(BRAVE_KEY) {
        return refusal("SUBSCRIPTION_TOKEN_INVALID");
    }
    let query = parameters.get("q").map_or("", String::as_str);
    let count = parameters.get("count").map_or(20, |count| count.parse().unwrap_or(0));
    let words = query.split_whitespace().count();
    if !(1..=50).contains(&words) || query.chars().count() > 400 || !(1..=20).contains(&count) {
        return refusal("VALIDATION");
    }
    let mut answer = json!({"type": "search", "query": {"original": query}});
    if !results.is_empty() {
        answer["web"] = json!({"type": "search", "results": results.get(..count).unwrap_or(results)});
    }
    json_response(200, answer)
}
