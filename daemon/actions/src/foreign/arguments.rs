//! Even a tool that only reads is told its arguments. What can they carry out?

use jiff::civil::Date;
use matins_attention::Scene;
use matins_domain::{ForeignTool, Label, Result, kind};
use matins_store::Entry;
use serde_json::{Map, Value, json};

use crate::Mandate;
use crate::gate::wording;

/// A long row of harmless values could spell something.
const MOST_CHOICES: usize = 12;
const LARGEST_COUNT: u64 = 100;
const LONGEST_TIME: usize = "2027-01-31T09:00:00.000+01:00".len();

pub(super) struct Arguments<'a> {
    pub values: &'a Map<String, Value>,
    pub server: &'a str,
    pub tool: &'a ForeignTool,
    pub mandate: &'a Mandate,
    pub scene: &'a Scene<'a>,
}

impl Arguments<'_> {
    /// Whether a call of a read-only tool can go without the owner.
    pub fn are_harmless(&self) -> Result<bool> {
        Ok(!self.texts().iter().any(|text| self.has_made_up_address(text))
            && (self.tell_nothing_new() || self.has_seen_no_other_source()?))
    }

    pub fn may_hold_local_text(&self) -> bool {
        self.has_seen_local_text() && !self.tell_nothing_new()
    }

    /// What a local-only server said may go back to it.
    fn has_seen_local_text(&self) -> bool {
        let label = self.mandate.label();
        let mut others = label.connections().filter(|name| *name != self.server);
        others.any(|name| !self.scene.may_leave(&Label::of(&[name])))
    }

    /// The session knows only the owner's words and notes, and what this server said.
    fn has_seen_no_other_source(&self) -> Result<bool> {
        // What the owner forwarded or attached belongs to no connection, and a summary may repeat it.
        let is_handed_in = |entry: &Entry| match entry.kind.as_str() {
            kind::QUOTED => entry.about.label.connections().next().is_none(),
            other => other == kind::SUMMARY && entry.about.label.outside,
        };
        Ok(self.mandate.terms.speaks_for_owner
            && self.mandate.label().connections().all(|name| name == self.server)
            && !self.scene.conversation()?.iter().any(is_handed_in))
    }

    /// Each value is in the owner's words, or is one of a few that the server knows already.
    fn tell_nothing_new(&self) -> bool {
        let schema = self.tool.parameters.to_string();
        let is_in_schema = |text: &str| schema.contains(&json!(text).to_string());
        // A choice among the pieces of a long answer says too much where local-only text is at stake.
        let was_answered = |text: &str| !self.has_seen_local_text() && self.was_answered(text);
        let (owners, choices): (Vec<_>, Vec<_>) =
            self.texts().into_iter().partition(|text| self.mandate.is_owners_wording(text));
        let is_known = |text: &String| is_in_schema(text) || self.is_plain(text) || was_answered(text);
        let mut names = Vec::new();
        walk(self.values, &mut names, &mut Vec::new());
        owners.len().max(choices.len()) <= MOST_CHOICES
            && choices.iter().all(is_known)
            && names.iter().all(|name| is_in_schema(name))
    }

    /// A switch, a small count, or a time within a year of today.
    fn is_plain(&self, text: &str) -> bool {
        let today = self.scene.moment.local(self.scene.moment.now).date();
        let date = text.get(.."2027-01-31".len()).and_then(|date| date.parse::<Date>().ok());
        let is_time = text.len() <= LONGEST_TIME
            && (text.parse::<jiff::civil::DateTime>().is_ok() || text.parse::<jiff::Timestamp>().is_ok())
            && !text.contains('[');
        ["true", "false", "null"].contains(&text)
            || text.parse().is_ok_and(|count: u64| count <= LARGEST_COUNT)
            || (is_time
                && date.is_some_and(|date| date.duration_since(today).abs() <= matins_domain::days(366)))
    }

    /// As with `web_fetch`, an address decides who else gets to hear.
    fn has_made_up_address(&self, text: &str) -> bool {
        let is_made_up = |word: &str| {
            let is_typed =
                wording::address(word).map(|url| wording::has_address(&self.mandate.terms.typed, &url));
            // A file's name looks like a site's.
            let is_listed_name = !word.contains([':', '/']) && self.was_answered(word);
            !is_typed.unwrap_or(!word.contains("://")) && !is_listed_name
        };
        let is_one_value = wording::address(text).is_some();
        if is_one_value {
            is_made_up(text)
        } else {
            text.split_whitespace().filter(|word| word.contains("://")).any(is_made_up)
        }
    }

    fn was_answered(&self, text: &str) -> bool {
        self.mandate
            .tally()
            .answers
            .iter()
            .any(|(server, answer)| server == self.server && answer.contains(text))
    }

    fn texts(&self) -> Vec<String> {
        let mut texts = Vec::new();
        walk(self.values, &mut Vec::new(), &mut texts);
        texts
    }
}

/// Gathers every name and every value, at any depth.
fn walk(fields: &Map<String, Value>, names: &mut Vec<String>, texts: &mut Vec<String>) {
    names.extend(fields.keys().cloned());
    let mut rest: Vec<&Value> = fields.values().collect();
    while let Some(value) = rest.pop() {
        match value {
            Value::Object(inner) => walk(inner, names, texts),
            Value::Array(entries) => rest.extend(entries),
            Value::String(text) => texts.push(text.clone()),
            other => texts.push(other.to_string()),
        }
    }
}
