//! Compares the schedule with the wall clock and runs what is due. Timers only wake it.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use matins_actions::App;
use matins_agent::Agent;
use matins_attention::{BuiltIn, Scene, Weight};
use matins_domain::{Id, Purpose, Result, kind, shifted};
use matins_store::{Fate, JobState, Run};
use tokio::time::Instant;

use crate::conversation::{Conversation, Listeners};
use crate::outbox::Outbox;
use crate::schedule::{Job, Routine, Schedule};
use crate::sources::Sources;
use crate::wording::failed;

/// The subject of the problem that a pass fails.
pub(crate) const SCHEDULE: &str = "the schedule";
/// Timers stand still while the machine sleeps, so the wall clock is looked at this often.
const GLANCE: Duration = Duration::from_secs(15);
/// A jump of the wall clock by more than this between glances counts as sleep.
const SLEEP: SignedDuration = SignedDuration::from_secs(90);
const CATCH_UP: Duration = Duration::from_secs(60);
/// Enough for a check that asks no model, whose notice then goes in one message with what else is overdue.
const HEAD_START: Duration = Duration::from_secs(1);
const CONFIRMATION: Duration = Duration::from_secs(10);
/// A model gets this long before the brief is due, so that the brief is on time either way.
pub(crate) const BRIEF_LEAD: SignedDuration = SignedDuration::from_secs(120);
const RETRY: SignedDuration = SignedDuration::from_mins(1);

pub struct Dispatcher {
    pub app: Arc<App>,
    pub agent: Option<Agent>,
    /// Whether background work gets threads. Under a virtual clock it has to share the loop's.
    pub has_threads: bool,
    pub(crate) sources: Sources,
    pub(crate) outbox: Outbox,
    pub(crate) conversation: Conversation,
    /// In a replay, what stands in for observations.
    pub(crate) arrivals: Vec<(Timestamp, Id)>,
    /// Two checks at once would judge the same news twice.
    pub(crate) checking: tokio::sync::Mutex<()>,
    pub(crate) telling_of_vips: Mutex<()>,
    /// Reviews take turns, so that the week's finds its last day's entry.
    pub(crate) reviewing: tokio::sync::Mutex<()>,
    pub(crate) filing: tokio::sync::Mutex<()>,
    /// Wakes the embedding model.
    pub(crate) may_have_news: tokio::sync::Notify,
    pub(crate) reading_papers: tokio::sync::Mutex<()>,
    running: Mutex<HashSet<String>>,
}

/// What a look at the schedule found.
#[derive(Default)]
struct Outlook {
    due: Vec<Job>,
    /// When to look again.
    upcoming: Vec<Timestamp>,
}

impl Dispatcher {
    pub fn new(app: Arc<App>) -> Self {
        Self {
            agent: Some(Agent::new(app.clone(), app.clone())),
            has_threads: false,
            sources: Sources::new(app.clone()),
            outbox: Outbox::default(),
            conversation: Conversation::default(),
            arrivals: Vec::new(),
            checking: Default::default(),
            telling_of_vips: Mutex::default(),
            reviewing: Default::default(),
            filing: Default::default(),
            may_have_news: Default::default(),
            reading_papers: Default::default(),
            running: Mutex::default(),
            app,
        }
    }

    /// Watches the sources, listens to the owner and keeps the schedule until the future is dropped.
    pub async fn serve(self: Arc<Self>) {
        tokio::join!(
            self.clone().keep_schedule(),
            self.keep_embedding(),
            self.keep_firing_hooks(),
            self.keep_running_tasks()
        );
    }

