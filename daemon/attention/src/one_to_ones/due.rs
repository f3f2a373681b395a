//! The last day that a promise's words give it, in any of the four languages.

use jiff::civil::Date;
use matins_domain::Moment;
use matins_prose::{dates, with_english_days};

use crate::due::resolve;

const LONGEST_PHRASE: usize = 7;
/// A time phrase without one of these is more likely a number or a name, such as May.
const DAYS: &str = "today tonight tomorrow monday tuesday wednesday thursday friday saturday sunday \
                    mon tue tues wed thu thur thurs fri week weeks days month";
const DEADLINES: [&str; 4] = ["by", "before", "until", "within"];
const OPENINGS: [&str; 8] = ["on", "in", "this", "next", "today", "tomorrow", "day", "end"];
/// In "move it to Friday" and "the Friday report", the day is not when it is done.
const OF_SOMETHING_ELSE: [&str; 5] = ["to", "about", "the", "of", "from"];
const FARTHEST: i64 = 300;

/// "By" outranks any other day that is named. Two days of one rank give none.
pub fn due_in(clause: &str, said: &Moment) -> Option<Date> {
    let words = with_english_days(clause);
    let (sentence, mut deadlines, mut others) = (words.join(" "), Vec::new(), Vec::new());
    let mut start = 0;
    while let Some(first) = words.get(start).map(String::as_str) {
        let day_up_to = |end: usize| {
            let phrase = &words[start..end];
            let has_day = phrase.iter().any(|word| is_day(word));
            Some((end, has_day.then(|| resolve(&sentence, &phrase.join(" "), said))??))
        };
        let Some((end, day)) =
            (start + 1..=words.len().min(start + LONGEST_PHRASE)).rev().find_map(day_up_to)
        else {
            start += 1;
            continue;
        };
        let is_of_something_else = [Some(first), start.checked_sub(1).map(|before| words[before].as_str())]
            .iter()
            .any(|word| word.is_some_and(|word| OF_SOMETHING_ELSE.contains(&word)));
        let is_possessive = words.get(end).is_some_and(|next| next == "s");
        if DEADLINES.contains(&first) {
            deadlines.push(day);
        } else if !is_of_something_else && !is_possessive && (OPENINGS.contains(&first) || end == words.len())
        {
            others.push(day);
        }
        start = end;
    }
    let written = written_days(clause, said);
    let mut days = [deadlines, written, others].into_iter().find(|days| !days.is_empty())?;
    days.dedup();
    <[Date; 1]>::try_from(days).ok().map(|[day]| day)
}

/// Or an ordinal, such as "15th".
fn is_day(word: &str) -> bool {
    let ending = word.trim_start_matches(|c: char| c.is_ascii_digit());
    DAYS.split_whitespace().any(|day| day == word)
        || (ending != word && ["st", "nd", "rd", "th"].contains(&ending))
}

fn written_days(clause: &str, said: &Moment) -> Vec<Date> {
    let today = said.today();
    let ahead = dates(clause).into_iter().filter_map(|date| {
        let years = date.year.map_or([today.year(), today.year() + 1], |year| [year; 2]);
        years
            .into_iter()
            .filter_map(|year| Date::new(year, date.month, date.day).ok())
            .find(|day| *day >= today)
    });
    ahead.filter(|day| -said.days_since(*day) <= FARTHEST).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_found_in_four_languages_or_left_open() {
        let tuesday = Moment { now: "2027-01-05T14:00:00Z".parse().unwrap(), zone: jiff::tz::TimeZone::UTC };
        for (clause, due) in [
            ("I'll send the deck by Friday.", "01-08"),
            ("I'll send the deck Friday", "01-08"),
            ("Tomorrow I'll send 2 decks", "01-06"),
            ("I'll book the room for 14 March by the end of the week", "01-08"),
            ("Dana will pay by the 15th", "01-15"),
            ("Dana will pay in two weeks", "01-19"),
            ("I'll send it next Friday", "01-15"),
            ("Ich schicke das Deck bis Freitag.", "01-08"),
            ("Dana bucht übermorgen den Raum", "01-07"),
            ("Ich schicke es bis zum 15. März", "03-15"),
            ("Ich melde mich bis Ende des Monats", "01-31"),
            ("J'enverrai le deck d'ici vendredi", "01-08"),
            ("Dana va réserver la salle vendredi prochain", "01-15"),
            ("Enviaré el plan el viernes por la mañana", "01-08"),
            ("Dana reservará la sala mañana", "01-06"),
            ("I'll send Monday's notes", ""),
            ("I'll send the notes from Monday", ""),
            ("J'enverrai les notes de lundi", ""),
            ("I'll move the Friday review", ""),
            ("I'll move it to Friday", ""),
            ("I'll send it Thursday or Friday", ""),
            ("I'll ask May about room 2", ""),
            ("I'll send it next week", ""),
        ] {
            assert_eq!(due_in(clause, &tuesday), format!("2027-{due}").parse().ok(), "{clause}");
        }
    }
}
