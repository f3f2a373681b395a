//! SQLite. All SQL is here.
//!
//! There are two databases, each with its own write lock, so that a long sync never makes the
//! owner wait: [`Index`] holds what can be rebuilt from the sources, [`Records`] what cannot.

mod database;
mod foreign;
mod index;
mod records;
mod upkeep;

pub use database::Access;
pub use foreign::Foreign;
pub use index::*;
pub use records::*;
pub use upkeep::{Condition, DatabaseFile, salvage_records};
