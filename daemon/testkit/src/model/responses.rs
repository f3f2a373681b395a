//! OpenAI's Responses API.

use axum::response::Response;
use serde_json::{Value, json};

use super::Asked;
use super::openai::{ChatCompletions, check_pairs, read, usage};
use super::server::{Dialect, Output, SIGNATURE, items, require, said_by, text};
use super::stream::{Events, fragments, named};
use crate::loopback::Received;

/// A script names a tool in it as `NAMESPACE__TOOL`.
const NAMESPACE: &str = "mcp__matins";

pub struct Responses;

/// A tool, or those of a namespace under their whole names.
fn unfold(tool: &Value) -> Vec<Value> {
    let within = |inner: &Value| {
        let mut inner = inner.clone();
        if tool["name"] != "functions" {
            inner["name"] = json!(format!("{}__{}", text(&tool["name"]), text(&inner["name"])));
        }
        inner
    };
    if tool["type"] == "namespace" {
        items(&tool["tools"]).iter().map(within).collect()
    } else {
        vec![tool.clone()]
    }
}

impl Dialect for Responses {
    fn key<'a>(&self, request: &'a Received) -> Option<&'a str> {
        request.bearer()
    }

    fn list(&self, models: &[&str]) -> Value {
        ChatCompletions.list(models)
    }

    fn read(&self, request: &Received) -> Result<Asked, String> {
        let body = request.json();
        let input = items(&body["input"]);
        let of = |kind| input.iter().filter(move |item| item["type"] == kind);
        let ids = |kind| of(kind).map(|item| &item["call_id"]);
        check_pairs(ids("function_call"), ids("function_call_output"))?;
        require(
            of("reasoning").all(|item| item["encrypted_content"] == SIGNATURE),
            "invalid encrypted content",
        )?;
        let reasons = !text(&body["model"]).starts_with("gpt-4");
        require(
            reasons || body.get("reasoning").is_none(),
            "`reasoning.effort` is not supported with this model",
        )?;
        require(
            body["max_output_tokens"].as_u64().is_none_or(|limit| limit >= 16),
            "max_output_tokens: below 16",
        )?;
        // Codex gives its tools and instructions as input.
        let lists = of("additional_tools").map(|item| &item["tools"]).chain([&body["tools"]]);
        let tools: Vec<Value> = lists.flat_map(items).flat_map(unfold).collect();
        let mut asked = read(&body, input, tools.iter())?;
        asked.system.extend(input.iter().map(|item| said_by("developer", item, "content")));
        asked.system += &text(&body["instructions"]);
        Ok(Asked { max_output_tokens: body["max_output_tokens"].as_u64(), ..asked })
    }

    fn write(&self, said: &Output) -> Value {
        let mut output =
            vec![json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE })];
        output.extend(said.text.iter().map(|text| {
            json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] })
        }));
        output.extend(said.calls.iter().map(|(id, name, _)| {
            let mut call = json!({ "type": "function_call", "call_id": id, "name": name, "arguments": said.arguments(id) });
            if let Some(name) = name.strip_prefix(NAMESPACE).and_then(|rest| rest.strip_prefix("__")) {
                (call["namespace"], call["name"]) = (json!(NAMESPACE), json!(name));
            }
            call
        }));
        json!({
            "id": "resp_1", "object": "response", "status": said.reason(["incomplete", "completed", "completed"]),
            "incomplete_details": said.is_cut.then(|| json!({ "reason": "max_output_tokens" })),
            "error": null, "model": said.model,
            "output": output, "usage": usage(said, "input", "output"),
        })
    }

    fn events(&self, said: &Output) -> Events {
        let whole = self.write(said);
        let mut sequence = 0..;
        let mut event = |kind: &str, index: Option<usize>, mut fields: Value| {
            (fields["type"], fields["sequence_number"]) =
                (json!(format!("response.{kind}")), json!(sequence.next()));
            if let Some(index) = index {
                fields["output_index"] = json!(index);
            }
            named(&fields)
        };
        let mut begun = whole.clone();
        (begun["status"], begun["output"], begun["usage"]) = (json!("in_progress"), json!([]), Value::Null);
        let mut events = Events {
            opening: vec![event("created", None, json!({ "response": begun }))],
            ..Events::default()
        };
        for (index, item) in items(&whole["output"]).iter().enumerate() {
            let mut event = |kind, fields| event(kind, Some(index), fields);
            let mut empty = item.clone();
            let stage = match item["type"].as_str() {
                Some("message") => {
                    empty["content"] = json!([]);
                    let part = json!({ "content_index": 0, "part": { "type": "output_text", "text": "" } });
                    events.text.push(event("output_item.added", json!({ "item": empty })));
                    events.text.push(event("content_part.added", part));
                    let deltas =
                        said.words().map(|word| json!({ "content_index": 0, "delta": word, "logprobs": [] }));
                    events.text.extend(deltas.map(|delta| event("output_text.delta", delta)));
                    &mut events.closing
                }
                Some("function_call") => {
                    empty["arguments"] = json!("");
                    events.closing.push(event("output_item.added", json!({ "item": empty })));
                    let deltas = fragments(&text(&item["arguments"]))
                        .into_iter()
                        .map(|piece| json!({ "delta": piece }));
                    events.closing.extend(deltas.map(|delta| event("function_call_arguments.delta", delta)));
                    &mut events.closing
                }
                _ => {
                    events.opening.push(event("output_item.added", json!({ "item": empty })));
                    &mut events.opening
                }
            };
            stage.push(event("output_item.done", json!({ "item": item })));
        }
        events.closing.push(event(&text(&whole["status"]), None, json!({ "response": whole })));
        events
    }

    fn error_event(&self, message: &str) -> String {
        let error = json!({ "code": "server_error", "message": message });
        let response =
            json!({ "id": "resp_1", "object": "response", "status": "failed", "error": error, "output": [] });
        named(&json!({ "type": "response.failed", "response": response }))
    }

    fn error(&self, status: u16, message: &str, retry_after: Option<u64>) -> Response {
        ChatCompletions.error(status, message, retry_after)
    }

    fn caching(&self, _body: &Value) -> (bool, bool) {
        (true, true)
    }
}
