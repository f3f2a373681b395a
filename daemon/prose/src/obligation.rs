//! The sentences in which a mail's writer binds themselves, or the reader, to something.
//!
//! The rules here are generous: they only choose what a model gets to judge.

use matins_domain::text::{head, words_of};

use crate::cue::Cue;
use crate::layout::own_text;
use crate::reading::{BODY_BYTES, quote};
use crate::sentence::{Sentence, sentences};

const OWN_BYTES: usize = 8000;
const MOST_SENTENCES: usize = 3;
/// Fewer letters than this are found in any mail.
const SHORTEST_QUOTE: usize = 10;

/// The first few sentences in which the writer undertakes something, masked and on one line each.
pub fn commitments(subject: &str, body: &str) -> Vec<String> {
    picked(subject, body, commits)
}

/// The same for those that set a last day, other than for the writer.
pub fn deadlines(subject: &str, body: &str) -> Vec<String> {
    picked(subject, body, |sentence| sentence.passage.has(Cue::Deadline) && !commits(sentence))
}

pub(crate) fn commits(sentence: &Sentence) -> bool {
    sentence.passage.has(Cue::Commitment) && !sentence.is_question
}

fn picked(subject: &str, body: &str, is_wanted: impl Fn(&Sentence) -> bool) -> Vec<String> {
    let own = own_text(head(body, BODY_BYTES));
    let wanted = sentences(head(&own, OWN_BYTES)).into_iter().filter(is_wanted);
    wanted.take(MOST_SENTENCES).map(|sentence| quote(sentence.text, subject, body)).collect()
}

/// The writer's own sentence that has these words, whatever their case and punctuation. It comes
/// whole, so that no "not" can be clipped off.
pub fn sentence_with(subject: &str, body: &str, quoted: &str) -> Option<String> {
    if quoted.chars().filter(|c| c.is_alphanumeric()).count() < SHORTEST_QUOTE {
        return None;
    }
    let own = own_text(head(body, BODY_BYTES));
    let mut all =
        sentences(head(&own, OWN_BYTES)).into_iter().map(|sentence| quote(sentence.text, subject, body));
    all.find(|sentence| words_around(sentence, quoted).is_some())
}

/// If `part` stands in `text`: the word before it and the word after it, in lower case, or empty.
pub fn words_around(text: &str, part: &str) -> Option<[String; 2]> {
    let words = |text: &str| -> Vec<String> { words_of(text).map(str::to_lowercase).collect() };
    let (text, part) = (words(text), words(part));
    let start = text.windows(part.len().max(1)).position(|run| run == part)?;
    let word = |place: Option<usize>| place.and_then(|place| text.get(place)).cloned().unwrap_or_default();
    Some([word(start.checked_sub(1)), word(Some(start + part.len()))])
}
