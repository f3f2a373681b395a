//! A task's worktree, its files, and the sandbox of its commands.
