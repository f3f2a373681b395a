//! `matins task`.

use std::io::{IsTerminal, Write, stdout};
use std::time::Duration;

use matins_actions::App;
use matins_actions::change::{Approve, Deny};
use matins_actions::tasks::{
    CancelTask, Recipes, RewindTask, ShowTask, ShownTask, StartTask, SteerTask, TaskDiff, TaskState, Tasks,
    step_in_words,
};
use matins_domain::{Failure, Result};

use super::Shell;
use crate::cli::tasks::{StartTaskArgs, TaskArgs, TaskCommand};
use crate::executor::Executor;
use crate::output;

const GLANCE: Duration = Duration::from_millis(100);

pub async fn run(shell: &Shell, TaskArgs { command, start }: TaskArgs) -> Result<()> {
    let (app, output) = (shell.reading().await?, shell.output);
    let owner = app.as_owner();
    let steer = async |steering| shell.change_and_work(&app, steering).await;
    match command.unwrap_or(if start.request.is_empty() {
        TaskCommand::List
    } else {
        TaskCommand::Start(start)
    }) {
        TaskCommand::Start(arguments) => ask_for(shell, &app, arguments).await?,
        TaskCommand::List => output.list(&owner.perform(Tasks {})?, "There is no task.", ToString::to_string),
        TaskCommand::Show { id } => output.show(&owner.perform(ShowTask { id, after: 0 })?, |shown| {
            let steps: Vec<String> = shown.steps.iter().map(step_in_words).collect();
            format!("{}\n\n{}\n\n{}", shown.task.request, steps.join("\n"), shown.task.in_full())
        }),
        TaskCommand::Watch { id } => {
            let id = owner.perform(ShowTask { id, after: u32::MAX })?.task.id.to_string();
            let shown = follow(&app, &Executor::find(&shell.home).await?, &id, 0).await?;
            output.show(&shown.task, |task| format!("\n{}", task.in_full()));
            if shown.task.state != TaskState::Done {
                return Err(Failure::fix(format_args!("the task is {}", shown.task.state.name())));
            }
        }
        TaskCommand::Diff { id } if output.json || stdout().is_terminal() => {
            output.show(&owner.perform(TaskDiff { id })?, Clone::clone)
        }
        // Byte for byte, since it may be applied.
        TaskCommand::Diff { id } => {
            let task = app.task(owner.perform(ShowTask { id, after: u32::MAX })?.task.id)?;
            let tip = app.records.task_tip(&task)?;
            if tip != task.base {
                let _ = stdout().write_all(&app.worktree(&task).patch(&task.base, &tip)?);
            }
        }
        TaskCommand::Steer { id, text } => {
            steer(SteerTask { id, text: text.join(" "), budget_usd: None }).await?
        }
        TaskCommand::Resume { id, budget } => {
            steer(SteerTask { id, text: String::new(), budget_usd: budget }).await?
        }
        TaskCommand::Cancel { id } => shell.change(CancelTask { id }).await?,
        TaskCommand::Rewind { id, step } => shell.change(RewindTask { id, step }).await?,
        TaskCommand::Recipes => output.list(&owner.perform(Recipes {})?, "", |recipe| {
            format!("{}: {}", recipe.name, recipe.problem.as_ref().unwrap_or(&recipe.description))
        }),
    }
    Ok(())
}

async fn ask_for(shell: &Shell, app: &App, arguments: StartTaskArgs) -> Result<()> {
    let StartTaskArgs { request, repository, recipe, from, budget: budget_usd, yes } = arguments;
    let repository = repository.or_else(|| repository_here(shell));
    let start = StartTask { request: request.join(" "), repository, recipe, from, budget_usd, commit: None };
    let asked = Executor::find(&shell.home).await?.perform(start).await?;
    let (id, shown) =
        (Some(asked.name.clone()), app.records.approval(asked.name.parse()?)?.map(|it| it.shown));
    match if yes { Some(true) } else { output::asks(&format!("{}\n\nStart it?", shown.unwrap_or_default())) }
    {
        Some(true) => shell.change_and_work(app, Approve { id }).await?,
        Some(false) => shell.change(Deny { id }).await?,
        None => shell.output.show(&asked, |asked| asked.text.clone()),
    }
    Ok(())
}

fn repository_here(shell: &Shell) -> Option<String> {
    let (here, all) =
        (std::env::current_dir().ok()?, shell.config.connections.iter().map(|known| &known.connection));
    let around =
        all.filter(|it| it.kind == "git" && it.setting("target").is_some_and(|root| here.starts_with(root)));
    around.max_by_key(|it| it.setting("target").map(str::len)).map(|it| it.name.clone())
}

impl Shell {
    async fn change_and_work(
        &self,
        app: &App,
        action: impl matins_actions::Action<Output = super::Confirmation>,
    ) -> Result<()> {
        let executor = Executor::find(&self.home).await?;
        self.output.show(&executor.perform(action).await?, |confirmation| confirmation.text.clone());
        work_without_daemon(app, &executor).await
    }
}

/// With no daemon to take them, the tasks that are due run in this command.
pub async fn work_without_daemon(app: &App, executor: &Executor) -> Result<()> {
    let Executor::Here { dispatcher, .. } = executor else { return Ok(()) };
    for id in dispatcher.app.tasks_due()? {
        output::remark(&format!(
            "Matins is not running, so the task {id} runs here. Ctrl-C leaves it for `matins start`."
        ));
        let seen = app.records.task_steps(id, 0)?.len() as u32;
        output::remark(&format!("\n{}", follow(app, executor, &id.to_string(), seen).await?.task.in_full()));
    }
    Ok(())
}

/// Prints its steps as they come, and on a terminal asks about each command that needs approval.
async fn follow(app: &App, executor: &Executor, id: &str, mut seen: u32) -> Result<ShownTask> {
    let (mut asked, mut is_idle) = (None, false);
    let mut working = std::pin::pin!(async {
        match executor {
            Executor::Here { dispatcher, .. } => dispatcher.finish_tasks(output::is_attended()).await,
            Executor::Daemon(_) => std::future::pending().await,
        }
    });
    loop {
        let shown = app.as_owner().perform(ShowTask { id: Some(id.to_owned()), after: seen })?;
        shown.steps.iter().for_each(|step| output::remark(&step_in_words(step)));
        seen += shown.steps.len() as u32;
        let waiting = app.records.pending_approvals(app.clock.now())?;
        if let Some(approval) =
            waiting.iter().find(|it| Some(it.id) == shown.task.approval && asked != Some(it.id))
        {
            let id = Some(asked.insert(approval.id).to_string());
            match output::asks(&format!("{}\nRun it?", approval.shown)) {
                Some(true) => drop(executor.perform(Approve { id }).await?),
                Some(false) => drop(executor.perform(Deny { id }).await?),
                None => output::remark(&format!(
                    "{}\nmatins approve {1} · matins deny {1}",
                    approval.shown, approval.id
                )),
            }
        }
        if is_idle || (shown.task.state.has_ended() && matches!(executor, Executor::Daemon(_))) {
            return Ok(shown);
        }
        is_idle = tokio::time::timeout(GLANCE, &mut working).await.ok().transpose()?.is_some();
    }
}
