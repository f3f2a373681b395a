//! Changes a file that the owner may be saving at the same moment.
//!
//! The new text is staged beside the file and the two are exchanged in one step, so whatever was
//! displaced still has a name. That name holds the hashes of the text that we read and the text
//! that we wrote. A displaced file that has neither is an edit of the owner's, and is merged in: at
//! once, or by the next call after a crash.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use matins_domain::{Explain, Failure, Id, Result};
use tempfile::NamedTempFile;

pub const SIZE_LIMIT: u64 = 4 << 20;
const ROUNDS: usize = 10;
/// An editor that saves in place may have opened the displaced file and not yet written to it.
const GRACE: Duration = Duration::from_millis(50);
const REFILL: Duration = Duration::from_secs(1);

/// `None` if there is no such file. One that exists elsewhere but not here is a failure.
pub fn read(path: &Path) -> Result<Option<String>> {
    let shown = path.display();
    let doing = format!("cannot read {shown}");
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            // A file that appeared just now is met by the write that follows.
            if is_taken(path) && !path.exists() {
                return Err(Failure::wait(format_args!("{shown} is not available on this machine"))
                    .with_fix("Download it from the cloud, or mend the link."));
            }
            return Ok(None);
        }
        file => file.or_fix(&doing)?,
    };
    let mut bytes = Vec::new();
    if file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes).or_fix(&doing)? as u64 > SIZE_LIMIT {
        return Err(Failure::fix(format_args!("{shown} is larger than {} MiB", SIZE_LIMIT >> 20)));
    }
    let text = String::from_utf8(bytes).or_fix(doing);
    text.map(Some).map_err(|failure| failure.with_fix("Save it as UTF-8."))
}

/// Whether something has this name, if only a broken link or a file that iCloud has evicted.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok() || path.with_file_name(format!(".{}.icloud", name(path))).exists()
}

/// The name of the file that iCloud left this placeholder for.
pub fn evicted(name: &str) -> Option<&str> {
    name.strip_prefix('.')?.strip_suffix(".icloud")
}

/// Replaces a file that only Matins writes.
pub fn put(path: &Path, text: &str) -> io::Result<()> {
    stage(path, text)?.persist(path)?;
    sync_folder(path)
}

/// What a change did to the version that it took effect on, without any edits that were merged in.
#[derive(Default)]
pub struct Effect {
    pub before: String,
    pub after: String,
    pub created: bool,
}

/// Applies `change` to the file's text, which is empty for a new file. `change` may be called on
/// several versions, its own result among them. An empty result creates no file.
pub fn edit(path: &Path, mut change: impl FnMut(&str) -> Result<String>) -> Result<Effect> {
    // A link stays a link: it is its target that is exchanged.
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let doing = format!("cannot write {}", path.display());
    let (mut written, mut effect) = (false, Effect::default());
    for _ in 0..ROUNDS {
        let edits = displaced_edits(path)?;
        if edits.is_empty() && written {
            return Ok(effect);
        }
        let found = read(path)?;
        let current = found.as_deref().unwrap_or_default();
        // While nobody has touched what we wrote, the owner's version can simply take its place.
        let superseding = edits.iter().find(|edit| found.is_none() || edit.replaced_by == hash(current));
        let before = superseding.map_or(current, |edit| &edit.text);
        let after = change(before)?;
        let mut text = after.clone();
        for edit in &edits {
            text = with_missing_lines(&text, &change(&edit.text)?);
        }
        if text.len() as u64 > SIZE_LIMIT {
            return Err(Failure::fix(format_args!(
                "{doing}: it would be larger than {} MiB",
                SIZE_LIMIT >> 20
            )));
        }
        let stands = text == current;
        written = match &found {
            _ if stands => true,
            Some(found) => swap(path, found, &text).or_fix(&doing)?,
            None => create(path, &text).or_fix(&doing)?,
        };
        if written && (superseding.is_some() || before != after) {
            effect =
                Effect { before: before.to_owned(), after, created: found.is_none() && edits.is_empty() };
        }
        // The edits are kept until their merge has stood for a round: an editor that had not seen it
        // may save over it.
        if stands {
            edits.iter().try_for_each(|edit| fs::remove_file(&edit.path)).or_fix(&doing)?;
            return Ok(effect);
        }
    }
    Err(Failure::wait(format_args!("{} keeps changing while it is being written", path.display())))
}

