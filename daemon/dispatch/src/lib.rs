//! The conversation, jobs, routines, source runners and the outbox.

mod attachments;
mod buttons;
mod conversation;
mod dispatcher;
mod hooks;
mod meanings;
mod numbering;
mod orders;
mod outbox;
mod replay;
mod routines;
mod runner;
mod schedule;
mod sources;
mod tasks;
mod wiki;
mod wording;

pub use conversation::{Exchange, Exec, Line, Manner, commands, is_command};
pub use dispatcher::Dispatcher;
pub use matins_agent::{Agent, Compiled, Event, Finished, Researched, TRIAL};
pub use orders::{Ran, SyncReport};
pub use replay::{Replay, Replayed, ReplayedMessage, Step};
pub use wording::warning;
