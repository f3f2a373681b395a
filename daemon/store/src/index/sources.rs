//! How far each source has got.

use std::collections::HashMap;

use jiff::Timestamp;
use matins_domain::{Mail, Mode, Progress, Result, instant};

use super::Index;
use crate::database::{Columns, Statements};

/// The source under which the pages of memory are indexed. No connection can have this name.
pub const MEMORY: &str = "(memory)";
/// The same for the conversation.
pub const CONVERSATION: &str = "(conversation)";

/// Of a row of `locations`: that its source is being synced.
pub(super) const IS_CURRENT: &str = "source NOT IN (SELECT source FROM sources WHERE is_resting)";

#[derive(Debug, Clone, PartialEq)]
pub struct SourceState {
    pub name: String,
    /// When its first sync began.
    pub started_at: Timestamp,
    /// When a sync last succeeded.
    pub synced_at: Option<Timestamp>,
    pub held_back: Option<String>,
    pub progress: Option<Progress>,
    /// It is not synced on purpose.
    pub is_resting: bool,
    /// See [`Mail::BLIND_UNTIL`].
    pub blind_until: Option<Timestamp>,
}

impl Index {
    /// Without memory, the conversation and the shelves.
    pub fn sources(&self) -> Result<Vec<SourceState>> {
        let sql = "SELECT name, started_at, synced_at, held_back, done, total, is_resting,
                          (SELECT CAST(value AS INTEGER) FROM cursors c WHERE c.source = s.source AND c.name = ?)
                   FROM sources s WHERE name NOT IN (?, ?)";
        let mut sources = self.0.with(|db| {
            db.all(sql, [Mail::BLIND_UNTIL, MEMORY, CONVERSATION], |row| {
                let counts = Option::zip(row.get(4)?, row.get(5)?);
                Ok(SourceState {
                    name: row.get(0)?,
                    started_at: row.instant(1)?,
                    synced_at: row.get::<_, Option<i64>>(2)?.map(instant),
                    held_back: row.get(3)?,
                    progress: counts.map(|(done, total)| Progress { done, total }),
                    is_resting: row.get(6)?,
                    blind_until: row.get::<_, Option<i64>>(7)?.map(instant),
                })
            })
        })?;
        sources.retain(|source| Mode::owner_of_shelf(&source.name).is_none());
        Ok(sources)
    }

    /// The version of each page of memory, or each part of the conversation, as it was indexed.
    pub fn versions(&self, source: &str) -> Result<HashMap<String, String>> {
        let sql =
            "SELECT key, version FROM locations WHERE source = (SELECT source FROM sources WHERE name = ?)";
        Ok(self
            .0
            .with(|db| db.all(sql, [source], |row| Ok((row.get(0)?, row.get(1)?))))?
            .into_iter()
            .collect())
    }

    pub fn has_undated_writings(&self) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM writings WHERE day IS NULL)";
        self.0.with(|db| db.query_row(sql, [], |row| row.get(0)))
    }

    /// How many entries a source holds; a mail in two folders counts twice.
    pub fn count(&self, source: &str) -> Result<u64> {
        let sql =
            "SELECT count(doc) FROM locations WHERE source = (SELECT source FROM sources WHERE name = ?)";
        self.0.with(|db| db.query_row(sql, [source], |row| row.get(0)))
    }

    /// Why each unreadable entry of a source was set aside.
    pub fn set_aside(&self, source: &str) -> Result<Vec<String>> {
        let sql = "SELECT reason FROM locations INDEXED BY locations_doc
                   WHERE doc IS NULL AND reason != '' AND source = (SELECT source FROM sources WHERE name = ?)";
        self.0.with(|db| db.all(sql, [source], |row| row.get(0)))
    }
}
