//! The files that a memory folder starts with.

use std::path::Path;
use std::{fs, io};

use matins_domain::{Explain, Result};

/// The notes source skips a folder that holds this file.
pub const MARKER: &str = ".matins-memory";

const FOLDERS: [&str; 4] = ["projects", "daily", "weekly", "monthly"];
const TEMPLATES: [(&str, &str); 10] = [
    (MARKER, ""),
    ("index.md", include_str!("../../../templates/memory/index.md")),
    ("roadmap.md", include_str!("../../../templates/memory/roadmap.md")),
    ("user/profile.md", include_str!("../../../templates/memory/user/profile.md")),
    ("user/people.md", include_str!("../../../templates/memory/user/people.md")),
    ("user/work.md", include_str!("../../../templates/memory/user/work.md")),
    ("user/goals.md", include_str!("../../../templates/memory/user/goals.md")),
    ("rules/general.md", include_str!("../../../templates/memory/rules/general.md")),
    ("inbox/README.md", include_str!("../../../templates/memory/inbox/README.md")),
    ("agent/journal.md", include_str!("../../../templates/memory/agent/journal.md")),
];

pub fn create_if_new(folder: &Path) -> Result<()> {
    let exists = || folder.symlink_metadata().is_ok();
    if exists() {
        return Ok(());
    }
    // Another command may be doing the same.
    let created = create(folder).or_else(|error| if exists() { Ok(()) } else { Err(error) });
    created.or_fix(format_args!("cannot create {}", folder.display()))
}

/// Built aside and renamed, so that a crash leaves no half-filled folder to be taken as finished.
fn create(folder: &Path) -> io::Result<()> {
    let staging = tempfile::tempdir_in(folder.parent().unwrap_or(folder))?;
    for (name, text) in TEMPLATES {
        let path = staging.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(path, text)?;
    }
    FOLDERS.iter().try_for_each(|name| fs::create_dir(staging.path().join(name)))?;
    fs::rename(staging.path(), folder)
}

/// Marks a folder that the owner made, or copied without its hidden files.
pub fn mark(folder: &Path) -> Result<()> {
    let marker = folder.join(MARKER);
    if marker.exists() {
        return Ok(());
    }
    fs::write(marker, "").or_fix(format_args!("cannot write to {}", folder.display()))
}
