//! The port through which items arrive.

use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Attached, Busy, Chore, Codebase, Failure, Flags, FolderRole, Id, Item, Operation, Receipt, Result, Tidied,
};

/// Each source runs on a thread and runtime of its own, so it may block on files and parsing.
#[async_trait(?Send)]
pub trait Source {
    /// Hands over everything that changed since the cursors in `sink`, most useful first.
    /// The future may be dropped at any await point, and the process killed anywhere.
    async fn sync(&mut self, sink: &mut dyn Sink) -> Result<Synced>;

    /// Returns when another sync is worth trying: on a push, a file event or the poll interval.
    /// The future may be dropped at any await point, and `sync` called next.
    async fn changed(&mut self);

    /// The files of a mail that may hold text. It is called on an instance of its own, for one mail
    /// after another, while the connection may be syncing; so it hands `sink` only cursors of its own.
    async fn attached(&mut self, _mail: &Location, _sink: &mut dyn Sink) -> Result<Attached> {
        Ok(Attached::Documents(Vec::new(), crate::Papers::default()))
    }

    /// All the attachments of a mail that have a name, or `None` if the mail is no longer there.
    async fn files(&mut self, _mail: &Location) -> Result<Option<Vec<crate::File>>> {
        Err(Failure::fix("this connection cannot hand over attachments"))
    }

    /// For a repository, what it can be asked on demand.
    fn codebase(&self) -> Option<&dyn Codebase> {
        None
    }

    /// One attempt. It is called on an instance of its own, which has not synced.
    async fn apply(&mut self, _: &Operation) -> Result<Receipt> {
        Err(Failure::fix("this connection can only be read"))
    }

    /// Refuses a change as `apply` would, as far as can be told without making it.
    async fn rehearse(&mut self, _: &crate::EventChange) -> Result<crate::Rehearsal> {
        Ok(crate::Rehearsal::default())
    }

    /// Like `apply`. Gives an outcome for each chore, in order; if it fails, nothing has changed.
    async fn tidy(&mut self, _: &[Chore]) -> Result<Vec<Tidied>> {
        Err(Failure::fix("this connection can only be read"))
    }

    /// Fails as `apply` would just now, and changes nothing.
    async fn vet(&mut self, _: &Operation) -> Result<()> {
        Ok(())
    }

    /// Hands over what is at this key now, so that a change of Matins's own need not wait for a sync.
    async fn sync_item(&mut self, _key: &str, _: &mut dyn Sink) -> Result<()> {
        Ok(())
    }

    async fn place_note(&mut self, _: &crate::NoteWish) -> Result<crate::NotePlace> {
        Err(Failure::fix("this connection is not a folder of notes"))
    }

    async fn rows(&mut self, _: &crate::RowQuery) -> Result<crate::Rows> {
        Err(Failure::fix("this connection has no databases"))
    }

    /// When other people are busy in `[from, to)`. Those of whom it cannot tell are left out.
    async fn busy(&mut self, _addresses: &[String], _from: Timestamp, _to: Timestamp) -> Result<Vec<Busy>> {
        Ok(Vec::new())
    }
}

/// One connection's part of the index. Reads see every batch handed over before them.
pub trait Sink {
    /// Queues one transaction; blocks while the previous one is still waiting to be written.
    fn commit(&mut self, batch: Batch) -> Result<()>;

    /// No sync of this connection has come to its end yet.
    fn is_first_sync(&self) -> bool;

    fn cursor(&mut self, name: &str) -> Result<Option<String>>;

    /// The folders that hold anything.
    fn folders(&mut self) -> Result<Vec<String>>;

    /// What is stored in a folder, entries that were set aside included.
    fn entries(&mut self, folder: &str) -> Result<Vec<Entry>>;

    /// Those of them with this key or this item.
    fn entries_of(&mut self, folder: &str, key: &str, item: Id) -> Result<Vec<Entry>> {
        let entries = self.entries(folder)?.into_iter();
        Ok(entries.filter(|entry| entry.key == key || entry.item == Some(item)).collect())
    }
}

#[derive(Debug, Default)]
pub struct Batch {
    /// Applied in order.
    pub changes: Vec<Change>,
    /// Named cursors, committed together with the changes.
    pub cursors: Vec<(String, String)>,
    pub progress: Option<Progress>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

/// An item that is left without a location is deleted only once the whole sync has succeeded, so
/// a move may be reported as a removal and an addition in either order.
#[derive(Debug)]
pub enum Change {
    /// Stores the item at this location, in place of whatever was there.
    Put(Location, Box<Item>),
    /// The same item is still here, with other flags, version or path.
    Update(Location),
    /// What is here cannot be read. The reason names it and is shown to the owner. With no
    /// reason, it is left out on purpose.
    SetAside(Location, String),
    Remove {
        folder: String,
        key: String,
    },
    RemoveFolder(String),
}

/// Where a source keeps an item. One item can have several locations.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub folder: String,
    /// Unique within the folder.
    pub key: String,
    /// Whatever tells the source later that the content has changed, such as an ETag.
    pub version: String,
    pub role: FolderRole,
    pub flags: Flags,
    /// The absolute path, for an item that lies in a file.
    pub path: Option<String>,
    /// The owner's own, on a mail.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub key: String,
    pub version: String,
    pub flags: Flags,
    /// `None` when it was set aside.
    pub item: Option<Id>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Synced {
    /// A sentence on what a provider's limit or a failed fetch left for later.
    pub held_back: Option<String>,
}
