//! What one write changed, in a form that can be turned round and applied to a later version.

mod placing;

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use matins_domain::Id;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, TextDiff, capture_diff_slices_deadline};

use crate::Page;
use crate::editor::plain_lines;
use crate::markdown::{Lines, is_blank};

/// After this the comparison settles for a longer answer, which is still right.
const PATIENCE: Duration = Duration::from_millis(500);

/// What one write changed. It holds the text of the changed lines only, and knows the rest by hash.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    page: Page,
    hunks: Vec<Hunk>,
    /// The hash of the page before and after, or `None` where there was no page.
    pub(crate) from: Option<Id>,
    pub(crate) to: Option<Id>,
    /// The generated part that the lines belong to.
    pub(crate) fence: Option<Fence>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fence {
    pub name: String,
    /// The changed lines that Matins had written. Any other is the owner's, and was only moved.
    pub generated: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Hunk {
    old: Side,
    new: Side,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Side {
    at: usize,
    lines: Vec<Changed>,
    above: Option<Neighbour>,
    below: Option<Neighbour>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Changed {
    text: String,
    /// How many lines with the same text the write left alone. They are not ours to remove.
    twins: usize,
}

/// The nearest line that is not blank.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Neighbour {
    hash: Id,
    blanks_between: usize,
}

impl Patch {
    pub(crate) fn between(page: &Page, before: &str, after: &str) -> Self {
        let (old, new) = (Lines::of(before).texts, Lines::of(after).texts);
        let (from, to) = (Some(Id::of(&old)), Some(Id::of(&new)));
        Self { page: page.clone(), hunks: hunks(&old, &new), from, to, fence: None }
    }

    pub fn page(&self) -> &Page {
        &self.page
    }

    #[must_use]
    pub fn inverse(&self) -> Self {
        let hunks = self.hunks.iter().map(|hunk| Hunk { old: hunk.new.clone(), new: hunk.old.clone() });
        Self {
            page: self.page.clone(),
            hunks: hunks.collect(),
            from: self.to,
            to: self.from,
            fence: self.fence.clone(),
        }
    }

    /// The new lines as they stand in the file, without the blank ones.
    pub fn added(&self) -> Vec<&str> {
        self.hunks.iter().flat_map(|hunk| hunk.new.texts()).filter(|line| !is_blank(line)).collect()
    }

    /// The lines that are gone, without the blank ones.
    pub fn removed(&self) -> Vec<&str> {
        self.hunks.iter().flat_map(|hunk| hunk.old.texts()).filter(|line| !is_blank(line)).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.hunks.is_empty()
    }

    /// The text with as much of the patch as still fits it. A second application changes nothing.
    pub(crate) fn applied_to(&self, text: &str) -> String {
        let lines = Lines::of(text);
        let hash = Some(Id::of(&lines.texts));
        let fits = |hunk: &Hunk| hunk.old.range().end <= lines.texts.len();
        if hash == self.to {
            text.to_owned()
        } else if hash == self.from && self.hunks.iter().all(fits) {
            lines.spliced(
                self.hunks.iter().map(|hunk| (hunk.old.range(), hunk.new.texts().collect())).collect(),
            )
        } else {
            lines.spliced(placing::splices(&self.hunks, &lines.texts))
        }
    }
}

fn hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let steps = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE));
    let (same, changed): (Vec<_>, Vec<_>) = steps.into_iter().partition(|step| step.tag() == DiffTag::Equal);
    let mut untouched: HashMap<&str, usize> = HashMap::new();
    for line in same.iter().flat_map(|step| &old[step.old_range()]) {
        *untouched.entry(line.trim()).or_default() += 1;
    }
    let hunks = changed.iter().map(|step| Hunk {
        old: Side::of(old, step.old_range(), &untouched),
        new: Side::of(new, step.new_range(), &untouched),
    });
    hunks.collect()
}

/// Makes the change from `before` to `after` in another version, as far as it fits.
pub(crate) fn repeating(before: &str, after: &str) -> impl Fn(&str) -> String {
    let hunks = hunks(&Lines::of(before).texts, &Lines::of(after).texts);
    move |text| {
        let lines = Lines::of(text);
        lines.spliced(placing::splices(&hunks, &lines.texts))
    }
}

impl Side {
    fn of(page: &[&str], range: Range<usize>, untouched: &HashMap<&str, usize>) -> Self {
        let changed = |line: &&str| Changed {
            text: (*line).to_owned(),
            twins: untouched.get(line.trim()).copied().unwrap_or(0),
        };
        Self {
            at: range.start,
            above: Neighbour::first(page[..range.start].iter().rev()),
            below: Neighbour::first(page[range.end..].iter()),
            lines: page[range].iter().map(changed).collect(),
        }
    }

    fn range(&self) -> Range<usize> {
        self.at..self.at.saturating_add(self.lines.len())
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(|line| line.text.as_str())
    }
}

impl Neighbour {
    fn first<'a>(lines: impl Iterator<Item = &'a &'a str>) -> Option<Self> {
        let (blanks_between, line) = lines.enumerate().find(|(_, line)| !is_blank(line))?;
        Some(Self { hash: hash(line), blanks_between })
    }
}

fn hash(line: &str) -> Id {
    Id::of(&["line", line.trim()])
}

/// A unified diff without file names. Line ends and a byte-order mark make no difference.
pub fn diff(old: &str, new: &str) -> String {
    let (old, new) = (plain_lines(old), plain_lines(new));
    TextDiff::configure().timeout(PATIENCE).diff_lines(&old, &new).unified_diff().to_string()
}
