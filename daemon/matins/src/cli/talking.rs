//! The ways of talking to Matins.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use matins_domain::Tier;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum TalkCommand {
    /// Talk to Matins in the terminal
    Chat(Manner),
    /// Say something to Matins, or give a chat command such as /help. Piped input is added as outside text
    Exec {
        text: Vec<String>,
        /// Answer with JSON that fits this JSON Schema
        #[arg(long, value_name = "FILE")]
        output_schema: Option<PathBuf>,
        #[command(flatten)]
        manner: Manner,
    },
    /// List the side conversations, fork one, or export one
    Conversations {
        #[command(subcommand)]
        command: Option<ConversationCommand>,
    },
    /// Serve the conversation to an editor, over the Agent Client Protocol on stdio
    Acp(Manner),
}

#[derive(Args)]
pub struct Manner {
    /// In a new side conversation, apart from the main one
    #[arg(long, group = "where")]
    pub new: bool,
    /// In the conversation that was last written in from a terminal
    #[arg(long = "continue", short = 'c', group = "where")]
    pub goes_on: bool,
    /// In this side conversation
    #[arg(long, value_name = "ID", group = "where")]
    pub session: Option<String>,
    /// With this tier in place of the chat's
    #[arg(long, value_parser = PossibleValuesParser::new(Tier::ALL.map(Tier::name)).try_map(tier))]
    pub tier: Option<Tier>,
    /// With this model: its id, a connection, or CONNECTION/ID
    #[arg(long)]
    pub model: Option<String>,
    /// Let nothing be changed, sent or fetched
    #[arg(long)]
    pub read_only: bool,
}

fn tier(name: String) -> serde_json::Result<Tier> {
    serde_json::from_value(name.into())
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ConversationCommand {
    /// List them, the latest first
    List,
    /// Begin a side conversation with what another has said so far
    Fork {
        /// The main one, unless given
        id: Option<String>,
    },
    /// Print one as Markdown
    Export {
        /// The main one, unless given
        id: Option<String>,
    },
}
