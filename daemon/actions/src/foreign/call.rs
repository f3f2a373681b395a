//! One call of a server's tool.

use matins_attention::Scene;
use matins_domain::text::{head, is_invisible, one_line};
use matins_domain::{Called, Failure, ForeignTool, Result, ToolOutput};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};

use super::Server;
use super::arguments::Arguments;
use crate::gate::{Cleared, Proposal};
use crate::{Action, Effect, Mandate};

const MOST_TEXT: usize = 16_000;
const LONGEST_ERROR: usize = 1000;
const LONGEST_GLIMPSE: usize = 200;

/// Call a tool of one of the owner's MCP servers. It may need their approval.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct McpCall {
    #[serde(default)]
    pub server: String,
    pub tool: String,
    /// As the tool's parameters have them
    #[serde(default, deserialize_with = "object_or_its_text")]
    #[schemars(with = "Map<String, Value>")]
    pub arguments: Map<String, Value>,
}

/// Models often write an inner object as a text.
fn object_or_its_text<'de, D: Deserializer<'de>>(given: D) -> Result<Map<String, Value>, D::Error> {
    match Value::deserialize(given)? {
        Value::String(text) => serde_json::from_str(&text),
        other => serde_json::from_value(other),
    }
    .map_err(|_| serde::de::Error::custom("`arguments` is not a JSON object"))
}

impl Action for McpCall {
    const NAME: &str = "mcp_call";
    const EFFECT: Effect = Effect::Outward;
    type Output = String;

    fn run(self, cleared: &Cleared) -> Result<String> {
        let scene = cleared.app.scene()?;
        let server = Server::named(cleared, &scene, &self.server)?;
        let tool = server.tool(&self.tool)?;
        let (arguments, whole_name) =
            (Value::Object(self.arguments), format!("{}/{}", server.name(), tool.name));
        let output = match server.ask(async |port| port.call(&tool.name, &arguments).await)? {
            Called::Answered(output) => output,
            Called::Unknown(failure) => {
                let failure = server.note_trouble(failure);
                cleared.doubt_outcome();
                let text = format!("{whole_name}: {} ({failure})", scene.phrases.get("outcome_unknown"));
                return Ok(cleared.confirm(&whole_name, text, None).text);
            }
        };
        cleared.app.note_outcome(server.name(), &Ok(()));
        let text = readable(cleared, &output);
        if let Some(mandate) = cleared.mandate() {
            mandate.tally().answers.push((server.name().to_owned(), text.clone()));
        }
        if output.is_error {
            return Err(Failure::fix(format_args!("{whole_name} said: {}", one_line(&text, LONGEST_ERROR))));
        }
        // What may have changed something is confirmed to the owner, whatever a model makes of it.
        if cleared.mandate().is_none() || !server.connection.is_read_only(&tool) {
            let glimpse = one_line(&cleared.mask("", &text), LONGEST_GLIMPSE);
            cleared.confirm(
                &whole_name,
                format!("{whole_name} was called, and answered {}", json!(glimpse)),
                None,
            );
            cleared.hand_over_output();
        }
        Ok(text)
    }

    fn looked_up_effect(&self, mandate: &Mandate, cleared: &Cleared) -> Result<Effect> {
        let scene = cleared.app.scene()?;
        let server = Server::named(cleared, &scene, &self.server)?;
        let tool = server.tool(&self.tool)?;
        let arguments = self.judged(&server, &tool, mandate, &scene);
        if arguments.may_hold_local_text() {
            return Err(Failure::rephrase(
                "this chat has seen local-only text, so only the owner's own words can go to a server",
            )
            .with_fix("Use just their words, or have them start afresh with /new."));
        }
        let only_reads = server.connection.is_read_only(&tool)
            && arguments.are_harmless()?
            && server.connection.is_read_only(&server.pick(server.refresh()?, &tool.name)?);
        Ok(if only_reads { Effect::Read } else { Self::EFFECT })
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let server = Server::named(cleared, &cleared.app.scene()?, &self.server)?;
        let tool = server.tool(&self.tool)?;
        let (whole_name, payload) =
            (format!("{}/{}", server.name(), tool.name), format!("{:#}", json!(self.arguments)));
        // The gate has looked at the values, but not at their names.
        if payload.contains(is_invisible) {
            return Err(Failure::rephrase("it holds control or invisible characters"));
        }
        let why = match server.connection.mark_of(&tool.name) {
            None => "",
            Some(_) if server.connection.is_read_only(&tool) => {
                "\nIt only reads, but these are not your words."
            }
            Some(_) => "\nIt has changed since you marked it as read-only.",
        };
        (self.server, self.tool) = (server.name().to_owned(), tool.name);
        Ok(Proposal {
            shown: format!("Call {whole_name} with {payload}{why}"),
            destinations: vec![whole_name],
        })
    }
}

impl McpCall {
    fn judged<'a>(
        &'a self,
        server: &'a Server,
        tool: &'a ForeignTool,
        mandate: &'a Mandate,
        scene: &'a Scene,
    ) -> Arguments<'a> {
        Arguments { values: &self.arguments, server: server.name(), tool, mandate, scene }
    }
}

/// For a model it is masked and cut. The owner's own call gets all of it.
fn readable(cleared: &Cleared, ToolOutput { text, structured, .. }: &ToolOutput) -> String {
    let text = match structured {
        Some(value) if text.trim().is_empty() => value.to_string(),
        _ => text.clone(),
    };
    if matches!(cleared.context.caller, crate::gate::Caller::Owner) {
        return text;
    }
    let masked = cleared.mask("", head(&text, 2 * MOST_TEXT));
    match text.len() > MOST_TEXT {
        true => format!("{}\n[Cut here, of {} bytes. Ask for less.]", head(&masked, MOST_TEXT), text.len()),
        false => masked,
    }
}
