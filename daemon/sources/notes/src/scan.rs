//! Lists the notes in a folder.

use std::collections::HashSet;
use std::path::{Component, Path};

use matins_domain::wiki;
use walkdir::{DirEntry, WalkDir};

use crate::conflict;
use crate::identity::Stamp;
use crate::vault::Vault;

/// Marks the folder that Matins itself writes to.
const MEMORY_MARKER: &str = ".matins-memory";

#[derive(Default)]
pub struct Scan {
    /// Newest first.
    pub files: Vec<File>,
    /// The keys of notes that iCloud has taken off this machine.
    pub evicted: HashSet<String>,
    /// The keys of folders and files that could not be looked at, and why.
    pub closed: Vec<(String, String)>,
}

pub struct File {
    /// The path from the root.
    pub key: String,
    pub path: Box<Path>,
    pub stamp: Stamp,
}

impl Scan {
    /// A wiki has the notes in its three folders, and a folder of notes around it has the rest.
    pub fn of(root: &Path, vault: Option<&Vault>, is_wiki: bool) -> Self {
        let key = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
        let mut scan = Self::default();
        let walk = WalkDir::new(root).into_iter();
        let is_own = |entry: &DirEntry| match is_wiki {
            true => entry.depth() > 1 || is_named_as_layer(entry.path()),
            false => !is_of_a_wiki(entry.path()),
        };
        for entry in
            walk.filter_entry(|entry| entry.depth() == 0 || is_own(entry) && !is_ignored(entry, vault))
        {
            if let Err(error) = entry.and_then(|entry| scan.add(&entry, &key)) {
                let cause = error.io_error().map(ToString::to_string).unwrap_or_default();
                // What vanished during the walk is simply gone.
                if error.io_error().is_none_or(|error| error.kind() != std::io::ErrorKind::NotFound) {
                    scan.closed.push((key(error.path().unwrap_or(root)), cause));
                }
            }
        }
        scan.files
            .sort_by(|one, other| (other.stamp.modified, &one.key).cmp(&(one.stamp.modified, &other.key)));
        scan
    }

    /// Whether a note that was not listed may exist all the same.
    pub fn is_out_of_reach(&self, key: &str) -> bool {
        self.evicted.contains(key) || self.closed.iter().any(|(closed, _)| Path::new(key).starts_with(closed))
    }

    fn add(&mut self, entry: &DirEntry, key: &impl Fn(&Path) -> String) -> walkdir::Result<()> {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
        if let Some(evicted) = name.strip_prefix('.').and_then(|name| name.strip_suffix(".icloud")) {
            self.evicted.insert(key(&path.with_file_name(evicted)));
        } else if entry.file_type().is_file() && is_markdown(path) && !conflict::is_numbered_copy(path) {
            self.files.push(File { key: key(path), path: path.into(), stamp: Stamp::of(&entry.metadata()?) });
        }
        Ok(())
    }
}

/// Whether an event at this path can change what a scan finds.
pub fn is_worth_a_scan(root: &Path, path: &Path) -> bool {
    let Ok(below) = path.strip_prefix(root) else { return true };
    let is_skipped = |part: Component| is_ignored_name(&part.as_os_str().to_string_lossy());
    !below.components().any(is_skipped) && (is_markdown(path) || !path.is_file())
}

fn is_markdown(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| ["md", "markdown"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn is_ignored(entry: &DirEntry, vault: Option<&Vault>) -> bool {
    is_ignored_name(&entry.file_name().to_string_lossy())
        || vault.is_some_and(|vault| vault.is_template(entry.path()))
        || entry.file_type().is_dir() && is_memory(entry.path())
}

pub fn is_memory(folder: &Path) -> bool {
    folder.join(MEMORY_MARKER).exists()
}

fn is_named_as_layer(folder: &Path) -> bool {
    wiki::LAYERS.iter().any(|layer| folder.ends_with(layer))
}

pub fn is_of_a_wiki(folder: &Path) -> bool {
    is_named_as_layer(folder) && folder.with_file_name(wiki::OWN_FOLDER).exists()
}

pub fn is_ignored_name(name: &str) -> bool {
    let name = name.to_lowercase();
    // As in "_templates" or "99 Templates".
    let unnumbered = name.trim_start_matches(|c: char| !c.is_alphabetic());
    (name.starts_with('.') && !name.ends_with(".icloud"))
        || name == "node_modules"
        || unnumbered == "templates"
        || conflict::is_named_as_copy(&name)
}
