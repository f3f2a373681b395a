//! A stand-in for GitHub with one repository, after its OpenAPI description (`@octokit/openapi` 24)
//! and its pages on paging, conditional requests and rate limits.

mod routes;
mod shapes;

use std::collections::BTreeMap;
use std::ops::Deref;

use axum::response::IntoResponse;
use jiff::{SignedDuration, Timestamp};
use matins_domain::instant;
use serde_json::{Value, json};

use crate::git::WorkTree;
use crate::vendor::StandIn;

pub const TOKEN: &str = "dummy-github-token";
pub const OWNER: &str = "sam";
/// The owner's one team.
pub const TEAM: u64 = 7;

pub struct GitHub {
    api: StandIn<Hub>,
    /// Another host, with the log of every job.
    pub logs: StandIn<String>,
}

impl Deref for GitHub {
    type Target = StandIn<Hub>;

    fn deref(&self) -> &StandIn<Hub> {
        &self.api
    }
}

impl GitHub {
    pub fn start() -> Self {
        let logs = StandIn::serve(String::new(), |log, _| log.clone().into_response());
        let hub = Hub {
            name: "acme/app".to_owned(),
            id: 42,
            default_branch: "main",
            remaining: 5000,
            log_host: logs.url(),
            ago: SignedDuration::from_hours(1),
            ..Hub::default()
        };
        Self { api: StandIn::serve(hub, routes::answer), logs }
    }

    /// Gives a clone this remote, which is never fetched.
    pub fn be_remote_of(&self, tree: &WorkTree, remote: &str) {
        tree.git(&[
            "config",
            &format!("remote.{remote}.url"),
            &format!("git@github.com:{}.git", self.state().name),
        ]);
        tree.git(&["config", &format!("remote.{remote}.skipFetchAll"), "true"]);
    }
}

#[derive(Default)]
pub struct Hub {
    pub name: String,
    pub id: u64,
    pub former_name: Option<String>,
    pub default_branch: &'static str,
    pub is_archived: bool,
    /// Such a token cannot be given the permission for check runs.
    pub is_token_fine_grained: bool,
    /// Of the hour's requests.
    pub remaining: u64,
    /// How long before now the changes are dated.
    pub ago: SignedDuration,
    pub threads: BTreeMap<u64, Thread>,
    checks: Vec<Check>,
    log_host: String,
}

#[derive(Default)]
pub struct Thread {
    pub number: u64,
    pub author: String,
    pub title: String,
    pub body: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub closed_at: Option<Timestamp>,
    pub is_merged: bool,
    pub is_draft: bool,
    /// For a pull request.
    pub head: Option<String>,
    pub timeline: Vec<Value>,
    assignees: Vec<String>,
    reviewers: Vec<String>,
    teams: Vec<u64>,
    line_comments: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Checker {
    Actions,
    App,
    Status,
}

struct Check {
    id: usize,
    commit: String,
    checker: Checker,
    name: String,
    conclusion: Option<&'static str>,
    time: Timestamp,
}

impl Hub {
    fn now(&self) -> Timestamp {
        instant(Timestamp::now().as_second()) - self.ago
    }

    pub fn issue(&mut self, author: &str, title: &str, body: &str) -> u64 {
        let (number, now) = (self.threads.keys().last().map_or(1, |last| last + 1), self.now());
        let (author, title, body) = (author.to_owned(), title.to_owned(), body.to_owned());
        let thread =
            Thread { number, author, title, body, created_at: now, updated_at: now, ..Thread::default() };
        self.threads.insert(number, thread);
        number
    }

    pub fn pull(&mut self, author: &str, title: &str, body: &str) -> u64 {
        let number = self.issue(author, title, body);
        self.push(number);
        number
    }

    /// Each change takes a second at least.
    fn touch(&mut self, number: u64) -> &mut Thread {
        let now = self.now();
        let thread = self.threads.get_mut(&number).unwrap();
        thread.updated_at = now.max(thread.updated_at + SignedDuration::from_secs(1));
        thread
    }

    fn event(&mut self, number: u64, name: &str, actor: &str, more: Value) -> &mut Thread {
        let thread = self.touch(number);
        thread.timeline.push(shapes::event(name, actor, thread.updated_at, more));
        thread
    }

