//! Dates and times as markup has them, which is by no means always ISO 8601.

use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use matins_domain::LocalTime;

/// How to read 02-04-2018.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

/// A time before its place is known.
#[derive(Clone, Copy)]
pub struct Written {
    pub local: LocalTime,
    /// It says when, but not what the clocks there read.
    pub is_utc: bool,
}

impl Written {
    /// An offset that is given stands.
    pub fn placed(self, zone: Option<&TimeZone>) -> LocalTime {
        let (Some(zone), Some(time)) = (zone, self.local.time) else { return self.local };
        if self.local.offset.is_some() && !self.is_utc {
            return self.local;
        }
        let instant = self.local.instant(zone, time);
        let (wall, offset) = (zone.to_datetime(instant), zone.to_offset(instant).seconds());
        LocalTime { date: wall.date(), time: Some(wall.time()), offset: Some(offset) }
    }
}

pub fn parse(written: &str, order: Order) -> Option<Written> {
    let text = written.trim().to_uppercase();
    let text = expanded(&text).unwrap_or(text);
    let (day, rest) = text.split_at(start_of_clock(&text).unwrap_or(text.len()));
    let date = date(day, order).filter(|date| (1970..2200).contains(&date.year()))?;
    let (time, rest) = clock(rest).map_or((None, ""), |(time, rest)| (Some(time), rest));
    let zone = rest.trim_start().trim_start_matches("UTC").trim_start_matches("GMT");
    let is_utc = matches!(rest.trim(), "Z" | "UTC" | "GMT");
    Some(Written { local: LocalTime { date, time, offset: offset(zone).or(is_utc.then_some(0)) }, is_utc })
}

/// From 20270304T201500Z.
fn expanded(text: &str) -> Option<String> {
    let (day, time) = text.split_once('T').unwrap_or((text, ""));
    let date: Date = day.parse().ok().filter(|_| day.len() == 8)?;
    let digits = time.bytes().take_while(u8::is_ascii_digit).count();
    Some(match (time.get(..2), time.get(2..4), time.get(digits..)) {
        (Some(hour), Some(minute), Some(zone)) if digits >= 4 => format!("{date}T{hour}:{minute}{zone}"),
        _ => format!("{date}T{time}"),
    })
}

/// Where the first time of day begins. The colon of an offset is none.
pub fn start_of_clock(text: &str) -> Option<usize> {
    text.match_indices(':').find_map(|(colon, _)| {
        let (before, _) = text.split_at(colon);
        let (ahead, hour) = before.split_at(before.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let is_offset = ahead.strip_suffix(['+', '-']).is_some_and(|it| it.ends_with(char::is_numeric));
        (!hour.is_empty() && !is_offset && clock(text.split_at(ahead.len()).1).is_some())
            .then_some(ahead.len())
    })
}

/// The time of day at the start of a text, and what follows it.
pub fn clock(text: &str) -> Option<(Time, &str)> {
    let (digits, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ':').unwrap_or(text.len()));
    let parts: Vec<&str> = digits.trim_end_matches(':').split(':').collect();
    let number = |at: usize| parts.get(at).filter(|part| part.len() == 2 || at == 0)?.parse::<i8>().ok();
    let (hour, minute) = (number(0)?, number(1)?);
    let fraction = rest.strip_prefix('.').filter(|_| parts.len() > 2);
    let rest = fraction.map_or(rest, |it| it.trim_start_matches(|c: char| c.is_ascii_digit()));
    let half = |names: [&str; 4]| {
        let after = names.iter().find_map(|name| rest.trim_start().strip_prefix(name));
        after.filter(|after| !after.starts_with(char::is_alphabetic) && hour <= 12)
    };
    let (hour, rest) = (half(["AM", "am", "A.M.", "a.m."]).map(|rest| (hour % 12, rest)))
        .or_else(|| half(["PM", "pm", "P.M.", "p.m."]).map(|rest| (hour % 12 + 12, rest)))
        .unwrap_or((hour, rest));
    Some((Time::new(hour, minute, number(2).unwrap_or(0), 0).ok()?, rest))
}

fn offset(text: &str) -> Option<i32> {
    let signed = text.split(['[', ' ', 'Z']).next().filter(|it| it.starts_with(['+', '-']))?;
    let seconds = i32::try_from(matins_ical::value::offset(signed)?).ok()?;
    Offset::from_seconds(seconds).ok().map(Offset::seconds)
}

fn date(text: &str, order: Order) -> Option<Date> {
    let runs: Vec<&str> = text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).collect();
    let on = |year: &str, month: &str, day: &str| {
        let century = if year.len() == 2 { 2000 } else { 0 };
        Date::new(year.parse::<i16>().ok()?.checked_add(century)?, month.parse().ok()?, day.parse().ok()?)
            .ok()
    };
    match runs[..] {
        [year, month, day, ..] if year.len() == 4 => on(year, month, day),
        [first, second, year, ..] if order == Order::DayFirst || text.contains('.') => {
            on(year, second, first).or_else(|| on(year, first, second))
        }
        [first, second, year, ..] => on(year, first, second).or_else(|| on(year, second, first)),
        _ => {
            let named =
                matins_prose::dates(&text.trim_end_matches('T').replace('-', " ")).into_iter().next()?;
            Date::new(named.year?, named.month, named.day).ok()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_senders_write_them() {
        for (written, expected) in [
            ("2027-03-04T20:15:00-08:00", "2027-03-04T20:15:00-08:00"),
            ("2027-03-04t20:15:00.000+0530", "2027-03-04T20:15:00+05:30"),
            ("2027-03-04 20:15 +01", "2027-03-04T20:15:00+01:00"),
            ("2027-03-04T20:15:00Z", "2027-03-05T05:15:00+09:00"),
            ("20270304T201500Z", "2027-03-05T05:15:00+09:00"),
            ("2027-3-4T8:15", "2027-03-04T08:15:00+09:00"),
            ("04.03.2027 20:15", "2027-03-04T20:15:00+09:00"),
            ("03/24/2027 8:15 PM", "2027-03-24T20:15:00+09:00"),
            ("Thu, 4 Mar 2027 12:15 am GMT+1", "2027-03-04T00:15:00+01:00"),
            ("March 4, 2027", "2027-03-04"),
            ("2027-03-04-08:00", "2027-03-04"),
        ] {
            let placed =
                parse(written, Order::DayFirst).unwrap().placed(TimeZone::get("Asia/Tokyo").ok().as_ref());
            assert_eq!(placed.stamp(&TimeZone::UTC), expected, "{written}");
        }
        for written in ["", "soon", "2027-02-30", "0001-01-01T00:00:00", "{{departure}}", "20:15"] {
            assert!(parse(written, Order::DayFirst).is_none(), "{written}");
        }
    }
}
