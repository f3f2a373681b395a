//! Resolves English time phrases in the owner's zone. docs/times.md states the conventions. No I/O.
//!
//! `words` splits a phrase, `phrase` reads the words into slots by the rules in `pieces`,
//! and `once` or `recurring` turns the slots into instants.

mod calendar;
mod clock;
mod dates;
mod length;
mod numbers;
mod once;
mod phrase;
mod pieces;
mod recurring;
mod repeat;
mod sentence;
mod words;

use std::fmt::Display;

use jiff::Timestamp;
use jiff::civil::Date;
use matins_domain::{Failure, Moment, Result};

use phrase::Phrase;
pub use repeat::Repeat;
pub use sentence::split;
use words::Words;

const MAX_CHARACTERS: usize = 200;

#[derive(Debug, Clone, PartialEq)]
pub struct When {
    pub first: Timestamp,
    pub repeat: Option<Repeat>,
}

/// Understands the whole phrase or refuses it. An instant in the past is returned as it is.
pub fn parse(phrase: &str, moment: &Moment) -> Result<When> {
    if phrase.chars().nth(MAX_CHARACTERS).is_some() {
        return Err(refusal(format_args!("a time has at most {MAX_CHARACTERS} characters")));
    }
    if let Some(first) = exact(phrase, moment) {
        return Ok(When { first, repeat: None });
    }
    let mut words = Words::split(phrase);
    // As in "snooze until Friday".
    words.eat("until|till|for");
    let phrase = Phrase::read(&mut words)?;
    match phrase.every {
        Some(every) => recurring::resolve(&phrase, every, moment),
        None => Ok(When { first: once::resolve(&phrase, moment)?, repeat: None }),
    }
}

/// A TIME, as every command takes it.
fn exact(phrase: &str, moment: &Moment) -> Option<Timestamp> {
    let typed = phrase.trim_matches(words::is_space).trim_end_matches(['.', '!']);
    let time = moment.parse(typed).ok()?;
    if typed.contains([' ', 'T', 't']) {
        return Some(time);
    }
    typed.parse().ok().map(|date: Date| moment.at(date, clock::DEFAULT))
}

fn refusal(cause: impl Display) -> Failure {
    Failure::rephrase(cause).with_fix(
        "Say it like \"in 20 minutes\", \"tomorrow at 5pm\", \"14 March 9:30\" or \"every Friday at 17:00\".",
    )
}
