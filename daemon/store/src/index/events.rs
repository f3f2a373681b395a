//! Calendars, and their series of events.

use jiff::Timestamp;
use matins_domain::Result;
use rusqlite::params_from_iter;
use rusqlite::types::Value;

use super::read::select;
use super::{Index, Stored};
use crate::database::Statements;

impl Index {
    /// The names of the sources that hold events.
    pub fn calendars(&self) -> Result<Vec<String>> {
        // Only what a tool lists can be of several kinds, so of any other source one item tells.
        let sql = "SELECT name FROM sources s WHERE iif(is_delegated,
                       EXISTS (SELECT 1 FROM locations CROSS JOIN spans USING (doc) WHERE source = s.source),
                       (SELECT doc FROM locations WHERE source = s.source AND +doc IS NOT NULL LIMIT 1) IN (SELECT doc FROM spans))";
        self.0.with(|db| db.all(sql, [], |row| row.get(0)))
    }

    /// The series that may have an occurrence in this stretch.
    pub fn series(&self, from: Timestamp, to: Timestamp) -> Result<Vec<Stored>> {
        // As a set, the rows are read in the order of the table.
        let selection = "WHERE i.doc IN (SELECT doc FROM spans WHERE latest >= ? AND earliest <= ?)";
        self.0.with(|db| select(db, selection, [from.as_second(), to.as_second()]))
    }

    /// Those of them that may have one of these texts, in any case and with any accents, and their copies.
    pub fn series_naming(&self, texts: &[&str], from: Timestamp, to: Timestamp) -> Result<Vec<Stored>> {
        let selection = format!(
            "INDEXED BY items_uid WHERE i.kind = 'event' AND i.details ->> '$.event.uid' IN (
                 SELECT named.details ->> '$.event.uid' FROM spans s JOIN items named USING (doc)
                 WHERE s.latest >= ? AND s.earliest <= ?
                 AND (length(named.details) != octet_length(named.details){}))",
            " OR named.details LIKE ?".repeat(texts.len())
        );
        let patterns = texts.iter().map(|text| format!("%{}%", text.replace(['"', '\\'], "%")));
        let values =
            [from, to].map(|time| Value::from(time.as_second())).into_iter().chain(patterns.map(Value::from));
        self.0.with(|db| select(db, &selection, params_from_iter(values)))
    }

    /// The copies of one event in all calendars.
    pub fn series_with_uid(&self, uid: &str) -> Result<Vec<Stored>> {
        let selection = "INDEXED BY items_uid WHERE i.kind = 'event' AND i.details ->> '$.event.uid' = ?";
        self.0.with(|db| select(db, selection, [uid]))
    }
}
