//! What the dialects share: routing, keys, the list of models and the bill.

use std::collections::HashSet;
use std::sync::Mutex;

use axum::response::Response;
use matins_domain::Usage;
use serde_json::{Value, json};

use super::anthropic::Anthropic;
use super::gemini::Gemini;
use super::openai::ChatCompletions;
use super::responses::Responses;
use super::stream::{self, Events, Mishap};
use super::{Answer, Asked, Options, images};
use crate::loopback::{Received, json_response};

/// Every answer is preceded by this much reasoning.
pub const REASONING_TOKENS: u64 = 7;
pub const SIGNATURE: &str = "c2lnbmVkIHRob3VnaHQ=";

pub trait Dialect {
    fn key<'a>(&self, request: &'a Received) -> Option<&'a str>;
    fn list(&self, models: &[&str]) -> Value;
    /// The error is the vendor's reason for a 400.
    fn read(&self, request: &Received) -> Result<Asked, String>;
    fn write(&self, said: &Output) -> Value;
    fn events(&self, said: &Output) -> Events;
    fn error_event(&self, message: &str) -> String;
    fn error(&self, status: u16, message: &str, retry_after: Option<u64>) -> Response;

    /// Whether the prefix is cached, and whether writing it is billed apart.
    fn caching(&self, _body: &Value) -> (bool, bool) {
        (true, false)
    }
}

pub struct Output {
    pub model: String,
    pub text: Option<String>,
    /// Id, name and arguments.
    pub calls: Vec<(String, String, Value)>,
    pub is_cut: bool,
    pub usage: Usage,
    /// The request's body.
    pub request: Value,
}

