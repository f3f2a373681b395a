//! The port to one of the owner's MCP servers. All that it says is outside text.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Connection, Failure, Result};

/// The `kind` of its connection.
pub const TOOL_SERVER: &str = "mcp";
/// The `kind` of one that Claude Code reaches with the owner's account.
pub const CLAUDE_CONNECTOR: &str = "claude-connector";

/// A server is started by the first use, and stops by itself when idle. Any runtime will do.
#[async_trait]
pub trait ToolServer: Send + Sync {
    /// As the server has them now.
    async fn tools(&self) -> Result<Vec<ForeignTool>>;

    /// One try. A failure means that the tool has not run.
    async fn call(&self, tool: &str, arguments: &Value) -> Result<Called>;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ForeignTool {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
    /// The server's own word, which only suggests a mark to the owner.
    pub claims_read_only: bool,
}

impl ForeignTool {
    /// Its name and a digest of its definition, so that a mark does not outlast a change.
    pub fn mark(&self) -> String {
        let mut definition = json!(self);
        definition.sort_all_objects();
        format!("{}#{:.24}", self.name, blake3::hash(definition.to_string().as_bytes()).to_hex().as_str())
    }
}

impl Connection {
    /// The setting that lists the [`ForeignTool::mark`] of each tool that the owner calls read-only.
    pub const READ_ONLY: &str = "read_only";

    pub fn serves_tools(&self) -> bool {
        [TOOL_SERVER, CLAUDE_CONNECTOR].contains(&self.kind.as_str())
    }

    pub fn marks(&self) -> impl Iterator<Item = &str> {
        self.settings
            .get(Self::READ_ONLY)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
    }

    /// Whether the owner has marked it, just as it is now.
    pub fn is_read_only(&self, tool: &ForeignTool) -> bool {
        self.mark_of(&tool.name).is_some_and(|mark| mark == tool.mark())
    }

    /// It may be of an earlier definition, and so permits nothing by itself.
    pub fn mark_of(&self, tool: &str) -> Option<&str> {
        self.marks().find(|mark| mark.split('#').next() == Some(tool))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Called {
    Answered(ToolOutput),
    /// The call went out and no answer came, so the tool may have run.
    Unknown(Failure),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolOutput {
    /// Its pieces of text, a line apart. A picture or a sound is only named.
    pub text: String,
    /// Its `structuredContent`.
    pub structured: Option<Value>,
    /// The tool, or the server on its behalf, says that the call did not work.
    pub is_error: bool,
}
