//! What tells two zones apart, whatever they are called.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use matins_domain::{days, shifted};
use serde::{Deserialize, Serialize};

/// A zone's rules for one year, in seconds east of UTC. Its JSON form is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Offsets {
    pub from: Timestamp,
    first: i32,
    changes: Vec<(Timestamp, i32)>,
}

impl Offsets {
    pub fn of(zone: &TimeZone, from: Timestamp) -> Self {
        let changes = zone.following(from).map(|change| (change.timestamp(), change.offset().seconds()));
        let changes = changes.take_while(|(time, _)| *time < shifted(from, days(366))).collect();
        Self { from, first: zone.to_offset(from).seconds(), changes }
    }

    pub fn at(&self, time: Timestamp) -> i32 {
        self.changes.iter().rfind(|(from, _)| *from <= time).map_or(self.first, |(_, offset)| *offset)
    }
}
