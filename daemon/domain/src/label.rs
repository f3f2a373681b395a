//! Where a text came from. A label passes to whatever is derived from the text.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Sphere, Spheres};

/// The default is the label of the owner's own words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    /// Someone other than the owner had a hand in it, so it has no authority.
    pub outside: bool,
    /// The connections that it quotes. Whether they are local-only is looked up when it matters,
    /// so marking one also covers what was derived from it before.
    pub sources: BTreeSet<String>,
    /// The same for each item that several connections hold at once.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub shared: BTreeSet<BTreeSet<String>>,
    /// Of its words that no connection holds, such as what the owner typed on a work channel.
    pub spheres: Spheres,
}

impl Default for Label {
    fn default() -> Self {
        Spheres::Neither.into()
    }
}

impl From<Spheres> for Label {
    fn from(spheres: Spheres) -> Self {
        Self { outside: false, spheres, ..Self::OUTSIDE }
    }
}

impl Label {
    pub const OUTSIDE: Self =
        Self { outside: true, sources: BTreeSet::new(), shared: BTreeSet::new(), spheres: Spheres::Neither };

    /// For one item, which these connections hold. The labels of several items are absorbed.
    pub fn of(connections: &[impl AsRef<str>]) -> Self {
        let holders: BTreeSet<String> = connections.iter().map(|name| name.as_ref().to_owned()).collect();
        match holders.len() {
            0 | 1 => Self { sources: holders, ..Self::OUTSIDE },
            _ => Self { shared: [holders].into(), ..Self::OUTSIDE },
        }
    }

    /// All that it quotes.
    pub fn connections(&self) -> impl Iterator<Item = &String> {
        self.sources.iter().chain(self.shared.iter().flatten())
    }

    /// It quotes nobody but the owner.
    pub fn is_owners(&self) -> bool {
        !self.outside && self.connections().next().is_none()
    }

    /// For something that the owner had kept: it is personal unless they asked for it on a work channel.
    #[must_use]
    pub fn or_personal(mut self) -> Self {
        if self.spheres == Spheres::Neither {
            self.spheres = Sphere::Personal.into();
        }
        self
    }

    pub fn absorb(&mut self, other: &Self) {
        self.outside |= other.outside;
        self.sources.extend(other.sources.iter().cloned());
        self.shared.extend(other.shared.iter().cloned());
        self.spheres |= other.spheres;
    }
}

impl<'a> FromIterator<&'a Self> for Label {
    fn from_iter<Labels: IntoIterator<Item = &'a Self>>(labels: Labels) -> Self {
        let mut whole = Self::default();
        labels.into_iter().for_each(|label| whole.absorb(label));
        whole
    }
}
