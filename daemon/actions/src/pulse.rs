//! Tells open pages that something has changed, and holds the answer that is being written.

use std::sync::{Mutex, MutexGuard, PoisonError};

use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::watch;

#[derive(Default)]
pub struct Pulse {
    beats: watch::Sender<()>,
    turn: Mutex<Option<LiveTurn>>,
}

/// A turn of the conversation that has not ended yet.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct LiveTurn {
    pub text: String,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Step {
    pub tool: String,
    pub arguments: serde_json::Value,
}

impl Pulse {
    pub fn beat(&self) {
        self.beats.send_replace(());
    }

    pub fn listen(&self) -> watch::Receiver<()> {
        self.beats.subscribe()
    }

    pub fn turn(&self) -> Option<LiveTurn> {
        self.lock().clone()
    }

    pub fn update_turn(&self, change: impl FnOnce(&mut Option<LiveTurn>)) {
        change(&mut self.lock());
        self.beat();
    }

    fn lock(&self) -> MutexGuard<'_, Option<LiveTurn>> {
        self.turn.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
