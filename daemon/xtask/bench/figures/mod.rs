//! One file for each benchmark.

mod agents;
mod brief;
mod busy_day;
mod chat;
mod chat_apps;
mod during_sync;
mod everything;
mod failover;
mod first_sync;
mod free;
mod idle;
mod judgement;
mod pages;
mod quiet_week;
mod recall;
mod search;
mod start;
mod wiki;

use std::fmt;

use anyhow::Result;
use clap::ValueEnum;

pub use self::chat::with_telegram;
use crate::report::Row;
use crate::stage::Stage;

/// In the order in which they run. The last two add channels to the shared home.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Benchmark {
    /// Precision and recall for replies owed, on labelled threads
    Judgement,
    /// How often a question finds a right note, on LoCoMo
    Recall,
    /// Model calls in a week with nothing new
    QuietWeek,
    /// Bytes sent to the model on a day of 100 mails
    BusyDay,
    /// A turn whose first model refuses the connection
    Failover,
    /// The first sync from Dovecot, against mbsync and mu
    FirstSync,
    /// From starting the daemon to its first answer
    Start,
    /// `matins search`
    Search,
    /// `matins brief` and the other reading commands
    Brief,
    /// `matins free` over ten calendars
    Free,
    /// `matins wiki lint` and `trace` over 10,000 notes
    Wiki,
    /// Every kind of page of the dashboard, and a first visit's weight
    Pages,
    /// Every command, chat command, route, tool and page, the first sync and idle memory, on homes of each size
    Everything,
    /// Chat and pages during a first sync
    DuringSync,
    /// Memory, start and "hello", against Hermes and OpenClaw if they are on the PATH
    Agents,
    /// The daemon's memory and CPU time at rest
    Idle,
    /// The request for "hello", the time until a message reaches the model, and chat commands
    Chat,
    /// Memory at rest, and `/today`, with Telegram, Slack and Discord connected
    ChatApps,
}

impl Benchmark {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied()
    }

    pub fn run(self, stage: &Stage) -> Result<Vec<Row>> {
        match self {
            Self::Judgement => Ok(judgement::run(stage)),
            Self::Recall => recall::run(stage),
            Self::QuietWeek => quiet_week::run(stage),
            Self::BusyDay => busy_day::run(stage),
            Self::Failover => failover::run(stage),
            Self::FirstSync => first_sync::run(stage),
            Self::Start => start::run(stage),
            Self::Search => search::run(stage),
            Self::Brief => brief::run(stage),
            Self::Free => free::run(stage),
            Self::Wiki => wiki::run(stage),
            Self::Pages => pages::run(stage),
            Self::Everything => everything::run(stage),
            Self::DuringSync => during_sync::run(stage),
            Self::Agents => agents::run(stage),
            Self::Idle => idle::run(stage),
            Self::Chat => chat::run(stage),
            Self::ChatApps => chat_apps::run(stage),
        }
    }
}

impl fmt::Display for Benchmark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().unwrap_or_default().get_name())
    }
}
