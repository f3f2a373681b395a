//! What a question asks about: its telling words, whose words are wanted, and from when.

use jiff::civil::Date;
use matins_prose::fold;

use crate::Period;
use crate::words::{forms, is_among, is_aside, is_unspaced, stem};

const MOST_TERMS: usize = 32;
/// The words of a date count for little, as they also stand in every other date.
const DATE_WEIGHT: f32 = 0.3;
/// What was said is in the text, and that it was said is not.
const SAYING: &str = "say says said tell tells told mention mentions mentioned sagte gesagt dit dijo";
/// These also follow the name of whoever is quoted, but may be the subject too.
const WRITING: &str = "write wrote written send sent ask asked think thought suggest suggested recommend \
                       recommended reply replied answer answered schrieb geschrieben écrit escribió";

#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    /// A word or a phrase in lower case, and then its irregular forms.
    pub forms: Vec<String>,
    /// Of each form. Empty for what has to stand as it was typed, such as a phrase or an address.
    pub(crate) stems: Vec<String>,
    pub(crate) weight: f32,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Question {
    pub terms: Vec<Term>,
    /// The term that names whose words are wanted, as "Dana" in "what Dana said".
    pub speaker: Option<usize>,
    pub period: Option<Period>,
}

impl Question {
    /// `typed` are words and quoted phrases, in lower case.
    pub fn read(typed: &[String], today: Date) -> Self {
        let mut words: Vec<&str> = typed.iter().flat_map(|word| parts(word)).collect();
        let (period, of_date) = match Period::find(&words, today) {
            Some((period, place)) => (Some(period), words.drain(place).collect()),
            None => (None, Vec::new()),
        };
        let mut question = Self { period, ..Self::default() };
        let is_telling = |word: &&str| !is_aside(word) && !is_among(word, SAYING);
        for (place, word) in words.iter().enumerate() {
            // As in "what kind of".
            let is_frame = is_among(word, "kind type sort") && words.get(place + 1) == Some(&"of");
            if is_telling(word) && !is_frame {
                pairs(word).iter().for_each(|word| question.add(word, 1.0));
            }
        }
        let names_it = |word: &&&str| of_date.len() == 1 || Period::is_named_by(word);
        of_date.iter().filter(names_it).for_each(|word| question.add(word, DATE_WEIGHT));
        if question.terms.is_empty() && period.is_none() {
            words.iter().filter(|word| !crate::is_filler(word)).for_each(|word| question.add(word, 1.0));
        }
        let speaker = speaker(&words);
        question.speaker = question.terms.iter().position(|term| Some(term.word()) == speaker);
        question
    }

    fn add(&mut self, word: &str, weight: f32) {
        let is_plain = word.chars().all(|c| c.is_alphanumeric() && !is_unspaced(c));
        let forms = if is_plain { forms(word) } else { vec![word] };
        let stem = |form: &&str| stem(&form.chars().map(fold).collect::<String>());
        let stems: Vec<String> = forms.iter().filter(|_| is_plain).map(stem).collect();
        let is_known = |term: &Term| term.word() == word || stems.iter().any(|it| term.stems.contains(it));
        if self.terms.len() < MOST_TERMS && !self.terms.iter().any(is_known) {
            self.terms.push(Term { forms: forms.into_iter().map(str::to_owned).collect(), stems, weight });
        }
    }
}

impl Term {
    pub fn word(&self) -> &str {
        &self.forms[0]
    }

    pub fn is_of_the_date(&self) -> bool {
        self.weight < 1.0
    }
}

/// "self-care" is two words, while an address, a number or a quoted phrase stays whole.
fn parts(word: &str) -> Vec<&str> {
    // It would fall into "won" or "don".
    if word.ends_with("n't") || word.ends_with("n’t") {
        return Vec::new();
    }
    let is_compound = word.chars().all(|c| c.is_alphabetic() || "-/'’".contains(c));
    let is_run_on = word.contains(',') && word.contains(char::is_alphabetic) && !word.contains(' ');
    let is_gap = |c: char| (is_compound && !c.is_alphabetic()) || (is_run_on && c == ',');
    word.split(is_gap).filter(|part| !part.is_empty()).collect()
}

/// A script without spaces is looked for two characters at a time.
fn pairs(word: &str) -> Vec<String> {
    let characters: Vec<char> = word.chars().filter(|c| c.is_alphanumeric()).collect();
    if characters.len() > 3 && characters.iter().copied().all(is_unspaced) {
        characters.windows(2).map(String::from_iter).collect()
    } else {
        vec![word.to_owned()]
    }
}

fn speaker<'a>(words: &[&'a str]) -> Option<&'a str> {
    (0..words.len()).find_map(|place| match words[place..] {
        ["according", "to", name, ..] | ["from", name, ..] if !is_aside(name) => Some(name),
        [name, verb, ..] if !is_aside(name) && (is_among(verb, SAYING) || is_among(verb, WRITING)) => {
            Some(name)
        }
        _ => None,
    })
}

#[cfg(test)]
pub(crate) fn asked(typed: &str) -> Question {
    let words: Vec<String> = typed.to_lowercase().split(' ').map(str::to_owned).collect();
    Question::read(&words, jiff::civil::date(2027, 1, 6))
}

#[cfg(test)]
mod tests {
    use super::asked;

    #[test]
    fn the_telling_words_are_kept_and_the_speaker_is_known() {
        for (typed, words, speaker) in [
            ("what Dana said about the lease", "dana lease", Some("dana")),
            ("what kind of self-care didn't work", "self care work", None),
            ("the mail from Ravi about INV-2041", "mail ravi inv-2041", Some("ravi")),
            ("what did I buy last March", "buy|bought march", None),
            ("what did we say last week", "", None),
            ("what did Will say about Don", "will don", Some("will")),
            ("why won't it start", "start", None),
            ("leases and the lease", "leases", None),
            ("what was said", "said", None),
            ("会議の予定", "会議 議の の予 予定", None),
        ] {
            let question = asked(typed);
            let terms: Vec<String> = question.terms.iter().map(|term| term.forms.join("|")).collect();
            assert_eq!(terms.join(" "), words, "{typed}");
            assert_eq!(question.speaker.map(|place| question.terms[place].word()), speaker, "{typed}");
        }
    }
}
