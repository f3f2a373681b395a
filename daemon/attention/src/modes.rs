//! What follows for the owner's day when a source is delegated, native or disabled.

use jiff::Timestamp;
use matins_domain::{Details, Label, Mode, Result};
use matins_store::Stored;

use crate::{News, Scene, Weight};

impl Scene<'_> {
    /// A sentence on each source that is not synced on purpose, for whoever is shown what is stored.
    pub fn unsynced(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for known in self.config.connections.iter().filter(|known| known.in_force().is_none()) {
            let name = &known.connection.name;
            let is_source = self.sources.iter().any(|source| source.name == *name);
            let state = match known.native_via.as_ref().filter(|_| known.connection.mode() == Mode::Native) {
                Some(server) => format!("is reached only through the tools of \"{server}\""),
                None if is_source => "is disabled".to_owned(),
                None => continue,
            };
            sentences.extend(self.covers(&Label::of(&[name])).then(|| {
                format!("\"{name}\" {state}. The agenda and the loops leave it out, and what search finds of it is old.")
            }));
        }
        sentences
    }

    /// The owner may have answered an earlier mail where its source could not see that.
    pub(crate) fn blind_until(&self, item: &Stored) -> Timestamp {
        let holders =
            self.sources.iter().filter(|source| item.connections.iter().any(|name| **name == source.name));
        let earliest = holders.map(|source| source.blind_until).min().flatten();
        earliest.filter(|_| matches!(item.details, Details::Mail(_))).unwrap_or(Timestamp::MIN)
    }

    /// No rule can tell whether a record matters, so that is left to a model.
    pub(crate) fn weigh_record(&self, item: &Stored) -> Result<News> {
        let label = Label::of(&item.connections);
        let who = item.connections.first().map_or("", |name| &**name);
        Ok(News {
            id: item.id,
            weight: match self.has_piled_up(&label, item.known_at) {
                true => Weight::Noise("it came while the owner was off work"),
                false => Weight::Notable,
            },
            is_urgent: false,
            is_early: false,
            has_loop: false,
            changed_at: Some(item.known_at),
            sender: None,
            line: self.phrases.say("mail", &[("who", who), ("title", &self.phrases.title(&item.title))]),
            quote: None,
            excerpt: self.excerpt(item)?,
            label,
        })
    }
}
