//! What each provider needs in order to cache, and to keep reasoning from eating a small allowance
//! of output, without turning it on where it was off.

use serde_json::{Value, json};

use super::family::Lineage;
use super::provider::Provider;

pub fn tune(body: &mut Value, provider: Provider, model: &str) {
    let Lineage { family, version, .. } = Lineage::of(model);
    let is_claude = family.starts_with("claude");
    let claude_thinks_unasked = is_claude && version >= (5, 0);
    match provider {
        Provider::Anthropic if claude_thinks_unasked => body["output_config"] = json!({ "effort": "low" }),
        Provider::OpenAi => {
            // The chat models do not reason, and the pro models refuse a low effort.
            let has_effort = !family.split('-').any(|word| word == "chat" || word == "pro");
            if has_effort && is_openai_reasoner(model) {
                body["reasoning"] = json!({ "effort": "low" });
                body["include"] = json!(["reasoning.encrypted_content"]);
            }
        }
        Provider::Gemini => {
            if let Some(thinking) = gemini_thinking(&family, version) {
                body["generationConfig"]["thinkingConfig"] = thinking;
            }
        }
        Provider::OpenRouter => {
            if is_claude {
                body["cache_control"] = json!({ "type": "ephemeral" });
            }
            if claude_thinks_unasked || !is_claude {
                body["reasoning"] = json!({ "effort": "low" });
            }
        }
        // Any other effort is refused for a model that cannot think.
        Provider::Ollama => body["reasoning_effort"] = json!("none"),
        Provider::LlamaCpp => body["chat_template_kwargs"] = json!({ "enable_thinking": false }),
        Provider::Anthropic | Provider::Compatible => {}
    }
}

pub fn is_openai_reasoner(model: &str) -> bool {
    let is_o_series = model.strip_prefix('o').is_some_and(|rest| rest.starts_with(char::is_numeric));
    is_o_series || is_gpt_from(model, (5, 0))
}

pub fn takes_cache_breakpoints(model: &str) -> bool {
    is_gpt_from(model, (5, 6))
}

fn is_gpt_from(model: &str, version: (u32, u32)) -> bool {
    // The numbers in the names of OpenAI's open models are sizes.
    model.starts_with("gpt") && !model.starts_with("gpt-oss") && Lineage::of(model).version >= version
}

fn gemini_thinking(family: &str, version: (u32, u32)) -> Option<Value> {
    match version {
        _ if !family.starts_with("gemini") => None,
        // The least that each accepts.
        (2, 5) => Some(json!({ "thinkingBudget": if family.contains("pro") { 128 } else { 0 } })),
        (1 | 2, _) => None,
        _ => Some(json!({ "thinkingLevel": "LOW" })),
    }
}
