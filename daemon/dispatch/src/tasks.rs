//! Runs the tasks that are due, each on a thread of its own, and tells the owner how they end.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use matins_actions::tasks::{Claim, ListedTask};
use matins_domain::{Failure, HookEvent, Id, Label, Remedy, Result};
use matins_store::{Task, TaskState};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::Dispatcher;
use crate::wording::{paragraphs, warning};

/// Those that wait for an approval count too.
const MOST_AT_ONCE: usize = 2;
/// A task that was in work at so many crashes, with no step between, may be their cause.
const MOST_IDLE_STARTS: u32 = 5;
/// After a model has failed in a way that may pass.
const RETRIES: [u64; 3] = [2, 20, 120];
const GLANCE: Duration = Duration::from_millis(100);
/// Keeps a task that cannot even be recorded, as on a full disk, from being taken up without end.
const AFTER_A_FAULT: Duration = Duration::from_secs(60);

impl Dispatcher {
    /// Returns when no task is due or at work. Unless someone `can_approve` while this process holds the
    /// home, it also returns once all that are left wait for an approval.
    pub async fn finish_tasks(self: &Arc<Self>, can_approve: bool) -> Result<()> {
        let (mut running, mut threads) = (Vec::new(), FuturesUnordered::new());
        let parking = tokio::sync::watch::Sender::new(());
        loop {
            let mut due = self.app.tasks_due()?;
            due.retain(|id| !running.contains(id));
            for id in due.into_iter().take(MOST_AT_ONCE - running.len()) {
                let dispatcher = self.clone();
                let mut parked = parking.subscribe();
                let work = move || {
                    let until_parked = async {
                        tokio::select! {
                            outcome = dispatcher.run_task(id) => outcome,
                            _ = parked.changed() => Ok(()),
                        }
                    };
                    matins_actions::block_on(until_parked).flatten()
                };
                running.push(id);
                threads.push(async move { (id, tokio::task::spawn_blocking(work).await) });
            }
            tokio::select! {
                ended = threads.next() => {
                    let Some((id, outcome)) = ended else { return Ok(()) };
                    if !matches!(outcome, Ok(Ok(()))) {
                        tracing::error!("the task {id} broke off: {outcome:?}");
                        sleep(AFTER_A_FAULT).await;
                    }
                    running.retain(|known| *known != id);
                }
                () = self.app.task_due.notified() => {}
                () = sleep(GLANCE), if !can_approve => {
                    let waiting = self.app.records.pending_approvals(self.app.clock.now())?;
                    let waits = |task: Task| task.state == TaskState::Waiting && waiting.iter().any(|it| Some(it.id) == task.approval);
                    if running.iter().all(|id| self.app.task(*id).is_ok_and(waits)) {
                        drop(parking);
                        threads.count().await;
                        return Ok(());
                    }
                }
            }
        }
    }

    pub(crate) async fn keep_running_tasks(self: &Arc<Self>) {
        loop {
            self.finish_tasks(true)
                .await
                .unwrap_or_else(|failure| tracing::error!("cannot run tasks: {failure}"));
            self.app.task_due.notified().await;
        }
    }

    async fn run_task(&self, id: Id) -> Result<()> {
        let app = &self.app;
        let Some(claim) = app.claim_task(id) else { return Ok(()) };
        self.tell_if_ended(app.task(id)?)?;
        let task = app.change_task(id, |task| {
            if !task.state.has_ended() {
                task.has_news = false;
                task.state = TaskState::Running;
                task.idle_starts += u32::from(task.approval.is_none());
            }
        })?;
        if task.state.has_ended() {
            return Ok(());
        }
        let outcome = self.work_on(&claim, &task).await;
        let Some(outcome) = outcome.transpose().filter(|_| app.wants_task(id)) else { return Ok(()) };
        let delivered = claim.deliver(outcome.as_deref().ok());
        let (state, summary) = match (outcome, &delivered) {
            (Ok(report), Ok(_)) => (TaskState::Done, report),
            (Ok(report), Err(failure)) => (TaskState::Stopped, paragraphs(&[report, warning(failure)])),
            (Err(failure), _) => (TaskState::Stopped, warning(&failure)),
        };
        let untold = Some(delivered.unwrap_or_default());
        let task = app.change_task(id, |task| match task.state {
            TaskState::Running if task.has_news => task.state = TaskState::Queued,
            TaskState::Running => (task.state, task.summary, task.untold) = (state, summary, untold),
            _ => {}
        })?;
        self.tell_if_ended(task)?;
        app.rest();
        Ok(())
    }

    async fn work_on(&self, claim: &Claim<'_>, task: &Task) -> Result<Option<String>> {
        let agent = self.agent.as_ref().ok_or_else(|| Failure::fix("no model is connected"))?;
        if task.idle_starts > MOST_IDLE_STARTS {
            return Err(Failure::fix("Matins has ended several times while it was at this step"));
        }
        claim.open()?;
        let (mut failures, mut steps) = (0, 0);
        loop {
            let failure = match agent.work_on(task.id).await {
                Err(failure) if failure.remedy == Remedy::Wait => failure,
                outcome => return outcome,
            };
            let has_moved =
                std::mem::replace(&mut steps, self.app.records.task_steps(task.id, 0)?.len()) < steps;
            failures = if has_moved { 1 } else { failures + 1 };
            let until = Instant::now() + Duration::from_secs(*RETRIES.get(failures - 1).ok_or(failure)?);
            while Instant::now() < until && self.app.wants_task(task.id) {
                sleep(GLANCE).await;
            }
        }
    }

    /// A crash between its two steps has the owner told twice, rather than never.
    fn tell_if_ended(&self, mut task: Task) -> Result<()> {
        let (id, Some(changes)) = (task.id, task.untold.take()) else { return Ok(()) };
        if task.state.has_ended() {
            self.tell_of_task(task, changes)?;
        }
        self.app.change_task(id, |task| task.untold = None).map(drop)
    }

    fn tell_of_task(&self, task: Task, changes: String) -> Result<()> {
        let label = Label { outside: true, ..task.label.clone() };
        let listed = ListedTask::of(&self.app.scene()?, task)?;
        let ListedTask { id, state, repository, branch, summary, usage, .. } = &listed;
        let commands = [
            (!changes.is_empty()).then(|| format!("/task diff {id}")),
            (*state == TaskState::Stopped).then(|| format!("/task resume {id}")),
        ];
        let commands = commands.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        let occasion = format!("task {id} {} {}", usage.calls, self.app.clock.now());
        self.tell_outcome(&occasion, paragraphs(&[listed.in_full(), changes, commands]), label.clone())?;
        let details = json!({ "task": id, "state": state, "repository": repository, "branch": branch, "text": summary });
        self.app.tell_hooks(HookEvent::TaskEnded, &label, details);
        Ok(())
    }
}
