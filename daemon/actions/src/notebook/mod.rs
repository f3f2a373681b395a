//! Memory as the rest of Matins uses it: labelled, searchable, and with a history.

mod conversation;
mod dates;
mod indexing;
mod journal;
mod labels;
mod lessons;
mod spheres;

use std::sync::PoisonError;

use matins_attention::{Remembered, Scene, Upcoming, own_task};
use matins_domain::{Label, Mention, Result};
use matins_memory::{Memory, Page};

pub(crate) use self::indexing::{id_of_page, page_of};
pub use self::journal::{Lines, is_kept_by_reviews};
pub use self::lessons::Learned;
use crate::{App, Terms};

const MATINS: &str = "matins";
const OWNER: &str = "owner";

impl App {
    pub fn memory(&self) -> Memory {
        Memory::new(self.home.memory(&self.config.current().settings))
    }

    /// Every write to memory goes through here. `lines` are those that it may add, with their
    /// labels, which are stored first so that no crash leaves a line without one.
    pub fn write_memory<T>(
        &self,
        lines: &[(String, Label)],
        write: impl FnOnce(&Memory) -> Result<T>,
    ) -> Result<T> {
        let _alone = self.writing_memory.lock().unwrap_or_else(PoisonError::into_inner);
        let memory = self.memory();
        self.index_pages(&memory, OWNER)?;
        self.label_lines(&memory, lines)?;
        let outcome = write(&memory);
        // The write stands, and the next look at the folder makes up for this.
        if let Err(failure) = memory.write_index().and(self.index_pages(&memory, MATINS)) {
            tracing::warn!("cannot index memory: {failure}");
        }
        outcome
    }

    /// The same for a write that history is to show as the owner's.
    pub(crate) fn write_memory_as_owner<T>(&self, write: impl FnOnce(&Memory) -> Result<T>) -> Result<T> {
        self.write_memory(&[], |memory| {
            let outcome = write(memory)?;
            if let Err(failure) = self.index_pages(memory, OWNER) {
                tracing::warn!("cannot record the owner's edit: {failure}");
            }
            Ok(outcome)
        })
    }

    /// The starting files, unless there is a folder already.
    pub(crate) fn lay_out_memory(&self) -> Result<()> {
        let memory = self.memory();
        let author = if memory.folder().exists() { OWNER } else { MATINS };
        memory.create_if_new()?;
        memory.write_index()?;
        self.index_pages(&memory, author)
    }

    /// Takes the owner's edits into search and history.
    pub fn notice_memory(&self) -> Result<()> {
        let _alone = self.writing_memory.lock().unwrap_or_else(PoisonError::into_inner);
        self.index_pages(&self.memory(), OWNER)
    }

    /// The profile, the rules and the owner's part of `today.md`, without any line of outside text.
    pub fn starting_notes(
        &self,
        scene: &Scene,
        terms: &Terms,
        limit_bytes: usize,
    ) -> Result<(String, Label)> {
        let whole = std::cell::RefCell::new(Label::default());
        let keep = |page: &Page, line: &str| {
            let label =
                self.label_in(page, line).ok().filter(|label| !label.outside && terms.may_see(scene, label));
            label.inspect(|label| whole.borrow_mut().absorb(label)).is_some()
        };
        Ok((self.memory().context(limit_bytes, &keep)?, whole.into_inner()))
    }

    pub(crate) fn remembered(&self, scene: &Scene) -> Result<Remembered> {
        let texts = self.read_today(Memory::own_tasks);
        let labelled = texts.iter().zip(self.labels_in(&Page::today(), texts.iter().map(String::as_str))?);
        let own_tasks = labelled
            .filter_map(|(text, label)| scene.for_the_brief(text.clone(), &label))
            .map(|(text, label)| own_task(&text, label))
            .collect();
        Ok(Remembered { own_tasks, upcoming: self.upcoming(scene)? })
    }

    /// The owner's own tasks and the dates from memory, whether or not they are snoozed.
    pub fn jottings(&self, scene: &Scene) -> Result<Vec<Mention>> {
        let Remembered { own_tasks, upcoming } = self.remembered(scene)?;
        Ok(own_tasks.into_iter().chain(upcoming.iter().map(Upcoming::mention)).collect())
    }
}
