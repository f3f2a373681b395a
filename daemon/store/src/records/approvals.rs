//! Actions that wait for the owner, and the grants that spare them the wait.

use jiff::Timestamp;
use matins_domain::{Id, Label, Result};
use rusqlite::{Params, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Records;
use crate::database::{Columns, Statements, to_json};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Payload {
    pub tool: String,
    pub arguments: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Until it expires.
    Pending,
    Running,
    Done,
    Failed,
    Unknown,
    Denied,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Approval {
    pub id: Id,
    pub at: Timestamp,
    pub expires: Timestamp,
    pub session: Option<i64>,
    pub calls: Vec<Payload>,
    /// The same, in words.
    pub shown: String,
    pub label: Label,
    pub stage: Stage,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    pub id: Id,
    pub tool: String,
    pub destination: String,
    pub expires: Timestamp,
}

impl Records {
    pub fn add_approval(&self, approval: &Approval) -> Result<()> {
        let Approval { id, at, expires, session, calls, shown, label, .. } = approval;
        self.0.with(|db| {
            let (calls, label) = (to_json(calls)?, to_json(label)?);
            let row = params![id.bits(), at.as_second(), expires.as_second(), session, calls, shown, label];
            db.run("INSERT INTO approvals VALUES (?, ?, ?, ?, ?, ?, ?, 'pending')", row).map(drop)
        })
    }

    fn approvals(&self, condition: &str, params: impl Params) -> Result<Vec<Approval>> {
        let sql = format!(
            "SELECT id, at, expires, session, calls, shown, label, json_quote(state) FROM approvals
             WHERE {condition} ORDER BY at"
        );
        self.0.with(|db| {
            db.all(&sql, params, |row| {
                Ok(Approval {
                    id: row.id(0)?,
                    at: row.instant(1)?,
                    expires: row.instant(2)?,
                    session: row.get(3)?,
                    calls: row.json(4)?,
                    shown: row.get(5)?,
                    label: row.json(6)?,
                    stage: row.json(7)?,
                })
            })
        })
    }

    pub fn approval(&self, id: Id) -> Result<Option<Approval>> {
        Ok(self.approvals("id = ?", [id.bits()])?.pop())
    }

    pub fn pending_approvals(&self, now: Timestamp) -> Result<Vec<Approval>> {
        self.approvals("state = 'pending' AND expires > ?", [now.as_second()])
    }

    pub fn running_approvals(&self) -> Result<Vec<Approval>> {
        self.approvals("state = 'running'", [])
    }

    /// Says whether it was at that stage, so that of two taps only one goes on.
    pub fn move_approval(&self, id: Id, from: Stage, to: Stage) -> Result<bool> {
        let sql = "UPDATE approvals SET state = ? ->> '$' WHERE id = ? AND state = ? ->> '$'";
        self.0.with(|db| Ok(db.run(sql, params![to_json(&to)?, id.bits(), to_json(&from)?])? == 1))
    }

    /// `None` revokes it.
    pub fn set_grant(&self, id: Id, grant: Option<&Grant>) -> Result<()> {
        self.0.with(|db| match grant {
            Some(Grant { tool, destination, expires, .. }) => db.run(
                "REPLACE INTO grants VALUES (?, ?, ?, ?)",
                params![id.bits(), tool, destination, expires.as_second()],
            ),
            None => db.run("DELETE FROM grants WHERE id = ?", [id.bits()]),
        })?;
        Ok(())
    }

    /// Those in force.
    pub fn grants(&self, now: Timestamp) -> Result<Vec<Grant>> {
        self.0.with(|db| {
            db.all("SELECT * FROM grants WHERE expires > ? ORDER BY expires", [now.as_second()], |row| {
                Ok(Grant {
                    id: row.id(0)?,
                    tool: row.get(1)?,
                    destination: row.get(2)?,
                    expires: row.instant(3)?,
                })
            })
        })
    }
}
