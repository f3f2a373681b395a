//! Puts a new text in a file's place, and finds the versions that were displaced.
//!
//! The new text is staged beside the file and the two are exchanged in one step, so whatever was
//! displaced still has a name. That name holds the hashes of the text that we read and the text
//! that we wrote. A displaced file that has neither is an edit of the owner's.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use matins_domain::{Explain, Id, Result};
use tempfile::NamedTempFile;

use super::{is_taken, read};

/// An editor that saves in place may have opened the displaced file and not yet written to it.
const GRACE: Duration = Duration::from_millis(50);
const REFILL: Duration = Duration::from_secs(1);

/// Replaces a file that only Matins writes.
pub fn put(path: &Path, text: &str) -> io::Result<()> {
    stage(path, text)?.persist(path)?;
    sync_folder(path)
}

/// `false` if `to` is taken.
pub fn move_without_replacing(from: &Path, to: &Path) -> io::Result<bool> {
    if is_taken(to) {
        return Ok(false);
    }
    match rename(from, to, Rename::IfFree) {
        Err(refused) if refused.kind() == ErrorKind::AlreadyExists => Ok(false),
        // Where the file system cannot check for itself, the look above has to do.
        Err(_) => fs::rename(from, to).map(|()| true),
        Ok(()) => Ok(true),
    }
}

pub struct DisplacedEdit {
    pub path: PathBuf,
    pub text: String,
    pub replaced_by: Id,
}

pub fn displaced_path(path: &Path, old: &str, new: &str) -> PathBuf {
    path.with_file_name(format!(".{}.displaced-{}-{}", name(path), hash(old), hash(new)))
}

/// Finds the displaced versions that hold something new, and deletes the others.
pub fn displaced_edits(path: &Path) -> Result<Vec<DisplacedEdit>> {
    let doing = format!("cannot tidy up after writing {}", path.display());
    let prefix = format!(".{}.displaced-", name(path));
    // After a crash between the two renames in `swap`, the displaced version is the only one.
    let file_exists = path.exists();
    let mut edits = Vec::new();
    for entry in fs::read_dir(folder(path)).or_fix(&doing)? {
        let entry = entry.or_fix(&doing)?;
        let hashes = |name: &str| {
            let (old, new) = name.strip_prefix(&prefix)?.split_once('-')?;
            Some((old.parse::<Id>().ok()?, new.parse::<Id>().ok()?))
        };
        let Some((old, new)) = entry.file_name().to_str().and_then(hashes) else { continue };
        let path = entry.path();
        let Some(text) = read(&path)? else { continue };
        if file_exists && [old, new].contains(&hash(&text)) {
            fs::remove_file(path).or_fix(&doing)?;
        } else {
            edits.push(DisplacedEdit { path, text, replaced_by: new });
        }
    }
    Ok(edits)
}

/// `false` if the owner created the file first.
pub fn create(path: &Path, text: &str) -> io::Result<bool> {
    match stage(path, text)?.persist_noclobber(path) {
        Ok(_) => sync_folder(path).map(|()| true),
        Err(refused) if refused.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(refused) => Err(refused.error),
    }
}

/// `false` if the file no longer holds `old`.
pub fn swap(path: &Path, old: &str, new: &str) -> io::Result<bool> {
    let displaced = displaced_path(path, old, new);
    let staged = stage(path, new)?;
    staged.as_file().set_permissions(fs::metadata(path)?.permissions())?;
    staged.persist_noclobber(&displaced)?;
    // Staging waited for the disk. Most saves that came meanwhile need not be displaced at all.
    if fs::read(path)? != old.as_bytes() {
        return Ok(false);
    }
    if rename(&displaced, path, Rename::Exchange).is_err() {
        // NFS, FAT and Windows cannot exchange. The file is missing for a moment, and none is lost.
        fs::rename(path, &displaced)?;
        if !create(path, new)? {
            return Ok(false);
        }
    }
    sync_folder(path).map(|()| true)
}

pub fn let_editors_finish(displaced: &Path) {
    // An editor that has emptied the file holds the only copy of the page, and is worth a longer wait.
    let is_being_refilled = || {
        let emptied = fs::metadata(displaced).ok().filter(|metadata| metadata.len() == 0);
        emptied.and_then(|metadata| metadata.modified().ok()?.elapsed().ok()).is_some_and(|age| age < REFILL)
    };
    std::thread::sleep(GRACE);
    while is_being_refilled() {
        std::thread::sleep(GRACE);
    }
}

enum Rename {
    Exchange,
    IfFree,
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn rename(from: &Path, to: &Path, how: Rename) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    let flags = match how {
        Rename::Exchange => RenameFlags::EXCHANGE,
        Rename::IfFree => RenameFlags::NOREPLACE,
    };
    Ok(renameat_with(CWD, from, CWD, to, flags)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn rename(_: &Path, _: &Path, _: Rename) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

fn stage(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let mut staged = NamedTempFile::new_in(folder(path))?;
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    Ok(staged)
}

/// So that a power cut cannot keep the new day and lose the archive of the old one.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder(path))?.sync_all() } else { Ok(()) }
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

pub fn hash(text: &str) -> Id {
    Id::of(&["file", text])
}
