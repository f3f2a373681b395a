//! What the owner decided about loops, and what the rules and sessions decided about news.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use matins_domain::{Id, Result};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::{Outgoing, Records, outbox};
use crate::database::{Columns, Statements};

#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    pub item: Id,
    pub told: bool,
    pub reason: String,
    pub session: Option<i64>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Snooze {
    pub id: Id,
    pub until: Timestamp,
    /// When the loop opened.
    pub since: Timestamp,
    /// Its end has been dealt with.
    pub has_returned: bool,
}

pub struct Judged {
    pub verdict: Verdict,
    pub at: Timestamp,
    /// The message in which the owner was to be told.
    pub message: Option<String>,
}

/// What was decided about a loop, as it is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    decision: String,
    at: i64,
    until: Option<i64>,
    since: Option<i64>,
}

impl Records {
    pub fn decision(&self, id: Id) -> Result<Option<Decision>> {
        self.0.with(|db| {
            db.first("SELECT decision, at, until, since FROM decisions WHERE loop = ?", [id.bits()], |row| {
                Ok(Decision {
                    decision: row.get(0)?,
                    at: row.get(1)?,
                    until: row.get(2)?,
                    since: row.get(3)?,
                })
            })
        })
    }

    pub fn restore_decision(&self, id: Id, earlier: Option<&Decision>) -> Result<()> {
        self.0.with(|db| match earlier {
            Some(Decision { decision, at, until, since }) => db.run(
                "REPLACE INTO decisions (loop, decision, at, until, since) VALUES (?, ?, ?, ?, ?)",
                params![id.bits(), decision, at, until, since],
            ),
            None => db.run("DELETE FROM decisions WHERE loop = ?", [id.bits()]),
        })?;
        Ok(())
    }

    /// Also takes back an earlier `done`.
    pub fn snooze_loop(&self, snooze: &Snooze, at: Timestamp) -> Result<()> {
        let row =
            params![snooze.id.bits(), at.as_second(), snooze.until.as_second(), snooze.since.as_second()];
        self.0.with(|db| db.run("REPLACE INTO decisions VALUES (?, 'snoozed', ?, ?, ?)", row).map(drop))
    }

    /// Those that end after `from`, or whose end is still to be dealt with.
    pub fn snoozes(&self, from: Timestamp) -> Result<Vec<Snooze>> {
        let sql = "SELECT loop, until, since, decision = 'returned' FROM decisions
                   WHERE decision = 'snoozed' OR (decision = 'returned' AND until > ?)";
        self.0.with(|db| {
            db.all(sql, [from.as_second()], |row| {
                Ok(Snooze {
                    id: row.id(0)?,
                    until: row.instant(1)?,
                    since: row.instant(2)?,
                    has_returned: row.get(3)?,
                })
            })
        })
    }

    pub fn end_snooze(&self, snooze: &Snooze, message: Option<&Outgoing>) -> Result<()> {
        let sql = "UPDATE decisions SET decision = 'returned' WHERE loop = ? AND decision = 'snoozed' AND until = ?";
        self.0.with(|db| match (db.run(sql, params![snooze.id.bits(), snooze.until.as_second()])?, message) {
            (1, Some(message)) => outbox::insert(db, message),
            _ => Ok(()),
        })
    }

    pub fn close_loops(&self, loops: &[Id], at: Timestamp) -> Result<()> {
        let sql = "INSERT INTO decisions (loop, decision, at) VALUES (?1, 'done', ?2)
                   ON CONFLICT DO UPDATE SET decision = 'done', at = ?2 WHERE decision != 'done'";
        self.0.with(|db| {
            loops.iter().try_for_each(|id| db.run(sql, params![id.bits(), at.as_second()]).map(drop))
        })
    }

    /// Closes them without saying that anything was done, or anything about whom they are from.
    pub fn drop_loops(&self, loops: &[Id], at: Timestamp) -> Result<()> {
        let sql = "REPLACE INTO decisions (loop, decision, at) VALUES (?, 'dropped', ?)";
        self.0.with(|db| {
            loops.iter().try_for_each(|id| db.run(sql, params![id.bits(), at.as_second()]).map(drop))
        })
    }

    pub fn closed_loops(&self) -> Result<Vec<Id>> {
        let sql = "SELECT loop FROM decisions WHERE decision IN ('done', 'dropped')";
        self.0.with(|db| db.all(sql, [], |row| row.id(0)))
    }

    /// The loops that were closed or snoozed since then, each with whether it was closed.
    pub fn decided_since(&self, from: Timestamp) -> Result<HashMap<Id, bool>> {
        let sql = "SELECT loop, decision = 'done' FROM decisions WHERE at >= ? AND decision != 'dropped'";
        let rows = self.0.with(|db| db.all(sql, [from.as_second()], |row| Ok((row.id(0)?, row.get(1)?))))?;
        Ok(rows.into_iter().collect())
    }

    pub fn closed_between(&self, from: Timestamp, until: Timestamp) -> Result<Vec<Id>> {
        let sql = "SELECT loop FROM decisions WHERE decision = 'done' AND at BETWEEN ? AND ?";
        self.0.with(|db| db.all(sql, [from.as_second(), until.as_second()], |row| row.id(0)))
    }

    /// Those of the items that have no verdict yet.
    pub fn unjudged(&self, items: &[Id]) -> Result<HashSet<Id>> {
        self.0.with(|db| {
            let mut judged = db.prepare_cached("SELECT 1 FROM verdicts WHERE item = ?")?;
            let open =
                |id: &Id| judged.exists([id.bits()]).map(|judged| (!judged).then_some(*id)).transpose();
            items.iter().filter_map(open).collect()
        })
    }

    /// One transaction, so that a crash can neither lose the message nor have it made twice.
    pub fn judge(&self, verdicts: &[Verdict], message: Option<&Outgoing>, at: Timestamp) -> Result<()> {
        self.0.with(|db| {
            for Verdict { item, told, reason, session } in verdicts {
                let told_in = message.filter(|_| *told).map(|outgoing| &outgoing.message.id);
                let row = params![item.bits(), at.as_second(), told, reason, session, told_in];
                db.run("INSERT OR IGNORE INTO verdicts VALUES (?, ?, ?, ?, ?, ?)", row)?;
            }
            message.map_or(Ok(()), |message| outbox::insert(db, message))
        })
    }

    /// So that the item can be judged anew.
    pub fn drop_verdict(&self, item: Id) -> Result<()> {
        self.0.with(|db| db.run("DELETE FROM verdicts WHERE item = ?", [item.bits()]).map(drop))
    }

    pub fn verdict(&self, item: Id) -> Result<Option<Judged>> {
        let sql = "SELECT told, reason, session, at, message FROM verdicts WHERE item = ?";
        self.0.with(|db| {
            db.first(sql, [item.bits()], |row| {
                let verdict = Verdict { item, told: row.get(0)?, reason: row.get(1)?, session: row.get(2)? };
                Ok(Judged { verdict, at: row.instant(3)?, message: row.get(4)? })
            })
        })
    }
}
