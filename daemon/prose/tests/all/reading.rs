//! A label lists all that holds of a mail: `ask`, `urgent`, `withdraws`, `defers`, `closes`,
//! `automated`, or `none`. `ask:word` also wants that word in the chosen sentence. `greeted:a,b`
//! and `of:a,b` are checked where they are given. Of a robot's mail only `automated` is checked.

use matins_prose::{Reading, read};

use crate::cases::{Case, check};

fn reading(text: &str) -> Reading {
    match text.strip_prefix("Subject: ") {
        Some(mail) => {
            mail.split_once('\n').map_or_else(|| read(mail, ""), |(subject, body)| read(subject, body))
        }
        None => read("", text),
    }
}

fn flags(reading: &Reading) -> [(&'static str, bool); 6] {
    let by_person = !reading.automated;
    [
        ("ask", by_person && !reading.pitches && reading.ask.is_some()),
        ("urgent", by_person && reading.urgent),
        ("withdraws", by_person && reading.withdraws),
        ("defers", by_person && reading.defers),
        ("closes", by_person && reading.closes),
        ("automated", reading.automated),
    ]
}

fn label(case: &Case, name: &str) -> Option<&'static str> {
    let mut labels = case.label.split(' ').map(|label| label.split_once(':').unwrap_or((label, "")));
    labels.find(|label| label.0 == name).map(|label| label.1)
}

fn fault(case: &Case) -> Option<String> {
    let found = reading(case.text);
    let is_right = flags(&found).iter().all(|(name, holds)| label(case, name).is_some() == *holds)
        && label(case, "ask").zip(found.ask.as_ref()).is_none_or(|(word, ask)| ask.contains(word))
        && label(case, "greeted").is_none_or(|names| names == found.greeted.join(","))
        && label(case, "of").is_none_or(|names| {
            names == if found.asks_unnamed { String::new() } else { found.asked_of.join(",") }
        });
    let as_saved_on_windows = reading(&case.text.replace('\n', " \r\n"));
    (!is_right || as_saved_on_windows != found).then(|| format!("{found:?}"))
}

#[test]
fn english() {
    check(include_str!("../cases/reading-english.txt"), fault);
}

#[test]
fn other_languages() {
    check(include_str!("../cases/reading-other.txt"), fault);
}

#[test]
fn whole_mails() {
    check(include_str!("../cases/reading-second.txt"), fault);
    check(include_str!("../cases/reading-third.txt"), fault);
}

#[test]
fn indirect_wording() {
    check(include_str!("../cases/reading-indirect.txt"), fault);
}
