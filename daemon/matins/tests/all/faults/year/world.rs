//! All that lies outside the laptop: the servers, and what has reached them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fastrand::Rng;
use matins_domain::{Failure, Item};
use tokio::sync::Notify;

use super::clock::LaptopClock;
use super::plan::{Fault, Service};
use super::promises::Witness;

pub struct World {
    pub clock: Arc<LaptopClock>,
    /// Ends the wait of a source that hangs.
    pub timed_out: Notify,
    state: Mutex<State>,
}

pub struct State {
    pub random: Rng,
    pub faults: HashMap<Service, Fault>,
    pub mails: Vec<Item>,
    /// As iCalendar has them.
    pub events: Vec<String>,
    pub witness: Witness,
}

impl World {
    pub fn new(seed: u64, clock: Arc<LaptopClock>) -> Self {
        let (faults, mails, events, witness) = Default::default();
        let state = State { random: Rng::with_seed(!seed), faults, mails, events, witness };
        Self { clock, timed_out: Notify::new(), state: Mutex::new(state) }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn fault(&self, service: Service) -> Option<Fault> {
        self.state().faults.get(&service).copied()
    }
}

impl Fault {
    pub fn failure(self) -> Failure {
        match self {
            Self::Down => Failure::wait("the connection was refused"),
            Self::SignedOut => Failure::sign_in("the password was refused"),
            Self::Limited => {
                Failure::wait("too many requests").retry_after(std::time::Duration::from_mins(4))
            }
            Self::Hangs => Failure::wait("it does not answer"),
            Self::Rubbish => Failure::wait("its answer cannot be read"),
        }
    }
}
