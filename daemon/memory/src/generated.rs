//! The record of which lines Matins wrote into a fence. Any other line is the owner's, wherever it
//! stands and whatever became of the markers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use matins_domain::{Explain, Id, Result};

use crate::{Page, file, folder};

pub struct Generated {
    root: PathBuf,
    name: String,
    hashes: BTreeSet<Id>,
}

impl Generated {
    pub fn of_plan(root: &Path) -> Result<Self> {
        Self::load(root, ".matins-generated".to_owned())
    }

    pub fn of_fence(root: &Path, page: &Page, fence: &str) -> Result<Self> {
        Self::load(root, format!(".matins-fences/{}", Id::of(&["fence", page.as_str(), fence])))
    }

    fn load(root: &Path, name: String) -> Result<Self> {
        let text = file::read(&root.join(&name))?.unwrap_or_default();
        let hashes = text.lines().filter_map(|line| line.parse().ok()).collect();
        Ok(Self { root: root.to_owned(), name, hashes })
    }

    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    pub fn contains(&self, line: &str) -> bool {
        self.hashes.contains(&hash(line))
    }

    /// Called before the lines are written. Earlier ones stay, as an editor may save them again.
    pub fn add(&mut self, lines: &[impl AsRef<str>]) -> Result<()> {
        self.store(self.hashes.iter().copied().chain(lines.iter().map(|line| hash(line.as_ref()))).collect())
    }

    pub fn keep_only(&mut self, lines: &[impl AsRef<str>]) -> Result<()> {
        self.store(lines.iter().map(|line| hash(line.as_ref())).collect())
    }

    fn store(&mut self, hashes: BTreeSet<Id>) -> Result<()> {
        if hashes != self.hashes {
            let text: String = hashes.iter().map(|hash| format!("{hash}\n")).collect();
            let path = folder::make_way(&self.root, &self.name)?;
            file::put(&path, &text).or_fix(format_args!("cannot write {}", path.display()))?;
            self.hashes = hashes;
        }
        Ok(())
    }
}

fn hash(line: &str) -> Id {
    Id::of(&["line", line.trim()])
}
