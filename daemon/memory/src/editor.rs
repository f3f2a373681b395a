//! Whole pages, for the owner's editor. Unlike the rest, nothing here follows a link out of the folder.

use matins_domain::{Failure, Id, Result};
use schemars::JsonSchema;
use serde::Serialize;
use similar::{MergeRegion, MergeResolution, TextMerge};

use crate::folder;
use crate::markdown::Lines;
use crate::turn::Turn;
use crate::{Memory, Page, Patch};

const LONGEST: usize = 256 << 10;
/// A merge takes time by the square of this.
const MOST_LINES: usize = 10_000;

/// What the owner made of a page.
pub struct Edit<'a> {
    /// The page as it was when they opened it.
    pub base: &'a str,
    pub text: &'a str,
}

/// A passage that was changed in one way in the editor, and in another in the file.
#[derive(Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Clash {
    pub typed: String,
    pub on_disk: String,
}

impl Clash {
    /// Names what the owner was shown, so that their choice holds for nothing else.
    pub fn fingerprint(clashes: &[Self]) -> Id {
        Id::of(&clashes.iter().map(|clash| &clash.on_disk).collect::<Vec<_>>())
    }
}

pub fn check_editable(text: &str) -> Result<()> {
    if text.len() <= LONGEST && text.lines().count() <= MOST_LINES {
        return Ok(());
    }
    let cause = format!("the editor takes pages of up to {} KiB and {MOST_LINES} lines", LONGEST >> 10);
    Err(Failure::rephrase(cause).with_fix("Split the page, or edit its file with another program."))
}

impl Memory {
    /// Refuses a name that leads anywhere but to a visible page in the folder, or to nothing yet.
    pub fn confine(&self, page: &Page) -> Result<()> {
        let path = folder::inside(&self.folder, page.as_str()).ok();
        let target = |path: &std::path::Path| {
            let name = folder::relative(&self.folder.canonicalize().ok()?, &path.canonicalize().ok()?)?;
            Page::try_from(name).ok().filter(|_| path.is_file())
        };
        let stays = path.is_some_and(|path| match path.symlink_metadata() {
            Ok(found) => found.is_file() || target(&path).is_some(),
            Err(_) => true,
        });
        stays.then_some(()).ok_or_else(|| {
            Failure::rephrase(format_args!("\"{page}\" is a link, or no file, and is not opened here"))
                .with_fix("Put the file itself into the memory folder.")
        })
    }

    /// The pages that [`Self::confine`] lets through, in order.
    pub fn confined_pages(&self) -> Result<Vec<Page>> {
        folder::require(&self.folder)?;
        let confined = folder::files(&self.folder, "")?.into_iter().filter_map(|(name, entry)| {
            Page::try_from(name).ok().filter(|page| !entry.path_is_symlink() || self.confine(page).is_ok())
        });
        Ok(confined.collect())
    }

    /// The text without a byte-order mark and with `\n` line ends, or `None` if there is no such page.
    pub fn open(&self, page: &Page) -> Result<Option<String>> {
        self.confine(page)?;
        Ok(self.read(page)?.as_deref().map(plain_lines))
    }

    pub fn clashes(&self, page: &Page, edit: &Edit) -> Result<Vec<Clash>> {
        let on_disk = self.open(page)?.unwrap_or_default();
        [edit.base, edit.text, &on_disk].into_iter().try_for_each(check_editable)?;
        Ok(edit.merged(&on_disk, false).1)
    }

    /// Merges the edit into the file as it is now. Of each clash both sides are kept, unless
    /// `overruled` is the fingerprint of the clashes: then only what was typed.
    pub fn save(&self, page: &Page, edit: &Edit, overruled: Option<Id>) -> Result<Patch> {
        self.confine(page)?;
        self.change(&Turn::take(&self.folder)?, page, |on_disk| {
            let (mut text, clashes) = edit.merged(on_disk, true);
            if overruled == Some(Clash::fingerprint(&clashes)) {
                text = edit.merged(on_disk, false).0;
            }
            // As a patch, so that the file keeps its line ends and its mark.
            Ok(Patch::between(page, on_disk, &text).applied_to(on_disk))
        })
    }
}

impl Edit<'_> {
    fn merged(&self, on_disk: &str, keeps_both: bool) -> (String, Vec<Clash>) {
        let [base, typed, on_disk] = [self.base, self.text, on_disk].map(plain_lines);
        // A page that was deleted meanwhile comes back whole.
        if on_disk == base || on_disk.is_empty() {
            return (typed, Vec::new());
        }
        let merge = TextMerge::from_lines(base.as_str(), typed.as_str(), on_disk.as_str());
        let sides = |region: &MergeRegion| Clash {
            typed: region.ours_range().filter_map(|at| merge.ours_line(at)).collect(),
            on_disk: region.theirs_range().filter_map(|at| merge.theirs_line(at)).collect(),
        };
        let passage = |region: &MergeRegion| match (region.resolution(), sides(region)) {
            (MergeResolution::Theirs, sides) => sides.on_disk,
            (MergeResolution::Conflict, sides) if keeps_both => sides.typed + &sides.on_disk,
            (_, sides) => sides.typed,
        };
        (merge.regions().iter().map(passage).collect(), merge.conflicts().map(sides).collect())
    }
}

pub fn plain_lines(text: &str) -> String {
    Lines::of(text).texts.iter().flat_map(|line| [line, "\n"]).collect()
}
