//! Keeps apart what a source reads directly and what it is given by a tool.

use jiff::Timestamp;
use matins_domain::{Mode, Result};
use rusqlite::{Connection, params};

use super::{IndexWriter, forget};
use crate::database::{Sql, Statements};

impl IndexWriter {
    /// Before a sync. What was read in the other mode is shelved, and what was shelved in this one comes back.
    pub fn take_up(&self, name: &str, mode: Mode, now: Timestamp) -> Result<()> {
        let (name, is_delegated, now) = (name.to_owned(), mode == Mode::Delegated, now.as_second());
        let other = if is_delegated { Mode::Direct } else { Mode::Delegated };
        self.queue(move |db| {
            let shelve = "UPDATE sources SET name = ?, is_resting = 1 WHERE name = ? AND is_delegated != ?";
            if db.run(shelve, params![other.shelf(&name), name, is_delegated])? > 0 {
                db.run("UPDATE sources SET name = ? WHERE name = ?", [&name, &mode.shelf(&name)])?;
            }
            if db.first("SELECT 1 FROM sources WHERE name = ?", [&name], |_| Ok(()))?.is_none() {
                let add = "INSERT INTO sources (name, started_at, is_delegated) VALUES (?, ?, ?)";
                db.run(add, params![name, now, is_delegated])?;
            }
            let resume = "UPDATE sources SET is_resting = 0, resumed_at = ? WHERE name = ? AND is_resting";
            db.run(resume, params![now, name]).map(drop)
        })
        .wait()
    }

    /// What its next sync finds is history.
    pub fn lay_to_rest(&self, name: &str) -> Result<()> {
        let sql = "UPDATE sources SET is_resting = 1, done = NULL, total = NULL WHERE name = ?";
        let name = name.to_owned();
        self.queue(move |db| db.run(sql, [name]).map(drop)).wait()
    }
}

/// After a sync that succeeded. A tool's copies are not needed beside the originals.
pub(super) fn drop_delegated_copies(db: &Connection, name: &str) -> Sql<()> {
    forget(db, &Mode::Delegated.shelf(name)).map(drop)
}
