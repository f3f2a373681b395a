//! Which tools there are: for a model within a size, and for the owner with their marks.

use matins_domain::text::{head, one_line};
use matins_domain::{ForeignTool, Label, Purpose, Result, days};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Server;
use crate::change::Confirmation;
use crate::gate::Cleared;
use crate::{Action, Effect};

const ROOM: usize = 8000;
const SHORT_DESCRIPTION: usize = 100;

/// List the tools of one of the owner's MCP servers, or give one tool's parameters.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct McpTools {
    #[serde(default)]
    pub server: String,
    pub tool: Option<String>,
}

impl Action for McpTools {
    const NAME: &str = "mcp_tools";
    const EFFECT: Effect = Effect::Read;
    /// A line for each tool. As text, since what masks a result would drop a parameter named `link`.
    type Output = Vec<String>;

    fn run(self, cleared: &Cleared) -> Result<Vec<String>> {
        let scene = cleared.app.scene()?;
        let server = Server::named(cleared, &scene, &self.server)?;
        if let Some(name) = &self.tool {
            return Ok(vec![in_full(&server.tool(name)?)]);
        }
        let tools = match server.stored()? {
            Some(stored) if scene.moment.now.duration_since(stored.at) < days(1) => stored.tools,
            _ => server.refresh()?,
        };
        let short =
            |tool: &ForeignTool| format!("{}: {}", tool.name, one_line(&tool.description, SHORT_DESCRIPTION));
        let fitting = |line: fn(&ForeignTool) -> String| {
            Some(tools.iter().map(line).collect::<Vec<_>>()).filter(|lines| lines.concat().len() <= ROOM)
        };
        Ok(fitting(in_full).unwrap_or_else(|| {
            let names = tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(" ");
            let lines = fitting(short).unwrap_or_else(|| vec![head(&names, 2 * ROOM).to_owned()]);
            [lines, vec!["(Name one as `tool` to get its parameters.)".to_owned()]].concat()
        }))
    }
}

fn in_full(tool: &ForeignTool) -> String {
    let mut parameters = tool.parameters.clone();
    parameters.as_object_mut().map(|schema| schema.shift_remove("$schema"));
    format!("{}: {} Parameters: {}", tool.name, tool.description, json!(parameters))
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ServerTools {
    pub name: String,
    /// `None` if it was never asked for its tools.
    pub listed_at: Option<String>,
    pub tools: Vec<ListedTool>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedTool {
    #[serde(flatten)]
    pub tool: ForeignTool,
    /// By the owner's mark.
    pub read_only: bool,
    /// It was marked, and has changed since.
    pub lost_mark: bool,
}

impl ListedTool {
    pub fn standing(&self) -> &'static str {
        match () {
            () if self.read_only => "read-only",
            () if self.lost_mark => "outward: it has changed since you marked it",
            () if self.tool.claims_read_only => "outward, though the server calls it read-only",
            () => "outward",
        }
    }
}

/// The MCP servers with their tools as last listed. None is started.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ToolServers {}

impl Action for ToolServers {
    const NAME: &str = "tool_servers";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<ServerTools>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let all = cleared.app.wiring.serving(&scene.config, Purpose::Tools);
        let shown = all.filter(|connection| cleared.shows(&scene, &Label::of(&[&connection.name])));
        let describe = |server: Server| {
            let (at, tools) = server.stored()?.map(|stored| (stored.at, stored.tools)).unzip();
            let listed = |tool: ForeignTool| {
                let read_only = server.connection.is_read_only(&tool);
                ListedTool {
                    lost_mark: !read_only && server.connection.mark_of(&tool.name).is_some(),
                    read_only,
                    tool,
                }
            };
            Ok(ServerTools {
                name: server.name().to_owned(),
                listed_at: at.map(|at| scene.moment.stamp(at)),
                tools: tools.into_iter().flatten().map(listed).collect(),
            })
        };
        shown
            .map(|connection| describe(Server { app: cleared.app, connection: connection.clone() }))
            .collect()
    }
}

/// Asks an MCP server for its tools.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RefreshTools {
    pub server: String,
}

impl Action for RefreshTools {
    const NAME: &str = "tools_refresh";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let server = Server::named(cleared, &cleared.app.scene()?, &self.server)?;
        let (name, count) = (server.name(), server.refresh()?.len());
        cleared.app.note_outcome(name, &Ok(()));
        Ok(cleared.confirm(
            name,
            format!("\"{name}\" has {count} tool{}.", if count == 1 { "" } else { "s" }),
            None,
        ))
    }
}
