//! Bounded model sessions: what they are given, what they cost, and what is kept of their answers.

mod brief;
mod chat;
mod check;
mod model;
mod process;
mod prompt;
mod routine;
mod session;

use std::sync::Arc;

pub use chat::{Answer, Ending, Event, Listener};
pub use check::{Judgement, Ruling};
use matins_actions::App;
pub use routine::Findings;

/// The subject of the problem that a spent budget is.
pub const BUDGET: &str = "budget";
/// The subject of the problem that unreadable rules are.
pub const RULES: &str = "rules/";

pub struct Agent {
    app: Arc<App>,
    /// Whose ledger is charged, by whose clock. In a replay, that is the real home.
    payer: Arc<App>,
}

impl Agent {
    pub fn new(app: Arc<App>, payer: Arc<App>) -> Self {
        Self { app, payer }
    }
}
