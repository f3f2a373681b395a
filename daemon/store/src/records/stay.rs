//! The zone that the owner is in for a while.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use matins_domain::Result;
use serde::{Deserialize, Serialize};

use super::Records;

const STATE: &str = "stay";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stay {
    /// "Munich", which need not be the zone's own city.
    pub place: String,
    /// Its IANA name.
    pub zone: String,
    pub from: Timestamp,
    pub last_day: Date,
    /// The end of that day, in that zone.
    pub until: Timestamp,
}

impl Stay {
    pub fn zone_at(&self, now: Timestamp) -> Option<TimeZone> {
        (self.from..self.until).contains(&now).then(|| TimeZone::get(&self.zone).ok()).flatten()
    }
}

impl Records {
    /// The latest, which may have run out.
    pub fn stay(&self) -> Result<Option<Stay>> {
        self.routine_state(STATE)
    }

    pub fn set_stay(&self, stay: Option<&Stay>) -> Result<()> {
        self.keep_routine_state(STATE, &stay)
    }
}
