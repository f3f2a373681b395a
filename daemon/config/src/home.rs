use std::fs::{self, DirBuilder};
use std::io::Write;
use std::path::{Path, PathBuf};

use matins_domain::{Explain, Failure, Result};
use tempfile::NamedTempFile;

use crate::Settings;

const STARTING_CONFIG: &str = include_str!("../../../templates/config.toml");

/// The one folder that holds all of an owner's data.
#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    /// `$MATINS_HOME`, or `~/.matins`.
    pub fn from_env() -> Result<Self> {
        let chosen = std::env::var_os("MATINS_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let root = chosen.or_else(|| Some(std::env::home_dir()?.join(".matins")));
        Self::create(
            &root.ok_or_else(|| Failure::fix("there is no home folder").with_fix("Set MATINS_HOME."))?,
        )
    }

    pub fn create(root: &Path) -> Result<Self> {
        let doing = || format!("cannot set up {}", root.display());
        let home = Self(std::path::absolute(root).or_fix(doing())?);
        if !home.config().exists() {
            home.lay_out().or_fix(doing())?;
        }
        Ok(home)
    }

    fn lay_out(&self) -> std::io::Result<()> {
        DirBuilder::new().recursive(true).create(self.logs())?;
        #[cfg(unix)]
        fs::set_permissions(&self.0, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        self.write_new(&self.config(), STARTING_CONFIG)
    }

    /// Creates a private file whole, unless another process got there first.
    pub fn write_new(&self, path: &Path, content: impl AsRef<[u8]>) -> std::io::Result<()> {
        let mut file = NamedTempFile::new_in(path.parent().unwrap_or(&self.0))?;
        file.write_all(content.as_ref())?;
        match file.persist_noclobber(path) {
            Err(refused) if refused.error.kind() != std::io::ErrorKind::AlreadyExists => Err(refused.error),
            _ => Ok(()),
        }
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub fn memory(&self, settings: &Settings) -> PathBuf {
        settings.memory_folder.clone().unwrap_or_else(|| self.0.join("memory"))
    }

    pub fn models(&self) -> PathBuf {
        self.0.join("models")
    }

    pub fn skills(&self) -> PathBuf {
        self.0.join("skills")
    }

    /// What agent CLIs write while they serve as models, transcripts included.
    pub fn agent_clis(&self) -> PathBuf {
        self.0.join("agent-clis")
    }

    pub fn recipes(&self) -> PathBuf {
        self.0.join("recipes")
    }

    /// A folder for each, with its worktree and its checkpoints.
    pub fn tasks(&self) -> PathBuf {
        self.0.join("tasks")
    }

    pub fn receipts(&self) -> PathBuf {
        self.0.join("receipts")
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }
}
