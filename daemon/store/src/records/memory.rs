//! What is known about memory but not kept in it: the labels of its lines, and its history.

use jiff::Timestamp;
use matins_domain::{Id, Label, Result};
use rusqlite::{Connection, params};

use super::Records;
use crate::database::{Columns, Sql, Statements, to_json};

#[derive(Debug, Clone, PartialEq)]
pub struct Version {
    pub number: i64,
    pub page: String,
    pub at: Timestamp,
    /// `owner` or `matins`.
    pub author: String,
    pub text: String,
}

fn label_of(db: &Connection, print: Id) -> Sql<Label> {
    Ok(db
        .first("SELECT label FROM labels WHERE print = ?", [print.bits()], |row| row.json(0))?
        .unwrap_or_default())
}

impl Records {
    /// For each list of prints, what their labels come to.
    pub fn labels(&self, prints: &[Vec<Id>]) -> Result<Vec<Label>> {
        self.0.with(|db| {
            let union = |prints: &Vec<Id>| {
                prints.iter().try_fold(Label::default(), |mut whole, print| {
                    label_of(db, *print).map(|label| whole.absorb(&label)).map(|()| whole)
                })
            };
            prints.iter().map(union).collect()
        })
    }

    /// Sources add up. Words that the owner has said themselves are no longer outside text.
    pub fn add_labels(&self, labelled: &[(Id, Label)]) -> Result<()> {
        self.0.with(|db| {
            for (print, label) in labelled {
                let old = label_of(db, *print)?;
                let new = Label { outside: label.outside, ..[&old, label].into_iter().collect() };
                if new != old {
                    db.run("REPLACE INTO labels VALUES (?, ?)", params![print.bits(), to_json(&new)?])?;
                }
            }
            Ok(())
        })
    }

    /// Adds each page's text, unless that is its latest version already.
    pub fn keep_versions(&self, pages: &[(String, String)], author: &str, at: Timestamp) -> Result<()> {
        let sql = "INSERT INTO versions SELECT NULL, ?1, ?2, ?3, ?4
                   WHERE ?4 != coalesce((SELECT text FROM versions WHERE page = ?1 ORDER BY version DESC LIMIT 1), '')";
        self.0.with(|db| {
            pages.iter().try_for_each(|(page, text)| {
                db.run(sql, params![page, at.as_second(), author, text]).map(drop)
            })
        })
    }

    /// Newest first, of one page or of all, from `newest` back.
    pub fn versions(&self, page: Option<&str>, newest: i64, limit: usize) -> Result<Vec<Version>> {
        let condition = if page.is_some() { "page = ?1" } else { "?1 IS NULL" };
        let sql = format!(
            "SELECT * FROM versions WHERE {condition} AND version <= ?2 ORDER BY version DESC LIMIT ?3"
        );
        self.0.with(|db| {
            db.all(&sql, params![page, newest, limit], |row| {
                Ok(Version {
                    number: row.get(0)?,
                    page: row.get(1)?,
                    at: row.instant(2)?,
                    author: row.get(3)?,
                    text: row.get(4)?,
                })
            })
        })
    }
}
