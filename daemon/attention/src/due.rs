//! The day that a promise's own words give it. What is in doubt gives none.

use jiff::civil::Date;
use matins_domain::Moment;
use matins_when::When;

const LEAD_INS: &str = "due by before on until till no not later than the";
/// Beside the words, one of these may make another day of them: "the Friday after next".
const CHANGES_BEFORE: &str = "next last following after from since of or week every each";
const CHANGES_AFTER: &str = "next after week following or of";
/// A reminder takes these for their first day, which a deadline does not mean.
const STRETCHES: [&str; 4] = ["next week", "next month", "weekend", "this weekend"];
/// "1 January", written on the 2nd, is more likely yesterday than next year.
const FARTHEST_WITHOUT_YEAR: i64 = 300;

/// `words` must stand in `sentence`, which was written at `written`.
pub(crate) fn resolve(sentence: &str, words: &str, written: &Moment) -> Option<Date> {
    let is_among = |word: &str, list: &str| list.split(' ').any(|known| known == word);
    let words = words.to_lowercase();
    let [before, after] = matins_prose::words_around(sentence, &words)?;
    if is_among(&before, CHANGES_BEFORE)
        || is_among(&after, CHANGES_AFTER)
        || is_numeric(&before)
        || is_numeric(&after)
    {
        return None;
    }
    let bare: Vec<&str> = words.split_whitespace().skip_while(|word| is_among(word, LEAD_INS)).collect();
    let phrase = bare.join(" ").replace("within ", "in ");
    if STRETCHES.contains(&phrase.trim_end_matches('.')) {
        return None;
    }
    let day_from = |now| match matins_when::parse(&phrase, &Moment { now, zone: written.zone.clone() }) {
        Ok(When { first, repeat: None }) => Some(written.local(first).date()),
        _ => None,
    };
    // "Friday", written on a Friday, has two readings.
    let due = day_from(written.now).filter(|due| day_from(written.day(0)) == Some(*due))?;
    let (ahead, has_year) = (-written.days_since(due), phrase.contains(&due.year().to_string()));
    (ahead >= 0 && (has_year || ahead <= FARTHEST_WITHOUT_YEAR)).then_some(due)
}

fn is_numeric(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_understood_or_left_open() {
        let tuesday = Moment { now: "2027-01-05T14:00:00Z".parse().unwrap(), zone: jiff::tz::TimeZone::UTC };
        for (sentence, words, due) in [
            ("I'll send it by Friday.", "by Friday", "2027-01-08"),
            ("I'll send it by Friday.", "Friday", "2027-01-08"),
            ("I'll send it today.", "today", "2027-01-05"),
            ("I'll send it by 5pm.", "by 5pm", "2027-01-05"),
            ("I'll pay by the end of the month.", "by the end of the month", "2027-01-31"),
            ("It is due no later than the 15th.", "no later than the 15th", "2027-01-15"),
            ("Object within 14 days.", "within 14 days", "2027-01-19"),
            ("It expires on 1 January 2028.", "1 January 2028", "2028-01-01"),
            ("It expires on 14 March 2028.", "14 March", ""),
            ("It was due on 1 January.", "1 January", ""),
            ("I'll send it next Friday.", "Friday", ""),
            ("I'll send it the Friday after next.", "Friday", ""),
            ("I'll send it Thursday or Friday.", "Thursday", ""),
            ("I'll send it by Tuesday.", "by Tuesday", ""),
            ("I'll send it next week.", "next week", ""),
            ("I'll send it soon.", "soon", ""),
            ("I'll send it soon.", "tomorrow", ""),
            ("I'll send it every Friday.", "every Friday", ""),
            ("It is due 03/04.", "03/04", ""),
            ("I'll send it.", "", ""),
        ] {
            assert_eq!(resolve(sentence, words, &tuesday), due.parse().ok(), "{sentence} {words}");
        }
    }
}
