//! Resolves English time phrases in the owner's zone. docs/times.md states the conventions. No I/O.
//!
//! `words` splits a phrase, `phrase` reads the words into slots by the rules in `pieces`,
//! and `once` or `recurring` turns the slots into instants.

mod calendar;
mod clock;
mod dates;
mod length;
mod numbers;
mod offsets;
mod once;
mod phrase;
mod pieces;
mod place;
mod recurring;
mod repeat;
mod sentence;
mod span;
mod words;

use std::fmt::Display;

use jiff::Timestamp;
use jiff::civil::Date;
use matins_domain::{Failure, Moment, Result};

pub use length::Length;
pub use offsets::Offsets;
use phrase::Phrase;
pub use place::{place_of, zone_of};
pub use repeat::Repeat;
pub use sentence::split;
pub use span::{Days, days, duration};
use words::Words;

const MAX_CHARACTERS: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct When {
    pub first: Timestamp,
    pub repeat: Option<Repeat>,
}

/// What a phrase says itself, and does not leave to convention.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Named {
    pub day: bool,
    pub time: bool,
}

/// Understands the whole phrase or refuses it. An instant in the past is returned as it is.
pub fn parse(phrase: &str, moment: &Moment) -> Result<When> {
    parse_named(phrase, moment).map(|(when, _)| when)
}

/// The same, for a caller that has conventions of its own.
pub fn parse_named(phrase: &str, moment: &Moment) -> Result<(When, Named)> {
    if phrase.chars().nth(MAX_CHARACTERS).is_some() {
        return Err(refusal(format_args!("a time has at most {MAX_CHARACTERS} characters")));
    }
    if let Some((first, time)) = exact(phrase, moment) {
        return Ok((When { first, repeat: None }, Named { day: true, time }));
    }
    let mut words = Words::split(phrase);
    // As in "snooze until Friday".
    words.eat("until|till|for");
    let phrase = Phrase::read(&mut words)?;
    let when = match phrase.every {
        Some(every) => recurring::resolve(&phrase, every, moment)?,
        None => When { first: once::resolve(&phrase, moment)?, repeat: None },
    };
    Ok((when, phrase.named()))
}

/// A phrase that is a length of time and nothing else, such as "an hour and a half".
pub fn length(phrase: &str) -> Option<Length> {
    let mut words = Words::split(Some(phrase).filter(|_| phrase.chars().nth(MAX_CHARACTERS).is_none())?);
    words.eat("for");
    length::length(&mut words).filter(|_| words.is_done())
}

/// A TIME, as every command takes it, and whether it has a time of day.
fn exact(phrase: &str, moment: &Moment) -> Option<(Timestamp, bool)> {
    let typed = phrase.trim_matches(words::is_space).trim_end_matches(['.', '!']);
    let time = moment.parse(typed).ok()?;
    if typed.contains([' ', 'T', 't']) {
        return Some((time, true));
    }
    typed.parse().ok().map(|date: Date| (moment.at(date, clock::DEFAULT), false))
}

fn refusal(cause: impl Display) -> Failure {
    Failure::rephrase(cause).with_fix(
        "Say it like \"in 20 minutes\", \"tomorrow at 5pm\", \"14 March 9:30\" or \"every Friday at 17:00\".",
    )
}
