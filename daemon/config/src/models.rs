//! Which models serve which work. A route is a list: its first entry serves, and the others stand in.

use std::collections::BTreeMap;

use matins_domain::{Failure, Result, Tier};

use crate::Config;
use crate::settings::{Parsed, list};

/// What a process does while it has no route of its own.
#[derive(Clone, Copy)]
enum Unrouted {
    Uses(Tier),
    Follows(&'static str),
    /// It reads what is said in the chat, so it goes to the chat's connections if those are named.
    AssistsChat,
}

const PROCESSES: [(&str, Unrouted); 20] = [
    ("chat", Unrouted::Uses(Tier::Medium)),
    ("brief", Unrouted::Uses(Tier::Medium)),
    ("triage", Unrouted::Uses(Tier::Lite)),
    ("check", Unrouted::Uses(Tier::Medium)),
    ("evening", Unrouted::Uses(Tier::Medium)),
    ("weekly", Unrouted::Uses(Tier::Medium)),
    ("monthly", Unrouted::Uses(Tier::Medium)),
    ("routine", Unrouted::Uses(Tier::Medium)),
    ("filing", Unrouted::Uses(Tier::Lite)),
    ("wiki", Unrouted::Uses(Tier::Medium)),
    ("research", Unrouted::Follows("wiki")),
    ("bookings", Unrouted::Uses(Tier::Lite)),
    ("task", Unrouted::Uses(Tier::Medium)),
    ("helper", Unrouted::Follows("task")),
    ("reply", Unrouted::Follows("chat")),
    ("rule", Unrouted::Follows("chat")),
    ("learning", Unrouted::Follows("evening")),
    ("reading", Unrouted::Follows("weekly")),
    ("instruction", Unrouted::AssistsChat),
    ("summary", Unrouted::AssistsChat),
];
const MOST_ENTRIES: usize = 8;

/// What can have a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Work<'a> {
    Process(&'a str),
    /// The rest of a chat turn that has loaded it.
    Skill(&'a str),
    Routine(&'a str),
}

impl<'a> Work<'a> {
    pub fn processes() -> impl Iterator<Item = &'static str> {
        PROCESSES.iter().map(|(name, _)| *name)
    }

    /// That whose route a setting is.
    pub fn of_key(key: &'a str) -> Option<Self> {
        let name = key.strip_prefix("processes.")?;
        match name.split_once('.') {
            None => Self::processes().find(|known| *known == name).map(Self::Process),
            Some((_, name)) if slug(name).is_empty() => None,
            Some(("skills", name)) => Some(Self::Skill(name)),
            Some(("routines", name)) => Some(Self::Routine(name)),
            Some(_) => None,
        }
    }

    /// The setting that holds its route. All spellings of a name have the same.
    pub fn key(self) -> String {
        match self {
            Self::Process(name) => format!("processes.{name}"),
            Self::Skill(name) => format!("processes.skills.{}", slug(name)),
            Self::Routine(name) => format!("processes.routines.{}", slug(name)),
        }
    }

    fn unrouted(self) -> Unrouted {
        match self {
            Self::Process(name) => {
                let known = PROCESSES.iter().find(|(known, _)| *known == name);
                known.map_or(Unrouted::Uses(Tier::Lite), |(_, unrouted)| *unrouted)
            }
            Self::Skill(_) => Unrouted::Follows("chat"),
            Self::Routine(_) => Unrouted::Follows("routine"),
        }
    }
}

fn slug(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

/// One entry of a route, with its tiers looked up.
#[derive(Debug, Clone, PartialEq)]
pub struct Wanted {
    pub tier: Tier,
    /// `None` where the owner has named none.
    pub connection: Option<String>,
    /// `None` for the connection's model of that tier.
    pub model: Option<String>,
}

impl Wanted {
    fn parse(entry: &str, tier: Tier) -> Self {
        let (connection, model) = entry.split_once('/').unwrap_or((entry, ""));
        let named_tier = tier_named(model);
        Self {
            tier: named_tier.unwrap_or(tier),
            connection: Some(connection.trim().to_owned()).filter(|name| !name.is_empty()),
            model: Some(model.trim().to_owned()).filter(|id| !id.is_empty() && named_tier.is_none()),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct ModelRoutes {
    pub(crate) of_tiers: [String; 3],
    /// By their keys.
    pub(crate) of_work: BTreeMap<String, String>,
}

impl ModelRoutes {
    /// Never empty.
    pub fn of_tier(&self, tier: Tier) -> Vec<Wanted> {
        let named: Vec<_> = list(&self.of_tiers[tier as usize]).map(|it| Wanted::parse(it, tier)).collect();
        if named.is_empty() { vec![Wanted::parse("", tier)] } else { named }
    }

    /// Never empty.
    pub fn of(&self, work: Work) -> Vec<Wanted> {
        let tier = self.tier(work);
        let expand =
            |entry| tier_named(entry).map_or_else(|| vec![Wanted::parse(entry, tier)], |it| self.of_tier(it));
        match self.entries(work).as_slice() {
            [] => self.of_tier(tier),
            entries => entries.iter().copied().flat_map(expand).collect(),
        }
    }

    pub fn has_own(&self, work: Work) -> bool {
        self.own(work).next().is_some()
    }

    /// The tier that it simply uses. `None` if its route says more than that.
    pub fn plain_tier(&self, work: Work) -> Option<Tier> {
        match self.entries(work)[..] {
            [] => Some(self.tier(work)),
            [only] => tier_named(only),
            _ => None,
        }
    }

    /// Every process, and then each skill and routine that has a route.
    pub fn work(&self) -> impl Iterator<Item = Work<'_>> {
        let routed = self.of_work.keys().filter_map(|key| Work::of_key(key));
        let further = routed.filter(|work| !matches!(work, Work::Process(_)) && self.has_own(*work));
        PROCESSES.iter().map(|(name, _)| Work::Process(name)).chain(further)
    }

    fn own(&self, work: Work) -> impl Iterator<Item = &str> + use<'_> {
        list(self.of_work.get(&work.key()).map_or("", String::as_str))
    }

    fn entries(&self, work: Work) -> Vec<&str> {
        let chat = Work::Process("chat");
        match work.unrouted() {
            _ if self.has_own(work) => self.own(work).collect(),
            Unrouted::Follows(other) => self.entries(Work::Process(other)),
            Unrouted::AssistsChat if self.plain_tier(chat).is_none() => self.entries(chat),
            Unrouted::AssistsChat | Unrouted::Uses(_) => Vec::new(),
        }
    }

    /// That which a connection serves it with, where the route names no model.
    fn tier(&self, work: Work) -> Tier {
        self.own(work).find_map(tier_named).unwrap_or_else(|| match work.unrouted() {
            Unrouted::Uses(tier) => tier,
            Unrouted::Follows(other) => self.tier(Work::Process(other)),
            Unrouted::AssistsChat => Tier::Lite,
        })
    }
}

impl Config {
    /// The same, except that this route serves the process and any skill that it loads.
    pub fn rerouted(&self, process: &str, to: &str) -> Result<Self> {
        let to =
            route(to).map_err(|_| Failure::rephrase(format_args!("\"{to}\" cannot be a model's name")))?;
        let mut config = self.clone();
        let routes = &mut config.settings.models.of_work;
        routes.retain(|key, _| !matches!(Work::of_key(key), Some(Work::Skill(_))));
        routes.insert(Work::Process(process).key(), to);
        Ok(config)
    }
}

fn tier_named(name: &str) -> Option<Tier> {
    Tier::ALL.into_iter().find(|tier| tier.name().eq_ignore_ascii_case(name.trim()))
}

/// A model can write this, and a model's id ends up in a URL's path or among a program's arguments.
pub(crate) fn route(value: &str) -> Parsed<String> {
    let is_name = |name: &str| {
        name.starts_with(char::is_alphanumeric)
            && name.len() <= 200
            && !name.contains("..")
            && name.chars().all(|c| c.is_alphanumeric() || "-_.:/@+[]".contains(c))
    };
    let is_valid = list(value).all(|entry| entry.splitn(2, '/').all(is_name));
    (is_valid && list(value).count() <= MOST_ENTRIES)
        .then(|| value.to_owned())
        .ok_or("a list of up to 8 of lite, medium, high, CONNECTION and CONNECTION/MODEL")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each as "connection/model", with the tier for a model that is not named.
    fn route_of(settings: &str, key: &str) -> String {
        let config = Config::parse(settings);
        assert_eq!(config.flaws, []);
        let words = |Wanted { tier, connection, model }| {
            format!("{}/{}", connection.as_deref().unwrap_or("*"), model.as_deref().unwrap_or(tier.name()))
        };
        let route = config.settings.models.of(Work::of_key(key).unwrap());
        route.into_iter().map(words).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_route_is_its_own_or_that_of_what_it_follows() {
        let tiers = "tiers.high = ['a', 'b/org/Big:1']\n";
        for (settings, work, expected) in [
            ("", "triage", "*/lite"),
            ("processes.chat = 'High'", "reply", "a/high b/org/Big:1"),
            ("processes.chat = 'high'", "summary", "*/lite"),
            ("processes.chat = 'c'", "summary", "c/lite"),
            ("processes = { chat = 'c', summary = 'lite' }", "summary", "*/lite"),
            ("processes.brief = 'c, high'", "brief", "c/high a/high b/org/Big:1"),
            ("processes.brief = 'c/lite, c'", "brief", "c/lite c/medium"),
            ("processes.brief = ''", "brief", "*/medium"),
            ("processes.evening = 'c'", "learning", "c/medium"),
            ("processes.routines.'Code Review' = 'c'", "routines.code-review", "c/medium"),
            ("processes.routine = 'lite'", "routines.other", "*/lite"),
            ("processes = { chat = 'high', skills.code = 'c' }", "skills.code", "c/high"),
        ] {
            let route = route_of(&format!("{tiers}{settings}"), &format!("processes.{work}"));
            assert_eq!(route, expected, "{settings}");
        }
    }

    #[test]
    fn a_route_that_cannot_be_read_switches_models_off() {
        for route in ["'a/--help'", "'a/x/../y'", "'a/x?y'", "'a b'", "'a"] {
            let config = Config::parse(&format!("[processes]\nchat = {route}"));
            assert!(config.flaws[0].breaks && config.settings.daily_usd == 0.0, "{route}");
        }
    }
}
