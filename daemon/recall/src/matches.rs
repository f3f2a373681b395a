//! Where a question's terms stand in a text.

use matins_prose::fold;

use crate::words::{stem, words};
use crate::{Question, Term};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Match {
    pub term: usize,
    /// In words.
    pub place: usize,
    /// In bytes.
    pub offset: usize,
}

#[derive(Debug, Default)]
pub struct Matches {
    /// In the order of the text.
    pub(crate) found: Vec<Match>,
    /// Of the whole text, in words.
    pub(crate) length: usize,
}

impl Matches {
    pub fn of(question: &Question, text: &str) -> Self {
        let mut matches = Self::default();
        matches.read_on(question, text);
        matches
    }

    /// For a further text of the same item.
    pub fn read_on(&mut self, question: &Question, text: &str) {
        // Stemming is slow, and most words are ruled out by their first letter.
        let forms = question.terms.iter().flat_map(|term| &term.forms);
        let initials = forms.fold(0, |initials, form| initials | initial(form));
        let mut folded = String::new();
        for (offset, word) in words(text) {
            let place = self.length;
            self.length += 1;
            if initials & initial(word) != 0 {
                folded.clear();
                folded.extend(word.chars().map(folded_letter));
                let rest = text.split_at(offset).1;
                let term = question.terms.iter().position(|term| is_match(term, &folded, rest));
                self.found.extend(term.map(|term| Match { term, place, offset }));
            }
        }
    }

    pub fn count(&self, term: usize) -> usize {
        self.found.iter().filter(|found| found.term == term).count()
    }
}

fn folded_letter(letter: char) -> char {
    if letter.is_ascii() { letter.to_ascii_lowercase() } else { fold(letter) }
}

/// One of 128 bits.
fn initial(word: &str) -> u128 {
    word.chars().next().map_or(0, |letter| 1 << (folded_letter(letter) as u32 % 128))
}

/// `rest` is the text from the word on.
fn is_match(term: &Term, folded: &str, rest: &str) -> bool {
    if term.stems.is_empty() {
        let mut letters = rest.chars().map(folded_letter);
        // A phrase may be spaced or broken in another way.
        let is_same = |typed: char, written: char| {
            folded_letter(typed) == written || !(typed.is_alphanumeric() || written.is_alphanumeric())
        };
        return term
            .word()
            .chars()
            .all(|typed| letters.next().is_some_and(|written| is_same(typed, written)));
    }
    term.stems.iter().any(|wanted| {
        // A stem's last letter need not be the word's, as in "happi".
        let start = &wanted.as_bytes()[..wanted.len().saturating_sub(1).max(wanted.len().min(2))];
        folded.as_bytes().starts_with(start) && (folded == wanted || stem(folded) == *wanted)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::question::asked;

    #[test]
    fn a_term_is_found_in_any_form_case_and_script() {
        for (typed, text, places) in [
            ("buy", "She BOUGHT it, buying twice; no buyer", &[1, 3][..]),
            ("happy", "Happiness", &[0]),
            ("café", "The Cafe, a cafeteria", &[1]),
            ("inv-2041", "inv 2040, INV 2041", &[2]),
            ("会議", "明日の会議", &[3]),
            ("Москва", "в МОСКВА", &[1]),
        ] {
            let found = Matches::of(&asked(typed), text).found;
            assert_eq!(found.iter().map(|found| found.place).collect::<Vec<_>>(), places, "{typed}");
        }
    }
}
