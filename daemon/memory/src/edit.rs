//! The changes that can be made to any page.

use std::collections::HashSet;

use matins_domain::text::one_line;
use matins_domain::{Failure, Result};

use crate::day::drop_trailing_blanks;
use crate::folder;
use crate::generated::Generated;
use crate::markdown::{self, Lines, bare, has_bullet, is_blank, split_bullet, without_comments};
use crate::masks::is_mask;
use crate::outline::{Marker, Outline};
use crate::page::folded;
use crate::turn::Turn;
use crate::{Memory, Page, Patch, file};

impl Memory {
    /// Adds the lines that are not there yet under the heading, before the next one of any level, or
    /// else at the end. Makes the heading, the page and its folders as needed.
    pub fn append(&self, page: &Page, heading: Option<&str>, lines: &[String]) -> Result<Patch> {
        lines.iter().map(String::as_str).chain(heading).try_for_each(check_line)?;
        let title =
            heading.map(|heading| markdown::heading(heading).map_or(heading.trim(), |(_, title)| title));
        let title = title.filter(|title| !title.is_empty());
        self.change(&Turn::take(&self.folder)?, page, |text| Ok(appended(text, title, lines)))
    }

    /// Replaces or deletes the one line that says `old`. The new line takes over its indentation, and
    /// its bullet if it has none.
    pub fn replace(&self, page: &Page, old: &str, new: Option<&str>) -> Result<Patch> {
        let (old, new) = (old.trim(), new.map(str::trim));
        [old].into_iter().chain(new).try_for_each(check_line)?;
        let mut count = 0;
        let patch = self.change(&Turn::take(&self.folder)?, page, |text| {
            let lines = Lines::of(text);
            let is_old = |line: &str| !is_blank(line) && bare(line) == bare(old) && !is_guarded(line);
            let found: Vec<usize> = (0..lines.texts.len()).filter(|at| is_old(lines.texts[*at])).collect();
            count = found.len();
            let [at] = found[..] else { return Ok(text.to_owned()) };
            let line = new.map(|new| reworded(lines.texts[at], new));
            Ok(lines.spliced(vec![(at..at + 1, line.as_deref().into_iter().collect())]))
        })?;
        let quoted = one_line(old, 80);
        match count {
            _ if !patch.is_empty() || count == 1 => Ok(patch),
            0 => Err(Failure::rephrase(format_args!(
                "{page} has no line \"{quoted}\"; the owner may have changed it"
            ))
            .with_fix("Read the page again, and give the whole line.")),
            _ => Err(Failure::rephrase(format_args!(
                "\"{quoted}\" is ambiguous: {page} has {count} such lines"
            ))),
        }
    }

    /// Removes each line that `matches`, wherever it stands, except masks and the markers of fences.
    pub fn remove_where(&self, page: &Page, matches: &dyn Fn(&str) -> bool) -> Result<Patch> {
        self.change(&Turn::take(&self.folder)?, page, |text| {
            let lines = Lines::of(text);
            let found = lines.texts.iter().enumerate();
            let found = found.filter(|(_, line)| !is_blank(line) && !is_guarded(line) && matches(line));
            Ok(lines.spliced(found.map(|(at, _)| (at..at + 1, Vec::new())).collect()))
        })
    }

    /// Makes the change from `seen` to `wanted` in the file as it is now.
    pub fn restore(&self, page: &Page, seen: &str, wanted: &str) -> Result<Patch> {
        let mut patch = Patch::between(page, seen, wanted);
        if self.read(page)?.is_none() {
            // A patch follows the file's line ends, and a deleted page has none to follow.
            let whole =
                |text: &str| Ok(if text.is_empty() { wanted.to_owned() } else { patch.applied_to(text) });
            return self.change(&Turn::take(&self.folder)?, page, whole);
        }
        if self.read(page)?.is_some_and(|now| Patch::between(page, &now, wanted).is_empty()) {
            patch = Patch::between(page, wanted, wanted);
        } else if seen.is_empty() {
            patch.from = None;
        }
        self.apply(&patch)
    }

