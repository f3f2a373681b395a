//! What models cost, by day and process. An unknown price never counts as nothing.

use std::collections::BTreeMap;

use jiff::civil::Date;
use leptos::prelude::*;
use matins_actions::read::{DailyCost, DayCost, Spent};

use super::chart::chart;
use crate::failure::Page;
use crate::kit::Rendered;
use crate::kit::words::{self, counted};
use crate::kit::{Empty, Section};
use crate::visit::Visit;

/// As many as there are colours. Any further processes share the last.
const MOST_SERIES: usize = 7;

/// What was spent on a day, for each series.
pub struct Day {
    pub date: Date,
    pub parts: Vec<Spent>,
}

impl Day {
    pub fn total(&self) -> Spent {
        self.parts.iter().copied().sum()
    }
}

pub async fn show(visit: Visit) -> Page {
    let costs = visit.ask(|app| app.as_owner().perform(DailyCost {})).await?;
    let (cap, (series, days)) = (costs.daily_cap_usd, in_series(&costs.days));
    let total: Spent = days.iter().map(Day::total).sum();
    let figures = [
        ("Today", amount(days.last().map(Day::total).unwrap_or_default())),
        ("Last 30 days", amount(total)),
        ("Daily cap", dollars(cap)),
    ];
    let figures = figures.map(
        |(name, value)| view! { <div class="card"><dt class="eyebrow">{name}</dt><dd>{value}</dd></div> },
    );
    let unpriced = (total.unpriced_calls > 0).then(|| {
        let text = format!("The price of {} is not known, so days marked “?” cost more than their bars show. ", counted(total.unpriced_calls, "call"));
        view! { <div class="notice"><p>{text}<a href="/settings#budget">"A cap on tokens"</a>" holds for such calls."</p></div> }
    });
    let content = if total.calls == 0 {
        view! { <Empty icon="activity" text="No model has been called in the last 30 days" /> }.rendered()
    } else {
        let (chart, table) = (chart(&series, &days, cap), table(&series, &days));
        view! {
            <Section id="chart" heading="By day and process"><div class="stack">{chart} {unpriced}</div></Section>
            <Section id="figures" heading="In figures">{table}</Section>
        }
        .rendered()
    };
    Ok(super::tab(&visit, "/activity/cost", view! { <dl class="totals">{figures}</dl>{content} }))
}

/// The names of the series, dearest first, and the days in their terms.
fn in_series(days: &[DayCost]) -> (Vec<String>, Vec<Day>) {
    let mut totals = BTreeMap::<&String, f64>::new();
    for (process, spent) in days.iter().flat_map(|day| &day.by_process) {
        *totals.entry(process).or_default() += spent.usd;
    }
    let mut processes: Vec<&String> = totals.keys().copied().collect();
    processes.sort_by(|one, other| totals[other].total_cmp(&totals[one]));
    let (own, rest) = processes.split_at(processes.len().min(MOST_SERIES - 1));
    let series: Vec<&[&String]> = own.chunks(1).chain((!rest.is_empty()).then_some(rest)).collect();
    let name = |processes: &&[&String]| {
        if let [only] = processes { words::process(only) } else { "Other".to_owned() }
    };
    let day = |day: &DayCost| {
        let part = |processes: &&[&String]| {
            processes.iter().filter_map(|name| day.by_process.get(*name)).copied().sum()
        };
        Day { date: day.date, parts: series.iter().map(part).collect() }
    };
    (series.iter().map(name).collect(), days.iter().map(day).collect())
}

fn table(series: &[String], days: &[Day]) -> AnyView {
    let row = |name: String, day: &Day| {
        let cell = |spent: &Spent| view! { <td>{if spent.calls == 0 { "–".to_owned() } else { amount(*spent) }}</td> };
        let total = day.total();
        view! { <tr><th scope="row">{name}</th>{cell(&total)} {day.parts.iter().map(cell).collect_view()}<td>{total.calls}</td></tr> }.rendered()
    };
    let used = days.iter().rev().filter(|day| day.total().calls > 0);
    let rows = used.map(|day| row(day.date.strftime("%a %-d %b").to_string(), day)).collect_view();
    let parts = (0..series.len()).map(|place| days.iter().map(|day| day.parts[place]).sum()).collect();
    let sum = row("30 days".to_owned(), &Day { date: Date::ZERO, parts });
    let names = ["Day", "Total"].into_iter().chain(series.iter().map(String::as_str)).chain(["Calls"]);
    let names = names.map(|name| view! { <th scope="col">{name.to_owned()}</th> }).collect_view();
    view! {
        <div class="card ledger" tabindex="0" role="group" aria-label="Cost by day and process">
            <table><thead><tr>{names}</tr></thead><tbody>{rows}</tbody><tfoot>{sum}</tfoot></table>
        </div>
    }
    .rendered()
}

/// With more places for small sums, none of which is shown as nothing.
pub fn dollars(usd: f64) -> String {
    match usd {
        0.0 | 0.01.. => format!("${usd:.2}"),
        0.0001.. => format!("${usd:.4}"),
        _ => "under $0.0001".to_owned(),
    }
}

pub fn amount(spent: Spent) -> String {
    match (spent.unpriced_calls, spent.usd) {
        (0, usd) => dollars(usd),
        (_, 0.0) => "Price unknown".to_owned(),
        (_, usd) => format!("{} + unknown", dollars(usd)),
    }
}
