//! Puts a series' rules, dates and exceptions together.

use std::cell::LazyCell;
use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use matins_domain::series::{Event, Extent, Length, Occurrence, Series, Wall, Zone};
use matins_domain::{Slot, instant};

use crate::rule;
use crate::wall::{self, DAY};
use crate::zone::WallClock;

/// No wall clock is further than this from UTC.
const SLACK: i64 = DAY;
/// What one rule may give in one call, however long the window is.
const MAX_STARTS: usize = 100_000;

/// The occurrences that overlap `[from, to)`, by start, cancelled ones included. All-day and
/// floating ones are judged in the owner's zone, and one without length by its start.
pub fn expand(series: &Series, owner_zone: &TimeZone, from: Timestamp, to: Timestamp) -> Vec<Occurrence> {
    let near = from.as_second() - SLACK..to.as_second() + SLACK;
    let repeats = !series.rules.is_empty() || !series.overrides.is_empty() || series.dates.len() > 1;
    let slot_of = LazyCell::new(|| slots(series, owner_zone));
    let place = |event: &Event, original: Wall, start: Wall, length: Length| {
        if start >= near.end || start + seconds(length) < near.start {
            return None;
        }
        let (begins, ends) = WallClock::new(&event.zone, owner_zone).span(start, length);
        let (begins, ends) = (instant(begins), instant(ends));
        let overlaps = begins < to && (ends > from || begins >= from);
        let extent = match event.zone {
            _ if !overlaps => return None,
            Zone::AllDay => {
                Extent::AllDay { start: wall::to_date(start), end: wall::to_date(start + seconds(length)) }
            }
            _ => Extent::Timed { start: begins, end: ends },
        };
        Some((begins, occurrence(series, event, extent, repeats.then(|| slot_of(original, event)))?))
    };
    let mut found = Vec::new();
    for Era { event, starts, shift } in eras(series) {
        let reach = near.start - shift - seconds(event.length)..near.end - shift;
        let ruled = by_rule(series, starts.start.max(reach.start)..starts.end.min(reach.end));
        let all = dates(series, &starts).chain(ruled.into_iter().map(|start| (start, None)));
        found.extend(all.filter_map(|(start, length)| {
            place(event, start, start + shift, length.unwrap_or(event.length))
        }));
    }
    found.sort_by_key(|(begins, _)| *begins);
    // Two rules can give the same start, and so can one rule in the hour that the clocks skip.
    found.dedup();
    let overrides = series.overrides.iter().map(|exception| (&exception.event, exception.replaces));
    found.extend(overrides.filter_map(|(event, replaces)| place(event, replaces, event.start, event.length)));
    found.sort_by_key(|(begins, _)| *begins);
    found.into_iter().map(|(_, occurrence)| occurrence).collect()
}

/// The start, on the master's clock, of the occurrence with this slot.
pub fn original_start(series: &Series, owner_zone: &TimeZone, slot: Slot) -> Option<Wall> {
    let near = match slot {
        Slot::At(time) => time.as_second() - SLACK..time.as_second() + SLACK,
        Slot::On(date) => wall::of(date)..wall::of(date) + DAY,
    };
    let regular = dates(series, &near).map(|(start, _)| start).chain(by_rule(series, near.clone()));
    let regular = regular.filter_map(|start| Some((start, series.master.as_ref()?)));
    let overrides = series.overrides.iter().map(|exception| (exception.replaces, &exception.event));
    let slot_of = slots(series, owner_zone);
    overrides.chain(regular).find(|(start, event)| slot_of(*start, event) == slot).map(|(start, _)| start)
}

/// From an original start to its slot. Without a master, original starts are in UTC.
fn slots<'a>(series: &'a Series, owner_zone: &TimeZone) -> impl Fn(Wall, &Event) -> Slot + use<'a> {
    let master = series.master.as_ref();
    let clock = master.map_or(WallClock::Fixed(0), |master| WallClock::new(&master.zone, owner_zone));
    move |start, event| match master.unwrap_or(event).zone {
        Zone::AllDay => Slot::On(wall::to_date(start)),
        _ => Slot::At(instant(clock.unix_time(start))),
    }
}

