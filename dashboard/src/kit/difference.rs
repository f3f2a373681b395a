//! A unified diff.

use leptos::prelude::*;
use matins_domain::text::{head, printable};

use super::Rendered;

const MOST_LINES: usize = 1000;
const LONGEST_DIFF: usize = 100_000;

/// `skipped` is how many of its first lines say nothing to a reader.
#[component]
pub fn Difference(unified: String, skipped: usize) -> impl IntoView {
    let text = printable(head(&unified, LONGEST_DIFF));
    let mut lines = text.lines().skip(skipped);
    let line = |line: &str| match line.chars().next() {
        Some('+') => view! { <ins>{line.to_owned()}</ins> }.rendered(),
        Some('-') => view! { <del>{line.to_owned()}</del> }.rendered(),
        Some('@') => view! { <hr /> }.rendered(),
        _ => view! { <span>{line.to_owned()}</span> }.rendered(),
    };
    let shown = lines.by_ref().take(MOST_LINES).map(line).collect_view();
    let note = match shown.is_empty() {
        true => Some("Only the line ends changed."),
        false => (lines.next().is_some() || unified.len() > LONGEST_DIFF)
            .then_some("The rest is too long to show here."),
    };
    view! { <div class="diff">{shown} {note.map(|note| view! { <span class="small">{note}</span> })}</div> }
        .rendered()
}
