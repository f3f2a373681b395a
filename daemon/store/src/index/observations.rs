//! What was seen to be new or changed, and when.

use jiff::Timestamp;
use matins_domain::{Id, Result, instant};

use super::Index;
use crate::database::{Columns, Statements};

impl Index {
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
