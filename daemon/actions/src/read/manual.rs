//! Answers from the pages of `docs/`, which are built in.

use matins_domain::Result;
use matins_domain::text::{head, words_of};
use matins_recall::{Candidate, Matches, Question, rarity, scores};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, Effect};

const MOST_SECTIONS: usize = 3;
const LONGEST_SECTION: usize = 3000;
/// A heading says what a section is about, and its text mentions much else.
const FOR_A_WORD_IN_THE_HEADING: f32 = 1.5;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ManualSection {
    /// Such as `docs/slack.md`.
    pub page: String,
    pub title: String,
    pub text: String,
}

/// Look something up in Matins's manual.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Manual {
    /// In English
    pub question: String,
}

impl Action for Manual {
    const NAME: &str = "manual";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<ManualSection>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let words: Vec<String> = words_of(head(&self.question, 500)).map(str::to_lowercase).collect();
        let question = Question { period: None, speaker: None, ..Question::read(&words, Default::default()) };
        let all: Vec<_> =
            cleared.app.wiring.manual.iter().flat_map(|(page, text)| sections(page, text)).collect();
        let read = |(_, title, text): &(&str, String, &str)| Candidate {
            title: Matches::of(&question, title),
            text: Matches::of(&question, text),
            ..Candidate::default()
        };
        let (candidates, terms): (Vec<Candidate>, _) =
            (all.iter().map(read).collect(), 0..question.terms.len());
        let holders =
            |term| candidates.iter().filter(|it| it.title.count(term) + it.text.count(term) > 0).count();
        let rarities: Vec<f32> = terms.clone().map(|term| rarity(holders(term), all.len())).collect();
        let headed = |it: &Candidate| {
            terms.clone().filter(|term| it.title.count(*term) > 0).map(|term| rarities[term]).sum::<f32>()
        };
        let scores = scores(&question, &rarities, &candidates).into_iter().zip(&candidates);
        let mut ranked: Vec<_> =
            scores.map(|(score, it)| score + FOR_A_WORD_IN_THE_HEADING * headed(it)).zip(all).collect();
        ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let best = ranked.into_iter().take_while(|(score, _)| *score > 0.0).take(MOST_SECTIONS);
        let shown = |(_, (page, title, text)): (f32, (&str, String, &str))| ManualSection {
            page: format!("docs/{page}"),
            text: head(text, LONGEST_SECTION).to_owned(),
            title,
        };
        Ok(best.map(shown).collect())
    }
}

/// Each with its page, its title under that of the page, and its text.
fn sections<'a>(page: &'a str, text: &'a str) -> impl Iterator<Item = (&'a str, String, &'a str)> {
    let topic = text.lines().next().unwrap_or_default().trim_start_matches("# ");
    text.split("\n## ").flat_map(|part| part.split("\n### ")).enumerate().map(move |(place, section)| {
        let (heading, text) = section.split_once('\n').unwrap_or((section, ""));
        (
            page,
            if place == 0 { topic.to_owned() } else { format!("{topic}: {}", heading.trim()) },
            text.trim(),
        )
    })
}
