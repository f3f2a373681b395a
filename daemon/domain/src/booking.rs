//! What one mail says about bookings and purchases. What stands follows from all such mails together.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Id, Label, Money};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Papers {
    pub bookings: Vec<Booking>,
    pub purchases: Vec<Purchase>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BookingKind {
    Flight,
    Train,
    Bus,
    Boat,
    Taxi,
    Car,
    Hotel,
    Restaurant,
    Ticket,
}

impl BookingKind {
    pub const ALL: [Self; 9] = {
        use BookingKind::*;
        [Flight, Train, Bus, Boat, Taxi, Car, Hotel, Restaurant, Ticket]
    };

    pub fn name(self) -> &'static str {
        ["flight", "train", "bus", "boat", "taxi", "car", "hotel", "restaurant", "ticket"][self as usize]
    }

    /// It takes the owner to another town.
    pub fn is_journey(self) -> bool {
        matches!(self, Self::Flight | Self::Train | Self::Bus | Self::Boat)
    }
}

/// One leg or stay. A text that the mail does not give is empty.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Booking {
    /// A cancellation need not say.
    pub kind: Option<BookingKind>,
    /// The reservation's, which its legs share.
    pub number: String,
    /// Of its event, if it came as a calendar attachment.
    pub uid: String,
    /// Grows with each change: an event's sequence number, or the Unix time of the change.
    pub revision: Option<i64>,
    pub is_cancelled: bool,
    /// Of the flight, train, hotel, restaurant or event.
    pub name: String,
    pub origin: Stop,
    /// For what stays in one place, that place.
    pub destination: Stop,
    pub start: Option<LocalTime>,
    pub end: Option<LocalTime>,
    /// Such as `seat` and `gate`. The keys are our own words.
    pub details: BTreeMap<String, String>,
    pub by_model: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stop {
    pub name: String,
    /// An airport's or a station's.
    pub code: String,
    pub city: String,
}

impl Stop {
    pub fn label(&self) -> &str {
        [&self.name, &self.city].into_iter().find(|known| !known.is_empty()).unwrap_or(&self.code)
    }
}

/// As the clocks have it where it happens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct LocalTime {
    pub date: Date,
    pub time: Option<Time>,
    /// Seconds east of UTC. Without it, the owner's zone is meant.
    pub offset: Option<i32>,
}

impl LocalTime {
    fn zone(&self, owners: &TimeZone) -> TimeZone {
        let offset = self.offset.and_then(|seconds| Offset::from_seconds(seconds).ok());
        offset.map_or_else(|| owners.clone(), TimeZone::fixed)
    }

    /// `whole_day` stands in for a time that is not known.
    pub fn instant(&self, owners: &TimeZone, whole_day: Time) -> Timestamp {
        let wall = self.date.to_datetime(self.time.unwrap_or(whole_day));
        self.zone(owners).to_timestamp(wall).unwrap_or_default()
    }

    /// RFC 3339 with the offset of the place, or only the date.
    pub fn stamp(&self, owners: &TimeZone) -> String {
        let Some(time) = self.time else { return self.date.to_string() };
        let instant = self.instant(owners, time);
        instant.display_with_offset(self.zone(owners).to_offset(instant)).to_string()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Purchase {
    pub vendor: String,
    /// Of the order or the invoice, or empty.
    pub number: String,
    /// Without one, it is that of the mail.
    pub date: Option<Date>,
    /// Below zero for a refund.
    pub total: Option<Money>,
    /// One of our own words.
    pub category: String,
    pub is_cancelled: bool,
    /// Its PDFs, from the folder of receipts.
    pub files: Vec<String>,
    pub by_model: bool,
}

/// A booking or a purchase, and the mail that says so.
#[derive(Debug, Clone, PartialEq)]
pub struct Claim<T> {
    pub about: T,
    pub mail: Id,
    /// A bare address.
    pub from: String,
    pub is_forged: bool,
    pub time: Timestamp,
    pub known_at: Timestamp,
    pub label: Label,
}
