//! Times as tools write them.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::tz::TimeZone;
use matins_domain::instant;
use serde_json::Value;

use super::entry::any;

/// No time in seconds is this large, and none in milliseconds since 1973 is smaller.
const MILLISECONDS_FROM: f64 = 1e11;
/// Smaller numbers are years, dates or counts.
const SECONDS_FROM: f64 = 1e8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum When {
    At(Timestamp),
    /// In no particular zone.
    Local(DateTime),
    Day(Date),
}

impl When {
    /// `None` also for a time in a zone that has no IANA name.
    pub fn read(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Self::parse(text.trim()),
            Value::Number(number) => Self::of_epoch(number.as_f64()?),
            _ => {
                match (any(value, "datetime").map(Self::read), any(value, "timezone").and_then(Value::as_str))
                {
                    (None, _) => day_in(any(value, "date")?).map(Self::Day),
                    (Some(Some(Self::Local(time))), Some(zone)) => {
                        TimeZone::get(zone).ok()?.to_timestamp(time).ok().map(Self::At)
                    }
                    (Some(time), _) => time,
                }
            }
        }
    }

    fn parse(text: &str) -> Option<Self> {
        if let Ok(number) = text.parse() {
            return Self::of_epoch(number);
        }
        let exact = (text.parse().ok())
            .or_else(|| DateTimeParser::new().relaxed_weekday(true).parse_timestamp(text).ok())
            .or_else(|| Timestamp::strptime("%F %T %z", text.replace(" UTC", " +0000")).ok());
        let day = || Date::strptime("%F", text).ok().map(Self::Day);
        exact.map(Self::At).or_else(day).or_else(|| text.parse().ok().map(Self::Local))
    }

    fn of_epoch(number: f64) -> Option<Self> {
        let seconds = if number >= MILLISECONDS_FROM { number / 1000.0 } else { number };
        (SECONDS_FROM..MILLISECONDS_FROM).contains(&seconds).then(|| Self::At(instant(seconds as i64)))
    }

    /// In whole seconds. A source is not told the owner's zone, which is the system's unless they set another.
    pub fn instant(self) -> Timestamp {
        let time = match self {
            Self::At(time) => Ok(time),
            Self::Local(time) => TimeZone::system().to_timestamp(time),
            Self::Day(day) => TimeZone::system().to_timestamp(day.into()),
        };
        instant(time.unwrap_or_default().as_second())
    }
}

/// The date as it is written, whatever time and zone follow it.
pub(super) fn day_in(value: &Value) -> Option<Date> {
    let text = any(value, "date datetime").unwrap_or(value).as_str()?;
    Date::strptime("%F", text.trim().get(..10)?).ok()
}
