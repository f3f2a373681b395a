//! Stretches of time: "half an hour", and "Thursday afternoon" or "next week".

use jiff::SignedDuration;
use jiff::civil::{Date, Time};
use matins_domain::{Failure, Moment, Result};

use crate::calendar::{Day, add_days, add_months};
use crate::length::{MONTH, WEEK};
use crate::numbers::digits;
use crate::phrase::Phrase;
use crate::pieces::Which;
use crate::words::Words;
use crate::{MAX_CHARACTERS, once};

/// Whole days, or the same part of each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Days {
    pub first: Date,
    pub last: Date,
    pub hours: Option<(Time, Time)>,
    /// Only a weekday was named, which fits the week after just as well.
    pub is_bare_weekday: bool,
}

/// A bare number counts minutes, and a day has 24 hours.
pub fn duration(phrase: &str) -> Result<SignedDuration> {
    let spoken = || {
        let length = crate::length(phrase).filter(|length| length.months == 0);
        let seconds = length.map(|length| length.days * 86_400 + length.seconds);
        let bare = || digits(phrase.trim().trim_start_matches("for ")).map(|minutes| minutes * 60);
        seconds.or_else(bare).map(SignedDuration::from_secs)
    };
    let read = (phrase.len() <= MAX_CHARACTERS).then(|| spoken().or_else(|| phrase.trim().parse().ok()));
    read.flatten().filter(SignedDuration::is_positive).ok_or_else(|| {
        Failure::rephrase(format_args!(
            "\"{}\" is not a length of time",
            matins_domain::text::one_line(phrase, 40)
        ))
        .with_fix("Say it like \"30m\", \"half an hour\" or \"1h30\".")
    })
}

pub fn days(phrase: &str, moment: &Moment) -> Result<Days> {
    let refusal = || {
        Failure::rephrase(format_args!(
            "\"{}\" does not name days",
            matins_domain::text::one_line(phrase, 40)
        ))
        .with_fix("Say it like \"Thursday\", \"tomorrow afternoon\", \"14 March\" or \"next week\".")
    };
    let read = (phrase.len() <= MAX_CHARACTERS).then(|| Phrase::read(&mut Words::split(phrase)).ok());
    let mut phrase =
        read.flatten().filter(|read| read.every.is_none() && read.clock.is_none()).ok_or_else(refusal)?;
    let (today, hours) = (moment.today(), phrase.part.take().map(|part| part.value.waking_hours()));
    let names_a_day = phrase.relative.is_some() || phrase.dated.is_some() || phrase.weekdays.is_some();
    let (first, last) = match phrase.period.as_ref().map(|period| period.value).filter(|_| !names_a_day) {
        Some((WEEK, ahead)) => {
            let monday = Day::Monday.in_week_of(add_days(today, 7 * ahead));
            (monday, add_days(monday, 6))
        }
        Some((MONTH, ahead)) => {
            let first = add_months(today.first_of_month(), ahead);
            (first, first.last_of_month())
        }
        Some(_) => return Err(refusal()),
        None => {
            // From midnight on, so that on a Thursday "Thursday" is today.
            let midnight = Moment { now: moment.day(0), ..moment.clone() };
            let first = moment.local(once::resolve(&phrase, &midnight)?).date();
            let is_weekend = phrase.weekdays.as_ref().is_some_and(|said| said.value.1.len() == 2);
            (first, if is_weekend { Day::Sunday.on_or_after(first) } else { first })
        }
    };
    let is_placed = phrase.relative.is_some()
        || phrase.dated.is_some()
        || phrase.period.is_some()
        || phrase.offset.is_some();
    let is_bare_weekday = !is_placed
        && phrase.weekdays.is_some_and(|said| said.value.0 == Which::Bare && said.value.1.len() == 1);
    Ok(Days { first, last, hours, is_bare_weekday })
}
