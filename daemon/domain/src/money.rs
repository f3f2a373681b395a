//! Exact amounts of money.

use std::fmt;

use serde::{Deserialize, Serialize};

/// By ISO 4217. All others have two decimals.
const NO_DECIMALS: [&str; 8] = ["CLP", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XOF"];
const THREE_DECIMALS: [&str; 7] = ["BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Money {
    /// No currency has a smaller unit.
    pub thousandths: i64,
    /// As ISO 4217 has it. Empty if the mail does not say.
    pub currency: String,
}

impl Money {
    pub fn decimals_of(currency: &str) -> usize {
        match () {
            () if NO_DECIMALS.contains(&currency) => 0,
            () if THREE_DECIMALS.contains(&currency) => 3,
            () => 2,
        }
    }

    /// Such as `-1234.50`: with the currency's decimals, or more if it takes more to be exact.
    pub fn amount(&self) -> String {
        let (sign, size) = (if self.thousandths < 0 { "-" } else { "" }, self.thousandths.unsigned_abs());
        let (fraction, width) = (format!("{:03}", size % 1000), Self::decimals_of(&self.currency));
        let amount = format!("{sign}{}.{:0<width$}", size / 1000, fraction.trim_end_matches('0'));
        amount.trim_end_matches('.').to_owned()
    }
}

impl fmt::Display for Money {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(format!("{} {}", self.amount(), self.currency).trim_end())
    }
}