impl Output {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.text.iter().flat_map(|text| text.split_inclusive(' '))
    }

    /// The arguments of the call with this id, as JSON text.
    pub fn arguments(&self, id: &str) -> String {
        let place = self.calls.iter().position(|call| call.0 == id).unwrap();
        let text = self.calls[place].2.to_string();
        let is_cut = self.is_cut && place + 1 == self.calls.len();
        if is_cut { text.chars().take(text.len() / 2).collect() } else { text }
    }

    /// Why it ended, in the vendor's words for the limit, for calls and for neither.
    pub fn reason(&self, [limit, calls, plain]: [&'static str; 3]) -> &'static str {
        match () {
            () if self.is_cut => limit,
            () if self.calls.is_empty() => plain,
            () => calls,
        }
    }

    pub fn prompt_tokens(&self) -> u64 {
        self.usage.input + self.usage.cache_read + self.usage.cache_write
    }
}

#[derive(Default)]
pub struct Log {
    pub bodies: Vec<String>,
    pub asked: Vec<Asked>,
    pub billed: Vec<Usage>,
    prefixes: HashSet<String>,
}

pub struct Provider {
    pub options: Options,
    pub script: Box<dyn Fn(&Asked) -> Answer + Send + Sync>,
    pub log: Mutex<Log>,
}

impl Provider {
    pub fn handle(&self, request: &Received) -> Option<Response> {
        let is_post = request.method == "POST";
        if is_post {
            self.log.lock().unwrap().bodies.push(request.body.clone());
        }
        // OpenRouter serves OpenAI's dialect under /api, and shows its list to anyone.
        let path = request.uri.path();
        let is_open = path == "/api/v1/models";
        let path = path.strip_prefix("/api").unwrap_or(path);
        let dialect: &dyn Dialect = match path {
            _ if path.starts_with("/v1beta/") => &Gemini,
            _ if path == "/v1/messages" || request.header("anthropic-version").is_some() => &Anthropic,
            "/v1/responses" => &Responses,
            _ => &ChatCompletions,
        };
        let offered = dialect.key(request);
        if !is_open && self.options.key.is_some_and(|key| offered != Some(key)) {
            let message = format!("Incorrect API key provided: {}", offered.unwrap_or_default());
            return Some(dialect.error(401, &message, None));
        }
        if let Some(sight) = images::sight(request) {
            return Some(json_response(200, sight));
        }
        let generates = matches!(path, "/v1/messages" | "/v1/responses" | "/v1/chat/completions")
            || path.ends_with(":generateContent")
            || path.ends_with(":streamGenerateContent");
        match (path, &self.options.models) {
            _ if is_post && generates => self.generate(dialect, request),
            ("/v1/models" | "/v1beta/models", Some(models)) => Some(json_response(200, dialect.list(models))),
            ("/v1/key", _) => Some(json_response(200, json!({ "data": { "usage": 0 } }))),
            _ => Some(dialect.error(404, "Not found", None)),
        }
    }

    fn generate(&self, dialect: &dyn Dialect, request: &Received) -> Option<Response> {
        let body = request.json();
        let with_images = |asked: Asked| Ok(Asked { images: images::read(request, &asked.model)?, ..asked });
        let asked = match dialect.read(request).and_then(check_tool_names).and_then(with_images) {
            Ok(asked) => Asked {
                body: request.body.clone(),
                streams: asked.streams || body["stream"] == true,
                ..asked
            },
            Err(reason) => return Some(dialect.error(400, &reason, None)),
        };
        if self.options.models.as_ref().is_some_and(|models| !models.contains(&asked.model.as_str())) {
            return Some(dialect.error(404, &format!("The model `{}` does not exist.", asked.model), None));
        }
        self.log.lock().unwrap().asked.push(asked.clone());
        let (answer, is_cut) = match (self.script)(&asked) {
            Answer::AtLimit(answer) => (*answer, true),
            answer => (answer, false),
        };
        let (text, calls, mishap) = match answer {
            Answer::AtLimit(_) => panic!("an answer has one limit"),
            Answer::Text(text) => (Some(text), Vec::new(), None),
            Answer::Calls(calls) => (None, calls, None),
            Answer::Unfinished(text, mishap) if asked.streams => (Some(text), Vec::new(), Some(mishap)),
            Answer::Error { status, message, retry_after } => {
                return Some(dialect.error(status, &message, retry_after));
            }
            Answer::Raw(body) => return Some(json_response(200, body)),
            Answer::Hang | Answer::Unfinished(_, Mishap::Hang) => return None,
            Answer::Unfinished(..) => return Some(dialect.error(500, "Overloaded", None)),
        };
        let usage = self.bill(&asked, dialect.caching(&body), &json!([text, calls]).to_string());
        let numbered = calls.into_iter().zip(asked.results.len()..);
        let calls =
            numbered.map(|((name, arguments), number)| (format!("call_{number}"), name, arguments)).collect();
        let said = Output { model: asked.model, text, calls, is_cut, usage, request: body };
        Some(if asked.streams {
            stream::respond(dialect, &said, mishap)
        } else {
            json_response(200, dialect.write(&said))
        })
    }

    fn bill(&self, asked: &Asked, (is_cached, bills_writes): (bool, bool), answer: &str) -> Usage {
        let tokens = |text: &str| text.len() as u64 / 4;
        let mut log = self.log.lock().unwrap();
        let is_known =
            is_cached && !log.prefixes.insert(json!([asked.model, asked.tools, asked.system]).to_string());
        let cache_read = if is_known { tokens(&asked.system) } else { 0 };
        let cache_write = if is_cached && bills_writes && !is_known { tokens(&asked.system) } else { 0 };
        let input = tokens(&asked.body) - cache_read - cache_write;
        let usage = Usage { input, cache_read, cache_write, output: tokens(answer) + REASONING_TOKENS };
        log.billed.push(usage);
        usage
    }
}

fn check_tool_names(asked: Asked) -> Result<Asked, String> {
    let is_valid = |name: &String| {
        (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    };
    require(asked.tools.iter().all(is_valid), "a tool's name must match ^[a-zA-Z0-9_-]{1,64}$")?;
    require(
        asked.tools.iter().collect::<HashSet<_>>().len() == asked.tools.len(),
        "tool names must be unique",
    )?;
    Ok(asked)
}

pub fn require(holds: bool, reason: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(reason.to_owned()) }
}

/// What current reasoning models refuse: sampling parameters and a forced choice of tool.
pub fn refuse_steering(body: &Value) -> Result<(), String> {
    if body["model"] == "older-stand-in" {
        return Ok(());
    }
    for name in ["temperature", "top_p", "top_k", "topP", "topK"] {
        require(body.get(name).is_none(), &format!("`{name}` is not supported with this model"))?;
    }
    let choice = body["tool_choice"].get("type").unwrap_or(&body["tool_choice"]);
    require(choice.is_null() || choice == "auto" || choice == "none", "tool_choice may not force a tool")
}

pub fn check_schema(schema: &Value) -> Result<(), String> {
    require(schema["type"] == "object", "a tool's schema must have the type \"object\"")?;
    let is_union = ["oneOf", "anyOf", "allOf"].iter().any(|keyword| schema.get(keyword).is_some());
    require(!is_union, "a tool's schema may not have oneOf, anyOf or allOf at the top level")
}

pub fn with_retry_after(mut response: Response, seconds: Option<u64>) -> Response {
    if let Some(seconds) = seconds {
        response.headers_mut().insert("retry-after", seconds.into());
    }
    response
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string, or the text of a list of blocks.
pub fn text(content: &Value) -> String {
    let blocks = || items(content).iter().filter_map(|block| block["text"].as_str()).collect();
    content.as_str().map_or_else(blocks, Into::into)
}

/// The text at `field`, if the message has that role.
pub fn said_by(role: &str, message: &Value, field: &str) -> String {
    if message["role"] == role { text(&message[field]) } else { String::new() }
}
