//! What model calls cost. A call's worst case is booked before it is made.

use jiff::Timestamp;
use matins_domain::{Price, Result, Usage};
use rusqlite::params;
use schemars::JsonSchema;
use serde::Serialize;

use super::Records;
use crate::database::Statements;

pub struct Call<'a> {
    pub at: Timestamp,
    pub session: Option<i64>,
    pub process: &'a str,
    pub model: &'a str,
    /// `None` when it is unknown; such calls count against the token limit instead.
    pub price: Option<Price>,
}

pub struct Limits {
    pub since: Timestamp,
    pub usd: f64,
    pub unpriced_tokens: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Spending {
    pub process: String,
    pub model: String,
    pub calls: u64,
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    pub usd: Option<f64>,
}

impl Records {
    /// Books `worst` and gives the entry's number, or `None` if that would pass a limit.
    pub fn reserve(&self, call: &Call, worst: Usage, limits: &Limits) -> Result<Option<i64>> {
        let (usd, input) = (call.price.map(|price| price.usd(worst)), worst.input + worst.cache_write);
        self.0.with(|db| {
            let sql = "SELECT total(usd), coalesce(sum(input_tokens + cached_tokens + output_tokens) FILTER (WHERE usd IS NULL), 0)
                       FROM ledger WHERE at >= ?";
            let (spent, unpriced): (f64, u64) =
                db.query_row(sql, [limits.since.as_second()], |row| Ok((row.get(0)?, row.get(1)?)))?;
            let fits = match usd {
                Some(usd) => usd == 0.0 || spent + usd <= limits.usd,
                None => unpriced + input + worst.output <= limits.unpriced_tokens,
            };
            if !fits {
                return Ok(None);
            }
            let row = params![call.at.as_second(), call.session, call.process, call.model, input, worst.output, usd];
            db.first("INSERT INTO ledger VALUES (NULL, ?, ?, ?, ?, ?, 0, ?, ?) RETURNING call", row, |row| row.get(0))
        })
    }

    /// Replaces a reservation by what the call used.
    pub fn settle(&self, entry: i64, usage: Usage, price: Option<Price>) -> Result<()> {
        let sql = "UPDATE ledger SET input_tokens = ?, cached_tokens = ?, output_tokens = ?, usd = ? WHERE call = ?";
        let usd = price.map(|price| price.usd(usage));
        let row = params![usage.input + usage.cache_write, usage.cache_read, usage.output, usd, entry];
        self.0.with(|db| db.run(sql, row).map(drop))
    }

    pub fn spending(&self, from: Timestamp, until: Timestamp) -> Result<Vec<Spending>> {
        let sql = "SELECT process, model, count(*), sum(input_tokens), sum(cached_tokens), sum(output_tokens), sum(usd)
                   FROM ledger WHERE at BETWEEN ? AND ? GROUP BY process, model";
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
                })
            })
        })
    }
}
