//! Pull requests and issues, and what has happened in a repository.

use jiff::Timestamp;
use matins_domain::{Result, Ticket};
use rusqlite::params;

use super::read::select;
use super::{Index, Stored};

/// In this order of tables, the key of `locations` serves as the index.
pub(super) const PLACES: &str = "SELECT doc FROM sources CROSS JOIN locations USING (source)";

impl Index {
    /// Those that ask something of the owner.
    pub fn demanding_tickets(&self) -> Result<Vec<Stored>> {
        self.0.with(|db| {
            select(db, &format!("WHERE i.doc IN ({PLACES} WHERE folder = ?)"), [Ticket::DEMANDING])
        })
    }

    pub fn ticket(&self, connection: &str, number: u64) -> Result<Option<Stored>> {
        let selection = format!("WHERE i.doc IN ({PLACES} WHERE name = ? AND folder IN (?, ?) AND key = ?)");
        let key = params![connection, Ticket::DEMANDING, Ticket::OTHERS, number.to_string()];
        self.0.with(|db| Ok(select(db, &selection, key)?.pop()))
    }

    /// Those last changed in this stretch, the latest first.
    pub fn tickets(&self, connection: &str, from: Timestamp, until: Timestamp) -> Result<Vec<Stored>> {
        let selection = format!(
            "WHERE i.doc IN ({PLACES} WHERE name = ? AND folder IN (?, ?)) AND i.known_at BETWEEN ? AND ?
             ORDER BY i.known_at DESC"
        );
        let key = params![connection, Ticket::DEMANDING, Ticket::OTHERS, from.as_second(), until.as_second()];
        self.0.with(|db| select(db, &selection, key))
    }

    /// The latest that were committed in this stretch.
    pub fn commits(
        &self,
        connection: &str,
        from: Timestamp,
        until: Timestamp,
        limit: usize,
    ) -> Result<Vec<Stored>> {
        let selection = format!(
            "WHERE i.doc IN ({PLACES} WHERE name = ?) AND i.kind = 'commit' AND i.known_at BETWEEN ? AND ?
             ORDER BY i.known_at DESC LIMIT ?"
        );
        self.0.with(|db| {
            select(db, &selection, params![connection, from.as_second(), until.as_second(), limit])
        })
    }
}
