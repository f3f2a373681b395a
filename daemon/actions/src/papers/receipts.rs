//! What the owner has paid, as a list and as CSV.

use std::fmt;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use matins_attention::Scene;
use matins_bookings::{Cell, Paid, csv_line};
use matins_domain::text::one_line;
use matins_domain::{Failure, Id, Mention, Money, Purchase, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, Effect};

const MOST_FOR_A_MODEL: usize = 30;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Spending {
    /// Of all that fit, one for each currency.
    pub totals: Vec<Total>,
    /// How many fit. A model is shown only the newest.
    pub count: usize,
    /// Newest first.
    pub receipts: Vec<ListedReceipt>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Total {
    pub amount: String,
    pub currency: Option<String>,
}

/// It begins with the fields of a leg, so that one script can read both.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedReceipt {
    /// Always `receipt`.
    pub kind: &'static str,
    /// Of the order or the invoice.
    pub number: Option<String>,
    pub title: String,
    pub start: String,
    pub end: Option<String>,
    pub sources: Vec<Id>,
    pub vendor: String,
    pub date: String,
    /// An exact decimal, below zero for a refund.
    pub amount: Option<String>,
    pub currency: Option<String>,
    pub category: String,
    /// Its PDFs, from the folder `receipts` in the home.
    pub files: Vec<String>,
    pub by_model: bool,
}

/// Receipts, newest first, and their exact totals.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Receipts {
    /// Only those with these words in the vendor, the category or the number
    pub words: String,
    /// The first day, as 2027-03-01
    pub from: Option<String>,
    /// The day after the last
    pub to: Option<String>,
    /// A year or a month, as 2027-03, in place of those
    pub period: Option<String>,
}

impl Action for Receipts {
    const NAME: &str = "receipts";
    const EFFECT: Effect = Effect::Read;
    type Output = Spending;

    fn run(self, cleared: &Cleared) -> Result<Spending> {
        let scene = cleared.app.scene()?;
        let ((from, to), words) = (self.days(&scene)?, self.words.to_lowercase());
        let fits = |Purchase { vendor, category, number, .. }: &Purchase| {
            let text = format!("{vendor} {category} {number}").to_lowercase();
            words.split_whitespace().all(|word| text.contains(word))
        };
        let mut all = scene.purchases(from, to)?;
        all.retain(|paid| fits(&paid.purchase) && cleared.shows(&scene, &paid.label));
        let totals = matins_bookings::totals(all.iter().filter_map(|paid| paid.purchase.total.as_ref()));
        let count = all.len();
        all.truncate(if cleared.mandate().is_some() { MOST_FOR_A_MODEL } else { count });
        let listed = |(place, paid): (usize, Paid)| {
            let (label, receipt) = (paid.label.clone(), ListedReceipt::from(paid));
            if let Some(id) = receipt.sources.last().filter(|_| place < MOST_FOR_A_MODEL) {
                cleared.names(Mention::new(*id, "mail", &receipt.to_string(), label));
            }
            receipt
        };
        let receipts = all.into_iter().enumerate().map(listed).collect();
        Ok(Spending { totals: totals.iter().map(Total::from).collect(), count, receipts })
    }
}

impl Receipts {
    /// From words of which one may be a year or a month.
    pub fn of_words(typed: &str) -> Self {
        let is_period = |word: &&str| word.starts_with("20") && period(word).is_some();
        let (periods, words): (Vec<&str>, Vec<&str>) = typed.split_whitespace().partition(is_period);
        Self { words: words.join(" "), period: periods.first().map(|it| (*it).to_owned()), ..Self::default() }
    }

    fn days(&self, scene: &Scene) -> Result<(Date, Date)> {
        let given = |typed: &Option<String>| typed.clone().filter(|typed| !typed.trim().is_empty());
        let whole = match given(&self.period) {
            None => (date(1900, 1, 1), date(9000, 1, 1)),
            Some(typed) => period(typed.trim()).ok_or_else(|| {
                Failure::rephrase(format_args!("\"{}\" is not a year or a month", one_line(&typed, 40)))
                    .with_fix("Write it as 2027 or 2027-03.")
            })?,
        };
        let day = |typed, otherwise| -> Result<Date> {
            given(typed)
                .map_or(Ok(otherwise), |typed| Ok(scene.moment.local(scene.moment.parse(&typed)?).date()))
        };
        Ok((day(&self.from, whole.0)?, day(&self.to, whole.1)?))
    }
}

fn period(typed: &str) -> Option<(Date, Date)> {
    let (rest, length) = if typed.len() == 4 { ("-01-01", 1.year()) } else { ("-01", 1.month()) };
    let first: Date = format!("{typed}{rest}").parse().ok()?;
    Some((first, first.saturating_add(length)))
}

impl From<&Money> for Total {
    fn from(money: &Money) -> Self {
        Self { amount: money.amount(), currency: Some(money.currency.clone()).filter(|it| !it.is_empty()) }
    }
}

impl From<Paid> for ListedReceipt {
    fn from(Paid { purchase, date, sources, .. }: Paid) -> Self {
        let Purchase { vendor, number, total, category, files, by_model, .. } = purchase;
        let (amount, currency) = total.as_ref().map(Total::from).map(|it| (it.amount, it.currency)).unzip();
        Self {
            kind: "receipt",
            number: Some(number).filter(|number| !number.is_empty()),
            title: vendor.clone(),
            start: date.to_string(),
            end: None,
            date: date.to_string(),
            currency: currency.flatten(),
            sources,
            vendor,
            amount,
            category,
            files,
            by_model,
        }
    }
}

impl ListedReceipt {
    /// "12.50 EUR", or "?" if the amount could not be read.
    pub fn price(&self) -> String {
        let known = self.amount.iter().chain(&self.currency).map(String::as_str).collect::<Vec<_>>();
        if known.is_empty() { "?".to_owned() } else { known.join(" ") }
    }
}

impl fmt::Display for ListedReceipt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} {}: {} ({})",
            self.date,
            one_line(&self.vendor, 60),
            self.price(),
            self.category
        )
    }
}

impl Spending {
    /// "12.50 EUR + 3.00 USD".
    pub fn total(&self) -> String {
        let one = |Total { amount, currency }: &Total| {
            format!("{amount} {}", currency.as_deref().unwrap_or("in an unknown currency"))
        };
        if self.totals.is_empty() {
            "?".to_owned()
        } else {
            self.totals.iter().map(one).collect::<Vec<_>>().join(" + ")
        }
    }

    pub fn csv(&self) -> String {
        let row = |receipt: &ListedReceipt| {
            let mails: Vec<String> = receipt.sources.iter().map(Id::to_string).collect();
            csv_line(&[
                Cell::Value(&receipt.date),
                Cell::Text(&receipt.vendor),
                Cell::Value(receipt.amount.as_deref().unwrap_or_default()),
                Cell::Value(receipt.currency.as_deref().unwrap_or_default()),
                Cell::Value(&receipt.category),
                Cell::Text(receipt.number.as_deref().unwrap_or_default()),
                Cell::Text(&receipt.files.join(" | ")),
                Cell::Text(&mails.join(" ")),
            ])
        };
        let heading = "date,vendor,amount,currency,category,number,files,sources\r\n".to_owned();
        [heading].into_iter().chain(self.receipts.iter().map(row)).collect()
    }
}
