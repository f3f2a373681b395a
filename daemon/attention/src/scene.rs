use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use matins_config::Config;
use matins_domain::{Failure, Label, Mode, Moment, Person, Result, days, shifted};
use matins_store::{Index, Records, SenderRule, SourceState, Stored, TimeOff};

use crate::loops::Focus;
use crate::owner::Owner;
use crate::{Audience, Carrier, Phrases};

/// How far back a first sync opens loops.
const FIRST_SYNC_REACH: i64 = 14;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Perspective {
    /// All that is stored counts.
    Present,
    /// Only what was known by the scene's instant counts.
    AsOf,
    /// The same, for a replay that began at this instant.
    Replay(Timestamp),
}

/// The store and the settings as they look at one instant. Every rule is a function of it.
#[derive(Clone)]
pub struct Scene<'a> {
    pub index: &'a Index,
    pub records: &'a Records,
    pub config: Arc<Config>,
    pub moment: Moment,
    pub perspective: Perspective,
    pub phrases: &'static Phrases,
    pub sources: Vec<SourceState>,
    pub carriers: Vec<Carrier>,
    /// What is wrong with each connection that can be read, but not used.
    pub unusable: Vec<Failure>,
    pub(crate) audience: Audience,
    pub(crate) time_off: Option<TimeOff>,
    pub(crate) owner: Owner,
    pub(crate) focus: Focus,
    /// The sources that were removed without their items, and those that are not synced on purpose.
    retired: Vec<String>,
    sender_rules: BTreeMap<String, SenderRule>,
}

impl<'a> Scene<'a> {
    pub fn new(
        index: &'a Index,
        records: &'a Records,
        config: Arc<Config>,
        moment: Moment,
        perspective: Perspective,
    ) -> Result<Self> {
        let sources = index.sources()?;
        let is_unlisted = |name: &String| config.connection(name).is_err();
        let mut retired = if sources.iter().any(|source| is_unlisted(&source.name)) {
            records.kept_sources()?.into_iter().collect()
        } else {
            Vec::new()
        };
        retired.retain(is_unlisted);
        let names = sources.iter().map(|source| &source.name);
        retired.extend(names.filter(|name| config.is_switched_off(name)).cloned());
        Ok(Self {
            phrases: Phrases::of(&config.settings.language),
            owner: Owner::new(&config, index.sent_as()?),
            sender_rules: records.sender_rules()?,
            carriers: Vec::new(),
            unusable: Vec::new(),
            audience: Audience::default(),
            focus: Focus::Everything,
            time_off: records.time_off()?,
            sources,
            retired,
            index,
            records,
            config,
            moment,
            perspective,
        })
    }

    /// What only such sources hold, or shelves, can be searched, but is no longer part of the owner's day.
    pub(crate) fn is_retired(&self, connections: &[Arc<str>]) -> bool {
        let is_retired = |name: &Arc<str>| {
            Mode::owner_of_shelf(name).is_some() || self.retired.iter().any(|retired| **name == *retired)
        };
        !connections.is_empty() && connections.iter().all(is_retired)
    }

    /// Items that became known later than this are not seen.
    pub fn cutoff(&self) -> Option<Timestamp> {
        (self.perspective != Perspective::Present).then_some(self.moment.now)
    }

    pub fn until(&self) -> Timestamp {
        self.cutoff().unwrap_or(Timestamp::MAX)
    }

    /// Whatever this item asked for earlier than that is history, not a loop.
    pub(crate) fn horizon(&self, item: &Stored) -> Timestamp {
        let holders =
            self.sources.iter().filter(|source| item.connections.iter().any(|name| **name == source.name));
        self.horizon_of(holders).max(self.blind_until(item))
    }

    pub(crate) fn earliest_horizon(&self) -> Timestamp {
        self.horizon_of(self.sources.iter())
    }

    fn horizon_of<'s>(&self, sources: impl Iterator<Item = &'s SourceState>) -> Timestamp {
        let watching_since = match self.perspective {
            Perspective::Replay(start) => start,
            _ => self.moment.now,
        };
        let start = sources.map(|source| source.started_at).fold(watching_since, Timestamp::min);
        shifted(start, -days(FIRST_SYNC_REACH))
    }

    /// Whether text with this label may leave the machine. That of a connection which the settings
    /// do not vouch for, because its section is broken or gone, may not.
    pub fn may_leave(&self, label: &Label) -> bool {
        label.connections().all(|name| self.config.origin(name).is_some_and(|known| !known.local_only))
    }

    /// The bare value in force.
    pub fn setting(&self, name: &str) -> Result<String> {
        match self.moment.zone.iana_name().filter(|_| name == "timezone") {
            Some(zone) => Ok(zone.to_owned()),
            None => self.config.get(name),
        }
    }

    /// The owner's own addresses, those of accounts first.
    pub fn own_addresses(&self) -> &[String] {
        &self.owner.addresses
    }

    pub fn is_owner(&self, person: &Person) -> bool {
        self.owner.is(person)
    }

    pub fn is_muted(&self, person: &Person) -> bool {
        self.sender_rules.get(&person.address) == Some(&SenderRule::Mute)
    }

    pub fn is_vip(&self, person: &Person) -> bool {
        self.sender_rules.get(&person.address) == Some(&SenderRule::Vip)
    }

    pub fn has_vips(&self) -> bool {
        self.sender_rules.values().any(|rule| *rule == SenderRule::Vip)
    }

    pub fn pause_in_words(&self, until: Timestamp) -> String {
        if until == Timestamp::MAX {
            return self.phrases.get("paused").to_owned();
        }
        self.phrases.say("paused_until", &[("when", &self.phrases.day_and_time(&self.moment, until))])
    }

    /// As their sent mail has it.
    pub fn own_name(&self) -> &str {
        self.owner.names.first().map_or("", String::as_str)
    }
}
