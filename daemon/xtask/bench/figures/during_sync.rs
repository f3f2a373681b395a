//! Chat and pages while the daemon fetches the usual home for the first time.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::homes::{Size, Sources};
use crate::http;
use crate::measure::Samples;
use crate::report::Row;
use crate::stage::{Stage, list};

const PAGES: [&str; 7] =
    ["/", "/inbox", "/search?q=meeting", "/chat", "/schedule", "/connections", "/settings"];
const SAID: [&str; 5] = ["hello", "/today", "/loops", "/search meeting", "/remind in 2 days stretch"];
const BREATH: Duration = Duration::from_millis(30);
const FEWEST_ROUNDS: usize = 5;
const PATIENCE: Duration = Duration::from_mins(20);

pub fn run(stage: &Stage) -> Result<Vec<Row>> {
    let (sources, home) =
        (Sources::of(stage, Size::Usual)?.context("there is no usual home")?, stage.new_home());
    sources.connect(&home);
    home.ok(&["connect", "model", &stage.model.url()]);
    let token = home.ok(&["token"]);
    let (token, _daemon, start) = (token.trim(), home.start(), Instant::now());
    let is_syncing = || {
        let answer = http::get(home.port, "/api/connections?uncounted=true", Some(token))?;
        let connections: Value = serde_json::from_str(http::body(&answer))?;
        anyhow::Ok(list(&connections).iter().any(|it| it["kind"] == "mail" && it["synced_at"].is_null()))
    };
    let (mut times, mut rounds) = (BTreeMap::<String, Samples>::new(), 0);
    while is_syncing()? {
        for page in PAGES {
            times
                .entry(format!("the page `{page}`"))
                .or_default()
                .time(|| http::get(home.port, page, Some(token)))?;
            std::thread::sleep(BREATH);
        }
        for text in SAID {
            times
                .entry(format!("`{text}` in chat"))
                .or_default()
                .time(|| http::say(home.port, token, text))?;
            std::thread::sleep(BREATH);
        }
        rounds += 1;
        ensure!(start.elapsed() < PATIENCE, "the sync never ended");
    }
    ensure!(rounds >= FEWEST_ROUNDS, "the sync was over after {rounds} rounds");
    sources.served.require_all_in(&home)?;
    let row = |(name, samples)| {
        Row::p95(format_args!("During a first sync: {name}"), samples, Some(Size::Usual.limit_ms()))
    };
    Ok(times.iter().map(row).collect())
}
