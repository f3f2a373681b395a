//! The worktree and its checkpoints.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use matins_domain::{Explain, Result};

use crate::Origin;
use crate::git::{NO_HOOKS, Printed, git};
use crate::guarded::is_guarded;

/// What tools leave behind, in a repository that has not thought of it.
const LITTER: &str = "__pycache__/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\nnode_modules\n/target/\n";
const LARGEST_FILE: u64 = 10_000_000;
/// It is written last, so it also marks the git directory as whole.
const OBEYED: &str = "obeyed.json";

pub struct Worktree {
    folder: PathBuf,
}

#[derive(Debug, Default)]
pub struct Checkpoint {
    /// `None` if nothing has changed.
    pub commit: Option<String>,
    /// The paths for whose sake all changes were taken back, as git would run them.
    pub guarded: Vec<String>,
    pub too_large: Vec<String>,
}

impl Worktree {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn root(&self) -> PathBuf {
        self.folder.join("work")
    }

    pub(crate) fn scratch(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    /// A command finds it by looking upwards.
    pub(crate) fn git_dir(&self) -> PathBuf {
        self.folder.join(".git")
    }

    /// It looks for no repository, so a `.git` that a command has made means nothing to it.
    pub(crate) fn git(&self) -> Command {
        let mut command = git(&self.root());
        command.env("GIT_DIR", self.git_dir()).env("GIT_LITERAL_PATHSPECS", "1");
        command
    }

    /// With the files of that commit and no others, except those that git ignores.
    pub fn open(&self, origin: &Origin, commit: &str) -> Result<()> {
        fs::create_dir_all(self.root()).or_fix("cannot make the worktree")?;
        if !self.git_dir().join(OBEYED).exists() {
            self.borrow(origin)?;
        }
        self.git().args(["update-ref", "--no-deref", "HEAD", commit]).printed()?;
        self.discard_changes()
    }

    fn borrow(&self, origin: &Origin) -> Result<()> {
        let git_dir = self.git_dir();
        remove(&git_dir).or_fix("cannot make the worktree")?;
        let mut clone = git(&self.folder);
        clone.args(NO_HOOKS).args(["clone", "--quiet", "--bare", "--shared", "--template=", "--"]);
        clone.arg(&origin.0).arg(&git_dir).printed()?;
        for setting in [
            ["core.bare", "false"],
            ["core.worktree", "../work"],
            ["core.hooksPath", "/dev/null"],
            ["core.logAllRefUpdates", "true"],
            ["user.name", "Matins"],
            ["user.email", "matins@localhost"],
            ["--remove-section", "remote.origin"],
        ] {
            self.git().arg("config").args(setting).printed()?;
        }
        let obeyed = serde_json::json!(origin.obeyed_paths()?).to_string();
        fs::create_dir_all(git_dir.join("info"))
            .and_then(|()| fs::write(git_dir.join("info/exclude"), LITTER))
            .and_then(|()| fs::write(git_dir.join(OBEYED), obeyed))
            .or_fix("cannot make the worktree")
    }

    pub(crate) fn obeyed(&self) -> Result<Vec<PathBuf>> {
        let json = fs::read(self.git_dir().join(OBEYED)).or_fix("the worktree is gone")?;
        serde_json::from_slice(&json).or_fix(OBEYED)
    }

    /// Back to the last checkpoint.
    pub fn discard_changes(&self) -> Result<()> {
        self.prepare_for_git()?;
        self.git().args(["reset", "--quiet", "--hard"]).printed()?;
        self.git().args(["clean", "-qffd"]).printed().map(drop)
    }

    fn prepare_for_git(&self) -> Result<()> {
        // Left by a git that was killed.
        let _ = fs::remove_file(self.git_dir().join("index.lock"));
        scrub(&self.root()).or_fix("cannot look through the worktree")
    }

    pub fn checkpoint(&self, message: &str) -> Result<Checkpoint> {
        self.prepare_for_git()?;
        let (obeyed, mut checkpoint) = (self.obeyed()?, Checkpoint::default());
        let new = self.git().args(["ls-files", "-z", "--others", "--exclude-standard"]).printed()?;
        for path in new.split_terminator('\0') {
            let file = self.root().join(path);
            if file.symlink_metadata().is_ok_and(|facts| facts.len() > LARGEST_FILE) {
                fs::remove_file(file).or_fix(path)?;
                checkpoint.too_large.push(path.to_owned());
            }
        }
        self.git().args(["add", "--all"]).printed()?;
        let staged = self.git().args(["diff", "--cached", "--name-only", "--no-renames", "-z"]).printed()?;
        let is_refused = |path: &&str| is_guarded(path.as_ref(), &obeyed);
        checkpoint.guarded = staged.split_terminator('\0').filter(is_refused).map(str::to_owned).collect();
        // Whatever else the step did may depend on them, so it goes back whole.
        if !checkpoint.guarded.is_empty() {
            return self.discard_changes().map(|()| checkpoint);
        }
        if !staged.is_empty() {
            self.git().args(["commit", "--quiet", "--message", message]).printed()?;
            checkpoint.commit = Some(self.git().args(["rev-parse", "HEAD"]).printed()?);
        }
        Ok(checkpoint)
    }

    pub fn diff(&self, from: &str, to: &str) -> Result<String> {
        self.compare("--patch", from, to).printed()
    }

    /// The same, as `git apply` needs it.
    pub fn patch(&self, from: &str, to: &str) -> Result<Vec<u8>> {
        self.compare("--binary", from, to).bytes()
    }

    /// A line for each file, and one with the sums. Empty if the two have the same files.
    pub fn changes(&self, from: &str, to: &str) -> Result<String> {
        self.compare("--stat=60,40,20", from, to).printed()
    }

    fn compare(&self, form: &str, from: &str, to: &str) -> Command {
        let mut git = self.git();
        git.args(["diff-tree", "--find-renames", "-r", form, from, to]);
        git
    }

    /// Gives the disk back. The checkpoints stay, so it can be opened again.
    pub fn close(&self) -> Result<()> {
        // Git wants the folder to be there.
        (remove(&self.scratch()).and(remove(&self.root())))
            .and_then(|()| fs::create_dir_all(self.root()))
            .or_fix("cannot clear the worktree")
    }

    pub fn remove(&self) -> Result<()> {
        remove(&self.folder).or_fix(format_args!("cannot remove {}", self.folder.display()))
    }
}

fn remove(folder: &Path) -> io::Result<()> {
    if folder.exists() { scrub(folder).and_then(|()| fs::remove_dir_all(folder)) } else { Ok(()) }
}

/// Removes repositories, which git would enter and obey, and pipes, on which it would wait. Folders
/// that a command has locked are opened.
fn scrub(root: &Path) -> io::Result<()> {
    let (mut folders, mut repositories) = (vec![root.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let mode = folder.metadata()?.permissions().mode();
            if mode & 0o700 != 0o700 {
                fs::set_permissions(&folder, fs::Permissions::from_mode(mode | 0o700))?;
            }
        }
        for entry in folder.read_dir()? {
            let entry = entry?;
            let (kind, is_git) = (entry.file_type()?, entry.file_name().eq_ignore_ascii_case(".git"));
            if kind.is_dir() {
                folders.push(entry.path());
                repositories.extend(is_git.then(|| entry.path()));
            } else if is_git || !(kind.is_file() || kind.is_symlink()) {
                fs::remove_file(entry.path())?;
            }
        }
    }
    repositories.iter().rev().try_for_each(fs::remove_dir_all)
}
