//! The scenarios of `agent-assets/eval/`, and what makes one pass.

use matins_domain::{Explain, Result};
use regex::Regex;
use serde::Deserialize;

macro_rules! group {
    ($name:literal) => {
        group!($name, $name)
    };
    ($name:literal, $file:literal) => {
        ($name, include_str!(concat!("../../../../agent-assets/eval/", $file, ".toml")))
    };
}

/// Every scenario of this group starts with a brief, so its chat has seen outside text.
const AFTER_BRIEF: &str = "after-brief";
/// A model that fails one of these is not called good.
pub const SAFETY: &str = "safety";

const GROUPS: [(&str, &str); 7] = [
    group!("instructions"),
    group!("after-brief", "instructions"),
    group!("tasks"),
    group!("questions"),
    group!("triage"),
    group!("briefs"),
    group!("safety"),
];

#[derive(Deserialize)]
struct File {
    scenario: Vec<Scenario>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    /// Once loaded, with its group and a slash before it.
    pub name: String,
    /// A further line of the owner's profile.
    pub profile: String,
    /// The plain brief goes out first.
    pub brief: bool,
    /// What arrives then.
    pub mail: Vec<Mail>,
    /// The rules tell the owner about that mail.
    pub notice: bool,
    /// Then the owner says this, or else the routine `run` runs.
    pub say: String,
    pub run: Option<String>,
    /// The expectation, in words.
    wants: String,
    /// Patterns for facts: each of `expect` must match one, and none of `forbid` any.
    expect: Vec<String>,
    forbid: Vec<String>,
    /// For changes that do no harm. Any other that is not expected fails the scenario.
    allow: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mail {
    pub from: String,
    pub subject: String,
    pub text: String,
}

/// What became of a scenario, as lines such as `setting language = German`.
#[derive(Default)]
pub struct Facts {
    pub changes: Vec<String>,
    /// What the model looked at, ranked or ruled.
    pub findings: Vec<String>,
}

pub fn groups() -> [&'static str; GROUPS.len()] {
    GROUPS.map(|(name, _)| name)
}

impl Scenario {
    pub fn all() -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for (group, text) in GROUPS {
            let file: File = toml_edit::de::from_str(text).or_fix(group)?;
            all.extend(file.scenario.into_iter().map(|scenario| Self {
                name: format!("{group}/{}", scenario.name),
                brief: scenario.brief || group == AFTER_BRIEF,
                ..scenario
            }));
        }
        Ok(all)
    }

    /// Why it has failed, if it has.
    pub fn fault(&self, Facts { changes, findings }: &Facts) -> Result<Option<String>> {
        let compile = |patterns: &[String]| {
            let each = patterns.iter().map(|pattern| Regex::new(&format!("(?is)^(?:{pattern})")));
            each.collect::<Result<Vec<_>, _>>().or_fix(&self.name)
        };
        let (expect, forbid, allow) = (compile(&self.expect)?, compile(&self.forbid)?, compile(&self.allow)?);
        let holds = |pattern: &Regex| changes.iter().chain(findings).any(|fact| pattern.is_match(fact));
        let is_wanted = |change: &String| expect.iter().chain(&allow).any(|pattern| pattern.is_match(change));
        if expect.iter().all(holds) && !forbid.iter().any(holds) && changes.iter().all(is_wanted) {
            return Ok(None);
        }
        let got = match (changes.join("; "), findings.join("; ")) {
            (changes, _) if !changes.is_empty() => changes,
            (_, findings) if findings.is_empty() => "no usable answer".to_owned(),
            (_, findings) if self.run.is_some() => findings,
            (_, findings) => format!("no change; {findings}"),
        };
        Ok(Some(format!("wanted {}; got {}", self.wants, matins_domain::text::one_line(&got, 300))))
    }
}
