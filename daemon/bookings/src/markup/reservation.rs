//! From a schema.org reservation to a booking.

use jiff::tz::TimeZone;
use matins_domain::BookingKind::{self, Boat, Bus, Car, Flight, Hotel, Restaurant, Taxi, Ticket, Train};
use matins_domain::{Booking, Stop};

use super::Graph;
use super::thing::{Thing, Value};
use crate::time::{self, Order, Written};
use crate::{MOST_BOOKINGS, place};

/// The type of the reservation, and those of what it is for.
#[rustfmt::skip]
const KINDS: [(BookingKind, &str, &str); 9] = [
    (Flight, "flightreservation", "flight"),
    (Train, "trainreservation", "traintrip"),
    (Bus, "busreservation", "bustrip"),
    (Boat, "boatreservation ferryreservation", "boattrip"),
    (Taxi, "taxireservation", "taxi taxiservice"),
    (Car, "rentalcarreservation carrentalreservation", "rentalcar car"),
    (Hotel, "lodgingreservation hotelreservation",
     "lodgingbusiness hotel hostel motel resort bedandbreakfast campground vacationrental hotelroom apartment"),
    (Restaurant, "foodestablishmentreservation restaurantreservation", "foodestablishment restaurant barorpub cafeorcoffeeshop"),
    (Ticket, "eventreservation ticketreservation", "festival hackathon courseinstance eventseries"),
];
const ORIGIN: &str =
    "departureairport departurestation departurebusstop departureboatterminal pickuplocation departurestop";
const DESTINATION: &str =
    "arrivalairport arrivalstation arrivalbusstop arrivalboatterminal dropofflocation arrivalstop";
const START: &str = "departuretime checkintime checkindate pickuptime starttime startdate departuredate \
                     departureday boardingtime doortime";
const END: &str = "arrivaltime checkouttime checkoutdate dropofftime endtime enddate arrivaldate";
const CARRIER: &str = "airline provider buscompany traincompany rentalcompany carrier operatedby";
const DETAILS: [(&str, &str); 7] = [
    ("terminal", "departureterminal"),
    ("gate", "departuregate"),
    ("platform", "departureplatform"),
    ("coach", "seatsection"),
    ("seat", "airplaneseat seatnumber"),
    ("party", "partysize"),
    ("room", "lodgingunitdescription"),
];

/// One leg of one. Properties are looked for all through it, since a lost end tag puts them anywhere.
pub struct Reservation<'a> {
    graph: &'a Graph<'a>,
    /// What is reserved.
    subject: Option<&'a Thing>,
    /// The nearest first, and the package that it is part of last.
    things: Vec<&'a Thing>,
    pub kind: Option<BookingKind>,
}

fn is_reservation(thing: &Thing) -> bool {
    thing.types().any(|name| name.ends_with("reservation") || name == "reservationpackage")
}

fn kind_of_subject(thing: &Thing) -> Option<BookingKind> {
    let listed = KINDS.iter().find(|(.., subjects)| thing.is(subjects)).map(|(kind, ..)| *kind);
    listed.or_else(|| thing.types().any(|name| name.ends_with("event")).then_some(Ticket))
}

impl<'a> Reservation<'a> {
    pub(super) fn all_in(things: &'a [Thing], graph: &'a Graph<'a>) -> Vec<Self> {
        let mut found = Vec::new();
        things.iter().for_each(|thing| Self::collect(thing, None, graph, &mut found));
        found
    }

    fn collect(thing: &'a Thing, package: Option<&'a Thing>, graph: &'a Graph<'a>, found: &mut Vec<Self>) {
        let is_package = thing.things("subreservation").next().is_some()
            || (thing.is("reservationpackage") && thing.children().any(is_reservation));
        // Several passengers have the same leg each.
        if is_reservation(thing) && !is_package && found.len() < 4 * MOST_BOOKINGS {
            let named = thing.all("reservationfor").filter_map(|value| graph.thing(value));
            let mut subjects: Vec<_> = named.take(MOST_BOOKINGS).map(Some).collect();
            if subjects.is_empty() {
                subjects.push(thing.children().find(|child| kind_of_subject(child).is_some()));
            }
            found.extend(subjects.into_iter().map(|subject| Self::new(thing, subject, package, graph)));
        }
        let package = if is_package { Some(thing) } else { package };
        thing.children().for_each(|child| Self::collect(child, package, graph, found));
    }

