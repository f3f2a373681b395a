//! The commands that change nothing.

use clap::Subcommand;

use super::time::{FreeArgs, LeaveArgs};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ReadCommand {
    /// Show today's brief, without a model and without sending it
    Brief,
    /// List events
    Agenda {
        /// Today, unless given
        #[arg(long, value_name = "DATE")]
        from: Option<String>,
        /// Exclusive; the day after --from, unless given
        #[arg(long, value_name = "DATE")]
        to: Option<String>,
    },
    /// Find free time in your working hours
    Free(FreeArgs),
    /// Say when to leave for an event or a place
    Leave(LeaveArgs),
    /// List what is still open, most pressing first
    Loops,
    /// List the reminders that are still to come
    Reminders,
    /// Search everything
    Search {
        /// Words, "a phrase" or a question, with from:NAME, after:DATE, before:DATE, has:attachment,
        /// is:unread, is:receipt
        #[arg(allow_hyphen_values = true)]
        query: String,
        #[arg(hide = true)]
        more_words: Vec<String>,
        /// mail, event, commit, branch, pull, issue, note or memory
        #[arg(long)]
        kind: Option<String>,
        /// 10, unless given
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Show one item in full
    Show { id: String },
    /// List the connections and how they are doing
    Connections,
    /// Show what models have cost
    Cost,
    /// List what waits for your approval
    Approvals,
    /// List what may be done without asking
    Grants,
    /// List the senders that are muted, or always announced
    Senders,
    /// Show which channel gets what, and when
    Routes,
    /// List your own routines and follow-ups, with their last runs
    Routines,
    /// List what was done, and what was refused, newest first
    Audit {
        #[arg(long, visible_alias = "since", value_name = "TIME")]
        from: Option<String>,
        #[arg(long, value_name = "TIME")]
        to: Option<String>,
        /// An action's name, such as mail_send or configure
        #[arg(long = "type", value_name = "NAME")]
        action: Option<String>,
        /// done, held, refused, failed or unknown
        #[arg(long)]
        result: Option<String>,
        /// A model connection's name, or a model's id
        #[arg(long, value_name = "NAME")]
        backend: Option<String>,
        /// 50, unless given
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Say why you were or were not told something, or why it changed
    Why {
        /// Of an item, loop, message, change or approval; the last message, unless given
        id: Option<String>,
    },
}
