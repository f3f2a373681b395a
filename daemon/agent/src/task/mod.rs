//! The sessions of a task in a repository. They are told nothing of the owner, and have no tool but the task's.

mod briefing;

use std::sync::Arc;
use std::time::Duration;

use matins_actions::tasks::{AskHelper, READING_TOOLS, RunCommand};
use matins_actions::{ACTIONS, Action, App, Occasion, Tally};
use matins_attention::{Evidence, Scene};
use matins_config::Work;
use matins_domain::{Failure, Id, Result, ToolCall, ToolResult, Turn};
use matins_store::{Actor, Approval, Outgoing, Stage, Task, TaskState, TaskStep};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::Agent;
use crate::budget::Allowance;
use crate::model::Model;
use crate::process::{HELPER, Process, TASK};
use crate::session::Session;

const PATIENCE: Duration = Duration::from_secs(600);
const GLANCE: Duration = Duration::from_millis(100);
const LARGEST_TRANSCRIPT: usize = 100_000;

impl Agent {
    /// The model's report, or `None` if the owner has called the task off. Its worktree is open.
    pub async fn work_on(&self, id: Id) -> Result<Option<String>> {
        let (app, mut parent) = (&self.app, None);
        if let Some(asked) = app.task(id)?.approval {
            wait_for_owner(app, id, asked).await?;
        }
        while app.wants_task(id) {
            let task = app.change_task(id, |task| task.has_news = false)?;
            let scene = scene_of(app, &task)?;
            let model = self.model_on(&scene, &task, &TASK, Actor::Model)?;
            let mut session =
                model.begin_with(&task, &task.instructions, &briefing::of(app, &task)?, parent)?;
            let report = tokio::select! {
                biased;
                report = session.work_on(&task) => report,
                () = called_off(app, id) => Ok(None),
            };
            parent = Some(session.mandate.session);
            session.end();
            if let Some(report) = report? {
                return Ok(Some(report));
            }
        }
        Ok(None)
    }

    fn model_on<'a>(
        &'a self,
        scene: &'a Scene,
        task: &Task,
        process: &'static Process,
        actor: Actor,
    ) -> Result<Model<'a>> {
        let mut model = self.model(scene, process)?;
        let is_allowed = |name: &&str| {
            task.tools.iter().any(|tool| tool == name)
                && (actor == Actor::Model || READING_TOOLS.contains(name))
        };
        model.terms.tools = ACTIONS.iter().map(|action| action.name).filter(is_allowed).collect();
        model.terms.task = Some((task.id, actor));
        model.terms.occasion = Some(Occasion::new(task.occasion(), task.at));
        model.allowance = Some(Allowance { usd: task.budget_usd, calls: task.most_calls });
        let refusal = || Failure::fix("it draws on a local-only source, and the model is not local");
        model.may_see(&task.label).then_some(model).ok_or_else(refusal)
    }
}

/// A recipe's tier gives way to a connection that the owner has named for tasks.
fn scene_of<'a>(app: &'a App, task: &Task) -> Result<Scene<'a>> {
    let mut scene = app.scene()?;
    let is_plain = scene.config.settings.models.plain_tier(Work::Process(TASK.name)).is_some();
    if let Some(tier) = task.tier.filter(|_| is_plain) {
        scene.config = Arc::new(scene.config.rerouted(TASK.name, tier.name())?);
    }
    Ok(scene)
}

/// A task that waits is ended by `wait_for_owner`, once no command of its is running.
async fn called_off(app: &App, id: Id) {
    let mut beats = app.pulse.listen();
    while app.task(id).is_ok_and(|task| task.state == TaskState::Running || task.approval.is_some()) {
        let _ = tokio::time::timeout(GLANCE, beats.changed()).await;
    }
}

/// An approved command is run by whoever approves it. Gives what came of it.
async fn wait_for_owner(app: &App, id: Id, asked: Id) -> Result<String> {
    let moved =
        |from, to| move |task: &mut Task| task.state = if task.state == from { to } else { task.state };
    app.change_task(id, moved(TaskState::Running, TaskState::Waiting))?;
    let is_open = |it: &Approval| {
        it.stage == Stage::Running || (it.stage == Stage::Pending && it.expires > app.clock.now())
    };
    let mut approval = app.records.approval(asked)?;
    while approval.as_ref().is_some_and(is_open) {
        if !app.wants_task(id) {
            app.records.move_approval(asked, Stage::Pending, Stage::Denied)?;
        }
        sleep(GLANCE * 3).await;
        approval = app.records.approval(asked)?;
    }
    app.change_task(id, |task| {
        task.approval = None;
        moved(TaskState::Waiting, TaskState::Running)(task);
    })?;
    let Some(Approval { stage, calls, .. }) = approval else { return Ok(String::new()) };
    let result = match stage {
        Stage::Pending => return Err(Failure::fix("its command was not approved within a day")),
        Stage::Denied => "The owner did not allow this command.",
        Stage::Unknown => "It was cut short, and what it changed here was taken back.",
        _ => {
            let latest =
                app.records.task_steps(id, 0)?.into_iter().rfind(|step| step.tool == RunCommand::NAME);
            return Ok(latest.map(|step| step.result).unwrap_or_default());
        }
    };
    let arguments = calls.into_iter().next().map(|call| call.arguments).unwrap_or_default();
    app.add_task_step(id, &TaskStep::new(Actor::Model, RunCommand::NAME, arguments, result.to_owned()))?;
    Ok(result.to_owned())
}

