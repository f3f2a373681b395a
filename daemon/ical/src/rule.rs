//! Reads an RRULE, and refuses one that would flood the agenda.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use matins_domain::series::{Frequency, Rule, Wall, Zone};
use matins_recurrence::rule::{density, starts};
use matins_recurrence::wall::DAY;

use crate::value::{self, Form, Readable, invalid};
use crate::zones::{Moment, UTC};

pub const WEEKDAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

/// Every five minutes.
const MAX_PER_DAY: i64 = 288;
/// A faster rule has to end within so many steps.
const MAX_BURST: i64 = 1_000;
/// A COUNT that has not run out after so many steps is as good as none.
const MAX_COUNTING_STEPS: i64 = 500_000;

/// `first` is the DTSTART, and `zone` its zone.
pub fn parse(text: &str, first: Wall, zone: &Zone) -> Readable<Rule> {
    let text = text.to_ascii_uppercase().replace(' ', "");
    let (mut rule, mut count, mut frequency) = (Rule { interval: 1, ..Rule::default() }, None, None);
    for part in text.split(';').filter(|part| !part.is_empty() && !part.ends_with('=')) {
        let bad = || invalid("part of a repeat rule", part);
        let (name, value) = part.split_once('=').ok_or_else(bad)?;
        let numbers = |range| list(value, |text| number(text, &range)).ok_or_else(bad);
        match (name, value) {
            ("FREQ", _) => frequency = Some(named_frequency(value).ok_or_else(bad)?),
            ("INTERVAL", _) => rule.interval = value.parse::<u32>().map_err(|_| bad())?.max(1),
            // Some programs write 0 or -1 for no count.
            ("COUNT", _) => count = usize::try_from(value.parse::<i64>().map_err(|_| bad())?).ok(),
            ("UNTIL", _) => {
                rule.last = Some(match value::time(value)? {
                    // RFC 5545 forbids a date here for a timed event; dateutil and ical.js read it as midnight.
                    (time, Form::Date | Form::Local) => time,
                    (time, Form::Utc) => Moment { time, zone: UTC }.on_clock_of(zone),
                });
            }
            ("WKST", _) => rule.week_start = weekday(value).ok_or_else(bad)?,
            ("BYDAY", _) => rule.weekdays = list(value, nth_weekday).ok_or_else(bad)?,
            ("BYMONTH", _) => rule.months = numbers(1..=12)?,
            ("BYWEEKNO", _) => rule.weeks = numbers(-53..=53)?,
            ("BYYEARDAY", _) => rule.year_days = numbers(-366..=366)?,
            ("BYMONTHDAY", _) => rule.month_days = numbers(-31..=31)?,
            ("BYHOUR", _) => rule.hours = numbers(0..=23)?,
            ("BYMINUTE", _) => rule.minutes = numbers(0..=59)?,
            ("BYSECOND", _) => rule.seconds = numbers(0..=59)?,
            ("BYSETPOS", _) => rule.positions = numbers(-366..=366)?,
            ("RSCALE", "GREGORIAN") | ("SKIP", "OMIT") => {}
            ("RSCALE" | "SKIP", _) => return Err("repeat rules by RFC 7529 are not supported".into()),
            _ if name.starts_with("X-") => {}
            _ => return Err(bad()),
        }
    }
    rule.frequency = frequency.ok_or_else(|| invalid("repeat rule", &text))?;
    if *zone == Zone::AllDay {
        // RFC 5545, 3.3.10: these parts are ignored for a date.
        let midnight = if rule.frequency < Frequency::Daily { vec![0] } else { Vec::new() };
        (rule.hours, rule.minutes, rule.seconds) = (midnight.clone(), midnight.clone(), midnight);
    }
    bounded(rule, first, count)
}

/// Turns COUNT into a last start, so that nobody has to count again.
fn bounded(mut rule: Rule, first: Wall, count: Option<usize>) -> Readable<Rule> {
    let per_day = density(&rule);
    let too_fast = per_day > MAX_PER_DAY;
    let horizon = first + if too_fast { MAX_BURST } else { MAX_COUNTING_STEPS } * DAY / per_day;
    if let Some(count @ 1..) = count {
        let last = starts(&rule, first, first..horizon).nth(count - 1);
        rule.last = last.or(rule.last);
    }
    if too_fast && rule.last.is_none_or(|last| last > horizon) {
        return Err(format!("it repeats more often than the limit of {MAX_PER_DAY} times a day"));
    }
    Ok(rule)
}

fn list<T: Ord>(text: &str, member: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    text.split_terminator(',').map(member).collect::<Option<BTreeSet<T>>>().map(Vec::from_iter)
}

fn number(text: &str, range: &RangeInclusive<i16>) -> Option<i16> {
    text.parse().ok().filter(|number| range.contains(number))
}

fn named_frequency(name: &str) -> Option<Frequency> {
    Some(match name {
        "SECONDLY" => Frequency::Secondly,
        "MINUTELY" => Frequency::Minutely,
        "HOURLY" => Frequency::Hourly,
        "DAILY" => Frequency::Daily,
        "WEEKLY" => Frequency::Weekly,
        "MONTHLY" => Frequency::Monthly,
        "YEARLY" => Frequency::Yearly,
        _ => return None,
    })
}

fn weekday(name: &str) -> Option<i16> {
    WEEKDAYS.iter().position(|known| *known == name).map(|day| day as i16)
}

fn nth_weekday(text: &str) -> Option<(i16, i16)> {
    let (nth, name) = text.split_at_checked(text.len().checked_sub(2)?)?;
    Some((if nth.is_empty() { 0 } else { number(nth, &(-53..=53))? }, weekday(name)?))
}
