//! The stretch of the past that a question names, and the day that a note is about.

use std::ops::Range;

use jiff::civil::{Date, Weekday};
use jiff::{Span, ToSpan};
use matins_prose::{dates, day_of_month, month_named, year_named};

use crate::words::is_among;

/// After these, "May" and "June" are months.
const BEFORE_A_MONTH: &str = "in during since early mid late im en";
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
/// With their first months, north of the equator.
const SEASONS: [(&str, i8); 5] = [("spring", 3), ("summer", 6), ("autumn", 9), ("fall", 9), ("winter", 12)];
/// Things are written down in the days after they happen, and at times just before.
const HALF_LIFE_AFTER: f32 = 7.0;
const HALF_LIFE_BEFORE: f32 = 2.0;
const JUST_OUTSIDE: f32 = 0.7;
/// Of a note, those that may hold its date.
const OPENING_LINES: usize = 4;
const LONGEST_DATELINE: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Period {
    pub first: Date,
    pub last: Date,
    /// No year was named, so this is only the latest of its kind.
    is_yearly: bool,
}

impl Period {
    /// With the place of its words. A date wins over "last week", which may be "the last week of May".
    pub(crate) fn find(words: &[&str], today: Date) -> Option<(Self, Range<usize>)> {
        let (mut period, place) = [by_name, from_today].into_iter().find_map(|read| {
            (0..words.len()).find_map(|start| {
                let before = start.checked_sub(1).map_or("", |place| words[place]);
                read(before, &words[start..], today).map(|(period, length)| (period, start..start + length))
            })
        })?;
        if words[..place.start].last() == Some(&"since") {
            period = Self::between(period.first, today.max(period.last));
        }
        Some((period, place))
    }

    /// Whether a text about the period might have this word of its name.
    pub(crate) fn is_named_by(word: &str) -> bool {
        month_named(word).is_some()
            || year_named(word).is_some()
            || SEASONS.iter().any(|(season, _)| *season == word)
    }

    fn between(first: Date, last: Date) -> Self {
        Self { first, last, is_yearly: false }
    }

    fn lasting(first: Date, length: Span) -> Self {
        Self::between(first, first.saturating_add(length).saturating_sub(1.day()))
    }

    pub fn days(&self) -> i64 {
        days_from(self.first, self.last) + 1
    }

    /// With the days around it on which it may have been written about.
    pub fn with_margins(&self) -> (Date, Date) {
        (self.first.saturating_sub(1.day()), self.last.saturating_add(7.days()))
    }

    /// 1 within it, and less with each day outside.
    pub(crate) fn nearness(&self, day: Date) -> f32 {
        let near = |years: i16| {
            let [first, last] = [self.first, self.last].map(|edge| edge.saturating_add(years.years()));
            match (days_from(day, first), days_from(last, day)) {
                (early @ 1.., _) => JUST_OUTSIDE * 0.5f32.powf(early as f32 / HALF_LIFE_BEFORE),
                (_, late @ 1..) => JUST_OUTSIDE * 0.5f32.powf(late as f32 / HALF_LIFE_AFTER),
                _ => 1.0,
            }
        };
        let years = if self.is_yearly { day.year() - self.first.year() } else { 0 };
        near(0).max(0.9 * near(years))
    }
}

fn days_from(one: Date, other: Date) -> i64 {
    other.duration_since(one).as_hours() / 24
}

