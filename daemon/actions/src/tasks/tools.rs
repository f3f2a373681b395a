//! The only file and shell tools. Each call is a step of a task, with a checkpoint if it changed a file.

use std::path::PathBuf;
use std::time::Duration;

use matins_domain::text::{MASKED, one_line};
use matins_domain::{Failure, Id, Result};
use matins_store::{Actor, Task, TaskStep};
use matins_workshop::{Checkpoint, Job, Origin, Sandbox, Worktree};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::gate::{self, Cleared, Proposal};
use crate::outward::wait_for;
use crate::{Action, Effect, Mandate};

/// All that a helper has.
pub const READING_TOOLS: [&str; 3] = [ReadFile::NAME, ListFiles::NAME, SearchFiles::NAME];
pub(super) const TOOLS: [&str; 7] = [
    ReadFile::NAME,
    ListFiles::NAME,
    SearchFiles::NAME,
    EditFile::NAME,
    WriteFile::NAME,
    RunCommand::NAME,
    AskHelper::NAME,
];
const USUAL_SECONDS: u64 = 300;
const MOST_SECONDS: u64 = 1800;

struct Bench {
    task: Task,
    actor: Actor,
    worktree: Worktree,
}

impl Bench {
    /// `approved` is the task that an approval names. A session's own goes first.
    fn of(cleared: &Cleared, tool: &str, approved: Option<Id>) -> Result<Self> {
        let assigned = cleared.mandate().map_or(approved.map(|id| (id, Actor::Model)), |it| it.terms.task);
        let (id, actor) = assigned.ok_or_else(|| gate::unknown(tool))?;
        if !cleared.app.wants_task(id) {
            return Err(Failure::fix(format_args!("the task {id} is not running")));
        }
        let task = cleared.app.task(id)?;
        cleared.quotes(&task.label);
        Ok(Self { worktree: cleared.app.worktree(&task), task, actor })
    }

    /// A failure is a step too.
    fn record<A: Action>(&self, cleared: &Cleared, call: &A, mut outcome: Result<String>) -> Result<String> {
        let mut step = TaskStep::new(self.actor, A::NAME, call.audited(), String::new());
        if let (Ok(result), false) = (&mut outcome, READING_TOOLS.contains(&A::NAME)) {
            match self.keep_changes(A::NAME) {
                Ok(checkpoint) => {
                    result.push_str(&remarks(&checkpoint));
                    step.checkpoint = checkpoint.commit;
                }
                Err(failure) => outcome = self.worktree.discard_changes().and(Err(failure)),
            }
        }
        step.result = outcome.clone().unwrap_or_else(|failure| format!("Failed: {failure}"));
        cleared.app.add_task_step(self.task.id, &step).and(outcome)
    }

    /// What a command changes counts only where the recipe allows editing.
    fn keep_changes(&self, tool: &str) -> Result<Checkpoint> {
        match self.task.tools.iter().any(|tool| [EditFile::NAME, WriteFile::NAME].contains(&tool.as_str())) {
            true => self.worktree.checkpoint(tool),
            false => self.worktree.discard_changes().map(|()| Checkpoint::default()),
        }
    }
}

fn remarks(Checkpoint { guarded, too_large, .. }: &Checkpoint) -> String {
    let remark = |paths: &[String], words: &str| match paths {
        [] => String::new(),
        _ => format!("\n[{words}: {}]", one_line(&paths.join(", "), 300)),
    };
    remark(guarded, "All changes of this step were taken back, as no task changes git's hooks or settings")
        + &remark(too_large, "Removed, for being over 10 MB and not ignored by git")
}

fn step<A: Action>(
    cleared: &Cleared,
    call: &A,
    work: impl FnOnce(&Worktree) -> Result<String>,
) -> Result<String> {
    let bench = Bench::of(cleared, A::NAME, None)?;
    bench.record(cleared, call, work(&bench.worktree))
}

/// The placeholder must not take the place of the secret that it stands for.
fn refuse_masked(worktree: &Worktree, path: &str, text: &str) -> Result<()> {
    let is_placeholder = text.contains(MASKED) && !worktree.text(path).is_ok_and(|old| old.contains(MASKED));
    let refusal = || Failure::rephrase(format_args!("{MASKED} hides a secret, so edit around it"));
    (!is_placeholder).then_some(()).ok_or_else(refusal)
}

/// Read a text file, with line numbers.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ReadFile {
    pub path: String,
    /// The first line to show
    pub from: Option<usize>,
}

impl Action for ReadFile {
    const NAME: &str = "read_file";
    const EFFECT: Effect = Effect::InTask;
    type Output = String;

    fn run(self, cleared: &Cleared) -> Result<String> {
        step(cleared, &self, |worktree| worktree.read(&self.path, self.from.unwrap_or(1)))
    }
}

/// List the files of the repository, or those under a folder.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ListFiles {
    #[serde(default)]
    pub path: String,
}

impl Action for ListFiles {
    const NAME: &str = "list_files";
    const EFFECT: Effect = Effect::InTask;
    type Output = String;

