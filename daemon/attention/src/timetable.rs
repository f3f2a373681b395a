//! When the built-in routines are due. The dispatcher runs these occurrences, and the dashboard
//! shows them. Each has a key with its local date, so no clock change can make one run twice.

use jiff::civil::{Date, Time, time};
use jiff::{SignedDuration, Timestamp, ToSpan};
use matins_domain::{Id, Moment, Result, shifted};
use matins_store::{JobState, OwnRoutine};

use crate::Scene;
use crate::review::{Cadence, Period};

/// A check this shortly before the brief would only say the same things first.
const LULL_BEFORE_BRIEF: SignedDuration = SignedDuration::from_mins(90);
const SECOND: SignedDuration = SignedDuration::from_secs(1);
/// Far enough for a monthly review that is skipped a few times.
const DAYS_AHEAD: usize = 130;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BuiltIn {
    Brief,
    Check,
    Review(Cadence),
}

impl BuiltIn {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Brief, Self::Check].into_iter().chain(Cadence::ALL.map(Self::Review))
    }

    /// People call the morning routine "brief".
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|routine| routine.name() == name).or((name == "brief").then_some(Self::Brief))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Brief => "morning",
            Self::Check => "check",
            Self::Review(cadence) => cadence.name(),
        }
    }

    /// What its runs are kept under. None of the owner's routines can have its name.
    pub fn id(self) -> Id {
        Id::of(&["routine", self.name()])
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Slot {
    pub key: String,
    pub due: Timestamp,
    /// The day whose skipping leaves it out.
    pub day: Date,
}

impl Scene<'_> {
    /// A brief that is set for the quiet hours waits for their end.
    pub fn brief_time(&self) -> Time {
        let settings = &self.config.settings;
        let is_quiet = settings.quiet_hours.contains(settings.brief_time);
        if is_quiet { settings.quiet_hours.end } else { settings.brief_time }
    }

    pub fn brief_slot(&self, day: Date) -> Slot {
        Slot { key: format!("brief {day}"), due: self.moment.at(day, self.brief_time()), day }
    }

    pub fn is_quiet_at(&self, time: Timestamp) -> bool {
        self.config.settings.quiet_hours.contains(self.moment.local(time).time())
    }

    pub fn start_of_hour(&self, time: Timestamp) -> Timestamp {
        let local = self.moment.local(time);
        shifted(time, -SECOND * (60 * i32::from(local.minute()) + i32::from(local.second())))
    }

    /// That hour's check, if it may run at that instant. After sleep there is one, not one for each
    /// hour missed.
    pub fn check_slot(&self, time: Timestamp) -> Option<Slot> {
        let (day, due) = (self.moment.local(time).date(), self.start_of_hour(time));
        let until_brief = self.brief_slot(day).due.duration_since(time);
        let is_lull = (SignedDuration::ZERO..=LULL_BEFORE_BRIEF).contains(&until_brief);
        let is_check_day = self.config.settings.check_days.contains(&day.weekday());
        (is_check_day && !is_lull && !self.is_quiet_at(time)).then(|| Slot {
            key: format!("check {due}"),
            due,
            day,
        })
    }

    /// `None` if that review is switched off.
    pub fn review_slot(&self, period: Period) -> Option<Slot> {
        let (key, day) = (format!("{} {}", period.cadence.name(), period.last), period.last);
        self.review_due(period).map(|due| Slot { key, due, day })
    }

    /// Whether the owner has skipped that day, or paused the routine past that instant.
    pub fn is_left_out(&self, routine: &str, day: Date, time: Timestamp) -> Result<bool> {
        Ok(self.is_paused_at(routine, time)? || self.records.is_skipped(routine, day)?)
    }

    fn is_paused_at(&self, routine: &str, time: Timestamp) -> Result<bool> {
        Ok(self.records.routine_pause(routine)?.is_some_and(|until| time < until))
    }

    /// No pause holds for what happens only once, which would be lost by it.
    pub fn is_own_paused_at(&self, routine: &OwnRoutine, time: Timestamp) -> Result<bool> {
        Ok(routine.timing.repeat.is_some() && self.is_paused_at(&routine.id.to_string(), time)?)
    }

    /// The first that lies ahead, is still to run, and is not left out. A pause of everything is not
    /// taken into account.
    pub fn next_slot(&self, routine: BuiltIn) -> Result<Option<Slot>> {
        let from = self.records.routine_pause(routine.name())?.unwrap_or(Timestamp::MIN).max(self.moment.now);
        if from == Timestamp::MAX {
            return Ok(None);
        }
        // A review in the small hours belongs to the day before.
        let days = self.moment.local(from).date().saturating_sub(1.day()).series(1.day()).take(DAYS_AHEAD);
        for slot in days.flat_map(|day| self.slots(routine, day)).filter(|slot| slot.due >= from) {
            if self.records.job_state(&slot.key)? != JobState::Finished
                && !self.is_left_out(routine.name(), slot.day, slot.due)?
            {
                return Ok(Some(slot));
            }
        }
        Ok(None)
    }

    /// The same for one of the owner's routines. It lies in the past if that is overdue.
    pub fn next_run_of(&self, routine: &OwnRoutine) -> Result<Option<Timestamp>> {
        let (id, mut due) =
            (routine.id.to_string(), routine.timing.clone().caught_up(&self.moment).due(&self.moment));
        let Some(repeat) = &routine.timing.repeat else {
            return Ok((!self.records.is_skipped(&id, self.moment.local(due).date())?).then_some(due));
        };
        let after = |now| repeat.next_after(&Moment { now, zone: self.moment.zone.clone() });
        match self.records.routine_pause(&id)? {
            Some(until) if until == Timestamp::MAX => return Ok(None),
            Some(until) if due < until => due = after(shifted(until, -SECOND)),
            _ => {}
        }
        while due != Timestamp::MAX && self.records.is_skipped(&id, self.moment.local(due).date())? {
            due = after(due);
        }
        Ok((due != Timestamp::MAX).then_some(due))
    }

    /// In order, each due at the instant at which it can begin.
    fn slots(&self, routine: BuiltIn, day: Date) -> Vec<Slot> {
        match routine {
            BuiltIn::Brief => vec![self.brief_slot(day)],
            BuiltIn::Review(cadence) => self
                .review_slot(self.period(cadence, day))
                .filter(|slot| slot.day == day)
                .into_iter()
                .collect(),
            BuiltIn::Check => {
                // An hour's check that the quiet or the brief held up runs as soon as they are over.
                let after_brief = self.brief_time().wrapping_add(SECOND);
                let hours = (0..24).map(|hour| time(hour, 0, 0, 0));
                let mut times: Vec<Time> =
                    hours.chain([self.config.settings.quiet_hours.end, after_brief]).collect();
                times.sort_unstable();
                let starts = times.into_iter().map(|time| self.moment.at(day, time));
                starts.filter_map(|due| Some(Slot { due, ..self.check_slot(due)? })).collect()
            }
        }
    }
}
