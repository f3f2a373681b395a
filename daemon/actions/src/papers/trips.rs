//! The legs and stays that mail has confirmed, by trip.

use std::collections::BTreeMap;

use jiff::ToSpan;
use matins_attention::Scene;
use matins_bookings::{Dispute, Leg, itineraries};
use matins_domain::{Booking, BookingKind, Id, Mention, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, Effect};

/// So far back lie the first legs of a trip that is under way.
const DAYS_BACK: i64 = 60;
/// The latest ones.
const MOST_FOR_A_MODEL: usize = 30;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedLeg {
    pub kind: BookingKind,
    /// Of the reservation.
    pub number: Option<String>,
    pub title: String,
    /// With the offset of its own place, or only a date.
    pub start: Option<String>,
    pub end: Option<String>,
    /// The mails about it, oldest first.
    pub sources: Vec<Id>,
    /// `confirmed` or `cancelled`.
    pub status: &'static str,
    /// The name of its trip.
    pub trip: String,
    /// Which legs of this list are of one trip. They follow one another.
    pub trip_number: usize,
    /// Of the flight, train, hotel, restaurant or event.
    pub name: String,
    pub origin: Option<String>,
    pub destination: Option<String>,
    pub details: BTreeMap<String, String>,
    /// Who confirmed it.
    pub from: String,
    pub disputes: Vec<Disagreement>,
    /// A model read it, and not code.
    pub by_model: bool,
    /// As the brief has it.
    pub line: String,
}

/// What another sender says about a leg. It has changed nothing.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Disagreement {
    pub source: Id,
    pub from: String,
    pub status: &'static str,
    pub start: Option<String>,
}

/// Booked flights, trains, hotels, tables and tickets, each in the time of its own place.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trips {
    /// Past and cancelled ones too
    pub all: bool,
}

impl Action for Trips {
    const NAME: &str = "trips";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<ListedLeg>;

    fn run(self, cleared: &Cleared) -> Result<Vec<ListedLeg>> {
        let scene = cleared.app.scene()?;
        let (now, zone) = (scene.moment.now, &scene.moment.zone);
        let mut legs =
            scene.legs((!self.all).then(|| scene.moment.today().saturating_sub(DAYS_BACK.days())))?;
        // A trip's name must not give away a leg that the caller may not see.
        legs.retain(|leg| cleared.shows(&scene, &leg.label));
        let is_wanted = |leg: &&Leg| self.all || (!leg.booking.is_cancelled && leg.ends(zone) >= Some(now));
        let mut listed = Vec::new();
        for trip in itineraries(legs, zone) {
            let number = listed.last().map_or(1, |(last, _): &(ListedLeg, _)| last.trip_number + 1);
            let entry = |leg: &Leg| (list(&scene, leg, &trip.name, number), leg.label.clone());
            listed.extend(trip.legs.iter().filter(is_wanted).map(entry));
        }
        if cleared.mandate().is_some() {
            let surplus = listed.len().saturating_sub(MOST_FOR_A_MODEL);
            if self.all { drop(listed.drain(..surplus)) } else { listed.truncate(MOST_FOR_A_MODEL) }
        }
        for (leg, label) in listed.iter().take(MOST_FOR_A_MODEL) {
            leg.sources
                .last()
                .inspect(|id| cleared.names(Mention::new(**id, "mail", &leg.line, label.clone())));
        }
        Ok(listed.into_iter().map(|(leg, _)| leg).collect())
    }
}

fn status(booking: &Booking) -> &'static str {
    if booking.is_cancelled { "cancelled" } else { "confirmed" }
}

fn list(scene: &Scene, leg: &Leg, trip: &str, trip_number: usize) -> ListedLeg {
    let (booking, zone) = (&leg.booking, &scene.moment.zone);
    let if_any = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let disagreement = |Dispute { mail, from, booking }: &Dispute| Disagreement {
        source: *mail,
        from: from.clone(),
        status: status(booking),
        start: booking.start.map(|time| time.stamp(zone)),
    };
    let mark = booking.is_cancelled.then(|| format!(" ({})", scene.phrases.get("booking_cancelled")));
    ListedLeg {
        kind: booking.kind.unwrap_or(BookingKind::Ticket),
        number: if_any(&booking.number),
        title: leg.title() + &mark.unwrap_or_default(),
        start: booking.start.map(|time| time.stamp(zone)),
        end: booking.end.map(|time| time.stamp(zone)),
        sources: leg.sources.clone(),
        status: status(booking),
        trip: trip.to_owned(),
        trip_number,
        name: booking.name.clone(),
        origin: if_any(booking.origin.label()),
        destination: if_any(booking.destination.label()),
        details: booking.details.clone(),
        from: leg.from.clone(),
        disputes: leg.disputes.iter().map(disagreement).collect(),
        by_model: booking.by_model,
        line: scene.leg_line(leg),
    }
}
