//! Narrows a scene to work or to home. Loops, the agenda, news, the brief, reviews and problems follow.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use matins_domain::{Id, Label, Result, Sphere, Spheres, kind};
use matins_store::{Approval, Entry, Outgoing};

use crate::Scene;

/// A connected channel.
#[derive(Debug, Clone)]
pub struct Carrier {
    pub name: String,
    pub carries: Spheres,
    /// Anyone can read it, so it learns only that there is a message.
    pub is_public: bool,
}

/// Whoever reads an answer.
#[derive(Debug, Clone, Default)]
pub struct Audience {
    pub spheres: Spheres,
    /// The side conversation that they are in, if any.
    pub side: Option<Id>,
    missed: Arc<AtomicBool>,
}

impl From<Spheres> for Audience {
    fn from(spheres: Spheres) -> Self {
        Self { spheres, side: None, missed: Arc::default() }
    }
}

impl Audience {
    /// The same, with a record of its own of what is held back.
    #[must_use]
    pub fn anew(&self) -> Self {
        Self { side: self.side, ..self.spheres.into() }
    }

    /// Whether something that they asked for was held back.
    pub fn has_missed_something(&self) -> bool {
        self.missed.load(Ordering::Relaxed)
    }
}

impl Scene<'_> {
    /// It never widens.
    #[must_use]
    pub fn within(mut self, spheres: Spheres) -> Self {
        self.audience.spheres = self.spheres() & spheres;
        self
    }

    /// The same, and the audience learns whether anything was held back.
    #[must_use]
    pub fn asked_by(mut self, audience: &Audience) -> Self {
        (self.audience.missed, self.audience.side) = (audience.missed.clone(), audience.side);
        self.within(audience.spheres)
    }

    /// Without those of which nothing is left.
    pub fn for_each_of(&self, audiences: &[Spheres]) -> Vec<Self> {
        let narrowed = audiences.iter().map(|audience| self.clone().within(*audience));
        narrowed.filter(|scene| scene.spheres() != Spheres::Neither).collect()
    }

    /// What is made of a whole scene goes only where all of that is carried, whatever it happens to quote.
    pub fn addressed(&self, mut outgoing: Outgoing) -> Outgoing {
        outgoing.about.audience = Some(self.spheres());
        outgoing
    }

    pub fn spheres(&self) -> Spheres {
        self.audience.spheres
    }

    pub fn side(&self) -> Option<Id> {
        self.audience.side
    }

    /// Whether some channel carries only one.
    pub fn is_divided(&self) -> bool {
        self.carriers.iter().any(|carrier| carrier.carries != Spheres::Both)
    }

    /// Looked up late, so that marking a connection also covers what was derived from it before. One
    /// that the settings do not vouch for may be either. An item that is in both is personal.
    pub fn spheres_of(&self, label: &Label) -> Spheres {
        let of = |name: &String| self.config.origin(name).map_or(Spheres::Both, |known| known.sphere.into());
        let shared = label.shared.iter().map(|holders| {
            match holders.iter().any(|name| of(name) == Spheres::Personal) {
                true => Spheres::Personal,
                false => holders.iter().map(of).fold(Spheres::Neither, |all, one| all | one),
            }
        });
        label.sources.iter().map(of).chain(shared).fold(label.spheres, |all, one| all | one)
    }

    /// Whether text with this label is part of the scene.
    pub fn covers(&self, label: &Label) -> bool {
        self.spheres() == Spheres::Both || self.spheres().covers(self.spheres_of(label))
    }

    /// The same for an item in these connections.
    pub fn holds(&self, connections: &[Arc<str>]) -> bool {
        self.spheres() == Spheres::Both || self.covers(&Label::of(connections))
    }

    /// The same for something that was asked for, so that the answer can say that it is not all.
    pub fn lets_through(&self, label: &Label) -> bool {
        let is_covered = self.covers(label);
        self.audience.missed.fetch_or(!is_covered, Ordering::Relaxed);
        is_covered
    }

    /// What a channel must carry to be given this. What is of no known sphere is personal, except a problem.
    pub fn needed_for_message(&self, Outgoing { message, about, .. }: &Outgoing) -> Spheres {
        match self.spheres_of(&about.label) | about.audience.unwrap_or(Spheres::Neither) {
            Spheres::Neither if message.kind != kind::PROBLEM => Spheres::Personal,
            needed => needed,
        }
    }

    /// A line of memory as the brief may have it. One of both spheres is in neither part, so the personal
    /// part says that there is one.
    pub fn for_the_brief(&self, line: String, label: &Label) -> Option<(String, Label)> {
        if self.covers(label) {
            return Some((line, label.clone()));
        }
        let is_nowhere = self.is_divided() && self.spheres_of(label) == Spheres::Both;
        (is_nowhere && self.spheres() == Spheres::Personal)
            .then(|| (self.phrases.get("of_both").to_owned(), Label::default()))
    }

    /// The names of the sources in a sphere.
    pub fn sources_in(&self, sphere: Sphere) -> impl Iterator<Item = &str> {
        let names = self.sources.iter().map(|source| source.name.as_str());
        names.filter(move |name| self.config.connection(name).is_ok_and(|known| known.sphere == sphere))
    }

    /// For what is made or kept once for each audience.
    pub fn key(&self, name: &str) -> String {
        self.spheres().only().map_or_else(|| name.to_owned(), |sphere| format!("{name} ({})", sphere.name()))
    }

    /// Without what was said where more is carried.
    pub fn conversation(&self) -> Result<Vec<Entry>> {
        self.records.conversation(self.side()).map(|entries| self.heard_here(entries))
    }

    /// The same among the latest entries, summarised or not.
    pub fn latest_entries(&self, limit: usize) -> Result<Vec<Entry>> {
        self.records.latest_entries(self.side(), limit).map(|entries| self.heard_here(entries))
    }

    fn heard_here(&self, mut entries: Vec<Entry>) -> Vec<Entry> {
        entries.retain(|entry| self.spheres().covers(entry.about.audience.unwrap_or_default()));
        entries
    }

    /// The latest message for this audience that the owner had not asked for in conversation.
    pub fn last_unprompted(&self) -> Result<Option<Outgoing>> {
        let mut latest = self.records.latest_unprompted()?.into_iter();
        Ok(latest.find(|sent| self.spheres().covers(self.needed_for_message(sent))))
    }

    pub fn pending_approvals(&self) -> Result<Vec<Approval>> {
        let mut pending = self.records.pending_approvals(self.moment.now)?;
        pending.retain(|approval| self.lets_through(&approval.label));
        Ok(pending)
    }

    /// "Work is not shown here."
    pub fn held_back(&self) -> &'static str {
        self.phrases.get(if self.spheres().has(Sphere::Work) {
            "held_back_personal"
        } else {
            "held_back_work"
        })
    }
}
