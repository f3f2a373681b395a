//! Brings the index level with the folder.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use matins_domain::{
    Batch, Change, Details, Entry, Failure, Id, Location, Note, NotePlace, NoteWish, Operation, Progress,
    Receipt, Result, Sink, Source, Synced,
};
use matins_net::watch::Watch;

use crate::identity::{self, Identities, Stamp};
use crate::scan::{self, File, Scan};
use crate::vault::Vault;
use crate::{note, place, tick};

const FOLDER: &str = "notes";
const BATCH_FILES: usize = 500;
const BATCH_BYTES: u64 = 4 << 20;
/// For file systems that send no events, such as network drives.
const BACKSTOP: Duration = Duration::from_secs(10 * 60);

pub struct Notes {
    root: PathBuf,
    is_wiki: bool,
    watch: Option<Watch>,
}

impl Notes {
    pub fn new(root: PathBuf) -> Self {
        Self { root, is_wiki: false, watch: None }
    }

    pub fn of_wiki(root: PathBuf) -> Self {
        Self { is_wiki: true, ..Self::new(root) }
    }

    /// A wiki holds strangers' text, whose boxes must not become loops.
    fn vetted(&self, mut changes: Vec<Change>) -> Vec<Change> {
        for change in changes.iter_mut().filter(|_| self.is_wiki) {
            if let Change::Put(_, item) = change {
                item.details = Details::Note(Note::default());
            }
        }
        changes
    }

    fn watch(&mut self) -> &Watch {
        let root = self.root.clone();
        self.watch
            .get_or_insert_with(|| Watch::tree(&self.root, move |path| scan::is_worth_a_scan(&root, path)))
    }

    /// A drive that is not mounted leaves no folder, or an empty one.
    fn require_mounted(&mut self, had_notes: bool) -> Result<()> {
        let cause = match self.root.read_dir().map(|mut listing| listing.next()) {
            Ok(None) if had_notes => "it is suddenly empty".to_owned(),
            Ok(_) => return Ok(()),
            Err(error) => error.to_string(),
        };
        // A watch does not follow the folder's return.
        self.watch = None;
        Err(Failure::wait(format_args!("the notes folder {} is not available: {cause}", self.root.display()))
            .with_fix("Mount its drive or put it back. If it is gone for good, disconnect it."))
    }
}

#[async_trait(?Send)]
impl Source for Notes {
    async fn sync(&mut self, sink: &mut dyn Sink) -> Result<Synced> {
        let entries = sink.entries(FOLDER)?;
        self.require_mounted(!entries.is_empty())?;
        self.watch();
        let vault = Vault::around(&self.root);
        let scan = Scan::of(&self.root, vault.as_ref(), self.is_wiki);
        self.require_mounted(!entries.is_empty())?;

        let listed: HashSet<&str> = scan.files.iter().map(|file| file.key.as_str()).collect();
        let has_vanished = |key: &str| !listed.contains(key) && !scan.is_out_of_reach(key);
        let mut identities = Identities::new(&self.root, &entries, has_vanished);
        let known: HashMap<&str, &Entry> = entries.iter().map(|entry| (entry.key.as_str(), entry)).collect();
        let files = scan.files.iter().map(|file| (file, known.get(file.key.as_str()).copied()));
        let stale: Vec<_> = files
            .filter(|(file, entry)| !entry.is_some_and(|entry| file.stamp.is_unchanged_since(entry)))
            .collect();

        let total = stale.len() as u64;
        let (mut changes, mut bytes) = (Vec::new(), 0);
        for (done, (file, entry)) in (1..).zip(stale) {
            changes.extend(self.vetted(changes_to(file, entry, &mut identities, vault.is_some())));
            bytes += file.stamp.size;
            if done == total || changes.len() >= BATCH_FILES || bytes >= BATCH_BYTES {
                let progress = Some(Progress { done, total });
                sink.commit(Batch { changes: std::mem::take(&mut changes), progress, ..Batch::default() })?;
                bytes = 0;
            }
        }
        changes.extend(identities.deleted().map(removal));
        if !changes.is_empty() {
            sink.commit(Batch { changes, ..Batch::default() })?;
        }
        let closed =
            scan.closed.first().map(|(key, cause)| format!("\"{key}\" could not be opened: {cause}."));
        Ok(Synced { held_back: closed })
    }

    async fn changed(&mut self) {
        self.watch().changed(BACKSTOP).await;
    }

    async fn sync_item(&mut self, key: &str, sink: &mut dyn Sink) -> Result<()> {
        let (mut entries, path) =
            (sink.entries_of(FOLDER, key, identity::first_id(&self.root, key))?, self.root.join(key));
        // A renamed note holds the id that this one would get, and others may hold the next.
        if entries.iter().any(|entry| entry.key != key) {
            entries = sink.entries(FOLDER)?;
        }
        let changes = match path.metadata() {
            Ok(metadata) => changes_to(
                &File { key: key.to_owned(), path: path.into(), stamp: Stamp::of(&metadata) },
                entries.iter().find(|entry| entry.key == key),
                &mut Identities::new(&self.root, &entries, |_| false),
                Vault::around(&self.root).is_some(),
            ),
            Err(_) => vec![removal(key)],
        };
        sink.commit(Batch { changes: self.vetted(changes), ..Batch::default() })
    }

    async fn apply(&mut self, operation: &Operation) -> Result<Receipt> {
        self.require_mounted(false)?;
        tick::apply(&self.root, operation)
    }

    async fn place_note(&mut self, wish: &NoteWish) -> Result<NotePlace> {
        self.require_mounted(false)?;
        place::place(&self.root, wish)
    }
}

fn changes_to(
    file: &File,
    entry: Option<&Entry>,
    identities: &mut Identities,
    in_vault: bool,
) -> Vec<Change> {
    let location = |content| Location {
        folder: FOLDER.to_owned(),
        key: file.key.clone(),
        version: file.stamp.version(content),
        path: Some(file.path.display().to_string()),
        ..Location::default()
    };
    let text = match note::read(&file.path) {
        Ok(text) => text,
        // It is being replaced, or (the deadlock) macOS will not download it for a background process.
        Err(error)
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Deadlock | ErrorKind::TimedOut) =>
        {
            return Vec::new();
        }
        Err(error) => {
            return vec![Change::SetAside(location(None), format!("cannot read {}: {error}", file.key))];
        }
    };
    let content = Id::of(&["text", &text]);
    if entry.and_then(identity::content) == Some(content) {
        return vec![Change::Update(location(Some(content)))];
    }
    let known = entry.and_then(|entry| entry.item);
    let (id, moved_from) = known.map_or_else(|| identities.assign(file, content), |id| (id, None));
    let put = Change::Put(location(Some(content)), Box::new(note::item(id, file, text, in_vault)));
    [put].into_iter().chain(moved_from.map(removal)).collect()
}

fn removal(key: &str) -> Change {
    Change::Remove { folder: FOLDER.to_owned(), key: key.to_owned() }
}
