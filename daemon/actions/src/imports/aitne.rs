//! `import aitne`.

use std::fs;
use std::path::{Path, PathBuf};

use matins_attention::Scene;
use matins_domain::text::counted;
use matins_domain::{Explain, Failure, Id, Label, Result, Spheres};
use matins_imports::aitne::{self, Folders, Note, Pending, Snapshot, Survey, Task, WikiFile};
use matins_imports::{Ledger, Left};
use matins_memory::Page;
use matins_store::{Foreign, Reminder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::haul::{Draft, Haul};
use crate::change::{check_length, is_standing};
use crate::gate::Cleared;
use crate::{Action, App, Effect};

/// Takes over Aitne's notes, wiki and pending reminders, and changes nothing there.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ImportAitne {
    /// The full path of Aitne's folder, or of anything in it.
    pub path: PathBuf,
    #[serde(default)]
    pub dry_run: bool,
    /// Also what was taken before, and has been deleted or changed since.
    #[serde(default)]
    pub again: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Taken {
    pub what: String,
    /// A page of memory, a path from the home, or when a reminder is due.
    pub to: String,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct MovedIn {
    pub from: String,
    pub pages: Vec<Taken>,
    pub tasks: Vec<String>,
    pub wiki: Vec<Taken>,
    pub reminders: Vec<Taken>,
    /// How many of all those Matins had, or once had.
    pub known: usize,
    pub left: Vec<Left>,
    /// The pages whose new lines have no authority until the owner adopts them.
    pub to_adopt: Vec<String>,
    pub undo: Option<Id>,
}

impl Action for ImportAitne {
    const NAME: &str = "import_aitne";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = MovedIn;

    fn run(self, cleared: &Cleared) -> Result<MovedIn> {
        let folders = Folders::find(&self.path)?;
        folders
            .home
            .iter()
            .chain(&folders.context)
            .try_for_each(|folder| cleared.app.admit_import(folder))?;
        let Survey { notes, tasks, wiki, left } = Survey::of(&folders);
        let mut import = Import {
            app: cleared.app,
            ledger: cleared.app.ledger(self.again)?,
            writes: !self.dry_run,
            haul: Haul::default(),
            report: MovedIn { from: folders.root().display().to_string(), left, ..MovedIn::default() },
        };
        import.pages(notes)?;
        // From here on nothing stops the import, so that all which it has written can be undone.
        import.attempt("the tasks of today.md", |import| import.tasks(tasks));
        import.attempt("the wiki", |import| import.wiki(&wiki));
        import.attempt("the pending reminders", |import| import.database(&folders));

        let Import { haul, mut report, .. } = import;
        if !self.dry_run {
            report.undo =
                haul.confirm(cleared, "aitne", format!("Imported from Aitne: {}.", report.summary()))?;
        }
        Ok(report)
    }
}

impl MovedIn {
    pub fn summary(&self) -> String {
        let counts = [
            (self.pages.len(), "page"),
            (self.tasks.len(), "task"),
            (self.wiki.len(), "wiki file"),
            (self.reminders.len(), "reminder"),
        ];
        counts.map(|(count, noun)| counted(count, noun)).join(", ")
    }
}

struct Import<'a> {
    app: &'a App,
    ledger: Ledger,
    writes: bool,
    haul: Haul,
    report: MovedIn,
}

impl Import<'_> {
    fn attempt(&mut self, what: &str, step: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(failure) = step(self) {
            self.report.left.push(Left::new(what, failure));
        }
    }

    /// Says whether it is new to Matins, and counts it if not.
    fn is_new(&mut self, key: Id, is_here: bool) -> bool {
        let is_known = is_here || self.ledger.contains(&key) || self.haul.keys.contains(&key);
        self.report.known += usize::from(is_known);
        !is_known
    }

    fn pages(&mut self, notes: Vec<Note>) -> Result<()> {
        let (memory, mut drafts, mut taken) = (self.app.memory(), Vec::<Draft>::new(), Vec::new());
        for Note { from, page, text, modified } in notes {
            // A folder that is half in each layout has two sources for one page.
            let earlier = drafts.iter().rfind(|draft| draft.page == page && draft.merged.added > 0);
            let drafted = earlier.map(|draft| Ok(Some(draft.merged.text.clone())));
            let seen =
                match drafted.unwrap_or_else(|| memory.confine(&page).and_then(|()| memory.read(&page))) {
                    Ok(seen) => seen,
                    Err(failure) => {
                        self.report.left.push(Left::new(from, failure));
                        continue;
                    }
                };
            let merged = aitne::merged(&page, seen.as_deref(), &text, is_standing(&page), &self.ledger);
            match merged.added {
                0 if text.trim().is_empty() => self.report.left.push(Left::new(from, "it is empty")),
                0 => self.report.known += 1,
                _ => taken.push((from, page.clone())),
            }
            drafts.push(Draft { page, seen, merged, modified });
        }
        if self.writes {
            self.haul.write(self.app, &mut drafts, &mut self.report.left)?;
        }
        for (what, page) in
            taken.into_iter().filter(|(_, page)| drafts.iter().any(|draft| draft.page == *page))
        {
            let to = page.to_string();
            if is_standing(&page) && !self.report.to_adopt.contains(&to) {
                self.report.to_adopt.push(to.clone());
            }
            self.report.pages.push(Taken { what, to });
        }
        Ok(())
    }

    fn tasks(&mut self, mut tasks: Vec<Task>) -> Result<()> {
        let key = |task: &Task| Id::of(&["aitne task", &task.line]);
        let today = self.app.memory().read(&Page::today())?.unwrap_or_default();
        tasks.retain(|task| self.is_new(key(task), today.lines().any(|line| line == task.line)));
        let lines: Vec<String> = tasks.iter().map(|task| task.line.clone()).collect();
        if self.writes && !tasks.is_empty() {
            let labelled = tasks.iter().map(|task| {
                let spheres = if task.is_work { Spheres::Work } else { Spheres::Neither };
                (task.line.clone(), Label { spheres, ..Label::OUTSIDE })
            });
            let labelled: Vec<_> = labelled.collect();
            self.haul.pages.push(
                self.app.write_memory(&labelled, |memory| memory.append(&Page::today(), None, &lines))?,
            );
            self.haul.keys.extend(tasks.iter().map(key));
        }
        self.report.tasks = lines.iter().map(|line| line.trim_start_matches("- [ ] ").to_owned()).collect();
        Ok(())
    }

    /// Into the default workspace, wherever that is.
    fn wiki(&mut self, files: &[WikiFile]) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let (app, mut workspace) = (self.app, self.app.wiki(&self.app.scene()?, None)?);
        if self.writes {
            workspace = app.wiki_to_write(workspace)?;
        }
        let root = workspace.folder.root();
        let root = root.strip_prefix(app.home.root()).unwrap_or(root);
        files.iter().for_each(|file| self.attempt(&file.from, |import| import.wiki_file(root, file)));
        if self.writes {
            app.index_wiki(&workspace.connection);
        }
        Ok(())
    }

    fn wiki_file(&mut self, root: &Path, file: &WikiFile) -> Result<()> {
        if file.to == matins_wiki::INDEX {
            return Err(Failure::fix("Matins writes an index of its own"));
        }
        let (to, bytes) = (format!("{}/{}", root.display(), file.to), file.bytes()?);
        let (path, hash) = (self.app.home.root().join(&to), Id::of(&[&bytes]));
        let key = Id::of(&["aitne wiki", &to, &hash.to_string()]);
        if !self.is_new(key, fs::read(&path).is_ok_and(|ours| ours == bytes)) {
            return Ok(());
        }
        if path.symlink_metadata().is_ok() {
            return Err(Failure::fix(format_args!("Matins has another {to}, which stays")));
        }
        if self.writes {
            create(&path, &bytes).or_fix(format_args!("cannot write {}", path.display()))?;
            self.haul.files.push((to.clone().into(), hash));
            self.haul.keys.push(key);
        }
        self.report.wiki.push(Taken { what: file.from.clone(), to });
        Ok(())
    }

    fn database(&mut self, folders: &Folders) -> Result<()> {
        let missing = || {
            Failure::fix("Aitne's data/personal_agent.db is not beside these notes; import its folder too")
        };
        let file = folders.database().ok_or_else(missing)?;
        let (name, scene) = (folders.shown(&file), self.app.scene()?);
        let read = || {
            let snapshot = Snapshot::take(&file, self.app.home.root())?;
            let copy = Foreign::open(&snapshot.path())?;
            let pending = aitne::pending(
                &copy.rows("agent_schedule")?,
                &copy.rows("recurring_schedules")?,
                scene.moment.now,
            );
            Ok::<_, Failure>((
                pending,
                aitne::elsewhere(folders, &copy.rows("settings")?, &copy.rows("wiki_workspaces")?),
            ))
        };
        let (pending, elsewhere) = read().or_fix(&name)?;
        for pending in pending {
            let outcome =
                pending.and_then(|it| self.reminder(&scene, &it).map_err(|failure| it.left(failure)));
            self.report.left.extend(outcome.err());
        }
        self.report.left.extend(elsewhere);
        let rest = "conversations, settings, accounts, books, receipts and past reminders are not read";
        self.report.left.push(Left::new(format_args!("the rest of {name}"), rest));
        Ok(())
    }

    fn reminder(&mut self, scene: &Scene, pending: &Pending) -> Result<()> {
        let id = pending.id();
        if !self.is_new(id, scene.records.reminder(id)?.is_some_and(|reminder| !reminder.has_ended)) {
            return Ok(());
        }
        check_length("a reminder", &pending.text)?;
        let timing = matins_when::parse(&pending.when, &scene.moment)?.into();
        let reminder =
            Reminder { id, text: pending.text.clone(), label: Label::OUTSIDE, timing, has_ended: false };
        if self.writes {
            scene.records.set_reminder(&reminder, scene.moment.now)?;
            self.haul.reminders.push(id);
        }
        self.haul.keys.push(id);
        self.report
            .reminders
            .push(Taken { to: reminder.timing.in_words(&scene.moment), what: reminder.text });
        Ok(())
    }
}

/// Staged, so that a crash leaves no half a file, and never over another.
fn create(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let staged = tempfile::NamedTempFile::new_in(folder)?;
    fs::write(staged.path(), bytes)?;
    Ok(staged.persist_noclobber(path).map(drop)?)
}
