//! From what all mails say to the legs that stand, and from those to trips.

mod grouping;
mod updates;

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::tz::TimeZone;
use matins_domain::{Booking, BookingKind, Id, Label};

pub use self::grouping::{Itinerary, itineraries};
pub use self::updates::legs;

#[derive(Debug, Clone, PartialEq)]
pub struct Leg {
    /// As it stands now.
    pub booking: Booking,
    /// The mails that made it so, oldest first.
    pub sources: Vec<Id>,
    /// The sender of the first.
    pub from: String,
    pub disputes: Vec<Dispute>,
    pub label: Label,
}

/// What someone says about a leg who did not confirm it, and so cannot change it.
#[derive(Debug, Clone, PartialEq)]
pub struct Dispute {
    pub mail: Id,
    pub from: String,
    pub booking: Booking,
}

impl Leg {
    /// "UA 110 San Francisco → New York", or the name of a hotel, a restaurant or an event.
    pub fn title(&self) -> String {
        let Booking { name, origin, destination, kind, number, .. } = &self.booking;
        let stays = matches!(kind, Some(BookingKind::Hotel | BookingKind::Restaurant | BookingKind::Ticket));
        let route = match (origin.label(), destination.label()) {
            _ if stays && !name.is_empty() => String::new(),
            (only, "") | ("", only) => only.to_owned(),
            (from, to) if from == to => from.to_owned(),
            (from, to) => format!("{from} → {to}"),
        };
        let title = format!("{name} {route}").trim().to_owned();
        if title.is_empty() { number.clone() } else { title }
    }

    /// A hotel with only a day is reached after that day's journeys.
    pub fn begins(&self, zone: &TimeZone) -> Option<Timestamp> {
        let whole_day = if self.booking.kind == Some(BookingKind::Hotel) { Time::MAX } else { Time::MIN };
        self.booking.start.map(|start| start.instant(zone, whole_day))
    }

    pub fn ends(&self, zone: &TimeZone) -> Option<Timestamp> {
        [self.booking.start, self.booking.end]
            .iter()
            .flatten()
            .map(|time| time.instant(zone, Time::MAX))
            .max()
    }
}
