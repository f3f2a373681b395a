//! The conversations: what the owner said, and all that Matins told them. `side` is `None` for the main one.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use matins_domain::{About, Id, Result, kind};
use rusqlite::{Connection, Params, params};

use super::Records;
use crate::database::{Columns, Sql, Statements, to_json};

/// More than any session is given.
const MOST_ENTRIES: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// 0 until it is stored.
    pub number: i64,
    pub at: Timestamp,
    pub kind: String,
    pub text: String,
    pub about: About,
    pub side: Option<Id>,
}

impl Entry {
    pub fn new(at: Timestamp, kind: &str, text: &str, about: About) -> Self {
        Self { number: 0, at, kind: kind.to_owned(), text: text.to_owned(), about, side: None }
    }
}

pub(super) fn insert(db: &Connection, entry: &Entry, covers: Option<i64>) -> Sql<i64> {
    let row = params![
        entry.at.as_second(),
        entry.kind,
        entry.text,
        to_json(&entry.about)?,
        covers,
        entry.side.map(Id::bits)
    ];
    db.run("INSERT INTO conversation VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)", row).map(|_| db.last_insert_rowid())
}

/// Gives the number of the last entry that it covers.
pub(super) fn start_afresh(db: &Connection, side: Option<Id>, at: Timestamp) -> Sql<i64> {
    let last = db.query_row("SELECT coalesce(max(entry), 0) FROM conversation", [], |row| row.get(0))?;
    insert(db, &Entry { side, ..Entry::new(at, kind::SUMMARY, "", About::default()) }, Some(last))
        .map(|_| last)
}

impl Records {
    pub fn add_entries(&self, entries: &[Entry]) -> Result<()> {
        self.0.with(|db| entries.iter().try_for_each(|entry| insert(db, entry, None).map(drop)))
    }

    /// From now on `summaries`, one for each audience, stand in for the entries up to `covers`.
    pub fn summarise(&self, summaries: &[Entry], covers: i64) -> Result<()> {
        self.0.with(|db| summaries.iter().try_for_each(|summary| insert(db, summary, Some(covers)).map(drop)))
    }

    /// Puts all that was said so far out of any session's sight.
    pub fn start_afresh(&self, side: Option<Id>, at: Timestamp) -> Result<()> {
        self.0.with(|db| start_afresh(db, side, at).map(drop))
    }

    /// The latest summaries, and then the entries that they do not cover.
    pub fn conversation(&self, side: Option<Id>) -> Result<Vec<Entry>> {
        let side = side.map(Id::bits);
        let covered = "(SELECT max(covers) FROM conversation WHERE covers IS NOT NULL AND side IS ?1)";
        let mut entries =
            self.entries(&format!("side IS ?1 AND covers = {covered} ORDER BY entry DESC"), [side])?;
        let uncovered = format!(
            "side IS ?1 AND covers IS NULL AND entry > coalesce({covered}, 0) ORDER BY entry DESC LIMIT ?2"
        );
        entries.extend(self.entries(&uncovered, params![side, MOST_ENTRIES])?);
        Ok(entries)
    }

    /// Summarised or not, oldest first.
    pub fn latest_entries(&self, side: Option<Id>, limit: usize) -> Result<Vec<Entry>> {
        self.entries("side IS ? ORDER BY entry DESC LIMIT ?", params![side.map(Id::bits), limit])
    }

    /// What the owner said in their own words since then, summarised or not.
    pub fn owner_said(&self, after: i64) -> Result<Vec<Entry>> {
        self.entries(
            "entry > ? AND kind = ? AND NOT is_copy ORDER BY entry DESC LIMIT ?",
            params![after, kind::OWNER, MOST_ENTRIES],
        )
    }

    /// The numbers of each message in the owner's own words, and of the model's answers that follow it.
    pub fn exchanges(&self) -> Result<Vec<Vec<i64>>> {
        let sql = "SELECT entry, kind = ?1, side FROM conversation WHERE kind IN (?1, ?2) AND NOT is_copy ORDER BY side, entry";
        let entries: Vec<(i64, bool, Option<i64>)> =
            self.0.with(|db| db.all(sql, [kind::OWNER, kind::MODEL], |row| row.try_into()))?;
        let exchanges = entries.chunk_by(|(.., side), (_, is_owners, next)| !is_owners && side == next);
        let mut exchanges: Vec<Vec<i64>> =
            exchanges.map(|it| it.iter().map(|(number, ..)| *number).collect()).collect();
        exchanges.sort();
        Ok(exchanges)
    }

    pub fn entries_numbered(&self, numbers: &[i64]) -> Result<Vec<Entry>> {
        let numbers = serde_json::json!(numbers).to_string();
        self.entries("entry IN (SELECT value FROM json_each(?)) ORDER BY entry DESC", [numbers])
    }

    /// The entries of the main one that a summary stands in for, since the last fresh start or erased summary.
    pub fn summarised(&self) -> Result<RangeInclusive<i64>> {
        let sql = "SELECT coalesce(max(covers) FILTER (WHERE text = ''), 0) + 1, coalesce(max(covers), 0)
                   FROM conversation WHERE covers IS NOT NULL AND side IS NULL";
        self.0.with(|db| db.query_row(sql, [], |row| Ok(row.get(0)?..=row.get(1)?)))
    }

    /// `selection` picks the newest first; they are given oldest first.
    fn entries(&self, selection: &str, params: impl Params) -> Result<Vec<Entry>> {
        let sql = format!("SELECT entry, at, kind, text, about, side FROM conversation WHERE {selection}");
        let mut entries = self.0.with(|db| {
            db.all(&sql, params, |row| {
                Ok(Entry {
                    number: row.get(0)?,
                    at: row.instant(1)?,
                    kind: row.get(2)?,
                    text: row.get(3)?,
                    about: row.json(4)?,
                    side: row.get::<_, Option<u64>>(5)?.map(Id::from_bits),
                })
            })
        })?;
        entries.reverse();
        Ok(entries)
    }
}
