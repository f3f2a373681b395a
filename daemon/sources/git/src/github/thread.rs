//! A pull request or an issue with all that belongs to it, and the item that it makes.

use jiff::Timestamp;
use matins_domain::text::{head, one_line};
use matins_domain::{Demand, Details, Failure, Id, Item, Person, Result, Ticket, TicketState, days};

use super::Client;
use super::checks::Checks;
use super::wire::{Event, Issue, Pull, User, login};

/// Of what has lain still for longer, only the opening text is read.
const FRESH_DAYS: i64 = 30;
const LONGEST_BODY: usize = 32 << 10;
const LONGEST_COMMENT: usize = 4 << 10;
const MOST_COMMENTS: usize = 20;

pub struct Thread {
    pub issue: Issue,
    /// Oldest first.
    pub events: Vec<Event>,
    /// For an open pull request.
    pub pull: Option<Pull>,
    /// For an open pull request of the owner's.
    pub checks: Option<Checks>,
}

/// A comment or a review.
pub struct Remark<'a> {
    pub author: Option<&'a User>,
    pub time: Timestamp,
    pub text: &'a str,
    /// A review's.
    pub verdict: Option<&'a str>,
}

impl Thread {
    pub fn bare(issue: Issue) -> Self {
        Self { issue, events: Vec::new(), pull: None, checks: None }
    }

    pub fn remarks(&self) -> impl DoubleEndedIterator<Item = Remark<'_>> {
        let spoken =
            self.events.iter().filter(|event| matches!(&*event.event, "" | "commented" | "reviewed"));
        spoken.filter_map(|event| {
            Some(Remark {
                author: event.author(),
                time: event.time()?,
                text: event.body.as_deref().unwrap_or_default(),
                verdict: event.state.as_deref().filter(|_| event.event == "reviewed"),
            })
        })
    }

    fn text(&self) -> String {
        let mut latest: Vec<Remark> = self.remarks().rev().take(MOST_COMMENTS).collect();
        latest.retain(|remark| !remark.text.is_empty() || remark.verdict != Some("commented"));
        let comments = latest.iter().rev().map(|Remark { author, time, text, verdict }| {
            let verdict =
                verdict.map(|verdict| format!(" ({})", verdict.replace('_', " "))).unwrap_or_default();
            let (author, day) = (login(*author), time.strftime("%F"));
            format!("\n\n— {author}, {day}{verdict}\n{}", head(text.trim(), LONGEST_COMMENT))
                .trim_end()
                .to_owned()
        });
        let body = head(self.issue.body.as_deref().unwrap_or_default().trim(), LONGEST_BODY).to_owned();
        std::iter::once(body).chain(comments).collect::<String>().trim().replace("\r\n", "\n")
    }
}

impl Client {
    pub(super) fn is_owner(&self, user: Option<&User>) -> bool {
        user.is_some_and(|user| user.login.eq_ignore_ascii_case(&self.hosted.login))
    }

    pub async fn ticket(&self, number: u64) -> Result<Item> {
        self.locate().await?;
        Ok(self.item(&Thread::bare(self.existing_issue(number).await?), Vec::new()))
    }

    /// `None` if it was deleted, or transferred to another repository.
    pub(super) async fn issue(&self, number: u64) -> Result<Option<Issue>> {
        let reply = self.send(&self.get(&["issues", &number.to_string()])).await?;
        if matches!(reply.status.as_u16(), 301 | 404 | 410) { Ok(None) } else { self.accept(reply)?.json() }
    }

    pub(super) async fn existing_issue(&self, number: u64) -> Result<Issue> {
        let address = &self.hosted.address;
        let missing = || Failure::fix(format_args!("{address} has no issue or pull request {number}"));
        self.issue(number).await?.ok_or_else(missing)
    }

    pub(super) async fn pull(&self, number: u64) -> Result<Pull> {
        self.read(&self.get(&["pulls", &number.to_string()])).await
    }

    /// Makes only the requests whose answers can matter. One that `concerns_owner` is never too old.
    pub(super) async fn thread(&self, issue: Issue, concerns_owner: bool) -> Result<Thread> {
        let (number, is_pull) = (issue.number.to_string(), issue.pull_request.is_some());
        let is_assigned = issue.assignees.iter().flatten().any(|user| self.is_owner(Some(user)));
        let is_stale = Timestamp::now().duration_since(issue.updated_at) > days(FRESH_DAYS);
        let mut thread = Thread::bare(issue);
        let has_more = is_pull || thread.issue.comments > 0;
        if !(is_assigned || has_more && (concerns_owner || !is_stale)) {
            return Ok(thread);
        }
        let mut pages: Vec<Vec<Event>> = self.pages(&self.list(&["issues", &number, "timeline"])).await?;
        if is_pull && thread.issue.is_open() {
            let pull = self.pull(thread.issue.number).await?;
            // The timeline lacks the comments on lines.
            if pull.review_comments > 0 {
                let newest = self.list(&["pulls", &number, "comments"]).query("sort", "created");
                pages.push(self.read(&newest.query("direction", "desc")).await?);
            }
            if self.is_owner(thread.issue.user.as_ref()) {
                thread.checks = Some(self.checks(&pull.head.sha).await?);
            }
            thread.pull = Some(pull);
        }
        thread.events = pages.into_iter().flatten().collect();
        thread.events.sort_by_key(Event::time);
        Ok(thread)
    }

    pub(super) fn item(&self, thread: &Thread, demands: Vec<Demand>) -> Item {
        let (issue, hosted) = (&thread.issue, &self.hosted);
        let state = match issue.pull_request.as_ref().and_then(|merge| merge.merged_at) {
            Some(_) => TicketState::Merged,
            None if issue.is_open() => TicketState::Open,
            None => TicketState::Closed,
        };
        let ticket = Ticket {
            repository: hosted.address.to_string(),
            number: issue.number,
            is_pull: issue.pull_request.is_some(),
            closed_at: issue.closed_at.filter(|_| !issue.is_open()),
            url: issue.html_url.clone(),
            progress: thread.progress(),
            state,
            demands,
        };
        Item {
            id: Id::of(&["ticket", &hosted.address.host, &hosted.id.to_string(), &issue.number.to_string()]),
            title: one_line(&issue.title, 300),
            from: Some(Person::new("", login(issue.user.as_ref()))),
            time: issue.updated_at,
            known_at: issue.updated_at,
            text: thread.text(),
            details: Details::Ticket(Box::new(ticket)),
        }
    }
}
