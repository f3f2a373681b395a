//! Fills in `${NAME}` as the agent would.

use std::path::Path;

use matins_domain::{Failure, Result};

use super::files::{Agent, Surroundings};

/// A port, a level or a region is shorter.
const SHORTEST_KEY: usize = 10;

impl Surroundings {
    pub(super) fn value(&self, name: &str) -> Result<String> {
        if name.starts_with("MATINS_") {
            return Err(Failure::fix(format_args!("it wants {name}, which is Matins's own")));
        }
        let unset = || Failure::fix(format_args!("it needs the variable {name}, which is not set here"));
        self.0.get(name).filter(|value| !value.is_empty()).cloned().ok_or_else(unset)
    }

    /// Whether filling in the text would put in something that may be a key.
    pub(super) fn is_revealing(&self, agent: Agent, text: &str) -> bool {
        let is_harmless = |value: &str| value.len() < SHORTEST_KEY || Path::new(value).is_absolute();
        let harmless = self.0.clone().into_iter().filter(|(_, value)| is_harmless(value));
        Self(harmless.collect()).expand(agent, text).ok() != self.expand(agent, text).ok()
    }

    /// Claude Code knows `${NAME}` and `${NAME:-default}`, and Gemini CLI also `$NAME`. The others know none.
    pub(super) fn expand(&self, agent: Agent, mut rest: &str) -> Result<String> {
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once('$') {
            let braced = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
            let bare = after.split_at(
                after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len()),
            );
            let is_name = after.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
            let reference = match agent {
                Agent::ClaudeCode => braced,
                Agent::Gemini => braced.or(is_name.then_some(bare)),
                Agent::ClaudeDesktop | Agent::Codex => None,
            };
            text += before;
            text += &match reference.map(|(inner, _)| (inner, inner.split_once(":-"))) {
                None => "$".to_owned(),
                Some((_, Some((name, default)))) => self.value(name).unwrap_or_else(|_| default.to_owned()),
                Some((name, None)) => self.value(name)?,
            };
            rest = reference.map_or(after, |(_, rest)| rest);
        }
        Ok(text + rest)
    }
}
