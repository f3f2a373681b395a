//! OpenAI's Chat Completions, which compatible servers copy, and what it shares with Responses.

use axum::response::Response;
use serde_json::{Value, json};

use super::Asked;
use super::server::{
    Dialect, Output, REASONING_TOKENS, check_schema, items, refuse_steering, require, said_by, text,
    with_retry_after,
};
use super::stream::{Events, data, fragments};
use crate::loopback::{Received, json_response};

pub struct ChatCompletions;

impl Dialect for ChatCompletions {
    fn key<'a>(&self, request: &'a Received) -> Option<&'a str> {
        request.bearer()
    }

    fn list(&self, models: &[&str]) -> Value {
        let data: Vec<_> =
            models.iter().map(|id| json!({ "id": id, "object": "model", "owned_by": "system" })).collect();
        json!({ "object": "list", "data": data })
    }

    fn read(&self, request: &Received) -> Result<Asked, String> {
        let body = request.json();
        let messages = items(&body["messages"]);
        let results = || messages.iter().filter(|message| message["role"] == "tool");
        let calls = messages.iter().flat_map(|message| items(&message["tool_calls"]));
        check_pairs(calls.map(|call| &call["id"]), results().map(|result| &result["tool_call_id"]))?;
        require(body["tools"] != json!([]), "tools: an empty array is not allowed")?;
        require(
            body["stream"] == true || body.get("stream_options").is_none(),
            "stream_options: only with stream",
        )?;
        Ok(Asked {
            max_output_tokens: body["max_tokens"].as_u64().or(body["max_completion_tokens"].as_u64()),
            ..read(&body, messages, items(&body["tools"]).iter().map(|tool| &tool["function"]))?
        })
    }

    fn write(&self, said: &Output) -> Value {
        let mut message = json!({ "role": "assistant", "content": said.text });
        if !said.calls.is_empty() {
            let call = |(id, name, _): &(String, _, _)| json!({ "id": id, "type": "function", "function": { "name": name, "arguments": said.arguments(id) } });
            message["tool_calls"] = said.calls.iter().map(call).collect();
        }
        let finish = said.reason(["length", "tool_calls", "stop"]);
        json!({
            "id": "chatcmpl-1", "object": "chat.completion", "created": 1_800_000_000, "model": said.model,
            "choices": [{ "index": 0, "message": message, "finish_reason": finish }],
            "usage": usage(said, "prompt", "completion"),
        })
    }

    fn events(&self, said: &Output) -> Events {
        let whole = self.write(said);
        let chunk = |choices: Value, usage: &Value| {
            data(&json!({
                "id": whole["id"], "object": "chat.completion.chunk", "created": whole["created"],
                "model": said.model, "choices": choices, "usage": usage,
            }))
        };
        let choice = |delta: Value, finish: &Value| {
            chunk(json!([{ "index": 0, "delta": delta, "finish_reason": finish }]), &Value::Null)
        };
        let delta = |delta| choice(delta, &Value::Null);
        let mut closing = Vec::new();
        for (index, (id, name, _)) in said.calls.iter().enumerate() {
            let function = json!({ "name": name, "arguments": "" });
            let first = json!({ "index": index, "id": id, "type": "function", "function": function });
            let rest = fragments(&said.arguments(id)).into_iter();
            let rest = rest.map(|piece| json!({ "index": index, "function": { "arguments": piece } }));
            closing
                .extend([first].into_iter().chain(rest).map(|call| delta(json!({ "tool_calls": [call] }))));
        }
        closing.push(choice(json!({}), &whole["choices"][0]["finish_reason"]));
        if said.request["stream_options"]["include_usage"] == true {
            closing.push(chunk(json!([]), &whole["usage"]));
        }
        closing.push("data: [DONE]\n\n".to_owned());
        Events {
            opening: vec![delta(json!({ "role": "assistant", "content": "" }))],
            text: said.words().map(|word| delta(json!({ "content": word }))).collect(),
            closing,
        }
    }

    fn error_event(&self, message: &str) -> String {
        data(&json!({ "error": { "message": message, "type": "server_error", "param": null, "code": null } }))
    }

    fn error(&self, status: u16, message: &str, retry_after: Option<u64>) -> Response {
        let kind = if status >= 500 { "server_error" } else { "invalid_request_error" };
        let body = json!({ "error": { "message": message, "type": kind, "param": null, "code": null } });
        with_retry_after(json_response(status, body), retry_after)
    }
}

pub fn read<'a>(
    body: &Value,
    messages: &[Value],
    functions: impl Iterator<Item = &'a Value>,
) -> Result<Asked, String> {
    refuse_steering(body)?;
    require(!messages.is_empty(), "there must be at least one message")?;
    let mut tools = Vec::new();
    for function in functions {
        check_schema(&function["parameters"])?;
        require(function["parameters"]["properties"].is_object(), "object schema missing properties")?;
        tools.push(text(&function["name"]));
    }
    let system = messages.iter().map(|message| said_by("system", message, "content")).collect();
    Ok(Asked { model: text(&body["model"]), system, tools, ..Asked::of_turns(messages.iter().map(heard)) })
}

fn heard(message: &Value) -> (String, Vec<String>) {
    let result = if message["role"] == "tool" { message.get("content") } else { message.get("output") };
    (said_by("user", message, "content"), result.map(text).into_iter().collect())
}

pub fn check_pairs<'a>(
    calls: impl Iterator<Item = &'a Value>,
    results: impl Iterator<Item = &'a Value>,
) -> Result<(), String> {
    let [mut calls, mut results]: [Vec<_>; 2] = [calls.map(text).collect(), results.map(text).collect()];
    calls.sort();
    results.sort();
    require(calls == results, "each tool call needs exactly one result")
}

/// The two APIs differ only in what they call each side.
pub fn usage(said: &Output, prompt: &str, completion: &str) -> Value {
    json!({
        format!("{prompt}_tokens"): said.prompt_tokens(),
        format!("{prompt}_tokens_details"): {
            "cached_tokens": said.usage.cache_read,
            "cache_write_tokens": said.usage.cache_write,
        },
        format!("{completion}_tokens"): said.usage.output,
        format!("{completion}_tokens_details"): { "reasoning_tokens": REASONING_TOKENS },
        "total_tokens": said.prompt_tokens() + said.usage.output,
    })
}
