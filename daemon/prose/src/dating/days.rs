//! The days that a sentence names, counted from the day on which it was written.

use jiff::ToSpan;
use jiff::civil::Date;

use super::list::List;
use super::words::{
    AFTER_CLOCK, BEFORE_CLOCK, BEFORE_DATE, BEFORE_MORNING, BETWEEN_CLOCKS, DOUBTS, NEAR_DAYS, PARTS_OF_DAY,
    REWORDINGS, SHIFTS, WEEKDAYS,
};
use crate::word::fold;

/// "1 January", written on the 2nd, is more likely yesterday than next year.
const FARTHEST_WITHOUT_YEAR: i64 = 300;
/// It stands between clauses.
pub const PAUSE: &str = ",";

pub struct Sentence<'a> {
    pub text: &'a str,
    /// In lower case and without accents. A number keeps its marks: "12:30", "03/04".
    pub words: Vec<String>,
}

pub fn is_day(word: &str) -> bool {
    weekday(word).is_some() || NEAR_DAYS.iter().any(|names| names.has(word))
}

pub fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

/// Monday is 0.
fn weekday(word: &str) -> Option<i64> {
    // "Sonnabend" is a day, and no evening.
    let mut stems = [word].into_iter().chain(PARTS_OF_DAY.iter().filter_map(|part| word.strip_suffix(part)));
    stems.find_map(|stem| (0..).zip(&WEEKDAYS).find(|(_, names)| names.has(stem)).map(|(number, _)| number))
}

impl<'a> Sentence<'a> {
    pub fn of(text: &'a str) -> Self {
        let folded: String = text.to_lowercase().chars().map(fold).collect();
        let folded = folded.replace([',', ';', '(', ')', '–', '—'], " , ");
        let pieces = folded.split(|c: char| !c.is_alphanumeric() && !",:./".contains(c));
        let pieces = pieces.flat_map(|piece| piece.split(move |c| ":./".contains(c) && !is_number(piece)));
        let words = pieces.map(|word| word.trim_end_matches([':', '.'])).filter(|word| !word.is_empty());
        let mut words: Vec<String> = words.map(str::to_owned).collect();
        for (wordings, plain) in &REWORDINGS {
            while let Some((at, length)) = wordings.find(&words) {
                words.splice(at..at + length, [(*plain).to_owned()]);
            }
        }
        Self { text, words }
    }

    pub fn names_a_day(&self) -> bool {
        self.words.iter().any(|word| is_day(word)) || !crate::dates(self.text).is_empty()
    }

    pub fn has(&self, list: &List) -> bool {
        list.find(&self.words).is_some()
    }

    /// Each with the place of its first word, in order. `None` if there is any doubt about one.
    pub fn days(&self, written: Date) -> Option<Vec<(usize, Date)>> {
        if self.has(&DOUBTS) || (0..self.words.len()).any(|at| self.is_shift(at)) {
            return None;
        }
        let dates = crate::dates(self.text);
        // "Tickets for the June gig go on sale on Friday". Shorter names are other words too.
        let is_month = |word: &String| word.len() > 3 && !crate::dates(&format!("1 {word}")).is_empty();
        if dates.is_empty() && self.words.iter().any(|word| !is_number(word) && is_month(word)) {
            return None;
        }
        let numbers: Vec<usize> = (0..self.words.len()).filter(|at| self.may_be_date(*at)).collect();
        let mut days = Vec::new();
        for date in &dates {
            let in_year = |year| Date::new(year, date.month, date.day).ok().filter(|day| *day >= written);
            let next = || {
                let day = in_year(written.year()).or_else(|| in_year(written.year().saturating_add(1)));
                day.filter(|day| *day <= written.saturating_add(FARTHEST_WITHOUT_YEAR.days()))
            };
            let is_its_day = |word: &String| leading_number(word) == Some(date.day);
            let at = self.words.iter().position(is_its_day).or(numbers.first().copied())?;
            days.push((at, date.year.map_or_else(next, in_year)?));
        }
        let dated: Vec<usize> = days.iter().map(|(at, _)| *at).collect();
        for (at, word) in self.words.iter().enumerate() {
            let before = at.checked_sub(1).map_or("", |before| &self.words[before]);
            let is_morning = ["morgen", "manana"].contains(&word.as_str())
                && (BEFORE_MORNING.has(before) || weekday(before).is_some());
            let near = (0..).zip(&NEAR_DAYS).find(|(_, names)| names.has(word) && !is_morning);
            let this_weekday = i64::from(written.weekday().to_monday_zero_offset());
            let ahead = match (near, weekday(word)) {
                (Some((ahead, _)), _) => ahead,
                // It only spells out the date that follows.
                (_, Some(_)) if dated.iter().any(|number| (at..at + 4).contains(number)) => {
                    days.iter_mut().take(dates.len()).for_each(|(place, _)| *place = at.min(*place));
                    continue;
                }
                // "Friday", written on a Friday, has two readings.
                (_, Some(weekday)) if weekday == this_weekday => return None,
                (_, Some(weekday)) => (weekday - this_weekday).rem_euclid(7),
                _ => continue,
            };
            days.push((at, written.saturating_add(ahead.days())));
        }
        days.sort_unstable();
        // "Tuesday the 14th" or "03/04" may be another day than the words say.
        let agrees = |at: &usize| {
            let word = &self.words[*at];
            let is_that_day = |(_, day): &(usize, Date)| leading_number(word) == Some(day.day());
            dated.contains(at) || !word.contains('/') && days.iter().any(is_that_day)
        };
        numbers.iter().all(agrees).then_some(days)
    }

    fn is_shift(&self, at: usize) -> bool {
        let mut near = at.saturating_sub(1)..self.words.len().min(at + 4);
        let is_before_clock =
            self.words.get(at + 1).is_some_and(|word| is_number(word) && self.is_clock(at + 1));
        SHIFTS.has(&self.words[at])
            && !is_before_clock
            && near.any(|at| is_day(&self.words[at]) || is_number(&self.words[at]))
    }

    pub fn has_clock(&self) -> bool {
        (0..self.words.len()).any(|at| is_number(&self.words[at]) && self.is_clock(at))
    }

    pub fn has_date_in_figures(&self) -> bool {
        (0..self.words.len()).any(|at| self.may_be_date(at))
    }

    /// Unlike the numbers in "room 4" and "3 children".
    fn may_be_date(&self, at: usize) -> bool {
        let word = &self.words[at];
        let before = self.words[..at].iter().rfind(|word| *word != PAUSE);
        let follows_day = before.is_some_and(|word| BEFORE_DATE.has(word) || weekday(word).is_some());
        is_number(word) && !self.is_clock(at) && (follows_day || word.parse::<u32>().is_err())
    }

    fn is_clock(&self, at: usize) -> bool {
        let beside = |at: Option<usize>| at.and_then(|at| self.words.get(at)).map_or("", String::as_str);
        let word = &self.words[at];
        let unit = word.trim_matches(|c: char| c.is_ascii_digit() || c == '.');
        word.contains(':')
            || AFTER_CLOCK.has(unit)
            || unit.is_empty()
                && (BEFORE_CLOCK.has(beside(at.checked_sub(1)))
                    || AFTER_CLOCK.has(beside(Some(at + 1)))
                    || BETWEEN_CLOCKS.has(beside(Some(at + 1))) && is_number(beside(Some(at + 2))))
    }
}

fn leading_number(word: &str) -> Option<i8> {
    word.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
