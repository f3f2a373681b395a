//! The parts of GitHub's replies that Matins reads.

use jiff::Timestamp;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub login: String,
    /// `User`, `Bot` or `Organization`.
    #[serde(rename = "type")]
    pub kind: String,
}

/// GitHub gives no user for a deleted account, and calls it ghost.
pub fn login(user: Option<&User>) -> &str {
    user.map_or("ghost", |user| &user.login)
}

#[derive(Deserialize)]
pub struct Team {
    pub id: u64,
}

#[derive(Deserialize)]
pub struct Repository {
    pub id: u64,
    pub full_name: String,
    pub owner: User,
    pub html_url: String,
    pub default_branch: String,
    pub archived: bool,
}

/// A pull request is an issue too.
#[derive(Deserialize)]
pub struct Issue {
    pub number: u64,
    pub title: String,
    pub body: Option<String>,
    pub user: Option<User>,
    pub state: String,
    pub assignees: Option<Vec<User>>,
    pub comments: u64,
    pub html_url: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub closed_at: Option<Timestamp>,
    pub pull_request: Option<Merge>,
    #[serde(default)]
    pub draft: bool,
}

impl Issue {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    pub fn version(&self) -> String {
        format!("{} {} {}", self.updated_at, self.state, self.comments)
    }
}

#[derive(Deserialize)]
pub struct Merge {
    pub merged_at: Option<Timestamp>,
}

#[derive(Deserialize)]
pub struct Pull {
    pub number: u64,
    #[serde(default)]
    pub draft: bool,
    pub head: Tip,
    pub requested_reviewers: Option<Vec<User>>,
    pub requested_teams: Option<Vec<Team>>,
    /// A listing does not have it.
    #[serde(default)]
    pub review_comments: u64,
}

#[derive(Deserialize)]
pub struct Tip {
    pub sha: String,
}

/// An entry of a timeline, or a comment on a line, which has no `event`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event {
    pub event: String,
    pub actor: Option<User>,
    pub user: Option<User>,
    pub body: Option<String>,
    pub created_at: Option<Timestamp>,
    pub submitted_at: Option<Timestamp>,
    /// A review's verdict.
    pub state: Option<String>,
    pub assignee: Option<User>,
    pub requested_reviewer: Option<User>,
    pub requested_team: Option<Team>,
    /// A commit's.
    #[serde(rename = "author")]
    pub signature: Option<Signature>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Signature {
    pub name: String,
    pub email: String,
}

impl Event {
    pub fn author(&self) -> Option<&User> {
        self.user.as_ref().or(self.actor.as_ref())
    }

    /// A review that is still being written has none.
    pub fn time(&self) -> Option<Timestamp> {
        self.submitted_at.or(self.created_at)
    }
}

#[derive(Deserialize)]
pub struct Runs {
    pub workflow_runs: Vec<Run>,
}

#[derive(Deserialize)]
pub struct Run {
    pub id: u64,
    pub name: Option<String>,
    pub workflow_id: u64,
    pub event: String,
    pub conclusion: Option<String>,
    pub updated_at: Timestamp,
    pub html_url: String,
}

#[derive(Deserialize)]
pub struct CheckRuns {
    pub check_runs: Vec<CheckRun>,
}

#[derive(Deserialize)]
pub struct CheckRun {
    pub name: String,
    pub conclusion: Option<String>,
    pub completed_at: Option<Timestamp>,
    pub html_url: Option<String>,
    pub app: Option<App>,
    pub output: Output,
}

#[derive(Deserialize)]
pub struct App {
    pub slug: Option<String>,
}

#[derive(Deserialize)]
pub struct Output {
    pub title: Option<String>,
    pub summary: Option<String>,
}

#[derive(Deserialize)]
pub struct Statuses {
    pub statuses: Vec<Status>,
}

#[derive(Deserialize)]
pub struct Status {
    pub context: String,
    pub state: String,
    pub description: Option<String>,
    pub target_url: Option<String>,
    pub updated_at: Timestamp,
}

#[derive(Deserialize)]
pub struct Jobs {
    pub jobs: Vec<Job>,
}

#[derive(Deserialize)]
pub struct Job {
    pub id: u64,
    pub name: String,
    pub conclusion: Option<String>,
    pub html_url: Option<String>,
    #[serde(default)]
    pub steps: Vec<Step>,
}

#[derive(Deserialize)]
pub struct Step {
    pub name: String,
    pub conclusion: Option<String>,
    pub started_at: Option<Timestamp>,
}

#[derive(Deserialize)]
pub struct Created {
    pub html_url: String,
}
