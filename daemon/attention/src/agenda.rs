//! The owner's meetings and days, expanded from the stored series.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;
use matins_domain::series::{Answer, Extent, Occurrence};
use matins_domain::{Details, Id, Label, Mention, Person, Result, Spheres, days};
use matins_prose::shorten;
use matins_store::Stored;

use crate::Scene;
use crate::phrases::clock;

#[derive(Debug, Clone, PartialEq)]
pub struct Meeting {
    /// The series' id.
    pub id: Id,
    pub occurrence: Occurrence,
    /// For an all-day event, the midnights in the owner's zone.
    pub start: Timestamp,
    pub end: Timestamp,
    pub known_at: Timestamp,
    /// False in a calendar that is connected only for information.
    pub is_mine: bool,
    /// The organiser, unless that is the owner.
    pub host: Option<Person>,
    /// The owner is invited and has not answered.
    pub is_unanswered: bool,
    pub connections: Vec<Arc<str>>,
    /// A hash of its UID, which its copies in other calendars share.
    uid: Id,
}

impl Meeting {
    pub fn mention(&self, line: &str) -> Mention {
        Mention::new(self.id, "event", line, Label::of(&self.connections))
    }

    pub fn is_all_day(&self) -> bool {
        matches!(self.occurrence.extent, Extent::AllDay { .. })
    }

    /// The same title at the same time is one meeting that was entered twice.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let takes_time = |meeting: &Self| meeting.is_appointment() && meeting.start < meeting.end;
        let is_double = (&self.occurrence.title, self.start) == (&other.occurrence.title, other.start);
        takes_time(self)
            && takes_time(other)
            && !is_double
            && self.start < other.end
            && other.start < self.end
    }

    /// Which of several copies is shown: the one that takes the owner's time and knows the most.
    fn standing(&self) -> impl Ord + use<> {
        let Occurrence { busy, attendees, location, link, .. } = &self.occurrence;
        (self.is_mine, *busy, !attendees.is_empty(), !self.is_unanswered, location.is_some(), link.is_some())
    }

    /// For two that start together. A shared view may only say "Busy", and a copy by hand has a new UID.
    fn is_copy_of(&self, other: &Self) -> bool {
        let words = |meeting: &Self| {
            meeting.occurrence.title.split_whitespace().map(str::to_lowercase).collect::<Vec<_>>()
        };
        self.connections != other.connections
            && self.occurrence.extent == other.occurrence.extent
            && (self.uid == other.uid || words(self) == words(other))
    }

    /// Whether the owner has to be somewhere for it. A conference of several days is no appointment.
    pub fn is_appointment(&self) -> bool {
        self.is_mine
            && self.occurrence.busy
            && !self.is_all_day()
            && self.end.duration_since(self.start) < days(1)
    }
}

