//! A new event, and the definition of the zone in which it repeats.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use matins_domain::series::Extent;
use matins_domain::{Alarm, NewEvent, days, shifted};
use matins_recurrence::{wall, zone};

use super::block::Block;
use super::style::{self, Style};
use crate::alarms;

/// The calendar repeats after 28 years, so a rule that fits these fits for good.
const YEARS_DEFINED: i64 = 28;

pub fn calendar(new: &NewEvent) -> Block {
    let (mut calendar, mut event) = (Block::calendar(), Block::new("VEVENT"));
    event.add_text("UID", &new.uid);
    style::stamp(&mut event);
    event.add("SEQUENCE:0");
    event.add_text("SUMMARY", &new.title);
    let mut own = None;
    if let (Extent::Timed { start, .. }, Some(_), Some(zone)) =
        (new.extent, &new.rule, zone::named(&new.zone))
    {
        calendar.children.push(definition(&new.zone, &zone, start));
        own = Some(Style::in_zone(&new.zone));
    }
    style::set_extent(&mut event, own, new.extent);
    new.rule.iter().for_each(|rule| event.set("RRULE", rule));
    new.location.iter().for_each(|location| event.add_text("LOCATION", location));
    new.notes.iter().for_each(|notes| event.add_text("DESCRIPTION", notes));
    if let Some(owner) = new.organizer.as_ref().filter(|_| !new.guests.is_empty()) {
        // RFC 6868.
        let name = owner.label().replace('^', "^^").replace('"', "^'");
        event.add(&format!("ORGANIZER;CN=\"{name}\":mailto:{}", owner.address));
        event.add(&format!("ATTENDEE;CN=\"{name}\";ROLE=CHAIR;PARTSTAT=ACCEPTED:mailto:{}", owner.address));
        for guest in &new.guests {
            event.add(&format!("ATTENDEE;PARTSTAT=NEEDS-ACTION;RSVP=TRUE:mailto:{guest}"));
        }
    }
    calendar.children.push(event);
    calendar
}

/// An event that takes up no time, and rings at its start.
pub fn alarm(alarm: &Alarm) -> String {
    let (mut calendar, mut event, mut ring) = (Block::calendar(), Block::new("VEVENT"), Block::new("VALARM"));
    event.add_text("UID", &alarms::mark(alarm));
    style::stamp(&mut event);
    event.add_text("SUMMARY", &alarm.title);
    event.add_text("DESCRIPTION", &alarms::description(alarm));
    style::set_extent(&mut event, None, Extent::Timed { start: alarm.at, end: alarms::end(alarm) });
    event.add("TRANSP:TRANSPARENT");
    ring.add("ACTION:DISPLAY");
    ring.add("TRIGGER:PT0S");
    ring.add_text("DESCRIPTION", &alarm.title);
    event.children.push(ring);
    calendar.children.push(event);
    calendar.text()
}

/// A VTIMEZONE that holds from a year before `start`.
fn definition(name: &str, zone: &TimeZone, start: Timestamp) -> Block {
    let (from, to) = (shifted(start, -days(366)), shifted(start, days(366 * YEARS_DEFINED)));
    let mut changes: BTreeMap<(bool, Offset, Offset), Vec<DateTime>> = BTreeMap::new();
    let mut before = zone.to_offset(from);
    for change in zone.following(from).take_while(|change| change.timestamp() < to) {
        let onsets = changes.entry((change.dst().is_dst(), before, change.offset())).or_default();
        onsets.push(before.to_datetime(change.timestamp()));
        before = change.offset();
    }
    if changes.values().flatten().all(|onset| *onset > zone.to_datetime(start)) {
        let offset = zone.to_offset(from);
        changes.entry((false, offset, offset)).or_default().insert(0, wall::to_datetime(0));
    }
    let mut definition = Block::new("VTIMEZONE");
    definition.set("TZID", name);
    for ((is_summer, before, after), onsets) in changes {
        let mut observance = Block::new(if is_summer { "DAYLIGHT" } else { "STANDARD" });
        observance.set("TZOFFSETFROM", &offset(before));
        observance.set("TZOFFSETTO", &offset(after));
        let rule = yearly_rule(&onsets);
        for (index, onset) in onsets.iter().enumerate().filter(|(index, _)| *index == 0 || rule.is_none()) {
            let name = if index == 0 { "DTSTART" } else { "RDATE" };
            observance.add(&format!("{name}:{}", style::local(wall::of(*onset))));
        }
        rule.iter().for_each(|rule| observance.set("RRULE", rule));
        definition.children.push(observance);
    }
    definition
}

/// Such as "the last Sunday of March", if that gives all the onsets and goes on.
fn yearly_rule(onsets: &[DateTime]) -> Option<String> {
    let first = onsets.first().filter(|_| onsets.len() as i64 >= YEARS_DEFINED)?;
    let fits = |nth: &i8| {
        onsets.iter().zip(first.year()..).all(|(onset, year)| {
            (onset.year(), onset.month(), onset.time()) == (year, first.month(), first.time())
                && onset.nth_weekday_of_month(*nth, first.weekday()).is_ok_and(|day| day == *onset)
        })
    };
    let nth = [-1, 1, 2, 3, 4].into_iter().find(fits)?;
    let weekday = style::weekday(first.weekday().to_monday_zero_offset().into());
    Some(format!("FREQ=YEARLY;BYMONTH={};BYDAY={nth}{weekday}", first.month()))
}

fn offset(offset: Offset) -> String {
    let minutes = offset.seconds().abs() / 60;
    format!("{}{:02}{:02}", if offset.is_negative() { '-' } else { '+' }, minutes / 60, minutes % 60)
}
