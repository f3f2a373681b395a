//! Time is passed in, so that a replay or a test can live through a week in a second.

use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;
use jiff::tz::TimeZone;

pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;

    /// The system's zone, which need not be the owner's: a `Moment` has that.
    fn zone(&self) -> TimeZone;
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn zone(&self) -> TimeZone {
        // The link to the zone can be missing for a moment while it is replaced.
        static LAST_SEEN: Mutex<TimeZone> = Mutex::new(TimeZone::UTC);
        let mut zone = LAST_SEEN.lock().unwrap_or_else(PoisonError::into_inner);
        // jiff would keep it for five minutes of waking time. Looking again reads one link.
        jiff::tz::reset_system_time_zone_cache();
        if let Ok(seen) = TimeZone::try_system() {
            *zone = seen;
        }
        zone.clone()
    }
}

/// Stands still until it is set, and has the system's zone until it is given one.
pub struct VirtualClock {
    now: Mutex<Timestamp>,
    zone: Mutex<Option<TimeZone>>,
}

impl VirtualClock {
    pub fn at(now: Timestamp) -> Self {
        Self { now: Mutex::new(now), zone: Mutex::default() }
    }

    pub fn set(&self, now: Timestamp) {
        *self.now.lock().unwrap_or_else(PoisonError::into_inner) = now;
    }

    pub fn set_zone(&self, zone: TimeZone) {
        *self.zone.lock().unwrap_or_else(PoisonError::into_inner) = Some(zone);
    }
}

impl Clock for VirtualClock {
    fn now(&self) -> Timestamp {
        *self.now.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn zone(&self) -> TimeZone {
        self.zone.lock().unwrap_or_else(PoisonError::into_inner).clone().unwrap_or_else(|| SystemClock.zone())
    }
}

/// The instant of a Unix time, held within the range that can be represented.
pub fn instant(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap_or(if second < 0 { Timestamp::MIN } else { Timestamp::MAX })
}
