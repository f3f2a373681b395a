//! A trip lasts from leaving a town until coming back to it.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use matins_domain::{BookingKind, Stop, days};

use super::Leg;
use crate::place::{is_same, is_same_town, town};

/// What begins this soon after a trip's end is part of it.
const CONNECTION: SignedDuration = SignedDuration::from_hours(36);
/// How far ahead the way home is looked for.
const LONGEST_ABSENCE: SignedDuration = days(45);

#[derive(Debug, Clone, PartialEq)]
pub struct Itinerary {
    /// Where most of it is spent. A table or a ticket outside any trip has its own title.
    pub name: String,
    /// Never empty, and in order.
    pub legs: Vec<Leg>,
}

/// `legs` are in the order in which they begin, and so are the trips.
pub fn itineraries(legs: Vec<Leg>, zone: &TimeZone) -> Vec<Itinerary> {
    let span = |leg: &Leg| leg.begins(zone).zip(leg.ends(zone));
    let shapes_a_trip = |leg: &Leg| {
        let is_travel =
            is_journey(leg) || matches!(leg.booking.kind, Some(BookingKind::Hotel | BookingKind::Car));
        is_travel && !leg.booking.is_cancelled && leg.booking.start.is_some()
    };
    let (travel, others): (Vec<Leg>, Vec<Leg>) = legs.into_iter().partition(shapes_a_trip);
    let (mut trips, mut spans, mut rest) = (Vec::new(), Vec::new(), &travel[..]);
    while !rest.is_empty() {
        let legs;
        (legs, rest) = rest.split_at(length_of_trip(rest, zone));
        spans.push((legs[0].begins(zone).unwrap_or_default(), end_of(legs, zone)));
        trips.push(Itinerary { name: name(legs, zone), legs: legs.to_vec() });
    }
    for leg in others {
        let is_during = |(from, to): &(Timestamp, Timestamp)| {
            span(&leg).is_some_and(|(begins, ends)| *from <= ends && begins <= *to)
        };
        match spans.iter().position(is_during) {
            Some(at) => trips[at].legs.push(leg),
            None => trips.push(Itinerary { name: leg.title(), legs: vec![leg] }),
        }
    }
    trips.iter_mut().for_each(|trip| trip.legs.sort_by_cached_key(|leg| leg.begins(zone)));
    trips.sort_by_cached_key(|trip| trip.legs[0].begins(zone));
    trips
}

fn is_journey(leg: &Leg) -> bool {
    leg.booking.kind.is_some_and(BookingKind::is_journey)
}

fn end_of(legs: &[Leg], zone: &TimeZone) -> Timestamp {
    legs.iter().filter_map(|leg| leg.ends(zone)).max().unwrap_or_default()
}

/// How many of these belong with the first.
fn length_of_trip(legs: &[Leg], zone: &TimeZone) -> usize {
    let home = Some(&legs[0]).filter(|first| is_journey(first)).map(|first| &first.booking.origin);
    let is_home =
        |leg: &Leg, stop: &Stop| is_journey(leg) && home.is_some_and(|home| is_same_town(home, stop));
    let mut length = 1;
    while length == 1 || !is_home(&legs[length - 1], &legs[length - 1].booking.destination) {
        let (trip, later) = legs.split_at(length);
        let end = end_of(trip, zone);
        let gap = |leg: &Leg| leg.begins(zone).unwrap_or(end).duration_since(end);
        let is_tied = |leg: &Leg| {
            gap(leg) <= CONNECTION
                || is_home(leg, &leg.booking.destination)
                || trip.iter().any(|known| is_same(&known.booking.number, &leg.booking.number))
        };
        // Whoever sets out from home again has come back some other way.
        let is_away = |leg: &&Leg| {
            let sets_out = is_home(leg, &leg.booking.origin) && gap(leg) > CONNECTION;
            gap(leg) <= LONGEST_ABSENCE && !sets_out
        };
        let Some(at) = later.iter().take_while(is_away).position(is_tied) else { break };
        length += at + 1;
    }
    length
}

fn name(legs: &[Leg], zone: &TimeZone) -> String {
    let journeys: Vec<&Leg> = legs.iter().filter(|leg| is_journey(leg)).collect();
    let hotel = legs
        .iter()
        .filter(|leg| !is_journey(leg))
        .map(|leg| &leg.booking.destination.city)
        .find(|it| !it.is_empty());
    let is_round = journeys.len() > 1
        && is_same_town(&journeys[0].booking.origin, &journeys[journeys.len() - 1].booking.destination);
    let stay = |pair: &&[&Leg]| {
        pair[1].begins(zone).zip(pair[0].ends(zone)).map(|(to, from)| to.duration_since(from))
    };
    let longest =
        journeys.windows(2).max_by_key(stay).filter(|pair| is_round || stay(pair) > Some(CONNECTION));
    let reached =
        longest.map(|pair| pair[0]).or(journeys.last().copied()).map(|leg| &leg.booking.destination);
    let reached = reached.map(|stop| if stop.city.is_empty() { stop.label().to_owned() } else { town(stop) });
    hotel.cloned().or(reached).filter(|name| !name.is_empty()).unwrap_or_else(|| legs[0].title())
}
