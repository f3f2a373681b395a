//! Writes to a note of the owner's, outside memory, with the same care as to a page.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use matins_domain::{Explain, Failure, Id, Result};
use serde::{Deserialize, Serialize};

use crate::escape::{INERT_LIMIT, inert};
use crate::file;
use crate::markdown::{Lines, has_bullet, heading, is_blank};

/// Markdown that keeps its paragraphs, headings, lists and wiki-links, and is otherwise [`inert`].
pub fn inert_note(text: &str) -> Result<String> {
    if text.lines().any(|line| line.chars().count() > INERT_LIMIT) {
        return Err(Failure::rephrase(format_args!("a line has at most {INERT_LIMIT} characters")));
    }
    let escape = |line: &str| match heading(line) {
        Some((level, title)) => format!("{} {}", "#".repeat(level), inert(title)),
        None if has_bullet(line) => {
            line.chars().take_while(|c| matches!(c, ' ' | '\t')).collect::<String>() + &inert(line)
        }
        None => inert(line),
    };
    Ok(text.lines().map(escape).collect::<Vec<_>>().join("\n"))
}

/// What was written to a note, as far as it takes to undo that. Its JSON form is stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Written {
    path: PathBuf,
    /// The length of the file before, or `None` if there was none.
    length: Option<usize>,
    /// The hash of the file after.
    whole: Id,
    /// The lines that were appended. A note that was written whole has none to take out.
    entry: String,
    /// How often the same lines were there before. Those are not ours to remove.
    twins: usize,
}

impl Written {
    /// Fails if there is such a file.
    pub fn create(path: &Path, text: &str) -> Result<Self> {
        let taken = || Failure::rephrase(format_args!("there is a note \"{}\" already", name(path)));
        if file::is_taken(path) {
            return Err(taken());
        }
        make_folders(path)?;
        file::edit(
            path,
            |found| if found.is_empty() || found == text { Ok(text.to_owned()) } else { Err(taken()) },
        )?;
        Ok(Self { path: path.to_owned(), length: None, whole: hash(text), entry: String::new(), twins: 0 })
    }

    /// Adds lines at the end of a note, which starts with `opening` if it has to be made.
    pub fn append(path: &Path, opening: &str, entry: &str) -> Result<Self> {
        make_folders(path)?;
        let mut twins = None;
        let effect = file::edit_promptly(path, |found| {
            let text = if found.is_empty() { opening } else { found };
            let present = places(text, entry).len();
            // It is also called on its own result, once the owner has saved over that.
            if present > *twins.get_or_insert(present) {
                return Ok(text.to_owned());
            }
            if ends_inside_code(text) {
                let cause = format!("\"{}\" ends inside code, which would take in the new text", name(path));
                return Err(Failure::rephrase(cause).with_fix("Close its last ``` or <% first."));
            }
            Ok(appended(text, entry))
        })?;
        Ok(Self {
            path: path.to_owned(),
            length: (!effect.created).then_some(effect.before.len()),
            whole: hash(&effect.after),
            entry: entry.to_owned(),
            twins: twins.unwrap_or_default(),
        })
    }

    /// Refuses, with `Remedy::Rephrase`, if what was written has been edited or moved since.
    pub fn take_back(&self) -> Result<()> {
        let edited = || {
            Failure::rephrase(format_args!(
                "\"{}\" has been edited since, and stays as it is",
                name(&self.path)
            ))
        };
        if self.path.is_symlink() || file::read(&self.path)?.is_none() {
            return Err(edited());
        }
        let effect = file::edit_promptly(&self.path, |text| {
            if hash(text) == self.whole {
                return Ok(text.get(..self.length.unwrap_or(0)).unwrap_or(text).to_owned());
            }
            let ours = places(text, &self.entry).into_iter().nth(self.twins);
            Ok(ours.map_or_else(|| text.to_owned(), |ours| Lines::of(text).spliced(vec![(ours, Vec::new())])))
        })?;
        if effect.before == effect.after {
            return Err(edited());
        }
        if self.length.is_none() {
            file::remove_if_blank(&self.path)?;
        }
        Ok(())
    }
}

/// A list goes on without a gap; anything else is a paragraph of its own.
fn appended(text: &str, entry: &str) -> String {
    let (newline, lines) = (file::newline(text), Lines::of(text).texts);
    let goes_on =
        |last: &&str| is_blank(last) || has_bullet(last) && entry.lines().next().is_some_and(has_bullet);
    let unended = !lines.is_empty() && !text.ends_with('\n');
    let gap = usize::from(unended) + usize::from(!lines.last().is_none_or(goes_on));
    let added: String = entry.lines().flat_map(|line| [line, newline]).collect();
    [text, &newline.repeat(gap), &added].concat()
}

/// The line numbers at which the text has these whole lines.
fn places(text: &str, entry: &str) -> Vec<Range<usize>> {
    let (lines, wanted) = (Lines::of(text).texts, Lines::of(entry).texts);
    let runs = lines.windows(wanted.len().max(1)).enumerate();
    runs.filter(|(_, run)| **run == wanted).map(|(start, _)| start..start + wanted.len()).collect()
}

/// In a fence that Dataview would run, or a command of Templater's, no escape would help.
fn ends_inside_code(text: &str) -> bool {
    let mut open: Option<&str> = None;
    for line in Lines::of(text).texts.into_iter().map(str::trim) {
        let info = line.trim_start_matches(['`', '~']);
        let fence = line.split_at(line.len() - info.len()).0;
        open = match open {
            None if fence.len() >= 3 && !info.contains(fence) => Some(fence),
            Some(opener) if fence.starts_with(opener) && info.is_empty() => None,
            unchanged => unchanged,
        };
    }
    open.is_some() || text.rfind("<%") > text.rfind("%>")
}

fn make_folders(path: &Path) -> Result<()> {
    let make = |folder| fs::create_dir_all(folder).or_fix(format_args!("cannot write {}", path.display()));
    path.parent().into_iter().try_for_each(make)
}

fn name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

fn hash(text: &str) -> Id {
    Id::of(&["note", text])
}
