//! The phrase files, compiled for matching. `phrases/README.md` gives their notation.

use std::ops::Range;
use std::sync::LazyLock;

use crate::cue::Cue;
use crate::table::Table;
use crate::word::{self, CLOCK, Key, LINK, NUMBER, Word};

const FILES: [&str; 15] = [
    include_str!("../phrases/en-asks.txt"),
    include_str!("../phrases/en-questions.txt"),
    include_str!("../phrases/en-implied.txt"),
    include_str!("../phrases/en-course.txt"),
    include_str!("../phrases/en-mail.txt"),
    include_str!("../phrases/de-asks.txt"),
    include_str!("../phrases/de-course.txt"),
    include_str!("../phrases/de-mail.txt"),
    include_str!("../phrases/fr-asks.txt"),
    include_str!("../phrases/fr-course.txt"),
    include_str!("../phrases/fr-mail.txt"),
    include_str!("../phrases/es-asks.txt"),
    include_str!("../phrases/es-course.txt"),
    include_str!("../phrases/es-mail.txt"),
    include_str!("../phrases/cjk.txt"),
];

const CLASS_FILE: &str = include_str!("../phrases/classes.txt");

const LONG_GAP: usize = 7;

pub static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::compile(&FILES));
/// Apart from the rest, since every mail of a first sync is matched against it.
pub static CLASSES: LazyLock<Lexicon> = LazyLock::new(|| Lexicon::compile(&[CLASS_FILE]));

/// One place where a phrase occurs.
#[derive(Debug, Clone)]
pub struct Hit {
    pub cue: Cue,
    pub words: Range<usize>,
    /// It cancels the hits of its cue that it overlaps.
    pub is_exception: bool,
}

#[derive(Default)]
pub struct Lexicon {
    keys: Vec<Key>,
    steps: Vec<Step>,
    phrases: Vec<Phrase>,
    /// Phrases by their first word.
    starts: Table<Start>,
    spellings: Table<Key>,
    /// What could not be compiled. A test keeps this empty.
    faults: Vec<&'static str>,
}

struct Phrase {
    cue: Cue,
    is_exception: bool,
    /// Those after the first word.
    steps: Range<usize>,
}

#[derive(Clone, Copy, Default)]
struct Start {
    phrase: u32,
    needs_opening: bool,
    needs_pause: bool,
    /// Something may stand between the first word and the second.
    has_gap: bool,
    /// The filter of the second word, which rules out most of the phrases that start with "I".
    second: u64,
}

#[derive(Clone)]
enum Step {
    /// One of some `keys`; `filter` has the `bit` of each.
    Word {
        keys: Range<usize>,
        filter: u64,
        is_optional: bool,
    },
    AnyWord,
    /// Up to so many words.
    Gap(usize),
    Opening,
    Pause,
    End,
}

fn bit(key: Key) -> u64 {
    1 << (key % 64)
}

impl Lexicon {
    /// The standard words for a contraction or a shorthand; none for any other word.
    pub fn respell(&self, key: Key) -> impl Iterator<Item = Key> {
        self.spellings.get(key)
    }

    /// Whether a phrase of the cue can start with the text's first word.
    pub fn may_start(&self, cue: Cue, text: &str) -> bool {
        let first = word::words(text).next();
        first.is_some_and(|word| {
            self.starts.get(word.key).any(|start| self.phrases[start.phrase as usize].cue == cue)
        })
    }

    /// Adds the phrases that start at a word.
    pub fn find_at(&self, words: &[Word], at: usize, hits: &mut Vec<Hit>) {
        let Word { key, opens, after_pause, .. } = words[at];
        let following = words[at + 1..].iter().map(|word| bit(word.key));
        let next = following.clone().next().unwrap_or(u64::MAX);
        let near = following.take(LONG_GAP + 1).fold(0, |near, bit| near | bit);
        for start in self.starts.get(key) {
            let is_placed = (opens || !start.needs_opening) && (opens || after_pause || !start.needs_pause);
            if !is_placed || start.second & if start.has_gap { near } else { next } == 0 {
                continue;
            }
            let Phrase { cue, is_exception, ref steps } = self.phrases[start.phrase as usize];
            if let Some(end) = self.follow(&self.steps[steps.clone()], words, at + 1) {
                hits.push(Hit { cue, words: at..end, is_exception });
            }
        }
    }

    /// Where the steps end if they match from `at`. Gaps are bounded, so backtracking is too.
    fn follow(&self, mut steps: &[Step], words: &[Word], mut at: usize) -> Option<usize> {
        while let [step, rest @ ..] = steps {
            let word = words.get(at);
            let (holds, length) = match step {
                Step::Word { keys, filter, is_optional } => {
                    let fits = word.is_some_and(|word| {
                        filter & bit(word.key) != 0 && self.keys[keys.clone()].contains(&word.key)
                    });
                    if *is_optional
                        && fits
                        && let Some(end) = self.follow(rest, words, at + 1)
                    {
                        return Some(end);
                    }
                    (fits || *is_optional, usize::from(!is_optional))
                }
                Step::Gap(most) => {
                    return (at..=words.len().min(at + most)).find_map(|to| self.follow(rest, words, to));
                }
                Step::AnyWord => (word.is_some(), 1),
                Step::Opening => (word.is_some_and(|word| word.opens), 0),
                Step::Pause => (word.is_none_or(|word| word.after_pause || word.opens), 0),
                Step::End => (word.is_none(), 0),
            };
            if !holds {
                return None;
            }
            (steps, at) = (rest, at + length);
        }
        Some(at)
    }

