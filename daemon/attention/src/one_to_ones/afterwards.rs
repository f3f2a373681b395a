//! When a one-to-one has ended: which points it has dealt with, and whether and when to ask about it.

use jiff::{SignedDuration, Timestamp};
use matins_domain::{About, Id, Message, Result, days, kind, shifted};
use matins_store::{Outgoing, Sitting};

use super::Contact;
use crate::{Meeting, Scene};

/// After the end. Later than this, the owner's mind is elsewhere.
const LATEST: SignedDuration = SignedDuration::from_mins(90);
/// A shorter gap between two meetings is spent getting to the second.
const SHORTEST_GAP: SignedDuration = SignedDuration::from_mins(10);
/// By how much a meeting may have been cut short since its alert.
const SHORTENED: SignedDuration = SignedDuration::from_hours(4);
const IGNORED_IN_A_ROW: usize = 3;
const IGNORED_IN_A_DAY: usize = 2;

fn question(meeting: &Meeting, text: String) -> Message {
    Message::new(kind::QUESTION, &format!("{} {}", meeting.id, meeting.start), text)
}

impl From<&Sitting> for Contact {
    fn from(sitting: &Sitting) -> Self {
        Self { person: sitting.person.clone(), label: sitting.label.clone() }
    }
}

impl Scene<'_> {
    pub fn sitting(&self, meeting: &Meeting, with: &Contact) -> Sitting {
        Sitting {
            question: question(meeting, String::new()).id,
            series: meeting.occurrence.recurring.then_some(meeting.id),
            start: meeting.start,
            person: with.person.clone(),
            label: with.label.clone(),
            asked_at: None,
            is_answered: false,
        }
    }

    /// The points that its alert brought to the owner. With no alert, as after sleep, they wait for the next.
    pub fn points_shown_for(&self, meeting: &Meeting) -> Result<Vec<Id>> {
        let mut alerts = self.records.alerts_since(shifted(meeting.start, -days(1)))?;
        alerts.retain(|alert| {
            alert.expires > meeting.start
                && alert.expires <= shifted(meeting.end, SHORTENED)
                && alert.about.mentions.iter().any(|mention| mention.id == meeting.id)
        });
        let shown = alerts.iter().flat_map(|alert| &alert.about.mentions);
        Ok(shown.filter(|mention| mention.kind == "point").map(|point| point.id).collect())
    }

    /// Due at the owner's first free moment, and not sent at all once that has passed.
    pub fn question_after(&self, meeting: &Meeting, with: &Contact) -> Result<Option<Outgoing>> {
        let Some((due, expires)) = self.next_gap(shifted(meeting.end, LATEST))? else { return Ok(None) };
        let is_unwanted = self.config.settings.alert_minutes == 0 || self.is_muted(&with.person);
        if is_unwanted || self.is_quiet_at(due) || self.is_ignored(self.sitting(meeting, with).series)? {
            return Ok(None);
        }
        let about = About::from_iter([meeting.mention(&self.phrases.title(&meeting.occurrence.title))]);
        Ok(Some(Outgoing::new(question(meeting, self.question_about(with)), about, due, expires)))
    }

    pub fn question_about(&self, with: &Contact) -> String {
        self.phrases.say("after_meeting", &[("who", &with.name())])
    }

    /// Meetings that do not repeat count as one series.
    fn is_ignored(&self, series: Option<Id>) -> Result<bool> {
        let sittings = self.records.sittings()?;
        let of_series =
            sittings.iter().filter(|it| it.series == series && (it.asked_at.is_some() || it.is_answered));
        let today = sittings.iter().filter(|it| it.asked_at >= Some(self.moment.day(0)) && !it.is_answered);
        Ok(of_series.take_while(|it| !it.is_answered).count() >= IGNORED_IN_A_ROW
            || today.count() >= IGNORED_IN_A_DAY)
    }

    /// From now on. A block that the owner spends alone at their desk is no meeting.
    fn next_gap(&self, latest: Timestamp) -> Result<Option<(Timestamp, Timestamp)>> {
        let mut from = self.moment.now;
        if from >= latest {
            return Ok(None);
        }
        let is_meeting = |it: &Meeting| {
            let is_somewhere = it.occurrence.location.is_some() || it.occurrence.link.is_some();
            it.is_appointment()
                && (is_somewhere || !self.others_in(it).is_empty() || self.may_be_one_to_one(it))
        };
        for next in self.whole_agenda(from, shifted(latest, SHORTEST_GAP))?.into_iter().filter(is_meeting) {
            if next.start.duration_since(from) >= SHORTEST_GAP {
                return Ok((from < latest).then_some((from, next.start.min(latest))));
            }
            from = from.max(next.end);
        }
        Ok((from < latest).then_some((from, latest)))
    }
}