    pub fn push(&mut self, number: u64) {
        let thread = self.touch(number);
        thread.head = Some(format!("{number:08x}{:032x}", thread.updated_at.as_second()));
    }

    pub fn comment(&mut self, number: u64, author: &str, text: &str) {
        let name = self.name.clone();
        let thread = self.touch(number);
        thread.timeline.push(shapes::comment(&name, thread, author, text));
    }

    pub fn comment_on_a_line(&mut self, number: u64, author: &str, text: &str) {
        let thread = self.touch(number);
        thread.line_comments.push(shapes::line_comment(author, text, thread.updated_at));
    }

    pub fn assign(&mut self, number: u64, by: &str, is_assigned: bool) {
        let name = if is_assigned { "assigned" } else { "unassigned" };
        let thread = self.event(number, name, by, json!({ "assignee": shapes::user(OWNER) }));
        thread.assignees = is_assigned.then(|| OWNER.to_owned()).into_iter().collect();
    }

    /// Of a team, or else of the owner.
    pub fn request_review(&mut self, number: u64, by: &str, team: Option<u64>) {
        let mut more = json!({ "review_requester": shapes::user(by) });
        match team {
            Some(team) => more["requested_team"] = shapes::team(team),
            None => more["requested_reviewer"] = shapes::user(OWNER),
        }
        let thread = self.event(number, "review_requested", by, more);
        thread.teams.extend(team);
        thread.reviewers.extend(team.is_none().then(|| OWNER.to_owned()));
    }

    pub fn request_review_of(&mut self, number: u64, by: &str, reviewer: &str) {
        let more =
            json!({ "review_requester": shapes::user(by), "requested_reviewer": shapes::user(reviewer) });
        self.event(number, "review_requested", by, more).reviewers.push(reviewer.to_owned());
    }

    pub fn request_changes(&mut self, number: u64, reviewer: &str) {
        self.approve(number, reviewer);
        self.touch(number).timeline.last_mut().unwrap()["state"] = "changes_requested".into();
    }

    pub fn commit(&mut self, number: u64, name: &str, email: &str) {
        self.push(number);
        let thread = self.touch(number);
        thread.timeline.push(shapes::commit(name, email, thread.updated_at));
    }

    pub fn withdraw_requests(&mut self, number: u64) {
        let thread = self.touch(number);
        (thread.reviewers, thread.teams) = Default::default();
    }

    pub fn approve(&mut self, number: u64, reviewer: &str) {
        let thread = self.touch(number);
        thread.reviewers.retain(|requested| requested != reviewer);
        thread.timeline.push(shapes::review(reviewer, thread.updated_at));
    }

    /// Merges a pull request.
    pub fn close(&mut self, number: u64, by: &str) {
        let thread = self.event(number, "closed", by, json!({}));
        (thread.closed_at, thread.is_merged) = (Some(thread.updated_at), thread.head.is_some());
    }

    /// A further run on its head, which as on GitHub leaves the pull request's own time alone.
    pub fn check(&mut self, number: u64, checker: Checker, name: &str, conclusion: Option<&'static str>) {
        let (commit, name) = (self.threads[&number].head.clone().unwrap(), name.to_owned());
        let id = self.checks.iter().map(|check| check.id + 1).max().unwrap_or(1);
        // Only workflow runs are listed along with those that they replace.
        self.checks.retain(|it| checker == Checker::Actions || (&it.commit, &it.name) != (&commit, &name));
        self.checks.push(Check { id, commit, checker, name, conclusion, time: self.now() });
    }

    pub fn rename(&mut self, name: &str) {
        self.former_name = Some(std::mem::replace(&mut self.name, name.to_owned()));
    }
}

/// The log of a job whose step "Run tests" fails, after so many tests that pass.
pub fn failing_log(passes: usize) -> String {
    let lines = format!(
        "##[group]Run cargo test\nshell: /usr/bin/bash\n##[endgroup]\n{0}\
         thread 'rounds_up' panicked at src/price.rs:9:5:\n  left: 2\n right: 3\npassword: hunter2hunter2\n{0}\
         ##[error]Process completed with exit code 101.\nPost job cleanup.",
        "test adds ... ok\n".repeat(passes / 2)
    );
    let now = Timestamp::now();
    lines.lines().map(|line| format!("{now:.7} {line}\n")).collect()
}
