//! Reads a question, and ranks texts by how well a passage of theirs answers it. No I/O.
//!
//! The full-text index proposes a few dozen items for a [`Question`]. Each is read for its [`Matches`], and
//! [`scores`] weighs them against each other. [`meaning`] is for homes that have an embedding model.

mod matches;
pub mod meaning;
mod passages;
mod period;
mod question;
mod score;
mod words;

pub use matches::Matches;
pub use passages::passages;
pub use period::{Period, day_written};
pub use question::{Question, Term};
pub use score::{Candidate, best_passage, rarity, scores};
pub use words::{is_filler, is_unspaced};
