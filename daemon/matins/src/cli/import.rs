//! Taking over what other programs have kept.

use std::path::PathBuf;

use clap::{Args, Subcommand};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ImportCommand {
    /// Take a Kindle's "My Clippings.txt" into memory, as a page for each book
    Kindle(Origin),
    /// Take over the notes, wiki and pending reminders in Aitne's folder, ~/.personal-agent
    Aitne(Origin),
    /// Connect the MCP servers of Claude Code, Claude Desktop, Codex and Gemini CLI, without starting any
    Mcp(super::tools::McpImport),
}

#[derive(Args)]
pub struct Origin {
    /// Nothing there is changed
    pub path: PathBuf,
    /// Only show what would be taken
    #[arg(long)]
    pub dry_run: bool,
    /// Also take what was taken before, and you have deleted or changed since
    #[arg(long)]
    pub again: bool,
}
