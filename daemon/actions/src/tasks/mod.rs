//! Work handed off in a repository: starting it, its tools, and what the owner can do meanwhile.

mod control;
mod look;
mod start;
mod tools;

use std::collections::HashSet;
use std::sync::{MutexGuard, PoisonError};

pub use control::{CancelTask, RewindTask, SteerTask};
pub use look::{ListedRecipe, ListedTask, Recipes, ShowTask, ShownTask, TaskDiff, Tasks, step_in_words};
use matins_domain::text::{one_line, words_of};
use matins_domain::{Failure, Id, Result, days, shifted};
use matins_store::Task;
pub use matins_store::{Actor, TaskState, TaskStep};
use matins_workshop::{Branch, Origin, Worktree};
pub use start::StartTask;
pub use tools::{
    AskHelper, EditFile, ListFiles, READING_TOOLS, ReadFile, RunCommand, SearchFiles, WriteFile,
};

use crate::App;
use crate::gate::Cleared;

const DAYS_KEPT: i64 = 90;

/// Whoever has it is alone in the task's worktree.
pub struct Claim<'a> {
    app: &'a App,
    id: Id,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.app.claimed_tasks().remove(&self.id);
        self.app.task_due.notify_one();
    }
}

impl App {
    fn claimed_tasks(&self) -> MutexGuard<'_, HashSet<Id>> {
        self.tasks_in_hand.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn claim_task(&self, id: Id) -> Option<Claim<'_>> {
        let is_free = self.claimed_tasks().insert(id);
        is_free.then(|| Claim { app: self, id })
    }

    /// Those that have not ended, or not said so, and that nobody works on, oldest first.
    pub fn tasks_due(&self) -> Result<Vec<Id>> {
        let open = self
            .records
            .tasks()?
            .into_iter()
            .rev()
            .filter(|task| !task.state.has_ended() || task.untold.is_some());
        Ok(open.map(|task| task.id).filter(|id| !self.claimed_tasks().contains(id)).collect())
    }

    pub fn task(&self, id: Id) -> Result<Task> {
        self.records.task(id)?.ok_or_else(|| no_task(id))
    }

    pub fn change_task(&self, id: Id, change: impl FnOnce(&mut Task)) -> Result<Task> {
        let changed = self.records.change_task(id, self.clock.now(), change)?;
        self.pulse.beat();
        changed.ok_or_else(|| no_task(id))
    }

    pub fn add_task_step(&self, id: Id, step: &TaskStep) -> Result<()> {
        self.records.add_task_step(id, step, self.clock.now()).inspect(|()| self.pulse.beat())
    }

    /// Whether whoever works on it is to go on.
    pub fn wants_task(&self, id: Id) -> bool {
        self.task(id).is_ok_and(|task| matches!(task.state, TaskState::Running | TaskState::Waiting))
    }

    pub fn worktree(&self, task: &Task) -> Worktree {
        Worktree::at(self.home.tasks().join(task.id.to_string()))
    }

    /// Removes the folders of the tasks that have been pruned. A younger one may get its task back by a restore.
    pub fn prune_worktrees(&self) -> Result<()> {
        let long_ago = shifted(self.clock.now(), -days(DAYS_KEPT));
        let is_old = |changed| jiff::Timestamp::try_from(changed).is_ok_and(|changed| changed < long_ago);
        for entry in self.home.tasks().read_dir().into_iter().flatten().flatten() {
            if let Ok(id) = entry.file_name().to_string_lossy().parse()
                && self.records.task(id)?.is_none()
                && entry.metadata().and_then(|facts| facts.modified()).is_ok_and(is_old)
            {
                Worktree::at(entry.path()).remove()?;
            }
        }
        Ok(())
    }
}

impl Claim<'_> {
    /// At its last checkpoint, whatever a crash has left there.
    pub fn open(&self) -> Result<()> {
        let (app, task) = (self.app, self.app.task(self.id)?);
        app.worktree(&task).open(&Origin(task.origin.clone()), &app.records.task_tip(&task)?)
    }

    /// Makes the branch of what stands, and clears the worktree. Gives the files that differ, in words.
    pub fn deliver(&self, report: Option<&str>) -> Result<String> {
        let (app, task) = (self.app, self.app.task(self.id)?);
        let (worktree, tip) = (app.worktree(&task), app.records.task_tip(&task)?);
        worktree.close()?;
        let changes = if tip == task.base { String::new() } else { worktree.changes(&task.base, &tip)? };
        let earlier = task.branch.clone().map(|(name, commit)| Branch { name, commit });
        if !changes.is_empty() || earlier.is_some() {
            let (name, message) = (branch_name(&task), commit_message(&task, report));
            let Branch { name, commit } = Origin(task.origin.clone()).receive(
                &worktree,
                (&task.base, &tip),
                (&name, earlier.as_ref()),
                &message,
            )?;
            app.change_task(task.id, |task| task.branch = Some((name, commit)))?;
        }
        Ok(changes)
    }
}

fn branch_name(task: &Task) -> String {
    let request = task.request.to_lowercase();
    let words = words_of(&request).filter(|word| word.is_ascii() && word.len() <= 12).take(4);
    format!("matins/{}", words.chain([task.id.to_string().as_str()]).collect::<Vec<_>>().join("-"))
}

fn commit_message(task: &Task, report: Option<&str>) -> String {
    match report.map(str::trim).filter(|report| !report.is_empty()) {
        Some(report) => {
            let (first, rest) = report.split_once('\n').unwrap_or((report, ""));
            let subject = one_line(first.trim_matches(['#', '*', ' ']), 72);
            format!("{subject}\n\n{}", if subject.ends_with('…') { report } else { rest.trim() })
        }
        None => format!("Unfinished work of the task {}", task.id),
    }
}

fn no_task(id: Id) -> Failure {
    Failure::fix(format_args!("no task has the id \"{id}\""))
        .with_fix("`matins task list`, or /task in a chat, lists them.")
}

impl Cleared<'_> {
    /// Without an id, the latest.
    fn task(&self, typed: Option<&str>) -> Result<Task> {
        let scene = self.app.scene()?;
        let task = match typed.filter(|typed| !typed.trim().is_empty()) {
            Some(typed) => self.app.task(typed.parse()?)?,
            None => (scene.records.tasks()?.into_iter().find(|task| scene.covers(&task.label)))
                .ok_or_else(|| Failure::fix("there is no task yet"))?,
        };
        self.require(&scene, &task.label)?;
        self.quotes(&task.label);
        Ok(task)
    }
}
