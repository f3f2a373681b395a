//! Where a text came from. A label passes to whatever is derived from the text.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The default is the label of the owner's own words.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    /// Someone other than the owner had a hand in it, so it has no authority.
    pub outside: bool,
    /// The connections that it quotes. Whether they are local-only is looked up when it matters,
    /// so marking one also covers what was derived from it before.
    pub sources: BTreeSet<String>,
}

impl Label {
    pub const OUTSIDE: Self = Self { outside: true, sources: BTreeSet::new() };

    /// For text from these connections.
    pub fn of(connections: &[impl AsRef<str>]) -> Self {
        Self { outside: true, sources: connections.iter().map(|name| name.as_ref().to_owned()).collect() }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.outside |= other.outside;
        self.sources.extend(other.sources.iter().cloned());
    }
}

impl<'a> FromIterator<&'a Self> for Label {
    fn from_iter<Labels: IntoIterator<Item = &'a Self>>(labels: Labels) -> Self {
        let mut whole = Self::default();
        labels.into_iter().for_each(|label| whole.absorb(label));
        whole
    }
}
