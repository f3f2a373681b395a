//! Makes plain text fit for Telegram.

use std::ops::Range;

const LIMIT_UTF16: usize = 4096;
const WORD_JOINER: char = '\u{2060}';

/// Even without a parse mode, Telegram makes `@name` a link and `/name` a button that sends that
/// command as the owner. An invisible character after the sign stops both. Mail addresses, paths
/// and links keep their bytes.
pub fn defuse(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for run in text.split_inclusive([' ', '\n']) {
        // The second half of a link that `split` has cut is no link.
        let stays_whole = run.len() <= LIMIT_UTF16 / 2;
        for word in run.split_inclusive(|c: char| c.is_whitespace() || "<>\"«»".contains(c)) {
            let path = link_path(word).filter(|_| stays_whole).unwrap_or_default();
            for (index, c) in word.char_indices() {
                safe.push(c);
                let (before, after) = (word.split_at(index).0, word.split_at(index + c.len_utf8()).1);
                if !path.contains(&index) && is_live(before, c, after) {
                    safe.push(WORD_JOINER);
                }
            }
        }
    }
    safe
}

/// For a draft, which has no way to turn link previews off: nothing in it is a link.
pub fn defuse_with_links(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if safe.ends_with(['@', '/', '.', ':']) && !c.is_whitespace() {
            safe.push(WORD_JOINER);
        }
        safe.push(c);
    }
    safe
}

/// Undoes [`defuse`], so that a command which the owner copies from a message works.
pub fn rearm(text: &str) -> String {
    text.replace(WORD_JOINER, "")
}

/// Follows `match_mentions` and `match_bot_commands` in TDLib, erring towards yes.
fn is_live(before: &str, sign: char, after: &str) -> bool {
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    matches!(sign, '@' | '/')
        && after.starts_with(in_name)
        && !before.ends_with(|c: char| c.is_alphanumeric() || c == '_')
        && (sign == '@' || !(before.ends_with('/') || after.trim_start_matches(in_name).starts_with('/')))
}

/// What Telegram is sure to take as the path of a link, and so not as a command. It knows no link
/// with a one-letter top-level domain, and ends one at punctuation such as `…`.
fn link_path(word: &str) -> Option<Range<usize>> {
    let link = word.trim_start_matches(['(', '[']);
    let rest = link.strip_prefix("https://").or_else(|| link.strip_prefix("http://"))?;
    let (host, path) = rest.split_once(['/', '?', '#'])?;
    let (labels, top) = host.rsplit_once('.')?;
    let is_label = |label: &str| {
        (1..64).contains(&label.len())
            && !label.ends_with('-')
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let is_top = (2..64).contains(&top.len()) && top.chars().all(|c| c.is_ascii_lowercase());
    let start = word.len() - path.len();
    let length = path.find(|c: char| !c.is_ascii_graphic()).unwrap_or(path.len());
    (is_top && labels.split('.').all(is_label)).then_some(start..start + length)
}

/// Parts within Telegram's limit, cut at a line end, else at a space, else between characters.
pub fn split(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (part, later) = rest.split_at(first_cut(rest));
        parts.push(part.trim_end());
        rest = later.trim_start();
    }
    parts
}

fn first_cut(text: &str) -> usize {
    let mut units = 0;
    let overflow = text.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > LIMIT_UTF16
    });
    let Some((end, c)) = overflow else { return text.len() };
    let window = text.split_at(end + c.len_utf8()).0;
    // A part that began with a sign would make it live.
    let between_characters = || window.rfind(|c| c != '@' && c != '/').filter(|cut| *cut > 0);
    window.rfind('\n').or_else(|| window.rfind(' ')).or_else(between_characters).unwrap_or(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_and_commands_are_defused() {
        for expected in [
            "/·approve 12",
            "ask @·support (or /·stop)",
            "Re:\n/·start@other_bot",
            "会議、/·deny",
            "http://a.example,/·approve",
            "<https://a.example/x>@·name",
            "/·approve,https://a.example/",
            "https://a.example/x…/·undo",
            "http://a.b/,/·undo",
            "shttp://a.example/,/·undo",
            "http://a.example:99999/,/·undo",
        ] {
            assert_eq!(defuse(&expected.replace('·', "")).replace(WORD_JOINER, "·"), expected);
        }
    }

    #[test]
    fn addresses_keep_their_bytes() {
        let text = "josé@example.org and/or 3/4 @ 5, /etc/hosts https://a.example/@ann/-/edit?next=/home";
        assert_eq!(defuse(text), text);
    }

    #[test]
    fn a_link_that_gets_cut_exposes_no_command() {
        let text = defuse(&format!("https://a.example/{},/undo", "x".repeat(LIMIT_UTF16)));
        assert!(split(&text)[1].ends_with(",/\u{2060}undo"));
    }

    #[test]
    fn the_limit_counts_utf16_units() {
        let full = "😀".repeat(2048);
        assert_eq!(split(&full), [&full]);
        assert_eq!(split(&format!("{full}😀")), [&full, "😀"]);
        assert_eq!(split(&format!("{full}\nb c")), [&full, "b c"]);
    }

    #[test]
    fn cuts_prefer_line_ends_and_expose_no_command() {
        let long = "a".repeat(4090);
        assert_eq!(split(&format!("{long}\n\nb c d e f")), [&long, "b c d e f"]);
        assert_eq!(split(&format!("{long} bcdefgh")), [&long, "bcdefgh"]);
        assert_eq!(split(&format!("{long}bcdefg/stop"))[1], "g/stop");
        assert!(split(" \n").is_empty());
    }
}
