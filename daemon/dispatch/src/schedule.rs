//! Which occurrences of the routines today has. They follow from the settings and the agenda, and
//! each has a key with its local date, so no clock change can make one run twice.

use jiff::civil::{Time, time};
use jiff::{SignedDuration, Timestamp};
use matins_actions::routing::spheres_of_routine;
use matins_attention::review::Period;
use matins_attention::{BuiltIn, Meeting, Scene, Slot, Trip};
use matins_domain::{Result, Sphere, shifted};
use matins_store::OwnRoutine;

use crate::routines::LONGEST_JOURNEY;

const PLAN_TIME: Time = time(4, 0, 0, 0);
const HOUR: SignedDuration = SignedDuration::from_hours(1);
/// A home that is set up this soon after the brief's time still gets that day's.
const STILL_MORNING: SignedDuration = SignedDuration::from_mins(90);
/// How long before its alert the traffic on a way is looked at again.
const SECOND_LOOK: SignedDuration = SignedDuration::from_mins(15);
const HOURS_BETWEEN_CREDENTIALS: i8 = 6;
/// Pressing news brings the check forward, at most once in this many seconds.
const EARLY_CHECK_SPACING: i64 = 300;

#[derive(Debug, Clone)]
pub(crate) enum Routine {
    Plan,
    Brief,
    Alert(Box<Meeting>),
    Debrief(Box<Meeting>),
    Journey(Box<Trip>),
    Check,
    Credentials,
    Preview,
    Digest,
    Reading,
    Review(Period),
    Own(Box<OwnRoutine>),
}

