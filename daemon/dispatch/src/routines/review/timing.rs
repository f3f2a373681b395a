//! When reviews are due, and what each leaves for the next.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use matins_attention::Scene;
use matins_attention::review::{Cadence, Period};
use matins_domain::{Id, Result, days, shifted};
use serde::{Deserialize, Serialize};

use crate::Dispatcher;
use crate::schedule::{Job, Routine, Schedule};

const STATE: &str = "reviews";
/// Less than the time for which finished jobs and skips are kept.
const WORTH_MAKING_UP: SignedDuration = days(14);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Reviews {
    /// When the schedule was first kept. A review that was due before then was not missed.
    since: Option<Timestamp>,
    /// By cadence.
    latest: BTreeMap<String, Covered>,
    /// The points that the owner has been sent.
    pub told: Vec<Id>,
    /// Up to when Matins's own journal reaches.
    pub recorded: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
struct Covered {
    first: Date,
    from: Timestamp,
    until: Timestamp,
}

impl Reviews {
    pub fn load(scene: &Scene) -> Result<Self> {
        scene.records.routine_state(STATE)
    }

    pub fn keep(&self, scene: &Scene) -> Result<()> {
        scene.records.keep_routine_state(STATE, self)
    }

    /// The period's start, or where its predecessor's review left off late in its last day.
    pub fn start_of(&self, scene: &Scene, period: Period) -> Timestamp {
        let start = scene.moment.start_of(period.first);
        match self.latest.get(period.cadence.name()) {
            Some(latest) if latest.first == period.first => latest.from,
            Some(latest) if (shifted(start, -days(1))..start).contains(&latest.until) => latest.until,
            _ => start,
        }
    }

    pub fn note(&mut self, scene: &Scene, period: Period) {
        let covered =
            Covered { first: period.first, from: self.start_of(scene, period), until: scene.end_of(period) };
        self.latest.insert(period.cadence.name().to_owned(), covered);
    }

    /// Whether its time has not come, or came while Matins was in use and no review has covered it.
    pub fn is_owed(&self, scene: &Scene, period: Period) -> bool {
        let (Some(due), now) = (scene.review_due(period), scene.moment.now) else { return false };
        // What was noted under a clock that ran ahead must not hold reviews up.
        let covered =
            self.latest.get(period.cadence.name()).map(|latest| latest.until).filter(|until| *until <= now);
        let earliest = self.since.unwrap_or(now).max(shifted(now, -WORTH_MAKING_UP));
        let needed = if due <= now { due.min(scene.end_of(period)) } else { due };
        due >= earliest && covered.is_none_or(|until| until < needed)
    }
}

impl Dispatcher {
    pub(crate) fn begin_reviewing(&self) -> Result<()> {
        let (records, now) = (&self.app.records, self.app.clock.now());
        let reviews: Reviews = records.routine_state(STATE)?;
        if reviews.since.is_some_and(|since| since <= now) {
            return Ok(());
        }
        records.keep_routine_state(STATE, &Reviews { since: Some(now), ..reviews })
    }
}

impl Schedule<'_> {
    /// Of each cadence, the latest whose time has come, which stands for all that were missed, and the next.
    pub fn reviews(&self) -> Result<Vec<Job>> {
        let Self(scene) = self;
        let (reviews, mut jobs) = (Reviews::load(scene)?, Vec::new());
        for cadence in Cadence::ALL {
            let mut period = scene.period(cadence, scene.moment.today());
            while let Some(slot) = scene.review_slot(period).filter(|_| reviews.is_owed(scene, period)) {
                let due = slot.due;
                jobs.push(Job::of(Routine::Review(period), slot));
                if due <= scene.moment.now {
                    break;
                }
                period = scene.period_before(period);
            }
        }
        Ok(jobs)
    }
}
