//! Pull requests and issues, and what a repository can be asked on demand.

use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Item, Person, Result};

/// A pull request or an issue. Its item's time is that of its last change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    /// As `owner/name`.
    pub repository: String,
    pub number: u64,
    pub is_pull: bool,
    pub state: TicketState,
    pub closed_at: Option<Timestamp>,
    pub url: String,
    /// What it still asks of the owner.
    pub demands: Vec<Demand>,
    /// Of an open pull request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<PullProgress>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PullProgress {
    pub stage: PullStage,
    /// When a review was asked for, if none has come; else its last change.
    pub since: Timestamp,
    /// The logins whose review is still asked for.
    pub reviewers: Vec<String>,
    /// Who wrote all its commits, as git has them.
    pub committer: Option<Person>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PullStage {
    Draft,
    Unreviewed,
    ChangesRequested,
    Approved,
    /// Reviewed without a verdict, or too old to have been read.
    Open,
}

impl Ticket {
    /// The folders of their locations, by number. Those with demands are kept apart, so that loops
    /// need not read the rest.
    pub const DEMANDING: &str = "(demanding tickets)";
    pub const OTHERS: &str = "(tickets)";
    /// The setting of a connection that holds the web address of its tickets' repository.
    pub const REPOSITORY: &str = "github";

    pub fn reference(&self) -> String {
        format!("{}#{}", self.repository, self.number)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TicketState {
    Open,
    Closed,
    Merged,
}

impl TicketState {
    pub fn word(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Closed => "closed",
            Self::Merged => "merged",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Demand {
    pub kind: DemandKind,
    /// Tells it from an earlier demand of its kind, which the owner may have closed.
    pub occasion: String,
    /// Who made it. For a build, the checks that failed.
    pub by: String,
    pub since: Timestamp,
    pub quote: Option<String>,
    /// Someone else put it to the owner in person, while Matins was watching the repository.
    pub is_news: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DemandKind {
    Review,
    Mention,
    Assigned,
    Build,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TicketChange {
    Open { title: String, body: String },
    Comment { number: u64, text: String },
    Close { number: u64, is_completed: bool },
    Reopen { number: u64 },
}

/// Nothing here changes anything. Every text is bounded, and none is masked yet.
#[async_trait(?Send)]
pub trait Codebase {
    /// That of its clone.
    fn folder(&self) -> Result<std::path::PathBuf>;

    async fn history(&self, question: &HistoryQuestion) -> Result<Printout>;

    /// Without its comments and demands.
    async fn ticket(&self, number: u64) -> Result<Item>;

    async fn build(&self, head: &Head) -> Result<Build>;
}

/// Revisions and paths are as they were typed, by anyone.
#[derive(Debug, Clone)]
pub enum HistoryQuestion {
    Log { revision: Option<String>, path: Option<String>, since: Option<Timestamp> },
    Diff { from: Option<String>, to: Option<String>, path: Option<String> },
    Show { revision: String, path: Option<String> },
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Printout {
    pub text: String,
    pub is_cut: bool,
}

#[derive(Debug, Clone)]
pub enum Head {
    Pull(u64),
    Commit(String),
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Build {
    pub commit: String,
    pub passed: usize,
    pub running: usize,
    pub failed: Vec<FailedCheck>,
}

impl Build {
    pub fn summary(&self) -> String {
        let Self { commit, passed, running, failed } = self;
        format!("Commit {commit:.7}: {} failed, {passed} passed, {running} still running.", failed.len())
    }
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct FailedCheck {
    pub name: String,
    pub step: Option<String>,
    pub url: Option<String>,
    /// The lines of its log that matter, or else what the check says of itself.
    pub lines: String,
    /// Why its log was not read.
    pub remark: Option<String>,
}