    /// Flights, trains and events that stand by themselves.
    pub(super) fn bare_in(things: &'a [Thing], graph: &'a Graph<'a>) -> Vec<Self> {
        let is_subject = |thing: &Thing| kind_of_subject(thing).is_some();
        let outermost = |top: &'a Thing| match is_subject(top) {
            true => vec![top],
            false => top
                .within(is_subject)
                .into_iter()
                .flat_map(Thing::children)
                .filter(|it| is_subject(it))
                .collect(),
        };
        let all = things.iter().flat_map(outermost).map(|thing| Self::new(thing, Some(thing), None, graph));
        all.filter(|bare| bare.text(START).is_some()).take(MOST_BOOKINGS).collect()
    }

    fn new(
        own: &'a Thing,
        subject: Option<&'a Thing>,
        package: Option<&'a Thing>,
        graph: &'a Graph<'a>,
    ) -> Self {
        let is_another_leg = |thing: &Thing| subject.is_some() && kind_of_subject(thing).is_some();
        let mut things = vec![own];
        things.extend(subject.into_iter().flat_map(|subject| subject.within(is_reservation)));
        things.extend(own.within(|thing| is_reservation(thing) || is_another_leg(thing)));
        things.truncate(200);
        things.extend(package);
        let by_type = KINDS.iter().find(|(_, types, _)| own.is(types)).map(|(kind, ..)| *kind);
        Self { graph, subject, things, kind: by_type.or_else(|| subject.and_then(kind_of_subject)) }
    }

    fn values(&self, names: &'a str) -> impl Iterator<Item = &'a Value> {
        names.split_whitespace().flat_map(|name| self.things.iter().flat_map(move |thing| thing.all(name)))
    }

    pub fn text(&self, names: &'a str) -> Option<String> {
        self.values(names).find_map(|value| self.graph.text(value))
    }

    pub fn own(&self) -> &'a Thing {
        self.things[0]
    }

    pub fn package(&self) -> Option<&'a Thing> {
        self.things.last().copied().filter(|last| last.is("reservationpackage"))
    }

    pub fn number(&self) -> String {
        self.text("reservationnumber reservationid confirmationnumber").unwrap_or_default()
    }

    pub fn is_cancelled(&self) -> bool {
        self.things.iter().any(|thing| thing.is_in_state("reservationstatus eventstatus", &["cancel"]))
    }

    pub fn seller(&self) -> Option<String> {
        let place = self.subject.filter(|_| matches!(self.kind, Some(Hotel | Restaurant)));
        (self.text("broker bookingagent").or_else(|| self.text(CARRIER))).or_else(|| place?.text("name"))
    }

    /// `None` if it says nothing that could be shown or matched.
    pub fn booking(&self, order: Order) -> Option<Booking> {
        let (origin, zone) = self.stop(ORIGIN, None);
        let (destination, far_zone) = match self.kind {
            Some(Hotel | Restaurant | Ticket) => {
                self.stop("location", self.subject.filter(|_| self.kind != Some(Ticket)))
            }
            _ => self.stop(DESTINATION, None),
        };
        let is_journey = self.kind.is_some_and(BookingKind::is_journey);
        let start_zone = zone.as_ref().or(far_zone.as_ref().filter(|_| !is_journey));
        let end_zone = far_zone.as_ref().or(zone.as_ref().filter(|_| self.kind != Some(Flight)));
        let mut details: Vec<_> = DETAILS.iter().map(|(key, names)| (*key, self.text(names))).collect();
        let boarding = self.time("boardingtime", order).and_then(|time| time.placed(start_zone).time);
        details.push(("boarding", boarding.map(|time| time.strftime("%H:%M").to_string())));
        details.push(("address", self.text("streetaddress").filter(|_| !is_journey)));
        let modified = self.time("modifiedtime", order).map(|it| it.local);
        let booking = Booking {
            kind: self.kind,
            number: self.number(),
            revision: modified.map(|it| it.instant(&TimeZone::UTC, jiff::civil::Time::MIN).as_second()),
            is_cancelled: self.is_cancelled(),
            name: self.name().unwrap_or_default(),
            start: self.time(START, order).map(|time| time.placed(start_zone)),
            end: self.time(END, order).map(|time| time.placed(end_zone)),
            details: details.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect(),
            origin,
            destination,
            ..Booking::default()
        };
        (booking.start.is_some() || !booking.number.is_empty() || !booking.name.is_empty()).then_some(booking)
    }

    fn name(&self) -> Option<String> {
        let joined = |first: Option<String>, second: Option<String>| match (first, second) {
            (Some(first), Some(second)) if !second.starts_with(&first) => Some(format!("{first} {second}")),
            (first, second) => second.or(first),
        };
        let own =
            || self.subject.and_then(|it| it.text("name")).or_else(|| self.own().text("reservationfor name"));
        let service = match self.kind {
            Some(Flight) => {
                let number = self.text("flightnumber");
                let code = self.values(CARRIER).find_map(|value| self.graph.thing(value)?.text("iatacode"));
                let has_code = number.as_ref().is_some_and(|it| it.chars().take(2).any(char::is_alphabetic));
                joined(code.or_else(|| self.text(CARRIER)).filter(|_| !has_code), number)
            }
            Some(Train) => joined(self.text("trainname traincode"), self.text("trainnumber")),
            Some(Bus) => joined(self.text("busname").or_else(|| self.text(CARRIER)), self.text("busnumber")),
            Some(Car) => joined(self.text(CARRIER), own().or_else(|| self.text("model"))),
            _ => None,
        };
        service.or_else(own).or_else(|| self.text(CARRIER))
    }

    /// A hotel may give the day in one property and the hour in another.
    fn time(&self, names: &'a str, order: Order) -> Option<Written> {
        let texts: Vec<String> = self.values(names).take(8).filter_map(Value::text).collect();
        let mut written = texts.iter().find_map(|text| time::parse(text, order))?;
        let hour = || texts.iter().find_map(|text| Some(time::clock(text)?.0));
        written.local.time = written.local.time.or_else(hour);
        Some(written)
    }

    fn stop(&self, names: &'a str, itself: Option<&'a Thing>) -> (Stop, Option<TimeZone>) {
        let named = self.values(names).filter_map(|value| self.graph.thing(value));
        let thing = itself.into_iter().chain(named).next();
        let inner = thing.map(|thing| thing.within(is_reservation)).unwrap_or_default();
        let part = |names| inner.iter().find_map(|thing| thing.text(names)).unwrap_or_default();
        let name =
            thing.map_or_else(|| self.text(names), |thing| thing.text("name address")).unwrap_or_default();
        let is_code = name.len() == 3 && name.bytes().all(|byte| byte.is_ascii_uppercase());
        let code = thing.and_then(|it| it.text("iatacode")).or_else(|| is_code.then(|| name.clone()));
        let stop =
            Stop { name, code: code.unwrap_or_default().to_uppercase(), city: part("addresslocality") };
        // A hotel or a hall is not named after its town, as a station is.
        let is_station = self.kind.is_some_and(BookingKind::is_journey);
        let sought =
            if is_station { stop.clone() } else { Stop { city: stop.city.clone(), ..Stop::default() } };
        let regions = [part("addressregion"), part("addresscountry")];
        (stop, place::zone_of(&sought, self.kind == Some(Flight), &[&regions[0], &regions[1]]))
    }
}
