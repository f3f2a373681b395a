//! The passages of one workspace that bear on some words, by BM25 over its files as they are now.

use std::collections::HashMap;

use matins_domain::text::{is_spaced_letter, words_of};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::Page;
use crate::raw::pieces;

const PASSAGE_BYTES: usize = 1200;
/// Words that agree in so many letters count as one, which does for a stemmer in most languages.
const STEM: usize = 5;
const K1: f64 = 1.2;
const B: f64 = 0.75;

#[derive(Clone, Copy)]
pub(crate) struct Passage<'a> {
    pub page: &'a Page,
    pub text: &'a str,
    /// It has every one of the words, or its page's name has.
    pub is_whole_match: bool,
}

/// Without accents, and in pairs of letters where a script has no spaces.
pub(crate) fn terms(text: &str) -> impl Iterator<Item = String> {
    words_of(text).flat_map(terms_of_word)
}

fn terms_of_word(word: &str) -> Vec<String> {
    let letters: Vec<char> = word.to_lowercase().chars().collect();
    if letters.len() > 1 && !letters.iter().all(|c| is_spaced_letter(*c)) {
        return letters.windows(2).map(String::from_iter).collect();
    }
    let stem: String = letters.into_iter().nfd().filter(|c| !is_combining_mark(*c)).take(STEM).collect();
    vec![stem.strip_suffix('s').filter(|rest| rest.len() > 2).unwrap_or(&stem).to_owned()]
}

/// Best first. Each has at least one of the words.
pub(crate) fn ranked<'a>(pages: impl Iterator<Item = &'a Page>, words: &str) -> Vec<Passage<'a>> {
    let mut wanted: HashMap<String, usize> = HashMap::new();
    for term in terms(words) {
        let place = wanted.len();
        wanted.entry(term).or_insert(place);
    }
    let (mut found, mut holders) = (Vec::new(), vec![0.0; wanted.len()]);
    let (mut count, mut bytes) = (0.0, 0.0);
    // Most words are ruled out by how they start, which spares folding them.
    let starts: Vec<&[u8]> = wanted.keys().map(|term| &term.as_bytes()[..term.len().min(3)]).collect();
    let may_be_wanted = |word: &&str| {
        let has = |start: &&[u8]| {
            word.as_bytes().get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start))
        };
        !word.is_ascii() || starts.iter().any(has)
    };
    for page in pages {
        for text in pieces(page.body().trim(), PASSAGE_BYTES).into_iter().filter(|text| !text.is_empty()) {
            let mut counts = vec![0.0_f64; wanted.len()];
            words_of(text)
                .chain(words_of(page.name()))
                .filter(may_be_wanted)
                .flat_map(terms_of_word)
                .filter_map(|term| wanted.get(&term))
                .for_each(|place| counts[*place] += 1.0);
            holders.iter_mut().zip(&counts).for_each(|(holders, count)| *holders += count.min(1.0));
            (count, bytes) = (count + 1.0, bytes + text.len() as f64);
            if counts.iter().any(|count| *count > 0.0) {
                found.push((
                    Passage { page, text, is_whole_match: counts.iter().all(|count| *count > 0.0) },
                    counts,
                ));
            }
        }
    }
    let score = |passage: &Passage, counts: &[f64]| -> f64 {
        let damping = K1 * (1.0 - B + B * passage.text.len() as f64 * count / bytes);
        let rarity = |holders: f64| (1.0 + (count - holders + 0.5) / (holders + 0.5)).ln();
        counts.iter().zip(&holders).map(|(times, holders)| rarity(*holders) * times / (times + damping)).sum()
    };
    let mut scored: Vec<_> =
        found.into_iter().map(|(passage, counts)| (score(&passage, &counts), passage)).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored.into_iter().map(|(_, passage)| passage).collect()
}
