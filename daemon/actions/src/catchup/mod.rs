//! Catching up: what has changed since the owner last looked, and the replies that they owe.

mod changes;
mod looks;
mod reply;
mod walk;

pub use changes::{Catchup, Changed};
pub use looks::CaughtUp;
pub(crate) use reply::can_be_answered;
pub use reply::{PrepareReply, SendReply};
pub use walk::{Card, Standing, Walk};
