//! The command line. Doc comments here are its help text. `defer` has only the chosen command built at a start.

mod changing;
mod code;
mod events;
pub mod import;
mod mail;
pub mod notes;
pub mod one_to_ones;
pub mod papers;
mod reading;
#[cfg(test)]
mod reference;
mod routing;
mod secret;
mod slack;
mod sorting;
mod spheres;
pub mod stale;
pub mod talking;
pub mod tasks;
pub mod time;
pub mod tools;
pub mod travel;
pub mod upkeep;
pub mod wiki;

use clap::{Args, Parser, Subcommand};

pub use self::changing::{ChangeCommand, MemoryCommand, RoutineCommand};
pub use self::code::{CodeCommand, GitCommand, IssueCommand};
pub use self::events::{CalendarCommand, EventCommand};
pub use self::mail::{MailCommand, Mails, Writing};
pub use self::reading::ReadCommand;
pub use self::secret::SecretArgs;
pub use self::slack::SlackCommand;
pub use self::sorting::*;
pub use self::spheres::SphereCommand;
use crate::commands::connect::ConnectArgs;
use crate::commands::mode::ModeArgs;

/// A personal agent that watches your mail, calendar, git and notes, and tells you what matters.
#[derive(Parser)]
#[command(name = "matins", version, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON value
    #[arg(long, global = true)]
    pub json: bool,
    /// Answer as of this instant (commands that only read)
    #[arg(long, global = true, value_name = "TIME")]
    pub now: Option<String>,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show a made-up week, in a temporary home
    Demo {
        /// Serve its dashboard until interrupted, as on a terminal
        #[arg(long)]
        serve: bool,
        /// Do not open a browser
        #[arg(long)]
        no_open: bool,
    },
    /// Set up step by step in a browser, starting the daemon if need be
    Setup {
        /// Only print the one-time link
        #[arg(long)]
        print: bool,
    },
    /// Connect a source, a model or a chat app
    Connect(ConnectArgs),
    /// Sign a connection in again, keeping its name, settings and items
    Reconnect {
        name: String,
        #[command(flatten)]
        secret: SecretArgs,
    },
    /// Remove a connection, its secret and Matins's copy of its items
    Disconnect {
        name: String,
        /// Keep its items searchable; no remote model sees them
        #[arg(long)]
        keep_data: bool,
    },
    /// Show or change how a connection is reached: directly, by a scheduled MCP tool, in a chat only, or not
    Mode(ModeArgs),
    /// Fetch what is new, and return when it is searchable
    Sync {
        name: Option<String>,
        /// For how long to read attachments afterwards, newest first
        #[arg(long, value_name = "SECONDS", default_value_t = 30)]
        attachments: u32,
    },
    #[command(flatten)]
    Read(ReadCommand),
    #[command(flatten)]
    Sorting(SortingCommand),
    #[command(flatten)]
    Papers(papers::PapersCommand),
    /// Say what has changed since you last looked, and go through the replies that you owe
    Catchup,
    /// List the loops on which nothing has happened for ten days, or close them
    Stale {
        #[command(subcommand)]
        command: Option<stale::StaleCommand>,
    },
    /// List the skills, or show one
    Skills {
        /// Only those with these words
        words: Vec<String>,
        /// Print this one's instructions and files
        #[arg(long, value_name = "NAME", conflicts_with = "words")]
        show: Option<String>,
    },
    #[command(flatten)]
    Talk(talking::TalkCommand),
    /// Hand off work in a repository, and look after it
    Task(tasks::TaskArgs),
    #[command(flatten)]
    Change(ChangeCommand),
    #[command(flatten)]
    Routing(routing::RoutingCommand),
    #[command(flatten)]
    Spheres(SphereCommand),
    #[command(flatten)]
    Travel(travel::TravelCommand),
    /// List the tools of your MCP servers, mark some as read-only, or call one
    Tools(tools::ToolsArgs),
    /// Take over what you have set up elsewhere
    #[command(subcommand)]
    Import(import::ImportCommand),
    /// Archive, move, label, mark, send or draft mail
    #[command(subcommand)]
    Mail(MailCommand),
    /// Reply on Slack
    #[command(subcommand)]
    Slack(SlackCommand),
    #[command(flatten)]
    Code(CodeCommand),
    #[command(flatten)]
    Calendar(CalendarCommand),
    #[command(flatten)]
    OneToOne(one_to_ones::OneToOneCommand),
    /// Go back in memory, or take something out of it
    #[command(subcommand)]
    Memory(MemoryCommand),
    /// Write a note in your vault, or add to the daily note
    #[command(subcommand)]
    Note(notes::NoteCommand),
    /// Save what you read, compile it into linked articles, and ask it questions
    Wiki(wiki::WikiArgs),
    /// Query, create, update and archive pages in Notion
    #[command(subcommand)]
    Notion(notes::NotionCommand),
    /// Set a reminder
    Remind {
        /// Such as "in 20 minutes", "Friday at 5pm" or "every weekday at 8"
        when: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Only show when it would be due
        #[arg(long)]
        dry_run: bool,
    },
    /// Run a routine and deliver its message now
    Run {
        /// morning, check, evening, weekly, monthly, reading, or one of your own
        routine: String,
    },
    /// Show what Matins would have sent in a stretch of the past
    Replay {
        #[arg(long, value_name = "TIME")]
        from: String,
        #[arg(long, value_name = "TIME")]
        to: String,
        /// Call the connected model, at its real cost
        #[arg(long)]
        with_model: bool,
        /// A TOML file of what you do meanwhile: write, press buttons, shut the laptop, travel
        #[arg(long, value_name = "FILE")]
        script: Option<std::path::PathBuf>,
    },
    /// Show which models serve what, which others there are, and their prices
    Models {
        /// Only list the models of this connection
        connection: Option<String>,
    },
    /// Score the connected model on made-up scenarios, at its real cost
    Eval {
        /// Only those with this in their name, such as triage or after-brief/snooze
        filter: Option<String>,
        /// Keep the scratch home and the transcript of each that fails
        #[arg(long)]
        keep: bool,
    },
    /// Read or change a setting
    #[command(subcommand)]
    Config(ConfigCommand),
    /// Start the daemon
    Start(StartArgs),
    /// Stop the daemon
    Stop,
    /// Stop the daemon and start it again
    Restart(StartArgs),
    /// Start the daemon at login, or no longer
    #[command(subcommand)]
    Service(ServiceCommand),
    /// Say whether the daemon runs, and what is wrong
    Status,
    /// Open the dashboard in a browser
    Open {
        /// Only print the one-time link
        #[arg(long)]
        print: bool,
    },
    /// Print the daemon's log
    Logs {
        /// Keep printing as it grows
        #[arg(short, long)]
        follow: bool,
    },
    /// Serve search, agenda, loops, memory and reminders to another agent, over MCP on stdio
    Mcp {
        /// Show only work, or only personal things
        #[arg(long, value_name = "work|personal")]
        sphere: Option<matins_domain::Sphere>,
        /// Offer no tool that changes anything
        #[arg(long)]
        read_only: bool,
    },
    /// Print the token for the HTTP API
    Token,
    #[command(flatten)]
    Upkeep(upkeep::UpkeepCommand),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page, or write one for each command
    Man {
        /// Such as ~/.local/share/man/man1
        folder: Option<std::path::PathBuf>,
    },
    /// Print the version
    Version,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ConfigCommand {
    /// Print a setting's bare value
    Get { key: String },
    /// Change a setting; lists are comma-separated
    Set {
        key: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Print every setting
    List,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum ServiceCommand {
    /// Register it with systemd, launchd or the Startup folder of Windows
    Install,
    /// Take that back; a daemon that is running goes on
    Uninstall,
}

#[derive(Args)]
pub struct StartArgs {
    /// Stay attached, and log to the terminal too
    #[arg(long)]
    pub foreground: bool,
    /// Do not open a browser
    #[arg(long)]
    pub no_open: bool,
}
