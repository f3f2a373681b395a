//! The owner's MCP servers.

use clap::Args;

#[derive(Args)]
pub struct ToolsArgs {
    /// Ask this server anew, which starts it
    pub server: Option<String>,
    /// Show this tool with its parameters
    #[arg(conflicts_with_all = ["read_only", "outward"])]
    pub tool: Option<String>,
    /// Call the tool with this JSON object
    #[arg(long, value_name = "JSON", requires = "tool", num_args = 0..=1, default_missing_value = "{}")]
    pub call: Option<String>,
    /// Mark tools as read-only, so that they need no approval
    #[arg(long, value_name = "TOOL", requires = "server", num_args = 1.., value_delimiter = ',')]
    pub read_only: Vec<String>,
    /// Take that mark away
    #[arg(long, value_name = "TOOL", requires = "server", num_args = 1.., value_delimiter = ',', conflicts_with = "read_only")]
    pub outward: Vec<String>,
}

#[derive(Args)]
pub struct McpImport {
    /// claude, claude-code, claude-desktop, codex, gemini or a file; all of them unless given
    pub from: Option<String>,
    /// Take only the servers with these names
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    pub only: Vec<String>,
    /// Only show what would be taken
    #[arg(long)]
    pub dry_run: bool,
    /// Never show their text to a remote model
    #[arg(long)]
    pub local_only: bool,
    /// What they are part of; personal unless given
    #[arg(long, value_parser = ["work", "personal"], ignore_case = true)]
    pub sphere: Option<String>,
}
