//! The port to one of the owner's MCP servers. All that it says is outside text.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Failure, Result};

/// The `kind` of its connection.
pub const TOOL_SERVER: &str = "mcp";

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
