//! What one import has written, and taking that back.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use matins_config::Connected;
use matins_domain::{Explain, Failure, Id, Label, Remedy, Result, Sphere};
use matins_imports::{Ledger, Left, Merged};
use matins_memory::{Memory, Page, Patch};
use serde::{Deserialize, Serialize};

use crate::App;
use crate::change::Inverse;
use crate::gate::Cleared;

const LEDGER: &str = "imported";

/// A change to one page.
pub(super) struct Draft {
    pub page: Page,
    /// The page as it was read, if there was one.
    pub seen: Option<String>,
    pub merged: Merged,
    /// Of the original, so that an old note stays old.
    pub modified: Option<SystemTime>,
}

impl Draft {
    /// A new page's name is text too, and a session is given a rule's with `.md`.
    fn labels(&self) -> impl Iterator<Item = (String, Label)> {
        let old: std::collections::HashSet<&str> = self.seen.iter().flat_map(|seen| seen.lines()).collect();
        let names = [self.page.name(), self.page.as_str()].into_iter().filter(|_| self.seen.is_none());
        let new = self.merged.text.lines().filter(move |line| !line.is_empty() && !old.contains(line));
        new.chain(names).map(|line| (line.to_owned(), Label::OUTSIDE))
    }

    fn write(&self, memory: &Memory) -> Result<Patch> {
        let patch =
            memory.restore(&self.page, self.seen.as_deref().unwrap_or_default(), &self.merged.text)?;
        if let (None, Some(modified)) = (&self.seen, self.modified) {
            let _ = fs::File::options()
                .append(true)
                .open(memory.path(&self.page))
                .and_then(|it| it.set_modified(modified));
        }
        Ok(patch)
    }
}

/// Its JSON form is stored: only ever add to it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Haul {
    pub(super) pages: Vec<Patch>,
    /// From the home unless they are full paths, each with the hash of its content.
    pub(super) files: Vec<(PathBuf, Id)>,
    pub(super) reminders: Vec<Id>,
    /// Its entries in the ledger.
    pub(super) keys: Vec<Id>,
}

impl App {
    /// What is imported is neither local-only nor work, so it cannot come from a connected folder that is.
    pub(super) fn admit_import(&self, path: &Path) -> Result<()> {
        let (config, path) = (self.config.current(), path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        let overlaps = |known: &&Connected| {
            let target = known.connection.setting("target").map(Path::new).filter(|it| it.is_absolute());
            target.is_some_and(|target| path.starts_with(target) || target.starts_with(&path))
        };
        let guarded =
            config.connections.iter().filter(overlaps).find(|it| it.local_only || it.sphere == Sphere::Work);
        let Some(Connected { connection, local_only, .. }) = guarded else { return Ok(()) };
        let (name, mark) = (&connection.name, if *local_only { "local-only" } else { "work" });
        Err(Failure::fix(format_args!("\"{name}\" is {mark}, and what is imported from it would not be"))
            .with_fix(
                "It is searched where it is. To import it all the same, copy it to another folder first.",
            ))
    }

    /// Empty for an import that is to take everything `again`.
    pub(super) fn ledger(&self, again: bool) -> Result<Ledger> {
        if again { Ok(Ledger::new()) } else { self.records.routine_state(LEDGER) }
    }
}

impl Haul {
    /// One page that cannot be written does not hold up the others. It goes from `drafts` to `left`.
    pub(super) fn write(&mut self, app: &App, drafts: &mut Vec<Draft>, left: &mut Vec<Left>) -> Result<()> {
        let labels: Vec<_> =
            drafts.iter().filter(|draft| draft.merged.added > 0).flat_map(Draft::labels).collect();
        app.write_memory(&labels, |memory| {
            drafts.retain(|draft| match (draft.merged.added > 0).then(|| draft.write(memory)).transpose() {
                Ok(patch) => {
                    self.pages.extend(patch);
                    self.keys.extend(&draft.merged.keys);
                    true
                }
                Err(failure) => {
                    left.push(Left::new(&draft.page, failure));
                    false
                }
            });
            Ok(())
        })
    }

    /// Enters it in the ledger and the audit log. Gives what `undo` takes, if anything has changed.
    pub(super) fn confirm(mut self, cleared: &Cleared, subject: &str, text: String) -> Result<Option<Id>> {
        let mut ledger = cleared.app.ledger(false)?;
        self.keys.retain(|key| ledger.insert(*key));
        cleared.app.records.keep_routine_state(LEDGER, &ledger)?;
        self.pages.retain(|patch| !patch.is_empty());
        let has_changed = self.pages.len() + self.files.len() + self.reminders.len() > 0;
        Ok(has_changed.then(|| cleared.confirm(subject, text, Some(Inverse::Import(self))).undo).flatten())
    }

    /// Gives a remark on what the owner has edited since, which stays.
    pub(crate) fn take_back(self, app: &App) -> Result<Option<String>> {
        let mut edited = Vec::new();
        app.write_memory(&[], |memory| {
            for patch in self.pages.iter().rev() {
                match memory.apply(&patch.inverse()) {
                    Err(failure) if failure.remedy != Remedy::Rephrase => return Err(failure),
                    Err(_) if memory.read(patch.page())?.is_some() => edited.push(patch.page().to_string()),
                    _ => {}
                }
            }
            Ok(())
        })?;
        for (path, hash) in &self.files {
            if !remove_unless_edited(&app.home.root().join(path), *hash)? {
                edited.push(path.display().to_string());
            }
        }
        self.reminders.iter().try_for_each(|id| app.records.end_reminder(*id, app.clock.now()))?;
        let ledger = &app.ledger(false)? - &self.keys.into_iter().collect();
        app.records.keep_routine_state(LEDGER, &ledger)?;
        app.write_taste()?;
        Ok((!edited.is_empty()).then(|| format!("Edited since, and left: {}", edited.join(", "))))
    }
}

fn remove_unless_edited(path: &Path, hash: Id) -> Result<bool> {
    match fs::read(path) {
        Ok(bytes) if Id::of(&[&bytes]) == hash => {
            fs::remove_file(path).map(|()| true).or_fix(format_args!("cannot remove {}", path.display()))
        }
        _ => Ok(!path.exists()),
    }
}