/// "14 March", "March 14, 2026", "in March", "summer 2025", "in 2024", "2026-03-14".
fn by_name(before: &str, words: &[&str], today: Date) -> Option<(Period, usize)> {
    let word = |place: usize| words.get(place).copied().unwrap_or_default();
    let past_of = |place: usize| place + usize::from(is_among(word(place), "of de"));
    let dated = |month, day, length, end: usize| match year_named(word(past_of(end))) {
        Some(year) => Some((Period::lasting(Date::new(year, month, day).ok()?, length), past_of(end) + 1)),
        None => {
            let first = latest(month, day, today)?;
            Some((Period { is_yearly: true, ..Period::lasting(first, length) }, end))
        }
    };
    if let Some(day) = full_date(word(0)).filter(|_| !word(0).contains(' ')) {
        return Some((Period::between(day, day), 1));
    }
    if let Some((day, month)) = day_of_month(word(0)).zip(month_named(word(past_of(1)))) {
        return dated(month, day, 1.day(), past_of(1) + 1);
    }
    if let Some((month, day)) = month_named(word(0)).zip(day_of_month(word(1))) {
        return dated(month, day, 1.day(), 2);
    }
    if let Some((month, length)) = months_named(word(0)) {
        let is_plain = is_among(before, BEFORE_A_MONTH) || year_named(word(past_of(1))).is_some();
        return dated(month, 1, length, 1).filter(|_| is_plain);
    }
    let year = year_named(word(0)).filter(|_| is_among(before, "in during since from en"))?;
    Some((Period::lasting(Date::new(year, 1, 1).ok()?, 1.year()), 1))
}

/// "yesterday", "last March", "this week", "three months ago".
fn from_today(_: &str, words: &[&str], today: Date) -> Option<(Period, usize)> {
    Some(match *words {
        ["today", ..] => (ago(0, "day", today)?, 1),
        ["yesterday" | "gestern" | "ayer", ..] => (ago(1, "day", today)?, 1),
        ["last", name, ..] => (ago(1, name, today).or_else(|| last(name, today))?, 2),
        ["this", name, ..] => (ago(0, name, today).or_else(|| this(name, today))?, 2),
        ["on", name, ..] if WEEKDAYS.contains(&name) => (last(name, today.tomorrow().ok()?)?, 2),
        [count, unit, "ago", ..] => {
            let spelt = (1..).zip(NUMBERS).find(|(_, name)| *name == count).map(|(number, _)| number);
            let count = if is_among(count, "a an") { 1 } else { spelt.or(count.parse().ok())? };
            (ago(count, unit.trim_end_matches('s'), today)?, 3)
        }
        _ => return None,
    })
}

/// The calendar's day, week, month or year that lies so many back.
fn ago(count: u8, unit: &str, today: Date) -> Option<Period> {
    let monday = today.saturating_sub(today.weekday().to_monday_zero_offset().days());
    let (start, step, length) = match unit {
        "day" | "night" => (today, 1.day(), 1.day()),
        "week" => (monday, 1.week(), 1.week()),
        "weekend" => (monday.saturating_add(5.days()), 1.week(), 2.days()),
        "month" => (today.first_of_month(), 1.month(), 1.month()),
        "year" => (today.first_of_year(), 1.year(), 1.year()),
        _ => return None,
    };
    Some(Period::lasting(start.saturating_sub(step * i64::from(count)), length))
}

/// The latest weekday, month or season of this name that is over.
fn last(name: &str, today: Date) -> Option<Period> {
    if let Some(place) = WEEKDAYS.iter().position(|weekday| *weekday == name) {
        let day = today.nth_weekday(-1, Weekday::from_monday_zero_offset(place as i8).ok()?).ok()?;
        return Some(Period::between(day, day));
    }
    let (month, length) = months_named(name)?;
    Some(Period::lasting(latest(month, 1, today.saturating_sub(length))?, length))
}

fn this(name: &str, today: Date) -> Option<Period> {
    // As in "this may be".
    let (month, length) = months_named(name).filter(|_| name != "may")?;
    Some(Period::lasting(latest(month, 1, today)?, length))
}

/// The first month of a month or a season, and its length.
fn months_named(name: &str) -> Option<(i8, Span)> {
    let season = || SEASONS.iter().find(|(season, _)| *season == name).map(|(_, month)| (*month, 3.months()));
    month_named(name).map(|month| (month, 1.month())).or_else(season)
}

/// Up to `until`. It can take eight years for 29 February to come round.
fn latest(month: i8, day: i8, until: Date) -> Option<Date> {
    (0..=8).filter_map(|back| Date::new(until.year() - back, month, day).ok()).find(|date| *date <= until)
}

fn full_date(text: &str) -> Option<Date> {
    dates(text).into_iter().find_map(|date| Date::new(date.year?, date.month, date.day).ok())
}

