//! Notices meetings of today and tomorrow that their hosts move or cancel.

use jiff::Timestamp;
use matins_domain::series::{Extent, Occurrence};
use matins_domain::{Details, Id, Label, Mention, Result};
use matins_store::Stored;
use serde::{Deserialize, Serialize};

use crate::{Meeting, Scene};

/// How far ahead the occurrences of a series are remembered.
const REMEMBERED_DAYS: i16 = 45;

/// A meeting that someone else hosts, as the last check saw it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    id: Id,
    title: String,
    start: Timestamp,
    connection: String,
    /// The series' other starts, to tell a moved occurrence from those that were there anyway.
    siblings: Vec<Timestamp>,
}

impl Scene<'_> {
    /// Lines on the expected meetings that their hosts have since moved or cancelled, and what to
    /// expect from now on.
    pub fn changed_plans(&self, expected: &[Expected]) -> Result<(Vec<Mention>, Vec<Expected>)> {
        let mut soon = self.agenda(self.moment.now, self.moment.day(2))?;
        // A copy in someone else's calendar may not have heard of the change yet.
        soon.retain(|meeting| meeting.is_mine);
        let mut lines = Vec::new();
        for old in expected.iter().filter(|old| old.start > self.moment.now) {
            let is_on = soon
                .iter()
                .any(|meeting| (meeting.start, &meeting.occurrence.title) == (old.start, &old.title));
            if !is_on && self.config.connection(&old.connection).is_ok() {
                let mention =
                    |line: String| Mention::new(old.id, "event", &line, Label::of(&[&old.connection]));
                lines.extend(self.what_became_of(old)?.map(mention));
            }
        }
        let expect = |meeting: &Meeting| {
            Ok(Expected {
                id: meeting.id,
                title: meeting.occurrence.title.clone(),
                start: meeting.start,
                connection: meeting.connections.first().map(ToString::to_string).unwrap_or_default(),
                siblings: self
                    .starts(meeting.id, REMEMBERED_DAYS)?
                    .into_iter()
                    .map(|(start, _)| start)
                    .collect(),
            })
        };
        let hosted = soon.iter().filter(|meeting| meeting.is_appointment() && meeting.host.is_some());
        Ok((lines, hosted.map(expect).collect::<Result<_>>()?))
    }

    /// Whether one of these changes is to a meeting that was to be today, or now is.
    pub fn touch_today(&self, changes: &[Mention], expected: &[Expected]) -> Result<bool> {
        let tomorrow = self.moment.day(1);
        let were = expected.iter().filter(|old| old.start < tomorrow).map(|old| old.id);
        let are = self.whole_agenda(self.moment.now, tomorrow)?.into_iter().map(|meeting| meeting.id);
        Ok(were.chain(are).any(|id| changes.iter().any(|change| change.id == id)))
    }

    fn what_became_of(&self, old: &Expected) -> Result<Option<String>> {
        let starts = self.starts(old.id, 366)?;
        // It takes place as planned, and was only renamed, or declined by the owner.
        if starts.iter().any(|(start, _)| *start == old.start) {
            return Ok(None);
        }
        let remembered = self.moment.day(REMEMBERED_DAYS - 3);
        let moved = starts
            .iter()
            .find(|(start, recurring)| !old.siblings.contains(start) && (!recurring || *start < remembered));
        let (phrase, start) = moved.map_or(("cancelled", old.start), |(start, _)| ("moved", *start));
        let (title, when) = (self.phrases.title(&old.title), self.phrases.day_and_time(&self.moment, start));
        Ok(Some(self.phrases.say(phrase, &[("title", &title), ("when", &when)])))
    }

    /// When a series takes place in the next days, and whether it recurs.
    pub(crate) fn starts(&self, id: Id, days: i16) -> Result<Vec<(Timestamp, bool)>> {
        let Some(Stored { details: Details::Event(series), .. }) = self.index.item(id)? else {
            return Ok(Vec::new());
        };
        let start = |occurrence: &Occurrence| match occurrence.extent {
            Extent::Timed { start, .. } => (start, occurrence.recurring),
            Extent::AllDay { start, .. } => (self.moment.start_of(start), occurrence.recurring),
        };
        let occurrences =
            matins_recurrence::expand(&series, &self.moment.zone, self.moment.day(0), self.moment.day(days));
        Ok(occurrences.iter().filter(|occurrence| !occurrence.cancelled).map(start).collect())
    }
}
