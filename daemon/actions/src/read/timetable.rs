//! All that is planned: reminders and routines in words, with their next and last runs.

use jiff::Timestamp;
use jiff::civil::{Date, Time, Weekday};
use matins_attention::review::Cadence;
use matins_attention::{BuiltIn, Scene};
use matins_domain::{Id, Moment, Purpose, Result};
use matins_store::{OwnRoutine, Reminder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PastRun;
use crate::change::find_routine;
use crate::gate::Cleared;
use crate::{Action, Effect};

const RUNS_SHOWN: usize = 30;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Plans {
    pub now: String,
    /// Of everything.
    pub pause: Option<Paused>,
    /// The owner's time off work.
    pub off: Option<Paused>,
    /// Without one, nothing but the reviews runs by itself.
    pub has_channel: bool,
    pub has_model: bool,
    /// Soonest first.
    pub reminders: Vec<PlannedReminder>,
    pub routines: Vec<Scheduled>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Paused {
    /// `None` until the owner resumes.
    pub until: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PlannedReminder {
    pub id: Id,
    pub text: String,
    pub due: String,
    /// Such as "every Friday at 17:00". `None` if it happens once.
    pub rhythm: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RoutineKind {
    BuiltIn,
    Own,
    FollowUp,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Scheduled {
    /// What `run`, `skip` and `routine_pause` take. A follow-up goes by its id.
    pub name: String,
    pub kind: RoutineKind,
    /// `None` if it happens once, or is switched off.
    pub rhythm: Option<String>,
    pub prompt: String,
    pub tools: Vec<String>,
    /// The connection that it is about.
    pub repository: Option<String>,
    /// It lies in the past if it is overdue.
    pub next: Option<String>,
    /// The day to skip, to leave out the next run.
    #[schemars(with = "Option<String>")]
    pub next_day: Option<Date>,
    #[schemars(with = "Vec<String>")]
    pub skips: Vec<Date>,
    pub pause: Option<Paused>,
    /// Newest first.
    pub runs: Vec<PastRun>,
}

/// Reminders, routines and follow-ups, each routine with its last run.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Timetable {}

impl Action for Timetable {
    const NAME: &str = "timetable";
    const EFFECT: Effect = Effect::Read;
    type Output = Plans;

    fn run(self, cleared: &Cleared) -> Result<Plans> {
        let scene = cleared.app.scene()?;
        let (moment, mut own) = (&scene.moment, scene.records.routines()?);
        own.retain(|routine| cleared.admits(&scene, routine.mention()));
        own.sort_by_cached_key(|routine| (routine.name.clone(), routine.timing.due(moment)));
        let built_in = BuiltIn::all().map(|routine| built_in(&scene, routine, 1));
        let routines = built_in.chain(own.into_iter().map(|routine| owners(&scene, routine, 1)));

        let mut reminders = scene.records.reminders(moment)?;
        reminders.retain(|reminder| cleared.shows(&scene, &reminder.label));
        let describe = |Reminder { id, text, timing, .. }| PlannedReminder {
            due: moment.stamp(timing.due(moment)),
            rhythm: timing.repeat.map(|repeat| repeat.to_string()),
            id,
            text,
        };
        let has = |purpose| cleared.app.wiring.has(&scene.config, purpose);
        Ok(Plans {
            now: moment.stamp(moment.now),
            pause: in_force(moment, scene.records.paused_until(moment.now)?),
            off: in_force(moment, scene.off_until()),
            has_channel: has(Purpose::Channel),
            has_model: has(Purpose::Backend),
            reminders: reminders.into_iter().map(describe).collect(),
            routines: routines.collect::<Result<_>>()?,
        })
    }
}

/// One routine, built in or not, with its last 30 runs.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RoutineHistory {
    pub routine: String,
}

impl Action for RoutineHistory {
    const NAME: &str = "routine_history";
    const EFFECT: Effect = Effect::Read;
    type Output = Scheduled;

    fn run(self, cleared: &Cleared) -> Result<Scheduled> {
        let scene = cleared.app.scene()?;
        if let Some(routine) = BuiltIn::named(&self.routine) {
            return built_in(&scene, routine, RUNS_SHOWN);
        }
        let routine = find_routine(&scene, &self.routine)?;
        cleared.names(routine.mention());
        owners(&scene, routine, RUNS_SHOWN)
    }
}

fn in_force(moment: &Moment, until: Option<Timestamp>) -> Option<Paused> {
    let until = until.filter(|until| *until > moment.now)?;
    Some(Paused { until: (until != Timestamp::MAX).then(|| moment.stamp(until)) })
}

fn built_in(scene: &Scene, routine: BuiltIn, most_runs: usize) -> Result<Scheduled> {
    let (moment, name, next) = (&scene.moment, routine.name(), scene.next_slot(routine)?);
    Ok(Scheduled {
        name: name.to_owned(),
        kind: RoutineKind::BuiltIn,
        rhythm: rhythm(scene, routine),
        prompt: String::new(),
        tools: Vec::new(),
        repository: None,
        next: next.as_ref().map(|slot| moment.stamp(slot.due)),
        next_day: next.map(|slot| slot.day),
        skips: scene.records.skips(name, moment.today())?,
        pause: in_force(moment, scene.records.routine_pause(name)?),
        runs: PastRun::latest(scene, routine.id(), most_runs)?,
    })
}

fn owners(scene: &Scene, routine: OwnRoutine, most_runs: usize) -> Result<Scheduled> {
    let (moment, id, next) = (&scene.moment, routine.id.to_string(), scene.next_run_of(&routine)?);
    let pause = scene.records.routine_pause(&id)?.filter(|_| routine.timing.repeat.is_some());
    Ok(Scheduled {
        kind: if routine.name.is_some() { RoutineKind::Own } else { RoutineKind::FollowUp },
        rhythm: routine.timing.repeat.map(|repeat| repeat.to_string()),
        prompt: routine.prompt,
        tools: routine.tools,
        repository: routine.repository,
        next: next.map(|due| moment.stamp(due)),
        next_day: next.map(|due| moment.local(due).date()),
        skips: scene.records.skips(&id, moment.today())?,
        pause: in_force(moment, pause),
        runs: PastRun::latest(scene, routine.id, most_runs)?,
        name: routine.name.unwrap_or(id),
    })
}

fn rhythm(scene: &Scene, routine: BuiltIn) -> Option<String> {
    let settings = &scene.config.settings;
    let at = |days: &str, time: Time| format!("{days} at {}", time.strftime("%H:%M"));
    Some(match routine {
        BuiltIn::Brief => at("every day", scene.brief_time()),
        BuiltIn::Review(Cadence::Evening) => at("every day", settings.evening_time?),
        BuiltIn::Review(Cadence::Weekly) => {
            at(&format!("every {:?}", settings.weekly_day.0), settings.weekly_time?)
        }
        BuiltIn::Review(Cadence::Monthly) => at("on the last day of the month", settings.monthly_time?),
        BuiltIn::Check => {
            let days =
                Weekday::Monday.cycle_forward().take(7).filter(|day| settings.check_days.contains(day));
            let days: Vec<String> = days.map(|day| format!("{day:?}")).collect();
            let on = if days.len() == 7 { String::new() } else { format!(", on {}", days.join(", ")) };
            (!days.is_empty()).then(|| format!("every hour outside the quiet hours{on}"))?
        }
    })
}
