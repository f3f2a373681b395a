//! Bookings in iCalendar attachments. Most attached events are meetings, so one must show that it is not.

mod route;
mod timetable;

use jiff::ToSpan;
use matins_domain::BookingKind::{self, Boat, Bus, Car, Flight, Hotel, Restaurant, Ticket, Train};
use matins_domain::series::Zone;
use matins_domain::text::{head, one_line};
use matins_domain::{Booking, LocalTime, Stop};
use matins_ical::lines::{self, Component};
use matins_ical::value;
use matins_ical::zones::{self, Moment, Zones};
use matins_recurrence::wall;

pub use self::route::stop;
use crate::markup::{self, json};
use crate::time::Written;
use crate::words::{Folded, number_after};
use crate::{Cover, LONGEST, MOST_BOOKINGS, place};

const MAX_BYTES: usize = 1 << 20;
const LONGEST_DESCRIPTION: usize = 16 << 10;
/// RFC 9073 §6.6, and what Apple and KDE write.
const STRUCTURED: [&str; 3] = ["STRUCTURED-DATA", "X-APPLE-STRUCTURED-DATA", "X-KDE-KITINERARY-RESERVATION"];

pub fn read(cover: Cover, ics: &[u8]) -> Vec<Booking> {
    let text = if ics.len() <= MAX_BYTES { lines::unfold(ics) } else { String::new() };
    let mut bookings = Vec::new();
    for calendar in &lines::calendars(&text).unwrap_or_default() {
        let (zones, method) =
            (Zones::of(calendar), calendar.text("METHOD").unwrap_or_default().to_uppercase());
        let events =
            calendar.children.iter().filter(|child| child.is("VEVENT") && child.get("RRULE").is_none());
        for component in events.take(MOST_BOOKINGS) {
            if ["", "PUBLISH", "REQUEST", "CANCEL"].contains(&method.as_str()) {
                let description = component.text("DESCRIPTION").unwrap_or_default();
                let event = Event {
                    summary: one_line(&component.text("SUMMARY").unwrap_or_default(), LONGEST),
                    description: head(&description, LONGEST_DESCRIPTION),
                    is_invitation: !["", "PUBLISH"].contains(&method.as_str()),
                    is_cancelled: method == "CANCEL" || component.says("STATUS", "CANCELLED"),
                    component,
                    zones: &zones,
                    cover,
                };
                bookings.extend(event.bookings());
            }
        }
    }
    bookings
}

struct Event<'a> {
    component: &'a Component<'a>,
    zones: &'a Zones<'a>,
    cover: Cover<'a>,
    summary: String,
    description: &'a str,
    is_invitation: bool,
    is_cancelled: bool,
}

