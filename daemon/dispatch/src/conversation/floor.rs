//! Whose turn it is in a conversation, and how that turn is stopped or steered.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use matins_agent::Progress;
use matins_domain::Id;
use tokio::sync::watch;

/// One for each conversation in which a message is being answered.
#[derive(Default)]
pub(super) struct Floors(Mutex<HashMap<Option<Id>, Weak<Floor>>>);

#[derive(Default)]
pub(super) struct Floor {
    /// Turns wait in the order of their arrival.
    turn: tokio::sync::Mutex<()>,
    stop: Mutex<Option<watch::Sender<bool>>>,
    /// How many messages wait that the running turn is to make way for.
    steering: AtomicUsize,
    progress: Mutex<Option<Progress>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Floors {
    pub fn of(&self, side: Option<Id>) -> Arc<Floor> {
        let mut floors = lock(&self.0);
        floors.retain(|_, floor| floor.strong_count() > 0);
        let floor = floors.get(&side).and_then(Weak::upgrade).unwrap_or_default();
        floors.insert(side, Arc::downgrade(&floor));
        floor
    }
}

impl Floor {
    pub async fn take(&self, steers: bool) -> tokio::sync::MutexGuard<'_, ()> {
        self.steering.fetch_add(steers.into(), SeqCst);
        let turn = self.turn.lock().await;
        self.steering.fetch_sub(steers.into(), SeqCst);
        turn
    }

    pub fn is_steered(&self) -> bool {
        self.steering.load(SeqCst) > 0
    }

    /// What a turn that has made way leaves for the message that steered it.
    pub fn progress(&self) -> MutexGuard<'_, Option<Progress>> {
        lock(&self.progress)
    }

    /// From now on, this is what "/stop" stops.
    pub fn stoppable(&self) -> watch::Sender<bool> {
        lock(&self.stop).insert(watch::Sender::new(false)).clone()
    }

    /// Says whether a turn was running.
    pub fn stop_turn(&self) -> bool {
        lock(&self.stop).take().is_some_and(|stopper| stopper.send(true).is_ok())
    }
}
