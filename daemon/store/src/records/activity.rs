//! Sessions, messages and spending, a page at a time.

use jiff::Timestamp;
use matins_domain::Result;
use rusqlite::{Row, params};
use schemars::JsonSchema;
use serde::Serialize;

use super::Records;
use crate::database::{Sql, Statements};

const SPENT: &str = "count(*), total(usd), count(*) - count(usd),
                     coalesce(sum(input_tokens + cached_tokens), 0), coalesce(sum(output_tokens), 0)";

/// What some model calls came to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
pub struct Spent {
    pub calls: u64,
    /// Without the calls whose price is unknown.
    pub usd: f64,
    pub unpriced_calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl std::iter::Sum for Spent {
    fn sum<Parts: Iterator<Item = Self>>(parts: Parts) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            calls: sum.calls + part.calls,
            usd: sum.usd + part.usd,
            unpriced_calls: sum.unpriced_calls + part.unpriced_calls,
            input_tokens: sum.input_tokens + part.input_tokens,
            output_tokens: sum.output_tokens + part.output_tokens,
        })
    }
}

fn spent(row: &Row) -> Sql<Spent> {
    Ok(Spent {
        calls: row.get(0)?,
        usd: row.get(1)?,
        unpriced_calls: row.get(2)?,
        input_tokens: row.get(3)?,
        output_tokens: row.get(4)?,
    })
}

impl Records {
    pub fn spent_by_session(&self, session: i64) -> Result<Spent> {
        self.0.with(|db| {
            db.prepare_cached(&format!("SELECT {SPENT} FROM ledger WHERE session = ?"))?
                .query_row([session], spent)
        })
    }

    /// From one instant up to, and without, the other.
    pub fn spent_by_process(&self, from: Timestamp, to: Timestamp) -> Result<Vec<(String, Spent)>> {
        let sql = format!("SELECT {SPENT}, process FROM ledger WHERE at >= ? AND at < ? GROUP BY process");
        self.0
            .with(|db| db.all(&sql, [from.as_second(), to.as_second()], |row| Ok((row.get(5)?, spent(row)?))))
    }

    /// Newest first.
    pub fn sessions_before(&self, session: Option<i64>, limit: u32) -> Result<Vec<i64>> {
        let sql = "SELECT session FROM sessions WHERE session < ? ORDER BY session DESC LIMIT ?";
        self.0.with(|db| db.all(sql, params![session.unwrap_or(i64::MAX), limit], |row| row.get(0)))
    }

    /// Those that continue it or decide for it, oldest first.
    pub fn sessions_under(&self, parent: i64, limit: u32) -> Result<Vec<i64>> {
        let sql = "SELECT session FROM sessions WHERE parent = ? ORDER BY session LIMIT ?";
        self.0.with(|db| db.all(sql, params![parent, limit], |row| row.get(0)))
    }

    /// Their ids, newest first. One that went as part of another is left out.
    pub fn messages_before(&self, id: Option<&str>, limit: u32) -> Result<Vec<String>> {
        let sql = "SELECT id FROM outbox WHERE rowid < coalesce((SELECT rowid FROM outbox WHERE id = ?), ?)
                   AND state != 'merged' ORDER BY rowid DESC LIMIT ?";
        self.0.with(|db| db.all(sql, params![id, i64::MAX, limit], |row| row.get(0)))
    }
}
