//! List prices, from the dated table beside this file.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use matins_domain::{Failure, Price, Result, Usage};
use serde::Deserialize;

use super::family::undated;

pub const TYPICAL_DAY_IN_WORDS: &str = "Costs are estimates from list prices, for a typical day: about 50 kB \
    read in the background, and five turns of chat. Matins stops at your daily budget, whatever you choose.";
/// At four bytes a token, and with two requests of 4,000 tokens to a turn. Caching only lowers it.
const TYPICAL_DAY: Usage =
    Usage { input: 50_000 / 4 + 5 * 2 * 4_000, output: 1_500 + 5 * 400, cache_read: 0, cache_write: 0 };

#[derive(Default, Deserialize)]
struct Table {
    as_of: String,
    models: BTreeMap<String, Price>,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| serde_json::from_str(include_str!("prices.json")).unwrap_or_default());

/// With its origin. A dated snapshot takes its model's price. Nothing else is guessed: a successor may cost more.
pub fn list_price(model: &str) -> Option<(Price, String)> {
    let price = TABLE.models.get(model).or_else(|| TABLE.models.get(undated(model)))?;
    Some((*price, format!("list price of {}", TABLE.as_of)))
}

pub fn daily_cost(price: Option<Price>) -> String {
    match price.map(|price| price.usd(TYPICAL_DAY)) {
        None => "price unknown".to_owned(),
        Some(0.0) => "free".to_owned(),
        Some(..0.01) => "under $0.01 a day".to_owned(),
        Some(usd) => format!("about ${usd:.2} a day"),
    }
}

pub fn require_valid(prices: &BTreeMap<String, Price>) -> Result<()> {
    match prices.iter().find(|(_, price)| !is_valid(price)) {
        Some((model, _)) => {
            Err(Failure::fix(format_args!("the price of {model} in config.toml is negative")))
        }
        None => Ok(()),
    }
}

fn is_valid(price: &Price) -> bool {
    let rates = [Some(price.input), Some(price.output), price.cache_read, price.cache_write];
    rates.into_iter().flatten().all(|rate| rate >= 0.0)
}
