//! What an entry is, what it is known by, and which item it makes.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use matins_domain::{FolderRole, Id, Item};
use serde_json::json;

use super::entry::{Entry, Part};
use super::settings::Shape;
use super::{event, mail, record};

pub(super) struct Reader<'a> {
    pub connection: &'a str,
    pub shape: Option<Shape>,
    pub address: Option<&'a str>,
    pub html_to_text: fn(&str) -> String,
    pub now: Timestamp,
}

impl Reader<'_> {
    /// What each entry is known by, in this sync and in any other.
    pub fn keys(&self, entries: &[Entry]) -> Vec<String> {
        let lines = |entry: &Entry, parts: &[Part]| -> Vec<String> {
            parts.iter().filter_map(|part| entry.get(*part)).map(ToString::to_string).collect()
        };
        let own_key = |entry: &Entry| match (self.shape_of(entry), entry.any("internetmessageid")) {
            // Outlook gives a mail another id when it is moved. A sender chooses this one.
            (Shape::Mail, Some(id)) => {
                [vec![id.to_string()], lines(entry, &[Part::FROM, Part::TITLE])].concat()
            }
            _ if entry.get(Part::ID).is_some() => lines(entry, &[Part::ID]),
            (Shape::Mail, _) => lines(entry, &[Part::FROM, Part::TITLE, Part::TIME]),
            (Shape::Event, _) => lines(entry, &[Part::TITLE, Part::START]),
            _ if entry.get(Part::TITLE).is_some() => lines(entry, &[Part::TITLE]),
            _ => vec![entry.fields.to_string()],
        };
        let keys: Vec<Id> = entries.iter().map(|entry| Id::of(&own_key(entry))).collect();
        // The occurrences of a series may share an id, and records a title.
        let mark = |entry: &Entry| match self.shape_of(entry) {
            Shape::Mail => Id::of(&[""]),
            Shape::Event => Id::of(&lines(entry, &[Part::START])),
            Shape::Task | Shape::Record => Id::of(&lines(entry, &[Part::TITLE, Part::TEXT])),
        };
        let mut marks: HashMap<Id, HashSet<Id>> = HashMap::new();
        for (key, entry) in keys.iter().zip(entries) {
            marks.entry(*key).or_default().insert(mark(entry));
        }
        let is_shared = |key| marks.get(key).is_some_and(|all| all.len() > 1);
        let unique =
            |(key, entry)| if is_shared(key) { format!("{key} {}", mark(entry)) } else { key.to_string() };
        keys.iter().zip(entries).map(unique).collect()
    }

    pub fn shape_of(&self, entry: &Entry) -> Shape {
        self.shape.unwrap_or_else(|| match () {
            () if event::looks_like_one(entry) => Shape::Event,
            () if mail::looks_like_one(entry) => Shape::Mail,
            () => Shape::Record,
        })
    }

    /// Of what counts in an entry. A mail never changes, and a record's time alone is no change.
    pub fn hash(&self, entry: &Entry) -> Id {
        let id = Id::of(&[""]);
        let item = match self.shape_of(entry) {
            Shape::Mail => return id,
            shape => self.item(entry, id, shape, FolderRole::Other).ok(),
        };
        Id::of(&[json!(item.map(|item| (item.title, item.from, item.text, item.details))).to_string()])
    }

    /// The error completes a sentence that starts with the entry's name.
    pub fn item(&self, entry: &Entry, id: Id, shape: Shape, role: FolderRole) -> Result<Item, &'static str> {
        match shape {
            Shape::Mail => mail::item(entry, id, role, self),
            Shape::Event => event::item(entry, id, self),
            Shape::Task | Shape::Record => Ok(record::item(entry, id, self)),
        }
    }
}
