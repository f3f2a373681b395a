//! The owner's repository. A task reads a commit from it, and gives it a branch.

use std::path::{Component, Path, PathBuf};
use std::process::Command;

use matins_domain::text::one_line;
use matins_domain::{Failure, Result};

use crate::Worktree;
use crate::git::{NO_HOOKS, Printed, git};

const RESULT: &str = "refs/matins/result";

pub struct Origin(pub PathBuf);

pub struct Start {
    /// The branch, or whatever else was named.
    pub name: String,
    pub commit: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Branch {
    pub name: String,
    pub commit: String,
}

impl Origin {
    /// With the owner's own settings, which say who they are and where their hooks live.
    fn git(&self) -> Command {
        let mut command = git(&self.0);
        let kept = ["HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"];
        command.envs(kept.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command
    }

    /// Empty if there is none.
    fn commit(&self, revision: &str) -> Result<String> {
        let revision = format!("{revision}^{{commit}}");
        self.git().args(["rev-parse", "--verify", "--quiet", "--end-of-options", &revision]).printed()
    }

    /// What is checked out, unless something else is named.
    pub fn start(&self, from: Option<&str>) -> Result<Start> {
        let commit = self.commit(from.unwrap_or("HEAD"))?;
        let name = match from {
            Some(from) => one_line(from, 100),
            None => self.git().args(["branch", "--show-current"]).printed()?,
        };
        match from {
            _ if !commit.is_empty() => {
                Ok(Start { name: if name.is_empty() { "HEAD".into() } else { name }, commit })
            }
            Some(_) => {
                Err(Failure::rephrase(format_args!("the repository has no branch or commit \"{name}\"")))
            }
            None => Err(Failure::fix("the repository has no commit yet")),
        }
    }

    fn git_path(&self, name: &str) -> Result<PathBuf> {
        self.git().args(["rev-parse", "--path-format=absolute", "--git-path", name]).printed().map(Into::into)
    }

    /// Those paths of the checkout from which the owner's git takes hooks or settings.
    pub(crate) fn obeyed_paths(&self) -> Result<Vec<PathBuf>> {
        let (hooks, config) = (self.git_path("hooks")?, self.git_path("config")?);
        let includes =
            self.git().args(["config", "--path", "-z", "--get-regexp", r"^include.*\.path$"]).printed()?;
        let includes = includes.split_terminator('\0').filter_map(|entry| entry.split_once('\n'));
        let monitor = self.git().args(["config", "--local", "core.fsmonitor"]).printed()?;
        let monitor = monitor.split(' ').map(|word| self.0.join(word)).filter(|program| program.is_file());
        let includes = includes.map(|(_, path)| config.with_file_name(path)).chain(monitor);
        let each_hook = hooks.read_dir().into_iter().flatten().flatten().map(|hook| hook.path());
        let paths = each_hook
            .chain(includes)
            .chain([hooks])
            .flat_map(|path| [path.canonicalize().ok(), Some(folded(&path))]);
        let root = self.0.canonicalize().unwrap_or_else(|_| self.0.clone());
        let within = paths.flatten().filter_map(|path| Some(path.strip_prefix(&root).ok()?.to_owned()));
        Ok(within.filter(|path| !path.starts_with(".git") && path.file_name().is_some()).collect())
    }

    /// Gives the repository one commit on `base` that has the files of `checkpoint`. An `earlier` branch
    /// of the task's is moved there, unless the owner has built on it or has it checked out.
    pub fn receive(
        &self,
        worktree: &Worktree,
        (base, checkpoint): (&str, &str),
        (name, earlier): (&str, Option<&Branch>),
        message: &str,
    ) -> Result<Branch> {
        let mut commit = worktree.git();
        for (key, variable) in [("user.name", "GIT_AUTHOR_NAME"), ("user.email", "GIT_AUTHOR_EMAIL")] {
            let value = self.git().args(["config", key]).printed()?;
            commit.envs((!value.is_empty()).then_some((variable, value)));
        }
        let tree = format!("{checkpoint}^{{tree}}");
        let commit = commit.args(["commit-tree", &tree, "-p", base, "-m", message]).printed()?;
        worktree.git().args(["update-ref", RESULT, &commit]).printed()?;

        let place = |name: &str| {
            let mut fetch = self.git();
            fetch.args(NO_HOOKS).args(["-c", "protocol.file.allow=always", "-c", "fetch.fsckObjects=true"]);
            fetch.args(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"]);
            fetch.arg(worktree.git_dir()).arg(format!("+{RESULT}:refs/heads/{name}")).printed()?;
            Ok(Branch { name: name.to_owned(), commit: commit.clone() })
        };
        let tip = |name: &str| self.commit(&format!("refs/heads/{name}"));
        if let Some(earlier) = earlier
            && tip(&earlier.name)? == earlier.commit
            && let Ok(moved) = place(&earlier.name)
        {
            return Ok(moved);
        }
        // No branch can lie below another.
        let is_blocked =
            name.split_once('/').map(|(folder, _)| tip(folder)).transpose()?.is_some_and(|it| !it.is_empty());
        let name = if is_blocked { name.replace('/', "-") } else { name.to_owned() };
        let mut free = name.clone();
        for number in 2.. {
            if tip(&free)?.is_empty() {
                break;
            }
            free = format!("{name}-{number}");
        }
        place(&free)
    }
}

/// Without `..`, for a path that need not exist.
fn folded(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut whole, part| {
        match part {
            Component::ParentDir => drop(whole.pop()),
            part => whole.push(part),
        }
        whole
    })
}
