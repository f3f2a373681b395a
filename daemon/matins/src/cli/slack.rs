//! `matins slack`.

use clap::Subcommand;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum SlackCommand {
    /// Answer a message in your name; in a channel, in its thread
    Reply {
        /// Its id, or that of its loop
        id: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
}
