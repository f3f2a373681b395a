//! A task's worktree, its files, and the sandbox of its commands.
//!
//! A task has a folder. `work/` in it is the worktree, and `scratch/` the home of its commands. The git
//! directory lies beside them, where no command can write, and borrows the objects of the owner's repository.

mod command;
mod files;
mod git;
mod guarded;
mod origin;
mod sandbox;
mod worktree;

pub use command::{Job, Ran};
pub use origin::{Branch, Origin, Start};
pub use sandbox::Sandbox;
#[cfg(target_os = "linux")]
pub use sandbox::linux::{ARGUMENT, confine};
pub use worktree::{Checkpoint, Worktree};
