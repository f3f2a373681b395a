//! One-to-ones that have been held, the questions after them, and what the alerts before them showed.

use jiff::Timestamp;
use matins_domain::{About, Id, Label, Person, Result, instant, kind};
use rusqlite::params;

use super::{Outgoing, Records, outbox};
use crate::database::{Columns, Statements, to_json};

#[derive(Debug, Clone, PartialEq)]
pub struct Sitting {
    /// The id that the question after it has, if one is asked.
    pub question: String,
    /// `None` if it does not repeat.
    pub series: Option<Id>,
    pub start: Timestamp,
    pub person: Person,
    pub label: Label,
    /// When the question was delivered.
    pub asked_at: Option<Timestamp>,
    pub is_answered: bool,
}

/// An alert that the owner has got.
pub struct Alerted {
    /// The end of its meeting.
    pub expires: Timestamp,
    pub about: About,
}

impl Records {
    /// Does nothing if it is known: then it has been asked about, or answered unasked.
    pub fn keep_sitting(&self, sitting: &Sitting, asking: Option<&Outgoing>) -> Result<()> {
        let Sitting { question, series, start, person, label, is_answered, .. } = sitting;
        self.0.with(|db| {
            let (person, label) = (to_json(person)?, to_json(label)?);
            let row = params![question, series.map(Id::bits), start.as_second(), person, label, is_answered];
            let is_new = db.run("INSERT OR IGNORE INTO sittings VALUES (?, ?, ?, ?, ?, ?)", row)? == 1;
            asking.filter(|_| is_new).map_or(Ok(()), |message| outbox::insert(db, message))
        })
    }

    /// All with this person. A question that has not gone out yet no longer does.
    pub fn answer_sittings(&self, address: &str, at: Timestamp) -> Result<()> {
        self.0.with(|db| {
            db.run("UPDATE sittings SET answered = 1 WHERE person ->> '$.address' = ?", [address])?;
            let sql = "UPDATE outbox SET state = 'expired', settled_at = ?
                       WHERE state = 'waiting' AND id IN (SELECT question FROM sittings WHERE answered)";
            db.run(sql, [at.as_second()]).map(drop)
        })
    }

    /// The latest first.
    pub fn sittings(&self) -> Result<Vec<Sitting>> {
        let sql = "SELECT question, series, start, person, label, answered,
                          (SELECT settled_at FROM outbox WHERE id = question AND state = 'sent')
                   FROM sittings ORDER BY start DESC";
        self.0.with(|db| {
            db.all(sql, [], |row| {
                Ok(Sitting {
                    question: row.get(0)?,
                    series: row.get::<_, Option<u64>>(1)?.map(Id::from_bits),
                    start: row.instant(2)?,
                    person: row.json(3)?,
                    label: row.json(4)?,
                    is_answered: row.get(5)?,
                    asked_at: row.get::<_, Option<i64>>(6)?.map(instant),
                })
            })
        })
    }

    /// Those delivered since then, alone or as part of another message.
    pub fn alerts_since(&self, from: Timestamp) -> Result<Vec<Alerted>> {
        let sql = "SELECT expires, about FROM outbox part
                   WHERE state IN ('sent', 'merged') AND settled_at >= ? AND kind = ?
                     AND (SELECT state FROM outbox WHERE id = coalesce(part.merged_into, part.id)) = 'sent'";
        self.0.with(|db| {
            db.all(sql, params![from.as_second(), kind::ALERT], |row| {
                Ok(Alerted { expires: row.instant(0)?, about: row.json(1)? })
            })
        })
    }
}
