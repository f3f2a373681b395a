//! The skills that there are at one moment.

use std::path::PathBuf;
use std::sync::Arc;

use matins_domain::text::one_line;
use matins_domain::{Failure, Result};

use crate::skill::name_of;
use crate::{Origin, Skill, built_in, is_built_in, search};

#[derive(Debug, Default)]
pub struct Catalogue {
    /// The built-in ones that are worth a model's attention. The others can be loaded too, and
    /// their tools then say what to connect.
    pub offered: Vec<Skill>,
    /// The owner's, each under a name of its own, in the order of their precedence.
    pub installed: Vec<Arc<Skill>>,
    pub unusable: Vec<Unusable>,
}

#[derive(Debug)]
pub struct Unusable {
    pub name: String,
    pub origin: Origin,
    pub path: PathBuf,
    pub failure: Failure,
}

/// The name in `/skill NAME …`.
pub fn invoked(message: &str) -> Option<&str> {
    let mut words = message.trim_start().strip_prefix(['/', '!'])?.split(char::is_whitespace);
    words.next().filter(|command| command.eq_ignore_ascii_case("skill"))?;
    words.find(|word| !word.is_empty())
}

impl Catalogue {
    /// One of the owner's takes the place of a built-in one.
    pub fn get(&self, typed: &str) -> Option<&Skill> {
        let name = name_of(typed);
        let installed = self.installed.iter().map(Arc::as_ref).find(|skill| skill.name == name);
        installed.or_else(|| built_in().find(|skill| skill.name == name))
    }

    /// The same, or why there is none.
    pub fn find(&self, typed: &str) -> Result<&Skill> {
        self.get(typed).ok_or_else(|| match self.unusable.iter().find(|it| it.name == name_of(typed)) {
            Some(Unusable { name, failure, .. }) => {
                Failure { cause: format!("the skill {name} cannot be used: {failure}"), ..failure.clone() }
            }
            None => Failure::rephrase(format_args!("there is no skill \"{}\"", one_line(typed, 80)))
                .with_fix("`matins skills`, or /skills in a chat, lists them."),
        })
    }

    /// Those of the owner's that a model may take up unasked. A built-in one's tools stay within its reach.
    pub fn for_models(&self) -> impl Iterator<Item = &Skill> {
        self.installed.iter().map(Arc::as_ref).filter(|skill| !skill.is_manual || is_built_in(&skill.name))
    }

    /// Those among them that these words are about, best first.
    pub fn suggest(&self, words: &str) -> Vec<&Skill> {
        search::matching(self.for_models(), words)
    }

    /// The same among all.
    pub fn search(&self, words: &str) -> Vec<&Skill> {
        search::matching(self.installed.iter().map(Arc::as_ref).chain(&self.offered), words)
    }

    /// Those of the owner's that a text names, as `/NAME` or beside the word "skill". It fails if
    /// one of them cannot be used.
    pub fn named_in(&self, text: &str) -> Result<Vec<&Skill>> {
        let words: Vec<(bool, String)> =
            text.split_whitespace().map(|word| (word.starts_with('/'), name_of(word))).collect();
        let says_skill = |place: usize| words.get(place).is_some_and(|(_, word)| word == "skill");
        let mut named: Vec<&Skill> = Vec::new();
        for (place, (has_slash, name)) in words.iter().enumerate() {
            let is_meant =
                *has_slash || says_skill(place + 1) || place.checked_sub(1).is_some_and(says_skill);
            let is_owners = self.installed.iter().any(|skill| skill.name == *name)
                || (!is_built_in(name) && self.unusable.iter().any(|it| it.name == *name));
            if is_meant && is_owners && named.iter().all(|skill| skill.name != *name) {
                named.push(self.find(name)?);
            }
        }
        Ok(named)
    }
}
