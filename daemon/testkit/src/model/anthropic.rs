//! Anthropic's Messages API.

use axum::response::Response;
use serde_json::{Value, json};

use super::Asked;
use super::server::{
    Dialect, Output, SIGNATURE, check_schema, items, refuse_steering, require, said_by, text,
    with_retry_after,
};
use super::stream::{Events, fragments, named};
use crate::loopback::{Received, json_response};

const THOUGHT: &str = "Let me see.";

pub struct Anthropic;

impl Dialect for Anthropic {
    fn key<'a>(&self, request: &'a Received) -> Option<&'a str> {
        request.header("x-api-key").or_else(|| request.bearer())
    }

    fn list(&self, models: &[&str]) -> Value {
        let data: Vec<_> =
            models.iter().map(|id| json!({ "type": "model", "id": id, "lifecycle": "active" })).collect();
        json!({ "data": data, "has_more": false })
    }

    fn read(&self, request: &Received) -> Result<Asked, String> {
        let body = request.json();
        // Claude Code sets the effort in a message of the system's.
        let spoken = items(&body["messages"]).iter().filter(|message| message["role"] != "system");
        let (model, messages) = (text(&body["model"]), &spoken.cloned().collect::<Vec<_>>());
        require(request.header("anthropic-version").is_some(), "anthropic-version: header is required")?;
        require(
            body["max_tokens"].as_u64() > body["thinking"]["budget_tokens"].as_u64(),
            "max_tokens: missing or too small",
        )?;
        let takes_effort = !model.starts_with("claude-haiku-4");
        require(
            takes_effort || body["output_config"]["effort"].is_null(),
            "this model does not support effort",
        )?;
        refuse_steering(&body)?;
        require(
            messages.last().is_some_and(|last| last["role"] == "user"),
            "this model does not support prefill",
        )?;
        let blocks = || messages.iter().flat_map(|message| items(&message["content"]));
        let all = blocks().chain(items(&body["system"])).chain(items(&body["tools"]));
        let marks = all.clone().filter(|block| block.get("cache_control").is_some()).count();
        require(marks <= 4, "at most 4 blocks may have cache_control")?;
        require(all.clone().all(|block| block["text"] != ""), "text content blocks must be non-empty")?;
        check_turns(messages)?;
        items(&body["tools"]).iter().try_for_each(|tool| check_schema(&tool["input_schema"]))?;
        Ok(Asked {
            model,
            system: text(&body["system"]),
            tools: items(&body["tools"]).iter().map(|tool| text(&tool["name"])).collect(),
            max_output_tokens: body["max_tokens"].as_u64(),
            ..Asked::of_turns(messages.iter().map(heard))
        })
    }

    fn write(&self, said: &Output) -> Value {
        let mut content = vec![json!({ "type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE })];
        content.extend(said.text.iter().map(|text| json!({ "type": "text", "text": text })));
        let calls = said.calls.iter();
        content.extend(
            calls.map(
                |(id, name, input)| json!({ "type": "tool_use", "id": id, "name": name, "input": input }),
            ),
        );
        json!({
            "id": "msg_1", "type": "message", "role": "assistant", "model": said.model, "content": content,
            "stop_reason": said.reason(["max_tokens", "tool_use", "end_turn"]),
            "usage": {
                "input_tokens": said.usage.input,
                "cache_read_input_tokens": said.usage.cache_read,
                "cache_creation_input_tokens": said.usage.cache_write,
                "output_tokens": said.usage.output,
            },
        })
    }

    fn events(&self, said: &Output) -> Events {
        let mut message = self.write(said);
        let (blocks, stop_reason) = (message["content"].take(), message["stop_reason"].take());
        (message["content"], message["usage"]["output_tokens"]) = (json!([]), json!(1));
        let opening = [json!({ "type": "message_start", "message": message }), json!({ "type": "ping" })];
        let mut events = Events { opening: opening.iter().map(named).collect(), ..Events::default() };
        for (index, block) in items(&blocks).iter().enumerate() {
            let (start, deltas) = take_apart(block, said);
            let start = json!({ "type": "content_block_start", "index": index, "content_block": start });
            let deltas = deltas
                .iter()
                .map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta }));
            let mut all: Vec<_> = [start].into_iter().chain(deltas).map(|event| named(&event)).collect();
            all.push(named(&json!({ "type": "content_block_stop", "index": index })));
            match block["type"].as_str() {
                Some("thinking") => events.opening.extend(all),
                Some("text") => {
                    events.closing.extend(all.pop());
                    events.text = all;
                }
                _ => events.closing.extend(all),
            }
        }
        let usage = json!({ "input_tokens": null, "output_tokens": said.usage.output });
        let stop =
            json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage });
        events.closing.extend([named(&stop), named(&json!({ "type": "message_stop" }))]);
        events
    }

    fn error_event(&self, message: &str) -> String {
        named(&json!({ "type": "error", "error": { "type": "overloaded_error", "message": message } }))
    }

    fn error(&self, status: u16, message: &str, retry_after: Option<u64>) -> Response {
        let kind = match status {
            401 => "authentication_error",
            404 => "not_found_error",
            429 => "rate_limit_error",
            500.. => "api_error",
            _ => "invalid_request_error",
        };
        let body = json!({ "type": "error", "error": { "type": kind, "message": message } });
        with_retry_after(json_response(status, body), retry_after)
    }

    fn caching(&self, body: &Value) -> (bool, bool) {
        (items(&body["system"]).last().is_some_and(|block| block.get("cache_control").is_some()), true)
    }
}