/// The values for [`Series::earliest`] and [`Series::latest`].
pub fn bounds(series: &Series) -> (Timestamp, Option<Timestamp>) {
    let events = series.overrides.iter().map(|exception| &exception.event).chain(&series.master);
    let mut spans: Vec<(Wall, Length)> = events.map(|event| (event.start, event.length)).collect();
    for Era { event, starts, shift } in eras(series) {
        let last_by_rule = series.rules.iter().filter_map(|rule| Some((rule.last?, None)));
        let marks = dates(series, &starts).chain(last_by_rule);
        spans.extend(marks.map(|(start, length)| (start + shift, length.unwrap_or(event.length))));
    }
    let earliest = spans.iter().map(|(start, _)| start - SLACK).min().unwrap_or_default();
    let latest = spans.iter().map(|(start, length)| start + seconds(*length) + SLACK).max();
    let ends = series.rules.iter().all(|rule| rule.last.is_some());
    (instant(earliest), ends.then(|| instant(latest.unwrap_or_default())))
}

/// The part of a series that follows the master, or one override for "this and future" occurrences.
struct Era<'a> {
    event: &'a Event,
    /// The original starts that belong to it.
    starts: Range<Wall>,
    shift: i64,
}

fn eras(series: &Series) -> Vec<Era<'_>> {
    let Some(master) = &series.master else { return Vec::new() };
    let mut eras = Vec::new();
    let mut current = Era { event: master, starts: Wall::MIN..Wall::MAX, shift: 0 };
    for exception in series.overrides.iter().filter(|exception| exception.onward) {
        let (event, border) = (&exception.event, exception.replaces);
        eras.push(Era { starts: current.starts.start..border, ..current });
        current = Era { event, starts: border..Wall::MAX, shift: event.start - border };
    }
    eras.push(current);
    eras
}

fn dates(series: &Series, within: &Range<Wall>) -> impl Iterator<Item = (Wall, Option<Length>)> {
    let listed = series.dates.iter().copied();
    listed.filter(|(start, _)| within.contains(start) && stands(series, *start))
}

/// What the rules add to the listed dates.
fn by_rule(series: &Series, within: Range<Wall>) -> Vec<Wall> {
    let Some(master) = &series.master else { return Vec::new() };
    let is_listed = |start: &Wall| series.dates.binary_search_by_key(start, |(date, _)| *date).is_ok();
    let starts = |rule| rule::starts(rule, master.start, within.clone()).take(MAX_STARTS);
    let all = series.rules.iter().flat_map(starts);
    all.filter(|start| !is_listed(start) && stands(series, *start)).collect()
}

/// Neither deleted nor replaced.
fn stands(series: &Series, start: Wall) -> bool {
    let first = series.master.as_ref().map_or(start, |master| master.start);
    series.skipped.binary_search(&start).is_err()
        && series.overrides.binary_search_by_key(&start, |exception| exception.replaces).is_err()
        && !series.skipping_rules.iter().any(|rule| rule::gives(rule, first, start))
}

fn seconds(length: Length) -> i64 {
    length.on_the_clock + length.elapsed
}

fn occurrence(series: &Series, event: &Event, extent: Extent, slot: Option<Slot>) -> Option<Occurrence> {
    let particulars = series.particulars.get(event.particulars)?.clone();
    Some(Occurrence {
        title: particulars.title,
        extent,
        location: particulars.location,
        link: particulars.link,
        organizer: particulars.organizer,
        attendees: particulars.attendees,
        cancelled: particulars.cancelled,
        busy: !particulars.free,
        recurring: slot.is_some(),
        slot,
        particulars: event.particulars,
    })
}
