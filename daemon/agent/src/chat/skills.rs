//! Further tools and instructions, loaded on demand so that a first request stays small.
//! A skill is never permission: the gate treats a tool the same whether or not a skill names it.

use matins_actions::Action;
use matins_actions::skills::ReadSkillFile;
use matins_domain::{Completion, Label, Turn};
use matins_skills::{Skill, built_in, is_built_in};

use crate::model::Model;
use crate::process::CHAT;
use crate::skill::{self, MOST_LOADED};

/// However many skills the owner has, they add no more bytes to a request than these two and their headings.
const ROOM_IN_PREFIX: usize = 560;
const ROOM_FOR_HINTS: usize = 450;
const MOST_HINTS: usize = 3;
/// With less for each, names say more than the beginnings of descriptions.
const SHORTEST_LINE: usize = 70;

const OWNERS: &str = "And the owner's skills, which `skill` also finds by words:";
const HINTS: &str = "[Skills that may fit; if one does, call `skill` with its name]";

pub(super) fn permit(model: &mut Model) {
    model.terms.tools.extend(built_in().flat_map(|skill| &skill.tools).map(String::as_str));
    model.terms.tools.push(ReadSkillFile::NAME);
    model.terms.skills = model.agent.app.skills().into();
}

/// Says whether any was not loaded yet. The owner's skills can be long, so the oldest make way.
pub(super) fn load(loaded: &mut Vec<String>, wanted: Vec<String>) -> bool {
    let before = loaded.clone();
    for name in wanted {
        if !loaded.contains(&name) {
            loaded.push(name);
        }
    }
    let surplus = loaded.iter().filter(|name| !is_built_in(name)).count().saturating_sub(MOST_LOADED);
    loaded.extract_if(.., |name| !is_built_in(name)).take(surplus).for_each(drop);
    *loaded != before
}

/// It does not depend on what the owner has written, so that a provider can keep it cached.
pub(super) fn prefix(model: &Model, loaded: &[String]) -> (Completion, Label) {
    let skills = &model.terms.skills;
    let (mut tools, mut lines, mut label) = (CHAT.tools.to_vec(), Vec::new(), Label::default());
    // One that has been removed or broken since it was loaded drops out.
    for skill in loaded.iter().filter_map(|name| skills.get(name)) {
        let Ok(skill::Loaded { text, has_files }) = skill::load(skill) else { continue };
        let replaced = built_in().filter(|original| original.name == skill.name);
        let mut asked: Vec<&str> = skill.tools.iter().map(String::as_str).collect();
        replaced.for_each(|original| asked.extend(original.tools.iter().map(String::as_str)));
        asked.extend(has_files.then_some(ReadSkillFile::NAME));
        tools.extend(model.terms.tools.iter().copied().filter(|tool| asked.contains(tool)));
        label.absorb(&skill.label());
        lines.push(text);
    }
    let is_unloaded = |skill: &&Skill| !loaded.contains(&skill.name);
    let offered: Vec<String> = skills.offered.iter().filter(is_unloaded).map(line).collect();
    let owners: Vec<&Skill> = skills.for_models().filter(is_unloaded).collect();
    if offered.len() + owners.len() > 0 {
        lines.push("For these, first call `skill` with the name:".to_owned());
    }
    lines.extend(offered);
    if !owners.is_empty() {
        label.absorb(&Label::OUTSIDE);
        let has_room = owners.len() * SHORTEST_LINE <= ROOM_IN_PREFIX;
        let list = if has_room { described(model, &owners, ROOM_IN_PREFIX) } else { named(model, &owners) };
        lines.extend([OWNERS.to_owned(), list]);
    }
    let (request, notes) = model.prefix(&tools, &lines.join("\n"));
    (request, [&notes, &label].into_iter().collect())
}

/// Puts the skills that the owner's message seems to be about before the last turn. The prefix
/// has marked the session for them already.
pub(super) fn hint(model: &Model, loaded: &[String], turns: &mut [Turn]) {
    let mut fitting = model.terms.skills.suggest(&model.terms.said);
    fitting.truncate(MOST_HINTS);
    fitting.retain(|skill| !loaded.contains(&skill.name));
    if let (Some(Turn::User(text) | Turn::Illustrated(_, text)), false) =
        (turns.last_mut(), fitting.is_empty())
    {
        *text = format!("{HINTS}\n{}\n\n{text}", described(model, &fitting, ROOM_FOR_HINTS));
    }
}

fn line(skill: &Skill) -> String {
    format!("{}: {}", skill.name, skill.description)
}

/// A line for each, which share the room.
fn described(model: &Model, skills: &[&Skill], mut room: usize) -> String {
    let mut lines = Vec::new();
    for (place, skill) in skills.iter().enumerate() {
        let line = cut(&model.mask(&line(skill)), room / (skills.len() - place));
        room = room.saturating_sub(sent_size(&line) + sent_size("\n"));
        lines.push(line);
    }
    lines.join("\n")
}

fn named(model: &Model, skills: &[&Skill]) -> String {
    let names: Vec<&str> = skills.iter().take(ROOM_IN_PREFIX / 2).map(|skill| skill.name.as_str()).collect();
    cut(&model.mask(&names.join(", ")), ROOM_IN_PREFIX)
}

/// At most `room` bytes, ending with a whole word if that costs little.
fn cut(text: &str, room: usize) -> String {
    if sent_size(text) <= room {
        return text.to_owned();
    }
    let mut size = sent_size(" …");
    let fits = |c: &char| {
        size += sent_size(c.encode_utf8(&mut [0; 4]));
        size <= room
    };
    let start: String = text.chars().take_while(fits).collect();
    let words = start.rsplit_once(' ').map(|(words, _)| words).filter(|words| words.len() > start.len() / 2);
    format!("{} …", words.unwrap_or(&start))
}

/// In a request, where JSON spends two bytes on some characters.
fn sent_size(text: &str) -> usize {
    text.len() + text.matches(['"', '\\', '\n']).count()
}
