//! "I'm off until Monday", when no model can take it.

use matins_actions::Context;
use matins_actions::change::Off;
use matins_domain::Result;

use super::commands::change;
use super::response::Response;

const SPEAKERS: [&str; 5] = ["i'm ", "i am ", "im ", "i'll be ", "i will be "];
const ABSENCES: [&str; 8] = [
    "off work",
    "off sick",
    "off",
    "on holiday",
    "on vacation",
    "on leave",
    "out of office",
    "out of the office",
];

pub(super) fn unaided(owner: Context, words: &str) -> Option<Result<Response>> {
    Some(change(owner, Off { until: Some(end_in(words)?) }))
}

/// "I'm off to the shops" and "I'm off on Friday" have none.
fn end_in(words: &str) -> Option<String> {
    let words = words.to_lowercase().replace('’', "'").split_whitespace().collect::<Vec<_>>().join(" ");
    let words = words.trim_end_matches(['.', '!']);
    let state = SPEAKERS.iter().find_map(|speaker| words.strip_prefix(speaker)).unwrap_or(words);

    let rest = ABSENCES.iter().find_map(|absence| state.strip_prefix(absence)?.strip_prefix(' '))?;
    let end = match rest {
        "today" | "for today" | "for the day" | "for the rest of the day" => "today",
        _ if rest.starts_with("for ") => rest,
        _ => ["until ", "till ", "til "].iter().find_map(|word| rest.strip_prefix(word))?,
    };
    Some(end.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_time_off_that_begins_now_is_understood() {
        let off = |until: &str| Some(until.to_owned());
        for (words, said) in [
            ("I’m off until Monday.", off("monday")),
            ("I am  on holiday till 14 March", off("14 march")),
            ("I'm off work for two weeks!", off("for two weeks")),
            ("im off sick today", off("today")),
            ("I'm off to the shops", None),
            ("I'm off on Friday", None),
            ("I'm back on Monday", None),
        ] {
            assert_eq!(end_in(words), said, "{words}");
        }
    }
}
