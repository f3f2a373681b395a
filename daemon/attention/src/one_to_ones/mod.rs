//! Meetings with one person: who that is, what to bring to them, and what came of them.

mod afterwards;
mod agreed;
mod due;
mod notes;
mod people;
mod preparation;
mod pulls;

pub(crate) use agreed::loops;
pub use due::due_in;
pub use notes::{Excerpt, latest_entry, plain_words};
pub use people::{Contact, is_same_person};
pub use preparation::{Part, Preparation};
