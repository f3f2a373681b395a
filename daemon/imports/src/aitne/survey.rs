//! Goes through Aitne's folders. Each thing in them is either taken or left with a reason.

use std::path::Path;
use std::time::SystemTime;

use matins_memory::Page;
use walkdir::{DirEntry, WalkDir};

use super::folders::{DATA, DATABASE, MATINS_MEMORY, WIKI, relative};
use super::places::{Place, TODAY, place_of, relinked};
use super::{Folders, Task, WikiFile, today};
use crate::{Left, file};

/// As much as a page of memory holds.
const PAGE_MIB: u64 = 4;
const BOOKKEEPING: [&str; 2] = [".context-vault-version", ".DS_Store"];

pub struct Note {
    pub from: String,
    pub page: Page,
    pub text: String,
    pub modified: Option<SystemTime>,
}

#[derive(Default)]
pub struct Survey {
    pub notes: Vec<Note>,
    pub tasks: Vec<Task>,
    pub wiki: Vec<WikiFile>,
    pub left: Vec<Left>,
}

impl Survey {
    pub fn of(folders: &Folders) -> Self {
        let mut survey = Self::default();
        if let Some(context) = &folders.context {
            survey.walk(folders, context, |survey, entry, path| survey.take(folders, entry, path));
        }
        let Some(home) = &folders.home else { return survey };
        survey.walk(folders, home, |survey, entry, path| match path.trim_end_matches('/') {
            DATA => Ok(true),
            WIKI => survey.take_wiki(folders, entry.path()),
            _ if Some(entry.path()) == folders.context.as_deref() => Ok(false),
            path if ["", "-wal", "-shm"].iter().any(|end| path.strip_prefix(DATABASE) == Some(end)) => {
                Ok(false)
            }
            _ => Err("it is none of the notes, the wiki and the reminders".to_owned()),
        });
        survey
    }

    /// `visit` gets each path from `root`, a folder's with a `/` at its end. It says whether to go
    /// inside, or why the thing is left.
    pub(super) fn walk(
        &mut self,
        folders: &Folders,
        root: &Path,
        mut visit: impl FnMut(&mut Self, &DirEntry, &str) -> Result<bool, String>,
    ) {
        let mut entries = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.left.push(Left::new(folders.shown(error.path().unwrap_or(root)), &error));
                    continue;
                }
            };
            let (name, is_folder) = (entry.file_name().to_string_lossy(), entry.file_type().is_dir());
            let slash = if is_folder { "/" } else { "" };
            let goes_in = match () {
                () if BOOKKEEPING.contains(&name.as_ref()) => Ok(false),
                () if name.ends_with(".icloud") => Err("it is not downloaded from iCloud".to_owned()),
                () if name.starts_with('.') => Err("it is hidden".to_owned()),
                () if entry.path().join(MATINS_MEMORY).exists() => {
                    Err("it is Matins's own memory".to_owned())
                }
                () => visit(self, &entry, &(relative(root, entry.path()) + slash)),
            };
            if is_folder && goes_in != Ok(true) {
                entries.skip_current_dir();
            }
            let is_empty = || entry.path().read_dir().is_ok_and(|mut inside| inside.next().is_none());
            let why = goes_in.err().filter(|_| !is_empty());
            self.left.extend(why.map(|why| Left::new(folders.shown(entry.path()) + slash, why)));
        }
    }

    fn take(&mut self, folders: &Folders, entry: &DirEntry, path: &str) -> Result<bool, String> {
        refuse_link(entry)?;
        let (to, reservation) = match place_of(path) {
            Place::Nowhere(why) => return Err(why.to_owned()),
            Place::Wiki => return self.take_wiki(folders, entry.path()),
            _ if entry.file_type().is_dir() => return Ok(true),
            Place::At(to) => (to, None),
            Place::Shelved(to, why) => (to, Some(why)),
        };
        let page = Page::try_from(to).map_err(|_| "it is not Markdown")?;
        let text = relinked(&file::text(entry.path(), PAGE_MIB).map_err(|failure| failure.cause)?);
        let from = folders.shown(entry.path());
        self.left.extend(
            reservation.map(|why| Left::new(&from, format_args!("{why}. Its text is kept as {page}"))),
        );
        if page.as_str() == TODAY {
            self.tasks.extend(today::open_tasks(&text));
        }
        let modified = entry.metadata().ok().and_then(|it| it.modified().ok());
        self.notes.push(Note { from, page, text, modified });
        Ok(false)
    }
}

/// It could lead to any file of the owner's.
pub(super) fn refuse_link(entry: &DirEntry) -> Result<(), String> {
    if entry.path_is_symlink() { Err("it is a link, which is not followed".to_owned()) } else { Ok(()) }
}
