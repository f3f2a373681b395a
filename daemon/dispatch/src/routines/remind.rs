//! Hands due reminders, and loops whose snooze has ended, to the outbox. No model is involved.

use jiff::Timestamp;
use matins_domain::{About, Mention, Message, Result, kind};
use matins_store::Outgoing;

use crate::Dispatcher;
use crate::buttons::{Delay, with_done_and_snooze};

impl Dispatcher {
    /// Says when the next one is due.
    pub(crate) fn remind(&self) -> Result<Option<Timestamp>> {
        let scene = self.app.scene()?;
        if !self.has_channel(&scene) {
            return Ok(None);
        }
        let (moment, records) = (&scene.moment, scene.records);
        let outgoing = |due, mention: Mention| {
            let plain = Outgoing::new(
                Message::new(kind::REMINDER, &format!("{} {due}", mention.id), mention.line.clone()),
                About::from_iter([mention]),
                due,
                Timestamp::MAX,
            );
            with_done_and_snooze(scene.phrases, plain, Delay::Hour)
        };
        for reminder in records
            .reminders(moment)?
            .into_iter()
            .take_while(|reminder| reminder.timing.due(moment) <= moment.now)
        {
            let timing = reminder.timing.clone().caught_up(moment);
            records.fire_reminder(
                reminder.id,
                &timing,
                &outgoing(timing.due(moment), reminder.mention()),
                moment,
            )?;
            self.offer_alarms_if_missed(&scene, timing.due(moment))?;
        }

        let snoozes = records.snoozes(moment.now)?.into_iter().filter(|snooze| !snooze.has_returned);
        let (ended, running): (Vec<_>, Vec<_>) = snoozes.partition(|snooze| snooze.until <= moment.now);
        // While the owner is off, a loop of work comes back without a word, and is in the first brief.
        let parts = if ended.is_empty() { Vec::new() } else { self.app.scenes(kind::REMINDER, false)? };
        let mut loops = Vec::new();
        for part in &parts {
            loops.extend(
                self.app.loops(part)?.iter().map(|open| open.mention()).chain(self.app.jottings(part)?),
            );
        }
        for snooze in &ended {
            let still_open = loops.iter().find(|open| open.id == snooze.id);
            records
                .end_snooze(snooze, still_open.map(|open| outgoing(snooze.until, open.clone())).as_ref())?;
        }
        let next = records.reminders(moment)?.first().map(|reminder| reminder.timing.due(moment));
        Ok(running.iter().map(|snooze| snooze.until).chain(next).min())
    }
}
