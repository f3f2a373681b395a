//! A made-up week in the life of Sam Rivera, who works on an app called Lantern.
//!
//! It is written as ordinary files, so the demo's brief comes from the same code as anyone's.

mod calendar;
mod mail;
mod notes;
mod repository;

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use jiff::ToSpan;
use jiff::civil::{Date, time};
use matins_domain::{Explain, Moment, Result};

/// Returns the kind and target of each source. Without git on the machine there is no repository.
pub fn write(folder: &Path, moment: &Moment) -> Result<Vec<(&'static str, PathBuf)>> {
    let mut sources = write_files(folder, moment)?;
    sources.extend(repository::write(folder, moment)?.map(|clone| ("git", clone)));
    Ok(sources)
}

/// Those that are the same on every machine.
pub fn write_files(folder: &Path, moment: &Moment) -> Result<Vec<(&'static str, PathBuf)>> {
    Ok(vec![
        ("mail", mail::write(folder, moment)?),
        ("calendar", calendar::write(folder, moment)?),
        ("notes", notes::write(folder, moment)?),
    ])
}

#[derive(Clone, Copy, PartialEq)]
struct Who {
    name: &'static str,
    address: &'static str,
}

const SAM: Who = Who { name: "Sam Rivera", address: "sam@example.com" };
const PRIYA: Who = Who { name: "Priya Nair", address: "priya@example.com" };
const JONAS: Who = Who { name: "Jonas Weber", address: "jonas@example.com" };
const MEI: Who = Who { name: "Mei Tanaka", address: "mei@example.com" };
const MARCUS: Who = Who { name: "Marcus Bell", address: "marcus@example.org" };
const ELENA: Who = Who { name: "Elena Rossi", address: "elena@example.org" };

impl fmt::Display for Who {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} <{}>", self.name, self.address)
    }
}

fn day(moment: &Moment, from_today: i16) -> Date {
    moment.today().saturating_add(from_today.days())
}

/// Days back, hour and minute. Nothing is dated today, so that at no hour does it lie ahead.
#[derive(Clone, Copy)]
struct Ago(i16, i8, i8);

impl Ago {
    /// As RFC 5322, 3.3 writes it, which git reads too.
    fn header(self, moment: &Moment) -> String {
        let Self(days, hour, minute) = self;
        let then =
            moment.at(day(moment, -days), time(hour, minute, 0, 0)).to_zoned_datetime(moment.zone.clone());
        then.strftime("%a, %d %b %Y %H:%M:%S %z").to_string()
    }
}

pub fn save(path: &Path, text: &str) -> Result<()> {
    let saved = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    saved.or_fix(format_args!("cannot write {}", path.display()))
}
