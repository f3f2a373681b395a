//! Whole processes of `brief` and the other reading commands.

use anyhow::{Context, Result, ensure};

use crate::made_up::days;
use crate::measure::Samples;
use crate::report::Row;
use crate::stage::{Stage, list};

const RUNS: usize = 60;

pub fn run(stage: &Stage) -> Result<Vec<Row>> {
    let (home, _daemon) = stage.running()?;
    let (loops, events) = (home.json(&["loops"]), home.json(&["agenda"]));
    let (loops, events) = (list(&loops), list(&events).len());
    let from_mail = loops.iter().filter(|open| open["kind"] == "reply" || open["kind"] == "waiting").count();
    ensure!(events > 0 && !loops.is_empty(), "the brief has nothing to work out");
    let brief = format!("`brief` ({events} events, {} loops, {from_mail} from mail)", loops.len());

    let newest = home.json(&["search", "", "--kind", "mail"]);
    let id = newest[0]["id"].as_str().context("no mail was found")?;
    let next_month = (stage.now + days(30)).strftime("%F").to_string();
    let command = |arguments: &[&str]| repeat(|| xtask::read(&mut home.command(arguments)));
    Ok(vec![
        Row::p95(brief, &command(&["brief"])?, Some(50.0)),
        Row::p95("`loops`", &command(&["loops"])?, None),
        Row::p95("`agenda` for today", &command(&["agenda"])?, None),
        Row::p95("`agenda` for 30 days", &command(&["agenda", "--to", &next_month])?, None),
        Row::p95("`show`", &command(&["show", id])?, None),
    ])
}

fn repeat(work: impl Fn() -> Result<String>) -> Result<Samples> {
    let mut samples = Samples::default();
    (0..RUNS).try_for_each(|_| samples.time(&work).map(drop))?;
    Ok(samples)
}
