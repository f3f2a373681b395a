//! Cuts text into words that compare equal whatever their case and accents.

use crate::cue::{Cue, Cues};

/// The hash of a folded word. Comparing these spares every allocation.
pub type Key = u64;

const EMPTY: Key = 0xcbf2_9ce4_8422_2325;
pub const NUMBER: Key = 1;
pub const CLOCK: Key = 2;
/// A URL or a mail address, whose inside is not prose.
pub const LINK: Key = 3;

#[derive(Debug, Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub key: Key,
    /// The byte offset in the text that was cut.
    pub offset: usize,
    /// Punctuation stands before it.
    pub after_pause: bool,
    /// A main clause can start here.
    pub opens: bool,
    /// Written as `@name`.
    pub is_mention: bool,
    /// The cues of the phrases that it is part of.
    pub cues: Cues,
}

impl Word<'_> {
    pub fn is(&self, cue: Cue) -> bool {
        self.cues.has(cue)
    }

    pub fn is_capitalised(&self) -> bool {
        self.text.starts_with(char::is_uppercase)
    }
}

/// The key of one word.
pub fn key(word: &str) -> Key {
    word.chars().fold(EMPTY, extend)
}

/// FNV-1a over folded characters.
fn extend(key: Key, letter: char) -> Key {
    let folded = if letter.is_ascii() { letter.to_ascii_lowercase() } else { fold(letter) };
    (key ^ folded as Key).wrapping_mul(0x0100_0000_01b3)
}

#[cold]
pub fn fold(letter: char) -> char {
    match letter.to_lowercase().next().unwrap_or(letter) {
        'à'..='å' => 'a',
        'ç' => 'c',
        'è'..='ë' => 'e',
        'ì'..='ï' => 'i',
        'ñ' => 'n',
        'ò'..='ö' => 'o',
        'ù'..='ü' => 'u',
        '’' => '\'',
        other => other,
    }
}

/// Whether the character is a word by itself: Chinese, Japanese, Korean, or an emoji of assent.
pub fn stands_alone(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '👍' | '👌' | '🙏' | '🙌' | '✅')
}

fn is_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || !letter.is_ascii() && !stands_alone(letter) && letter.is_alphanumeric()
}

pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (gap, from_word) = rest.split_at(rest.find(|c| is_letter(c) || stands_alone(c))?);
        let (length, key) = measure(from_word);
        let (word, after) = from_word.split_at(length);
        rest = after;
        let is_plain = gap == " ";
        let opens =
            !is_plain && gap != "-" && gap.contains([';', ':', '-', '–', '—', '(', '¿', '¡', '：', '…']);
        Some(Word {
            text: word,
            key,
            offset: text.len() - from_word.len(),
            after_pause: opens
                || !is_plain && gap.contains([',', '!', ')', '，', '、'])
                || gap.starts_with(".."),
            opens,
            is_mention: gap.ends_with('@'),
            cues: Cues::default(),
        })
    })
}

/// The length and key of the word that the text starts with.
fn measure(text: &str) -> (usize, Key) {
    let is_number = text.starts_with(|c: char| c.is_ascii_digit());
    let mut key = EMPTY;
    let mut end = text.len();
    for (at, letter) in text.char_indices() {
        if letter == ' ' {
            end = at;
            break;
        }
        if !is_letter(letter) {
            if at == 0 {
                return (letter.len_utf8(), extend(key, letter));
            }
            let (word, rest) = text.split_at(at);
            let next = || rest.chars().nth(1).unwrap_or(' ');
            let joins = match letter {
                ':' if rest.starts_with("://") => return (link_length(text), LINK),
                '@' if is_letter(next()) => return (link_length(text), LINK),
                '.' if word == "www" => return (link_length(text), LINK),
                ':' | '.' => is_number && next().is_ascii_digit(),
                '\'' | '’' => is_letter(next()) && !is_elision(word),
                _ => false,
            };
            if !joins {
                end = at;
                break;
            }
        }
        key = extend(key, letter);
    }
    match is_number {
        true if is_clock(text.split_at(end).0) => (end, CLOCK),
        true => (end, NUMBER),
        false => (end, key),
    }
}

fn link_length(text: &str) -> usize {
    text.find(|c: char| !c.is_ascii_graphic() && !is_letter(c) || c == '"').unwrap_or(text.len())
}

/// French "j'ai" is two words; English "I'll" is one, which the spellings expand.
fn is_elision(word: &str) -> bool {
    ["c", "d", "j", "l", "m", "n", "s", "t", "qu"].iter().any(|short| word.eq_ignore_ascii_case(short))
}

/// "15:00", "3pm", "17h30", but not "15th".
fn is_clock(number: &str) -> bool {
    (number.contains([':', 'h']) && !number.ends_with("th"))
        || ["am", "pm", "AM", "PM"].iter().any(|half| number.ends_with(half))
}
