//! Whether a person wrote to this reader, or a machine or a seller to anyone.

use crate::ask::{self, Ask, Force};
use crate::cue::Cue;
use crate::sentence::Sentence;
use crate::word::LINK;

/// So many marks of selling make a pitch.
const PITCH_MARKS: usize = 2;

pub fn is_pitch(subject: &[Sentence], letter: &[Sentence], small_print: &[Sentence]) -> bool {
    let marks = |part| ask::count(part, Cue::Pitch);
    // Anyone's signature may praise their firm, so it is one mark at most.
    marks(letter) > 0 && marks(letter) + (marks(subject) + marks(small_print)).min(1) >= PITCH_MARKS
}

/// It sends the reader to a page, or has a campaign's wording.
pub fn is_canned(letter: &[Sentence]) -> bool {
    ask::count(letter, Cue::Campaign) > 0 || letter.iter().any(has_link)
}

pub fn has_link(sentence: &Sentence) -> bool {
    sentence.passage.words.iter().any(|word| word.key == LINK && !word.text.contains('@'))
}

pub fn is_automated(
    subject: &[Sentence],
    letter: &[Sentence],
    small_print: &[Sentence],
    asks: &[Ask],
) -> bool {
    let count = |cue| [subject, letter, small_print].iter().map(|part| ask::count(part, cue)).sum::<usize>();
    // A person may well write "I am away until Monday", or "Out of office" above it, and go on to
    // ask for cover.
    let asks_question = asks.iter().any(|ask| ask.sentence.is_question && ask.force == Force::Request);
    let is_away = ask::count(subject, Cue::Away) + ask::count(letter, Cue::Away) >= 2;
    let has_robot_subject = subject
        .first()
        .is_some_and(|sentence| sentence.passage.has(Cue::RobotSubject) && !sentence.is_question);
    let campaign_marks = count(Cue::Campaign);
    count(Cue::Robot) > 0
        || campaign_marks >= 3
        || !asks_question && (has_robot_subject || is_away || campaign_marks >= 2)
}
