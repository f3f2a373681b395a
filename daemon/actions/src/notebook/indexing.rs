//! Brings search and history up to date with the memory folder.

use matins_domain::{Batch, Change, Details, Id, Item, Location, Remedy, Result, Sink, Synced};
use matins_memory::{Listed, Memory, Page};
use matins_store::{MEMORY, Stored};

use crate::App;

const PAGES_PER_BATCH: usize = 200;

/// The page that an item of kind `memory` stands for.
pub(crate) fn page_of(item: &Stored) -> Option<Page> {
    Page::try_from(format!("{}.md", item.title)).ok().filter(|_| item.details == Details::Memory)
}

pub(crate) fn id_of_page(page: &Page) -> Id {
    Id::of(&["memory", page.as_str()])
}

impl App {
    /// Whether search knows every page as it is. A folder that is away counts as unchanged.
    pub fn is_memory_indexed(&self) -> bool {
        !self.differences(&self.memory()).is_ok_and(|(changed, gone)| changed.len() + gone.len() > 0)
    }

    fn differences(&self, memory: &Memory) -> Result<(Vec<Listed>, Vec<String>)> {
        let (mut changed, mut known) = (memory.pages()?, self.index.versions(MEMORY)?);
        changed.retain(|listed| known.remove(listed.page.as_str()).as_ref() != Some(&listed.version));
        Ok((changed, known.into_keys().collect()))
    }

    pub(super) fn index_pages(&self, memory: &Memory, author: &str) -> Result<()> {
        if self.is_replay() {
            return Ok(());
        }
        let (changed, gone) = self.differences(memory)?;
        if changed.is_empty() && gone.is_empty() {
            return Ok(());
        }
        let (now, mut sink) = (self.clock.now(), self.writer()?.sink(MEMORY, self.clock.clone())?);
        for pages in changed.chunks(PAGES_PER_BATCH) {
            let text = |listed: &Listed| {
                Some((
                    listed.page.to_string(),
                    memory.confine(&listed.page).and_then(|()| memory.read(&listed.page)).ok()??,
                ))
            };
            let texts: Vec<_> = pages.iter().filter_map(text).collect();
            self.records.keep_versions(&texts, author, now)?;
            texts.iter().try_for_each(|(page, text)| self.follow_edits(page, text))?;
            let changes = pages.iter().filter_map(|listed| change(memory, listed)).collect();
            sink.commit(Batch { changes, ..Batch::default() })?;
        }
        let emptied: Vec<_> = gone.iter().map(|page| (page.clone(), String::new())).collect();
        self.records.keep_versions(&emptied, author, now)?;
        let changes = gone.into_iter().map(|key| Change::Remove { folder: String::new(), key }).collect();
        sink.commit(Batch { changes, ..Batch::default() })?;
        sink.finish(Synced::default()).inspect(|()| self.pulse.beat())
    }
}

/// `None` for a page that cloud sync has evicted, which stays as it was.
fn change(memory: &Memory, Listed { page, version, modified }: &Listed) -> Option<Change> {
    let path = Some(memory.path(page).display().to_string());
    let location = Location { key: page.to_string(), version: version.clone(), path, ..Location::default() };
    // Search and history are shown in the dashboard, so what a link out of the folder leads to is in neither.
    Some(match memory.searchable(page).and_then(|text| memory.confine(page).map(|()| text)) {
        Err(failure) if failure.remedy == Remedy::Wait => return None,
        Err(failure) => Change::SetAside(location, failure.cause),
        Ok(text) if text.is_empty() => Change::SetAside(location, String::new()),
        Ok(text) => {
            let item = Item {
                id: id_of_page(page),
                title: page.name().to_owned(),
                from: None,
                time: *modified,
                known_at: *modified,
                details: Details::Memory,
                text,
            };
            Change::Put(location, item.into())
        }
    })
}