/// Removes a file that holds nothing, unless the owner is just saving something into it.
pub fn remove_if_blank(path: &Path) -> Result<bool> {
    let blank = read(path)?.filter(|text| text.trim_start_matches('\u{feff}').trim().is_empty());
    let Some(blank) = blank.filter(|_| !path.is_symlink()) else { return Ok(false) };
    let doing = format!("cannot remove {}", path.display());
    let displaced = displaced_path(path, &blank, &blank);
    fs::rename(path, &displaced).or_fix(&doing)?;
    std::thread::sleep(GRACE);
    if read(&displaced)? == Some(blank) {
        return fs::remove_file(displaced).or_fix(doing).map(|()| true);
    }
    edit(path, |text| Ok(text.to_owned())).map(|_| false)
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

/// `text`, followed by those lines of `other` that it lacks.
pub fn with_missing_lines(text: &str, other: &str) -> String {
    let bare = |line: &str| line.trim_start_matches('\u{feff}').trim_end().to_owned();
    let present: HashSet<String> = text.lines().map(bare).chain([String::new()]).collect();
    let missing = other.lines().map(bare).filter(|line| !present.contains(line));
    let missing: String = missing.map(|line| line + newline(text)).collect();
    if missing.is_empty() { text.to_owned() } else { joined(text, &missing) }
}

/// The two with a blank line between them.
pub fn joined(first: &str, second: &str) -> String {
    [first, &newline(first).repeat(if first.ends_with('\n') { 1 } else { 2 }), second].concat()
}

pub fn newline(text: &str) -> &'static str {
    if text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" }
}

struct DisplacedEdit {
    path: PathBuf,
    text: String,
    replaced_by: Id,
}

fn displaced_path(path: &Path, old: &str, new: &str) -> PathBuf {
    path.with_file_name(format!(".{}.displaced-{}-{}", name(path), hash(old), hash(new)))
}

/// Finds the displaced versions that hold something new, and deletes the others.
fn displaced_edits(path: &Path) -> Result<Vec<DisplacedEdit>> {
    let doing = format!("cannot tidy up after writing {}", path.display());
    let prefix = format!(".{}.displaced-", name(path));
    // After a crash between the two renames in `swap`, the displaced version is the only one.
    let file_exists = path.exists();
    let mut edits = Vec::new();
    for entry in fs::read_dir(folder(path)).or_fix(&doing)? {
        let path = entry.or_fix(&doing)?.path();
        let hashes = |name: &str| {
            let (old, new) = name.strip_prefix(&prefix)?.split_once('-')?;
            Some((old.parse::<Id>().ok()?, new.parse::<Id>().ok()?))
        };
        let Some((old, new)) = hashes(&name(&path)) else { continue };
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
fn create(path: &Path, text: &str) -> io::Result<bool> {
    match stage(path, text)?.persist_noclobber(path) {
        Ok(_) => sync_folder(path).map(|()| true),
        Err(refused) if refused.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(refused) => Err(refused.error),
    }
}

/// `false` if the file no longer holds `old`.
fn swap(path: &Path, old: &str, new: &str) -> io::Result<bool> {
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
    sync_folder(path)?;
    let_editors_finish(&displaced);
    Ok(true)
}

fn let_editors_finish(displaced: &Path) {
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

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn hash(text: &str) -> Id {
    Id::of(&["file", text])
}

#[cfg(test)]
mod tests;
