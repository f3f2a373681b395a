//! What counts as a word, and which words are forms of one another.

use rust_stemmers::{Algorithm, Stemmer};

/// Scripts that put no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{0eff}' // Thai, Lao
        | '\u{3040}'..='\u{30ff}' // kana
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han
        | '\u{ac00}'..='\u{d7af}' // Hangul, whose particles cling to the word
        | '\u{ff66}'..='\u{ff9f}' // half-width kana
    )
}

/// Such a word tells a sentence from keywords.
pub fn is_filler(word: &str) -> bool {
    is_among(word, include_str!("fillers.txt"))
}

/// In a sentence, it says nothing about the subject.
pub(crate) fn is_aside(word: &str) -> bool {
    is_filler(word) || is_among(word, include_str!("asides.txt"))
}

pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}

pub(crate) fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// The word, and the forms of it that no stemmer finds: "buy" and "bought".
pub(crate) fn forms(word: &str) -> Vec<&str> {
    let own = stem(word);
    let has_it = |line: &&str| is_among(word, line) || line.split(' ').next().is_some_and(|base| base == own);
    let others = include_str!("irregular.txt").lines().find(has_it).unwrap_or_default();
    [word].into_iter().chain(others.split_whitespace().filter(|form| *form != word)).collect()
}

/// Each word with its offset. In a script without spaces, each character is one.
pub(crate) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let first = rest.chars().next()?;
        let length = match is_unspaced(first) {
            true => first.len_utf8(),
            false => rest.find(|c: char| !c.is_alphanumeric() || is_unspaced(c)).unwrap_or(rest.len()),
        };
        let (offset, (word, after)) = (text.len() - rest.len(), rest.split_at(length));
        rest = after;
        Some((offset, word))
    })
}
