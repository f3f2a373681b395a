//! Copies the folder to a new place, such as a vault.

use std::path::{Path, PathBuf, absolute};
use std::{fs, io};

use matins_domain::{Explain, Failure, Result};
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::folder;
use crate::turn::Turn;
use crate::{Memory, file, layout};

impl Memory {
    /// Copies each file that the target lacks, and what links lead to. Can be repeated after a failure.
    pub fn copy_to(&self, folder: &Path) -> Result<()> {
        let _turn = Turn::take(&self.folder)?;
        let source =
            self.folder.canonicalize().or_fix(format_args!("cannot open {}", self.folder.display()))?;
        Turn::outlast(|busy| busy != source && busy.starts_with(&source));
        let target = resolved(folder)
            .or_fix(format_args!("cannot find the folder that is to hold {}", folder.display()))?;
        if target.starts_with(&source) {
            return Err(Failure::fix(format_args!("{} is inside the memory folder", folder.display())));
        }
        if !target.join(layout::MARKER).exists()
            && folder::pages(&target)?.iter().any(|listed| !self.path(&listed.page).exists())
        {
            let advice = format!("Name a sub-folder instead, such as {}.", folder.join("Matins").display());
            return Err(
                Failure::fix(format_args!("{} already holds other notes", folder.display())).with_fix(advice)
            );
        }
        // Listed first, since a link may lead to a folder that holds the target.
        let entries: walkdir::Result<Vec<_>> =
            WalkDir::new(&source).min_depth(1).follow_links(true).into_iter().collect();
        let entries = entries.or_fix("cannot list the memory folder")?;
        folder::make(&target)?;
        layout::mark(&target)?;
        for entry in entries {
            let (from, name) = (entry.path(), entry.file_name().to_string_lossy());
            let doing = format!("cannot copy {}", from.display());
            if let Some(evicted) = file::evicted(&name) {
                file::read(&from.with_file_name(evicted))?;
                continue;
            }
            let relative = folder::relative(&source, from).ok_or("its name is not UTF-8").or_fix(&doing)?;
            let to = folder::inside(&target, &relative)?;
            if entry.file_type().is_dir() {
                folder::make(&to)?;
            } else if entry.file_type().is_file() && !file::is_taken(&to) {
                copy(from, &to, &target).or_fix(&doing)?;
            }
        }
        Ok(())
    }
}

/// Without links, for a folder that need not exist yet.
fn resolved(folder: &Path) -> io::Result<PathBuf> {
    let folder = absolute(folder)?;
    folder.canonicalize().or_else(|error| match (folder.parent(), folder.file_name()) {
        (Some(parent), Some(name)) => Ok(parent.canonicalize()?.join(name)),
        _ => Err(error),
    })
}

/// Staged, so that a crash leaves no half a file for the next attempt to take as copied.
fn copy(from: &Path, to: &Path, staging: &Path) -> io::Result<()> {
    let staged = NamedTempFile::new_in(staging)?;
    fs::copy(from, staged.path())?;
    staged.as_file().set_modified(from.metadata()?.modified()?)?;
    staged.as_file().sync_all()?;
    file::move_without_replacing(staged.path(), to).map(|_| ())
}
