//! Tells the time from the text in "in 20 minutes to call the bank" and "to call the bank at 5pm".

use matins_domain::{Moment, Result};

use crate::{parse, refusal};

/// No time phrase has more words.
const LONGEST: usize = 16;
const LINKS: [&str; 6] = ["to", "that", "about", "of", "-", "–"];
/// Beside a time phrase, one of these may be a part of it that was not understood.
const LOOSE_ENDS: &str = "after before at on in by around or and from until every each next this last early late \
                          sometime ish the";

/// The time phrase and the text, as they were typed.
pub fn split<'a>(sentence: &'a str, moment: &Moment) -> Result<(&'a str, &'a str)> {
    let sentence = sentence.trim();
    let gaps: Vec<usize> = sentence.match_indices(char::is_whitespace).map(|(place, _)| place).collect();
    let halves = |gap: &usize| {
        let (before, after) = sentence.split_at(*gap);
        (before.trim_end_matches([',', ':', ' ']), after.trim_start())
    };
    let is_time = |phrase: &str| parse(phrase, moment).is_ok();
    let time_first = gaps.iter().take(LONGEST).rev().map(halves).find(|(when, _)| is_time(when));
    let time_first = time_first.and_then(|(when, rest)| match unlinked(rest) {
        Some(text) => Some((when, text)),
        None => rest.split_whitespace().next().filter(|word| !is_loose(word)).map(|_| (when, rest)),
    });
    let time_last = || {
        // In "take pill 2 tomorrow", the number is the text's.
        let starts_bare = |when: &str| {
            let mut words = when.split_whitespace();
            words.next().is_some_and(|first| first.parse::<u32>().is_ok())
                && words.next().is_some_and(is_time)
                && !when.contains(|c: char| c.is_uppercase())
                || when.parse::<u32>().is_ok()
        };
        let last_gaps = gaps.iter().skip(gaps.len().saturating_sub(LONGEST));
        let (text, when) = last_gaps.map(halves).find(|(_, when)| is_time(when) && !starts_bare(when))?;
        let text = unlinked(text).unwrap_or(text);
        let names_another =
            text.split_whitespace().any(|word| word.chars().all(char::is_alphabetic) && is_time(word));
        let ends_loose =
            text.split_whitespace().last().is_none_or(|word| is_loose(word) && word.parse::<u32>().is_err());
        (!names_another && !ends_loose && !LINKS.contains(&text)).then_some((when, text))
    };
    time_first.or_else(time_last).ok_or_else(|| {
        refusal("it is not clear when, or of what, to remind you")
            .with_fix("Say it like \"remind me in 20 minutes to call the bank\".")
    })
}

fn unlinked(text: &str) -> Option<&str> {
    let (first, rest) = text.split_once(char::is_whitespace)?;
    LINKS.iter().any(|link| link.eq_ignore_ascii_case(first)).then(|| rest.trim_start())
}

fn is_loose(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
        || LOOSE_ENDS.split_whitespace().chain(LINKS).any(|loose| loose.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_is_split_or_refused() {
        let moment = Moment { now: "2027-01-05T10:00:00Z".parse().unwrap(), zone: jiff::tz::TimeZone::UTC };
        for (sentence, parts) in [
            ("in 20 minutes to call the bank", Some(("in 20 minutes", "call the bank"))),
            ("in 20 minutes call the bank", Some(("in 20 minutes", "call the bank"))),
            ("tomorrow at 5pm: pay Dana 20 €", Some(("tomorrow at 5pm", "pay Dana 20 €"))),
            ("every Friday at 5 that the bins go out", Some(("every Friday at 5", "the bins go out"))),
            ("at quarter to 5 to leave", Some(("at quarter to 5", "leave"))),
            ("to call the bank tomorrow at 9", Some(("tomorrow at 9", "call the bank"))),
            ("to take pill 2 tomorrow", Some(("tomorrow", "take pill 2"))),
            ("about the lease on 14 March", Some(("on 14 March", "the lease"))),
            ("tomorrow after the gym to stretch", None),
            ("to call Dana tomorrow sometime at 5", None),
            ("to call the bank", None),
            ("in 20 minutes", None),
            ("in 20 minutes to", None),
        ] {
            assert_eq!(split(sentence, &moment).ok(), parts, "{sentence}");
        }
    }
}