/// The date in its title, its file's name, its front matter or a short line at its top. When a file was last
/// changed says little: a copy or a corrected comma moves that.
pub fn day_written(title: &str, path: &str, text: &str) -> Option<Date> {
    let front = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    let (properties, body) = front.unwrap_or(("", text));
    let stated = properties.lines().filter_map(|line| line.split_once(':'));
    let stated = stated.filter(|(key, _)| is_among(&key.to_lowercase(), "date created day")).map(|it| it.1);
    let opening = body.lines().filter(|line| !line.trim().is_empty()).take(OPENING_LINES);
    // A task's date is when it is due.
    let opening = opening.filter(|line| line.len() <= LONGEST_DATELINE && !line.trim().starts_with("- ["));
    let names = [title, path].map(|name| name.rsplit(['/', '\\']).next().unwrap_or(name));
    let names = names.map(|name| name.trim_end_matches(".md").replace('_', " "));
    let starts = names.iter().filter_map(|name| name.get(.."2026-03-14".len()));
    names.iter().map(String::as_str).chain(starts).chain(stated).chain(opening).find_map(full_date)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;
    use crate::question::asked;

    #[test]
    fn a_period_is_read_backwards_from_a_wednesday_in_january() {
        for (typed, wanted) in [
            ("the lease last March", "2026-03-01 2026-03-31"),
            ("last January", "2026-01-01 2026-01-31"),
            ("in January", "2027-01-01 2027-01-31"),
            ("on 14 March 2025", "2025-03-14 2025-03-14"),
            ("on the 3rd of June", "2026-06-03 2026-06-03"),
            ("October 13 2023", "2023-10-13 2023-10-13"),
            ("the last week of August,2023", "2023-08-01 2023-08-31"),
            ("am 14 März", "2026-03-14 2026-03-14"),
            ("2026-03-14", "2026-03-14 2026-03-14"),
            ("last summer", "2026-06-01 2026-08-31"),
            ("last winter", "2025-12-01 2026-02-28"),
            ("in 2024", "2024-01-01 2024-12-31"),
            ("since November", "2026-11-01 2027-01-06"),
            ("yesterday", "2027-01-05 2027-01-05"),
            ("last week", "2026-12-28 2027-01-03"),
            ("last weekend", "2027-01-02 2027-01-03"),
            ("last Wednesday", "2026-12-30 2026-12-30"),
            ("two months ago", "2026-11-01 2026-11-30"),
            ("what April may want from Jan", ""),
            ("this may be invoice 2024", ""),
            ("the last invoice", ""),
            ("31 February", ""),
        ] {
            let period = asked(typed).period.map(|period| format!("{} {}", period.first, period.last));
            assert_eq!(period.unwrap_or_default(), wanted, "{typed}");
        }
    }

    #[test]
    fn a_month_without_a_year_is_any_years_but_best_the_latest() {
        let near = |typed, day| asked(typed).period.unwrap().nearness(day);
        assert!(near("in March", date(2026, 3, 9)) > near("in March", date(2023, 3, 9)));
        assert!(near("in March", date(2023, 3, 9)) > near("in March", date(2026, 4, 9)));
        assert!(near("last March", date(2026, 4, 9)) > near("last March", date(2023, 3, 9)));
    }

    #[test]
    fn a_note_is_of_the_day_that_it_says() {
        for (title, path, text) in [
            ("daily/2026-03-14", "", "Due 2027-01-01"),
            ("Kick-off", "/notes/2026-03-14-kick-off.md", ""),
            ("Kick-off", "", "---\ndue: 2027-01-01\ndate: \"2026-03-14\"\n---\nHello"),
            ("Kick-off", "", "# Kick-off\n\nSaturday, 14 March 2026\n"),
        ] {
            assert_eq!(day_written(title, path, text), Some(date(2026, 3, 14)), "{title} {path} {text}");
        }
        assert_eq!(day_written("Chores", "/notes/Chores.md", "- [ ] Taxes due 2026-03-14"), None);
    }
}
