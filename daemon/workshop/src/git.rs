//! Runs `git` so that it starts nothing else.

use std::path::Path;
use std::process::{Command, Stdio};

use matins_domain::text::one_line;
use matins_domain::{Explain, Failure, Result};

pub(crate) const NO_HOOKS: [&str; 2] = ["-c", "core.hooksPath=/dev/null"];
const QUIET: [&str; 4] =
    ["core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false", "core.quotePath=false"];

/// It knows the settings of the repository alone.
pub(crate) fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_NO_LAZY_FETCH", "1"), ("LC_ALL", "C")]);
    command.arg("-C").arg(folder).args(QUIET.iter().flat_map(|setting| ["-c", setting]));
    command.stdin(Stdio::null());
    command
}

pub(crate) trait Printed {
    /// Status 1 with no complaint means that nothing was found.
    fn bytes(&mut self) -> Result<Vec<u8>>;

    /// Without the last line end.
    fn printed(&mut self) -> Result<String> {
        let bytes = self.bytes()?;
        Ok(String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(&bytes)).into_owned())
    }
}

impl Printed for Command {
    fn bytes(&mut self) -> Result<Vec<u8>> {
        let output = self.output().or_fix("cannot run git")?;
        let has_found_nothing = output.status.code() == Some(1) && output.stderr.is_empty();
        if !output.status.success() && !has_found_nothing {
            let complaint = String::from_utf8_lossy(&output.stderr);
            return Err(Failure::fix(format_args!("git: {}", one_line(&complaint, 300))));
        }
        Ok(output.stdout)
    }
}
