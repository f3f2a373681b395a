//! How a meeting differs from the usual.
//!
//! A change to one occurrence shows against its series. A change to the series, or to a single
//! event, leaves no trace in the calendar, so what it was like the last time is kept.

use std::collections::BTreeMap;

use jiff::Timestamp;
use matins_domain::series::{Answer, Extent, Occurrence, Particulars, Series, Wall};
use matins_domain::{Id, Person, Result, Slot, days, shifted};
use matins_prose::shorten;
use serde::{Deserialize, Serialize};

use super::{GRACE, ROUTINE_DAYS};
use crate::loops::name;
use crate::{Meeting, Scene};

const KEPT: &str = "usual meetings";
/// In a larger meeting someone is always coming or going.
const MOST_GUESTS: usize = 12;
const WEEK: Wall = days(7).as_secs();

/// A series without its exceptions.
#[derive(Clone, Serialize, Deserialize)]
struct Version {
    /// Of the occurrence that was next.
    start: Timestamp,
    first_start: Wall,
    particulars: Particulars,
}

#[derive(Serialize, Deserialize)]
struct Watched {
    /// As it last took place, or was first seen.
    usual: Version,
    latest: Version,
}

impl Version {
    fn of(series: &Series, meeting: &Meeting) -> Option<Self> {
        let master = series.master.as_ref()?;
        let mut particulars = series.particulars.get(master.particulars)?.clone();
        particulars.attendees.truncate(MOST_GUESTS + 1);
        Some(Self { start: meeting.start, first_start: master.start, particulars })
    }
}

