//! `matins mail`.

use clap::{Args, Subcommand};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum MailCommand {
    /// Take mail out of the Inbox
    Archive(Mails),
    /// Move mail to a folder, which is made if it is missing
    Move {
        #[command(flatten)]
        mails: Mails,
        /// Such as Receipts, Work/Clients or Inbox
        #[arg(long, value_name = "FOLDER")]
        to: String,
    },
    /// Put a label on mail
    Label {
        label: String,
        #[command(flatten)]
        mails: Mails,
    },
    /// Take a label off mail
    Unlabel {
        label: String,
        #[command(flatten)]
        mails: Mails,
    },
    /// Mark mail as read
    Read(Mails),
    /// Mark mail as unread
    Unread(Mails),
    /// Send a mail now
    Send(Writing),
    /// Save a mail in Drafts
    Draft(Writing),
}

#[derive(Args)]
pub struct Mails {
    /// Of mails or their loops, up to 100
    #[arg(value_name = "ID", required_unless_present = "query")]
    pub ids: Vec<String>,
    /// All mail that this search finds, in place of ids
    #[arg(long, conflicts_with = "ids")]
    pub query: Option<String>,
    /// The other mails of their threads too
    #[arg(long)]
    pub thread: bool,
}

#[derive(Args)]
pub struct Writing {
    /// Comma-separated; for a reply, the sender, unless given
    #[arg(long, value_delimiter = ',', value_name = "ADDRESSES")]
    pub to: Vec<String>,
    #[arg(long, value_delimiter = ',', value_name = "ADDRESSES")]
    pub cc: Vec<String>,
    /// For a reply, that of the mail, unless given
    #[arg(long, allow_hyphen_values = true, required_unless_present = "reply_to")]
    pub subject: Option<String>,
    /// The mail that it answers
    #[arg(long, value_name = "ID")]
    pub reply_to: Option<String>,
    /// One of your addresses
    #[arg(long, value_name = "ADDRESS")]
    pub from: Option<String>,
    /// Read from standard input, unless given
    pub body: Option<String>,
}
