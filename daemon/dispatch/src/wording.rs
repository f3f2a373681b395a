//! The parts that answers and routines' messages have in common.

use matins_actions::Change;
use matins_attention::{CONFIRMED, Phrases};
use matins_domain::text::one_line;
use matins_domain::{Button, Failure};

/// A button's command has 64 bytes.
const MOST_UNDONE_AT_ONCE: usize = 5;

pub(crate) fn paragraphs(parts: &[String]) -> String {
    parts.iter().map(String::as_str).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub(crate) fn confirmations(changes: &[Change]) -> String {
    let said = changes.iter().filter(|change| !change.text.is_empty());
    said.map(|change| format!("{CONFIRMED} {}", change.text)).collect::<Vec<_>>().join("\n")
}

/// Their ids, newest first.
pub(crate) fn undoable(changes: &[Change]) -> Vec<String> {
    changes.iter().rev().filter(|change| change.can_be_undone).map(|change| change.id.into()).collect()
}

pub(crate) fn undo_button(phrases: &Phrases, changes: &[Change]) -> Option<Button> {
    let ids = undoable(changes);
    (1..=MOST_UNDONE_AT_ONCE).contains(&ids.len()).then(|| Button {
        label: phrases.get("button_undo").to_owned(),
        command: format!("/undo {}", ids.join(" ")),
    })
}

/// The outcome of a run.
pub(crate) fn failed(failure: &Failure) -> String {
    format!("failed: {}", one_line(&failure.cause, 200))
}

pub fn warning(Failure { cause, fix, .. }: &Failure) -> String {
    let mut sentence = cause.trim_end_matches('.').to_owned();
    // A setting's key, a tool's name or a file's keeps its case.
    let is_word = cause.split(' ').next().is_some_and(|first| first.chars().all(char::is_alphabetic));
    if let Some(initial) = sentence.get_mut(..1).filter(|_| is_word) {
        initial.make_ascii_uppercase();
    }
    format!("⚠ {sentence}. {}", fix.as_deref().unwrap_or_default()).trim_end().to_owned()
}
