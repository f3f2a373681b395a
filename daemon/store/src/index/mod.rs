//! `index.db`: items, their locations, threads, observations and the full-text index.

mod attachments;
mod chats;
mod code;
mod docs;
mod events;
mod labels;
mod mailbox;
mod marks;
mod meanings;
mod modes;
mod observations;
mod papers;
mod people;
mod read;
mod readers;
mod search;
mod sorting;
mod sources;
mod threads;
mod write;

use std::path::Path;

pub use attachments::{Queued, StoredAttachment};
pub use mailbox::{Cursor, MOST_COUNTED, ThreadRow};
pub use marks::Marks;
use matins_domain::Result;
pub use meanings::{ToEmbed, Unembedded};
pub use read::*;
pub use search::{Hit, Query};
pub use sorting::{Only, Unread};
pub use sources::{CONVERSATION, MEMORY, SourceState};
pub use threads::{Answers, Rapport, SentAs};
pub use write::{IndexWriter, ReadMail, Relocation, SourceSink};

use self::readers::Readers;
use crate::database::{Access, Schema};

pub(crate) static SCHEMA: Schema = Schema {
    file: "index.db",
    migrations: &[
        include_str!("../../../../migrations/index/001_index.sql"),
        include_str!("../../../../migrations/index/002_labels.sql"),
        include_str!("../../../../migrations/index/003_attachments.sql"),
        include_str!("../../../../migrations/index/004_classes.sql"),
        include_str!("../../../../migrations/index/005_readings.sql"),
        include_str!("../../../../migrations/index/006_readings.sql"),
        include_str!("../../../../migrations/index/007_modes.sql"),
        include_str!("../../../../migrations/index/008_recall.sql"),
        include_str!("../../../../migrations/index/009_papers.sql"),
        include_str!("../../../../migrations/index/010_readings.sql"),
        include_str!("../../../../migrations/index/011_lookups.sql"),
    ],
    // A power cut may lose the last batches, but their cursors too, so they are fetched again.
    synchronous: "normal",
};

/// The reading side. Writes go through [`IndexWriter`].
pub struct Index(Readers);

impl Index {
    pub fn is_ready(folder: &Path) -> bool {
        SCHEMA.is_ready(folder)
    }

    pub fn open(folder: &Path, access: Access) -> Result<Self> {
        let mut connection = SCHEMA.connect(folder, access)?;
        if access == Access::Write {
            SCHEMA.migrate(&mut connection)?;
        }
        Ok(Self(Readers::new(folder, connection)))
    }

    pub fn release_memory(&self) {
        self.0.release_memory();
    }
}
