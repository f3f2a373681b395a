//! What counts as a word, the same way for the index and for a query.

use std::borrow::Cow;

use matins_recall::is_unspaced;

/// Makes each character of such scripts a word, so that any run of them is found as a phrase.
pub(super) fn spaced(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(is_unspaced) {
        return text.into();
    }
    let mut spaced = String::with_capacity(text.len() * 2);
    for c in text.chars() {
        if is_unspaced(c) { spaced.extend([' ', c, ' ']) } else { spaced.push(c) }
    }
    spaced.into()
}

/// An FTS5 string, in which nothing is syntax.
pub(super) fn phrase(text: &str) -> String {
    format!("\"{}\"", spaced(text).replace(['"', '\0'], " "))
}

/// A token that no typed word matches: it starts with a character for private use.
pub(super) fn tag(name: &str) -> String {
    format!("\u{e000}{name}")
}
