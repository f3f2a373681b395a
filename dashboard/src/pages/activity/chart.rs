//! Stacked bars against the cap. Widths are shares and heights are pixels, so text keeps its size.

use leptos::prelude::*;

use super::cost::{Day, amount, dollars};
use crate::kit::Rendered;

/// The heights of the scale's top and of its zero.
const TOP: f64 = 24.0;
const BASE: f64 = 224.0;
const LABEL_EVERY: usize = 7;

pub fn chart(series: &[String], days: &[Day], cap: f64) -> AnyView {
    let peak = days.iter().map(|day| day.total().usd).fold(0.0, f64::max);
    let scale = (BASE - TOP) / peak.max(cap).max(f64::EPSILON);
    let width = 100.0 / days.len() as f64;
    let at = |place: usize, share: f64| format!("{:.2}%", (place as f64 + share) * width);

    let bar = |(place, day): (usize, &Day)| {
        let mut top = BASE;
        let parts = day.parts.iter().enumerate().filter(|(_, spent)| spent.usd > 0.0).map(|(colour, spent)| {
            // However little was spent, it can be seen.
            let height = (spent.usd * scale).max(1.0);
            top -= height;
            view! { <rect class=format!("s{colour}") x=at(place, 0.15) width=at(0, 0.7) y=format!("{top:.1}") height=format!("{height:.1}") /> }
        });
        let (parts, total) = (parts.collect_view(), day.total());
        let unknown =
            (total.unpriced_calls > 0).then(|| label(at(place, 0.5), top - 5.0, "middle", "?".to_owned()));
        let tip =
            leptos::svg::title().child(format!("{}: {}", day.date.strftime("%a %-d %b"), amount(total)));
        leptos::svg::g().child((tip, parts, unknown)).rendered()
    };
    let bars = days.iter().enumerate().filter(|(_, day)| day.total().calls > 0).map(bar).collect_view();
    let date = |(place, day): (usize, &Day)| match days.len() - 1 - place {
        0 => label("100%".to_owned(), BASE + 18.0, "end", "Today".to_owned()),
        _ => label(at(place, 0.5), BASE + 18.0, "middle", day.date.strftime("%-d %b").to_string()),
    };
    let dates = days.iter().enumerate().rev().step_by(LABEL_EVERY).map(date).collect_view();
    let rule = |usd: f64, class: &'static str, words: String| {
        let y = BASE - usd * scale;
        let line = view! { <line class=class x1="0" x2="100%" y1=format!("{y:.1}") y2=format!("{y:.1}") /> };
        (line, (!words.is_empty()).then(|| label("0".to_owned(), y - 6.0, "start", words))).rendered()
    };
    let half = (cap > 0.0).then(|| rule(cap / 2.0, "grid", dollars(cap / 2.0)));
    let (floor, ceiling) =
        (rule(0.0, "grid", String::new()), rule(cap, "cap", format!("Daily cap {}", dollars(cap))));

    let key = |(colour, name): (usize, &String)| view! { <li class=format!("s{colour}")>{name.clone()}</li> };
    let summary = format!(
        "Cost on each of the last 30 days, at most {} at known prices, against a cap of {}. The table has the figures.",
        dollars(peak),
        dollars(cap)
    );
    view! {
        <figure class="card chart">
            <svg width="100%" height="248" role="img" aria-label=summary>{floor} {half} {bars} {ceiling} {dates}</svg>
            <ul class="legend">{series.iter().enumerate().map(key).collect_view()}</ul>
        </figure>
    }
    .rendered()
}

fn label(x: String, y: f64, anchor: &'static str, words: String) -> AnyView {
    view! { <text x=x y=format!("{y:.1}") text-anchor=anchor>{words}</text> }.rendered()
}
