//! What a mail's text amounts to.

use std::cmp::Reverse;

use matins_domain::text::head;

use crate::ask::{self, Ask, Force};
use crate::cue::Cue;
use crate::layout::Layout;
use crate::mask::{mask_within, shorten};
use crate::sentence::{Sentence, sentences};
use crate::subject::strip_prefixes;
use crate::word::Word;
use crate::{names, obligation};

/// How much of a body is searched for the sender's own lines.
pub(crate) const BODY_BYTES: usize = 64 * 1024;
/// How much is read of the start of a long letter, and of its end. Asks gather there.
const START_BYTES: usize = 2500;
const END_BYTES: usize = 800;
const SUBJECT_BYTES: usize = 300;
const ASK_CHARACTERS: usize = 240;
/// A body of no more words leaves the talking to the subject.
const THIN_BODY_WORDS: usize = 40;
/// A mail of more words says more than thanks.
const CLOSING_WORDS: usize = 50;
/// Whoever takes an ask back says so at once.
const OPENING_SENTENCES: usize = 4;

#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Reading {
    /// The sentence that most plainly asks the reader for an answer or an action, on one line.
    /// Robots ask too: see `automated`.
    pub ask: Option<String>,
    /// One recipient's answer will not do: "could each of you…".
    pub asks_each: bool,
    /// It says that it cannot wait.
    pub urgent: bool,
    /// It takes back an earlier ask: "never mind, found it".
    pub withdraws: bool,
    /// It promises an answer for later: "I'll get back to you".
    pub defers: bool,
    /// The writer undertakes something: "I'll send it by Friday".
    pub commits: bool,
    /// It only thanks or acknowledges.
    pub closes: bool,
    /// The text gives away a robot or a campaign.
    pub automated: bool,
    /// The first names in the greeting, in lower case; the surname in "Dear Ms Okafor". Empty for
    /// "Hi all" and "Hi Sam and team".
    pub greeted: Vec<String>,
    /// The names that the asks are put to, in lower case. Empty if any is put to nobody in particular.
    /// An unknown word before a comma can pass for a name, so trust only those of recipients.
    pub asked_of: Vec<String>,
}

/// Reads the sender's own words in a mail. The work is bounded whatever the size of the body.
pub fn read(subject: &str, body: &str) -> Reading {
    let layout = Layout::of(head(body, BODY_BYTES), START_BYTES);
    let letter = both_ends(&layout.letter, START_BYTES);
    let small_print = both_ends(&layout.small_print, END_BYTES);
    let (topic, prefixes) = strip_prefixes(head(subject, SUBJECT_BYTES));
    // The subject of a reply or a forward is someone else's words.
    let subject = sentences(if prefixes.is_reply || prefixes.is_forward { "" } else { topic });

    let has = |cue| letter.iter().any(|sentence| sentence.passage.has(cue));
    let withdraws = withdraws(&letter);
    let mut asks = ask::asks(&letter);
    if asks.is_empty() && !has(Cue::Release) && !withdraws {
        let is_thin = ask::word_count(&letter) <= THIN_BODY_WORDS;
        asks = ask::asks(&subject);
        asks.retain(|ask| is_thin || ask.force == Force::Request);
        // A label in a subject ("Budget: please review") looks just like a name.
        asks.iter_mut().for_each(|ask| ask.put_to.clear());
    }
    let is_pitch = ask::is_pitch(&letter) && !prefixes.is_forward;
    if is_pitch {
        asks.clear();
    }
    let defers = has(Cue::Deferral);
    Reading {
        ask: best(&asks).map(|ask| quote(ask.sentence.text.trim_start_matches(['-', '*', '•']), topic, body)),
        asks_each: asks.iter().any(|ask| ask.sentence.passage.has(Cue::EachOne)),
        urgent: !is_pitch && !has(Cue::Calm) && is_urgent(&subject, &letter, &asks),
        withdraws,
        defers,
        commits: letter.iter().any(obligation::commits),
        closes: asks.is_empty() && !defers && only_thanks(&letter),
        automated: is_automated(&subject, &letter, &small_print, &asks),
        greeted: names::greeted(&letter),
        asked_of: asked_of(&asks),
    }
}

/// Once out of its mail, a code in the sentence could no longer be told from any number.
pub(crate) fn quote(sentence: &str, subject: &str, body: &str) -> String {
    let has_number = sentence.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() >= 3);
    if has_number {
        shorten(&mask_within(subject, head(body, 2 * START_BYTES), sentence), ASK_CHARACTERS)
    } else {
        shorten(sentence, ASK_CHARACTERS)
    }
}

/// The sentences in the first `start_bytes` of a text and in its last lines.
fn both_ends(text: &str, start_bytes: usize) -> Vec<Sentence<'_>> {
    if text.len() <= start_bytes + END_BYTES {
        return sentences(text);
    }
    let mut found = sentences(head(text, start_bytes));
    // The sentence on either side of the cut is incomplete.
    found.pop_if(|last| !last.text.ends_with(['.', '?', '!']));
    let end = text.split_at(text.ceil_char_boundary(text.len() - END_BYTES)).1;
    found.extend(sentences(end).into_iter().skip(1));
    found
}

/// The plainest ask, and among equals the first; but "Can you?" tells less than a whole question.
fn best<'a>(asks: &'a [Ask]) -> Option<&'a Ask<'a>> {
    asks.iter().min_by_key(|ask| {
        let is_telling = ask.sentence.passage.words.len() > 4 && ask.force > Force::Hint;
        Reverse((
            is_telling,
            ask.sentence.is_question && ask.sentence.passage.has(Cue::You) || ask.force == Force::Request,
            ask.force > Force::Hint,
        ))
    })
}

fn asked_of(asks: &[Ask]) -> Vec<String> {
    let mut names = Vec::new();
    if asks.iter().all(|ask| !ask.put_to.is_empty()) {
        for name in asks.iter().flat_map(|ask| &ask.put_to) {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
    }
    names
}

fn is_urgent(subject: &[Sentence], letter: &[Sentence], asks: &[Ask]) -> bool {
    let is_essay = ask::is_essay(letter);
    let presses = |Sentence { passage, .. }: &Sentence| {
        !passage.has(Cue::Deferral)
            && (passage.has(Cue::Urgent) || passage.has(Cue::Soon) && passage.has(Cue::Need))
    };
    let to_reader = letter.iter().filter(|sentence| !is_essay || sentence.passage.has(Cue::You));
    subject.iter().chain(to_reader).any(presses)
        || asks.iter().any(|ask| presses(ask.sentence) || ask.sentence.passage.has(Cue::Soon))
}

fn withdraws(letter: &[Sentence]) -> bool {
    let opening = letter.iter().take(OPENING_SENTENCES).filter(|sentence| !sentence.is_question);
    let says = |cue| opening.clone().any(|sentence| sentence.passage.has(cue));
    let is_spared = (says(Cue::Spared) || says(Cue::Release)) && says(Cue::Turn);
    (says(Cue::Withdrawal) || is_spared) && ask::count(letter, Cue::Standing) == 0
}

fn only_thanks(letter: &[Sentence]) -> bool {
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

fn is_automated(subject: &[Sentence], letter: &[Sentence], small_print: &[Sentence], asks: &[Ask]) -> bool {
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
