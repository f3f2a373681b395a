//! `matins wiki`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

#[derive(Args)]
pub struct WikiArgs {
    /// The workspace, if not the default one; it may also follow the command
    #[arg(value_name = "@NAME")]
    pub workspace: Option<String>,
    #[command(subcommand)]
    pub command: Option<WikiCommand>,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum WikiCommand {
    /// List the workspaces
    List,
    /// Make a workspace, in the home or in an Obsidian vault
    New {
        name: String,
        /// Keep it in this folder, such as ~/Vault/Research
        #[arg(long, visible_alias = "vault", value_name = "PATH")]
        folder: Option<PathBuf>,
        /// Show it to no remote model
        #[arg(long)]
        local_only: bool,
        #[arg(long, value_name = "work|personal")]
        sphere: Option<String>,
    },
    /// Save pages, files or a text into 10_raw/
    Ingest {
        /// Addresses, files, or a text; - reads the text from standard input
        #[arg(value_name = "SOURCE", required_unless_present = "text")]
        words: Vec<String>,
        /// A text that could be taken for a file's name
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
        #[arg(long)]
        title: Option<String>,
    },
    /// Turn new and changed raw notes into articles in 20_wiki/
    Compile {
        #[arg(value_name = "@NAME")]
        words: Vec<String>,
        /// Only show the pages and the cost
        #[arg(long)]
        preview: bool,
        /// Rebuild from every note, once you approve, and after a snapshot
        #[arg(long)]
        full: bool,
    },
    /// Answer a question with citations, and save that in 30_outputs/
    Ask {
        #[arg(value_name = "QUESTION", required = true)]
        words: Vec<String>,
    },
    /// Find orphans, broken links and front-matter drift, with no model
    Lint {
        /// A workspace, or any folder of notes
        #[arg(value_name = "@NAME|FOLDER")]
        words: Vec<String>,
    },
    /// Tell how an idea developed
    Trace {
        #[arg(value_name = "IDEA", required = true)]
        words: Vec<String>,
    },
    /// Tell what two topics have to do with each other
    Connect {
        #[arg(value_name = "TOPIC", required = true)]
        words: Vec<String>,
    },
}
