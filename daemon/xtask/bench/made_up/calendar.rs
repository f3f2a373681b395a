//! An .ics file: meetings that go on, meetings that have ended, and single events.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use super::words::Words;
use super::{HISTORY_DAYS, OWNER, days};

pub const SERIES: usize = 300;
/// Of a calendar with a history, the share that is not history.
const CURRENT_PERCENT: usize = 6;

/// Every event was last edited at `edited`.
pub fn write(file: &Path, count: usize, seed: u64, now: Timestamp, edited: Timestamp) -> Result<()> {
    write_some(file, count, count, seed, now, edited)
}

/// Most of its events are single ones, from all the years that the mail spans.
pub fn write_with_history(
    file: &Path,
    count: usize,
    seed: u64,
    now: Timestamp,
    edited: Timestamp,
) -> Result<()> {
    write_some(file, count, SERIES.max(count * CURRENT_PERCENT / 100), seed, now, edited)
}

fn write_some(
    file: &Path,
    count: usize,
    current: usize,
    seed: u64,
    now: Timestamp,
    edited: Timestamp,
) -> Result<()> {
    let mut words = Words::new(seed);
    let events: String =
        (0..count).map(|number| event(&mut words, number, number < current, now, edited)).collect();
    let text = format!("BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Matins//bench//EN\n{events}END:VCALENDAR\n");
    Ok(std::fs::write(file, text.replace('\n', "\r\n"))?)
}

fn event(words: &mut Words, number: usize, is_current: bool, now: Timestamp, edited: Timestamp) -> String {
    let utc = |time: Timestamp| time.strftime("%Y%m%dT%H%M%SZ").to_string();
    let long_ago = now - days(words.rng.i64(400..1500));
    let (start, rule) = match number % 6 {
        _ if number == 0 => (long_ago, "RRULE:FREQ=DAILY\n".to_owned()),
        _ if !is_current => (now - days(words.rng.i64(1..HISTORY_DAYS)), String::new()),
        0 => (long_ago, format!("RRULE:FREQ=WEEKLY;INTERVAL={}\n", words.rng.u8(1..=4))),
        1 => (long_ago, format!("RRULE:FREQ=WEEKLY;UNTIL={}\n", utc(long_ago + days(365)))),
        2 => (long_ago, "RRULE:FREQ=WEEKLY;COUNT=20\n".to_owned()),
        _ => (now + days(words.rng.i64(-120..60)), String::new()),
    };
    let uid = words.rng.u64(..);
    let (day, hour, edited) = (start.strftime("%Y%m%d"), words.rng.u8(9..18), utc(edited));
    let (title, (name, address)) = (words.phrase(3), words.person());
    format!(
        "BEGIN:VEVENT\nUID:{uid}@example.org\nDTSTAMP:{edited}\nCREATED:{edited}\nLAST-MODIFIED:{edited}\n\
         DTSTART;TZID=Europe/Berlin:{day}T{hour:02}0000\nDURATION:PT30M\n{rule}SUMMARY:{title}\n\
         ORGANIZER;CN={name}:mailto:{address}\nATTENDEE;PARTSTAT=ACCEPTED:mailto:{OWNER}\nEND:VEVENT\n"
    )
}
