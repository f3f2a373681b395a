//! What a model can do with skills.

use matins_domain::text::{head, one_line};
use matins_domain::{Failure, Label, Result};
use matins_skills::{Catalogue, is_built_in};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::{self, Cleared};
use crate::{Action, Effect};

const MOST_FOUND: usize = 5;
const LONGEST_DESCRIPTION: usize = 400;
const PART: usize = 16_000;

/// Get further tools.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LoadSkill {
    /// One of the listed skills
    pub name: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Taken {
    Loaded,
    /// Nothing has that name, and these have those words.
    CallAgainWithOneOf(Vec<String>),
}

impl Action for LoadSkill {
    const NAME: &str = "skill";
    const EFFECT: Effect = Effect::Read;
    type Output = Taken;

    fn run(self, cleared: &Cleared) -> Result<Taken> {
        let mandate = cleared.mandate().ok_or_else(|| gate::unknown(Self::NAME))?;
        let skills = &mandate.terms.skills;
        if skills.get(&self.name).is_none() && skills.unusable.iter().all(|it| it.name != self.name) {
            return search(cleared, skills, &self.name);
        }
        let skill = skills.find(&self.name).inspect_err(|_| cleared.quotes(&Label::OUTSIDE))?;
        if skill.is_manual && !is_built_in(&skill.name) {
            return Err(Failure::rephrase("only the owner starts that skill, with /skill and its name"));
        }
        cleared.quotes(&skill.label());
        mandate.tally().skills.push(skill.name.clone());
        Ok(Taken::Loaded)
    }
}

fn search(cleared: &Cleared, skills: &Catalogue, words: &str) -> Result<Taken> {
    let mut found = Vec::new();
    for skill in skills.suggest(words).into_iter().take(MOST_FOUND) {
        cleared.quotes(&skill.label());
        let description = one_line(&cleared.mask("", &skill.description), LONGEST_DESCRIPTION);
        found.push(format!("{}: {description}", skill.name));
    }
    if !found.is_empty() {
        return Ok(Taken::CallAgainWithOneOf(found));
    }
    let names: Vec<&str> = skills.offered.iter().map(|skill| skill.name.as_str()).collect();
    let others =
        skills.for_models().next().map_or("", |_| " None of the owner's has those words; try others.");
    Err(Failure::rephrase("there is no such skill")
        .with_fix(format_args!("The skills are {}.{others}", names.join(", "))))
}

/// Read a text file of a skill.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ReadSkillFile {
    pub skill: String,
    /// As listed, such as references/style.md
    pub path: String,
    /// Only to read on: the `next` of the last result
    #[serde(default)]
    pub from: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct FilePart {
    pub text: String,
    pub next: Option<usize>,
}

impl Action for ReadSkillFile {
    const NAME: &str = "skill_file";
    const EFFECT: Effect = Effect::Read;
    type Output = FilePart;

    fn run(self, cleared: &Cleared) -> Result<FilePart> {
        cleared.quotes(&Label::OUTSIDE);
        let skills =
            cleared.mandate().map_or_else(|| cleared.app.skills().into(), |it| it.terms.skills.clone());
        let skill = skills.find(&self.skill)?;
        if cleared.mandate().is_some() && skill.is_manual && !skill.files().contains(&self.path) {
            return Err(Failure::rephrase("of that skill, only the files that it lists can be read"));
        }
        // Masked whole, since half a secret is no longer known for one.
        let whole = cleared.mask("", &skill.file(&self.path)?);
        let (before, rest) = whole.split_at(whole.floor_char_boundary(self.from));
        let text = head(rest, PART);
        Ok(FilePart {
            text: text.to_owned(),
            next: (text.len() < rest.len()).then(|| before.len() + text.len()),
        })
    }
}
