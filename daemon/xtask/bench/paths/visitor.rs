//! Goes through each door of a running home, and times the answer.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use matins_testkit::git::WorkTree;
use matins_testkit::home::TestHome;
use serde_json::Value;

use super::model::{PREFIX, Step};
use super::specimens::Specimens;
use super::{Caller, Door, Sample, links, samples};
use crate::made_up::OWNER;
use crate::measure::Samples;
use crate::{http, interrupt};

const FEWEST_RUNS: usize = 3;
/// For a path that has once taken more than half of its limit.
const MOST_RUNS: usize = 20;
const TIME_FOR_MORE_RUNS: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(100);
const FILES_IN_REPOSITORY: usize = 200;
/// The routes that are not below `actions`.
const ORDERS: [&str; 1] = ["exec"];
const CLIPPINGS: &str = "A Book (An Author)\n- Your Highlight on page 1 | Added on Monday, 4 May 2026 10:00:00\n\nA line.\n==========\n";

pub struct Visitor<'a> {
    pub home: &'a TestHome,
    caller: &'a Caller,
    token: String,
    specimens: Specimens,
    runs: usize,
}

impl<'a> Visitor<'a> {
    /// Leaves some of everything that the owner makes, so that no list is empty.
    pub fn arrive(home: &'a TestHome, caller: &'a Caller, now: Timestamp) -> Result<Self> {
        fs::write(home.scratch().join("clippings.txt"), CLIPPINGS)?;
        for day in 1..=20 {
            home.ok(&["remind", &format!("in {day} days"), "water the plants"]);
        }
        home.ok(&["routine", "add", "digest", "every Friday at 5pm", "Sum up the week"]);
        home.ok(&["wiki", "new", "default"]);
        fs::write(home.path().join("wiki/20_wiki/Leases.md"), "# Leases\n\nA lease is renewed each year.\n")?;
        home.ok(&["sphere", "wiki-default", "work"]);
        home.ok(&["exec", "/new"]);
        home.ok(&["exec", r#"call remember {"text":"Likes tea"}"#]);
        finish_a_task(home);
        home.ok(&["run", "morning"]);
        let token = home.ok(&["token"]).trim().to_owned();
        Ok(Self { home, caller, token, specimens: Specimens::take(home, now), runs: 0 })
    }

    pub fn get(&self, path: &str) -> Result<String> {
        http::get(self.home.port, path, Some(&self.token))
    }

    /// The tools that every chat is offered.
    pub fn first_tools(&self) -> Result<Vec<String>> {
        self.say("/new")?;
        self.say("hello")?;
        Ok(self
            .caller
            .model
            .asked()
            .into_iter()
            .rfind(|asked| asked.streams)
            .context("no model was asked")?
            .tools)
    }

    /// One of each kind that links lead to, by its kind.
    pub fn pages(&self) -> Vec<(String, Sample)> {
        let from = ["/", "/search?q=$word", "/setup/mail", "/people/$person", "/trips", "/receipts"];
        let from = from.into_iter().filter_map(|path| self.specimens.fill(path).ok());
        let pages = links::follow(from, |path| self.get(path)).into_iter();
        pages.map(|(kind, (path, _))| (kind, Sample::plain(Door::Page, &path))).collect()
    }

    pub fn time(&mut self, sample: &Sample, limit_ms: f64) -> Result<Samples> {
        let (mut times, start) = (Samples::default(), Instant::now());
        loop {
            times.0.push(self.time_once(sample)?);
            let wants_more = times.percentile(100) > limit_ms / 2.0
                && times.0.len() < MOST_RUNS
                && start.elapsed() < TIME_FOR_MORE_RUNS;
            if times.0.len() >= FEWEST_RUNS && !wants_more {
                return Ok(times);
            }
        }
    }

    fn time_once(&mut self, sample: &Sample) -> Result<f64> {
        interrupt::check()?;
        self.runs += 1;
        self.specimens.set("run", self.runs.to_string());
        if sample.door == Door::Tool {
            // After outside text, a change would wait for approval.
            self.say("/new")?;
        }
        sample.before.iter().try_for_each(|step| self.prepare(step))?;
        let timed = self.specimens.fill(&sample.timed)?;
        let start = Instant::now();
        let outcome = match sample.door {
            Door::Command => xtask::read(&mut self.home.command(&samples::words(&timed))).map(|_| None),
            Door::Chat => self.say(&timed).map(|()| None),
            Door::Post => self.post(&timed).map(|_| None),
            Door::Get => self.get(&as_query(&timed)?).map(|_| None),
            Door::Tool => self.call(&timed).map(Some),
            Door::Page => self.get(&timed).map(|_| None),
        };
        let took = outcome?.unwrap_or_else(|| start.elapsed());
        sample.after.iter().try_for_each(|step| self.prepare(step))?;
        Ok(took.as_secs_f64() * 1000.0)
    }

    fn prepare(&mut self, step: &str) -> Result<()> {
        if step == "pause" {
            std::thread::sleep(PAUSE);
            return Ok(());
        }
        let step = self.specimens.fill(step)?;
        if step.starts_with('/') || step.starts_with(PREFIX) {
            return self.say(&step);
        }
        let answer: Value = serde_json::from_str(&self.post(&step)?)?;
        let first = answer.get(0).unwrap_or(&answer);
        let id = ["id", "token", "session", "name"].into_iter().find_map(|field| first.get(field));
        if let Some(id) = id {
            self.specimens.set("it", id.as_str().map_or_else(|| id.to_string(), str::to_owned));
        }
        Ok(())
    }

    fn post(&self, step: &str) -> Result<String> {
        let (name, arguments) = name_and_arguments(step);
        let below = if ORDERS.contains(&name) { "" } else { "actions/" };
        http::post(self.home.port, &format!("/api/{below}{name}"), &self.token, arguments)
    }

    pub fn say(&self, text: &str) -> Result<()> {
        http::say(self.home.port, &self.token, text)
    }

    /// From the model's call until it has the result, or the turn ends with a request for approval.
    fn call(&self, step: &str) -> Result<Duration> {
        let (name, arguments) = name_and_arguments(step);
        self.caller.steps.try_iter().for_each(drop);
        self.say(&format!("{PREFIX}{name} {arguments}"))?;
        match self.caller.steps.try_iter().collect::<Vec<_>>().as_slice() {
            [Step::Called(start)] => Ok(start.elapsed()),
            [Step::Called(start), Step::Returned(end, result)] => {
                ensure!(!result.starts_with("Error") && !result.starts_with("{\"error"), "{result:.200}");
                Ok(*end - *start)
            }
            _ => bail!("it was not offered"),
        }
    }
}

fn finish_a_task(home: &TestHome) {
    let names: Vec<String> = (0..FILES_IN_REPOSITORY).map(|number| format!("{number}.txt")).collect();
    let files: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), name.as_str())).collect();
    WorkTree::init(&home.scratch().join("code"), "Owner", OWNER).commit("Begin", &files);
    home.ok(&["connect", "git", "code"]);
    home.ok(&[
        "task",
        &format!("Do this:\n{PREFIX}write_file {}", r#"{"path":"1.txt","text":"One"}"#),
        "--yes",
    ]);
    home.ok(&["task", "watch"]);
}

fn name_and_arguments(step: &str) -> (&str, &str) {
    step.split_once(' ').unwrap_or((step, "{}"))
}

fn as_query(step: &str) -> Result<String> {
    let (name, arguments) = name_and_arguments(step);
    let arguments: serde_json::Map<String, Value> = serde_json::from_str(arguments)?;
    let pair = |(key, value): (&String, &Value)| {
        format!("{key}={}", http::encoded(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
    };
    Ok(format!("/api/{name}?{}", arguments.iter().map(pair).collect::<Vec<_>>().join("&")))
}
