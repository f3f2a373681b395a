//! Models that have failed, and until when they are passed over.

use jiff::Timestamp;
use matins_domain::Result;
use rusqlite::params;

use super::Records;
use crate::database::Statements;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rest {
    pub until: Timestamp,
    /// Its server has asked for it, so it holds even when no other model can serve.
    pub is_demanded: bool,
    /// In a row.
    pub failures: u32,
}

impl Records {
    /// The latest one, over or not, unless the model has answered since.
    pub fn rest_of(&self, connection: &str, model: &str) -> Result<Option<Rest>> {
        let sql = "SELECT until, is_demanded, failures FROM rests WHERE connection = ? AND model = ?";
        self.0.with(|db| {
            db.first(sql, [connection, model], |row| {
                let until = Timestamp::from_millisecond(row.get(0)?).unwrap_or_default();
                Ok(Rest { until, is_demanded: row.get(1)?, failures: row.get(2)? })
            })
        })
    }

    /// Calls run side by side, and none may cut short what the server demanded of another.
    pub fn begin_rest(&self, connection: &str, model: &str, rest: Rest) -> Result<()> {
        let sql = "INSERT INTO rests VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT DO UPDATE SET until = ?3, is_demanded = ?4, failures = ?5
                   WHERE NOT is_demanded OR until < ?3";
        let row = params![connection, model, rest.until.as_millisecond(), rest.is_demanded, rest.failures];
        self.0.with(|db| db.run(sql, row).map(drop))
    }

    /// For a model that has answered.
    pub fn end_rest(&self, connection: &str, model: &str, now: Timestamp) -> Result<()> {
        let sql = "DELETE FROM rests WHERE connection = ? AND model = ? AND (NOT is_demanded OR until <= ?)";
        self.0.with(|db| db.run(sql, params![connection, model, now.as_millisecond()]).map(drop))
    }

    pub fn has_resting_model(&self, connection: &str, now: Timestamp) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM rests WHERE connection = ? AND until > ?)";
        self.0.with(|db| db.query_row(sql, params![connection, now.as_millisecond()], |row| row.get(0)))
    }

    pub fn forget_rests_past(&self, time: Timestamp) -> Result<()> {
        self.0.with(|db| db.run("DELETE FROM rests WHERE until > ?", [time.as_millisecond()]).map(drop))
    }

    /// For a connection with a new key, or one that is gone.
    pub fn forget_rests(&self, connection: &str) -> Result<()> {
        self.0.with(|db| db.run("DELETE FROM rests WHERE connection = ?", [connection]).map(drop))
    }
}
