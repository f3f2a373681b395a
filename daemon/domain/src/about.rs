//! What a message is about, kept beside its text.

use serde::{Deserialize, Serialize};

use crate::{Id, Label, Spheres};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    /// Of the whole text, mentions included.
    pub label: Label,
    pub mentions: Vec<Mention>,
    /// The model session that had a part in it.
    pub session: Option<i64>,
    /// The key of the owner's message that it answers.
    pub occasion: Option<String>,
    /// Photos from the owner, which are kept apart and not for long.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub photos: Vec<Id>,
    /// What the channel carries that it was made for, or said on. It is shown nowhere that carries less.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audience: Option<Spheres>,
}

/// An item, loop or reminder that a text names, so that "the second one" has a referent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    pub id: Id,
    /// One of our own words, such as `mail` or `reply`; never a stranger's.
    pub kind: String,
    pub line: String,
    pub label: Label,
    /// Its number, in a numbered list.
    pub place: Option<usize>,
}

impl Mention {
    pub fn new(id: Id, kind: &str, line: &str, label: Label) -> Self {
        Self { id, kind: kind.to_owned(), line: line.to_owned(), label, place: None }
    }
}

impl About {
    pub fn mention(&mut self, mention: Mention) {
        self.label.absorb(&mention.label);
        if self.mentions.iter().all(|known| (known.id, known.place) != (mention.id, mention.place)) {
            self.mentions.push(mention);
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.label.absorb(&other.label);
        self.session = self.session.or(other.session);
        self.audience = self.audience.into_iter().chain(other.audience).reduce(|one, other| one | other);
        other.mentions.iter().for_each(|mention| self.mention(mention.clone()));
    }
}

impl From<Label> for About {
    fn from(label: Label) -> Self {
        Self { label, ..Self::default() }
    }
}

impl FromIterator<Mention> for About {
    fn from_iter<Mentions: IntoIterator<Item = Mention>>(mentions: Mentions) -> Self {
        let mut about = Self::default();
        mentions.into_iter().for_each(|mention| about.mention(mention));
        about
    }
}
