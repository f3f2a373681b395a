//! Tasks, their steps and their recipes, as the owner sees them.

use std::fmt;

use matins_attention::Scene;
use matins_domain::text::{counted, one_line};
use matins_domain::{Id, Result, Tier};
use matins_skills::Recipe;
use matins_store::{Actor, Consumed, Task, TaskState, TaskStep};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tools::TOOLS;
use crate::gate::Cleared;
use crate::{Action, Effect};

const MOST_LISTED: [usize; 2] = [100, 5];

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedTask {
    pub id: Id,
    pub time: String,
    pub state: TaskState,
    pub repository: String,
    pub from: String,
    pub recipe: String,
    pub request: String,
    /// Its report, or why it has stopped.
    pub summary: String,
    pub branch: Option<String>,
    /// That which it waits for.
    pub approval: Option<Id>,
    pub budget_usd: f64,
    pub usage: Consumed,
}

impl ListedTask {
    pub fn of(scene: &Scene, task: Task) -> Result<Self> {
        Ok(Self {
            usage: scene.records.consumed_by(&task.occasion())?,
            id: task.id,
            time: scene.moment.stamp(task.at),
            state: task.state,
            repository: task.repository,
            from: task.from,
            recipe: task.recipe,
            request: task.request,
            summary: task.summary,
            branch: task.branch.map(|(name, _)| name),
            approval: task.approval,
            budget_usd: task.budget_usd,
        })
    }

    /// "12 calls, $0.08 of $1.00".
    pub fn cost(&self) -> String {
        let usd = self.usage.usd.map(|usd| format!(", ${usd:.2} of ${:.2}", self.budget_usd));
        counted(self.usage.calls as usize, "call") + &usd.unwrap_or_default()
    }

    /// How it stands, with its report and its branch.
    pub fn in_full(&self) -> String {
        let Self { id, repository, summary, .. } = self;
        let parts = [
            Some(format!("The task {id} in {repository} is {} ({}).", self.state.name(), self.cost())),
            Some(summary.clone()).filter(|summary| !summary.is_empty()),
            self.branch.as_ref().map(|branch| format!("Branch: {branch}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }
}

impl fmt::Display for ListedTask {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, state, repository, request, .. } = self;
        write!(formatter, "{id}  {} · {repository} · {}", state.name(), one_line(request, 70))
    }
}

/// List the latest background tasks in repositories, with their states and reports.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Tasks {}

impl Action for Tasks {
    const NAME: &str = "task_list";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<ListedTask>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let (scene, [for_owner, for_model]) = (cleared.app.scene()?, MOST_LISTED);
        let visible = scene.records.tasks()?.into_iter().filter(|task| cleared.shows(&scene, &task.label));
        let most = if cleared.mandate().is_some() { for_model } else { for_owner };
        visible.take(most).map(|task| ListedTask::of(&scene, task)).collect()
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ShownTask {
    #[serde(flatten)]
    pub task: ListedTask,
    pub steps: Vec<TaskStep>,
}

/// A task and its steps.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ShowTask {
    /// Without it, the latest.
    pub id: Option<String>,
    /// Only the steps after this one.
    #[serde(default)]
    pub after: u32,
}

impl Action for ShowTask {
    const NAME: &str = "task_show";
    const EFFECT: Effect = Effect::Read;
    type Output = ShownTask;

    fn run(self, cleared: &Cleared) -> Result<ShownTask> {
        let task = ListedTask::of(&cleared.app.scene()?, cleared.task(self.id.as_deref())?)?;
        Ok(ShownTask { steps: cleared.app.records.task_steps(task.id, self.after)?, task })
    }
}

/// On one line, with a star if it changed a file.
pub fn step_in_words(step: &TaskStep) -> String {
    let subject =
        ["command", "pattern", "question", "path"].iter().find_map(|name| step.arguments[name].as_str());
    let first = step.result.lines().next().unwrap_or_default();
    let words = match (step.actor, step.tool.as_str(), one_line(subject.unwrap_or_default(), 100)) {
        (Actor::Owner, ..) => format!("You: {}", one_line(&step.result, 100)),
        (_, "", _) => one_line(&step.result, 100),
        (_, tool, subject) if step.arguments["command"].is_string() || first.starts_with("Failed: ") => {
            format!("{tool} {subject} → {}", one_line(first, 80))
        }
        (_, tool, subject) => format!("{tool} {subject}"),
    };
    let mark = |applies: bool, mark| if applies { mark } else { "" };
    let (helper, star) =
        (mark(step.actor == Actor::Helper, "(helper) "), mark(step.checkpoint.is_some(), " *"));
    format!("{}. {}{helper}{}{star}", step.number, mark(step.is_rewound, "(rewound) "), words.trim_end())
}

/// What a task has changed so far, as a patch.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TaskDiff {
    pub id: Option<String>,
}

impl Action for TaskDiff {
    const NAME: &str = "task_diff";
    const EFFECT: Effect = Effect::Read;
    type Output = String;

    fn run(self, cleared: &Cleared) -> Result<String> {
        let task = cleared.task(self.id.as_deref())?;
        let tip = cleared.app.records.task_tip(&task)?;
        if tip == task.base { Ok(String::new()) } else { cleared.app.worktree(&task).diff(&task.base, &tip) }
    }
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct ListedRecipe {
    pub name: String,
    pub description: String,
    pub tools: Vec<String>,
    pub tier: Option<Tier>,
    /// Why it cannot be used.
    pub problem: Option<String>,
}

/// The recipes for tasks.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Recipes {}

impl Action for Recipes {
    const NAME: &str = "task_recipes";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<ListedRecipe>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let listed = |(name, recipe): (String, Result<Recipe>)| match recipe {
            Ok(Recipe { description, tools, tier, .. }) => {
                ListedRecipe { name, description, tools, tier, problem: None }
            }
            Err(failure) => ListedRecipe { name, problem: Some(failure.cause), ..ListedRecipe::default() },
        };
        Ok(Recipe::all(&cleared.app.home.recipes(), &TOOLS).into_iter().map(listed).collect())
    }
}
