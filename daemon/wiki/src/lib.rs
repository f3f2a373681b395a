//! A wiki's folder: raw notes, the articles compiled from them, cited answers, and lint.
//!
//! It calls no model. It says what to ask one, and decides what is kept of the answer.

mod answer;
mod catalogue;
mod compile;
mod drafts;
mod folder;
mod inquiry;
mod links;
mod lint;
mod page;
mod passages;
mod progress;
mod raw;
mod resolve;
mod section;

pub use answer::Answer;
pub use catalogue::{Catalogue, INDEX};
pub use compile::{Applied, Due, Plan, Reversal};
pub use folder::Folder;
pub use inquiry::{Findings, Inquiry};
pub use lint::{Finding, Flaw, Report, lint};
pub use page::Page;
pub use raw::{Added, Clipping, LONGEST_TEXT, check_length};