    async fn keep_schedule(self: Arc<Self>) {
        let (mut listeners, mut has_slept) = (Listeners::start(self.clone()), true);
        loop {
            self.sources.watch();
            listeners.reconcile();
            self.may_have_news.notify_one();
            self.app.hooks_due.notify_one();
            self.app.pulse.beat();
            let (zone, began) = (self.app.clock.zone(), (self.app.clock.now(), Instant::now()));
            let outcome = self.run_what_is_due(has_slept).await;
            self.app.note_outcome(SCHEDULE, &outcome);
            let next = outcome.unwrap_or_else(|failure| {
                tracing::error!("cannot keep the schedule: {failure}");
                self.do_the_least()
            });
            // Beside this loop, so that nothing waits for a channel that hangs.
            let dispatcher = self.clone();
            tokio::spawn(async move {
                dispatcher
                    .deliver()
                    .await
                    .unwrap_or_else(|failure| tracing::error!("cannot deliver: {failure}"));
            });
            let dispatcher = self.clone();
            tokio::spawn(async move { dispatcher.read_papers().await });
            self.app.pulse.beat();
            self.app.rest();
            has_slept = self.has_slept_since(began) || self.rest_until(next, &zone).await;
        }
    }

    /// Reminders, and word of a failed pass, need little else to be in order. Says when to come back.
    fn do_the_least(&self) -> Timestamp {
        let (now, _) = (self.app.clock.now(), self.announce_problems());
        let next_reminder = self.remind().ok().flatten().filter(|due| *due > now);
        next_reminder.into_iter().fold(shifted(now, RETRY), Timestamp::min)
    }

    /// On a thread, since a session's tools block for as long as a server takes to answer them.
    async fn in_background(&self, work: impl Future<Output = ()> + Send + 'static, head_start: Duration) {
        let runtime = tokio::runtime::Handle::current();
        if !self.has_threads {
            return drop(runtime.spawn(work));
        }
        let _ = tokio::time::timeout(head_start, tokio::task::spawn_blocking(move || runtime.block_on(work)))
            .await;
    }

    /// A pass can take minutes, and the lid may shut in it.
    fn has_slept_since(&self, (time, timer): (Timestamp, Instant)) -> bool {
        let awake = SignedDuration::try_from(timer.elapsed()).unwrap_or_default();
        (self.app.clock.now().duration_since(time) - awake).abs() > SLEEP
    }

    /// Ends early when the system leaves `zone`. Says whether the machine slept, or its clock was set, meanwhile.
    async fn rest_until(&self, next: Timestamp, zone: &TimeZone) -> bool {
        loop {
            let before = self.app.clock.now();
            let nap = Duration::try_from(next.duration_since(before)).unwrap_or_default().min(GLANCE);
            let was_stirred = tokio::time::timeout(nap, self.app.stirred.notified()).await.is_ok();
            let has_slept = self.app.clock.now().duration_since(before).abs() > SLEEP;
            if has_slept || was_stirred || self.app.clock.now() >= next || self.app.clock.zone() != *zone {
                return has_slept;
            }
        }
    }

    /// Runs what is due, delivers, and says when to come back.
    pub async fn pass(self: &Arc<Self>, has_slept: bool) -> Result<Timestamp> {
        let next = self.run_what_is_due(has_slept).await?;
        self.deliver().await.map(|()| next)
    }

    /// Each attempt stirs the dispatcher, which then learns when the next one is due.
    async fn deliver(&self) -> Result<()> {
        self.confirm_problems().await?;
        let (sent, checked) =
            tokio::join!(self.outbox.deliver(&self.app, false), self.outbox.check_channels(&self.app));
        sent.and(checked)
    }

    /// A source pauses for minutes between tries, so the network may be back without its knowing.
    async fn confirm_problems(&self) -> Result<()> {
        let (waiting, now) = (self.app.records.outbox(Fate::Waiting)?, self.app.clock.now());
        let is_ready = |kind| waiting.iter().any(|it| it.message.kind == kind && it.next_try <= now);
        if !is_ready(kind::PROBLEM) || is_ready(kind::ALERT) || is_ready(kind::REMINDER) {
            return Ok(());
        }
        let is_hushed =
            Schedule(&self.app.scene()?).is_quiet() || self.app.records.paused_until(now)?.is_some();
        if is_hushed { Ok(()) } else { self.sources.try_again(CONFIRMATION).await }
    }

