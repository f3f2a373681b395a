//! Weighs the coming week's meetings and due items against its working hours.

use jiff::{SignedDuration, Timestamp, ToSpan};
use matins_domain::{Id, Label, Mention, Result, days};

use super::{Noted, Period};
use crate::{Meeting, Scene};

const WORKING_DAYS: i32 = 5;
const TIME_PER_DUE_ITEM: SignedDuration = SignedDuration::from_hours(1);
/// The part of the working hours from which on little room is left for anything else.
const OVERLOADED: f64 = 0.6;

impl Scene<'_> {
    /// About the next seven days, which for a review that is made up begin today.
    pub(super) fn overload(&self, period: Period, milestones: &[Noted]) -> Result<Option<Mention>> {
        let ahead = i16::from(period.last >= self.moment.today());
        let first = self.moment.today().saturating_add(ahead.days());
        let last = first.saturating_add(6.days());
        let mut meetings = self.agenda(self.moment.day(ahead), self.moment.day(ahead + 7))?;
        meetings.retain(Meeting::is_appointment);
        let tasks = self.index.tasks_due(first, last)?;
        let milestones =
            milestones.iter().filter(|step| !step.is_done && (first..=last).contains(&step.date));
        let due: Vec<Label> = (tasks.iter().map(|task| Label::of(&task.note.connections)))
            .chain(milestones.map(|step| step.label.clone()))
            .filter(|label| self.covers(label))
            .collect();

        let hours = self.config.settings.work_hours;
        let day = hours.end.duration_since(hours.start);
        let available = if day.is_negative() { day + days(1) } else { day } * WORKING_DAYS;
        let busy = time_in(&meetings);
        let load = busy.as_secs_f64() + TIME_PER_DUE_ITEM.as_secs_f64() * due.len() as f64;
        if available.is_zero() || load < available.as_secs_f64() * OVERLOADED {
            return Ok(None);
        }
        let [busy, hours] = [busy, available].map(|time| ((time.as_mins() + 30) / 60).to_string());
        let line = self
            .phrases
            .say("overloaded", &[("busy", &busy), ("hours", &hours), ("due", &due.len().to_string())]);
        let mut label: Label = due.iter().collect();
        meetings.iter().for_each(|meeting| label.absorb(&Label::of(&meeting.connections)));
        let week = first.saturating_add(3.days()).strftime("%G-W%V").to_string();
        Ok(Some(Mention::new(Id::of(&["overload", &week]), "week", &line, label)))
    }
}

/// The meetings are in order of their starts. Time that two of them share counts once.
fn time_in(meetings: &[Meeting]) -> SignedDuration {
    let (mut total, mut counted_to) = (SignedDuration::ZERO, Timestamp::MIN);
    for meeting in meetings {
        total += meeting.end.duration_since(meeting.start.max(counted_to)).max(SignedDuration::ZERO);
        counted_to = counted_to.max(meeting.end);
    }
    total
}