impl<'a> Model<'a> {
    fn begin_with(
        &'a self,
        task: &Task,
        instructions: &str,
        words: &str,
        parent: Option<i64>,
    ) -> Result<Session<'a>> {
        let mut request = self.bare_prefix(instructions);
        request.turns.push(Turn::User(self.mask(words)));
        self.begin(request, Tally::having_seen(task.label.clone().into()), parent)
    }
}

impl Session<'_> {
    /// Without a report, it is time for another session, if the task is still wanted.
    async fn work_on(&mut self, task: &Task) -> Result<Option<String>> {
        let app = &self.model.agent.app;
        let is_current = || app.task(task.id).map(|now| now.state == TaskState::Running && !now.has_news);
        let size = |turns: &[Turn]| json!(turns).to_string().len();
        // However long the briefing is, or the next session would begin with the same one.
        let largest = LARGEST_TRANSCRIPT.max(size(&self.request.turns) + LARGEST_TRANSCRIPT / 2);
        while is_current()? && size(&self.request.turns) < largest {
            let said = self.ask(Instant::now() + PATIENCE, None).await?;
            // What it has decided on does not know of what the owner has said since.
            if !is_current()? {
                break;
            }
            let words = Evidence::new(
                json!(self.request.turns.split_last().map(|(_, given)| given)).to_string(),
                true,
            );
            let words = words.vet_words(said.text.trim());
            if !words.is_empty() {
                app.add_task_step(task.id, &TaskStep::new(Actor::Model, "", Value::Null, words.clone()))?;
            }
            if said.calls.is_empty() && said.is_cut {
                self.append(vec![Turn::User("You were cut off. Go on, in smaller steps.".to_owned())])?;
                continue;
            }
            if said.calls.is_empty() {
                return Ok(Some(words));
            }
            let mut results = Vec::new();
            for call in &said.calls {
                if !is_current()? {
                    return Ok(None);
                }
                results.push(self.take_step(task, call).await?);
            }
            self.append(vec![Turn::ToolResults(results)])?;
        }
        Ok(None)
    }

    async fn take_step(&mut self, task: &Task, call: &ToolCall) -> Result<ToolResult> {
        let (app, result) = (&self.model.agent.app, self.use_tool(call));
        // The limits of a turn hold for each step.
        let seen = self.mandate.tally().seen.clone();
        let Tally { question, approvals, .. } =
            std::mem::replace(&mut *self.mandate.tally(), Tally::having_seen(seen));
        let outcome = match (question, approvals.first()) {
            (Some(question), _) => {
                let answer =
                    self.ask_helper(task, &question).await.unwrap_or_else(|it| format!("Failed: {it}"));
                let step =
                    TaskStep::new(Actor::Model, AskHelper::NAME, json!({ "question": question }), answer);
                app.add_task_step(task.id, &step).map(|()| step.result)?
            }
            (_, Some(approval)) => {
                app.change_task(task.id, |task| task.approval = Some(approval.id))?;
                app.records.enqueue(&Outgoing { asked: true, ..app.ask_for(&app.scene()?, approval) })?;
                app.stirred.notify_one();
                wait_for_owner(app, task.id, approval.id).await?
            }
            _ => return Ok(result),
        };
        Ok(ToolResult { text: self.model.tool_result(outcome.into()), ..result })
    }

    async fn ask_helper(&self, task: &Task, question: &str) -> Result<String> {
        let model = self.model.agent.model_on(self.model.scene, task, &HELPER, Actor::Helper)?;
        let session = model.begin_with(task, "", question, Some(self.mandate.session))?;
        let answer = session.work_through(PATIENCE, |_| false).await?.text;
        Ok(if answer.trim().is_empty() { "The helper ran out of steps.".to_owned() } else { answer })
    }
}
