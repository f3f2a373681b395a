//! The commands for repositories.

use clap::{Args, Subcommand};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum CodeCommand {
    /// List pull requests and issues, the latest first
    Issues {
        #[command(flatten)]
        of: Of,
        /// pull or issue
        #[arg(long)]
        kind: Option<String>,
        /// open, merged, closed or all; open, unless given
        #[arg(long)]
        state: Option<String>,
        /// Only those merged, closed or else changed since then
        #[arg(long, value_name = "TIME")]
        since: Option<String>,
        /// 40, unless given
        #[arg(long)]
        limit: Option<u32>,
    },
    /// Open, comment on or close an issue on GitHub
    #[command(subcommand)]
    Issue(IssueCommand),
    /// Say why a build broke, from the logs of its failed jobs
    Build {
        /// The id of a pull request, loop or commit; or 12, owner/name#12 or an address
        id: String,
    },
    /// Read a repository's history, as a model can
    #[command(subcommand)]
    Git(GitCommand),
    /// Set up a webhook that makes a connection sync at once, and print its secret
    Hook {
        /// The connection
        name: String,
        /// Read the secret from standard input, instead of making one
        #[arg(long)]
        secret_stdin: bool,
        /// End it
        #[arg(long, conflicts_with = "secret_stdin")]
        off: bool,
    },
}

#[derive(Args)]
pub struct Of {
    /// The name of a connection, or owner/name
    #[arg(long)]
    pub repository: Option<String>,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum IssueCommand {
    /// Open an issue
    Open {
        title: String,
        #[arg(allow_hyphen_values = true)]
        body: Option<String>,
        #[command(flatten)]
        of: Of,
    },
    /// Comment on an issue or a pull request
    Comment {
        /// Its id or that of its loop; or 12, owner/name#12 or its address
        id: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Close an issue; `matins undo` reopens it
    Close {
        id: String,
        /// It will not be done
        #[arg(long)]
        not_planned: bool,
    },
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum GitCommand {
    /// List commits
    Log {
        /// A branch, tag or hash, or a range such as v1..main
        revision: Option<String>,
        #[arg(long)]
        path: Option<String>,
        #[arg(long, value_name = "TIME")]
        since: Option<String>,
        #[command(flatten)]
        of: Of,
    },
    /// Show what TO has changed since it left FROM; with neither, the uncommitted changes
    Diff {
        from: Option<String>,
        to: Option<String>,
        #[arg(long)]
        path: Option<String>,
        #[command(flatten)]
        of: Of,
    },
    /// Show a commit, or with --path a file as it was then
    Show {
        revision: String,
        #[arg(long)]
        path: Option<String>,
        #[command(flatten)]
        of: Of,
    },
}