    /// Applies as much of the patch as the owner's edits have left room for, and fails if that is none.
    pub fn apply(&self, patch: &Patch) -> Result<Patch> {
        let (turn, page) = (Turn::take(&self.folder)?, patch.page());
        if patch.is_empty() {
            return Ok(patch.clone());
        }
        let overtaken = || {
            Failure::rephrase(format_args!(
                "{page} has been edited since, and nothing of that change can be applied"
            ))
            .with_fix("Edit the page by hand.")
        };
        if patch.from.is_some() && self.read(page)?.is_none() {
            return Err(overtaken());
        }
        let mut done = self.change(&turn, page, |text| Ok(patch.applied_to(text)))?;
        if done.is_empty() {
            return Err(overtaken());
        }
        if let Some(fence) = &patch.fence {
            let mut returned = done.added();
            returned.retain(|line| fence.generated.iter().any(|ours| ours == line));
            Generated::of_fence(&self.folder, page, &fence.name)?.add(&returned)?;
            done.fence = Some(fence.clone());
        }
        if patch.to.is_none() && file::remove_if_blank(&self.path(page))? {
            done.to = None;
        }
        Ok(done)
    }

    /// The one way that a page is written.
    pub(crate) fn change(
        &self,
        _: &Turn,
        page: &Page,
        mut change: impl FnMut(&str) -> Result<String>,
    ) -> Result<Patch> {
        let path = folder::inside(&self.folder, page.as_str())?;
        if !path.parent().is_some_and(|parent| parent.is_dir()) {
            if change("")?.is_empty() {
                return Ok(Patch::between(page, "", ""));
            }
            folder::make_way(&self.folder, page.as_str())?;
        }
        let effect = file::edit_promptly(&path, change)?;
        let mut patch = Patch::between(page, &effect.before, &effect.after);
        patch.from = patch.from.filter(|_| !effect.created);
        Ok(patch)
    }
}

fn is_guarded(line: &str) -> bool {
    is_mask(line) || Marker::parse(line).is_some()
}

pub fn check_line(line: &str) -> Result<()> {
    if line.contains(['\n', '\r']) {
        Err(Failure::rephrase("a line of memory cannot hold a line break"))
    } else if is_mask(line) {
        Err(Failure::rephrase("a mask is a privacy setting, which only the owner can change")
            .with_fix("Edit the file in rules/ by hand."))
    } else if Marker::parse(line).is_some() {
        Err(Failure::rephrase("the marker of a generated part cannot be written or changed"))
    } else {
        Ok(())
    }
}

fn reworded(line: &str, new: &str) -> String {
    let indentation = line.split_at(line.len() - line.trim_start().len()).0;
    [if has_bullet(new) { indentation } else { split_bullet(line).0 }, new].concat()
}

fn appended(text: &str, title: Option<&str>, lines: &[String]) -> String {
    let outline = Outline::of(text);
    let page = &outline.lines.texts;
    let key = |title: &str| folded(without_comments(title).trim_end_matches([' ', '#', ':']));
    let mut headings =
        outline.headings().skip_while(|(_, found)| title.is_none_or(|title| key(found) != key(title)));
    let section = headings.next().map(|(at, _)| at + 1);
    let new_heading = title.filter(|_| section.is_none()).map(|title| format!("## {title}"));
    let start = section.unwrap_or(if title.is_some() { page.len() } else { 0 });
    let end = headings.next().map_or(page.len(), |(next, _)| next);

    let mut present: HashSet<&str> =
        (start..end).filter(|at| outline.is_open[*at]).map(|at| bare(page[at])).collect();
    let lines = lines.iter().map(String::as_str).filter(|line| is_blank(line) || present.insert(bare(line)));
    let mut new: Vec<&str> = lines.skip_while(|line| is_blank(line)).collect();
    drop_trailing_blanks(&mut new);
    if new.is_empty() {
        return text.to_owned();
    }
    new.splice(..0, new_heading.iter().flat_map(|heading| [heading.as_str(), ""]));
    let place = outline.place_before(end);
    let continues_list =
        |above: &str| has_bullet(new[0]) && (has_bullet(above) || above.starts_with([' ', '\t']));
    if page[..place].last().is_some_and(|above| !continues_list(above)) {
        new.insert(0, "");
    }
    outline.lines.spliced(vec![(place..place, new)])
}
