//! One of the connectors of the owner's Claude account, as a tool server. Claude Code has the sign-in
//! and is told to make exactly the one call. It is never given a prompt, so no model is involved.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use matins_domain::text::one_line;
use matins_domain::{
    CLAUDE_CONNECTOR, Called, Connection, Description, Dialog, Failure, Field, ForeignTool, Input,
    Integration, Port, Purpose, Result, Setup, ToolOutput, ToolServer, Topic,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::program::{Cli, PATIENCE, Place};
use super::room::Room;
use super::talk::Talk;
use super::vendor::claude::{Claude, control, headless};
use super::vendor::{Vendor, items, text};

const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
/// Before each connector's name in Claude Code.
const PREFIX: &str = "claude.ai ";

static DESCRIPTION: Description = Description {
    kind: CLAUDE_CONNECTOR,
    purpose: Purpose::Tools,
    topic: Topic::Tools,
    title: "Claude connector",
    about: "The tools of a connector in your Claude account, through Claude Code",
    target: Some(
        Field::new("connector", "Connector", Input::Text, "Its name at claude.ai, such as Gmail")
            .hint("As it is named at claude.ai. Claude Code must be installed and signed in.")
            .example("Gmail"),
    ),
    options: &[],
    secret: None,
    keys: &["target", "program", "program_home", Connection::READ_ONLY],
};

#[derive(Serialize, Deserialize)]
struct Settings {
    target: String,
    #[serde(flatten)]
    place: Place,
}

pub struct ConnectorIntegration {
    /// As for [`super::Models`].
    pub folder: fn() -> Result<PathBuf>,
}

impl ConnectorIntegration {
    fn connector(&self, settings: &Settings) -> Result<Connector> {
        Ok(Connector {
            cli: Cli::new(&Claude, (self.folder)()?, &settings.place)?,
            name: settings.target.clone(),
        })
    }
}

#[async_trait(?Send)]
impl Integration for ConnectorIntegration {
    fn describe(&self) -> &'static Description {
        &DESCRIPTION
    }

    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
        let target = request.target.trim().trim_start_matches(PREFIX).to_owned();
        let settings = Settings { target, place: Place::found(Claude.facts())? };
        let count = self.connector(&settings)?.tools().await?.len();
        dialog.tell(&format!(
            "Each of its tools ({count}) needs your approval until you mark it as read-only."
        ));
        Connection::new(&settings.target, DESCRIPTION.kind, &settings, None)
    }

    async fn check(&self, connection: &Connection) -> Result<()> {
        self.connector(&connection.parse_settings()?)?.tools().await.map(drop)
    }

    fn open(&self, connection: &Connection) -> Result<Port> {
        Ok(Port::Tools(Box::new(self.connector(&connection.parse_settings()?)?)))
    }
}

struct Connector {
    cli: Cli,
    name: String,
}

impl Connector {
    /// Claude Code, once it has reached the connector, and what it says of that.
    async fn reach(&self, room: &mut Room) -> Result<(Talk, Value)> {
        let cli = &self.cli;
        let mut command = headless(cli, room)?;
        // With a key it would not use the account, and it would cut a result to what a model can take.
        command.env_remove("ANTHROPIC_API_KEY").env_remove("ANTHROPIC_AUTH_TOKEN");
        command.env("MAX_MCP_OUTPUT_TOKENS", "1000000").arg("--no-session-persistence");
        let mut talk = Talk::start(cli, &mut command)?;
        let (whole_name, deadline) = (format!("{PREFIX}{}", self.name), Instant::now() + PATIENCE);
        while Instant::now() < deadline {
            let status = control(cli, &mut talk, json!({ "subtype": "mcp_status" }))
                .await?
                .map_err(|it| self.failed(&it))?;
            let connectors = || items(&status["mcpServers"]).filter(|server| server["scope"] == "claudeai");
            let found = connectors().find(|server| text(&server["name"]).eq_ignore_ascii_case(&whole_name));
            match found.map(|server| (server, server["status"].as_str())) {
                Some((server, Some("connected"))) => return Ok((talk, server.clone())),
                Some((_, Some("needs-auth"))) => {
                    return Err(Failure::sign_in(format_args!("the connector {} is signed out", self.name))
                        .with_fix("Connect it again in the settings at claude.ai."));
                }
                Some((server, state)) if state != Some("pending") => {
                    return Err(self.failed(&text(&server["error"])));
                }
                None if status["connectorsPending"] != true => {
                    talk.leave().await;
                    return Err(self
                        .missing(connectors().map(|server| text(&server["name"])).collect())
                        .await);
                }
                _ => sleep(BETWEEN_LOOKS).await,
            }
        }
        Err(self.failed("it did not answer in time"))
    }

    fn failed(&self, reason: &str) -> Failure {
        Failure::wait(format_args!(
            "Claude Code cannot use the connector {}: {}",
            self.name,
            one_line(reason, 200)
        ))
    }

    async fn missing(&self, others: Vec<String>) -> Failure {
        if !others.is_empty() {
            let others = one_line(&others.join(", ").replace(PREFIX, ""), 300);
            return Failure::fix(format_args!(
                "your Claude account has no connector {}, only {others}",
                self.name
            ));
        }
        // It lists none when it is offline, too.
        Claude.sign_in(&self.cli, None).await.err().unwrap_or_else(|| {
            self.failed("it lists no connectors")
                .with_fix("They need a Claude subscription, and are added at claude.ai.")
        })
    }
}

/// As Claude Code writes it in a tool's name.
fn tidied(name: &str) -> String {
    let parts = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("_")
}

#[async_trait]
impl ToolServer for Connector {
    /// Claude Code does not pass on their schemas.
    async fn tools(&self) -> Result<Vec<ForeignTool>> {
        let mut room = Room::new(&self.cli.folder)?;
        let (_talk, server) = self.reach(&mut room).await?;
        let tool = |tool: &Value| ForeignTool {
            name: text(&tool["name"]),
            description: text(&tool["description"]),
            parameters: json!({ "type": "object", "properties": {}, "additionalProperties": true }),
            claims_read_only: tool["annotations"]["readOnly"] == true,
        };
        Ok(items(&server["tools"]).map(tool).collect())
    }

    async fn call(&self, tool: &str, arguments: &Value) -> Result<Called> {
        let mut room = Room::new(&self.cli.folder)?;
        let (mut talk, server) = self.reach(&mut room).await?;
        if !items(&server["tools"]).any(|known| known["name"] == tool) {
            return Err(Failure::fix(format_args!(
                "the connector {} has no tool \"{}\"",
                self.name,
                one_line(tool, 80)
            )));
        }
        let name = format!("mcp__{}__{tool}", tidied(&text(&server["name"])));
        let request = json!({ "subtype": "mcp_call", "tool": name, "arguments": arguments });
        Ok(match control(&self.cli, &mut talk, request).await {
            Ok(Ok(result)) => Called::Answered(output(&result)),
            // Its words do not tell a tool's own error from a connection that broke after the call went out.
            Ok(Err(reason)) => Called::Unknown(self.failed(&reason)),
            Err(failure) => Called::Unknown(failure),
        })
    }
}

fn output(result: &Value) -> ToolOutput {
    let piece = |piece: &Value| {
        piece["text"].as_str().map_or_else(|| format!("[{}]", text(&piece["type"])), Into::into)
    };
    let pieces = || items(&result["content"]).map(piece).collect::<Vec<_>>().join("\n");
    ToolOutput {
        text: result["content"].as_str().map_or_else(pieces, Into::into),
        structured: result.get("structuredContent").cloned(),
        is_error: result["isError"] == true,
    }
}
