//! Gemini's `generateContent`.

use axum::response::Response;
use serde_json::{Value, json};

use super::Asked;
use super::server::{
    Dialect, Output, REASONING_TOKENS, SIGNATURE, check_schema, items, refuse_steering, require, said_by,
    text,
};
use super::stream::Events;
use crate::loopback::{Received, json_response};

const FIELDS: [&str; 6] =
    ["contents", "systemInstruction", "tools", "toolConfig", "generationConfig", "safetySettings"];

pub struct Gemini;

impl Dialect for Gemini {
    fn key<'a>(&self, request: &'a Received) -> Option<&'a str> {
        request.header("x-goog-api-key")
    }

    fn list(&self, models: &[&str]) -> Value {
        let entry =
            |id| json!({ "name": format!("models/{id}"), "supportedGenerationMethods": ["generateContent"] });
        json!({ "models": models.iter().map(entry).collect::<Vec<_>>() })
    }

    fn read(&self, request: &Received) -> Result<Asked, String> {
        let body = request.json();
        let (model, method) =
            request.uri.path().trim_start_matches("/v1beta/models/").rsplit_once(':').unwrap();
        let streams = method == "streamGenerateContent";
        require(
            !streams || request.uri.query() == Some("alt=sse"),
            "The stand-in streams only with alt=sse.",
        )?;
        let (contents, config) = (items(&body["contents"]), &body["generationConfig"]);
        for name in body.as_object().into_iter().flat_map(|fields| fields.keys()) {
            require(
                FIELDS.contains(&name.as_str()),
                &format!("Unknown name \"{name}\": Cannot find field."),
            )?;
        }
        // Google's own client sets a temperature, which Google only advises against.
        if !request.header("user-agent").is_some_and(|client| client.contains("GeminiCLI")) {
            refuse_steering(config)?;
        }
        let has_level = config["thinkingConfig"].get("thinkingLevel").is_some();
        require(
            !(has_level && model.starts_with("gemini-2")),
            "Thinking level is not supported for this model.",
        )?;
        require(
            contents.last().is_some_and(|last| last["role"] == "user"),
            "The last turn must be the user's.",
        )?;
        check_turns(contents)?;
        let tools = items(&body["tools"][0]["functionDeclarations"]);
        for schema in tools.iter().filter_map(|tool| tool.get("parametersJsonSchema")) {
            check_schema(schema)?;
            require(schema.get("$schema").is_none(), "Unknown name \"$schema\": Cannot find field.")?;
        }
        Ok(Asked {
            model: model.to_owned(),
            system: text(&body["systemInstruction"]["parts"]),
            tools: tools.iter().map(|tool| text(&tool["name"])).collect(),
            streams,
            max_output_tokens: config["maxOutputTokens"].as_u64(),
            ..Asked::of_turns(contents.iter().map(heard))
        })
    }

    fn write(&self, said: &Output) -> Value {
        let calls = said
            .calls
            .iter()
            .map(|(_, name, args)| json!({ "functionCall": { "name": name, "args": args } }));
        let mut parts: Vec<_> = said.text.iter().map(|text| json!({ "text": text })).chain(calls).collect();
        if let Some(first) = parts.first_mut() {
            first["thoughtSignature"] = SIGNATURE.into();
        }
        json!({
            "candidates": [{ "content": { "role": "model", "parts": parts }, "finishReason": said.reason(["MAX_TOKENS", "STOP", "STOP"]) }],
            "modelVersion": said.model,
            "usageMetadata": {
                "promptTokenCount": said.prompt_tokens(),
                "cachedContentTokenCount": said.usage.cache_read,
                "candidatesTokenCount": said.usage.output - REASONING_TOKENS,
                "thoughtsTokenCount": REASONING_TOKENS,
                "totalTokenCount": said.prompt_tokens() + said.usage.output,
            },
        })
    }

    fn events(&self, said: &Output) -> Events {
        let word = |word| {
            let content = json!({ "role": "model", "parts": [{ "text": word }] });
            let usage =
                json!({ "promptTokenCount": said.prompt_tokens(), "totalTokenCount": said.prompt_tokens() });
            event(&json!({ "candidates": [{ "content": content }], "usageMetadata": usage }))
        };
        // Calls come whole, and the signature of a text comes last, on an empty part.
        let mut last = self.write(said);
        if said.text.is_some() {
            last["candidates"][0]["content"]["parts"][0]["text"] = json!("");
        }
        Events { opening: Vec::new(), text: said.words().map(word).collect(), closing: vec![event(&last)] }
    }

    fn error_event(&self, message: &str) -> String {
        event(&json!({ "error": { "code": 503, "message": message, "status": "UNAVAILABLE" } }))
    }

    fn error(&self, status: u16, message: &str, retry_after: Option<u64>) -> Response {
        let rpc = |name| format!("type.googleapis.com/google.rpc.{name}");
        let (status, details) = match (status, retry_after) {
            (401, _) => (400, json!([{ "@type": rpc("ErrorInfo"), "reason": "API_KEY_INVALID" }])),
            (_, Some(seconds)) => {
                (status, json!([{ "@type": rpc("RetryInfo"), "retryDelay": format!("{seconds}s") }]))
            }
            _ => (status, json!([])),
        };
        json_response(status, json!({ "error": { "code": status, "message": message, "details": details } }))
    }
}

fn event(data: &Value) -> String {
    format!("data: {data}\r\n\r\n")
}

fn heard(turn: &Value) -> (String, Vec<String>) {
    let result = |part: &Value| {
        ["content", "output", "error"].map(|key| text(&part["functionResponse"]["response"][key])).concat()
    };
    (said_by("user", turn, "parts"), parts(turn, "functionResponse").into_iter().map(result).collect())
}

fn parts<'a>(turn: &'a Value, kind: &str) -> Vec<&'a Value> {
    items(&turn["parts"]).iter().filter(|part| part.get(kind).is_some()).collect()
}

fn check_turns(contents: &[Value]) -> Result<(), String> {
    let mut unanswered = 0;
    for turn in contents {
        require(!items(&turn["parts"]).is_empty(), "contents.parts must not be empty.")?;
        require(
            parts(turn, "functionResponse").len() == unanswered,
            "Each function call needs one response.",
        )?;
        let calls = parts(turn, "functionCall");
        let is_signed = calls.first().is_none_or(|first| {
            first["thoughtSignature"] == SIGNATURE
                || first["thoughtSignature"] == "skip_thought_signature_validator"
        });
        require(is_signed, "Function call is missing a thought_signature.")?;
        unanswered = calls.len();
    }
    Ok(())
}
