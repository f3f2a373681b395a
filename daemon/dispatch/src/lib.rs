//! The conversation, jobs, routines, source runners and the outbox.

mod attachments;
mod buttons;
mod conversation;
mod dispatcher;
mod meanings;
mod numbering;
mod orders;
mod outbox;
mod replay;
mod routines;
mod runner;
mod schedule;
mod sources;
mod wiki;
mod wording;

pub use conversation::Exchange;
pub use dispatcher::Dispatcher;
pub use matins_agent::{Agent, Compiled, Event, Researched, TRIAL};
pub use orders::{Ran, SyncReport};
pub use replay::{Replay, Replayed, ReplayedMessage, Step};