impl Scene<'_> {
    /// Notes what today's and tomorrow's appointments are like, so that a later change is known for one.
    pub fn watch_meetings(&self) -> Result<()> {
        let mut all: BTreeMap<Id, Watched> = self.records.routine_state(KEPT)?;
        let begun = shifted(self.moment.now, -GRACE);
        let mut next = self.agenda(begun, self.moment.day(2))?;
        next.retain(|meeting| meeting.is_appointment() && meeting.start > begun);
        next.sort_by_key(|meeting| (meeting.id, meeting.start));
        next.dedup_by_key(|meeting| meeting.id);
        for meeting in &next {
            let series = self.series_of(meeting)?;
            let Some(latest) = series.and_then(|series| Version::of(&series, meeting)) else { continue };
            let usual = match all.remove(&meeting.id) {
                Some(watched) if watched.latest.start <= begun => watched.latest,
                Some(watched) => watched.usual,
                None => latest.clone(),
            };
            all.insert(meeting.id, Watched { usual, latest });
        }
        all.retain(|_, watched| watched.latest.start > shifted(begun, -days(ROUTINE_DAYS)));
        self.records.keep_routine_state(KEPT, &all)
    }

    pub(super) fn changes_to(
        &self,
        meeting: &Meeting,
        series: &Series,
        previous: Option<&Occurrence>,
    ) -> Result<Vec<String>> {
        let mut all: BTreeMap<Id, Watched> = self.records.routine_state(KEPT)?;
        let current = Version::of(series, meeting);
        let usual = all.remove(&meeting.id).map(|watched| watched.usual).or_else(|| current.clone());
        let moved = self.moved(meeting, previous, usual.as_ref().zip(current.as_ref()));

        // An exception that was there last time too is the new habit.
        let is_exception = |at: &usize| series.master.as_ref().is_none_or(|master| master.particulars != *at);
        let last = previous.map(|previous| previous.particulars).filter(is_exception);
        let familiar: Vec<&Particulars> = (usual.iter().map(|usual| &usual.particulars))
            .chain(last.and_then(|at| series.particulars.get(at)))
            .collect();
        let now = series.particulars.get(meeting.occurrence.particulars).filter(|_| !familiar.is_empty());
        let Some(now) = now else { return Ok(moved.into_iter().collect()) };
        let agenda = self.new_on_agenda(meeting, now, &familiar)?;
        let lines = moved.into_iter().chain(self.renamed_or_elsewhere(now, &familiar));
        Ok(lines.chain(self.other_guests(now, &familiar)).chain(agenda).collect())
    }

    fn moved(
        &self,
        meeting: &Meeting,
        previous: Option<&Occurrence>,
        usual_and_current: Option<(&Version, &Version)>,
    ) -> Option<String> {
        let shift = |occurrence: &Occurrence| match (occurrence.slot?, occurrence.extent) {
            (Slot::At(slot), Extent::Timed { start, .. }) if slot != start => {
                Some(slot.duration_since(start))
            }
            _ => None,
        };
        let from = |time| {
            self.phrases.say("news_moved", &[("when", &self.phrases.day_and_time(&self.moment, time))])
        };
        if let Some(back) = shift(&meeting.occurrence).filter(|back| previous.and_then(shift) != Some(*back))
        {
            return Some(from(shifted(meeting.start, back)));
        }
        let (usual, current) = usual_and_current?;
        match (current.first_start - usual.first_start, meeting.occurrence.recurring) {
            (0, _) => None,
            (_, false) => Some(from(usual.start)),
            (by, true) => (by % WEEK != 0).then(|| self.phrases.get("news_rescheduled").to_owned()),
        }
    }

    fn renamed_or_elsewhere(&self, now: &Particulars, familiar: &[&Particulars]) -> Vec<String> {
        type Field = fn(&Particulars) -> Option<&String>;
        let fields: [(&str, Field); 3] = [
            ("news_title", |it| Some(&it.title).filter(|title| !title.is_empty())),
            ("news_place", |it| it.location.as_ref().filter(|place| !place.contains("://"))),
            ("news_link", |it| it.link.as_ref()),
        ];
        let line = |(phrase, of): (&str, Field)| {
            let new = of(now).filter(|new| familiar.iter().all(|known| of(known) != Some(new)))?;
            Some(self.phrases.say(phrase, &[("text", &shorten(new, 60))]))
        };
        fields.into_iter().filter_map(line).collect()
    }

    fn other_guests(&self, now: &Particulars, familiar: &[&Particulars]) -> Vec<String> {
        let invited = |it: &Particulars| -> Vec<Person> {
            let people = it.attendees.iter().map(|guest| &guest.person).chain(&it.organizer);
            people.filter(|person| !self.owner.is(person)).cloned().collect()
        };
        let is_deserted = |it: &Particulars| {
            let mut others = it.attendees.iter().filter(|guest| !self.owner.is(&guest.person)).peekable();
            others.peek().is_some() && others.all(|guest| guest.answer == Answer::Declined)
        };
        // Some programs leave the guests out of an exception.
        if now.attendees.is_empty()
            || familiar.iter().chain([&now]).any(|it| it.attendees.len() > MOST_GUESTS)
        {
            return Vec::new();
        }
        let has =
            |it: &Particulars, person: &Person| invited(it).iter().any(|own| own.address == person.address);
        let (mut joined, mut left) =
            (invited(now), familiar.first().map(|it| invited(it)).unwrap_or_default());
        joined.retain(|person| familiar.iter().all(|it| !has(it, person)));
        left.retain(|person| !has(now, person) && familiar.iter().all(|it| has(it, person)));
        let line = |phrase, mut people: Vec<Person>| {
            people.sort_by(|one, other| one.address.cmp(&other.address));
            people.dedup_by(|one, other| one.address == other.address);
            let who = people.iter().map(name).collect::<Vec<_>>().join(", ");
            (!people.is_empty()).then(|| self.phrases.say(phrase, &[("who", &who)]))
        };
        let deserted = (is_deserted(now) && !familiar.first().is_some_and(|usual| is_deserted(usual)))
            .then(|| self.phrases.get("news_deserted").to_owned());
        [line("news_joined", joined), line("news_left", left), deserted].into_iter().flatten().collect()
    }

    /// The first line of the description that was not there before. What the owner notes in a block
    /// of their own is no news to them.
    fn new_on_agenda(
        &self,
        meeting: &Meeting,
        now: &Particulars,
        familiar: &[&Particulars],
    ) -> Result<Option<String>> {
        let new = now.agenda.iter().find(|line| familiar.iter().all(|known| !known.agenda.contains(line)));
        let Some(new) = new.filter(|_| !self.is_solo_block(meeting)) else { return Ok(None) };
        let Some(item) = self.index.item(meeting.id)? else { return Ok(None) };
        let text = self.index.text(&item)?;
        let line = text.lines().find(|line| Particulars::agenda_line(line) == Some(*new));
        Ok(line.map(|line| self.phrases.say("news_agenda", &[("text", &shorten(line, 120))])))
    }
}
