//! Finds the skills in folders. Nothing watches them: each look costs a `stat` for every skill, and
//! only a `SKILL.md` that has changed is read again.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use matins_domain::{Description, Failure, Result};

use crate::files::is_left_out;
use crate::skill::{Source, name_of};
use crate::{Catalogue, Origin, Skill, Unusable, built_in, is_built_in};

pub const MOST_SKILLS: usize = 1000;
/// Two saves within a tick of the file system's clock, which is up to this long, leave the same stamp.
const TICK: Duration = Duration::from_secs(2);

type Known = HashMap<PathBuf, (Stamp, Result<Arc<Skill>>)>;

#[derive(Default)]
pub struct Shelf(Mutex<Known>);

#[derive(PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// An archive sets the time above to what it likes, but not this one.
    changed: (i64, i64),
}

impl Stamp {
    fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            (file.ctime(), file.ctime_nsec())
        };
        #[cfg(not(unix))]
        let changed = (0, 0);
        Self { length: file.len(), modified: file.modified().ok(), changed }
    }

    fn is_settled(&self) -> bool {
        self.modified.is_some_and(|modified| !modified.elapsed().is_ok_and(|age| age < TICK))
    }
}

impl Shelf {
    /// Of two skills with one name, that in the earlier folder counts. `connected` has the name and
    /// the kind of each connection.
    pub fn look(&self, folders: &[(Origin, PathBuf)], connected: &[(&str, &Description)]) -> Catalogue {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut look = Look {
            earlier: std::mem::take(&mut *known),
            known: &mut known,
            names: HashSet::new(),
            room: MOST_SKILLS,
            catalogue: Catalogue { offered: built_in::offered(connected), ..Catalogue::default() },
        };
        folders.iter().for_each(|(origin, folder)| look.go_through(*origin, folder));
        look.catalogue
    }
}

struct Look<'a> {
    earlier: Known,
    known: &'a mut Known,
    names: HashSet<String>,
    room: usize,
    catalogue: Catalogue,
}

impl Look<'_> {
    fn go_through(&mut self, origin: Origin, folder: &Path) {
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries.flatten().map(|entry| entry.file_name()),
            Err(error) if error.kind() == ErrorKind::NotFound && origin == Origin::Own => return,
            Err(error) => {
                let failure = Failure::fix(format_args!("cannot open {}: {error}", folder.display()));
                return self.refuse(origin, folder, failure);
            }
        };
        let mut names: Vec<_> = entries.filter(|name| !is_left_out(name)).collect();
        names.sort_unstable();
        if names.len() > self.room {
            let left_out = names.split_off(self.room).len();
            let cause = format!("there can be {MOST_SKILLS} skills, so the last {left_out} are left out");
            self.refuse(origin, folder, Failure::fix(cause).with_fix("Remove some."));
        }
        self.room -= names.len();
        for name in names {
            let path = folder.join(&name);
            let skill = self.read(origin, &path, &name.to_string_lossy());
            if let Some(Err(failure)) = skill.map(|skill| self.admit(skill?)) {
                self.refuse(origin, &path, failure);
            }
        }
    }

    /// `None` for what is not meant as a skill.
    fn read(&mut self, origin: Origin, path: &Path, name: &str) -> Option<Result<Arc<Skill>>> {
        let mut files = ["SKILL.md", "skill.md"].into_iter().map(|file| path.join(file));
        let Some((stamp, file)) = files.find_map(|file| Some((Stamp::of(&file.metadata().ok()?), file)))
        else {
            return misplaced(path, name).map(Err);
        };
        let skill = match self.earlier.remove(&file) {
            Some((earlier, skill)) if earlier == stamp => skill,
            _ => Skill::read(Source::File(file.clone()), name, origin).map(Arc::new),
        };
        if stamp.is_settled() {
            self.known.insert(file, (stamp, skill.clone()));
        }
        Some(skill)
    }

    fn admit(&mut self, skill: Arc<Skill>) -> Result<()> {
        // Another agent's "code" or "notes" was not written to stand in for ours.
        let rival = if skill.origin == Origin::Shared && is_built_in(&skill.name) {
            "a built-in skill"
        } else if !self.names.insert(skill.name.clone()) {
            let real = |skill: &Skill| skill.folder()?.canonicalize().ok();
            let first = self.catalogue.get(&skill.name);
            if first.is_some_and(|first| real(first) == real(&skill)) {
                return Ok(());
            }
            "another skill, which comes first,"
        } else {
            self.catalogue.installed.push(skill);
            return Ok(());
        };
        Err(Failure::fix(format_args!("{rival} has the name {}", skill.name))
            .with_fix("To use both, change `name` in SKILL.md."))
    }

    fn refuse(&mut self, origin: Origin, path: &Path, failure: Failure) {
        let name = name_of(&path.file_name().unwrap_or_default().to_string_lossy());
        self.catalogue.unusable.push(Unusable { name, origin, path: path.to_owned(), failure });
    }
}

fn misplaced(path: &Path, name: &str) -> Option<Failure> {
    let name = name.to_lowercase();
    let (cause, fix) = match name.rsplit_once('.') {
        _ if path.is_dir() => (
            "the folder has no SKILL.md that can be read",
            "Add one. If it holds several skills, add it to the setting skills.folders.",
        ),
        _ if !path.exists() => ("the link leads nowhere", "Remove it."),
        Some((_, "zip" | "skill")) => ("it is an archive", "Unpack it."),
        Some((stem, "md")) if stem != "readme" => {
            ("it is not in a folder of its own", "Move it into one, as SKILL.md.")
        }
        _ => return None,
    };
    Some(Failure::fix(cause).with_fix(fix))
}
