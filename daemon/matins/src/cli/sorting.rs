//! The commands for unread mail, replies and mail rules.

use clap::{Args, Subcommand};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum SortingCommand {
    /// Sum up the unread mail in the inbox, people first
    Unread,
    /// Have a model draft a reply in your style, and save it in Drafts
    Reply {
        /// Of the mail, or of its loop
        id: String,
        /// Such as "yes, but not before Friday"
        #[arg(value_name = "WHAT TO SAY")]
        words: Vec<String>,
    },
    /// List the rules for new mail
    Rules,
    /// Add, preview, apply or remove a rule for new mail
    #[command(subcommand)]
    Rule(RuleCommand),
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum RuleCommand {
    /// Save a rule, and show what it would have caught
    Add(Box<RuleArgs>),
    /// Only show that. A rule in words then waits for `matins approve`
    Preview(Box<RuleArgs>),
    /// Run a rule on the last 30 days' mail that is still in the inbox
    Apply { id: String },
    /// Remove a rule
    Remove { id: String },
}

#[derive(Args)]
pub struct RuleArgs {
    /// Such as "archive newsletters from Substack". Words need a model; the options in their place need none
    #[arg(conflicts_with = "RuleFields", required_unless_present = "RuleFields")]
    pub words: Vec<String>,
    #[command(flatten)]
    pub fields: RuleFields,
}

#[derive(Args)]
#[command(next_help_heading = "In place of words (lists are comma-separated)")]
pub struct RuleFields {
    /// Names, addresses or domains, or the id of a mail
    #[arg(long, value_delimiter = ',', value_name = "SENDERS")]
    pub from: Vec<String>,
    /// Names, addresses or domains
    #[arg(long, value_delimiter = ',', value_name = "RECIPIENTS")]
    pub to: Vec<String>,
    /// Any of these in the subject
    #[arg(long, value_delimiter = ',', value_name = "WORDS")]
    pub subject: Vec<String>,
    /// Any of these in the subject or the text
    #[arg(long, value_delimiter = ',', value_name = "WORDS")]
    pub text: Vec<String>,
    /// personal, newsletter, notification, receipt or travel
    #[arg(long)]
    pub class: Option<String>,
    /// Only mail with an attachment
    #[arg(long)]
    pub has_attachment: bool,
    /// Senders, or words in the subject, to leave alone
    #[arg(long, value_delimiter = ',', value_name = "WORDS")]
    pub except: Vec<String>,
    /// Give it this label
    #[arg(long)]
    pub label: Option<String>,
    /// Move it to this folder
    #[arg(long, value_name = "FOLDER")]
    pub move_to: Option<String>,
    /// Archive it
    #[arg(long, conflicts_with = "move_to")]
    pub archive: bool,
    /// Mark it as read
    #[arg(long)]
    pub mark_read: bool,
}

impl SortingCommand {
    pub fn only_reads(&self) -> bool {
        match self {
            Self::Rule(RuleCommand::Preview(rule)) => rule.words.is_empty(),
            other => matches!(other, Self::Unread | Self::Rules),
        }
    }
}
