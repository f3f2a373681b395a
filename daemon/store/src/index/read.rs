//! Items as they are stored, and the one way of reading them.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use matins_domain::{Details, Id, Label, Location, Mention, Person, Result, days};
use matins_prose::Reading;
use rusqlite::{Connection, Params};

use super::{Index, Marks, docs, labels};
use crate::database::{Columns, Sql, Statements};

/// An item without its text.
#[derive(Debug, Clone, PartialEq)]
pub struct Stored {
    pub id: Id,
    pub title: String,
    pub from: Option<Person>,
    pub time: Timestamp,
    pub known_at: Timestamp,
    pub details: Details,
    /// Shared by the mails of one conversation.
    pub thread: Option<u64>,
    pub marks: Marks,
    /// The names of the connections that hold it.
    pub connections: Vec<Arc<str>>,
    text_row: i64,
    /// As JSON, since only some are asked for.
    reading: Option<Box<str>>,
    pub(super) doc: i64,
}

impl Stored {
    /// Whether its reading is kept, and so costs nothing.
    pub fn has_reading(&self) -> bool {
        self.reading.is_some()
    }

    pub fn written_at(&self) -> Timestamp {
        written_at(self.time, self.known_at)
    }

    pub fn mention(&self) -> Mention {
        let label = match &self.details {
            Details::Conversation(exchange) => exchange.label.clone(),
            _ => Label::of(&self.connections),
        };
        Mention::new(self.id, self.details.kind(), &self.title, label)
    }
}

/// A Date header counts only if it is near the mail's arrival.
pub(super) fn written_at(time: Timestamp, known_at: Timestamp) -> Timestamp {
    if time.duration_since(known_at).abs() <= days(2) { time } else { known_at }
}

pub struct DueTask {
    pub note: Stored,
    pub text: String,
    pub due: Date,
}

/// The items that `selection` picks; it continues `FROM items i`.
pub(super) fn select(db: &Connection, selection: &str, params: impl Params) -> Sql<Vec<Stored>> {
    let sources: Vec<(i64, Arc<str>)> =
        db.all("SELECT source, name FROM sources", [], |row| Ok((row.get(0)?, row.get(1)?)))?;
    let mut places = db.prepare_cached("SELECT source, marks FROM locations WHERE doc = ?")?;
    let sql = format!(
        "SELECT i.doc, i.id, i.title, i.from_name, i.from_address, i.time, i.known_at, i.details, i.text_row,
                iif(i.kind = 'event', NULL, (SELECT thread FROM mails WHERE doc = i.doc)),
                iif(i.kind = 'event', NULL, (SELECT reading FROM readings WHERE doc = i.doc))
         FROM items i {selection}"
    );
    let mut items = db.all(&sql, params, |row| {
        let mut item = Stored {
            doc: row.get(0)?,
            id: row.id(1)?,
            title: row.get(2)?,
            from: Option::zip(row.get(3)?, row.get(4)?).map(|(name, address)| Person { name, address }),
            time: row.instant(5)?,
            known_at: row.instant(6)?,
            details: row.json(7)?,
            text_row: row.get(8)?,
            thread: row.get(9)?,
            reading: row.get(10)?,
            marks: Marks::default(),
            connections: Vec::new(),
        };
        let mut rows = places.query([item.doc])?;
        while let Some(place) = rows.next()? {
            let source: i64 = place.get(0)?;
            item.marks.0 |= place.get::<_, u32>(1)?;
            item.connections
                .extend(sources.iter().find(|(number, _)| *number == source).map(|(_, name)| name.clone()));
        }
        Ok(item)
    })?;
    // What has lost its last location is only waiting to be deleted.
    items.retain(|item| !item.connections.is_empty());
    Ok(items)
}

pub(super) fn text_of(db: &Connection, item: &Stored) -> Sql<String> {
    let sql = "SELECT text FROM texts WHERE text_row = ?";
    Ok(db.first(sql, [item.text_row], |row| row.get(0))?.unwrap_or_default())
}

pub(super) fn path_of(db: &Connection, item: &Stored) -> Sql<Option<String>> {
    db.first("SELECT path FROM locations WHERE doc = ? AND path IS NOT NULL", [item.doc], |row| row.get(0))
}

impl Index {
    pub fn item(&self, id: Id) -> Result<Option<Stored>> {
        self.0.with(|db| Ok(select(db, "WHERE i.id = ?", [id.bits()])?.pop()))
    }

    pub fn text(&self, item: &Stored) -> Result<String> {
        self.0.with(|db| text_of(db, item))
    }

    /// What a mail's text asks for.
    pub fn reading(&self, item: &Stored) -> Result<Reading> {
        match item.reading.as_deref().and_then(|kept| serde_json::from_str(kept).ok()) {
            Some(reading) => Ok(reading),
            None => Ok(matins_prose::read(&item.title, &self.text(item)?)),
        }
    }

    pub fn has_mail_but_no_readings(&self) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM mails) AND NOT EXISTS (SELECT 1 FROM readings)";
        self.0.with(|db| db.query_row(sql, [], |row| row.get(0)))
    }

    pub fn path(&self, item: &Stored) -> Result<Option<String>> {
        self.0.with(|db| path_of(db, item))
    }

    /// Where the sources keep an item, each with the name of its connection.
    pub fn locations(&self, item: &Stored) -> Result<Vec<(String, Location)>> {
        let sql = "SELECT name, folder, key, version, marks, path, coalesce(labels, '{}')
                   FROM locations JOIN sources USING (source) WHERE doc = ? ORDER BY source";
        self.0.with(|db| {
            db.all(sql, [item.doc], |row| {
                let (folder, key, version, path) = (row.get(1)?, row.get(2)?, row.get(3)?, row.get(5)?);
                let (marks, labels) = (Marks(row.get(4)?), labels::read(row, 6)?);
                Ok((
                    row.get(0)?,
                    Location { folder, key, version, role: marks.role(), flags: marks.flags(), path, labels },
                ))
            })
        })
    }

    pub fn has_mail(&self) -> Result<bool> {
        self.0.with(|db| db.query_row("SELECT EXISTS (SELECT 1 FROM mails)", [], |row| row.get(0)))
    }

    pub fn branches(&self) -> Result<Vec<Stored>> {
        self.0.with(|db| select(db, "WHERE i.kind = 'branch'", []))
    }

    /// The owner's commits of this stretch, oldest first.
    pub fn own_commits(&self, from: Timestamp, until: Timestamp) -> Result<Vec<Stored>> {
        let selection = "WHERE i.doc BETWEEN ? AND ? AND i.kind = 'commit' AND i.time BETWEEN ? AND ?
                         AND i.details ->> '$.commit.own' ORDER BY i.time";
        let (first, last) = (*docs::of_day(from).start(), *docs::of_day(until).end());
        self.0.with(|db| select(db, selection, [first, last, from.as_second(), until.as_second()]))
    }

    pub fn tasks_due(&self, first: Date, last: Date) -> Result<Vec<DueTask>> {
        self.0.with(|db| {
            let sql = "SELECT doc, text, json_quote(due) FROM due_tasks WHERE due BETWEEN ? AND ?";
            let mut tasks = Vec::new();
            let rows = db.all(sql, [first.to_string(), last.to_string()], |row| {
                Ok((row.get::<_, i64>(0)?, row.get(1)?, row.json(2)?))
            })?;
            for (doc, text, due) in rows {
                tasks.extend(select(db, "WHERE i.doc = ?", [doc])?.pop().map(|note| DueTask {
                    note,
                    text,
                    due,
                }));
            }
            Ok(tasks)
        })
    }
}
