//! The questions that attention and the read actions put to the index.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use matins_domain::{Details, FolderRole, Id, Label, Location, Mention, Person, Result, days, instant};
use matins_prose::Reading;
use rusqlite::types::Value;
use rusqlite::{Connection, Params, params, params_from_iter};

use super::marks::role_bit;
use super::{Index, Marks, docs, labels};
use crate::database::{Columns, Sql, Statements, to_json};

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

pub struct SentAs {
    pub connection: String,
    pub person: Person,
}

/// Of a sender's latest mails, how many the owner answered.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rapport {
    pub received: u32,
    pub answered: u32,
}

/// The items that `selection` picks; it continues `FROM items i`.
pub(super) fn select(db: &Connection, selection: &str, params: impl Params) -> Sql<Vec<Stored>> {
    let sources: Vec<(i64, Arc<str>)> =
        db.all("SELECT source, name FROM sources", [], |row| Ok((row.get(0)?, row.get(1)?)))?;
    let mut places = db.prepare_cached("SELECT source, marks FROM locations WHERE doc = ?")?;
    let sql = format!(
        "SELECT i.doc, i.id, i.title, i.from_name, i.from_address, i.time, i.known_at, i.details, i.text_row,
                (SELECT thread FROM mails WHERE doc = i.doc), (SELECT reading FROM readings WHERE doc = i.doc)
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

    /// The names of the sources that hold events.
    pub fn calendars(&self) -> Result<Vec<String>> {
        // Only what a tool lists can be of several kinds, so of any other source one item tells.
        let sql = "SELECT name FROM sources s WHERE iif(is_delegated,
                       EXISTS (SELECT 1 FROM locations CROSS JOIN spans USING (doc) WHERE source = s.source),
                       (SELECT doc FROM locations WHERE source = s.source AND +doc IS NOT NULL LIMIT 1) IN (SELECT doc FROM spans))";
        self.0.with(|db| db.all(sql, [], |row| row.get(0)))
    }

    /// Mail since `from` that may be part of a conversation, oldest first.
    pub fn conversations_since(&self, from: Timestamp, until: Timestamp) -> Result<Vec<Stored>> {
        let selection = "JOIN mails m USING (doc) WHERE m.conversational AND m.known_at BETWEEN ? AND ?
                         ORDER BY m.known_at, i.time";
        self.0.with(|db| select(db, selection, [from.as_second(), until.as_second()]))
    }

    /// The same for one thread, and all posts to lists.
    pub fn conversation_and_lists_since(
        &self,
        thread: u64,
        from: Timestamp,
        until: Timestamp,
    ) -> Result<Vec<Stored>> {
        let selection = r#"JOIN mails m USING (doc) WHERE m.conversational AND m.known_at BETWEEN ? AND ?
                           AND (m.thread = ? OR instr(i.details, '"origin":"list"'))
                           ORDER BY m.known_at, i.time"#;
        self.0.with(|db| select(db, selection, params![from.as_second(), until.as_second(), thread]))
    }

    /// The thread of the latest such mail that is sought.
    pub fn thread_of_latest(&self, from: Timestamp, is_sought: impl Fn(Id) -> bool) -> Result<Option<u64>> {
        let sql = "SELECT id, thread FROM mails m CROSS JOIN items USING (doc)
                   WHERE conversational AND m.known_at >= ? ORDER BY m.known_at DESC";
        self.0.with(|db| {
            let mut statement = db.prepare_cached(sql)?;
            let mut mails = statement.query_map([from.as_second()], |row| Ok((row.id(0)?, row.get(1)?)))?;
            let sought = mails.find(|mail| mail.as_ref().map_or(true, |(id, _)| is_sought(*id)));
            Ok(sought.transpose()?.map(|(_, thread)| thread))
        })
    }

    /// The latest mails of a thread, oldest first.
    pub fn thread(&self, thread: u64, until: Timestamp) -> Result<Vec<Stored>> {
        let selection = "WHERE i.doc IN (SELECT doc FROM mails WHERE thread = ? AND known_at <= ?
                                         ORDER BY known_at DESC LIMIT 200)
                         ORDER BY i.known_at, i.time";
        self.0.with(|db| select(db, selection, params![thread, until.as_second()]))
    }

    /// A sender's latest mails, newest first, without bulk mail.
    pub fn latest_from(&self, address: &str, until: Timestamp) -> Result<Vec<Stored>> {
        let selection = "JOIN mails m USING (doc) WHERE m.conversational AND m.sender = ? AND m.known_at <= ?
                         ORDER BY m.known_at DESC LIMIT 5";
        self.0.with(|db| select(db, selection, params![address, until.as_second()]))
    }

    /// Looks at the sender's last eight mails before `before`.
    pub fn rapport(
        &self,
        sender: &str,
        owner: &[String],
        before: Timestamp,
        until: Timestamp,
    ) -> Result<Rapport> {
        let sql = "SELECT count(*), coalesce(sum(EXISTS (
                       SELECT 1 FROM mails reply INDEXED BY mails_thread
                       WHERE reply.thread = theirs.thread AND reply.known_at BETWEEN theirs.known_at AND ?4
                         AND reply.sender IN (SELECT value FROM json_each(?2)))), 0)
                   FROM (SELECT thread, known_at FROM mails WHERE conversational AND sender = ?1 AND known_at < ?3
                         ORDER BY known_at DESC LIMIT 8) theirs";
        self.0.with(|db| {
            let params = params![sender, to_json(&owner)?, before.as_second(), until.as_second()];
            Ok(db
                .first(sql, params, |row| Ok(Rapport { received: row.get(0)?, answered: row.get(1)? }))?
                .unwrap_or_default())
        })
    }

    /// The senders in Sent folders. Someone whose mail was only filed there has more in the Inbox.
    pub fn sent_as(&self) -> Result<Vec<SentAs>> {
        let sql = "SELECT sources.name, s.name, s.address FROM sent_as s JOIN sources USING (source)
                   WHERE s.mails > 20 OR s.mails = (SELECT max(mails) FROM sent_as WHERE source = s.source)
                      OR s.mails > (SELECT count(*) FROM (SELECT doc FROM mails WHERE conversational AND sender = s.address LIMIT 50)
                                    JOIN locations USING (doc) WHERE marks & ?)";
        self.0.with(|db| {
            db.all(sql, [role_bit(FolderRole::Inbox)], |row| {
                Ok(SentAs {
                    connection: row.get(0)?,
                    person: Person { name: row.get(1)?, address: row.get(2)? },
                })
            })
        })
    }

    /// The series that may have an occurrence in this stretch.
    pub fn series(&self, from: Timestamp, to: Timestamp) -> Result<Vec<Stored>> {
        let selection = "JOIN spans s USING (doc) WHERE s.latest >= ? AND s.earliest <= ?";
        self.0.with(|db| select(db, selection, [from.as_second(), to.as_second()]))
    }

    /// Those of them that may have one of these texts, in any case and with any accents.
    pub fn series_naming(&self, texts: &[&str], from: Timestamp, to: Timestamp) -> Result<Vec<Stored>> {
        let selection = format!(
            "JOIN spans s USING (doc) WHERE s.latest >= ? AND s.earliest <= ?
             AND (length(i.details) != octet_length(i.details){})",
            " OR i.details LIKE ?".repeat(texts.len())
        );
        let patterns = texts.iter().map(|text| format!("%{}%", text.replace(['"', '\\'], "%")));
        let values =
            [from, to].map(|time| Value::from(time.as_second())).into_iter().chain(patterns.map(Value::from));
        self.0.with(|db| select(db, &selection, params_from_iter(values)))
    }

    /// The copies of one event in all calendars.
    pub fn series_with_uid(&self, uid: &str) -> Result<Vec<Stored>> {
        let selection = "INDEXED BY items_uid WHERE i.kind = 'event' AND i.details ->> '$.event.uid' = ?";
        self.0.with(|db| select(db, selection, [uid]))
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

    /// What may be news: mail from others, and events, commits and branches that are new or changed.
    pub fn observed_since(&self, from: Timestamp) -> Result<Vec<Id>> {
        let sql = "SELECT DISTINCT item FROM observations JOIN items ON id = item
                   WHERE at >= ? AND kind != 'note' AND (kind != 'mail' OR actor = 'other')";
        self.0.with(|db| db.all(sql, [from.as_second()], |row| row.id(0)))
    }

    /// All new mail, the owner's own too, oldest first.
    pub fn mail_observed_since(&self, from: Timestamp) -> Result<Vec<Id>> {
        let sql = "SELECT DISTINCT item FROM observations JOIN items ON id = item
                   WHERE at >= ? AND kind = 'mail' ORDER BY known_at";
        self.0.with(|db| db.all(sql, [from.as_second()], |row| row.id(0)))
    }

    /// When an item was last seen to be new or changed. History never is.
    pub fn observed_at(&self, id: Id) -> Result<Option<Timestamp>> {
        let sql = "SELECT at FROM observations WHERE item = ? ORDER BY at DESC LIMIT 1";
        self.0.with(|db| db.first(sql, [id.bits()], |row| row.instant(0)))
    }

    /// What became known in this stretch, oldest first: a replay's stand-in for observations.
    pub fn arrivals(&self, from: Timestamp, to: Timestamp) -> Result<Vec<(Timestamp, Id)>> {
        let sql = "SELECT known_at, id FROM items WHERE known_at BETWEEN ? AND ? AND kind NOT IN ('note', 'memory') ORDER BY known_at";
        self.0.with(|db| {
            db.all(sql, [from.as_second(), to.as_second()], |row| Ok((instant(row.get(0)?), row.id(1)?)))
        })
    }
}
