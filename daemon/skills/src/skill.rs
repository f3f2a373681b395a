//! One skill, from its `SKILL.md`.

use std::path::{Path, PathBuf};

use matins_domain::text::{one_line, words_of};
use matins_domain::{Failure, Label, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::search::Stems;
use crate::{files, front_matter};

/// These three are the specification's.
const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1024;
const LONGEST_COMPATIBILITY: usize = 500;
const LARGEST: u64 = 64_000;
const MOST_TOOLS: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    BuiltIn,
    /// In the owner's Matins home.
    Own,
    /// In a folder that another agent uses too.
    Shared,
}

#[derive(Debug, Clone)]
pub struct Skill {
    pub name: String,
    /// On one line.
    pub description: String,
    pub origin: Origin,
    /// The tools that it would have shown to the model. It gets no permission for them.
    pub tools: Vec<String>,
    /// Only the owner starts it.
    pub is_manual: bool,
    /// What it says that it needs.
    pub compatibility: String,
    /// Where it departs from the specification, and what was made of that.
    pub remarks: Vec<String>,
    pub(crate) stems: Stems,
    source: Source,
}

#[derive(Debug, Clone)]
pub(crate) enum Source {
    Embedded(&'static str),
    /// Read again when it is loaded, so that a daemon holds no instructions.
    File(PathBuf),
}

impl Source {
    fn read(&self) -> Result<String> {
        match self {
            Self::Embedded(text) => Ok(text.replace("\r\n", "\n")),
            Self::File(path) => files::read_text(path, "SKILL.md", LARGEST),
        }
    }
}

impl Skill {
    pub(crate) fn read(source: Source, folder: &str, origin: Origin) -> Result<Self> {
        let text = source.read()?;
        let (fields, instructions) = front_matter::split(&text, "SKILL.md")?;
        let (written, mut remarks) = (fields.text("name")?, Vec::new());
        let name = name_of(if written.is_empty() { folder } else { &written });
        if name.is_empty() || name.chars().count() > LONGEST_NAME {
            return Err(Failure::fix(format_args!(
                "a name has 1 to {LONGEST_NAME} letters, digits and hyphens"
            ))
            .with_fix("Change `name` in SKILL.md."));
        }
        remarks.extend(match () {
            () if written.is_empty() => Some("it has no name, so it goes by its folder's".to_owned()),
            () if name != written => {
                Some(format!("a name has only small letters, digits and hyphens, so it is {name}"))
            }
            () if name != folder => Some(format!("its folder is not named {name}")),
            () => None,
        });

        let description = format!("{} {}", fields.text("description")?, fields.text("when_to_use")?);
        if description.trim().is_empty() {
            return Err(Failure::fix("SKILL.md has no description")
                .with_fix("Add a line `description:` that says what it does, and when to use it."));
        }
        if description.trim().chars().count() > LONGEST_DESCRIPTION {
            remarks.push(format!("its description is cut at {LONGEST_DESCRIPTION} characters"));
        }
        remarks.extend(instructions.is_empty().then(|| "it has no instructions".to_owned()));
        let description = one_line(&description, LONGEST_DESCRIPTION);
        let manual = fields.text("disable-model-invocation")?.to_lowercase();
        let tools = fields.words("allowed-tools")?;
        Ok(Self {
            stems: Stems::of(&name, &description),
            tools: tools.iter().take(MOST_TOOLS).map(|tool| one_line(tool, LONGEST_NAME)).collect(),
            is_manual: ["true", "yes", "on"].contains(&manual.as_str()),
            compatibility: one_line(&fields.text("compatibility")?, LONGEST_COMPATIBILITY),
            name,
            description,
            origin,
            remarks,
            source,
        })
    }

    /// As the file has them now.
    pub fn instructions(&self) -> Result<String> {
        Ok(front_matter::split(&self.source.read()?, "SKILL.md")?.1.to_owned())
    }

    /// `None` for one that is built in.
    pub fn folder(&self) -> Option<&Path> {
        if let Source::File(path) = &self.source { path.parent() } else { None }
    }

    /// Skills are passed around and downloaded, so not a word of one is the owner's, even its name.
    pub fn label(&self) -> Label {
        if self.origin == Origin::BuiltIn { Label::default() } else { Label::OUTSIDE }
    }
}

/// `PDF Tools` is `pdf-tools`.
pub(crate) fn name_of(written: &str) -> String {
    words_of(&written.to_lowercase()).collect::<Vec<_>>().join("-")
}
