//! Railways put a whole journey into one event, and list its trains in the description.

use jiff::ToSpan;
use jiff::civil::Time;
use matins_domain::text::one_line;
use matins_domain::{Booking, BookingKind, LocalTime, Stop};

use super::route;
use crate::time::{self, Written};
use crate::words::Folded;
use crate::{MOST_BOOKINGS, place};

/// A line such as "ab 10:26 Frankfurt(Main)Hbf - Gleis 19 (ICE 16)".
struct Call<'a> {
    word: &'a str,
    time: Time,
    stop: Stop,
    platform: Option<String>,
    service: Option<String>,
}

struct Ride {
    name: String,
    platform: Option<String>,
    stops: (Stop, Stop),
    times: [Time; 2],
}

/// Empty unless the description is a timetable. `start` and `end` are the event's.
pub fn legs(description: &str, start: Written, end: Option<Written>) -> Vec<Booking> {
    let lines: Vec<&str> = description.lines().collect();
    let ride = |at: usize| in_two_lines(lines[at.saturating_sub(1)], lines[at], lines.get(at + 1)?);
    let rides = (0..lines.len()).filter_map(|at| ride(at).or_else(|| in_one_line(lines[at])));
    let rides: Vec<Ride> = rides.take(MOST_BOOKINGS).collect();
    // An agenda has times too, but no trains.
    let is_rail = |ride: &Ride| !ride.name.is_empty() || !ride.stops.0.code.is_empty();
    let Some(first) = rides.first().filter(|_| rides.iter().any(is_rail)) else { return Vec::new() };
    let mut latest = on_the_clock(start, first.times[0], &first.stops.0);
    let mut next = |time: Time| {
        // Clocks go back by an hour or two at a border, and by more at midnight.
        if latest.time.is_some_and(|latest| latest.duration_since(time).as_hours() >= 3) {
            latest.date = latest.date.saturating_add(1.day());
        }
        latest.time = Some(time);
        Some(latest)
    };
    let leg = |Ride { name, platform, stops: (origin, destination), times }| Booking {
        kind: Some(if name.to_lowercase().starts_with("bus") {
            BookingKind::Bus
        } else {
            BookingKind::Train
        }),
        start: next(times[0]),
        end: next(times[1]),
        details: platform.map(|platform| ("platform".to_owned(), platform)).into_iter().collect(),
        name,
        origin,
        destination,
        ..Booking::default()
    };
    let mut legs: Vec<Booking> = rides.into_iter().map(leg).collect();
    if let Some((Booking { end: Some(arrival), destination, .. }, end)) = legs.last_mut().zip(end) {
        arrival.offset =
            on_the_clock(end, arrival.time.unwrap_or_default(), destination).offset.or(arrival.offset);
    }
    legs
}

/// An event's start or end, given what the station's clock then reads.
fn on_the_clock(event: Written, time: Time, stop: &Stop) -> LocalTime {
    const DAY: i64 = 86_400;
    let (Some(own), Some(offset)) = (event.local.time, event.local.offset) else {
        let local = LocalTime { time: Some(time), ..event.local };
        return Written { local, is_utc: false }.placed(place::zone_of(stop, false, &[]).as_ref());
    };
    let ahead = (time.duration_since(own).as_secs() + DAY / 2).rem_euclid(DAY) - DAY / 2;
    let date = event.local.date.to_datetime(own).saturating_add(ahead.seconds()).date();
    // Any other difference is no zone's: the event begins with a walk to the station, say.
    let is_zone = event.is_utc && ahead % 1800 == 0;
    LocalTime { date, time: Some(time), offset: Some(offset + if is_zone { ahead as i32 } else { 0 }) }
}

fn in_two_lines(heading: &str, departure: &str, arrival: &str) -> Option<Ride> {
    let (from, to) = (call(departure)?, call(arrival)?);
    (Folded::of(from.word).is("departs") && from.word != to.word).then(|| Ride {
        name: from.service.or_else(|| route::service_in(heading)).unwrap_or_default(),
        platform: from.platform,
        stops: (from.stop, to.stop),
        times: [from.time, to.time],
    })
}

/// "A (GLC) to B (EUS), dep 12:40, arr 17:12".
fn in_one_line(line: &str) -> Option<Ride> {
    let (stops, times) = line.split_once(" dep ")?;
    let times = [time::clock(times)?.0, time::clock(times.split_once(" arr ")?.1)?.0];
    Some(Ride { name: String::new(), platform: None, stops: route::in_line(stops)?, times })
}

fn call(line: &str) -> Option<Call<'_>> {
    let (word, rest) = line.split_at(time::start_of_clock(line)?);
    let word = word.trim_matches(|c: char| !c.is_alphanumeric());
    let (time, rest) = time::clock(rest).filter(|_| !word.is_empty() && !word.contains(' '))?;
    let rest = rest.trim_start_matches([' ', '|']);
    let bracketed = rest.rsplit_once(" (").and_then(|(before, it)| Some((before, it.split_once(')')?.0)));
    let bracketed = bracketed.filter(|(_, service)| service.contains(|c: char| c.is_ascii_digit()));
    let rest = bracketed.map_or(rest, |(before, _)| before).split('|').next()?;
    let (name, platform) = [" - ", " ▷ "].iter().find_map(|mark| rest.split_once(mark)).unwrap_or((rest, ""));
    let platform = platform.trim().split_once(' ').map(|(_, number)| one_line(number, 20));
    let service = bracketed.map(|(_, service)| one_line(service, 40));
    Some(Call { word, time, stop: route::stop(name), platform, service })
        .filter(|call| !call.stop.name.is_empty())
}
