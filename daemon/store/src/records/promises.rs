//! Commitments and deadlines that triage found in mail.

use jiff::Timestamp;
use jiff::civil::Date;
use matins_domain::{Id, Result};
use rusqlite::params;

use super::Records;
use crate::database::{Columns, Statements};

#[derive(Debug, Clone, PartialEq)]
pub struct Promised {
    pub item: Id,
    /// Among those of its mail.
    pub place: u32,
    /// The mail's own sentence, masked.
    pub quote: String,
    pub due: Option<Date>,
    /// When the mail became known.
    pub since: Timestamp,
    pub session: i64,
}

impl Promised {
    pub fn loop_id(&self) -> Id {
        Id::of_loop(&["promise", &self.item.to_string(), &self.place.to_string()])
    }
}

impl Records {
    pub fn keep_promises(&self, promises: &[Promised]) -> Result<()> {
        self.0.with(|db| {
            promises.iter().try_for_each(|Promised { item, place, quote, due, since, session }| {
                let due = due.map(|due| due.to_string());
                let row = params![item.bits(), place, quote, due, since.as_second(), session];
                db.run("INSERT OR IGNORE INTO promises VALUES (?, ?, ?, ?, ?, ?)", row).map(drop)
            })
        })
    }

    /// Closed and faded ones too, until they are pruned.
    pub fn promises(&self) -> Result<Vec<Promised>> {
        let sql = "SELECT item, place, quote, json_quote(due), since, session FROM promises";
        self.0.with(|db| {
            db.all(sql, [], |row| {
                Ok(Promised {
                    item: row.id(0)?,
                    place: row.get(1)?,
                    quote: row.get(2)?,
                    due: row.json(3)?,
                    since: row.instant(4)?,
                    session: row.get(5)?,
                })
            })
        })
    }
}
