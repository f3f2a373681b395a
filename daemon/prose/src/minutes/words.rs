//! Walks over folded words. A list of phrases is parted by `|`.

use matins_domain::text::words_of;

use crate::word::fold;

/// In lower case and without accents. An apostrophe parts words: "I'll" is "i" and "ll".
pub fn folded_words(text: &str) -> Vec<String> {
    words_of(text).map(|word| word.chars().map(fold).collect()).collect()
}

/// What follows the first of the phrases that the words begin with.
pub fn after<'a>(words: &'a [String], phrases: &str) -> Option<&'a [String]> {
    let past = |rest: &'a [String], wanted| Some(rest.split_first().filter(|(word, _)| *word == wanted)?.1);
    phrases.split('|').find_map(|phrase| phrase.split_whitespace().try_fold(words, past))
}

pub fn begins(words: &[String], phrases: &str) -> bool {
    after(words, phrases).is_some()
}

pub fn has(words: &[String], phrases: &str) -> bool {
    (0..words.len()).any(|start| begins(&words[start..], phrases))
}

/// Past any number of phrases from these lists.
pub fn skipping<'a>(mut words: &'a [String], lists: &[&str]) -> &'a [String] {
    while let Some(rest) = lists.iter().find_map(|phrases| after(words, phrases)) {
        words = rest;
    }
    words
}
