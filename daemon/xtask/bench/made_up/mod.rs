//! Made-up mail, events and notes: the same for the same seed and dates.

pub mod calendar;
pub mod mailbox;
pub mod notes;
pub mod words;

pub const OWNER: &str = "owner@example.com";
pub const HISTORY_DAYS: i64 = 1500;

pub fn days(count: i64) -> jiff::SignedDuration {
    jiff::SignedDuration::from_hours(24 * count)
}
