//! `matins eval`: puts made-up scenarios to the owner's models, and scores the state that results.

mod facts;
mod report;
mod scenario;
mod stage;
mod trial;

use std::time::Duration;

use indicatif::ProgressBar;
use matins_domain::{Failure, Remedy, Result};

use self::report::Report;
use self::scenario::Scenario;
use self::trial::Cost;
pub use self::trial::Trial;
use crate::commands::Shell;
use crate::executor::Executor;
use crate::output;

/// After so many in a row, the model is taken to be down.
const MOST_OUTAGES: usize = 3;
/// A provider that limits requests by the minute says how long to wait.
const LONGEST_WAIT: Duration = Duration::from_secs(90);
const RETRIES: usize = 2;

pub async fn run(shell: &Shell, filter: &str, keep: bool) -> Result<()> {
    let mut names: Vec<String> = Scenario::all()?.into_iter().map(|scenario| scenario.name).collect();
    let whole = names.len();
    names.retain(|name| name.contains(&filter.trim().to_lowercase()));
    if names.is_empty() {
        return Err(Failure::rephrase(format_args!("no scenario has \"{filter}\" in its name"))
            .with_fix(format_args!("The groups are {}.", scenario::groups().join(", "))));
    }
    let (mut outcomes, mut cost, mut outages) = (Vec::new(), Cost::default(), 0);
    for (name, number) in names.iter().zip(1..) {
        let place = format!("{number:2}/{}", names.len());
        let spinner = ProgressBar::new_spinner().with_message(format!("{place} {name}"));
        spinner.enable_steady_tick(Duration::from_millis(200));
        let outcome = tokio::select! {
            outcome = attempt(shell, name, keep, &mut cost) => outcome,
            _ = tokio::signal::ctrl_c() => break,
        };
        spinner.finish_and_clear();
        let outcome = outcome?;
        let line = format!("{place} {}\n", report::line(&outcome));
        if shell.output.json {
            output::remark(line.trim_end())
        } else {
            output::print_piece(&line)
        }
        outages = match &outcome.outage {
            None => 0,
            Some(outage) if outage.remedy == Remedy::SignIn || outcome.cost.calls == 0 => MOST_OUTAGES,
            Some(_) => outages + 1,
        };
        outcomes.push(outcome);
        if outages >= MOST_OUTAGES {
            break;
        }
    }
    let outage = outcomes.iter().rev().find_map(|outcome| outcome.outage.clone());
    let report = Report::new(&names, whole, outcomes, cost);
    shell.output.show(&report, Report::in_words);
    match outage {
        Some(outage) => Err(outage),
        None if report.is_cut_short() => Err(Failure::fix("the run was interrupted")),
        None => Ok(()),
    }
}

/// The executor is looked for each time, so that other commands get the lock in between.
async fn attempt(shell: &Shell, name: &str, keep: bool, cost: &mut Cost) -> Result<trial::Outcome> {
    let mut retries = 0..RETRIES;
    loop {
        let outcome = Executor::find(&shell.home).await?.order(Trial { name: name.to_owned(), keep }).await?;
        *cost = cost.plus(outcome.cost);
        match outcome.outage.as_ref().and_then(|outage| outage.retry_after) {
            Some(wait) if wait <= LONGEST_WAIT && retries.next().is_some() => tokio::time::sleep(wait).await,
            _ => return Ok(outcome),
        }
    }
}
