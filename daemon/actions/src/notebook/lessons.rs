//! What is not to be learned: what memory says already, and what the owner has taken back.
//!
//! A model rewords, so texts are compared by the beginnings of their words.

use std::collections::{BTreeSet, HashSet};

use matins_domain::Result;
use matins_store::AuditFilter;

use crate::change::{Configure, Forget, is_standing};
use crate::{Action, App};

const VERSIONS_PER_PAGE: usize = 50;
const MOST_CHANGES: u32 = 100;
const STEM: usize = 4;
const FILLERS: [&str; 9] = ["the", "and", "owner", "has", "are", "for", "with", "that", "their"];

type Stems = BTreeSet<String>;

pub struct Learned {
    known: Vec<Stems>,
    withdrawn: Vec<Stems>,
}

impl Learned {
    pub fn knows(&self, text: &str) -> bool {
        let text = stems(text);
        !text.is_empty() && self.known.iter().any(|line| text.is_subset(line))
    }

    /// Whether the text says, or is part of, something that was forgotten, undone or deleted.
    pub fn was_withdrawn(&self, text: &str) -> bool {
        let text = stems(text);
        let is_alike = |line: &Stems| {
            let shared = line.intersection(&text).count();
            shared > 0 && 3 * shared >= 2 * line.len().min(text.len())
        };
        self.withdrawn.iter().any(is_alike)
    }
}

impl App {
    /// However a line about the owner left memory, its history shows that it did.
    pub fn learned(&self) -> Result<Learned> {
        self.notice_memory()?;
        let (mut known, mut withdrawn) = (HashSet::new(), HashSet::new());
        let said =
            |text: &str| text.lines().filter(|line| is_a_statement(line)).map(stems).collect::<Vec<_>>();
        for listed in self.memory().pages()?.iter().filter(|listed| is_standing(&listed.page)) {
            known.extend(self.lines_of(&listed.page)?.iter().map(|(line, _)| stems(line)));
            let versions = self.records.versions(Some(listed.page.as_str()), i64::MAX, VERSIONS_PER_PAGE)?;
            let present = versions.first().map(|latest| said(&latest.text)).unwrap_or_default();
            let earlier = versions.iter().skip(1).flat_map(|version| said(&version.text));
            withdrawn.extend(earlier.filter(|line| !present.contains(line)));
        }
        let calls = |action| {
            self.records.audit_log(&AuditFilter {
                action: Some(action),
                limit: MOST_CHANGES,
                ..AuditFilter::default()
            })
        };
        // It counts even if it failed, since what was only said has no line to remove yet.
        withdrawn.extend(
            calls(Forget::NAME)?
                .iter()
                .filter(|call| !call.is_undone)
                .filter_map(|call| call.arguments["text"].as_str().map(stems)),
        );
        let settings = calls(Configure::NAME)?;
        let tones = settings.iter().filter(|call| call.is_undone && call.arguments["key"] == "character");
        withdrawn.extend(tones.filter_map(|call| call.arguments["value"].as_str().map(stems)));
        known.insert(stems(&self.config.current().settings.character));
        Ok(Learned {
            withdrawn: withdrawn.difference(&known).cloned().collect(),
            known: known.into_iter().collect(),
        })
    }
}

/// Neither a heading, nor part of a comment such as the templates have.
fn is_a_statement(line: &str) -> bool {
    !line.starts_with('#') && !line.starts_with("<!--") && !line.trim_end().ends_with("-->")
}

fn stems(text: &str) -> Stems {
    // From here on come the scripts that put no spaces between words.
    let (dense, spaced): (String, String) = text.to_lowercase().chars().partition(|c| *c >= '\u{2e80}');
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    let words =
        words.filter(|word| (word.len() > 2 || word.contains(char::is_numeric)) && !FILLERS.contains(word));
    let signs = dense.chars().filter(|c| c.is_alphanumeric()).map(String::from);
    words.map(|word| word.chars().take(STEM).collect()).chain(signs).collect()
}
