//! Each kind of page that a chain of links leads to from Today, and the weight of a first visit.

use anyhow::{Result, ensure};

use crate::http;
use crate::measure::Samples;
use crate::paths::links::{addresses, follow};
use crate::report::Row;
use crate::stage::{Stage, list};

const RUNS: usize = 60;
const TARGET_MS: f64 = 30.0;
const FIRST_VISIT_KB: f64 = 150.0;

pub fn run(stage: &Stage) -> Result<Vec<Row>> {
    let (home, _daemon) = stage.running()?;
    // So that the conversation, the schedule and the log have something in them.
    for round in 0..20 {
        home.ok(&["exec", "/loops"]);
        home.ok(&["exec", &format!("/remind in {} days to look at page {round}", round + 1)]);
    }
    let newest = home.json(&["search", "", "--kind", "mail"]);
    let word = list(&newest)
        .iter()
        .filter_map(|mail| mail["title"].as_str()?.split(' ').next_back())
        .next()
        .unwrap_or("a");
    let token = home.ok(&["token"]);
    let get = |path: &str| http::get(home.port, path, Some(token.trim()));

    let pages = follow(["/".to_owned(), format!("/search?q={word}"), "/setup/mail".to_owned()], get);
    ensure!(pages.len() > 10, "links lead to only {:?}", pages.keys());

    let mut rows = Vec::new();
    for (kind, (path, _)) in &pages {
        let mut samples = Samples::default();
        (0..RUNS).try_for_each(|_| samples.time(|| get(path)).map(drop))?;
        rows.push(Row::p95(format!("The page `{kind}`"), &samples, Some(TARGET_MS)));
    }
    let today = get("/")?;
    let assets = addresses(&today, "href=\"")
        .chain(addresses(&today, "src=\""))
        .filter(|address| address.starts_with("/assets"));
    let assets = assets.map(|asset| get(&asset).map(|answer| answer.len())).sum::<Result<usize>>()?;
    let heaviest = pages.values().map(|(_, page)| page.len()).max().unwrap_or_default();
    for (name, bytes) in
        [("A first visit to Today", today.len()), ("A first visit to the heaviest page", heaviest)]
    {
        let kb = (assets + bytes) as f64 / 1000.0;
        rows.push(Row::new(name, format_args!("{kb:.1} kB")).under(kb, FIRST_VISIT_KB, "kB"));
    }
    Ok(rows)
}
