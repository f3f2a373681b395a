//! Events are rows until their hook has taken them.

use jiff::Timestamp;
use matins_domain::Result;
use rusqlite::params;
use serde_json::Value;

use super::Records;
use crate::database::{Columns, Statements, to_json};

/// For each hook. Past that, the oldest go.
const MOST_WAITING: usize = 1000;

pub struct Firing {
    pub number: i64,
    pub hook: String,
    pub at: Timestamp,
    pub event: Value,
    pub attempts: u32,
    pub next_try: Timestamp,
}

impl Records {
    pub fn queue_firing(&self, hook: &str, event: &Value, at: Timestamp) -> Result<()> {
        self.0.with(|db| {
            let row = params![hook, at.as_second(), to_json(event)?];
            db.run("INSERT INTO hook_events VALUES (NULL, ?1, ?2, ?3, 0, ?2)", row)?;
            let surplus = "DELETE FROM hook_events WHERE number IN
                           (SELECT number FROM hook_events WHERE hook = ? ORDER BY number DESC LIMIT -1 OFFSET ?)";
            db.run(surplus, params![hook, MOST_WAITING]).map(drop)
        })
    }

    /// The oldest of each hook.
    pub fn next_firings(&self) -> Result<Vec<Firing>> {
        let sql = "SELECT min(number), hook, at, event, attempts, next_try FROM hook_events GROUP BY hook";
        self.0.with(|db| {
            db.all(sql, [], |row| {
                Ok(Firing {
                    number: row.get(0)?,
                    hook: row.get(1)?,
                    at: row.instant(2)?,
                    event: row.json(3)?,
                    attempts: row.get(4)?,
                    next_try: row.instant(5)?,
                })
            })
        })
    }

    pub fn put_off_firing(&self, number: i64, until: Timestamp) -> Result<()> {
        let sql = "UPDATE hook_events SET attempts = attempts + 1, next_try = ? WHERE number = ?";
        self.0.with(|db| db.run(sql, [until.as_second(), number]).map(drop))
    }

    pub fn drop_firing(&self, number: i64) -> Result<()> {
        self.0.with(|db| db.run("DELETE FROM hook_events WHERE number = ?", [number]).map(drop))
    }
}
