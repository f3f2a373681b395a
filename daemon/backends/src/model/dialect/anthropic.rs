//! Anthropic's Messages API.

use matins_domain::{Image, ToolCall, ToolResult, Turn};
use serde_json::{Value, json};

use super::{Ask, Dialect, append, argument_object, base64, count, items, non_blank, text};
use crate::model::draft::{Draft, Progress, Tokens};

pub struct Messages;

impl Dialect for Messages {
    fn request(&self, ask: &Ask) -> (String, Value) {
        let completion = ask.completion;
        let mut body = json!({
            "model": completion.model, "max_tokens": completion.max_output_tokens, "stream": ask.streams,
        });
        if let Some(tools) = ask.tools("input_schema") {
            body["tools"] = tools.into();
        }
        if let Some(system) = ask.system() {
            // Tools come before the system text in the cache, so this mark covers both.
            body["system"] = json!([text_block(system)]);
            mark_for_cache(&mut body["system"]);
        }
        let mut messages: Vec<_> = ask.turns().map(|turn| message(ask, turn)).collect();
        if let Some(last) = messages.last_mut() {
            mark_for_cache(&mut last["content"]);
        }
        body["messages"] = messages.into();
        ("messages".into(), body)
    }

    fn absorb(&self, draft: &mut Draft, event: &Value) {
        draft.count(&event["usage"]);
        match text(&event["type"]) {
            "message_start" => draft.count(&event["message"]["usage"]),
            "content_block_start" => start_block(draft, &event["content_block"], event["index"].as_u64()),
            "content_block_delta" => extend_block(draft, &event["delta"], event["index"].as_u64()),
            "message_delta" => draft.stop_for(&event["delta"]["stop_reason"]),
            "message_stop" => draft.progress = Progress::Closed,
            _ => {
                items(&event["content"]).iter().for_each(|block| start_block(draft, block, None));
                draft.stop_for(&event["stop_reason"]);
            }
        }
    }

    fn tokens(&self, usage: &Value) -> Tokens {
        let cache_read = count(&usage["cache_read_input_tokens"]);
        let cache_write = count(&usage["cache_creation_input_tokens"]);
        let prompt = count(&usage["input_tokens"]) + cache_read + cache_write;
        Tokens { prompt, cache_read, cache_write, output: count(&usage["output_tokens"]), total: 0 }
    }
}

fn message(ask: &Ask, turn: &Turn) -> Value {
    let call = |call: &ToolCall| json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": argument_object(call) });
    let result = |result: &ToolResult| json!({ "type": "tool_result", "tool_use_id": result.call_id, "content": result.text });
    let (role, content) = match turn {
        Turn::User(text) => ("user", vec![text_block(text)]),
        Turn::Illustrated(images, text) => {
            ("user", images.iter().map(image_block).chain([text_block(text)]).collect())
        }
        Turn::Assistant(said) => {
            let mut blocks = ask.reasoning(said).parts;
            blocks.extend(non_blank(&said.text).map(text_block));
            blocks.extend(said.calls.iter().map(call));
            ("assistant", blocks)
        }
        Turn::ToolResults(results) => ("user", results.iter().map(result).collect()),
    };
    json!({ "role": role, "content": content })
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn image_block(image: &Image) -> Value {
    json!({ "type": "image", "source": { "type": "base64", "media_type": image.media_type, "data": base64(image) } })
}

fn mark_for_cache(blocks: &mut Value) {
    if let Some(last) = blocks.as_array_mut().and_then(|blocks| blocks.last_mut()) {
        last["cache_control"] = json!({ "type": "ephemeral" });
    }
}

fn start_block(draft: &mut Draft, block: &Value, index: Option<u64>) {
    match text(&block["type"]) {
        "text" => draft.text.push_str(text(&block["text"])),
        "thinking" | "redacted_thinking" => draft.reasoning.push(block.clone()),
        "tool_use" => {
            let call = draft.start_call(index, text(&block["id"]), text(&block["name"]));
            // A streamed call starts with a placeholder, `{}`.
            if block["input"] != json!({}) {
                call.extend(&block["input"]);
            }
        }
        _ => {}
    }
}

fn extend_block(draft: &mut Draft, delta: &Value, index: Option<u64>) {
    draft.text.push_str(text(&delta["text"]));
    if let Some(call) = draft.calls.iter_mut().rfind(|call| call.index == index) {
        call.extend(&delta["partial_json"]);
    }
    if let Some(block) = draft.reasoning.last_mut() {
        append(block, "thinking", delta);
        append(block, "signature", delta);
    }
}
