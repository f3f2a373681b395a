//! `matins note` and `matins notion`.

use clap::{Args, Subcommand};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum NoteCommand {
    /// Make a note; it never replaces one
    New {
        title: String,
        #[command(flatten)]
        jotting: JottingArgs,
        /// Inside the connected folder; otherwise where the vault puts new notes
        #[arg(long)]
        folder: Option<String>,
    },
    /// Add to the daily note, making it from its template if need be
    Daily {
        #[command(flatten)]
        jotting: JottingArgs,
        /// Such as yesterday or 2027-03-14
        #[arg(long)]
        day: Option<String>,
    },
}

#[derive(Args)]
pub struct JottingArgs {
    /// Markdown, or - to read it from standard input
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// The name or id of a note to link to; may be repeated
    #[arg(long = "link", value_name = "NOTE")]
    pub links: Vec<String>,
    /// Also link to the notes that the text names
    #[arg(long)]
    pub related: bool,
    /// The connection, if there are several
    #[arg(long, value_name = "NAME")]
    pub vault: Option<String>,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum NotionCommand {
    /// List the rows of a database, as they are now
    Query {
        /// Its title or id
        database: String,
        /// Such as Status=Done, "Due<today" or Name~word; may be repeated
        #[arg(long = "where", value_name = "CONDITION")]
        filter: Vec<String>,
        /// With a minus, as in -Due, the greatest first
        #[arg(long, value_name = "PROPERTY", allow_hyphen_values = true)]
        sort: Option<String>,
        #[arg(long)]
        limit: Option<u32>,
    },
    /// Make a page under another, or a row in a database
    Create {
        /// Its title, id or link
        parent: String,
        title: String,
        /// May be repeated
        #[arg(long, value_name = "PROPERTY=VALUE")]
        set: Vec<String>,
        /// Markdown, or - to read it from standard input
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Set a page's properties, or add text at its end
    Update {
        /// Its title, id or link
        page: String,
        /// May be repeated
        #[arg(long, value_name = "PROPERTY=VALUE")]
        set: Vec<String>,
        /// Markdown, or - to read it from standard input
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        append: Option<String>,
    },
    /// Move a page to Notion's trash
    Archive {
        /// Its title, id or link
        page: String,
    },
}
