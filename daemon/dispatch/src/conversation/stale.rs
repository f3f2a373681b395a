//! `/stale` and `/stale close`.

use matins_actions::Context;
use matins_actions::change::{CloseStale, Stale};
use matins_domain::{Button, Failure, Id, Result};

use super::commands::{MOST_LINES, numbered, settle};
use super::reference::{Numbers, first_word};
use super::response::Response;

const EXCEPT: [&str; 7] = ["except", "but", "keep", "außer", "sauf", "excepto", "menos"];

pub(super) fn command(owner: Context, numbers: &Numbers, typed: &str) -> Result<Response> {
    let typed = typed.to_lowercase();
    let (verb, rest) = first_word(&typed);
    let rest = rest.strip_prefix("all").unwrap_or(rest).trim_start();
    let ids = |typed| Ok(numbers.several(typed)?.into_iter().map(|referent| referent.id).collect::<Vec<_>>());
    let except = match (verb, first_word(rest)) {
        ("", _) => return list(owner, numbers),
        ("close", ("", _)) => Vec::new(),
        ("close", (word, kept)) if EXCEPT.contains(&word) && !kept.is_empty() => ids(kept)?,
        ("close", _) => return settle(owner, CloseStale { ids: Some(ids(rest)?), except: Vec::new() }),
        _ => return Err(Failure::rephrase("that is /stale, /stale close, or /stale close except N…")),
    };
    // "All" are those that the owner has before them, and not what they chose to keep last week.
    let shown: Vec<Id> = numbers.in_force()?.lines.iter().map(|line| line.id).collect();
    if !owner.perform(Stale {})?.iter().any(|open| shown.contains(&open.id)) {
        return list(owner, numbers);
    }
    settle(owner, CloseStale { ids: Some(shown.into_iter().map(String::from).collect()), except })
}

fn list(owner: Context, numbers: &Numbers) -> Result<Response> {
    let (phrases, (loops, trace)) = (numbers.scene.phrases, owner.trace(Stale {})?);
    let button =
        Button { label: phrases.get("button_close_listed").to_owned(), command: "/stale close".to_owned() };
    let buttons = (!loops.is_empty()).then_some(button);
    let lines = loops.into_iter().take(MOST_LINES).map(|open| (Some(open.id), open.line)).collect();
    Ok(numbered(lines, trace.about, phrases.get("stale_none"), 1).with_buttons(buttons))
}
