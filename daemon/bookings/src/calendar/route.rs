//! Where an event's words say that a journey goes, and on which flight or train.

use matins_domain::Stop;
use matins_domain::text::{one_line, words_of};

use crate::LONGEST;
use crate::words::Folded;

const ARROWS: [&str; 6] = ["->", "→", "➞", "➔", "=>", "✈"];
/// The words before the origin, and those before the destination.
const PAIRS: [(&str, &str); 4] = [("from ", " to "), ("von ", " nach "), ("de ", " à "), ("van ", " naar ")];

/// The value of the first line that begins with one of a list's labels and a colon.
pub fn labelled(description: &str, labels: &str) -> Option<String> {
    let pairs = description.lines().filter_map(|line| line.split_once(':'));
    let values = pairs.filter(|(label, _)| label.len() < 20 && Folded::of(label).is(labels));
    values.map(|(_, value)| one_line(value, LONGEST)).find(|value| !value.is_empty())
}

pub fn of(summary: &str, description: &str) -> Option<(Stop, Stop)> {
    let is_place = |value: &String| value.starts_with(char::is_alphabetic) && !value.contains('@');
    let listed =
        labelled(description, "from").filter(is_place).zip(labelled(description, "to").filter(is_place));
    listed.map(|(from, to)| (stop(&from), stop(&to))).or_else(|| in_line(summary))
}

/// "from A to B", "A → B", "FRA-EWR" or "A (GLC) to B (EUS)".
pub fn in_line(line: &str) -> Option<(Stop, Stop)> {
    let line = line.rsplit_once(": ").map_or(line, |(_, rest)| if rest.len() > 6 { rest } else { line });
    let lower = format!(" {}", line.to_ascii_lowercase());
    let by_words = PAIRS.iter().find_map(|(from, to)| {
        let rest = line.get(lower.find(&format!(" {from}"))? + from.len()..)?;
        rest.split_once(to)
    });
    let is_code = |text: &str| text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_uppercase());
    let by_codes = || {
        let words: Vec<&str> = words_of(line).filter(|word| *word != "to").collect();
        words.windows(2).rfind(|pair| pair.iter().all(|word| is_code(word))).map(|pair| (pair[0], pair[1]))
    };
    let (from, to) = (by_words.or_else(by_codes))
        .or_else(|| ARROWS.iter().find_map(|arrow| line.split_once(arrow)))
        .or_else(|| line.split_once(" to ").filter(|(from, _)| from.ends_with(')')))?;
    Some((stop(from), stop(to))).filter(|(from, to)| !from.name.is_empty() && !to.name.is_empty())
}

/// From "Newark Intl Apt (EWR)", or "MUNICH TERMINAL 2".
pub fn stop(text: &str) -> Stop {
    let is_code = |text: &&str| text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_uppercase());
    let coded =
        text.split_once(" (").and_then(|(name, rest)| Some((name, rest.split(')').next().filter(is_code)?)));
    let (name, code) = coded.unwrap_or((text, Some(text.trim()).filter(is_code).unwrap_or_default()));
    let name = [" TERMINAL ", " Terminal "].iter().find_map(|it| name.split_once(it)).map_or(name, |it| it.0);
    Stop {
        name: one_line(name.trim_matches([' ', ',']), LONGEST),
        code: code.to_owned(),
        city: String::new(),
    }
}

/// Such as "LH 2218".
pub fn service(summary: &str, description: &str) -> Option<String> {
    labelled(description, "service").and_then(|line| service_in(&line)).or_else(|| service_in(summary))
}

/// Up to three capitals, or an airline's letter and digit, and then a number.
pub fn service_in(line: &str) -> Option<String> {
    let words: Vec<&str> = words_of(line).collect();
    let is_service = |(carrier, number): &(&str, &str)| {
        let capitals = carrier.bytes().filter(u8::is_ascii_uppercase).count();
        let is_carrier = match carrier.len() {
            2 => capitals > 0 && carrier.bytes().all(|byte| !byte.is_ascii_lowercase() && byte.is_ascii()),
            length => length == 3 && capitals == 3,
        };
        is_carrier && (1..=5).contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit())
    };
    let at = |place: usize| {
        let apart = words.get(place + 1).map(|next| (words[place], *next));
        [apart, words[place].split_at_checked(2), words[place].split_at_checked(3)]
            .into_iter()
            .flatten()
            .find(is_service)
    };
    (0..words.len()).find_map(at).map(|(carrier, number)| format!("{carrier} {number}"))
}
