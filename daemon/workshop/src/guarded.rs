//! The paths that a task may not change, since git would run what they hold once the owner checks the branch out.

use std::path::{Path, PathBuf};

/// At any depth, and with any ending.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    ".git", ".git-hooks", ".gitconfig", ".githooks", ".gitmodules", ".husky", ".huskyrc", ".lfsconfig", ".overcommit",
    ".pre-commit-config", ".lefthook", ".lefthook-local", "lefthook", "lefthook-local", ".simple-git-hooks", "simple-git-hooks",
];

/// `obeyed` are those of this repository. Case is ignored, as the owner's file system may do.
pub(crate) fn is_guarded(path: &Path, obeyed: &[PathBuf]) -> bool {
    let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
    let path = lower(path);
    // That file makes its folder a bare repository, whose `config` git then obeys.
    path.ends_with("head")
        || path.iter().any(|part| NAMES.iter().any(|name| Path::new(part).file_stem() == Some(name.as_ref())))
        // A folder above one could be turned into a link.
        || obeyed.iter().map(|it| lower(it)).any(|obeyed| path.starts_with(&obeyed) || obeyed.starts_with(&path))
}
