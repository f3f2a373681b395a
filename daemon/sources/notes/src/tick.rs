//! Changes the mark in one box of a note.
//!
//! The file is written in place: it keeps its identity, its links and every other byte, and one that
//! is read-only stays so.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use matins_domain::{Explain, Failure, Operation, Receipt, Result, Task};

use crate::note;

const TICK: char = 'x';

pub fn apply(root: &Path, operation: &Operation) -> Result<Receipt> {
    let inverse = match operation {
        Operation::Tick { key, task } => {
            let (twins_before, mark) = set_mark(root, key, task, TICK, |_, is_open, _| is_open)?;
            Some(Operation::Untick { key: key.clone(), task: task.clone(), twins_before, mark })
        }
        Operation::Untick { key, task, twins_before, mark } => {
            set_mark(root, key, task, *mark, |twin, _, mark| twin == *twins_before && mark == TICK)?;
            None
        }
        _ => return Err(Failure::fix("a folder of notes cannot do that")),
    };
    Ok(Receipt::Done { remark: None, inverse })
}

/// `is_meant` is given each box with this task: its place among them, whether it is open, and its mark.
/// The place and the old mark of the first that it accepts are returned.
fn set_mark(
    root: &Path,
    key: &str,
    task: &Task,
    new: char,
    is_meant: impl Fn(usize, bool, char) -> bool,
) -> Result<(usize, char)> {
    let (path, doing) = (root.join(key), format!("cannot write {key}"));
    let edited = || Failure::rephrase(format_args!("its line in {key} has been changed or removed"));
    if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
        return Err(Failure::rephrase(format_args!("{key} has been moved or removed")));
    }
    let raw = note::read_raw(&path).or_fix(&doing)?;
    let mut twins = note::boxes(&note::clean(&raw), true);
    twins.retain(|found| found.task == *task);
    let marks = twins.iter().enumerate().filter_map(|(twin, found)| {
        let start: usize = raw.split_inclusive('\n').take(found.line).map(str::len).sum();
        let at = start + raw.get(start..)?.find('[')? + 1;
        let (mark, rest) =
            raw.get(at..).and_then(|rest| rest.split_at_checked(rest.chars().next()?.len_utf8()))?;
        let mark = mark
            .chars()
            .next()
            .filter(|mark| rest.starts_with(']') && is_meant(twin, found.is_open, *mark))?;
        Some((twin, at, mark, rest))
    });
    let (twin, at, old, rest) = marks.min().ok_or_else(edited)?;
    // The owner's wish holds for root too.
    if path.metadata().or_fix(&doing)?.permissions().readonly() {
        return Err(Failure::fix(format_args!("{key} is read-only")));
    }
    let write = || {
        let mut file = File::options().write(true).open(&path)?;
        file.seek(SeekFrom::Start(at as u64))?;
        if old.len_utf8() == new.len_utf8() {
            return write!(file, "{new}");
        }
        // A mark such as "→" is longer than a tick.
        let tail = format!("{new}{rest}");
        file.write_all(tail.as_bytes())?;
        file.set_len((at + tail.len()) as u64)
    };
    write().or_fix(doing).map(|()| (twin, old))
}
