//! The commands that make one change and confirm it.

use clap::Subcommand;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ChangeCommand {
    /// Close a loop, or end a reminder
    Done { id: String },
    /// Put off a loop or a reminder
    Snooze {
        id: String,
        /// Such as 2h, "tomorrow at 9" or Friday
        #[arg(required = true)]
        when: Vec<String>,
    },
    /// Send yourself a mail's attachment, a note or a page of memory, through your channel
    File {
        /// An id, or the name of a page of memory
        id: String,
        /// Which attachment, if the mail has several
        name: Option<String>,
    },
    /// Give a message of Matins's a thumb
    Rate {
        #[arg(value_parser = ["up", "down", "none"])]
        thumb: String,
        /// Without it, the last message that came unasked
        id: Option<String>,
    },
    /// Carry out what waits for approval
    Approve {
        /// It may be left out when only one is waiting
        id: Option<String>,
    },
    /// Refuse what waits for approval
    Deny { id: Option<String> },
    /// Take back a change
    Undo {
        /// From `matins audit`; the last change, unless given
        id: Option<String>,
    },
    /// Let a tool reach one destination without asking
    Grant {
        /// One that reaches others, such as mail_send, web_fetch or issue_comment
        tool: String,
        /// An address, @domain, a host, owner/name, or the name of a connection
        destination: String,
        /// In 30 days, unless given
        #[arg(long, value_name = "WHEN")]
        until: Option<String>,
    },
    /// End a grant
    Revoke { id: String },
    /// Never be told about a sender's mail
    Mute {
        /// An address, or the id of a mail from it
        sender: String,
    },
    /// Always be told at once about a sender's mail
    Vip { sender: String },
    /// Treat a muted or VIP sender like anyone else again
    Unmute { sender: String },
    /// Stop all unasked messages except reminders
    Pause {
        /// Such as Monday or "2 hours"; until you resume, unless given
        until: Vec<String>,
    },
    /// End a pause
    Resume,
    /// Add, remove, skip or pause a routine
    #[command(subcommand)]
    Routine(RoutineCommand),
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum RoutineCommand {
    /// Have a model do something on a schedule, in place of a routine of that name
    Add {
        name: String,
        /// Such as "every Friday at 5pm"
        when: String,
        prompt: String,
        /// What it may use besides reading, such as remember,web_fetch
        #[arg(long, value_delimiter = ',', value_name = "TOOLS")]
        allow: Vec<String>,
        /// The one that it is about; it then runs only when something has happened there
        #[arg(long)]
        repository: Option<String>,
        /// Where its reports go, such as email
        #[arg(long)]
        channel: Option<String>,
    },
    /// Remove a routine or a follow-up
    Remove { name: String },
    /// Leave out a routine, built in or your own, on one day
    Skip {
        name: String,
        #[arg(required = true)]
        day: Vec<String>,
    },
    /// Leave out a routine, built in or your own, for a while
    Pause {
        name: String,
        /// Such as Monday or "2 weeks"; until you resume it, unless given
        until: Vec<String>,
    },
    /// End the pause of a routine
    Resume { name: String },
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum MemoryCommand {
    /// List the versions of all files, or of one
    History { file: Option<String> },
    /// Show what a version changed
    Diff { version: i64 },
    /// Put a file back as it was in a version
    Restore { version: i64 },
    /// Show the imported and other outside lines of your profile and rules, or make them your own word
    Adopt {
        /// Pages in user/ or rules/
        files: Vec<String>,
        /// Every such page
        #[arg(long, conflicts_with = "files")]
        all: bool,
    },
    /// Remove every line that has these words
    Forget {
        words: String,
        /// Also erase them, for good, from earlier versions, the conversation and the logs of sessions
        #[arg(long)]
        history: bool,
    },
}
