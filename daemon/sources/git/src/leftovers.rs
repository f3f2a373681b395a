//! The half pack that git leaves when a fetch is ended. Only its garbage collection would remove it.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use matins_domain::{Batch, Result, Sink};

use crate::program::Layout;

const CURSOR: &str = "leftovers";
/// A file that is still being written belongs to a fetch that the owner began at the same time.
const ABANDONED_AFTER: Duration = Duration::from_mins(10);

pub struct Leftovers {
    folder: PathBuf,
    before: BTreeSet<String>,
}

impl Leftovers {
    /// Removes those of earlier fetches.
    pub fn before_fetch(layout: &Layout, sink: &mut dyn Sink) -> Result<Self> {
        let mut leftovers = Self { folder: layout.common_dir.join("objects/pack"), before: BTreeSet::new() };
        for name in leftovers.noted(sink)? {
            let file = leftovers.folder.join(name);
            let age =
                file.metadata().and_then(|facts| facts.modified()).ok().and_then(|at| at.elapsed().ok());
            if age.is_some_and(|age| age > ABANDONED_AFTER) {
                let _ = fs::remove_file(file);
            }
        }
        leftovers.before = leftovers.unfinished();
        Ok(leftovers)
    }

    /// After a fetch that has failed. Says whether it has left any.
    pub fn note(self, sink: &mut dyn Sink) -> Result<bool> {
        let new = &self.unfinished() - &self.before;
        if new.is_empty() {
            return Ok(false);
        }
        let names = Vec::from_iter(&new | &self.noted(sink)?).join(" ");
        sink.commit(Batch { cursors: vec![(CURSOR.to_owned(), names)], ..Batch::default() }).map(|()| true)
    }

    /// Those that are still there.
    fn noted(&self, sink: &mut dyn Sink) -> Result<BTreeSet<String>> {
        let names = sink.cursor(CURSOR)?.unwrap_or_default();
        Ok(&self.unfinished() & &names.split(' ').map(str::to_owned).collect())
    }

    fn unfinished(&self) -> BTreeSet<String> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        names.filter(|name| name.starts_with("tmp_pack_")).collect()
    }
}
