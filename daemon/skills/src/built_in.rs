//! The skills of `agent-assets/`, which bring the tools that a first request leaves out.

use std::sync::LazyLock;

use matins_domain::text::head;
use matins_domain::{Description, Purpose, Topic, wiki};

use crate::skill::Source;
use crate::{Origin, Skill};

/// In a description, stands for the names of the connections that the skill works with.
const CONNECTIONS: &str = "CONNECTIONS";
const ROOM_FOR_NAMES: usize = 450;

/// Whether it works with a connection of that kind. `None` for one that needs no connection.
type Needs = Option<fn(&Description) -> bool>;

macro_rules! asset {
    ($name:literal, $needs:expr) => {
        ($name, include_str!(concat!("../../../agent-assets/skills/", $name, "/SKILL.md")), $needs)
    };
}

const ASSETS: &[(&str, &str, Needs)] = &[
    asset!("calendar", Some(|kind| matches!(kind.purpose, Purpose::Source | Purpose::Routes))),
    asset!("inbox", Some(|kind| kind.purpose == Purpose::Source)),
    asset!("code", Some(|kind| kind.topic == Topic::Code)),
    asset!("help", None),
    asset!("mail", None),
    asset!("memory", None),
    asset!("notes", Some(|kind| kind.topic == Topic::Notes && kind.kind != wiki::KIND)),
    asset!("routines", None),
    asset!("tools", Some(|kind| kind.purpose == Purpose::Tools)),
    asset!("trips", Some(|kind| kind.topic == Topic::Mail)),
    asset!("web", Some(|kind| kind.purpose == Purpose::Search)),
    asset!("wiki", Some(|kind| kind.kind == wiki::KIND)),
];

/// A test sees to it that each can be read.
static PARSED: LazyLock<Vec<(Skill, Needs)>> = LazyLock::new(|| {
    let read = |&(name, text, needs): &(&str, &'static str, Needs)| {
        Some((Skill::read(Source::Embedded(text), name, Origin::BuiltIn).ok()?, needs))
    };
    ASSETS.iter().filter_map(read).collect()
});

pub fn built_in() -> impl Iterator<Item = &'static Skill> {
    PARSED.iter().map(|(skill, _)| skill)
}

pub fn is_built_in(name: &str) -> bool {
    ASSETS.iter().any(|(known, ..)| *known == name)
}

/// Those that are of use with these connections, given by name and kind.
pub(crate) fn offered(connected: &[(&str, &Description)]) -> Vec<Skill> {
    let offer = |(skill, needs): &(Skill, Needs)| {
        let fitting = connected.iter().filter(|(_, kind)| needs.is_some_and(|needs| needs(kind)));
        let names: Vec<&str> = fitting.map(|(name, _)| *name).collect();
        let mut skill = (needs.is_none() || !names.is_empty()).then(|| skill.clone())?;
        skill.description = skill.description.replace(CONNECTIONS, head(&names.join(", "), ROOM_FOR_NAMES));
        Some(skill)
    };
    PARSED.iter().filter_map(offer).collect()
}
