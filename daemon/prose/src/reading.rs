//! What a mail's text amounts to.

use std::cmp::Reverse;

use matins_domain::text::head;

use crate::ask::{self, Ask, Force};
use crate::cue::Cue;
use crate::layout::Layout;
use crate::mask::{mask_within, shorten};
use crate::sentence::{Sentence, sentences};
use crate::subject::strip_prefixes;
use crate::{Dating, course, names, obligation, voice};

/// How much of a body is searched for the sender's own lines.
pub(crate) const BODY_BYTES: usize = 64 * 1024;
/// How much is read of the start of a long letter, and of its end. Asks gather there.
const START_BYTES: usize = 4000;
const END_BYTES: usize = 800;
const SUBJECT_BYTES: usize = 300;
const ASK_CHARACTERS: usize = 240;
/// A body of no more words leaves the talking to the subject.
const THIN_BODY_WORDS: usize = 40;
const MOST_NAMES: usize = 12;

#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Reading {
    /// The sentence that most plainly asks the reader for an answer or an action, on one line.
    /// Robots and sellers ask too: see `automated` and `pitches`.
    pub ask: Option<String>,
    /// It asks for words or papers back, and not just for a deed.
    pub wants_answer: bool,
    /// One of its asks is a question.
    pub has_question: bool,
    /// One recipient's answer will not do: "could each of you…".
    pub asks_each: bool,
    /// It says that it cannot wait.
    pub urgent: bool,
    /// It takes back an earlier ask: "never mind, found it".
    pub withdraws: bool,
    /// It tells that some need has been met: "I booked a taxi in the end".
    pub settles: bool,
    /// It tells what has happened, and neither presses nor adds: "It was in my bag".
    pub reports: bool,
    /// It promises an answer or a deed for later.
    pub defers: bool,
    /// All that it says is that the answer will follow: "I'll get back to you".
    pub holds: bool,
    /// All that it says is a question: "Depends. How many?"
    pub asks_back: bool,
    /// The writer undertakes something: "I'll send it by Friday".
    pub commits: bool,
    /// It only thanks or acknowledges.
    pub closes: bool,
    /// What it would amount to as a reply to someone else's request.
    pub contribution: Contribution,
    /// The text gives away a robot or a campaign.
    pub automated: bool,
    /// It reads like cold selling.
    pub pitches: bool,
    /// The names that it may be advertising, in lower case. Trust only that of the sender's own firm.
    pub promotes: Vec<String>,
    /// It has a link or a campaign's wording.
    pub canned: bool,
    /// The writer says "I".
    pub speaks_as_one: bool,
    /// The first name below the letter, in lower case.
    pub signed: Option<String>,
    /// It opens with "Hi all" or "Dear parents".
    pub greets_all: bool,
    /// The first names in the greeting, in lower case; the surname in "Dear Ms Okafor". Empty for
    /// "Hi all" and "Hi Sam and team".
    pub greeted: Vec<String>,
    /// The names that the asks are put to, in lower case. An unknown word before a comma can pass
    /// for a name, so trust only those of recipients.
    pub asked_of: Vec<String>,
    /// One of the asks is put to nobody by name.
    pub asks_unnamed: bool,
    /// The names of those who are said to have the answer: "Sam can confirm".
    pub left_to: Vec<String>,
    /// [`read`] leaves it out, for whoever keeps the reading and knows when the mail was written.
    pub dating: Option<Dating>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Contribution {
    /// It joins the question, or speaks for its writer alone.
    ChimesIn,
    #[default]
    Unclear,
    /// It has a figure, a link, a yes or a no.
    Informs,
    /// It says that it answers or acts in another's place.
    StepsIn,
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
    let withdraws = course::withdraws(&letter);
    let mut asks = ask::asks(&letter);
    if ask::count(&subject, Cue::Release) > 0 {
        asks.retain(|ask| ask.force == Force::Request);
    } else if asks.is_empty() && !has(Cue::Release) && !withdraws {
        asks = asks_in_subject(&subject, &letter);
    }
    let pitches = voice::is_pitch(&subject, &letter, &small_print) && !prefixes.is_forward;
    let defers = has(Cue::Deferral);
    let greeting = names::greeted(&letter);
    Reading {
        dating: None,
        ask: best(&asks).map(|ask| quote(ask.sentence.text.trim_start_matches(['-', '*', '•']), topic, body)),
        wants_answer: asks.iter().any(Ask::wants_answer),
        has_question: asks.iter().any(|ask| ask.sentence.is_question),
        asks_each: asks.iter().any(|ask| ask.sentence.passage.has(Cue::EachOne)),
        urgent: !pitches && !has(Cue::Calm) && is_urgent(&subject, &letter, &asks),
        withdraws,
        settles: course::is_settled(&letter),
        reports: course::only_reports(&letter),
        defers,
        holds: course::only_holds(&letter),
        asks_back: course::only_asks_back(&letter, &asks),
        commits: letter.iter().any(obligation::commits),
        closes: asks.is_empty() && !defers && course::only_thanks(&letter),
        contribution: contribution(&letter),
        automated: voice::is_automated(&subject, &letter, &small_print, &asks),
        pitches,
        promotes: if prefixes.is_forward { Vec::new() } else { voice::promoted(&letter, &asks) },
        canned: voice::is_canned(&letter),
        speaks_as_one: has(Cue::Myself),
        signed: names::signature(&letter, &small_print),
        greets_all: greeting.is_none(),
        greeted: greeting.unwrap_or_default(),
        asks_unnamed: asks_unnamed(&asks),
        asked_of: asked_of(&asks),
        left_to: letter.iter().flat_map(names::referred_to).take(MOST_NAMES).collect(),
    }
}

fn asks_in_subject<'a>(subject: &'a [Sentence<'a>], letter: &[Sentence]) -> Vec<Ask<'a>> {
    // Above a link, a question is the title of what is linked.
    let is_thin = ask::word_count(letter) <= THIN_BODY_WORDS && !letter.iter().any(voice::has_link);
    let mut asks = ask::asks(subject);
    asks.retain(|ask| match ask.force {
        Force::Request => true,
        Force::Question => is_thin,
        Force::Hint => is_thin && ask::count(letter, Cue::Deferral) + ask::count(letter, Cue::Settled) == 0,
    });
    // A label in a subject ("Budget: please review") looks just like a name.
    asks.iter_mut().for_each(|ask| ask.put_to.clear());
    asks
}

fn contribution(letter: &[Sentence]) -> Contribution {
    let has = |cue| ask::count(letter, cue) > 0;
    if has(Cue::ChimesIn) || letter.iter().any(|sentence| sentence.text.starts_with("+1")) {
        Contribution::ChimesIn
    } else if has(Cue::StepsIn) {
        Contribution::StepsIn
    } else if has(Cue::Verdict) || letter.iter().any(|it| course::has_figure(it) || voice::has_link(it)) {
        Contribution::Informs
    } else {
        Contribution::Unclear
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
    for name in asks.iter().flat_map(|ask| &ask.put_to) {
        if !names.contains(name) && names.len() < MOST_NAMES {
            names.push(name.clone());
        }
    }
    names
}

/// "Let me know by Friday", below a request to Tom, is still said to Tom.
fn asks_unnamed(asks: &[Ask]) -> bool {
    let stands_alone = |ask: &Ask| ask.sentence.is_question || ask.sentence.passage.has(Cue::EachOne);
    asks.iter().enumerate().any(|(place, ask)| ask.put_to.is_empty() && (place == 0 || stands_alone(ask)))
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
