//! The skills as the owner sees them.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use matins_domain::text::one_line;
use matins_domain::{Failure, Label, Result};
use matins_skills::{Catalogue, Origin, Skill, Unusable, built_in, is_built_in};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{ACTIONS, Action, Effect};

const NO_SCRIPTS: &str = "its scripts are never run";

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedSkill {
    pub name: String,
    pub description: String,
    pub origin: Origin,
    /// `None` for one that is built in.
    pub path: Option<PathBuf>,
    /// Only the owner starts it.
    pub is_manual: bool,
    /// What works otherwise than its author may have meant.
    pub remarks: Vec<String>,
    /// Why it cannot be used.
    pub problem: Option<Failure>,
}

impl ListedSkill {
    fn new(skills: &Catalogue, skill: &Skill) -> Self {
        let Skill { name, origin, .. } = skill;
        let offered = skills.offered.iter().find(|it| it.name == *name && *origin == Origin::BuiltIn);
        let is_tool = |tool: &str| ACTIONS.iter().any(|action| action.name == tool && action.tool.is_some());
        let foreign: Vec<&str> =
            skill.tools.iter().map(String::as_str).filter(|tool| !is_tool(tool)).collect();
        let remarks = [
            (*origin != Origin::BuiltIn && is_built_in(name))
                .then(|| "it replaces the built-in instructions".to_owned()),
            (*origin == Origin::BuiltIn && offered.is_none())
                .then(|| "not offered until what it works with is connected".to_owned()),
            skill.folder().filter(|folder| folder.join("scripts").is_dir()).map(|_| NO_SCRIPTS.to_owned()),
            (!foreign.is_empty())
                .then(|| format!("it asks for tools that it does not get: {}", foreign.join(", "))),
        ];
        Self {
            name: name.clone(),
            description: offered.unwrap_or(skill).description.replace("CONNECTIONS", "that you connect"),
            origin: *origin,
            path: skill.folder().map(PathBuf::from),
            is_manual: skill.is_manual && !is_built_in(name),
            remarks: remarks.into_iter().flatten().chain(skill.remarks.clone()).collect(),
            problem: None,
        }
    }

    fn unusable(Unusable { name, origin, path, failure }: &Unusable) -> Self {
        Self {
            name: name.clone(),
            description: String::new(),
            origin: *origin,
            path: Some(path.clone()),
            is_manual: false,
            remarks: Vec::new(),
            problem: Some(failure.clone()),
        }
    }
}

/// On one line.
impl fmt::Display for ListedSkill {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.origin {
            Origin::BuiltIn => " (built in)",
            _ if self.is_manual => " (only with /skill)",
            _ => "",
        };
        match &self.problem {
            Some(problem) => write!(formatter, "⚠ {} cannot be used: {problem}", self.name),
            None => write!(formatter, "{}{kind}: {}", self.name, one_line(&self.description, 100)),
        }
    }
}

/// Every skill: those that cannot be used, then the owner's, then the built-in ones.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Skills {
    /// Only those with these words, best first
    #[serde(default)]
    pub query: String,
}

impl Action for Skills {
    const NAME: &str = "skills";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<ListedSkill>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let (skills, query) = (cleared.app.skills(), self.query.trim().to_lowercase());
        let mut usable: Vec<&Skill> = skills.installed.iter().map(Arc::as_ref).collect();
        built_in().for_each(|skill| usable.push(skill));
        if !query.is_empty() {
            let mut found = skills.search(&query);
            usable
                .retain(|skill| skill.name.contains(&query) && found.iter().all(|it| it.name != skill.name));
            found.append(&mut usable);
            usable = found;
        }
        usable
            .retain(|skill| skills.get(&skill.name).is_some_and(|in_force| in_force.origin == skill.origin));
        let unusable =
            skills.unusable.iter().filter(|it| it.name.contains(&query)).map(ListedSkill::unusable);
        let listed: Vec<_> =
            unusable.chain(usable.iter().map(|skill| ListedSkill::new(&skills, skill))).collect();
        if listed.iter().any(|skill| skill.origin != Origin::BuiltIn) {
            cleared.quotes(&Label::OUTSIDE);
        }
        Ok(listed)
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OpenedSkill {
    #[serde(flatten)]
    pub listed: ListedSkill,
    /// What it says that it needs.
    pub compatibility: String,
    pub instructions: String,
    pub files: Vec<String>,
}

/// One skill, with all that a model is told when it is loaded.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct OpenSkill {
    pub name: String,
}

impl Action for OpenSkill {
    const NAME: &str = "skill_open";
    const EFFECT: Effect = Effect::Read;
    type Output = OpenedSkill;

    fn run(self, cleared: &Cleared) -> Result<OpenedSkill> {
        let skills = cleared.app.skills();
        let skill = skills.find(&self.name)?;
        cleared.quotes(&skill.label());
        Ok(OpenedSkill {
            listed: ListedSkill::new(&skills, skill),
            compatibility: skill.compatibility.clone(),
            instructions: skill.instructions()?,
            files: skill.files(),
        })
    }
}
