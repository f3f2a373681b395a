//! Reads recent mail once, which spares each brief the reading of a month's mail.

use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use matins_domain::{Details, Item, Origin, Result, days, shifted};
use matins_prose::{Dating, own_text};
use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::IndexWriter;
use crate::database::{Columns, Sql, Statements, to_json};
use crate::index::read::written_at;

const READ_AHEAD: SignedDuration = days(30);

pub(super) fn add(db: &Connection, doc: i64, item: &Item, now: Timestamp) -> Sql<()> {
    if now.duration_since(item.known_at) > READ_AHEAD {
        return Ok(());
    }
    keep(db, doc, &item.details, &item.title, &item.text, written_at(item.time, item.known_at))
}

fn keep(
    db: &Connection,
    doc: i64,
    details: &Details,
    title: &str,
    text: &str,
    written: Timestamp,
) -> Sql<()> {
    if !details.mail().is_some_and(|mail| matches!(mail.origin, Origin::Direct | Origin::List)) {
        return Ok(());
    }
    let mut reading = matins_prose::read(title, text);
    let in_any_zone = [-1, 0, 1].map(|away| Offset::UTC.to_datetime(shifted(written, days(away))).date());
    reading.dating = Some(Dating::of(title, &own_text(text), reading.ask.as_deref(), &in_any_zone));
    db.run("REPLACE INTO readings VALUES (?, ?)", params![doc, to_json(&without_defaults(json!(reading)))?])
        .map(drop)
}

/// Most of a reading is false or empty, and each brief parses thousands.
fn without_defaults(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    let is_default =
        |value: &Value| value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty);
    let said = fields.into_iter().filter(|(_, value)| !is_default(value));
    said.map(|(name, value)| (name, without_defaults(value))).collect()
}

impl IndexWriter {
    /// For when a migration has emptied the readings.
    pub fn read_again(&self, now: Timestamp) -> Result<()> {
        let sql =
            "SELECT doc, details, title, text, time, mails.known_at FROM mails JOIN items USING (doc) JOIN texts USING (text_row)
                   WHERE conversational AND mails.known_at >= ?";
        self.queue(move |db| {
            db.all(sql, [shifted(now, -READ_AHEAD).as_second()], |row| {
                let (title, text) = (row.get_ref(2)?.as_str()?, row.get_ref(3)?.as_str()?);
                keep(
                    db,
                    row.get(0)?,
                    &row.json(1)?,
                    title,
                    text,
                    written_at(row.instant(4)?, row.instant(5)?),
                )
            })
            .map(drop)
        })
        .wait()
    }
}
