//! The one writer of the Markdown memory.

mod archive;
mod context;
mod copy;
mod day;
mod decode;
mod edit;
mod editor;
mod escape;
mod fence;
pub mod file;
mod folder;
mod generated;
mod inbox;
mod index;
mod layout;
mod markdown;
mod masks;
mod note;
mod outline;
mod page;
mod patch;
mod plan;
mod rewrite;
mod tasks;
mod turn;

use std::path::{Path, PathBuf};

use matins_domain::text::Checkbox;
use matins_domain::{Id, Result};

use crate::day::Day;
pub use crate::day::split_head;
pub use crate::editor::{Clash, Edit, check_editable};
pub use crate::escape::{disarmed, inert};
pub use crate::folder::Listed;
use crate::generated::Generated;
pub use crate::inbox::SETTLING;
pub use crate::masks::Masks;
pub use crate::note::{Written, inert_note};
pub use crate::page::Page;
pub use crate::patch::{Patch, diff};
pub use crate::plan::{Line, Plan, Section};
pub use crate::tasks::Task;
use crate::turn::Turn;
pub use decode::decode;

/// The memory folder. Only the holder of the home's lock may call the methods that write.
/// Its threads take turns. A write that replaces a file is over 50 ms later, which the next one to that file waits for.
#[derive(Debug, Clone)]
pub struct Memory {
    folder: PathBuf,
}

impl Memory {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, page: &Page) -> PathBuf {
        self.folder.join(page.as_str())
    }

    /// Every visible Markdown file, in order. Links to folders are not followed.
    pub fn pages(&self) -> Result<Vec<Listed>> {
        let pages = folder::pages(&self.folder)?;
        // Asked last, so that a drive which went away meanwhile does not pass for an emptied folder.
        folder::require(&self.folder).map(|()| pages)
    }

    /// The pages below one folder, in order.
    pub fn pages_in(&self, folder: &str) -> Result<Vec<Page>> {
        let files = folder::files(&self.folder, folder)?.into_iter();
        Ok(files.filter_map(|(name, _)| Page::try_from(name).ok()).collect())
    }

    /// The file as it is, or `None` if there is no such page.
    pub fn read(&self, page: &Page) -> Result<Option<String>> {
        let text = file::read(&self.path(page))?;
        folder::require(&self.folder).map(|()| text)
    }

    pub fn today_path(&self) -> PathBuf {
        self.folder.join(page::TODAY)
    }

    /// Lays out the starting files, unless the folder exists. Its parent must.
    pub fn create_if_new(&self) -> Result<()> {
        layout::create_if_new(&self.folder)
    }

    /// Writes the fenced part of `today.md`, after archiving the file if it is of an earlier day.
    pub fn write_plan(&self, plan: &Plan) -> Result<()> {
        let _turn = Turn::take(&self.folder)?;
        let lines = plan.lines();
        let mut generated = Generated::of_plan(&self.folder)?;
        generated.add(&lines)?;
        let mut began_new_day = false;
        file::edit(&self.today_path(), |text| {
            let day = Day::parse(text, &generated);
            match day.date {
                Some(date) if date < plan.date => {
                    archive::keep(&self.folder, date, text, &generated)?;
                    began_new_day = true;
                    Ok(rewrite::next_day(&day, plan.date, &lines))
                }
                _ if text.trim().is_empty() => Ok(rewrite::next_day(&day, plan.date, &lines)),
                _ => Ok(rewrite::same_day(&day, plan.date, &lines)),
            }
        })?;
        if began_new_day { generated.keep_only(&lines) } else { Ok(()) }
    }

    /// The loops whose boxes are ticked in `today.md`.
    pub fn ticked(&self) -> Result<Vec<Id>> {
        let text = file::read(&self.today_path())?.unwrap_or_default();
        Ok(plan::ticked(text.lines()))
    }

    /// The unticked tasks that the owner wrote into `today.md`.
    pub fn own_tasks(&self) -> Result<Vec<String>> {
        self.with_today(|day| {
            let tasks = day.rows.iter().filter(|row| row.is_own_task);
            tasks.filter_map(|row| Checkbox::parse(row.raw)).map(|task| task.text.to_owned()).collect()
        })
    }

    fn with_today<T>(&self, look: impl FnOnce(&Day) -> T) -> Result<T> {
        let text = file::read(&self.today_path())?.unwrap_or_default();
        Ok(look(&Day::parse(&text, &Generated::of_plan(&self.folder)?)))
    }
}
