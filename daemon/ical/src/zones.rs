//! Finds out which zone a time is in.

use std::cell::RefCell;
use std::collections::HashMap;

use calcard::common::timezone::Tz;
use jiff::tz::TimeZone;
use matins_domain::series::{Frequency, Observance, Wall, Zone};
use matins_recurrence::rule::density;
use matins_recurrence::zone::{self, WallClock};

use crate::lines::{Component, Property, unescape};
use crate::rule;
use crate::value::{self, Form, Readable};

const MAX_OBSERVANCES: usize = 200;

pub const UTC: Zone = Zone::Fixed(0);

#[derive(Clone)]
pub struct Moment {
    pub time: Wall,
    pub zone: Zone,
}

impl Moment {
    /// What the clock of `zone` reads then. Where either has no zone, the digits stay as they are.
    pub fn on_clock_of(&self, zone: &Zone) -> Wall {
        if *zone == self.zone || !is_anchored(zone) || !is_anchored(&self.zone) {
            return self.time;
        }
        clock(zone).reading(self.unix_time())
    }

    pub fn unix_time(&self) -> i64 {
        clock(&self.zone).unix_time(self.time)
    }
}

/// Whether its times mean the same instant wherever the owner is.
pub fn is_anchored(zone: &Zone) -> bool {
    !matches!(zone, Zone::AllDay | Zone::Floating)
}

fn clock(zone: &Zone) -> WallClock<'_> {
    WallClock::new(zone, &TimeZone::UTC)
}

/// The zones of one calendar.
pub struct Zones<'a> {
    definitions: HashMap<String, &'a Component<'a>>,
    resolved: RefCell<HashMap<String, Option<Zone>>>,
    /// X-WR-TIMEZONE, in which Google Calendar shows and repeats times that name no zone.
    default: Option<Zone>,
}

impl<'a> Zones<'a> {
    pub fn of(calendar: &'a Component<'a>) -> Self {
        let definitions = calendar.children.iter().filter(|child| child.is("VTIMEZONE"));
        let definitions = definitions.filter_map(|zone| Some((zone.text("TZID")?, zone))).collect();
        let zones = Self { definitions, resolved: RefCell::default(), default: None };
        Self { default: calendar.text("X-WR-TIMEZONE").and_then(|name| zones.find(&name)), ..zones }
    }

    /// Reads one of the property's values.
    pub fn moment(&self, property: &Property, value: &str) -> Readable<Moment> {
        let (time, form) = value::time(value)?;
        let zone = match form {
            Form::Date => Zone::AllDay,
            Form::Utc => UTC,
            Form::Local => {
                property.parameter("TZID").and_then(|name| self.find(name)).unwrap_or(Zone::Floating)
            }
        };
        let written = Moment { time, zone };
        Ok(match &self.default {
            Some(default) if matches!(written.zone, UTC | Zone::Floating) => {
                let moved = Moment { time: written.on_clock_of(default), zone: default.clone() };
                // The second pass through a repeated hour has no local name.
                if written.zone == UTC && moved.unix_time() != time { written } else { moved }
            }
            _ => written,
        })
    }

    pub fn first(&self, component: &Component, name: &str) -> Readable<Option<Moment>> {
        component.get(name).map(|property| self.moment(property, property.value)).transpose()
    }

    /// A standard name comes before the file's definition, which often holds one year's rules only.
    fn find(&self, name: &str) -> Option<Zone> {
        let resolve = || {
            let name = unescape(name);
            let standard = match name.contains('/') {
                true => iana(&name),
                false => name.ends_with(" Standard Time").then(|| alias(&name)).flatten(),
            };
            standard
                .or_else(|| self.definitions.get(&name).and_then(|definition| custom(definition)))
                .or_else(|| by_ending(&name))
                .or_else(|| alias(&name))
                .or_else(|| by_offset(&name))
        };
        self.resolved.borrow_mut().entry(name.to_owned()).or_insert_with(resolve).clone()
    }
}

fn iana(name: &str) -> Option<Zone> {
    zone::named(name).map(|_| Zone::Named(name.to_owned()))
}

/// Also finds the name at the end of `/mozilla.org/20050126_1/Europe/Berlin`.
fn by_ending(name: &str) -> Option<Zone> {
    let endings = name.rmatch_indices('/').take(3).filter_map(|(slash, _)| name.get(slash + 1..));
    iana(name).or_else(|| endings.filter_map(iana).last())
}

/// Windows' names, and Outlook's lists of cities.
pub fn alias(name: &str) -> Option<Zone> {
    let known = name.parse::<Tz>().ok()?.name()?;
    // calcard's last resort drops the minutes of an offset in brackets.
    if name.starts_with('(') && known.starts_with("Etc/") { None } else { iana(&known) }
}

/// `UTC+01`, `GMT-05:00` or `(UTC+05:30) Somewhere`.
fn by_offset(name: &str) -> Option<Zone> {
    let label = name.trim_start_matches('(').split(')').next()?.replace(' ', "");
    let digits = label.trim_start_matches("UTC").trim_start_matches("GMT");
    digits.starts_with(['+', '-']).then(|| value::offset(digits))?.map(Zone::Fixed)
}

fn custom(definition: &Component) -> Option<Zone> {
    let changes = definition.children.iter().filter(|child| child.is("STANDARD") || child.is("DAYLIGHT"));
    let observances: Vec<_> = changes.rev().take(MAX_OBSERVANCES).filter_map(observance).collect();
    let offset = observances.first()?.to;
    let never_changes = observances.iter().all(|change| change.to == offset);
    Some(if never_changes { Zone::Fixed(offset) } else { Zone::Custom(observances) })
}

fn observance(change: &Component) -> Option<Observance> {
    let offset = |name| value::offset(change.get(name)?.value);
    let to = offset("TZOFFSETTO")?;
    let from = offset("TZOFFSETFROM").unwrap_or(to);
    let values = change.all("DTSTART").chain(change.all("RDATE")).flat_map(|dates| dates.value.split(','));
    let onsets: Vec<Wall> = values.filter_map(|text| Some(value::time(text).ok()?.0)).collect();
    let first = *onsets.first()?;
    let rule = change.get("RRULE").and_then(|rule| rule::parse(rule.value, first, &Zone::Fixed(from)).ok());
    let rule = rule.filter(|rule| rule.frequency == Frequency::Yearly && density(rule) == 1);
    Some(Observance { onsets, rule, from, to })
}
