//! Dates, durations and offsets as iCalendar writes them.

use jiff::Span;
use jiff::civil::Date;
use matins_domain::series::{Length, Wall};
use matins_domain::text::one_line;
use matins_recurrence::wall::{self, DAY, HOUR, MINUTE};

/// Why an event cannot be read, as a clause.
pub type Readable<T> = Result<T, String>;

pub fn invalid(what: &str, value: &str) -> String {
    format!("\"{}\" is not a valid {what}", one_line(value, 60))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Date,
    Local,
    Utc,
}

/// Goes by the shape of the value, since the VALUE parameter is often missing or wrong.
pub fn time(value: &str) -> Readable<(Wall, Form)> {
    let compact = value.trim().to_ascii_uppercase().replace(['-', ':'], "");
    let digits = compact.trim_end_matches('Z');
    let (day, clock) = digits.split_once('T').unwrap_or((digits, ""));
    let read = || {
        let [century, year, month, day] = pairs(day)?[..] else { return None };
        let day = wall::of(Date::new((century * 100 + year) as i16, month as i8, day as i8).ok()?);
        Some(match clock {
            "" => (day, Form::Date),
            _ => (day + seconds(clock)?, if compact.ends_with('Z') { Form::Utc } else { Form::Local }),
        })
    };
    read().ok_or_else(|| invalid("date", value))
}

/// Seconds east of UTC, from `+0530`, `-05:00` or `+1`.
pub fn offset(value: &str) -> Option<i64> {
    let (sign, digits) =
        value.strip_prefix('-').map_or((1, value.trim_start_matches('+')), |rest| (-1, rest));
    let digits = digits.replace(':', "");
    Some(sign * seconds(&if digits.len() % 2 == 1 { format!("0{digits}") } else { digits })?)
}

pub fn duration(value: &str) -> Readable<Length> {
    let span =
        value.trim().parse::<Span>().ok().filter(|span| span.get_years() == 0 && span.get_months() == 0);
    let span = span.ok_or_else(|| invalid("duration", value))?;
    Ok(Length {
        on_the_clock: (i64::from(span.get_weeks()) * 7 + i64::from(span.get_days())) * DAY,
        elapsed: i64::from(span.get_hours()) * HOUR + span.get_minutes() * MINUTE + span.get_seconds(),
    })
}

/// From HH, HHMM or HHMMSS.
fn seconds(digits: &str) -> Option<i64> {
    let parts = pairs(digits).filter(|parts| (1..=3).contains(&parts.len()))?;
    let total = parts.iter().zip([HOUR, MINUTE, 1]).map(|(part, unit)| part * unit).sum();
    (total <= DAY && parts.iter().all(|part| *part <= 60)).then_some(total)
}

fn pairs(digits: &str) -> Option<Vec<i64>> {
    let pair = |pair: &[u8]| match *pair {
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => Some(i64::from((tens - b'0') * 10 + (ones - b'0'))),
        _ => None,
    };
    digits.as_bytes().chunks(2).map(pair).collect()
}