impl Routine {
    /// Those that the owner can run, skip and pause.
    pub fn built_in(&self) -> Option<BuiltIn> {
        match self {
            Self::Brief => Some(BuiltIn::Brief),
            Self::Check => Some(BuiltIn::Check),
            Self::Review(period) => Some(BuiltIn::Review(period.cadence)),
            _ => None,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Job {
    pub key: String,
    pub routine: Routine,
    pub due: Timestamp,
}

impl Job {
    pub fn of(routine: Routine, Slot { key, due, .. }: Slot) -> Self {
        Self { key, routine, due }
    }
}

pub(crate) struct Schedule<'a>(pub &'a Scene<'a>);

impl Schedule<'_> {
    fn daily(&self, name: &str, routine: Routine, time: Time) -> Job {
        let moment = &self.0.moment;
        Job { key: format!("{name} {}", moment.today()), routine, due: moment.at(moment.today(), time) }
    }

    pub fn plan(&self) -> Job {
        self.daily("plan", Routine::Plan, PLAN_TIME)
    }

    pub fn credentials(&self) -> Job {
        let hour = self.0.moment.local(self.0.moment.now).hour();
        let hour = hour - hour % HOURS_BETWEEN_CREDENTIALS;
        self.daily(&format!("credentials {hour}"), Routine::Credentials, time(hour, 0, 0, 0))
    }

    pub fn brief(&self) -> Job {
        Job::of(Routine::Brief, self.0.brief_slot(self.0.moment.today()))
    }

    /// An hour before the quiet hours, or at 21:00 if they do not begin in the evening.
    pub fn digest(&self) -> Job {
        let start = self.0.config.settings.quiet_hours.start;
        self.daily(
            "digest",
            Routine::Digest,
            if start.hour() >= 13 { start.wrapping_sub(HOUR) } else { time(21, 0, 0, 0) },
        )
    }

    /// For meetings that are not over, and may be worth one. With a route service, also the look-ups of the ways to them.
    pub fn alerts(&self, knows_routes: bool) -> Result<Vec<Job>> {
        let Self(scene) = self;
        let (now, lead) =
            (scene.moment.now, SignedDuration::from_mins(scene.config.settings.alert_minutes.into()));
        if lead.is_zero() {
            return Ok(Vec::new());
        }
        let longest = if knows_routes { LONGEST_JOURNEY } else { SignedDuration::ZERO };
        let mut jobs = Vec::new();
        for (meeting, trip) in scene.appointments_until(shifted(now, longest + lead + 2 * HOUR))? {
            let trip =
                trip.filter(|trip| knows_routes && meeting.start > now && trip.way.from != trip.way.to);
            // News may come until the last moment, so it is looked for only when there is something to do.
            let is_due = trip.is_some() || shifted(meeting.start, -lead) <= now;
            if is_due && !scene.is_worth_an_alert(&meeting)? {
                continue;
            }
            let mut set_off = meeting.start;
            if let Some(trip) = trip {
                let (look, due) = match scene.journey(&trip)?.and_then(|journey| journey.departure()) {
                    Some(departure) => {
                        set_off = departure;
                        ("second", shifted(departure, -lead - SECOND_LOOK))
                    }
                    None => ("first", shifted(meeting.start, -longest - lead - HOUR)),
                };
                jobs.push(Job {
                    key: format!("{look} look {}", trip.id()),
                    due,
                    routine: Routine::Journey(trip.into()),
                });
            }
            jobs.push(Job {
                key: format!("alert {} {}", meeting.id, meeting.start),
                due: shifted(set_off, -lead),
                routine: Routine::Alert(meeting.into()),
            });
        }
        Ok(jobs)
    }

    /// The next occurrence of each of the owner's routines and follow-ups, or the last that was missed.
    pub fn own(&self) -> Result<Vec<Job>> {
        let job = |routine: OwnRoutine| {
            let due = routine.timing.clone().caught_up(&self.0.moment).due(&self.0.moment);
            Job { key: format!("routine {} {due}", routine.id), routine: Routine::Own(routine.into()), due }
        };
        // What happens only once waits for the owner to be back, since leaving it out would lose it.
        let waits = |routine: &OwnRoutine| {
            routine.timing.repeat.is_none()
                && self.0.off_until().is_some()
                && spheres_of_routine(self.0, routine).has(Sphere::Work)
        };
        Ok(self.0.records.routines()?.into_iter().filter(|routine| !waits(routine)).map(job).collect())
    }

    /// Whether the owner has skipped or paused this occurrence of a built-in routine.
    pub fn is_left_out(&self, job: &Job) -> Result<bool> {
        let (Some(routine), moment) = (job.routine.built_in(), &self.0.moment) else { return Ok(false) };
        let (day, time) = match job.routine {
            Routine::Review(period) => (period.last, job.due),
            // It looks at what is new now, so it need not wait for the next hour after a pause.
            Routine::Check => (moment.today(), moment.now),
            _ => (moment.today(), job.due),
        };
        self.0.is_left_out(routine.name(), day, time)
    }

    /// A home that is set up in the afternoon has missed nothing.
    pub fn predates_set_up(&self, job: &Job) -> bool {
        let first_sync = self.0.sources.iter().map(|source| source.started_at).min();
        let Some(set_up) = first_sync.filter(|time| *time <= self.0.moment.now) else { return false };
        match &job.routine {
            Routine::Brief => set_up.duration_since(job.due) > STILL_MORNING,
            Routine::Alert(meeting) | Routine::Debrief(meeting) => meeting.start < set_up,
            _ => false,
        }
    }

    pub fn is_quiet(&self) -> bool {
        self.0.is_quiet_at(self.0.moment.now)
    }

    pub fn check(&self) -> Option<Job> {
        self.0.check_slot(self.0.moment.now).map(|slot| Job::of(Routine::Check, slot))
    }

    /// The early check that could run now, and when the one after it can.
    pub fn early_check(&self) -> (Job, Timestamp) {
        let now = self.0.moment.now;
        let slot = now.as_second() / EARLY_CHECK_SPACING * EARLY_CHECK_SPACING;
        let job = Job {
            key: format!("early check {}", matins_domain::instant(slot)),
            routine: Routine::Check,
            due: now,
        };
        (job, matins_domain::instant(slot + EARLY_CHECK_SPACING))
    }

    pub fn next_hour(&self) -> Timestamp {
        shifted(self.0.start_of_hour(self.0.moment.now), HOUR)
    }

    pub fn end_of_quiet(&self) -> Timestamp {
        self.0.moment.at(self.0.moment.today(), self.0.config.settings.quiet_hours.end)
    }
}
