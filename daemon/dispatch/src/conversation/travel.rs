//! "/travel", and the sentences that need no model.

use matins_actions::change::{Back, Travel};
use matins_actions::{Context, read};
use matins_domain::{Failure, Result};

use super::commands::{change, show, without_word};
use super::response::Response;

pub(super) fn command(owner: Context, rest: &str) -> Result<Response> {
    match Travel::said(rest) {
        Some(travel) => change(owner, travel),
        None if rest.is_empty() => show(owner, read::Zone {}, |zone| zone.text),
        None => {
            Err(Failure::rephrase("a stay needs a last day")
                .with_fix("Say it like /travel London until Friday."))
        }
    }
}

/// "I'm in London until Friday" and "I'm back", when no model can take them.
pub(super) fn unaided(owner: Context, words: &str) -> Option<Result<Response>> {
    let words = words.trim_end_matches(['.', '!']);
    let short = ["i'm", "i’m", "im"].iter().find_map(|word| without_word(words, word));
    let rest = short.or_else(|| without_word(without_word(words, "i")?, "am"))?;
    let returns = [
        ("back", ""),
        ("back home", "home"),
        ("home", "home"),
        ("back at work", "work"),
        ("back to work", "work"),
    ];
    if let Some((_, place)) = returns.iter().find(|(said, _)| rest.eq_ignore_ascii_case(said)) {
        return Some(change(owner, Back { at: Some((*place).to_owned()) }));
    }
    Some(change(owner, Travel::said(without_word(rest, "in")?)?))
}
