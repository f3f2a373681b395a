//! What "2" in "/done 2" stands for, and what a bare "/done" does.

use matins_attention::Scene;
use matins_domain::{Failure, Id, Result, kind};

/// An id for a number from the last list, or with nothing typed for the one thing last spoken of.
pub(super) fn resolve(scene: &Scene, typed: &str) -> Result<String> {
    let place = typed.trim_start_matches('#').trim_end_matches('.').parse::<u8>().ok().map(usize::from);
    if place.is_none() && !typed.is_empty() {
        return Ok(typed.to_owned());
    }
    let entries = scene.conversation()?;
    let naming =
        entries.iter().rev().filter(|entry| entry.kind != kind::SUMMARY).map(|entry| &entry.about.mentions);
    let mut naming = naming.filter(|mentions| !mentions.is_empty());
    let found = match place {
        Some(_) => naming
            .find(|mentions| mentions.iter().any(|mention| mention.place.is_some()))
            .and_then(|mentions| mentions.iter().find(|mention| mention.place == place)),
        None => naming.next().filter(|mentions| mentions.len() == 1).and_then(|mentions| mentions.first()),
    };
    found.map(|mention| mention.id.into()).ok_or_else(|| {
        let cause = place.map_or_else(
            || "it is not clear which one".to_owned(),
            |place| format!("the last list has no number {place}"),
        );
        Failure::rephrase(cause).with_fix("Name one by its number in /loops or /reminders.")
    })
}

/// Tells "2 tomorrow" from "2 hours".
pub(super) fn and_time(scene: &Scene, typed: &str) -> Result<(String, String)> {
    let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    let is_time = |phrase| matins_when::parse(phrase, &scene.moment).is_ok();
    let is_number = first.trim_start_matches('#').parse::<u8>().is_ok();
    let names_one = match is_number {
        true => rest.is_empty() || is_time(rest) || !is_time(typed),
        false => first.parse::<Id>().is_ok() && !is_time(typed),
    };
    let (which, when) = if names_one { (first, rest) } else { ("", typed) };
    Ok((resolve(scene, which)?, if when.is_empty() { "tomorrow" } else { when }.to_owned()))
}

/// Tells "2 gladly" from "gladly".
pub(super) fn and_words<'a>(scene: &Scene, typed: &'a str) -> Result<(String, &'a str)> {
    let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    let names_one = first.trim_start_matches('#').parse::<u8>().is_ok() || first.parse::<Id>().is_ok();
    let (which, words) = if names_one { (first, rest) } else { ("", typed) };
    Ok((resolve(scene, which)?, words.trim()))
}
