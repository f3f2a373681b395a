//! A server's tools and results in the domain's terms.

use matins_domain::text::{head, is_invisible};
use matins_domain::{Failure, ForeignTool, Result, ToolOutput};
use rmcp::model::{CallToolResult, Tool};
use serde_json::{Value, json};

use super::settings::Launch;

const MOST_TOOLS: usize = 1000;
const LONGEST_NAME: usize = 128;
const LONGEST_DESCRIPTION: usize = 4000;
const LARGEST_SCHEMA: usize = 32_000;

/// A tool is left out if its name could pose as something else, or its schema would fill a request.
pub fn tools(listed: Vec<Tool>) -> Result<Vec<ForeignTool>> {
    if listed.len() > MOST_TOOLS {
        return Err(Failure::fix(format_args!("the server has more than the limit of {MOST_TOOLS} tools")));
    }
    let mut tools = Vec::<ForeignTool>::new();
    for tool in listed {
        let parameters = json!(*tool.input_schema);
        let is_plain = (1..=LONGEST_NAME).contains(&tool.name.len())
            && tool.name.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:".contains(c));
        // Grants do not tell upper from lower case.
        let is_new = tools.iter().all(|known| !known.name.eq_ignore_ascii_case(&tool.name));
        if !is_plain || !is_new || parameters.to_string().len() > LARGEST_SCHEMA {
            continue;
        }
        let description = tool.description.unwrap_or_default();
        tools.push(ForeignTool {
            name: tool.name.into_owned(),
            // The owner marks a tool by what they can read of it.
            description: head(description.trim(), LONGEST_DESCRIPTION).replace(is_invisible, ""),
            claims_read_only: tool.annotations.and_then(|hints| hints.read_only_hint) == Some(true),
            parameters,
        });
    }
    Ok(tools)
}

pub fn output(launch: &Launch, result: CallToolResult) -> ToolOutput {
    let pieces: Vec<String> = result.content.iter().map(|block| in_words(&json!(block))).collect();
    let structured = result.structured_content.map(|value| launch.without_secrets(&value.to_string()));
    ToolOutput {
        text: launch.without_secrets(&pieces.join("\n")),
        structured: structured.and_then(|text| serde_json::from_str(&text).ok()),
        is_error: result.is_error == Some(true),
    }
}

fn in_words(block: &Value) -> String {
    let part = block.get("resource").unwrap_or(block);
    if let Some(text) = part["text"].as_str() {
        return text.to_owned();
    }
    // An address may hold the whole file.
    let facts =
        ["name", "uri", "mimeType"].map(|field| part[field].as_str().filter(|it| !it.starts_with("data:")));
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    match block["type"].as_str().unwrap_or_default() {
        "resource_link" => format!("[link: {facts}]"),
        kind => format!("[{kind}, not shown: {facts}]"),
    }
}
