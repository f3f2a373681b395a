//! Decides which sentences ask something of the reader.

use crate::cue::Cue;
use crate::lexicon::Hit;
use crate::names;
use crate::passage::Passage;
use crate::question::{self, Setting};
use crate::sentence::Sentence;

/// In a text of more words, a question or a hint that speaks to nobody is usually a figure of speech.
const ESSAY_WORDS: usize = 150;
/// Cues that ask for something where both stand in one sentence.
const PAIRS: [(Cue, Cue); 3] =
    [(Cue::Want, Cue::Awaited), (Cue::Snag, Cue::Enclosure), (Cue::Offer, Cue::Choice)];

/// How plainly a sentence asks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    Hint,
    Question,
    Request,
}

pub struct Ask<'a> {
    pub sentence: &'a Sentence<'a>,
    pub force: Force,
    /// Empty if it is put to nobody in particular.
    pub put_to: Vec<String>,
}

/// The asks that still stand at the end of the text.
pub fn asks<'a>(sentences: &'a [Sentence<'a>]) -> Vec<Ask<'a>> {
    let setting = Setting::of(sentences);
    let mut asks = Vec::new();
    let (mut put_to, mut is_released) = (Vec::new(), false);
    for (place, sentence) in sentences.iter().enumerate() {
        let passage = &sentence.passage;
        if sentence.starts_paragraph {
            put_to.clear();
        }
        if place > 0 || !passage.starts_with(Cue::Greeting) || passage.has(Cue::Everyone) {
            put_to = names::addressed(sentence).unwrap_or(put_to);
        }
        if passage.has(Cue::Release) || passage.has(Cue::Withdrawal) {
            // "Never mind the slides" after a plain request takes back something else.
            let is_outright = passage.has(Cue::Release) || passage.starts_with(Cue::Withdrawal);
            asks.retain(|ask: &Ask| ask.force == Force::Request && !is_outright);
            is_released |= passage.has(Cue::Release);
        }
        let force = force(sentence, question::sequel(sentences, place), &setting)
            .filter(|force| !is_released || *force == Force::Request)
            .filter(|_| !question::is_small_talk(sentences, place));
        asks.extend(force.map(|force| Ask { sentence, force, put_to: put_to.clone() }));
    }
    asks
}

impl Ask<'_> {
    /// A deed alone would not satisfy it.
    pub fn wants_answer(&self) -> bool {
        let passage = &self.sentence.passage;
        self.sentence.is_question || passage.has(Cue::Response) || implies(passage)
    }
}

pub fn is_essay(sentences: &[Sentence]) -> bool {
    word_count(sentences) > ESSAY_WORDS
}

pub fn count(sentences: &[Sentence], cue: Cue) -> usize {
    sentences.iter().map(|sentence| sentence.passage.count(cue)).sum()
}

pub fn word_count(sentences: &[Sentence]) -> usize {
    sentences.iter().map(|sentence| sentence.passage.words.len()).sum()
}

fn force(sentence: &Sentence, next: Option<&Sentence>, setting: &Setting) -> Option<Force> {
    let passage = &sentence.passage;
    if sentence.is_question && question::is_rhetorical(sentence, next, setting) {
        return None;
    }
    let says =
        |cue| passage.has(cue) && passage.hits(cue).any(|hit| is_meant(passage, hit, sentence.is_question));
    if says(Cue::Request) {
        return Some(Force::Request);
    }
    if sentence.is_question && question::is_left_open(sentence, next, setting) {
        return Some(Force::Question);
    }
    let is_report = setting.is_essay || setting.informs || !setting.is_note && !setting.speaks_to_reader;
    let speaks_to_nobody = is_report && !passage.has(Cue::You) && !passage.has(Cue::Response);
    // "Is it broken" is a hint only where it lacks its question mark.
    let hints = says(Cue::Hint) && !speaks_to_nobody && !sentence.is_question;
    (hints || PAIRS.iter().any(|(one, other)| says(*one) && passage.has(*other))).then_some(Force::Hint)
}

fn implies(passage: &Passage) -> bool {
    PAIRS.iter().any(|(one, other)| passage.has(*one) && passage.has(*other))
}

/// Whether the words of a request are used as one.
fn is_meant(passage: &Passage, request: &Hit, is_question: bool) -> bool {
    let start = request.words.start;
    let reaches =
        |from: usize| from <= start && !passage.words[from..=start].iter().any(|word| word.is(Cue::But));
    let is_hollow = [Cue::Formula, Cue::Idle, Cue::Release, Cue::Withdrawal]
        .iter()
        .any(|cue| passage.words[request.words.clone()].iter().any(|word| word.is(*cue)));
    let is_reported = passage.hits(Cue::Reported).any(|hit| reaches(hit.words.end));
    let is_offer = passage.hits(Cue::Contingency).any(|hit| reaches(governed_from(passage, hit)));
    !is_hollow && !is_reported && (is_question || !is_offer)
}

/// Where the clause starts that a condition is attached to. In "Please sign, and call if you have
/// questions" that spares the signing.
fn governed_from(passage: &Passage, condition: &Hit) -> usize {
    let before = &passage.words[..condition.words.start];
    let stands_apart = passage.words[condition.words.start].opens
        || before.last().is_some_and(|word| word.is(Cue::And) || word.is(Cue::But));
    if stands_apart {
        return before.len();
    }
    let start = before
        .iter()
        .rposition(|word| word.after_pause || word.is(Cue::And) || word.is(Cue::But))
        .unwrap_or(0);
    start + usize::from(passage.words[start].is(Cue::But))
}