impl Event<'_> {
    fn bookings(&self) -> Vec<Booking> {
        let embedded = STRUCTURED.iter().filter_map(|name| self.component.text(name));
        let things: Vec<_> = embedded.flat_map(|text| json::things(&text)).collect();
        let mut legs = markup::of_things(self.cover, &things, &[]).bookings;
        let (start, end) = self.times();
        let reference = self.reference();
        if legs.is_empty() {
            legs.extend(start.into_iter().flat_map(|start| timetable::legs(self.description, start, end)));
        }
        if legs.is_empty() {
            legs.extend(start.and_then(|start| self.single(start, end, reference.is_some())));
        }
        // Its UID may be all that ties it to what was booked.
        if legs.is_empty() && self.is_cancelled {
            legs.push(Booking::default());
        }
        let number =
            reference.or_else(|| (!legs.is_empty()).then(|| number_after("reference", self.cover))?);
        for leg in &mut legs {
            if leg.number.is_empty() && leg.kind.is_some() {
                leg.number = number.clone().unwrap_or_default();
            }
            leg.uid = one_line(&self.component.text("UID").unwrap_or_default(), LONGEST);
            leg.revision = self.component.text("SEQUENCE").and_then(|number| number.parse().ok());
            leg.is_cancelled |= self.is_cancelled;
        }
        legs.retain(|leg| leg.kind.is_some() || !leg.uid.is_empty());
        legs
    }

    fn reference(&self) -> Option<String> {
        let own = Cover { subject: &self.summary, text: self.description, ..self.cover };
        let hashed = self.summary.strip_prefix('#').and_then(|rest| rest.split([':', ' ']).next());
        number_after("reference", own).or_else(|| hashed.filter(|it| it.len() > 5).map(str::to_owned))
    }

    fn times(&self) -> (Option<Written>, Option<Written>) {
        let moment = |name| self.zones.first(self.component, name).ok().flatten();
        let by_length = || {
            let (start, length) =
                (moment("DTSTART")?, value::duration(self.component.get("DURATION")?.value).ok()?);
            Some(Moment { time: start.time + length.on_the_clock + length.elapsed, ..start })
        };
        (moment("DTSTART").and_then(written), moment("DTEND").or_else(by_length).and_then(written))
    }

    fn single(&self, start: Written, end: Option<Written>, has_reference: bool) -> Option<Booking> {
        let (route, service) =
            (route::of(&self.summary, self.description), route::service(&self.summary, self.description));
        let kind = self.kind(route.as_ref(), service.is_some());
        let is_journey = kind.is_journey() && route.is_some();
        let is_booked = match (self.is_invitation, self.cover.speaks_of_a_booking()) {
            (true, is_said) => {
                (is_journey && service.is_some()) || (has_reference && (is_said || kind != Ticket))
            }
            (false, is_said) => is_said || is_journey || has_reference,
        };
        if !is_booked {
            return None;
        }
        let venue = one_line(&self.component.text("LOCATION").unwrap_or_default(), LONGEST);
        let (origin, destination) = route
            .filter(|_| is_journey)
            .unwrap_or_else(|| (Stop::default(), Stop { name: venue, ..Stop::default() }));
        let zone = |stop: &Stop| match is_journey {
            true => place::zone_of(stop, kind == Flight, &[]),
            false => place::zone_of(
                &Stop::default(),
                false,
                &stop.name.split([',', ')']).skip(1).map(str::trim).collect::<Vec<_>>(),
            ),
        };
        let far_zone = zone(&destination);
        let near_zone = if is_journey { zone(&origin) } else { far_zone.clone() };
        let mut end =
            end.map(|end| end.placed(far_zone.as_ref().or(near_zone.as_ref().filter(|_| kind != Flight))));
        // The end of a whole-day event is the day after its last, which for a hotel is that of leaving.
        if let Some(end) = end.as_mut().filter(|end| end.time.is_none() && kind != Hotel) {
            end.date = end.date.saturating_sub(1.day()).max(start.local.date);
        }
        Some(Booking {
            kind: Some(kind),
            name: if is_journey { service.unwrap_or_default() } else { self.summary.clone() },
            start: Some(start.placed(near_zone.as_ref())),
            details: route::labelled(self.description, "seat")
                .map(|seat| ("seat".to_owned(), seat))
                .into_iter()
                .collect(),
            end,
            origin,
            destination,
            ..Booking::default()
        })
    }

    fn kind(&self, route: Option<&(Stop, Stop)>, has_service: bool) -> BookingKind {
        let named_in = |text: &str| {
            let text = Folded::of(text);
            let is_plausible = |kind: &BookingKind| !kind.is_journey() || route.is_some() || has_service;
            [Flight, Train, Boat, Bus, Car, Hotel, Restaurant]
                .into_iter()
                .filter(is_plausible)
                .find(|kind| text.has(kind.name()))
        };
        let is_airport = |stop: &Stop| place::zone_of_airport(&stop.code).is_some();
        let by_airports = route.filter(|(from, to)| has_service && is_airport(from) && is_airport(to));
        (named_in(&self.summary).or(by_airports.map(|_| Flight)).or_else(|| named_in(self.cover.subject)))
            .or_else(|| route.and_then(|_| named_in(self.description)).filter(|kind| kind.is_journey()))
            .unwrap_or(Ticket)
    }
}

fn written(moment: Moment) -> Option<Written> {
    let wall = Some(wall::to_datetime(moment.time)).filter(|wall| (1970..2200).contains(&wall.year()))?;
    let offset = zones::is_anchored(&moment.zone).then(|| (moment.time - moment.unix_time()) as i32);
    let time = (moment.zone != Zone::AllDay).then(|| wall.time());
    Some(Written { local: LocalTime { date: wall.date(), time, offset }, is_utc: moment.zone == zones::UTC })
}