    fn compile(files: &[&'static str]) -> Self {
        let mut lexicon = Self::default();
        let mut sets = Vec::new();
        for (name, key) in [("<number>", NUMBER), ("<clock>", CLOCK), ("<link>", LINK)] {
            sets.push((name, lexicon.choice([key])));
        }
        let mut section = None;
        for line in files.iter().flat_map(|file| file.lines()).filter(|line| !line.starts_with('#')) {
            if let Some(name) = line.strip_prefix('[') {
                section = Cue::named(name.trim_end_matches(']'));
            } else if let Some((name, words)) =
                line.starts_with('<').then(|| line.split_once(" = ")).flatten()
            {
                sets.push((name, lexicon.choice(words.split_ascii_whitespace().map(word::key))));
            } else {
                for entry in line.split(';').map(str::trim).filter(|entry| !entry.is_empty()) {
                    let added = match section {
                        Some(cue) => lexicon.add_phrase(cue, entry, &sets),
                        None => lexicon.add_spelling(entry),
                    };
                    lexicon.faults.extend(added.is_none().then_some(entry));
                }
            }
        }
        lexicon.starts.seal();
        lexicon.spellings.seal();
        lexicon
    }

    fn add_spelling(&mut self, entry: &str) -> Option<()> {
        let (variants, standard) = entry.split_once(" = ")?;
        for variant in variants.split('|').map(word::key) {
            standard.split(' ').for_each(|word| self.spellings.add(variant, word::key(word)));
        }
        Some(())
    }

    fn add_phrase(&mut self, cue: Cue, entry: &str, sets: &[(&str, Step)]) -> Option<()> {
        let first = self.steps.len();
        for token in entry.trim_start_matches('!').split_ascii_whitespace() {
            self.add_step(token, sets)?;
        }
        let steps = &self.steps[first..];
        let ([Step::Opening | Step::Pause, word, rest @ ..] | [word, rest @ ..]) = steps else { return None };
        let Step::Word { keys, is_optional: false, .. } = word else { return None };
        let (has_gap, second) = match rest {
            [Step::Word { filter, is_optional: false, .. }, ..] => (false, *filter),
            [Step::Gap(_) | Step::Word { .. }, Step::Word { filter, is_optional: false, .. }, ..] => {
                (true, *filter)
            }
            _ => (false, u64::MAX),
        };
        let start = Start {
            phrase: self.phrases.len() as u32,
            needs_opening: matches!(steps[0], Step::Opening),
            needs_pause: matches!(steps[0], Step::Pause),
            has_gap,
            second,
        };
        let steps = self.steps.len() - rest.len()..self.steps.len();
        self.keys[keys.clone()].iter().for_each(|key| self.starts.add(*key, start));
        self.phrases.push(Phrase { cue, is_exception: entry.starts_with('!'), steps });
        Some(())
    }

    fn add_step(&mut self, token: &str, sets: &[(&str, Step)]) -> Option<()> {
        let mut step = match token.trim_end_matches('?') {
            "^" => Step::Opening,
            "," => Step::Pause,
            "$" => Step::End,
            "_" => Step::AnyWord,
            ".." => Step::Gap(2),
            "..." => Step::Gap(LONG_GAP),
            name if name.starts_with('<') => sets.iter().rfind(|set| set.0 == name)?.1.clone(),
            run if run.starts_with(word::stands_alone) && !run.contains('|') && run == token => {
                for word in word::words(run) {
                    let step = self.choice([word.key]);
                    self.steps.push(step);
                }
                return Some(());
            }
            // Alternatives are single words, which in these scripts means single characters.
            choices
                if choices
                    .split('|')
                    .any(|run| run.starts_with(word::stands_alone) && run.chars().count() > 1) =>
            {
                return None;
            }
            choices => self.choice(choices.split('|').map(word::key)),
        };
        if let Step::Word { is_optional, .. } = &mut step {
            *is_optional = token.ends_with('?');
        }
        self.steps.push(step);
        Some(())
    }

    fn choice(&mut self, keys: impl IntoIterator<Item = Key>) -> Step {
        let first = self.keys.len();
        self.keys.extend(keys);
        let filter = self.keys[first..].iter().fold(0, |filter, key| filter | bit(*key));
        Step::Word { keys: first..self.keys.len(), filter, is_optional: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_compiles() {
        assert_eq!(LEXICON.faults, [""; 0]);
        assert_eq!(CLASSES.faults, [""; 0]);
        let faulty = Lexicon::compile(&["[Request]\nplease? send; send <unknown>\n[Misspelt]\nsend me"]);
        assert_eq!(faulty.faults, ["please? send", "send <unknown>", "send me"]);
    }

    #[test]
    fn every_word_in_a_phrase_can_occur() {
        let lines = FILES.iter().flat_map(|file| file.lines()).filter(|line| !line.starts_with(['#', '[']));
        let entries = lines
            .map(|line| line.split_once(" = ").filter(|_| line.starts_with('<')).map_or(line, |set| set.1));
        let tokens =
            entries.filter(|line| !line.contains(" = ")).flat_map(|line| line.split([' ', ';', '|', '?']));
        let never_seen: Vec<_> = tokens
            .filter(|token| token.contains(char::is_alphanumeric) && !token.starts_with('<'))
            .filter(|token| !token.starts_with(word::stands_alone))
            .filter(|token| {
                let key = word::key(token);
                !word::words(token).map(|word| word.key).eq([key]) || LEXICON.respell(key).next().is_some()
            })
            .collect();
        assert_eq!(never_seen, [""; 0], "these are cut or respelt before phrases are matched");
    }
}
