//! Replaces the secrets in a text by markers.

mod accounts;
mod codes;
mod credentials;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use matins_domain::text::{MASKED, one_line};
use regex::Regex;

const MOST_REPLACED: usize = 100;
/// In code, what follows `password:` or `password =` is mostly a type or a variable.
const NO_VALUES: &str = "password String string str Option Secret SecretString Vec bytes bool boolean any None null nil undefined";

/// The text with `[masked]` for each one-time code, card number, IBAN, password, key and token.
/// JSON stays valid as long as its secrets are inside strings, and masking twice changes nothing.
pub fn mask(text: &str) -> Cow<'_, str> {
    without(text, secrets(text))
}

/// The same for a piece of a repository. A call that fetches a password is none, and a line of a key
/// is masked without the lines around it, which a search leaves out.
pub fn mask_code(text: &str) -> Cow<'_, str> {
    static LINE_OF_A_KEY: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Za-z0-9+/]{60,}=*"));
    let is_expression = |secret: &Range<usize>| {
        let (before, value) =
            (text.get(..secret.start).unwrap_or_default(), text.get(secret.clone()).unwrap_or_default());
        let has_a_path =
            value.contains(['(', '[']) || ["self.", "this."].iter().any(|start| value.starts_with(start));
        (has_a_path || NO_VALUES.split(' ').any(|word| value.split('<').next() == Some(word)))
            && !value.contains(char::is_numeric)
            && before.ends_with([' ', '='])
            && value.starts_with(char::is_alphabetic)
    };
    let is_random = |run: &&str| {
        [char::is_uppercase, char::is_lowercase, char::is_numeric].iter().all(|kind| run.contains(kind))
    };
    let lines = LINE_OF_A_KEY
        .find_iter(text)
        .filter(|run| is_random(&run.as_str()) && run.as_str().matches('/').count() < 7);
    without(
        text,
        secrets(text)
            .into_iter()
            .filter(|it| !is_expression(it))
            .chain(lines.map(|run| run.range()))
            .collect(),
    )
}

fn without(text: &str, mut secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    let mut done = 0;
    for secret in secrets {
        if let Some(between) = text.get(done..secret.start) {
            masked.extend([between, MASKED]);
        }
        done = done.max(secret.end);
    }
    masked.extend(text.get(done..));
    Cow::Owned(masked)
}

/// Masks `part` of a mail for what the whole of it gives away: a code is often named only in the
/// subject, or a sentence earlier.
pub fn mask_within(subject: &str, body: &str, part: &str) -> String {
    let whole = format!("{subject}\n{body}");
    let mut found: Vec<&str> = secrets(&whole).into_iter().filter_map(|secret| whole.get(secret)).collect();
    found.sort_unstable_by_key(|secret| (Reverse(secret.len()), *secret));
    found.dedup();
    // The usual masking takes care of any beyond these.
    let known = found.into_iter().filter(|secret| secret.len() > 3).take(MOST_REPLACED);
    mask(&known.fold(part.to_owned(), |part, secret| part.replace(secret, MASKED))).into_owned()
}

/// On one line of at most `limit` characters. Half a secret would no longer be known for one, so
/// whatever has to be cut is masked first.
pub fn shorten(text: &str, limit: usize) -> String {
    let may_cut_secret = text.len() > limit && text.contains(|c: char| c.is_ascii_digit() || c == '_');
    one_line(&if may_cut_secret { mask(text) } else { text.into() }, limit)
}

fn secrets(text: &str) -> Vec<Range<usize>> {
    let plain = unescaped(text);
    [credentials::find, accounts::find, codes::find].iter().flat_map(|find| find(&plain)).collect()
}

/// Tool results are JSON, where a code on a line of its own reads `\n123456\n`. Turns such escapes
/// into what they mean, padded so that every offset stays the same.
fn unescaped(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return Cow::Borrowed(text);
    }
    let escapes = [("\\n", " \n"), ("\\r", "  "), ("\\t", "  "), ("\\\"", "\"\"")];
    let parts = text.split("\\\\").map(|part| {
        escapes.iter().fold(part.to_owned(), |part, (escape, meaning)| part.replace(escape, meaning))
    });
    Cow::Owned(parts.collect::<Vec<_>>().join("\\\\"))
}

#[allow(clippy::unwrap_used, reason = "the patterns are constants, and every test of masking compiles them")]
fn pattern(source: &str) -> Regex {
    Regex::new(source).unwrap()
}
