//! A wall clock that follows tokio's paused one, and so runs as fast as the daemon gets its work done.

use std::sync::Mutex;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use matins_domain::{Clock, Moment};
use tokio::runtime::Handle;
use tokio::time::Instant;

/// A daemon that looks this often at a clock that stands still is going round in circles.
const MOST_LOOKS: u32 = 50_000;

pub struct LaptopClock(Mutex<State>);

struct State {
    /// The runtime of the daemon, and its time when the true time was `then`.
    timers: Option<(Handle, Instant)>,
    then: Timestamp,
    error: SignedDuration,
    zone: TimeZone,
    looks: (Timestamp, u32),
}

fn instant_in(runtime: &Handle) -> Instant {
    let _entered = runtime.enter();
    Instant::now()
}

impl State {
    fn true_time(&self) -> Timestamp {
        self.timers.as_ref().map_or(self.then, |(runtime, since)| self.then + (instant_in(runtime) - *since))
    }
}

impl LaptopClock {
    pub fn new(then: Timestamp, zone: TimeZone) -> Self {
        Self(Mutex::new(State { timers: None, then, error: SignedDuration::ZERO, zone, looks: (then, 0) }))
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    pub fn true_time(&self) -> Timestamp {
        self.state().true_time()
    }

    pub fn error(&self) -> SignedDuration {
        self.state().error
    }

    /// As the laptop shows it.
    pub fn moment(&self) -> Moment {
        Moment { now: self.now(), zone: self.zone() }
    }

    pub fn follow(&self, runtime: &Handle) {
        let mut state = self.state();
        (state.then, state.timers) = (state.true_time(), Some((runtime.clone(), instant_in(runtime))));
    }

    /// No timer notices.
    pub fn sleep_until(&self, time: Timestamp) {
        let mut state = self.state();
        let gap = time.duration_since(state.true_time()).max(SignedDuration::ZERO);
        state.then += gap;
    }

    pub fn set_error(&self, error: SignedDuration) {
        self.state().error = error;
    }

    pub fn set_zone(&self, zone: TimeZone) {
        self.state().zone = zone;
    }
}

impl Clock for LaptopClock {
    fn now(&self) -> Timestamp {
        let mut state = self.state();
        let now = state.true_time() + state.error;
        state.looks = (now, if state.looks.0 == now { state.looks.1 + 1 } else { 0 });
        assert!(state.looks.1 < MOST_LOOKS, "the daemon spins at {now}");
        now
    }

    fn zone(&self) -> TimeZone {
        self.state().zone.clone()
    }
}
