//! A person's pull requests that are stuck, and the owner's that wait for their review.

use jiff::{SignedDuration, Timestamp};
use matins_domain::{Details, Id, Mention, Person, PullStage, Result, Ticket, days, shifted};
use matins_prose::folded_words;
use matins_store::Stored;

use super::people::{is_same_person, mailbox};
use crate::Scene;

/// Of Monday to Friday.
const STUCK_AFTER: SignedDuration = days(2);
/// What has lain still for longer is abandoned.
const REACH: i64 = 60;
const LOGIN_MARKS: [&str; 4] = ["github.com/", "github: ", "github ", " @"];

#[derive(Default)]
pub(super) struct Pulls {
    /// All of theirs that are open.
    pub theirs: Vec<Id>,
    pub stuck: Vec<Mention>,
    /// The owner's.
    pub to_review: Vec<Mention>,
}

fn ticket_of(item: &Stored) -> Option<(&Ticket, &str)> {
    let (Details::Ticket(ticket), Some(author)) = (&item.details, &item.from) else { return None };
    Some((ticket, &author.address))
}

impl Scene<'_> {
    pub(super) fn pulls_with(&self, person: &Person) -> Result<Pulls> {
        let (open, mut pulls) = (self.open_pulls()?, Pulls::default());
        if open.is_empty() {
            return Ok(pulls);
        }
        let logins = self.logins_of(person, &open)?;
        let is_theirs = |login: &str| logins.contains(&bare(login));
        for item in open.iter().filter(|item| self.holds(&item.connections)) {
            let Some((ticket, author)) = ticket_of(item) else { continue };
            let progress = ticket.progress.as_ref();
            let (stage, since) = progress.map_or((PullStage::Open, item.known_at), |it| (it.stage, it.since));
            let line = |phrase| {
                let title = format!("{} ({})", self.phrases.title(&item.title), ticket.reference());
                let count = self.moment.days_since(self.moment.local(since).date()).to_string();
                Mention {
                    line: self.phrases.say(phrase, &[("title", &title), ("count", &count)]),
                    ..item.mention()
                }
            };
            let phrase = match stage {
                PullStage::Draft => continue,
                PullStage::Unreviewed => "stuck_unreviewed",
                PullStage::ChangesRequested => "stuck_changes",
                PullStage::Approved => "stuck_approved",
                PullStage::Open => "stuck_still",
            };
            if is_theirs(author) {
                pulls.theirs.push(item.id);
                pulls.stuck.extend((self.working_time_since(since) >= STUCK_AFTER).then(|| line(phrase)));
            } else if self.is_own_login(item, author)
                && progress.is_some_and(|it| it.reviewers.iter().any(|it| is_theirs(it)))
            {
                pulls.to_review.push(line("review_awaited"));
            }
        }
        Ok(pulls)
    }

    pub(super) fn author_among(
        &self,
        pull: &Stored,
        people: impl Iterator<Item = Person>,
    ) -> Result<Option<Person>> {
        let (Some((_, author)), open) = (ticket_of(pull), self.open_pulls()?) else { return Ok(None) };
        let mut people: Vec<Person> = people.collect();
        people.sort_by(|one, other| one.address.cmp(&other.address));
        people.dedup();
        for person in people {
            if self.logins_of(&person, &open)?.contains(&bare(author)) {
                return Ok(Some(person));
            }
        }
        Ok(None)
    }

    fn open_pulls(&self) -> Result<Vec<Stored>> {
        let mut open = self.index.open_pulls(shifted(self.moment.now, -days(REACH)), self.until())?;
        open.retain(|item| !self.is_retired(&item.connections));
        Ok(open)
    }

    fn is_own_login(&self, item: &Stored, login: &str) -> bool {
        let known = item.connections.iter().filter_map(|name| self.config.connection(name).ok());
        known.filter_map(|known| known.connection.setting("login")).any(|own| own.eq_ignore_ascii_case(login))
    }

    /// The owner's word settles it. Else their commits tell, and a login that spells their name.
    fn logins_of(&self, person: &Person, pulls: &[Stored]) -> Result<Vec<String>> {
        let page = self.index.item(Id::of(&["memory", "user/people.md"]))?;
        let people = page.map(|page| self.index.text(&page)).transpose()?.unwrap_or_default();
        if let Some(login) = people.lines().find_map(|line| login_in(line, person)) {
            return Ok(vec![login]);
        }
        let mut name = folded_words(&person.name);
        let mut logins = vec![bare(mailbox(person))];
        if name.len() > 1 {
            logins.push(name.concat());
            name.reverse();
            logins.push(name.concat());
        }
        let signed = pulls.iter().filter_map(ticket_of);
        let signed = signed
            .filter_map(|(ticket, login)| Some((bare(login), ticket.progress.as_ref()?.committer.as_ref()?)));
        let (theirs, others): (Vec<_>, Vec<_>) =
            signed.partition(|(_, committer)| is_same_person(committer, person));
        // The login "dana" may be another Dana's.
        let is_anothers = |login: &String| {
            others.iter().any(|(known, committer)| known == login && folded_words(&committer.name).len() > 1)
        };
        logins.retain(|login| name.len() < 2 || !is_anothers(login));
        logins.extend(theirs.into_iter().map(|(login, _)| login));
        Ok(logins)
    }

    fn working_time_since(&self, since: Timestamp) -> SignedDuration {
        let moment = &self.moment;
        let part_of = |ago: i16| {
            let (start, end) = (moment.day(-ago), moment.day(1 - ago));
            let is_working_day = moment.local(start).weekday().to_monday_zero_offset() < 5;
            is_working_day
                .then(|| end.min(moment.now).duration_since(start.max(since)).max(SignedDuration::ZERO))
        };
        (0..7).filter_map(part_of).fold(SignedDuration::ZERO, |sum, part| sum + part)
    }
}

/// So that `dana-weiss` and `dana.weiss` compare equal.
fn bare(login: &str) -> String {
    folded_words(login).concat()
}

/// From a line such as "- Dana Weiss, GitHub: dw42", which begins with their name or has their address.
fn login_in(line: &str, person: &Person) -> Option<String> {
    let (line, name) = (line.to_lowercase(), folded_words(&person.name));
    if !(line.contains(&person.address) || (name.len() > 1 && folded_words(&line).starts_with(&name))) {
        return None;
    }
    let (_, rest) =
        LOGIN_MARKS.iter().find_map(|mark| line.split_once(mark)).or_else(|| line.split_once("(@"))?;
    let mut parts = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    parts.find(|part| !["", "-", "is", "as", "login", "handle", "username"].contains(part)).map(bare)
}
