//! Messages that the owner forwarded, to deal with them later.

use jiff::Timestamp;
use jiff::civil::Date;
use matins_domain::{Forwarded, Id, Label, Result};
use rusqlite::{Params, params};

use super::Records;
use crate::database::{Columns, Statements, to_json};

#[derive(Debug, Clone, PartialEq)]
pub struct Forward {
    /// That of its loop.
    pub id: Id,
    pub at: Timestamp,
    pub message: Forwarded,
    pub note: String,
    pub due: Option<Date>,
    pub label: Label,
}

impl Records {
    pub fn keep_forwards(&self, forwards: &[Forward]) -> Result<()> {
        self.0.with(|db| {
            forwards.iter().try_for_each(|Forward { id, at, message, note, due, label }| {
                let (due, label) = (due.map(|due| due.to_string()), to_json(label)?);
                let row = params![id.bits(), at.as_second(), message.author, message.text, note, due, label];
                db.run("REPLACE INTO forwards VALUES (?, ?, ?, ?, ?, ?, ?)", row).map(drop)
            })
        })
    }

    pub fn drop_forwards(&self, ids: &[Id]) -> Result<()> {
        let sql = "DELETE FROM forwards WHERE id = ?";
        self.0.with(|db| ids.iter().try_for_each(|id| db.run(sql, [id.bits()]).map(drop)))
    }

    /// Closed ones too, until they are pruned. Each has only the start of its text.
    pub fn forwards(&self, until: Timestamp) -> Result<Vec<Forward>> {
        self.select_forwards("substr(text, 1, 1000)", "at <= ?", [until.as_second()])
    }

    pub fn forward(&self, id: Id) -> Result<Option<Forward>> {
        Ok(self.select_forwards("text", "id = ?", [id.bits()])?.pop())
    }

    fn select_forwards(&self, text: &str, condition: &str, params: impl Params) -> Result<Vec<Forward>> {
        let sql = format!(
            "SELECT id, at, author, {text}, note, json_quote(due), label FROM forwards WHERE {condition}"
        );
        self.0.with(|db| {
            db.all(&sql, params, |row| {
                Ok(Forward {
                    id: row.id(0)?,
                    at: row.instant(1)?,
                    message: Forwarded { author: row.get(2)?, text: row.get(3)? },
                    note: row.get(4)?,
                    due: row.json(5)?,
                    label: row.json(6)?,
                })
            })
        })
    }
}