impl Scene<'_> {
    /// What overlaps `[from, to)`, in order and each once, without what is cancelled or declined.
    pub fn agenda(&self, from: Timestamp, to: Timestamp) -> Result<Vec<Meeting>> {
        self.whole_agenda(from, to).map(|meetings| self.let_through(meetings))
    }

    /// The same for the series that may have one of these words or addresses, and perhaps some more.
    pub(crate) fn agenda_naming(
        &self,
        texts: &[&str],
        from: Timestamp,
        to: Timestamp,
    ) -> Result<Vec<Meeting>> {
        let meetings = self.occurrences(&self.index.series_naming(texts, from, to)?, from, to);
        Ok(self.let_through(self.in_order(meetings)))
    }

    fn let_through(&self, mut meetings: Vec<Meeting>) -> Vec<Meeting> {
        if self.spheres() != Spheres::Both {
            meetings.retain(|meeting| self.lets_through(&Label::of(&meeting.connections)));
        }
        meetings
    }

    /// With the other sphere's meetings, of which nothing but the time may be shown.
    pub fn whole_agenda(&self, from: Timestamp, to: Timestamp) -> Result<Vec<Meeting>> {
        self.agenda_with_copies(from, to).map(|meetings| self.in_order(meetings))
    }

    fn in_order(&self, mut meetings: Vec<Meeting>) -> Vec<Meeting> {
        // Within one calendar nothing is a copy.
        if meetings.windows(2).any(|pair| pair[0].connections != pair[1].connections) {
            meetings.sort_by_cached_key(|meeting| {
                let is_work = self.spheres_of(&Label::of(&meeting.connections)) == Spheres::Work;
                (meeting.start, std::cmp::Reverse(meeting.standing()), is_work, meeting.id)
            });
            drop_copies(&mut meetings);
        }
        meetings.sort_by_cached_key(|meeting| {
            (meeting.start, !meeting.is_all_day(), meeting.end, !meeting.is_mine, meeting.id)
        });
        meetings
    }

    /// In no order.
    pub(crate) fn agenda_with_copies(&self, from: Timestamp, to: Timestamp) -> Result<Vec<Meeting>> {
        Ok(self.occurrences(&self.index.series(from, to)?, from, to))
    }

    fn occurrences(&self, items: &[Stored], from: Timestamp, to: Timestamp) -> Vec<Meeting> {
        let (mut meetings, mut declined) = (Vec::new(), HashSet::new());
        for item in
            items.iter().filter(|item| item.known_at <= self.until() && !self.is_retired(&item.connections))
        {
            let Details::Event(series) = &item.details else { continue };
            let is_info = |name| {
                self.config
                    .connection(name)
                    .is_ok_and(|known| known.connection.setting("role") == Some("info"))
            };
            let is_mine = !item.connections.iter().all(|name| is_info(name));
            let uid = Id::of(&[&series.uid]);
            for occurrence in matins_recurrence::expand(series, &self.moment.zone, from, to) {
                let answer = occurrence
                    .attendees
                    .iter()
                    .find(|guest| self.owner.is(&guest.person))
                    .map(|own| own.answer);
                if is_mine && answer == Some(Answer::Declined) {
                    declined.insert((uid, occurrence.extent));
                    continue;
                }
                if occurrence.cancelled {
                    continue;
                }
                let (start, end) = match occurrence.extent {
                    Extent::Timed { start, end } => (start, end),
                    Extent::AllDay { start, end } => (self.moment.start_of(start), self.moment.start_of(end)),
                };
                let host = occurrence.organizer.clone().filter(|person| !self.owner.is(person));
                let is_unanswered = answer == Some(Answer::Pending) && host.is_some();
                let (id, known_at, connections) = (item.id, item.known_at, item.connections.clone());
                meetings.push(Meeting {
                    id,
                    occurrence,
                    start,
                    end,
                    known_at,
                    is_mine,
                    host,
                    is_unanswered,
                    connections,
                    uid,
                });
            }
        }
        // A copy that has not heard of the answer yet.
        meetings.retain(|meeting| {
            !(meeting.is_unanswered && declined.contains(&(meeting.uid, meeting.occurrence.extent)))
        });
        meetings
    }

    /// "Busy" for one of the other sphere.
    pub fn title_of(&self, meeting: &Meeting) -> String {
        match self.holds(&meeting.connections) {
            true => self.phrases.title(&meeting.occurrence.title),
            false => self.phrases.get("busy").to_owned(),
        }
    }

    /// "09:30–10:00 Stand-up · Room 2", as today's list has it.
    pub fn agenda_line(&self, meeting: &Meeting) -> String {
        let place = meeting.occurrence.location.as_deref().filter(|place| !place.contains("://"));
        let place = place.map(|place| format!(" · {}", shorten(place, 24))).unwrap_or_default();
        let info = self.for_information(meeting).map(|note| format!(" ({note})")).unwrap_or_default();
        format!("{}  {}{place}{info}", self.hours(meeting), self.phrases.title(&meeting.occurrence.title))
    }

    /// "info: family", for an event that is not the owner's.
    pub fn for_information(&self, meeting: &Meeting) -> Option<String> {
        let calendar = meeting.connections.first().filter(|_| !meeting.is_mine)?;
        Some(self.phrases.say("for_information", &[("name", calendar)]))
    }

    /// The part of today that a meeting takes.
    pub fn hours(&self, meeting: &Meeting) -> String {
        let (start, end) = (clock(&self.moment, meeting.start), clock(&self.moment, meeting.end));
        match (meeting.start < self.moment.day(0), meeting.end > self.moment.day(1)) {
            _ if meeting.is_all_day() => self.phrases.get("all_day").to_owned(),
            (true, true) => self.phrases.get("all_day").to_owned(),
            (true, false) => self.phrases.say("until", &[("time", &end)]),
            _ if meeting.start == meeting.end || meeting.end.duration_since(meeting.start) >= days(1) => {
                start
            }
            _ => format!("{start}–{end}"),
        }
    }

    /// "tomorrow 14:00", or only the day.
    pub(crate) fn when(&self, meeting: &Meeting) -> String {
        match meeting.occurrence.extent {
            Extent::AllDay { start, .. } => self.phrases.day(&self.moment, start),
            Extent::Timed { start, .. } => self.phrases.day_and_time(&self.moment, start),
        }
    }
}

/// Keeps the first of each. They are in order of their starts.
fn drop_copies(meetings: &mut Vec<Meeting>) {
    /// So that thousands at one instant cost no more than that many comparisons each.
    const COMPARED: usize = 50;
    let mut kept: Vec<Meeting> = Vec::with_capacity(meetings.len());
    for meeting in meetings.drain(..) {
        let mut together = kept.iter().rev().take_while(|other| other.start == meeting.start).take(COMPARED);
        if !together.any(|other| meeting.is_copy_of(other)) {
            kept.push(meeting);
        }
    }
    *meetings = kept;
}
