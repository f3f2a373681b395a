//! Makes other people's text harmless in Markdown.

use std::iter::once;

use matins_domain::text::one_line;

use crate::markdown::{split_bullet, without_comments};
use crate::masks::is_mask;

const PLAIN_LIMIT: usize = 500;
pub const INERT_LIMIT: usize = 4000;

/// The text on one line, escaped so that neither CommonMark nor Obsidian finds markup in it.
pub fn plain(text: &str) -> String {
    let line = one_line(text, PLAIN_LIMIT);
    let mut escaped = String::new();
    for ((at, c), next) in line.char_indices().zip(line.chars().skip(1).chain(once(' '))) {
        let (before, rest) = line.split_at(at);
        let is_markup = match c {
            '\\' | '[' | ']' | '*' | '`' | '~' | '$' | '^' | '#' => true,
            '_' => !(before.ends_with(char::is_alphanumeric) && next.is_alphanumeric()),
            '&' => rest.split(' ').next().is_some_and(|word| word.contains(';')),
            // Obsidian's highlights and comments.
            '=' | '%' => before.ends_with(c),
            // Bare addresses, which would become links, and Dataview's fields.
            '/' | ':' => before.ends_with(':'),
            '.' if before.to_ascii_lowercase().ends_with("www") => true,
            // Nested lists and quotes.
            '.' | ')' => next == ' ' && before.parse::<u32>().is_ok(),
            '-' | '+' | '>' => at == 0,
            _ => false,
        };
        match c {
            // No `<` is left, so nothing can pass for a fence marker or an id.
            '<' => escaped.push_str("&lt;"),
            _ if is_markup => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// One line that can be a bullet or a task and hold wiki-links, but can make no image, embed, link
/// with a hidden target, HTML, comment, code, heading, front matter or mask. Applying it twice changes
/// nothing more, since a model writes back what it has read.
pub fn inert(text: &str) -> String {
    let line = one_line(text, INERT_LIMIT);
    let (bullet, item) = split_bullet(&line);
    let tick = ["[ ] ", "[x] "].into_iter().find(|tick| !bullet.is_empty() && item.starts_with(tick));
    let (tick, words) = item.split_at(tick.map_or(0, str::len));
    no_mask([bullet, tick, &escape_words(words)].concat())
}

/// A whole page that keeps its Markdown, but has no mask, and no comment: one can be a fence's marker,
/// and a line's label does not cover what stands behind it.
pub fn disarmed(text: &str) -> String {
    let visible = without_comments(text).replace("<!--", "&lt;!--");
    visible.lines().map(|line| no_mask(line.to_owned()) + "\n").collect()
}

fn no_mask(line: String) -> String {
    if is_mask(&line) { line.replacen(':', "\\:", 1) } else { line }
}

fn escape_words(words: &str) -> String {
    let has_words = words.contains(char::is_alphanumeric);
    let (mut escaped, mut rest) = (String::new(), words);
    while let Some(c) = rest.chars().next() {
        let after = rest.split_at(c.len_utf8()).1;
        let is_escape =
            c == '\\' && after.starts_with(|next: char| next.is_ascii_punctuation() && next != '<');
        let kept = if is_escape { Some(2) } else { wiki_link(rest).filter(|_| !escaped.ends_with('!')) };
        if let Some((kept, after)) = kept.map(|length| rest.split_at(length)) {
            escaped.push_str(kept);
            rest = after;
            continue;
        }
        let is_markup = match c {
            '[' | ']' | '`' => true,
            '\\' => after.starts_with('<'),
            '#' => escaped.ends_with([' ', '>']) || !escaped.contains(char::is_alphanumeric),
            '>' => escaped.is_empty(),
            // Obsidian's comments, and code fences.
            '%' | '~' => escaped.ends_with(c),
            // Mathematics can carry styles. It cannot end before a digit, so prices stay as they are.
            '$' => escaped.ends_with(c) || !after.starts_with(|next: char| next.is_ascii_digit()),
            // Rules, front matter and the underline of a heading.
            '-' | '=' | '*' | '_' | '+' => escaped.is_empty() && !has_words,
            _ => false,
        };
        match c {
            '<' => escaped.push_str("&lt;"),
            _ if is_markup => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
        rest = after;
    }
    escaped
}

/// The length of the plain wiki-link that the text starts with.
fn wiki_link(text: &str) -> Option<usize> {
    let (inside, after) = text.strip_prefix("[[")?.split_once("]]")?;
    let is_plain = !inside.trim().is_empty() && fits_a_link(inside) && !after.starts_with('(');
    is_plain.then_some(text.len() - after.len())
}

/// Whether the text stays text between `[[` and `]]`.
pub fn fits_a_link(text: &str) -> bool {
    !text.contains(['[', ']', '<', '>', '`', '\\', '$', ':'])
        && !text.contains(char::is_control)
        && !text.contains("%%")
}
