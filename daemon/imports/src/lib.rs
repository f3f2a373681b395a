//! Reads what other programs have kept, and works out what it adds to memory. It writes to neither.

pub mod aitne;
mod file;
pub mod kindle;

use std::collections::BTreeSet;

use matins_domain::Id;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The hashes of all that earlier imports took. What is in it and no longer in memory, the owner has
/// changed or deleted, so it is not taken again.
pub type Ledger = BTreeSet<Id>;

/// Something that was not taken.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Left {
    pub what: String,
    pub why: String,
}

impl Left {
    pub fn new(what: impl ToString, why: impl ToString) -> Self {
        Self { what: what.to_string(), why: why.to_string() }
    }
}

/// A page with what an import adds to it.
pub struct Merged {
    pub text: String,
    /// How many clippings or passages are new on it.
    pub added: usize,
    /// For the ledger, once the page is written.
    pub keys: Vec<Id>,
}
