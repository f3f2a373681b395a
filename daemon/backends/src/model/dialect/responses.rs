//! OpenAI's Responses API, with nothing stored there.

use matins_domain::Turn;
use serde_json::{Value, json};

use super::chat::{self, message};
use super::{Ask, Dialect, data_url, items, non_blank, text};
use crate::model::draft::{Draft, Progress, Tokens};
use crate::model::tuning::takes_cache_breakpoints;

pub struct Responses;

impl Dialect for Responses {
    fn request(&self, ask: &Ask) -> (String, Value) {
        let completion = ask.completion;
        let mut input = Vec::from_iter(ask.system().map(|text| system(text, &completion.model)));
        ask.turns().for_each(|turn| add_turn(&mut input, ask, turn));
        let mut body = json!({
            "model": completion.model, "input": input, "max_output_tokens": completion.max_output_tokens,
            "store": false, "stream": ask.streams,
        });
        if let Some(mut tools) = ask.tools("parameters") {
            for tool in &mut tools {
                tool["type"] = "function".into();
                // Strict mode, the default here, would make every optional argument required.
                tool["strict"] = false.into();
            }
            body["tools"] = tools.into();
        }
        ("responses".into(), body)
    }

    fn absorb(&self, draft: &mut Draft, event: &Value) {
        match text(&event["type"]) {
            "response.output_text.delta" | "response.refusal.delta" => {
                draft.text.push_str(text(&event["delta"]))
            }
            // The last event repeats the whole answer.
            "response.completed" | "response.incomplete" => read(draft, &event["response"]),
            _ if event["output"].is_array() => read(draft, event),
            _ => {}
        }
    }

    fn tokens(&self, usage: &Value) -> Tokens {
        chat::tokens(usage, ["input_tokens", "input_tokens_details", "output_tokens"])
    }
}

fn system(text: &str, model: &str) -> Value {
    let mut block = json!({ "type": "input_text", "text": text });
    if takes_cache_breakpoints(model) {
        block["prompt_cache_breakpoint"] = json!({ "mode": "explicit" });
    }
    json!({ "role": "system", "content": [block] })
}

fn add_turn(input: &mut Vec<Value>, ask: &Ask, turn: &Turn) {
    match turn {
        Turn::User(text) => input.push(message("user", text)),
        Turn::Illustrated(images, text) => {
            // Left to itself, a recent model takes an image at its full size and cost.
            let part = |image| json!({ "type": "input_image", "image_url": data_url(image), "detail": "high" });
            let parts: Value = images.iter().map(part).chain([json!({ "type": "input_text", "text": text })]).collect();
            input.push(json!({ "role": "user", "content": parts }));
        }
        Turn::Assistant(said) => {
            input.extend(ask.reasoning(said).parts);
            input.extend(non_blank(&said.text).map(|text| message("assistant", text)));
            input.extend(said.calls.iter().map(|call| {
                let arguments = call.arguments.to_string();
                json!({ "type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments })
            }));
        }
        Turn::ToolResults(results) => input.extend(results.iter().map(
            |result| json!({ "type": "function_call_output", "call_id": result.call_id, "output": result.text }),
        )),
    }
}

fn read(draft: &mut Draft, response: &Value) {
    let was_streamed = !draft.text.is_empty();
    for item in items(&response["output"]) {
        match text(&item["type"]) {
            "message" if !was_streamed => draft.text.extend(
                items(&item["content"]).iter().flat_map(|part| [text(&part["text"]), text(&part["refusal"])]),
            ),
            "function_call" => {
                draft
                    .start_call(None, text(&item["call_id"]), text(&item["name"]))
                    .extend(&item["arguments"]);
            }
            // Without its id, which would refer to an item that was not stored.
            "reasoning" if item["encrypted_content"].is_string() => draft.reasoning.push(
                json!({ "type": "reasoning", "encrypted_content": item["encrypted_content"], "summary": [] }),
            ),
            _ => {}
        }
    }
    draft.stop_for(&response["incomplete_details"]["reason"]);
    draft.count(&response["usage"]);
    draft.progress = Progress::Closed;
}
