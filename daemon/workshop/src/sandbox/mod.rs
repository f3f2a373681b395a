//! What keeps a command from the network, from secrets, and from writing outside the worktree.

#[cfg(target_os = "linux")]
pub mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod surroundings;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tokio::process::Command;

#[cfg(target_os = "linux")]
use self::linux as system;
#[cfg(target_os = "macos")]
use self::macos as system;
pub(crate) use self::surroundings::Surroundings;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sandbox {
    Bubblewrap,
    Landlock,
    Seatbelt,
}

/// All that a command can open.
#[derive(Serialize, Deserialize)]
pub(crate) struct Reach {
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

impl Sandbox {
    /// The best one that works here. `wish` is a name, or `auto` for any.
    pub fn find(wish: &str) -> Option<Self> {
        let all = [Self::Bubblewrap, Self::Landlock, Self::Seatbelt].into_iter();
        all.filter(|sandbox| wish == "auto" || wish.eq_ignore_ascii_case(sandbox.name()))
            .find(|it| system::works(*it))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Landlock => "Landlock",
            Self::Seatbelt => "Seatbelt",
        }
    }

    /// The program's arguments can be added to it.
    pub(crate) fn command(self, reach: &Reach, program: &str) -> Command {
        system::command(self, reach, program)
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod system {
    use super::{Command, Reach, Sandbox};

    pub fn works(_: Sandbox) -> bool {
        false
    }

    pub fn command(sandbox: Sandbox, _: &Reach, _: &str) -> Command {
        unreachable!("{sandbox:?} is never found on this system")
    }
}
