//! OpenAI's Responses API.

use axum::response::Response;
use serde_json::{Value, json};

use super::Asked;
use super::openai::{ChatCompletions, check_pairs, read, usage};
use super::server::{Dialect, Output, SIGNATURE, items, require, text};
use super::stream::{Events, fragments, named};
use crate::loopback::Received;

pub struct Responses;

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
        Ok(Asked {
            max_output_tokens: body["max_output_tokens"].as_u64(),
            ..read(&body, input, items(&body["tools"]).iter())?
        })
    }

    fn write(&self, said: &Output) -> Value {
        let mut output =
            vec![json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE })];
        output.extend(said.text.iter().map(|text| {
            json!({ "type": "message", "role": "assistant", "content": [{ "type": "output_text", "text": text }] })
        }));
        output.extend(said.calls.iter().map(|(id, name, arguments)| {
            json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string() })
        }));
        json!({
            "id": "resp_1", "object": "response", "status": "completed", "error": null, "model": said.model,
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
        events.closing.push(event("completed", None, json!({ "response": whole })));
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
