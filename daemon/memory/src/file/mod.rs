//! Changes a file that the owner may be saving at the same moment.
//!
//! A save that was displaced by ours is merged in: at once, or by the next call after a crash.

mod swap;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use matins_domain::{Explain, Failure, Result};

use self::swap::{create, displaced_edits, displaced_path, hash, let_editors_finish, name, swap};
pub use self::swap::{move_without_replacing, put};
use crate::patch::repeating;
use crate::turn::Turn;

pub const SIZE_LIMIT: u64 = 4 << 20;
const ROUNDS: usize = 10;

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

/// What a change did to the version that it took effect on, without any edits that were merged in.
#[derive(Default)]
pub struct Effect {
    pub before: String,
    pub after: String,
    pub created: bool,
}

/// Applies `change` to the file's text, which is empty for a new file. `change` may be called on
/// several versions. An empty result creates no file.
pub fn edit(path: &Path, change: impl FnMut(&str) -> Result<String>) -> Result<Effect> {
    merge(&settled(path), change, false)
}

/// The same for somebody who is waiting. A save that is still on its way to the displaced file is
/// merged in after this returns, and gets the same changes of lines instead of a call of `change`.
pub fn edit_promptly(path: &Path, change: impl FnMut(&str) -> Result<String>) -> Result<Effect> {
    merge(&settled(path), change, true)
}

/// Returns when nothing is left to do for the writes so far. A process that wrote calls it before it ends.
pub fn settle() {
    Turn::outlast(|_| true);
}

/// What a path leads to, once the last write to it is over. A link stays a link: its target is exchanged.
fn settled(path: &Path) -> PathBuf {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    Turn::outlast(|busy| busy == path);
    path
}

fn merge(path: &Path, mut change: impl FnMut(&str) -> Result<String>, is_prompt: bool) -> Result<Effect> {
    let doing = format!("cannot write {}", path.display());
    // A merge comes back to our own result, where a second go could take a twin of the owner's.
    let mut results = HashSet::new();
    let mut change = |text: &str| -> Result<String> {
        let result = if results.contains(&hash(text)) { text.to_owned() } else { change(text)? };
        results.insert(hash(&result));
        Ok(result)
    };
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
        if written && found.is_none() && edits.is_empty() {
            return Ok(effect);
        }
        if let Some(found) = found.filter(|_| written && !stands) {
            let displaced = displaced_path(path, &found, &text);
            if is_prompt && edits.is_empty() && holds(&displaced, &found) {
                merge_later(path.to_owned(), found, text);
                return Ok(effect);
            }
            let_editors_finish(&displaced);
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

/// Whatever fails here leaves the displaced file, and so is met again by the next write.
fn merge_later(path: PathBuf, old: String, new: String) {
    let turn = Turn::at(path.clone());
    let _ = std::thread::Builder::new().name("late-save".to_owned()).spawn(move || {
        let (_turn, displaced) = (turn, displaced_path(&path, &old, &new));
        let_editors_finish(&displaced);
        if holds(&displaced, &old) {
            let _ = fs::remove_file(displaced);
        } else {
            let change = repeating(&old, &new);
            let _ = merge(&path, |text| Ok(change(text)), false);
        }
    });
}

fn holds(path: &Path, text: &str) -> bool {
    read(path).is_ok_and(|found| found.as_deref() == Some(text))
}

/// Removes a file that holds nothing, unless the owner is just saving something into it.
pub fn remove_if_blank(path: &Path) -> Result<bool> {
    settled(path);
    let blank = read(path)?.filter(|text| text.trim_start_matches('\u{feff}').trim().is_empty());
    let Some(blank) = blank.filter(|_| !path.is_symlink()) else { return Ok(false) };
    let doing = format!("cannot remove {}", path.display());
    let displaced = displaced_path(path, &blank, &blank);
    fs::rename(path, &displaced).or_fix(&doing)?;
    let_editors_finish(&displaced);
    if read(&displaced)? == Some(blank) {
        return fs::remove_file(displaced).or_fix(doing).map(|()| true);
    }
    edit(path, |text| Ok(text.to_owned())).map(|_| false)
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

#[cfg(test)]
mod tests;