    async fn run_what_is_due(self: &Arc<Self>, has_slept: bool) -> Result<Timestamp> {
        self.begin_reviewing()?;
        if has_slept {
            self.rewind()?;
        }
        if has_slept && !self.app.is_replay() && !self.look()?.due.is_empty() {
            self.sources.catch_up(CATCH_UP).await;
        }
        let (began, outlook) = (self.app.clock.now(), self.look()?);
        for job in outlook.due {
            // Here, so that on a full disk the whole pass fails and waits: a job's end begins the next pass at once.
            self.app.records.begin_job(&job.key, job.due, self.app.clock.now())?;
            self.running().insert(job.key.clone());
            // Sessions have a lane of their own, so no alert waits for a model. Only an overdue
            // brief is waited for, since it goes out in one message with whatever else is overdue.
            let is_background = match job.routine {
                Routine::Check
                | Routine::Credentials
                | Routine::Journey(_)
                | Routine::Own(_)
                | Routine::Reading
                | Routine::Review(_) => true,
                Routine::Brief => !has_slept || job.due > self.app.clock.now(),
                _ => false,
            };
            let is_overdue_check = has_slept && matches!(job.routine, Routine::Check);
            let (work, head_start) =
                (self.clone().work(job, has_slept), is_overdue_check.then_some(HEAD_START));
            match is_background && !self.app.is_replay() {
                true => self.in_background(work, head_start.unwrap_or_default()).await,
                false => work.await,
            }
        }
        self.tell_of_zone()?;
        self.announce_changed_plans()?;
        self.announce_problems()?;
        self.tell_of_vips(false)?;
        let next_reminder = self.remind()?.into_iter().chain(self.mirror_alarms().await?);
        // Whatever has become due during this pass makes the next one start at once.
        let upcoming =
            self.look()?.upcoming.into_iter().chain(self.outbox.upcoming(&self.app)?).chain(next_reminder);
        Ok(upcoming
            .chain(outlook.upcoming)
            .filter(|time| *time > began)
            .min()
            .unwrap_or(shifted(began, RETRY)))
    }

    pub(crate) fn has_channel(&self, scene: &Scene) -> bool {
        self.app.wiring.has(&scene.config, Purpose::Channel)
    }

    fn look(&self) -> Result<Outlook> {
        let scene = self.app.scene()?;
        let (schedule, now) = (Schedule(&scene), scene.moment.now);
        let mut outlook =
            Outlook { upcoming: vec![schedule.next_hour(), schedule.end_of_quiet()], ..Outlook::default() };
        let mut jobs: Vec<Job> = (!self.app.is_replay()).then(|| schedule.plan()).into_iter().collect();
        let paused_until = scene.records.paused_until(now)?;
        outlook.upcoming.extend(paused_until.into_iter().chain(scene.off_until()));
        outlook.upcoming.extend(scene.records.stay()?.map(|stay| stay.until));
        if paused_until.is_none() {
            jobs.extend(schedule.reviews()?);
            let has_model = !self.app.is_replay() && self.app.wiring.has(&scene.config, Purpose::Backend);
            jobs.extend(has_model.then(|| schedule.credentials()));
        }
        if paused_until.is_none() && self.has_channel(&scene) {
            let brief = schedule.brief();
            // One that is overdue is not worth breaking the quiet for, nor sending before anything has synced.
            let is_overdue = now.duration_since(brief.due) > BRIEF_LEAD;
            let is_empty =
                scene.sources.iter().all(|source| source.synced_at.is_none()) && scene.problems()?.is_empty();
            jobs.extend((!is_overdue || !(schedule.is_quiet() || is_empty)).then_some(brief));
            let knows_routes = !self.app.is_replay() && self.app.wiring.has(&scene.config, Purpose::Routes);
            let unasked = scene.clone().unasked();
            jobs.extend(Schedule(&unasked).alerts(knows_routes)?);
            jobs.extend(schedule.preview()?);
            jobs.extend(Schedule(&unasked).debriefs()?);
            jobs.push(schedule.digest());
            jobs.extend(schedule.own()?);
            jobs.extend(schedule.reading());
            if let Some(hourly) = schedule.check() {
                jobs.extend(self.choose_check(&scene, hourly, &mut outlook)?);
            }
        }
        jobs.retain(|job| !schedule.predates_set_up(job));
        for job in jobs.into_iter().filter(|job| !self.running().contains(&job.key)) {
            let start = match (self.app.records.job_state(&job.key)?, &job.routine) {
                (JobState::Finished, _) => continue,
                _ if schedule.is_left_out(&job)? => continue,
                // The first retry is at once: the process may just have been killed.
                (JobState::Begun { attempts, last }, _) => {
                    shifted(last, RETRY * (attempts.min(6) as i32 - 1).pow(2))
                }
                (JobState::Untouched, Routine::Brief) if !self.app.is_replay() => {
                    shifted(job.due, -BRIEF_LEAD)
                }
                (JobState::Untouched, _) => job.due,
            };
            if start <= now { outlook.due.push(job) } else { outlook.upcoming.push(start) }
        }
        Ok(outlook)
    }

