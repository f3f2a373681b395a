//! Which occurrences of routines were begun and finished, and what routines keep between runs.

use jiff::Timestamp;
use matins_domain::Result;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Records;
use crate::database::{Columns, Statements, to_json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JobState {
    Untouched,
    /// It is running, or it failed, or the process died.
    Begun {
        attempts: u32,
        last: Timestamp,
    },
    Finished,
}

impl Records {
    /// When an action or a job was last begun.
    pub fn last_active(&self) -> Result<Option<Timestamp>> {
        let sql = "SELECT at FROM audit UNION ALL SELECT started_at FROM jobs ORDER BY 1 DESC LIMIT 1";
        self.0.with(|db| db.first(sql, [], |row| row.instant(0)))
    }

    pub fn job_state(&self, key: &str) -> Result<JobState> {
        let sql = "SELECT finished_at IS NOT NULL, attempts, started_at FROM jobs WHERE key = ?";
        let state = self.0.with(|db| {
            db.first(sql, [key], |row| {
                Ok(if row.get(0)? {
                    JobState::Finished
                } else {
                    JobState::Begun { attempts: row.get(1)?, last: row.instant(2)? }
                })
            })
        })?;
        Ok(state.unwrap_or(JobState::Untouched))
    }

    pub fn begin_job(&self, key: &str, due: Timestamp, now: Timestamp) -> Result<()> {
        let sql = "INSERT INTO jobs VALUES (?1, ?2, 1, ?3, NULL)
                   ON CONFLICT DO UPDATE SET attempts = attempts + 1, started_at = ?3";
        self.0.with(|db| db.run(sql, params![key, due.as_second(), now.as_second()]).map(drop))
    }

    pub fn finish_job(&self, key: &str, now: Timestamp) -> Result<()> {
        let sql = "INSERT INTO jobs VALUES (?1, ?2, 0, ?2, ?2) ON CONFLICT DO UPDATE SET finished_at = ?2";
        self.0.with(|db| db.run(sql, params![key, now.as_second()]).map(drop))
    }

    pub fn routine_state<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        let sql = "SELECT value FROM routine_state WHERE name = ?";
        Ok(self.0.with(|db| db.first(sql, [name], |row| row.json(0)))?.unwrap_or_default())
    }

    pub fn keep_routine_state(&self, name: &str, state: &impl Serialize) -> Result<()> {
        let sql = "INSERT INTO routine_state VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2";
        self.0.with(|db| db.run(sql, [name, &to_json(state)?]).map(drop))
    }
}
