//! Trips and receipts.

mod filing;
mod receipts;
mod trips;

pub use receipts::{ListedReceipt, Receipts, Spending, Total};
pub use trips::{Disagreement, ListedLeg, Trips};
