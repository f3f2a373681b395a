//! Tells whether a file has changed, and which note it is after a rename.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::Metadata;
use std::path::Path;
use std::time::UNIX_EPOCH;

use jiff::Timestamp;
use matins_domain::{Entry, Id};

use crate::scan::File;

/// What a file's metadata says.
pub struct Stamp {
    pub modified: Timestamp,
    pub size: u64,
    /// Differs after any write, and after a change of permissions.
    state: Id,
    /// Stays the same through renames. Inode numbers are reused, so the birth time is part of it.
    origin: Option<Id>,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (inode, changed) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), (metadata.ctime(), metadata.ctime_nsec()))
        };
        #[cfg(not(unix))]
        let (inode, changed) = (0, ());
        let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
        Self {
            modified: modified.try_into().unwrap_or_default(),
            size: metadata.len(),
            state: Id::of(&[format!("{modified:?} {changed:?} {}", metadata.len())]),
            origin: metadata.created().ok().map(|born| Id::of(&[format!("{inode} {born:?}")])),
        }
    }

    /// A location's version: the state, the origin and the hash of the text.
    pub fn version(&self, content: Option<Id>) -> String {
        [Some(self.state), self.origin, content]
            .map(|part| part.map(String::from).unwrap_or_default())
            .join(":")
    }

    pub fn is_unchanged_since(&self, entry: &Entry) -> bool {
        parts(entry)[0] == Some(self.state)
    }
}

pub fn content(entry: &Entry) -> Option<Id> {
    parts(entry)[2]
}

fn parts(entry: &Entry) -> [Option<Id>; 3] {
    let mut parts = entry.version.split(':');
    std::array::from_fn(|_| parts.next()?.parse().ok())
}

/// Hands out ids to files at paths that were not there before.
pub struct Identities<'a> {
    root: &'a Path,
    taken: HashSet<Id>,
    /// The entries whose files are no longer at their paths, by key.
    vanished: BTreeMap<&'a str, &'a Entry>,
    /// Their keys, by everything that they can be recognised by.
    by_clue: HashMap<Id, Vec<&'a str>>,
}

impl<'a> Identities<'a> {
    pub fn new(root: &'a Path, entries: &'a [Entry], has_vanished: impl Fn(&str) -> bool) -> Self {
        let vanished = entries.iter().filter(|entry| has_vanished(&entry.key));
        let vanished: BTreeMap<_, _> = vanished.map(|entry| (entry.key.as_str(), entry)).collect();
        let mut by_clue: HashMap<_, Vec<_>> = HashMap::new();
        for (key, entry) in vanished.iter().filter(|(_, entry)| entry.item.is_some()) {
            let [_, origin, content] = parts(entry);
            clues(key, origin, content).for_each(|clue| by_clue.entry(clue).or_default().push(*key));
        }
        Self { root, taken: entries.iter().filter_map(|entry| entry.item).collect(), vanished, by_clue }
    }

    /// The id, and the note's former key if it was moved here.
    pub fn assign(&mut self, file: &File, content: Id) -> (Id, Option<&'a str>) {
        let clues = clues(&file.key, file.stamp.origin, Some(content));
        let mut candidates = clues.filter_map(|clue| self.by_clue.get(&clue)).flatten();
        if let Some(Entry { key, item: Some(id), .. }) = candidates.find_map(|key| self.vanished.remove(key))
        {
            return (*id, Some(key));
        }
        // A renamed note still holds the id of its first path, such as "Untitled.md".
        let mut id = first_id(self.root, &file.key);
        while !self.taken.insert(id) {
            id = Id::of(&["note", &id.to_string()]);
        }
        (id, None)
    }

    /// The keys of the vanished notes that turned up nowhere.
    pub fn deleted(self) -> impl Iterator<Item = &'a str> {
        self.vanished.into_keys()
    }
}

/// What a new note at this path gets, unless it is taken.
pub fn first_id(root: &Path, key: &str) -> Id {
    Id::of(&["note".as_bytes(), root.as_os_str().as_encoded_bytes(), key.as_bytes()])
}

/// The surest first: the same file, the same text, the same name in another folder.
fn clues(key: &str, origin: Option<Id>, content: Option<Id>) -> impl Iterator<Item = Id> + use<> {
    let name = Path::new(key).file_name().map(|name| Id::of(&["name".as_bytes(), name.as_encoded_bytes()]));
    [origin, content, name].into_iter().flatten()
}
