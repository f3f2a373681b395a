//! What the owner can do to a task.

use std::time::{Duration, Instant};

use matins_domain::{Failure, Id, Result};
use matins_store::{Actor, Stage, Task, TaskState, TaskStep};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Claim;
use super::start::{LONGEST_REQUEST, budget};
use crate::change::Confirmation;
use crate::gate::Cleared;
use crate::{Action, App, Effect};

const PATIENCE: Duration = Duration::from_secs(20);

/// Tells a task something before its next step. One that has ended goes on, with a new budget.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SteerTask {
    pub id: String,
    #[serde(default)]
    pub text: String,
    /// What it may spend from now on.
    pub budget_usd: Option<f64>,
}

impl Action for SteerTask {
    const NAME: &str = "task_steer";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, task, text) = (cleared.app, cleared.task(Some(&self.id))?, self.text.trim());
        let (id, settings) = (task.id, &app.config.current().settings);
        if text.len() > LONGEST_REQUEST {
            return Err(Failure::rephrase(format_args!("a message has at most {LONGEST_REQUEST} bytes")));
        }
        let can_resume = matches!(task.state, TaskState::Stopped | TaskState::Cancelled);
        if text.is_empty() && !can_resume && self.budget_usd.is_none() {
            return Err(Failure::rephrase(format_args!(
                "the task {id} is {}, so say what it is to do",
                task.state.name()
            )));
        }
        let (usd, consumed) =
            (budget(self.budget_usd, settings.task_usd)?, app.records.consumed_by(&task.occasion())?);
        if !text.is_empty() {
            app.add_task_step(id, &TaskStep::new(Actor::Owner, "", Value::Null, text.to_owned()))?;
        }
        let mut has_ended = false;
        app.change_task(id, |task| {
            (has_ended, task.has_news) = (task.state.has_ended(), true);
            if has_ended || self.budget_usd.is_some() {
                task.budget_usd = consumed.usd.unwrap_or_default() + usd;
                task.most_calls = consumed.calls + settings.task_calls;
            }
            if has_ended {
                (task.state, task.idle_starts, task.summary) = (TaskState::Queued, 0, String::new());
            }
        })?;
        app.task_due.notify_one();
        let text = match has_ended {
            true => format!("The task {id} goes on, with up to ${usd:.2} more."),
            false => format!("The task {id} will have that before its next step."),
        };
        Ok(cleared.confirm(id, text, None))
    }
}

/// Stops a task at once. What it has changed so far becomes its branch.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CancelTask {
    pub id: String,
}

impl Action for CancelTask {
    const NAME: &str = "task_cancel";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let Task { id, state, .. } = cleared.task(Some(&self.id))?;
        if state.has_ended() {
            return Err(Failure::fix(format_args!("the task {id} is {} already", state.name())));
        }
        halt(cleared.app, id, TaskState::Cancelled, String::new())?.deliver(None)?;
        Ok(cleared.confirm(id, format!("Cancelled the task {id}.{}", where_it_is(cleared.app, id)?), None))
    }
}

/// Stops a task, and takes its files and its branch back to how they were after a step.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RewindTask {
    pub id: String,
    /// 0 is the start.
    pub step: u32,
}

impl Action for RewindTask {
    const NAME: &str = "task_rewind";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, id, step) = (cleared.app, cleared.task(Some(&self.id))?.id, self.step);
        let first = app.records.task_steps(id, step.saturating_sub(1))?.into_iter().next();
        if step > 0 && first.is_none_or(|first| first.is_rewound) {
            return Err(Failure::rephrase(format_args!(
                "the task {id} has no step {step} that still stands"
            )));
        }
        let claim = halt(app, id, TaskState::Stopped, format!("It was rewound to step {step}."))?;
        app.records.rewind_task(id, step)?;
        claim.deliver(None)?;
        let text = format!(
            "Rewound the task {id} to step {step}.{} Steer or resume it to go on.",
            where_it_is(app, id)?
        );
        Ok(cleared.confirm(id, text, None))
    }
}

/// Waits until whoever works on it has noticed.
fn halt(app: &App, id: Id, state: TaskState, why: String) -> Result<Claim<'_>> {
    let task = app.change_task(id, |task| (task.state, task.summary) = (state, why))?;
    task.approval.map(|asked| app.records.move_approval(asked, Stage::Pending, Stage::Denied)).transpose()?;
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(claim) = app.claim_task(id) {
            return app.change_task(id, |task| task.approval = None).map(|_| claim);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Err(Failure::wait(format_args!("the task {id} is still stopping")))
}

fn where_it_is(app: &App, id: Id) -> Result<String> {
    Ok(app
        .task(id)?
        .branch
        .map(|(name, _)| format!(" Its work is on the branch {name}."))
        .unwrap_or_default())
}
