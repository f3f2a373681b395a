//! A clock that was ahead leaves times in the records that would hold things up until they come round.

use jiff::SignedDuration;
use matins_domain::{Result, days, shifted};
use matins_store::{OwnRoutine, Reminder};

use crate::Dispatcher;

const LONGEST_BACKOFF: SignedDuration = SignedDuration::from_mins(5);

impl Dispatcher {
    /// For when the clock has jumped. It does no harm if it is the clock of now that is wrong: an occurrence that has been sent keeps its id.
    pub(crate) fn rewind(&self) -> Result<()> {
        let (records, moment) = (&self.app.records, self.app.moment(&self.app.config.current())?);
        let now = moment.now;
        for reminder in records.reminders(&moment)? {
            if let Some(timing) = reminder.timing.rewound(&moment) {
                records.set_reminder(&Reminder { timing, ..reminder }, now)?;
            }
        }
        for routine in records.routines()? {
            if let Some(timing) = routine.timing.rewound(&moment) {
                records.set_routine(routine.id, Some(&OwnRoutine { timing, ..routine }))?;
            }
        }
        for (channel, _) in records.setbacks()?.iter().filter(|(_, setback)| setback.failed_at > now) {
            records.update_setback(channel, |setback| {
                (setback.failed_at, setback.next_try, setback.next_check) = (now, now, Some(now));
            })?;
        }
        records.bring_attempts_forward(shifted(now, LONGEST_BACKOFF))?;
        // No model is passed over for longer.
        records.forget_rests_past(shifted(now, days(1)))
    }
}
