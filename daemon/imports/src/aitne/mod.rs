//! Aitne's folder: where it is, what it holds, and where each part belongs in Matins. It is only read.

mod database;
mod folders;
mod merge;
mod places;
mod survey;
mod today;
mod wiki;

pub use database::{Pending, Row, Snapshot, elsewhere, pending};
pub use folders::Folders;
pub use merge::merged;
pub use survey::{Note, Survey};
pub use today::Task;
pub use wiki::WikiFile;