fn heard(message: &Value) -> (String, Vec<String>) {
    let results = items(&message["content"]).iter().filter(|block| block["type"] == "tool_result");
    (said_by("user", message, "content"), results.map(|block| text(&block["content"])).collect())
}

/// A block as it starts, and the deltas that fill it.
fn take_apart(block: &Value, said: &Output) -> (Value, Vec<Value>) {
    let delta =
        |kind: &str, field: &str, piece: &str| json!({ "type": format!("{kind}_delta"), field: piece });
    let mut start = block.clone();
    let deltas = match block["type"].as_str() {
        Some("thinking") => {
            (start["thinking"], start["signature"]) = (json!(""), json!(""));
            let thoughts = fragments(THOUGHT).into_iter().map(|piece| delta("thinking", "thinking", &piece));
            thoughts.chain([delta("signature", "signature", SIGNATURE)]).collect()
        }
        Some("text") => {
            start["text"] = json!("");
            said.words().map(|word| delta("text", "text", word)).collect()
        }
        _ => {
            start["input"] = json!({});
            // A call without arguments gets only the empty first fragment.
            let input =
                if block["input"] == json!({}) { String::new() } else { said.arguments(&text(&block["id"])) };
            let pieces = [String::new()].into_iter().chain(fragments(&input));
            pieces.map(|piece| delta("input_json", "partial_json", &piece)).collect()
        }
    };
    (start, deltas)
}

fn check_turns(messages: &[Value]) -> Result<(), String> {
    let mut unanswered = Vec::new();
    for message in messages {
        let content = &message["content"];
        require(*content != "" && *content != json!([]), "all messages must have non-empty content")?;
        let of = |kind| items(content).iter().filter(move |block| block["type"] == kind);
        let answered: Vec<_> = of("tool_result").map(|block| &block["tool_use_id"]).collect();
        let is_paired =
            answered.len() == unanswered.len() && answered.iter().all(|id| unanswered.contains(id));
        require(is_paired, "each tool_use needs its tool_result in the next message")?;
        unanswered = of("tool_use").map(|block| &block["id"]).collect();
        require(of("tool_use").all(|block| block["input"].is_object()), "tool_use.input must be an object")?;
        // A turn may have no thinking ("Thinking with tool use"), but those of this server all had some.
        let is_own = unanswered.iter().filter_map(|id| id.as_str()).any(|id| id.starts_with("call_"));
        require(!is_own || content[0]["type"] == "thinking", "tool_use must follow its thinking block")?;
        let is_intact = |block: &Value| block["signature"] == SIGNATURE && block["thinking"] == THOUGHT;
        require(of("thinking").all(is_intact), "thinking blocks cannot be modified")?;
    }
    Ok(())
}
