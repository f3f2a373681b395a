//! Whether a person wrote to this reader, or a machine or a seller to anyone.

use matins_domain::text::head;

use crate::ask::{self, Ask, Force};
use crate::cue::Cue;
use crate::sentence::Sentence;
use crate::word::{LINK, fold};

/// So many marks of selling make a pitch.
const PITCH_MARKS: usize = 2;
/// So many of a seller's words are one mark.
const JARGON_WORDS: usize = 3;
/// A shorter line may be part of a signature.
const CLAIM_WORDS: usize = 5;
const SHORTEST_BRAND: usize = 5;
const MOST_BRANDS: usize = 8;
/// Of a host's name: RFC 1035, 2.3.4.
const LONGEST_LABEL: usize = 63;

pub fn is_pitch(subject: &[Sentence], letter: &[Sentence], small_print: &[Sentence]) -> bool {
    let marks = |part| ask::count(part, Cue::Pitch);
    // Anyone's signature may praise their firm, so it is one mark at most.
    let all_marks = marks(letter) + (marks(subject) + marks(small_print)).min(1);
    let praises = |sentence: &Sentence| {
        sentence.passage.has(Cue::Boast) || sentence.passage.has(Cue::Pitch) && !sentence.is_question
    };
    let praise = letter.iter().filter(|sentence| praises(sentence)).count();
    let jargon =
        [subject, letter, small_print].iter().map(|part| ask::count(part, Cue::Jargon)).sum::<usize>();
    let proposes = ask::count(letter, Cue::Proposal) > 0;
    let marks_unasked = praise + usize::from(proposes) + usize::from(jargon >= JARGON_WORDS);
    // Who has a reason to write may well say "I am reaching out" or "I came across your paper".
    match ask::count(letter, Cue::Dealings) {
        0 => marks(letter) > 0 && all_marks >= PITCH_MARKS || marks_unasked >= PITCH_MARKS,
        _ => all_marks > PITCH_MARKS && jargon > 0,
    }
}

/// The names that a letter advertises, in lower case: those that it links to or starts a statement with.
/// There are none if it has a reason of its own to ask.
pub fn promoted(letter: &[Sentence], asks: &[Ask]) -> Vec<String> {
    let wants_something = |ask: &Ask| {
        let passage = &ask.sentence.passage;
        passage.has(Cue::Response) && !passage.has(Cue::Proposal)
    };
    let has_reason = [Cue::Dealings, Cue::Snag, Cue::Deadline].iter().any(|cue| ask::count(letter, *cue) > 0);
    if asks.is_empty() || has_reason || asks.iter().any(wants_something) {
        return Vec::new();
    }
    let mut names = Vec::new();
    for sentence in letter {
        let words = &sentence.passage.words;
        let is_claim =
            !sentence.is_question && words.len() >= CLAIM_WORDS && !sentence.passage.has(Cue::Need);
        for (at, word) in words.iter().enumerate() {
            let is_featured = at < 2 || words[at - 1].is(Cue::Boast);
            // A link by itself is part of a signature.
            if word.key == LINK && words.len() > 1 {
                let site = word.text.split_once("://").map(|(_, site)| site.trim_start_matches("www."));
                names.extend(site.and_then(|site| site.split('.').next()));
            } else if is_claim && is_featured && word.is_capitalised() && word.text.len() >= SHORTEST_BRAND {
                names.push(word.text);
            }
        }
    }
    let folded = |name: &str| head(name, LONGEST_LABEL).chars().map(fold).collect();
    names.into_iter().take(MOST_BRANDS).map(folded).collect()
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
