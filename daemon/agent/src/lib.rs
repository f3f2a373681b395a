//! Bounded model sessions: what they are given, what they cost, and what is kept of their answers.

mod bookings;
mod brief;
mod budget;
mod call;
mod chat;
mod check;
mod failover;
mod filing;
mod learning;
mod model;
mod process;
mod prompt;
mod reading;
mod reply;
mod rest;
mod review;
mod routine;
mod rule;
mod session;
mod skill;
mod task;
mod voice;
mod wiki;

use std::sync::{Arc, OnceLock};

pub use chat::{
    Answer, CHAT_WORK, Ending, Event, Finished, LONGEST_INPUT, Listener, Progress, Schema, Unseen, Words,
};
pub use check::{Judgement, Ruling, Triaged};
use matins_actions::App;
use matins_domain::Failure;
pub use review::JournalEntry;
pub use routine::Findings;
pub use wiki::{Compiled, Researched};

/// The subject of the problem that unreadable rules are.
pub const RULES: &str = "rules/";
/// The process under which the ledger books all calls of a trial.
pub const TRIAL: &str = "eval";

pub struct Agent {
    app: Arc<App>,
    /// Whose ledger is charged, by whose clock. In a replay or a trial, that is the real home.
    payer: Arc<App>,
    /// In a trial, keeps the first failure to reach a model, which the rules would cover up.
    trial: Option<Arc<OnceLock<Failure>>>,
}

impl Agent {
    pub fn new(app: Arc<App>, payer: Arc<App>) -> Self {
        Self { app, payer, trial: None }
    }

    pub fn on_trial(app: Arc<App>, payer: Arc<App>, outage: Arc<OnceLock<Failure>>) -> Self {
        Self { app, payer, trial: Some(outage) }
    }

    fn note_outage(&self, failure: &Failure) {
        self.trial.as_ref().map(|outage| outage.set(failure.clone()));
    }
}
