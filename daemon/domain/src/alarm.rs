//! A reminder as a calendar holds it, so that a phone rings while this machine sleeps.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Id;

/// One occurrence.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alarm {
    /// It changes with the title and the time, so an alarm is only ever added or removed.
    pub key: Id,
    pub title: String,
    pub at: Timestamp,
}

impl Alarm {
    /// The name of the calendar that holds them.
    pub const CALENDAR: &str = "Matins reminders";
}
