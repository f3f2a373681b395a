//! Moves what was dropped into `inbox/` to its place, and back.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use jiff::Timestamp;
use matins_domain::text::one_line;
use matins_domain::{Id, Label, Result};
use matins_store::{AuditFilter, Ending};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Confirmation, Inverse};
use crate::gate::Cleared;
use crate::{Action, App, Effect, Lines};

/// Under this name the records keep which files stay in the inbox, by hashes of their names.
const LEFT: &str = "left in the inbox";
const MOST_RECALLED: u32 = 200;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Filing {
    /// In the inbox.
    pub name: String,
    pub folder: String,
}

/// Its JSON form is stored: only ever add to it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Filed {
    name: String,
    path: String,
}

/// No door leads to it but [`App::file_away`].
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
struct FileAway {
    files: Vec<Filing>,
}

impl Action for FileAway {
    const NAME: &str = "file_away";
    const EFFECT: Effect = Effect::Note;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, phrases) = (cleared.app, cleared.app.scene()?.phrases);
        let (mut filed, mut stuck) = (Vec::new(), Vec::new());
        let last_failure = app.write_memory(&[], |memory| {
            let mut last_failure = None;
            for Filing { name, folder } in &self.files {
                match memory.file_away(name, folder) {
                    Ok(path) => filed.push(Filed { name: name.clone(), path }),
                    Err(failure) => {
                        stuck.push(name.as_str());
                        last_failure = Some(failure);
                    }
                }
            }
            // Or else each look at the folder would ask a model about it again.
            app.leave_in_inbox(stuck.iter().copied()).map(|()| last_failure)
        })?;
        let folders: BTreeSet<&str> = self.files.iter().map(|file| file.folder.as_str()).collect();
        let folders = Vec::from_iter(folders).join(", ");
        let (subject, mut text) = match (&filed[..], last_failure.clone()) {
            ([], Some(failure)) => return Err(failure),
            ([Filed { name, path }], _) => {
                (path.as_str(), phrases.say("filed", &[("name", &one_line(name, 80)), ("path", path)]))
            }
            _ => (
                "inbox",
                phrases.say("filed_many", &[("count", &filed.len().to_string()), ("folders", &folders)]),
            ),
        };
        text.extend(last_failure.map(|failure| format!(" ⚠ {failure}")));
        Ok(cleared.confirm(subject, text, Some(Inverse::Filed(filed.clone()))))
    }
}

impl App {
    /// The names in the inbox that are ready, without those whose filing failed or was undone.
    pub fn waiting_in_inbox(&self) -> Result<Vec<String>> {
        let _alone = self.writing_memory.lock().unwrap_or_else(PoisonError::into_inner);
        let (memory, mut left) = (self.memory(), self.records.routine_state::<BTreeSet<Id>>(LEFT)?);
        if !left.is_empty() {
            left = &left & &memory.dropped()?.iter().map(|name| Id::of(&[name])).collect();
            self.records.keep_routine_state(LEFT, &left)?;
        }
        Ok(memory.inbox()?.into_iter().filter(|name| !left.contains(&Id::of(&[name]))).collect())
    }

    /// As one change, with one undo.
    pub fn file_away(&self, files: Vec<Filing>) -> Result<()> {
        self.as_matins().perform(FileAway { files }).map(drop)
    }

    /// What was filed since then, or could not be, oldest first.
    pub fn filed_since(&self, from: Timestamp) -> Result<Lines> {
        let filter = AuditFilter {
            from: Some(from),
            action: Some(FileAway::NAME),
            limit: MOST_RECALLED,
            ..AuditFilter::default()
        };
        let entries = self.records.audit_log(&filter)?.into_iter().rev();
        let standing = entries.filter(|entry| !entry.is_undone && !entry.text.is_empty());
        let line = |entry: matins_store::Audited| match entry.result {
            Ending::Done => (entry.text, Label::OUTSIDE.or_personal()),
            _ => (format!("⚠ {}", entry.text), Label::OUTSIDE.or_personal()),
        };
        Ok(standing.map(line).collect())
    }

    /// Fails only if none of them can go back.
    pub(super) fn unfile(&self, files: &[Filed]) -> Result<()> {
        self.write_memory(&[], |memory| {
            self.leave_in_inbox(files.iter().map(|file| file.name.as_str()))?;
            let outcomes = files.iter().map(|file| memory.move_back(&file.path, &file.name));
            outcomes.reduce(Result::or).unwrap_or(Ok(()))
        })
    }

    fn leave_in_inbox<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<()> {
        let mut left: BTreeSet<Id> = self.records.routine_state(LEFT)?;
        left.extend(names.map(|name| Id::of(&[name])));
        self.records.keep_routine_state(LEFT, &left)
    }
}
