//! The conversation, jobs, routines, source runners and the outbox.

mod conversation;
mod dispatcher;
mod orders;
mod outbox;
mod replay;
mod routines;
mod runner;
mod schedule;
mod sources;
mod wording;

pub use conversation::Exchange;
pub use dispatcher::Dispatcher;
pub use matins_agent::{Agent, Event, TRIAL};
use matins_domain::{Explain, Result};
pub use orders::{Ran, SyncReport};
pub use replay::{Replay, Replayed};

/// Each lane of work has a thread and one of these.
pub fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().or_wait("cannot start a runtime")
}
