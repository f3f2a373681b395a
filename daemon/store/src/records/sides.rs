//! Side conversations. One exists for as long as it has an entry.

use jiff::Timestamp;
use matins_domain::{Id, Result, kind};
use rusqlite::params;

use super::{Records, conversation};
use crate::database::{Columns, Statements};

pub struct Side {
    pub id: Id,
    pub last_at: Timestamp,
    /// How many messages the owner has written in it, and the first.
    pub messages: u32,
    pub opening: String,
}

impl Records {
    /// The one last spoken in comes first.
    pub fn sides(&self, limit: usize) -> Result<Vec<Side>> {
        let sql = "SELECT side, max(at), count(*) FILTER (WHERE kind = ?1),
                          (SELECT text FROM conversation WHERE side = whole.side AND kind IN (?1, ?2, ?3) ORDER BY is_copy, kind = ?3, entry)
                   FROM conversation AS whole WHERE side IS NOT NULL GROUP BY side ORDER BY max(entry) DESC LIMIT ?4";
        self.0.with(|db| {
            db.all(sql, params![kind::OWNER, kind::COMMAND, kind::QUOTED, limit], |row| {
                let opening = row.get::<_, Option<String>>(3)?.unwrap_or_default();
                Ok(Side { id: row.id(0)?, last_at: row.instant(1)?, messages: row.get(2)?, opening })
            })
        })
    }

    pub fn has_side(&self, side: Id) -> Result<bool> {
        let found = self
            .0
            .with(|db| db.first("SELECT 1 FROM conversation WHERE side = ?", [side.bits()], |_| Ok(())));
        found.map(|found| found.is_some())
    }

    /// `new` begins with what a session would be given of `from`.
    pub fn fork_conversation(&self, from: Option<Id>, new: Id, at: Timestamp) -> Result<()> {
        let numbers: Vec<i64> = self.conversation(from)?.iter().map(|entry| entry.number).collect();
        let sql =
            "INSERT INTO conversation SELECT NULL, at, kind, text, about, iif(covers IS NULL, NULL, ?), ?, 1
                   FROM conversation WHERE entry IN (SELECT value FROM json_each(?)) ORDER BY entry";
        self.0.with(|db| {
            let covers = conversation::start_afresh(db, Some(new), at)?;
            db.run(sql, params![covers, new.bits(), serde_json::json!(numbers).to_string()]).map(drop)
        })
    }

    /// The side conversation in which a session has spoken, if any.
    pub fn side_of_session(&self, session: i64) -> Result<Option<Id>> {
        let sql = "SELECT side FROM conversation WHERE side IS NOT NULL AND NOT is_copy AND about ->> 'session' = ?";
        self.0.with(|db| db.first(sql, [session], |row| row.id(0)))
    }
}
