//! How far an open pull request has come. It follows from what is read for its demands, at no further request.

use jiff::Timestamp;
use matins_domain::{Person, PullProgress, PullStage};

use super::thread::Thread;
use super::wire::{Event, login};

impl Thread {
    pub fn progress(&self) -> Option<PullProgress> {
        self.issue.pull_request.as_ref().filter(|_| self.issue.is_open())?;
        let asked = self.pull.iter().flat_map(|pull| pull.requested_reviewers.iter().flatten());
        let reviewers: Vec<String> = asked.map(|user| user.login.clone()).collect();
        let (stage, since) = self.stage(&reviewers);
        Some(PullProgress { stage, since, reviewers, committer: self.sole_committer() })
    }

    fn stage(&self, reviewers: &[String]) -> (PullStage, Timestamp) {
        let still_since = self.issue.updated_at;
        if self.pull.as_ref().map_or(self.issue.draft, |pull| pull.draft) {
            return (PullStage::Draft, still_since);
        }
        let author = login(self.issue.user.as_ref());
        let mut reviews: Vec<_> = self.remarks().rev().filter(|it| it.verdict.is_some()).collect();
        reviews.retain(|review| login(review.author) != author);
        let is_request = |event: &&Event| matches!(&*event.event, "review_requested" | "ready_for_review");
        let asked_at =
            self.events.iter().rfind(is_request).and_then(Event::time).unwrap_or(self.issue.created_at);
        // A reviewer's latest verdict stands, until they are asked again.
        let mut heard: Vec<&str> = reviewers.iter().map(String::as_str).collect();
        let mut standing = Vec::new();
        for review in reviews.iter().filter(|review| review.verdict != Some("commented")) {
            let reviewer = login(review.author);
            standing.extend(review.verdict.filter(|_| !heard.contains(&reviewer)));
            heard.push(reviewer);
        }
        match () {
            () if self.pull.is_none() => (PullStage::Open, still_since),
            () if standing.contains(&"changes_requested") => (PullStage::ChangesRequested, still_since),
            () if reviews.iter().all(|review| review.time < asked_at) => (PullStage::Unreviewed, asked_at),
            () if standing.contains(&"approved") => (PullStage::Approved, still_since),
            () => (PullStage::Open, still_since),
        }
    }

    /// With commits by several people, there is no telling whose address is the author's.
    fn sole_committer(&self) -> Option<Person> {
        let commits = self.events.iter().filter(|event| event.event == "committed");
        let mut authors =
            commits.filter_map(|commit| commit.signature.as_ref()).map(|it| Person::new(&it.name, &it.email));
        let first = authors.next()?;
        authors.all(|other| other.address == first.address).then_some(first)
    }
}