    /// The hourly check if it is still to run, or else an early one if news is pressing.
    fn choose_check(&self, scene: &Scene, hourly: Job, outlook: &mut Outlook) -> Result<Option<Job>> {
        if self.checking.try_lock().is_err() {
            return Ok(None);
        }
        if self.app.records.job_state(&hourly.key)? != JobState::Finished {
            return Ok(Some(hourly));
        }
        let parts = self.app.scenes(kind::NOTICE, false)?;
        let news = parts.iter().map(|part| self.news(part, false)).collect::<Result<Vec<_>>>()?.concat();
        if !news.iter().any(|news| matches!(news.weight, Weight::Pressing | Weight::Certain)) {
            return Ok(None);
        }
        let (early, next_chance) = Schedule(scene).early_check();
        outlook.upcoming.push(next_chance);
        Ok(Some(early))
    }

    async fn work(self: Arc<Self>, job: Job, has_slept: bool) {
        let now = self.app.clock.now();
        // What became due only now, such as the alert for a meeting just made, is not late.
        let due = if has_slept { job.due } else { job.due.max(now) };
        let outcome = async {
            match &job.routine {
                Routine::Plan => self.begin_day(),
                Routine::Brief => self.brief(&job.key, due, false).await?,
                Routine::Alert(meeting) => self.alert(&job.key, due, meeting)?,
                Routine::Debrief(meeting) => self.debrief(meeting)?,
                Routine::Journey(trip) => self.look_up_way(*trip.clone()).await?,
                Routine::Check => self.check(false).await?,
                Routine::Credentials => self.check_credentials().await?,
                Routine::Preview => self.preview(&job.key)?,
                Routine::Digest => self.digest(&job.key)?,
                Routine::Reading => self.suggest_reading(&job.key, false).await?,
                Routine::Review(period) => self.review(&job.key, *period, false).await?,
                Routine::Own(routine) => self.run_own(&job.key, routine, Some(job.due)).await?,
            }
            self.app.records.finish_job(&job.key, self.app.clock.now())
        };
        let outcome = outcome.await;
        if let Some(routine) = job.routine.built_in() {
            self.note_run(routine, now, "ran", &outcome);
        }
        match outcome {
            Ok(()) => tracing::debug!("{} is done", job.key),
            Err(failure) => tracing::error!("{} failed: {failure}", job.key),
        }
        self.running().remove(&job.key);
        self.app.stirred.notify_one();
    }

    pub(crate) fn note_run(&self, routine: BuiltIn, at: Timestamp, success: &str, outcome: &Result<()>) {
        let outcome = outcome.as_ref().map_or_else(failed, |()| success.to_owned());
        if let Err(failure) = self.app.records.add_run(routine.id(), &Run { at, session: None, outcome }) {
            tracing::error!("cannot record the run of {}: {failure}", routine.name());
        }
    }

    pub(crate) fn running(&self) -> std::sync::MutexGuard<'_, HashSet<String>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
