//! Tells a question that wants an answer from a pleasantry or a figure of speech.

use crate::ask;
use crate::cue::Cue;
use crate::sentence::Sentence;

/// "Ten years already?" has no more words.
const FRAGMENT_WORDS: usize = 3;
/// So short a text is about one thing, so a need in it is the reason for writing.
const NOTE_WORDS: usize = 30;
const SMALL_TALK_WORDS: usize = 11;
const STAKES: [Cue; 4] = [Cue::Need, Cue::Want, Cue::Snag, Cue::Deadline];

/// What the text as a whole says about its questions.
pub struct Setting {
    pub is_essay: bool,
    pub is_note: bool,
    /// It is for information, or for a laugh.
    pub informs: bool,
    /// It goes by question and answer, as a list of common questions does.
    explains: bool,
    /// It has a "you" somewhere.
    pub speaks_to_reader: bool,
    /// It has a need, a snag or a date somewhere, for the sake of which one would ask.
    has_stake: bool,
    /// The same, or it speaks of an answer or thanks for one.
    has_motive: bool,
    cheers: bool,
}

impl Setting {
    pub fn of(sentences: &[Sentence]) -> Self {
        let questions = (0..sentences.len()).filter(|place| sentences[*place].is_question);
        let sequels = questions.filter_map(|place| sequel(sentences, place)).filter(|next| !next.is_question);
        let has = |cue| sentences.iter().any(|sentence| sentence.passage.has(cue));
        let has_stake = STAKES.into_iter().any(has);
        Self {
            has_stake,
            has_motive: has_stake || has(Cue::Response) || has(Cue::Thanks),
            cheers: has(Cue::Cheer) || sentences.iter().any(exclaims),
            is_note: ask::word_count(sentences) <= NOTE_WORDS,
            is_essay: ask::is_essay(sentences),
            informs: has(Cue::Informs),
            speaks_to_reader: has(Cue::You),
            explains: sequels.clone().count() > 1 && sequels.clone().any(is_answer),
        }
    }
}

/// The next sentence of the same paragraph.
pub fn sequel<'a>(sentences: &'a [Sentence<'a>], place: usize) -> Option<&'a Sentence<'a>> {
    sentences.get(place + 1).filter(|next| !next.starts_paragraph)
}

/// "We won!", but not "Hi Sam!" or "Thanks!".
fn exclaims(Sentence { text, passage, .. }: &Sentence) -> bool {
    let is_courtesy =
        [Cue::Greeting, Cue::Thanks, Cue::Farewell, Cue::You].iter().any(|cue| passage.has(*cue));
    text.ends_with('!') && !is_courtesy
}

fn is_answer(sentence: &Sentence) -> bool {
    sentence.passage.starts_with(Cue::Answer)
}

/// "Did you see that goal?!", "Typical, isn't it?", "Could we have known? Probably."
pub fn is_rhetorical(question: &Sentence, next: Option<&Sentence>, setting: &Setting) -> bool {
    let passage = &question.passage;
    let marvels = passage.has(Cue::Wonder) || question.text.ends_with("?!") || question.text.ends_with("!?");
    let is_retort =
        |next: &Sentence| is_answer(next) && !next.is_question && next.passage.words.len() <= FRAGMENT_WORDS;
    let is_to_nobody = ![Cue::You, Cue::Prompt, Cue::Request].iter().any(|cue| passage.has(*cue));
    let is_talked_past = next.is_some_and(|next| !next.is_question);
    let is_in_passing = match passage.has(Cue::Exclaims) {
        true => is_talked_past || setting.cheers || setting.informs,
        false => is_talked_past && setting.cheers && is_to_nobody,
    };
    (marvels || next.is_some_and(is_retort) || is_in_passing && !setting.has_stake)
        && !passage.has(Cue::Response)
}

/// "How is the new flat?", ahead of what the letter is about.
pub fn is_small_talk(sentences: &[Sentence], place: usize) -> bool {
    let is_courtesy = |sentence: &Sentence| {
        [Cue::Greeting, Cue::Idle, Cue::SmallTalk].iter().any(|cue| sentence.passage.has(*cue))
    };
    let (question, rest) = (&sentences[place], &sentences[place + 1..]);
    question.is_question
        && question.passage.has(Cue::SmallTalk)
        && question.passage.words.len() <= SMALL_TALK_WORDS
        && sentences[..place].iter().all(is_courtesy)
        && ask::word_count(rest) > FRAGMENT_WORDS
        && !rest.iter().any(|next| next.passage.has(Cue::Need) || next.passage.has(Cue::Snag))
}

pub fn is_left_open(sentence: &Sentence, next: Option<&Sentence>, setting: &Setting) -> bool {
    let question = &sentence.passage;
    if is_idle(sentence) || question.has(Cue::Reported) {
        return false;
    }
    let statement = next.filter(|next| !next.is_question);
    let is_moved_on_from = |next| is_answer(next) && (setting.explains || !setting.has_motive);
    if statement.is_some_and(|next| setting.explains && setting.informs || is_moved_on_from(next)) {
        return false;
    }
    if question.has(Cue::You) {
        return true;
    }
    if statement.is_some() && question.has(Cue::Musing) && !setting.has_motive {
        return false;
    }
    if question.has(Cue::Prompt) {
        return statement.is_none_or(|next| !setting.explains && !setting.informs && !is_answer(next));
    }
    // What is left speaks to nobody, so it counts only if the writer leaves it open.
    let is_heading = sentence.text.starts_with(['-', '*', '•']) || question.words.len() <= FRAGMENT_WORDS;
    let is_passed_over = |next| setting.explains || is_heading || is_answer(next);
    !setting.informs && (next.is_none() || !setting.is_essay && !statement.is_some_and(is_passed_over))
}

/// "How are you, and when do you land?" is judged by its end.
fn is_idle(question: &Sentence) -> bool {
    let words = &question.passage.words;
    words.iter().rposition(|word| word.is(Cue::Idle)).is_some_and(|idle| {
        let after = &words[idle + 1..];
        let turn = after.iter().position(|word| word.after_pause || word.is(Cue::And) || word.is(Cue::But));
        turn.is_none_or(|turn| after.len() - turn < 4)
    })
}
