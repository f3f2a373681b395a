//! What a mail does to a matter that is under way: takes it back, puts it off or closes it.

use crate::ask::{self, Ask};
use crate::cue::Cue;
use crate::names;
use crate::sentence::Sentence;
use crate::word::{CLOCK, NUMBER, Word};

/// A mail of more words says more than "thanks", "later" or "sorted".
const CLOSING_WORDS: usize = 50;
/// Whoever takes an ask back says so at once.
const OPENING_SENTENCES: usize = 4;
const PRESSURES: [Cue; 8] =
    [Cue::Presses, Cue::Need, Cue::Want, Cue::Awaited, Cue::Snag, Cue::Deadline, Cue::Urgent, Cue::Soon];

pub fn withdraws(letter: &[Sentence]) -> bool {
    let says = |cue| opens_with(letter, cue);
    let is_spared = (says(Cue::Spared) || says(Cue::Release)) && says(Cue::Turn);
    (says(Cue::Withdrawal) || is_spared) && ask::count(letter, Cue::Standing) == 0
}

pub fn only_thanks(letter: &[Sentence]) -> bool {
    let is_courtesy =
        |word: &Word| [Cue::Thanks, Cue::Farewell, Cue::Greeting, Cue::Idle].iter().any(|cue| word.is(*cue));
    let adds_nothing = |clause: &[Word]| {
        clause.iter().any(is_courtesy) && !clause.iter().any(|word| word.is(Cue::But))
            || clause.len() <= 2
                && clause
                    .iter()
                    .all(|word| names::is_name(word) || word.is(Cue::LeadIn) || word.is(Cue::Everyone))
    };
    ask::word_count(letter) <= CLOSING_WORDS
        && ask::count(letter, Cue::Thanks) > 0
        && letter.iter().flat_map(|sentence| sentence.passage.clauses()).all(adds_nothing)
}

pub fn is_settled(letter: &[Sentence]) -> bool {
    [Cue::Settled, Cue::Spared, Cue::Release].into_iter().any(|cue| opens_with(letter, cue))
        && adds_little(letter)
}

pub fn only_reports(letter: &[Sentence]) -> bool {
    let presses = |sentence: &Sentence| {
        sentence.is_question || has_figure(sentence) || PRESSURES.iter().any(|cue| sentence.passage.has(*cue))
    };
    opens_with(letter, Cue::Outcome) && !letter.iter().any(presses) && adds_little(letter)
}

fn adds_little(letter: &[Sentence]) -> bool {
    ask::count(letter, Cue::Standing) + ask::count(letter, Cue::Addition) == 0
        && ask::word_count(letter) <= CLOSING_WORDS
}

fn opens_with(letter: &[Sentence], cue: Cue) -> bool {
    letter.iter().take(OPENING_SENTENCES).any(|sentence| !sentence.is_question && sentence.passage.has(cue))
}

pub fn only_holds(letter: &[Sentence]) -> bool {
    let holds = |sentence: &Sentence| sentence.passage.has(Cue::Holding);
    letter.iter().any(holds)
        && ask::word_count(letter) <= CLOSING_WORDS
        && ask::count(letter, Cue::Verdict) == 0
        && letter.iter().all(|sentence| holds(sentence) || !has_figure(sentence))
}

pub fn only_asks_back(letter: &[Sentence], asks: &[Ask]) -> bool {
    let answers_nothing = |sentence: &Sentence| {
        let Sentence { passage, is_question, .. } = sentence;
        let is_preamble = [Cue::Hedge, Cue::Greeting, Cue::Thanks].iter().any(|cue| passage.has(*cue));
        // "Would 3pm do?" is an answer.
        (*is_question || is_preamble || passage.words.iter().all(names::is_name)) && !has_figure(sentence)
    };
    asks.iter().any(|ask| ask.sentence.is_question)
        && ask::word_count(letter) <= CLOSING_WORDS
        && letter.iter().all(answers_nothing)
        && ask::count(letter, Cue::Verdict) == 0
}

/// A number or a time, which is what many answers consist of.
pub fn has_figure(sentence: &Sentence) -> bool {
    sentence.passage.words.iter().any(|word| [NUMBER, CLOCK].contains(&word.key))
}
