//! What JSON-LD and microdata both come down to.

use matins_domain::text::{head, one_line};

use crate::LONGEST;

pub const TYPE: &str = "@type";
/// Nesting beyond this is left out.
pub const MAX_DEPTH: usize = 24;
const MOST_VALUES: usize = 500;

pub enum Value {
    /// Also a number, with its digits as they were written.
    Text(String),
    Thing(Thing),
}

/// A list is several properties of one name.
#[derive(Default)]
pub struct Thing(Vec<(String, Value)>);

/// `http://schema.org/Flight` and `schema:Flight` are both `flight`.
pub fn term(written: &str) -> String {
    let last = written.trim().trim_end_matches('/').rsplit(['/', ':', '#']).next().unwrap_or_default();
    last.to_ascii_lowercase()
}

impl Value {
    fn thing(&self) -> Option<&Thing> {
        if let Self::Thing(thing) = self { Some(thing) } else { None }
    }

    /// A thing stands for its name, and a template's blank for nothing.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(one_line(text, LONGEST)).filter(|text| {
                !["", "null", "undefined"].contains(&text.as_str()) && !text.starts_with("{{")
            }),
            Self::Thing(thing) => thing.text("@value name legalname"),
        }
    }
}

/// Wherever `names` are asked for, they are terms with spaces between them, the best first.
impl Thing {
    pub fn add(&mut self, name: &str, value: Value) {
        if self.0.len() < MOST_VALUES {
            self.0.push((term(head(name, LONGEST)), value));
        }
    }

    pub fn all<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Value> {
        let named = move |name: &'a str| self.0.iter().filter(move |(known, _)| known == name);
        names.split(' ').flat_map(named).map(|(_, value)| value)
    }

    pub fn text(&self, names: &str) -> Option<String> {
        self.all(names).find_map(Value::text)
    }

    pub fn things<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Thing> {
        self.all(names).filter_map(Value::thing)
    }

    pub fn children(&self) -> impl Iterator<Item = &Thing> {
        self.0.iter().filter_map(|(_, value)| value.thing())
    }

    pub fn types(&self) -> impl Iterator<Item = String> {
        self.all("@type type additionaltype").filter_map(Value::text).map(|written| term(&written))
    }

    pub fn is(&self, names: &str) -> bool {
        self.types().any(|known| names.split(' ').any(|name| name == known))
    }

    /// For a status, which may be a link, a word or a thing.
    pub fn is_in_state(&self, names: &str, states: &[&str]) -> bool {
        let words = |value: &Value| value.text().or_else(|| value.thing()?.text("@id @type"));
        self.all(names).filter_map(words).any(|said| states.iter().any(|state| term(&said).contains(state)))
    }

    /// Itself and all that is in it, the nearest first, without what `is_apart` and is not itself.
    pub fn within(&self, is_apart: impl Fn(&Thing) -> bool) -> Vec<&Thing> {
        let (mut all, mut next) = (vec![self], 0);
        while let Some(thing) = all.get(next).copied() {
            all.extend(thing.children().filter(|child| !is_apart(child)));
            next += 1;
        }
        all
    }
}
