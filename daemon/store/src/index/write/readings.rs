//! Reads recent mail once, which spares each brief the reading of a month's mail.

use jiff::{SignedDuration, Timestamp};
use matins_domain::{Details, Item, Origin, Result, days, shifted};
use rusqlite::{Connection, params};

use super::IndexWriter;
use crate::database::{Columns, Sql, Statements, to_json};

const READ_AHEAD: SignedDuration = days(30);

pub(super) fn add(db: &Connection, doc: i64, item: &Item, now: Timestamp) -> Sql<()> {
    if now.duration_since(item.known_at) > READ_AHEAD {
        return Ok(());
    }
    keep(db, doc, &item.details, &item.title, &item.text)
}

fn keep(db: &Connection, doc: i64, details: &Details, title: &str, text: &str) -> Sql<()> {
    if !details.mail().is_some_and(|mail| matches!(mail.origin, Origin::Direct | Origin::List)) {
        return Ok(());
    }
    let reading = to_json(&matins_prose::read(title, text))?;
    db.run("REPLACE INTO readings VALUES (?, ?)", params![doc, reading]).map(drop)
}

impl IndexWriter {
    /// For when a migration has emptied the readings.
    pub fn read_again(&self, now: Timestamp) -> Result<()> {
        let sql =
            "SELECT doc, details, title, text FROM mails JOIN items USING (doc) JOIN texts USING (text_row)
                   WHERE conversational AND mails.known_at >= ?";
        self.queue(move |db| {
            db.all(sql, [shifted(now, -READ_AHEAD).as_second()], |row| {
                let (title, text) = (row.get_ref(2)?.as_str()?, row.get_ref(3)?.as_str()?);
                keep(db, row.get(0)?, &row.json(1)?, title, text)
            })
            .map(drop)
        })
        .wait()
    }
}
