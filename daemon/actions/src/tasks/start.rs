//! Whoever asks for a task, it begins only with an approval.

use matins_domain::text::counted;
use matins_domain::{Failure, Label, Purpose, Result};
use matins_skills::Recipe;
use matins_store::{Payload, Task, TaskState};
use matins_workshop::{Origin, Sandbox};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RunCommand;
use super::tools::TOOLS;
use crate::change::Confirmation;
use crate::code::Repository;
use crate::gate::{self, Caller, Cleared, Proposal};
use crate::{Action, Effect};

pub(super) const LONGEST_REQUEST: usize = 20_000;

/// Hand work on a repository's code to a background task, which ends in a branch and a report.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct StartTask {
    /// What is to be done
    pub request: String,
    pub repository: Option<String>,
    /// coder, unless reviewer, tester, researcher or one of the owner's fits better
    pub recipe: Option<String>,
    /// The branch to start from, if not the one that is checked out
    pub from: Option<String>,
    #[schemars(extend("x-api-only" = true))]
    pub budget_usd: Option<f64>,
    /// Set for the approval, so that the task starts from what the owner was shown.
    #[schemars(extend("x-api-only" = true))]
    pub commit: Option<String>,
}

impl Action for StartTask {
    const NAME: &str = "task_start";
    const EFFECT: Effect = Effect::Outward;
    type Output = Confirmation;

    /// For the owner's own call, the answer's `name` is the id of the approval, which the task then takes.
    fn run(mut self, cleared: &Cleared) -> Result<Confirmation> {
        let Caller::Approved(approval) = cleared.context.caller else {
            let Proposal { shown, .. } = self.propose(cleared)?;
            let call = Payload { tool: Self::NAME.to_owned(), arguments: serde_json::json!(self) };
            let label = Label::from_iter([&cleared.label(), &cleared.origin()]);
            let id = gate::file_approval(cleared.app, None, vec![call], shown.clone(), label)?.id;
            cleared.app.pulse.beat();
            let text = format!("{shown}\n\nmatins approve {id} · matins deny {id}");
            return Ok(Confirmation { name: id.to_string(), text, undo: None });
        };
        let task = Task { id: approval.id, ..self.plan(cleared)? };
        cleared.app.records.add_task(&task)?;
        cleared.app.task_due.notify_one();
        Ok(cleared.confirm(task.id, format!("Started the task {} in {}.", task.id, task.repository), None))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        self.commit = None;
        self.budget_usd.take_if(|_| cleared.mandate().is_some());
        let Task { request, repository, from, base, recipe, tools, budget_usd, most_calls, .. } =
            self.plan(cleared)?;
        let commands = match Sandbox::find(&cleared.app.config.current().settings.task_sandbox) {
            _ if !tools.iter().any(|tool| tool == RunCommand::NAME) => "It runs no commands.".to_owned(),
            Some(sandbox) => format!("Its commands run in a sandbox ({}), with no network.", sandbox.name()),
            None => "There is no sandbox, so each command will need your approval.".to_owned(),
        };
        let shown = format!(
            "Start a task in {repository}, as {recipe}, from {from} ({base:.8}; committed work only).\n\
             Budget: ${budget_usd:.2} and {}. {commands} Nothing is pushed.\n\n{request}",
            counted(most_calls as usize, "model call"),
        );
        *self = Self {
            request,
            repository: Some(repository),
            recipe: Some(recipe),
            from: Some(from),
            budget_usd: Some(budget_usd),
            commit: Some(base),
        };
        Ok(Proposal::local(shown))
    }
}

impl StartTask {
    fn plan(&self, cleared: &Cleared) -> Result<Task> {
        let (app, scene, request) = (cleared.app, cleared.app.scene()?, self.request.trim());
        if request.is_empty() || request.len() > LONGEST_REQUEST {
            return Err(Failure::rephrase(format_args!(
                "say what is to be done, in at most {LONGEST_REQUEST} bytes"
            )));
        }
        let settings = &scene.config.settings;
        let budget_usd = budget(self.budget_usd, settings.task_usd)?;
        let repository = Repository::open(cleared, &scene, self.repository.as_deref())?;
        if !app.wiring.has(&scene.config, Purpose::Backend) {
            return Err(Failure::fix("a task needs a model").with_fix("Run `matins connect model`."));
        }
        let name = given(&self.recipe).unwrap_or(Recipe::USUAL).to_lowercase();
        let mut recipes = Recipe::all(&app.home.recipes(), &TOOLS);
        let Recipe { tools, tier, instructions, .. } = recipes.remove(&name).ok_or_else(|| {
            Failure::rephrase(format_args!("there is no recipe \"{name}\""))
                .with_fix(format_args!("Name one of {}.", recipes.into_keys().collect::<Vec<_>>().join(", ")))
        })??;
        let origin = Origin(repository.ask(cleared, async |code| code.folder())?);
        let start = origin.start(given(&self.commit).or(given(&self.from)))?;
        Ok(Task {
            id: cleared.id(),
            at: scene.moment.now,
            request: request.to_owned(),
            label: Label::from_iter([&cleared.origin(), &cleared.label()]),
            repository: repository.connection,
            origin: origin.0,
            from: given(&self.from).map_or(start.name, str::to_owned),
            base: start.commit,
            recipe: name,
            most_calls: settings.task_calls,
            state: TaskState::Queued,
            approval: None,
            has_news: false,
            idle_starts: 0,
            untold: None,
            summary: String::new(),
            branch: None,
            instructions,
            tools,
            tier,
            budget_usd,
        })
    }
}

/// A form sends the fields that were left empty.
fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

pub(super) fn budget(typed: Option<f64>, usual: f64) -> Result<f64> {
    let is_amount = typed.is_none_or(|usd| usd.is_finite() && usd > 0.0);
    is_amount
        .then_some(typed.unwrap_or(usual))
        .ok_or_else(|| Failure::rephrase("a budget is an amount above 0"))
}
