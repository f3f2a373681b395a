//! What model calls cost. A call's worst case is booked before it is made.

use jiff::Timestamp;
use matins_domain::{Price, Result, Usage};
use rusqlite::{Connection, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Records;
use crate::database::{Sql, Statements};

pub struct Call<'a> {
    pub at: Timestamp,
    pub session: Option<i64>,
    /// The key of the message or the task that it is for.
    pub occasion: Option<&'a str>,
    pub process: &'a str,
    pub model: &'a str,
    /// `None` when it is unknown; such calls count against the token limit instead.
    pub price: Option<Price>,
}

#[derive(Debug, Clone)]
pub struct Limit {
    pub since: Timestamp,
    /// What a clock that was ahead has booked later is no part of it.
    pub until: Timestamp,
    /// `None` for all of them together.
    pub process: Option<String>,
    pub unit: Unit,
    pub most: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    Usd,
    /// Those of the calls whose price is unknown.
    UnpricedTokens,
}

fn used(db: &Connection, limit: &Limit) -> Sql<f64> {
    let amount = match limit.unit {
        Unit::Usd => "total(usd)",
        Unit::UnpricedTokens => {
            "total(input_tokens + cached_tokens + output_tokens) FILTER (WHERE usd IS NULL)"
        }
    };
    let sql =
        format!("SELECT {amount} FROM ledger WHERE at >= ? AND at < ? AND process = coalesce(?, process)");
    db.prepare_cached(&sql)?
        .query_row(params![limit.since.as_second(), limit.until.as_second(), limit.process], |row| row.get(0))
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Spending {
    pub process: String,
    /// `None` for a replay or a trial, whose sessions are not kept.
    pub connection: Option<String>,
    pub model: String,
    pub calls: u64,
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    pub usd: Option<f64>,
}

/// What one message or task has taken.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Consumed {
    /// The first that answered.
    pub model: Option<String>,
    pub calls: u64,
    /// Cached ones included.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Of the calls whose price is known, if any is.
    pub usd: Option<f64>,
}

impl Records {
    pub fn consumed_by(&self, occasion: &str) -> Result<Consumed> {
        let sql = "SELECT (SELECT model FROM ledger WHERE occasion = ?1 ORDER BY output_tokens = 0, call), count(*),
                          coalesce(sum(input_tokens + cached_tokens), 0), coalesce(sum(output_tokens), 0), sum(usd)
                   FROM ledger WHERE occasion = ?1";
        self.0.with(|db| {
            db.prepare_cached(sql)?.query_row([occasion], |row| {
                let (model, calls, input_tokens, output_tokens, usd) = row.try_into()?;
                Ok(Consumed { model, calls, input_tokens, output_tokens, usd })
            })
        })
    }

    /// Books `worst` and gives the entry's number, or else the place of the first limit that it would pass.
    pub fn reserve(&self, call: &Call, worst: Usage, limits: &[Limit]) -> Result<Result<i64, usize>> {
        let (usd, input) = (call.price.map(|price| price.usd(worst)), worst.input + worst.cache_write);
        self.0.with(|db| {
            for (place, limit) in limits.iter().enumerate() {
                let amount = match limit.unit {
                    Unit::Usd => usd.unwrap_or_default(),
                    Unit::UnpricedTokens => (input + worst.output) as f64,
                };
                if used(db, limit)? + amount > limit.most {
                    return Ok(Err(place));
                }
            }
            let row = params![
                call.at.as_second(),
                call.session,
                call.process,
                call.model,
                input,
                worst.output,
                usd,
                call.occasion
            ];
            let sql = "INSERT INTO ledger VALUES (NULL, ?, ?, ?, ?, ?, 0, ?, ?, ?) RETURNING call";
            db.query_row(sql, row, |row| row.get(0)).map(Ok)
        })
    }

    pub fn used(&self, limit: &Limit) -> Result<f64> {
        self.0.with(|db| used(db, limit))
    }

    /// Replaces a reservation by what the call used. If a power cut loses this, the worst case stands.
    pub fn settle(&self, entry: i64, usage: Usage, price: Option<Price>) -> Result<()> {
        let sql = "UPDATE ledger SET input_tokens = ?, cached_tokens = ?, output_tokens = ?, usd = ? WHERE call = ?";
        let usd = price.map(|price| price.usd(usage));
        let row = params![usage.input + usage.cache_write, usage.cache_read, usage.output, usd, entry];
        self.0.with_unsynced(|db| db.run(sql, row).map(drop))
    }

    pub fn spending(&self, from: Timestamp, until: Timestamp) -> Result<Vec<Spending>> {
        let sql = "SELECT ledger.process, ledger.model, count(*), sum(input_tokens), sum(cached_tokens),
                          sum(output_tokens), sum(usd), connection
                   FROM ledger LEFT JOIN sessions USING (session) WHERE ledger.at BETWEEN ? AND ?
                   GROUP BY ledger.process, ledger.model, connection";
        self.0.with(|db| {
            db.all(sql, [from.as_second(), until.as_second()], |row| {
                Ok(Spending {
                    process: row.get(0)?,
                    model: row.get(1)?,
                    calls: row.get(2)?,
                    input_tokens: row.get(3)?,
                    cached_tokens: row.get(4)?,
                    output_tokens: row.get(5)?,
                    usd: row.get(6)?,
                    connection: row.get(7)?,
                })
            })
        })
    }
}
