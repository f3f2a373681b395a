//! BERT's uncased WordPiece (Devlin et al. 2019): each word is cut into the longest pieces that are known.

use std::collections::HashMap;
use std::io;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A longer one is no word, and cutting it would take long.
const LONGEST_WORD: usize = 100;

pub struct Vocabulary {
    pieces: HashMap<String, usize>,
    start: usize,
    end: usize,
    unknown: usize,
}

impl Vocabulary {
    /// A piece's number is that of its line.
    pub fn new(lines: &str) -> io::Result<Self> {
        let pieces: HashMap<String, usize> = lines.lines().map(str::to_owned).zip(0..).collect();
        let special =
            |name| pieces.get(name).copied().ok_or_else(|| io::Error::other(format!("it lacks {name}")));
        Ok(Self { start: special("[CLS]")?, end: special("[SEP]")?, unknown: special("[UNK]")?, pieces })
    }

    pub fn tokens(&self, text: &str, most: usize) -> Vec<usize> {
        let mut spaced = String::with_capacity(text.len());
        for letter in text.to_lowercase().nfd().filter(|letter| !is_combining_mark(*letter)) {
            let is_han = matches!(letter, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}');
            match letter {
                _ if letter.is_control() => spaced.push(' '),
                _ if letter.is_alphanumeric() && !is_han => spaced.push(letter),
                _ => spaced.extend([' ', letter, ' ']),
            }
        }
        let words = spaced.split_whitespace();
        let pieces = words.flat_map(|word| self.cut(word).unwrap_or_else(|| vec![self.unknown]));
        [self.start].into_iter().chain(pieces.take(most.saturating_sub(2))).chain([self.end]).collect()
    }

    fn cut(&self, word: &str) -> Option<Vec<usize>> {
        let (mut tokens, mut rest) = (Vec::new(), Some(word).filter(|word| word.len() <= LONGEST_WORD)?);
        while !rest.is_empty() {
            let mark = if tokens.is_empty() { "" } else { "##" };
            let mut cuts = (1..=rest.len()).rev().filter_map(|end| rest.split_at_checked(end));
            let (token, after) =
                cuts.find_map(|(piece, after)| Some((*self.pieces.get(&[mark, piece].concat())?, after)))?;
            tokens.push(token);
            rest = after;
        }
        Some(tokens)
    }
}

#[cfg(test)]
mod tests {
    use super::Vocabulary;

    #[test]
    fn words_are_folded_and_cut_into_the_longest_pieces() {
        let vocabulary = Vocabulary::new("[UNK]\n[CLS]\n[SEP]\ncafe\n##s\nca\n!\n会").unwrap();
        assert_eq!(vocabulary.tokens("Cafés! cab\t会議", 99), [1, 3, 4, 6, 0, 7, 0, 2]);
        assert_eq!(vocabulary.tokens("Cafés!", 3), [1, 3, 2]);
    }
}
