//! The ids and words that the samples ask about, taken from the home itself.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use jiff::Timestamp;
use matins_testkit::home::TestHome;

use crate::made_up::{OWNER, days};
use crate::stage::list;

pub struct Specimens(BTreeMap<&'static str, String>);

impl Specimens {
    pub fn take(home: &TestHome, now: Timestamp) -> Self {
        let (loops, agenda) = (home.json(&["loops"]), home.json(&["agenda"]));
        let owed = list(&loops).iter().find(|open| open["kind"] == "reply");
        let newest = home.json(&["search", "is:personal in:inbox", "--kind", "mail"]);
        let newest = list(&newest).iter().find(|mail| mail["from"] != OWNER).unwrap_or(&newest[0]);
        let mail = owed.map_or(&newest["id"], |open| &open["sources"][0]).as_str();
        let mail = mail.map(|id| home.json(&["show", id])).unwrap_or_default();
        let (notes, history) =
            (home.json(&["search", "", "--kind", "note"]), home.json(&["memory", "history"]));
        let (messages, tasks) = (home.json(&["messages"]), home.json(&["task", "list"]));
        let found = [
            ("loop", &owed.unwrap_or(&loops[0])["id"]),
            ("mail", &mail["id"]),
            ("person", &mail["from"]),
            ("event", &agenda[0]["id"]),
            ("note", &notes[0]["id"]),
            ("message", &messages[0]["id"]),
            ("task", &tasks[0]["id"]),
        ];
        let mut specimens: BTreeMap<_, _> =
            found.into_iter().filter_map(|(name, value)| Some((name, value.as_str()?.to_owned()))).collect();
        let words = mail["title"].as_str().unwrap_or("lease").split(|c: char| !c.is_ascii_alphabetic());
        let name = mail["from"].as_str().and_then(|from| from.split(|c: char| !c.is_alphanumeric()).next());
        let day = |ahead| (now + days(ahead)).strftime("%F").to_string();
        specimens.extend([
            ("word", words.max_by_key(|word| word.len()).unwrap_or_default().to_owned()),
            ("name", name.unwrap_or("dana").to_owned()),
            ("version", history[0]["version"].to_string()),
            ("ahead", day(30)),
            ("past", day(-400)),
            ("folder", home.scratch().display().to_string()),
        ]);
        Self(specimens)
    }

    pub fn set(&mut self, name: &'static str, value: String) {
        self.0.insert(name, value);
    }

    pub fn fill(&self, text: &str) -> Result<String> {
        let mut parts = text.split('$');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (name, rest) =
                part.split_at(part.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(part.len()));
            let Some(value) = self.0.get(name) else { bail!("the home has no {name}") };
            filled.extend([value, rest]);
        }
        Ok(filled)
    }
}
