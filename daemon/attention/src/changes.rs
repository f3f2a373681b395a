//! What has changed since the owner last looked. The index has no history of events, tasks or loops,
//! so a look keeps what there was to see.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use matins_domain::series::Extent;
use matins_domain::{Class, FolderRole, Id, Label, Mention, Result, days, shifted};
use matins_store::Stored;
use serde::{Deserialize, Serialize};

use crate::loops::{Letter, name};
use crate::{Loop, Meeting, Scene};

const DAYS_AHEAD: i16 = 14;
const MOST_MAILS: usize = 2000;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Look {
    pub at: Timestamp,
    /// `None` stands for a look that was never taken: then only the items' own times tell what is new.
    seen: Option<Seen>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Seen {
    /// Snoozed ones too, so that none comes back as new.
    loops: Vec<Mention>,
    events: Vec<Planned>,
    horizon: Timestamp,
    /// Those of the look's own second.
    mails: Vec<Id>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Planned {
    id: Id,
    title: String,
    extent: Extent,
    label: Label,
}

#[derive(Default)]
pub struct Changes {
    /// All that are open, new or not.
    pub open: Vec<Loop>,
    /// The same with the snoozed ones, for the next look.
    pub unsettled: Vec<Mention>,
    pub opened: Vec<Loop>,
    pub closed: Vec<Mention>,
    pub answers: Vec<Mention>,
    /// Each `added`, `moved` or `cancelled`.
    pub events: Vec<(&'static str, Mention)>,
    /// The mail that none of the above stands for.
    pub other_mail: Vec<(Class, Label)>,
}

impl Look {
    pub fn a_day_before(now: Timestamp) -> Self {
        Self { at: shifted(now, -days(1)), seen: None }
    }
}

impl Scene<'_> {
    pub fn look(&self, ticked: &[Id]) -> Result<Look> {
        self.look_with(self.unsettled(ticked)?.iter().map(Loop::mention).collect())
    }

    /// For a caller that has the unsettled loops already.
    pub fn look_with(&self, loops: Vec<Mention>) -> Result<Look> {
        let (at, horizon) = (self.moment.now, self.moment.day(DAYS_AHEAD + 1));
        let planned = |meeting: Meeting| Planned {
            id: meeting.id,
            title: self.phrases.title(&meeting.occurrence.title),
            extent: meeting.occurrence.extent,
            label: Label::of(&meeting.connections),
        };
        let seen = Seen {
            loops,
            events: self.agenda(at, horizon)?.into_iter().map(planned).collect(),
            mails: self.mail_since(at)?.iter().map(|mail| mail.id).collect(),
            horizon,
        };
        Ok(Look { at, seen: Some(seen) })
    }

    /// Open or snoozed.
    fn unsettled(&self, ticked: &[Id]) -> Result<Vec<Loop>> {
        self.open_among(self.undecided_loops(&self.snoozes()?)?, &[], ticked)
    }

    pub fn changes_since(&self, look: &Look, ticked: &[Id]) -> Result<Changes> {
        let (nothing, snoozes) = (Seen::default(), self.snoozes()?);
        let (seen, all) = (look.seen.as_ref().unwrap_or(&nothing), self.loops_of_all_spheres(&snoozes)?);
        let mut unsettled = self.open_among(all, &[], ticked)?;
        let mut open = self.open_among(unsettled.clone(), &snoozes, ticked)?;
        open.retain(|open| self.lets_through(&open.label()));
        unsettled.retain(|open| self.covers(&open.label()));
        let known: HashSet<Id> = seen.loops.iter().map(|known| known.id).collect();
        let is_new = |open: &&Loop| match look.seen {
            Some(_) => !known.contains(&open.id),
            None => open.since >= look.at,
        };
        let opened: Vec<Loop> = open.iter().filter(is_new).cloned().collect();
        // A nudge gives a thread's loop another id, but has not closed it.
        let former_ids =
            unsettled.iter().flat_map(|open| open.sources.iter().map(|source| open.kind.id_for(*source)));
        let names: HashSet<Id> = unsettled.iter().map(|open| open.id).chain(former_ids).collect();
        let closed = seen.loops.iter().filter(|known| !names.contains(&known.id));
        let events = self.changed_events(look, seen)?;
        let mut changes = Changes {
            closed: closed.cloned().collect(),
            unsettled: unsettled.iter().map(Loop::mention).collect(),
            open,
            opened,
            events,
            ..Changes::default()
        };

        let mut threads = HashSet::new();
        for mail in self.mail_since(look.at)?.iter().filter(|mail| !seen.mails.contains(&mail.id)) {
            let is_unwanted =
                [FolderRole::Junk, FolderRole::Trash].iter().any(|role| mail.marks.is_in(*role));
            let is_others =
                mail.from.as_ref().is_some_and(|from| !self.is_owner(from) && !self.is_muted(from));
            if is_unwanted || !is_others || changes.opened.iter().any(|open| open.awaits_reply_to(mail.id)) {
                continue;
            }
            match (self.as_answer(mail)?, mail.details.mail()) {
                (Some(answer), _) if threads.insert(mail.thread) => changes.answers.push(answer),
                (_, Some(details)) => changes.other_mail.push((details.class, Label::of(&mail.connections))),
                _ => {}
            }
        }
        Ok(changes)
    }

    /// Newest first, with what the server had earlier but a sleeping machine had not fetched.
    fn mail_since(&self, from: Timestamp) -> Result<Vec<Stored>> {
        let mut mails = self.index.mail_between(from, self.until(), MOST_MAILS)?;
        let known: HashSet<Id> = mails.iter().map(|mail| mail.id).collect();
        if self.cutoff().is_none() {
            let observed = self.index.mail_observed_since(from)?.into_iter().rev();
            for id in observed.filter(|id| !known.contains(id)).take(MOST_MAILS - mails.len()) {
                mails.extend(self.index.item(id)?);
            }
        }
        mails.sort_by_key(|mail| std::cmp::Reverse(mail.known_at));
        Ok(mails)
    }

    /// If a person wrote it after the owner had written to them in that thread.
    fn as_answer(&self, mail: &Stored) -> Result<Option<Mention>> {
        let letter = Letter::of(self, mail).filter(Letter::is_personal);
        let Some((letter, thread)) = letter.zip(mail.thread) else { return Ok(None) };
        let earlier = self.index.thread(thread, mail.known_at)?;
        let mut earlier = earlier.iter().filter_map(|item| Letter::of(self, item));
        if !earlier.any(|own| own.is_own && own.goes_to(letter.from)) || letter.reading(self)?.automated {
            return Ok(None);
        }
        let (who, title) = (name(letter.from), self.phrases.subject(&mail.title));
        let said = matins_prose::shorten(&self.excerpt(mail)?, 80);
        let line = format!("{} “{said}”", self.phrases.say("mail", &[("who", &who), ("title", &title)]));
        Ok(Some(Mention { line, ..mail.mention() }))
    }

    /// One line for a series, about its first occurrence that is affected.
    fn changed_events(&self, look: &Look, seen: &Seen) -> Result<Vec<(&'static str, Mention)>> {
        let meetings = self.agenda(self.moment.now, self.moment.day(DAYS_AHEAD + 1))?;
        let is_namesake =
            |old: &Planned, meeting: &Meeting| old.title == self.phrases.title(&meeting.occurrence.title);
        let (mut planned, mut present) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        seen.events.iter().for_each(|old| planned.entry(old.extent).or_default().push(old));
        meetings
            .iter()
            .for_each(|meeting| present.entry(meeting.occurrence.extent).or_default().push(meeting));
        let stands = |old: &Planned| {
            let then = || present.get(&old.extent).into_iter().flatten();
            then().any(|meeting| meeting.id == old.id) || then().any(|meeting| is_namesake(old, meeting))
        };
        let was_planned = |meeting: &Meeting| {
            let then = || planned.get(&meeting.occurrence.extent).into_iter().flatten();
            then().any(|old| old.id == meeting.id) || then().any(|old| is_namesake(old, meeting))
        };
        let is_fresh = |meeting: &&Meeting| match meeting.start < seen.horizon {
            true => !was_planned(meeting),
            false => meeting.known_at > look.at && seen.events.iter().all(|old| old.id != meeting.id),
        };
        let fresh: Vec<&Meeting> = meetings.iter().filter(is_fresh).collect();
        let (mut changes, mut told) = (Vec::new(), HashSet::new());
        for old in seen.events.iter().filter(|old| !stands(old)) {
            let (start, was) = self.start_in_words(old.extent);
            let is_connected = old.label.sources.iter().any(|name| self.config.connection(name).is_ok());
            if start <= self.moment.now || !is_connected || told.contains(&old.id) {
                continue;
            }
            let starts = self.starts(old.id, 366)?;
            // It takes place as planned, and the owner has declined it.
            if starts.iter().any(|(planned, _)| *planned == start) {
                continue;
            }
            let near = fresh.iter().find(|meeting| meeting.id == old.id).map(|meeting| self.when(meeting));
            let far = starts.iter().find(|(_, recurring)| !recurring);
            let (change, phrase, when) =
                match near.or(far.map(|(start, _)| self.phrases.day_and_time(&self.moment, *start))) {
                    Some(when) => ("moved", "event_moved", when),
                    None => ("cancelled", "cancelled", was.clone()),
                };
            let line = self.phrases.say(phrase, &[("title", &old.title), ("when", &when), ("from", &was)]);
            changes.push((change, Mention::new(old.id, "event", &line, old.label.clone())));
            told.insert(old.id);
        }
        for meeting in fresh.into_iter().filter(|meeting| told.insert(meeting.id)) {
            let (title, when) = (self.phrases.title(&meeting.occurrence.title), self.when(meeting));
            let line = self.phrases.say("catchup_added", &[("title", &title), ("when", &when)]);
            changes.push(("added", meeting.mention(&line)));
        }
        Ok(changes)
    }

    fn start_in_words(&self, extent: Extent) -> (Timestamp, String) {
        match extent {
            Extent::Timed { start, .. } => (start, self.phrases.day_and_time(&self.moment, start)),
            Extent::AllDay { start, .. } => {
                (self.moment.start_of(start), self.phrases.day(&self.moment, start))
            }
        }
    }
}
