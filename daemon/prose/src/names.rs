//! Finds whom a letter greets, and whom a sentence speaks to.

use crate::cue::Cue;
use crate::lexicon::Hit;
use crate::passage::Passage;
use crate::sentence::Sentence;
use crate::word::{CLOCK, LINK, NUMBER, Word};

const SIGNATURE_LINES: usize = 3;
const SIGNATURE_WORDS: usize = 6;

/// Whether the passage is no more than "Hi Sam,".
pub fn is_salutation(passage: &Passage) -> bool {
    passage.starts_with(Cue::Greeting) && Address::opening(&passage.words).length == passage.words.len()
}

/// The names in the greeting, or on a first line of their own. `None` if it greets everyone.
pub fn greeted(sentences: &[Sentence]) -> Option<Vec<String>> {
    let mut names = Vec::new();
    // German gives each person a line: "Liebe Anna,\nlieber Jan,".
    for (place, sentence) in sentences.iter().enumerate() {
        let address = Address::opening(&sentence.passage.words);
        let is_alone = address.length == sentence.passage.words.len();
        let is_bare_name = place == 0
            && is_alone
            && !sentence.text.starts_with('-')
            && sentence.text.ends_with([',', ':', '-', '–', '—']);
        if !sentence.passage.starts_with(Cue::Greeting) && !is_bare_name {
            break;
        }
        if address.is_to_everyone {
            return None;
        }
        names.extend(address.names);
        if !is_alone {
            break;
        }
    }
    Some(names)
}

/// The people whom the sentence speaks to by name: empty if it turns to everyone, and `None` if it
/// does not say.
pub fn addressed(sentence: &Sentence) -> Option<Vec<String>> {
    let words = &sentence.passage.words[..];
    // Someone mentioned as an object ("can you ask @sam?") is not spoken to.
    let is_called = |at: usize| words[at].is_mention && (words[at].opens || words[at].after_pause);
    // "The stain is below your flat, so, Sam, tell me when you are in."
    let is_set_off = |at: usize| {
        let is_in_list = at > 0 && is_name(&words[at - 1]);
        let pauses_after = words.get(at + 1).is_some_and(|next| next.after_pause && !is_name(next));
        words[at].after_pause && is_name(&words[at]) && pauses_after && !is_in_list
    };
    let starts = (0..words.len()).filter(|at| {
        words[*at].opens && (*at == 0 || !words[*at].is(Cue::LeadIn)) || is_called(*at) || is_set_off(*at)
    });
    let mut names = Vec::new();
    let (mut reached, mut is_to_everyone) = (0, false);
    for start in starts {
        let address = Address::opening(&words[start..]);
        let end = start + address.length;
        let is_spoken_to = match words.get(end) {
            // "Paris, Rome and Oslo are booked" speaks to nobody.
            Some(next) if next.after_pause || words[end.saturating_sub(1)].is_mention => {
                words[end..]
                    .iter()
                    .any(|word| word.is(Cue::You) || word.is(Cue::Request) || word.is(Cue::Hint))
                    || (start == 0 || sentence.is_question) && address.names.len() == 1
            }
            // "Sam can you", "Sam please", and "Sam are you in?" with no comma.
            Some(next) => {
                next.is(Cue::Request) && (next.is(Cue::You) || start == 0)
                    || sentence.is_question && next.is(Cue::You) && start == 0
            }
            None => start == 0 && sentence.text.ends_with([':', ',']) || is_called(start),
        };
        if is_spoken_to && start >= reached {
            is_to_everyone |= address.is_to_everyone;
            names.extend(address.names.into_iter().filter(|_| !address.is_to_everyone));
            reached = end;
        }
    }
    // A verb that starts a question can pass for a name: "Bringst du den Grill mit, Timo?"
    if words.get(1).is_none_or(|second| second.is(Cue::You) && !second.after_pause) || names.is_empty() {
        names = closing_name(&sentence.passage).map_or(names, |name| vec![name]);
    }
    (is_to_everyone || !names.is_empty()).then_some(names)
}

