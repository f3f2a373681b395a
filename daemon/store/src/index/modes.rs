//! What delegated sources hold, and what is shelved while they do.

use jiff::{SignedDuration, Timestamp};
use matins_domain::{Id, Mode, Record, Result};
use rusqlite::params;

use super::code::PLACES;
use super::read::select;
use super::{Index, Stored};
use crate::database::{Columns, Statements};

/// A tool may give the time at which a mail arrived, in place of its Date header.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_mins(10);

impl Index {
    pub fn flagged_records(&self) -> Result<Vec<Stored>> {
        let selection = format!("WHERE i.doc IN ({PLACES} WHERE folder = ? AND marks & 4)");
        self.0.with(|db| select(db, &selection, [Record::FOLDER]))
    }

    pub fn records_observed_since(&self, connection: &str, from: Timestamp) -> Result<Vec<Id>> {
        let sql = format!(
            "SELECT DISTINCT item FROM observations JOIN items ON id = item
             WHERE at >= ? AND doc IN ({PLACES} WHERE name = ? AND folder = ?)"
        );
        self.0.with(|db| db.all(&sql, params![from.as_second(), connection, Record::FOLDER], |row| row.id(0)))
    }
}

impl Stored {
    /// It was read in a mode that its source no longer has.
    pub fn is_shelved(&self) -> bool {
        self.connections.iter().all(|name| Mode::owner_of_shelf(name).is_some())
    }

    /// Whether it is shelved, and `other` is what its source has since read in its place.
    pub fn gives_way_to(&self, other: &Self) -> bool {
        let mut owners = self.connections.iter().filter_map(|name| Mode::owner_of_shelf(name));
        self.is_shelved()
            && owners.any(|owner| other.connections.iter().any(|name| **name == *owner))
            && (&self.title, self.details.kind()) == (&other.title, other.details.kind())
            && self.time.duration_since(other.time).abs() <= CLOCK_SLACK
    }
}
