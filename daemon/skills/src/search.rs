//! Which skills a message is about, by the words that they share.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::LazyLock;

use matins_domain::text::{is_spaced_letter, words_of};

use crate::Skill;

/// Words that agree in so many letters count as one, which does for endings in most languages.
const STEM: usize = 6;
const MOST_WORDS: usize = 200;
const WEIGHT_OF_NAME: f64 = 3.0;
/// A match that is much worse than the best is chance.
const SHARE_OF_BEST: f64 = 0.4;
/// Among few skills, rarity cannot tell that these say nothing.
const IDLE: &str = "a about all also an and any are as ask asks at be by can could do does for from get has have \
    hello help hi how i if in into is it its me my need not of on or our please should skill skills so that the \
    their them then there these they this to up use used user users using want wants was we what when where \
    which who will with would you your";
static IDLE_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| IDLE.split(' ').collect());

/// Hashes, in order, since a daemon keeps those of every skill.
#[derive(Debug, Clone)]
pub(crate) struct Stems {
    name: Vec<u32>,
    description: Vec<u32>,
}

impl Stems {
    pub fn of(name: &str, description: &str) -> Self {
        Self { name: stems(name, usize::MAX), description: stems(description, usize::MAX) }
    }

    fn weight(&self, stem: u32) -> f64 {
        // A description gains little by naming everything.
        let of_description = 1.0 / (0.75 + self.description.len() as f64 / 100.0);
        match (self.name.binary_search(&stem), self.description.binary_search(&stem)) {
            (Ok(_), _) => WEIGHT_OF_NAME + 1.0 / self.name.len() as f64,
            (_, Ok(_)) => of_description,
            _ => 0.0,
        }
    }
}

/// Best first. A word counts for more the fewer skills have it.
pub(crate) fn matching<'a>(skills: impl Iterator<Item = &'a Skill>, words: &str) -> Vec<&'a Skill> {
    let mut scored: Vec<(&Skill, f64)> = skills.map(|skill| (skill, 0.0)).collect();
    for stem in stems(words, MOST_WORDS) {
        let weights: Vec<f64> = scored.iter().map(|(skill, _)| skill.stems.weight(stem)).collect();
        let holders = weights.iter().filter(|weight| **weight > 0.0).count().max(1);
        let rarity = (1.0 + scored.len() as f64 / holders as f64).ln();
        scored.iter_mut().zip(weights).for_each(|((_, score), weight)| *score += weight * rarity);
    }
    scored.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    let least = scored.first().map_or(0.0, |(_, best)| best * SHARE_OF_BEST);
    scored.into_iter().take_while(|(_, score)| *score > least).map(|(skill, _)| skill).collect()
}

fn stems(text: &str, most_words: usize) -> Vec<u32> {
    let (text, mut stems) = (text.to_lowercase(), Vec::new());
    let mut add = |letters: &[char]| {
        stems.push(BuildHasherDefault::<DefaultHasher>::default().hash_one(letters) as u32);
    };
    for word in words_of(&text).filter(|word| !IDLE_WORDS.contains(word)).take(most_words) {
        let letters: Vec<char> = without_ending(word).chars().collect();
        for run in letters.chunk_by(|one, next| is_spaced_letter(*one) == is_spaced_letter(*next)) {
            match run {
                [first, ..] if is_spaced_letter(*first) => add(run.get(..STEM).unwrap_or(run)),
                // Where no spaces part the words, most are two characters long.
                _ => run.windows(2).for_each(&mut add),
            }
        }
    }
    stems.sort_unstable();
    stems.dedup();
    stems.shrink_to_fit();
    stems
}

fn without_ending(word: &str) -> &str {
    let mut bare =
        ["ings", "ing", "ed", "es", "e", "s"].into_iter().filter_map(|ending| word.strip_suffix(ending));
    bare.find(|bare| bare.len() >= 3).unwrap_or(word)
}