    fn run(self, cleared: &Cleared) -> Result<String> {
        step(cleared, &self, |worktree| worktree.list(&self.path))
    }
}

/// Find the lines that match an extended regular expression.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SearchFiles {
    pub pattern: String,
    /// A file or folder to keep to
    #[serde(default)]
    pub path: String,
}

impl Action for SearchFiles {
    const NAME: &str = "search_files";
    const EFFECT: Effect = Effect::InTask;
    type Output = String;

    fn run(self, cleared: &Cleared) -> Result<String> {
        step(cleared, &self, |worktree| worktree.search(&self.pattern, &self.path))
    }
}

/// Replace one passage of a file.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct EditFile {
    pub path: String,
    /// Exactly as the file has it, once
    pub old: String,
    pub new: String,
}

impl Action for EditFile {
    const NAME: &str = "edit_file";
    const EFFECT: Effect = Effect::InTask;
    type Output = String;

    fn run(self, cleared: &Cleared) -> Result<String> {
        step(cleared, &self, |worktree| {
            refuse_masked(worktree, &self.path, &self.new)?;
            worktree.edit(&self.path, &self.old, &self.new).map(|()| "Edited.".to_owned())
        })
    }
}

/// Create a file, or replace all of one.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct WriteFile {
    pub path: String,
    pub text: String,
}

impl Action for WriteFile {
    const NAME: &str = "write_file";
    const EFFECT: Effect = Effect::InTask;
    type Output = String;

    fn run(self, cleared: &Cleared) -> Result<String> {
        step(cleared, &self, |worktree| {
            refuse_masked(worktree, &self.path, &self.text)?;
            worktree.write(&self.path, &self.text).map(|()| "Written.".to_owned())
        })
    }
}

/// Run a shell command in the repository's root. What it starts ends with it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RunCommand {
    pub command: String,
    /// How long it may take; 300 unless given, and 1800 at most
    pub seconds: Option<u64>,
    /// Set for an approval.
    #[schemars(extend("x-api-only" = true))]
    pub task: Option<Id>,
}

fn sandbox(cleared: &Cleared) -> Option<Sandbox> {
    Sandbox::find(&cleared.app.config.current().settings.task_sandbox)
}

impl Action for RunCommand {
    const NAME: &str = "run_command";
    const EFFECT: Effect = Effect::InTask;
    type Output = String;

    fn run(self, cleared: &Cleared) -> Result<String> {
        let (app, bench) = (&**cleared.app, Bench::of(cleared, Self::NAME, self.task)?);
        let (sandbox, is_approved, config) =
            (sandbox(cleared), cleared.mandate().is_none(), app.config.current());
        if sandbox.is_none() && !is_approved {
            return Err(Failure::wait("the sandbox has just become unavailable"));
        }
        let targets = config.connections.iter().filter_map(|known| known.connection.setting("target"));
        let mut connected: Vec<PathBuf> =
            targets.map(PathBuf::from).filter(|path| path.is_absolute()).collect();
        connected.extend([bench.task.origin.clone(), app.home.memory(&config.settings)]);
        let job = Job {
            connected: &connected,
            command: &self.command,
            readable: &config.settings.task_readable,
            matins_home: app.home.root(),
            patience: Duration::from_secs(self.seconds.unwrap_or(USUAL_SECONDS).clamp(1, MOST_SECONDS)),
            is_wanted: &|| app.wants_task(bench.task.id),
            sandbox,
        };
        let ran = wait_for(async || bench.worktree.run(&Origin(bench.task.origin.clone()), &job).await);
        let result =
            bench.record(cleared, &self, ran.map(|ran| format!("{}\n{}", ran.ending, ran.output)))?;
        if is_approved {
            let ending = result.lines().next().unwrap_or_default();
            cleared.confirm(
                bench.task.id,
                format!("Ran the command of the task {}: {ending}.", bench.task.id),
                None,
            );
        }
        Ok(result)
    }

    fn looked_up_effect(&self, _: &Mandate, cleared: &Cleared) -> Result<Effect> {
        Ok(if sandbox(cleared).is_some() { Self::EFFECT } else { Effect::Outward })
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let Task { id, repository, .. } = Bench::of(cleared, Self::NAME, None)?.task;
        self.task = Some(id);
        Ok(Proposal::local(format!(
            "The task {id} in {repository} wants to run this with no sandbox, so with all your rights, and \
             with any file that it has changed (/task diff {id}):\n{}",
            json!(self.command)
        )))
    }
}

/// Have a helper answer a question by reading the repository, so that you need not read it all yourself.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AskHelper {
    /// It knows nothing of your task
    pub question: String,
}

impl Action for AskHelper {
    const NAME: &str = "ask_helper";
    const EFFECT: Effect = Effect::InTask;
    type Output = ();

    /// The session's loop puts the answer in place of this result.
    fn run(self, cleared: &Cleared) -> Result<()> {
        cleared.mandate().ok_or_else(|| gate::unknown(Self::NAME))?.tally().question = Some(self.question);
        Ok(())
    }
}