/// The name below a letter, in lower case: "Bev" in "Thanks, Bev".
pub fn signature(letter: &[Sentence], small_print: &[Sentence]) -> Option<String> {
    let last = &letter[letter.len().saturating_sub(SIGNATURE_LINES)..];
    last.iter().chain(small_print.iter().take(SIGNATURE_LINES)).find_map(|line| {
        let words = &line.passage.words;
        let name =
            &words[words.iter().take_while(|word| word.is(Cue::Farewell) || word.is(Cue::Title)).count()..];
        // "Jens (bookkeeping)"
        let name = name.chunk_by(|_, next| !next.after_pause).next()?;
        let is_signature = words.len() <= SIGNATURE_WORDS
            && name.iter().all(|word| is_name(word) && !word.is(Cue::Greeting))
            && !line.text.ends_with(['.', '?', '!', ':', ',']);
        is_signature.then(|| name[0].text.to_lowercase())
    })
}

/// The names in "one for Sam" and "Sam can confirm".
pub fn referred_to(sentence: &Sentence) -> Vec<String> {
    let words = &sentence.passage.words;
    let around = |hit: &Hit| &words[hit.words.start.saturating_sub(1)..words.len().min(hit.words.end + 1)];
    let names = sentence.passage.hits(Cue::Referral).flat_map(around).filter(|word| is_name(word));
    names.filter_map(|name| Some(name.text.split(['\'', '’']).next()?.to_lowercase())).collect()
}

/// The name in "Could you do it, Tom?", but not the last of a list: "Can you visit Rome, Oslo?"
fn closing_name(passage: &Passage) -> Option<String> {
    let [.., before, last] = &passage.words[..] else { return None };
    let is_abbreviation = !before.text.contains(char::is_lowercase);
    // German writes every noun with a capital.
    let is_german = passage.words.iter().any(|word| ["du", "ihr"].contains(&word.text));
    let is_set_off = last.after_pause && !last.opens && (!is_name(before) || is_abbreviation || is_german);
    (is_set_off && is_name(last) && passage.has(Cue::You)).then(|| last.text.to_lowercase())
}

pub fn is_name(word: &Word) -> bool {
    (word.is_capitalised() || word.is_mention) && could_be_name(word)
}

fn could_be_name(word: &Word) -> bool {
    const OTHER_USES: [Cue; 9] = [
        Cue::NotName,
        Cue::Everyone,
        Cue::Thanks,
        Cue::Request,
        Cue::Hint,
        Cue::Idle,
        Cue::You,
        Cue::Urgent,
        Cue::Soon,
    ];
    let is_adverb = word.text.len() > 6
        && ["ly", "lement", "sement", "mente", "weise"].iter().any(|end| word.text.ends_with(end))
        && !word.text.ends_with("erly");
    ![NUMBER, CLOCK, LINK].contains(&word.key) && !is_adverb && !OTHER_USES.iter().any(|cue| word.is(*cue))
}

/// Greeting words and names at the start of some words: "Hi Sam, Dr Lee and Priya Nair".
#[derive(Default)]
struct Address {
    names: Vec<String>,
    is_to_everyone: bool,
    /// In words.
    length: usize,
}

impl Address {
    fn opening(words: &[Word]) -> Self {
        let mut address = Self::default();
        let mut in_name = false;
        for (at, word) in words.iter().enumerate().take(16) {
            let next = words.get(at + 1);
            let ends_item = next.is_none_or(|next| next.after_pause || next.is(Cue::And));
            let follows_greeting = at > 0
                && !word.after_pause
                && (words[at - 1].is(Cue::Greeting)
                    || words[at - 1].is(Cue::And) && words[0].is(Cue::Greeting));
            if address.is_to_everyone && word.after_pause && !word.is(Cue::Greeting) {
                // "Hi all, Sam, can you…" turns to Sam.
                break;
            } else if word.is(Cue::Greeting) || word.is(Cue::Title) {
                in_name = false;
            } else if word.is(Cue::And) {
                in_name = false;
                continue;
            } else if word.is(Cue::Everyone) {
                address.is_to_everyone = true;
            } else if in_name && !word.after_pause && !word.is_mention && is_name(word) {
                // A surname.
            } else if is_name(word)
                && (ends_item || !word.after_pause || word.is_mention || next.is_some_and(is_name))
                || follows_greeting && ends_item && could_be_name(word)
            {
                address.names.push(word.text.to_lowercase());
                in_name = true;
            } else {
                break;
            }
            address.length = at + 1;
        }
        address
    }
}
