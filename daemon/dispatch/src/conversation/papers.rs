//! `/trips` and `/receipts`.

use matins_actions::Context;
use matins_actions::papers::{Receipts, Trips};
use matins_attention::Phrases;
use matins_domain::Result;

use super::commands::{list, numbered};
use super::response::Response;

pub(super) fn trips(owner: Context, phrases: &Phrases, typed: &str) -> Result<Response> {
    let all = typed.eq_ignore_ascii_case("all");
    list(owner, Trips { all }, phrases.get("no_trips"), |leg| (leg.sources.last().copied(), leg.line))
}

pub(super) fn receipts(owner: Context, phrases: &Phrases, typed: &str) -> Result<Response> {
    let (spending, trace) = owner.trace(Receipts::of_words(typed))?;
    let lines = spending.receipts.iter().map(|it| (it.sources.last().copied(), it.to_string())).collect();
    let total = (spending.count > 1).then(|| phrases.say("receipts_total", &[("total", &spending.total())]));
    Ok(numbered(lines, trace.about, phrases.get("no_receipts"), 1).noting(total.into_iter().collect()))
}
