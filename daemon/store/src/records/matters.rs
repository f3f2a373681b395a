//! Points to raise with a person, and what was agreed with them.

use jiff::Timestamp;
use jiff::civil::Date;
use matins_domain::{Id, Label, Person, Result};
use rusqlite::{Params, params};
use serde::{Deserialize, Serialize};

use super::Records;
use crate::database::{Columns, Statements, to_json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MatterKind {
    Point,
    /// The owner will do it.
    Promise,
    /// The other person will.
    Waiting,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Matter {
    /// That of a loop, so that it is closed and snoozed like one.
    pub id: Id,
    pub kind: MatterKind,
    pub person: Person,
    pub text: String,
    pub due: Option<Date>,
    pub since: Timestamp,
    pub label: Label,
    /// What a point is about, or the page of memory that has a promise.
    pub item: Option<Id>,
}

impl Records {
    /// Adds them, or changes their words and dates.
    pub fn keep_matters(&self, matters: &[Matter]) -> Result<()> {
        let sql = "INSERT INTO matters VALUES (?1, ?2 ->> '$', ?3, ?4, ?5, ?6, ?7, ?8, NULL)
                   ON CONFLICT DO UPDATE SET text = ?4, due = ?5, ended_at = NULL";
        self.0.with(|db| {
            matters.iter().try_for_each(|Matter { id, kind, person, text, due, since, label, item }| {
                let (kind, person, label) = (to_json(kind)?, to_json(person)?, to_json(label)?);
                let (due, item) = (due.map(|due| due.to_string()), item.map(Id::bits));
                db.run(sql, params![id.bits(), kind, person, text, due, since.as_second(), label, item])
                    .map(drop)
            })
        })
    }

    /// With no time, they are open again.
    pub fn end_matters(&self, ids: &[Id], at: Option<Timestamp>) -> Result<()> {
        let sql = "UPDATE matters SET ended_at = iif(?1 IS NULL, NULL, coalesce(ended_at, ?1)) WHERE id = ?2";
        let at = at.map(Timestamp::as_second);
        self.0.with(|db| ids.iter().try_for_each(|id| db.run(sql, params![at, id.bits()]).map(drop)))
    }

    /// As if they had never been kept.
    pub fn drop_matters(&self, ids: &[Id]) -> Result<()> {
        self.0.with(|db| {
            ids.iter().try_for_each(|id| {
                db.run("DELETE FROM matters WHERE id = ?", [id.bits()])?;
                db.run("DELETE FROM decisions WHERE loop = ?", [id.bits()]).map(drop)
            })
        })
    }

    /// Those that have not ended, oldest first. The owner may have closed some.
    pub fn matters(&self) -> Result<Vec<Matter>> {
        self.select_matters("ended_at IS NULL", [])
    }

    /// Ended or not.
    pub fn matter(&self, id: Id) -> Result<Option<Matter>> {
        Ok(self.select_matters("id = ?", [id.bits()])?.pop())
    }

    /// What was agreed and written on this page of memory, ended or not.
    pub fn matters_on(&self, page: Id) -> Result<Vec<Matter>> {
        self.select_matters("kind != 'point' AND item = ?", [page.bits()])
    }

    fn select_matters(&self, condition: &str, params: impl Params) -> Result<Vec<Matter>> {
        let sql = format!(
            "SELECT id, json_quote(kind), person, text, json_quote(due), since, label, item FROM matters
             WHERE {condition} ORDER BY since, text"
        );
        self.0.with(|db| {
            db.all(&sql, params, |row| {
                Ok(Matter {
                    id: row.id(0)?,
                    kind: row.json(1)?,
                    person: row.json(2)?,
                    text: row.get(3)?,
                    due: row.json(4)?,
                    since: row.instant(5)?,
                    label: row.json(6)?,
                    item: row.get::<_, Option<u64>>(7)?.map(Id::from_bits),
                })
            })
        })
    }
}
