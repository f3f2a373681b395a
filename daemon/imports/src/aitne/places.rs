//! Where each path of Aitne's `context/` belongs, in its older layout and in its newer.

use self::Place::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place<Path> {
    /// A page of memory.
    At(Path),
    /// A page too, but only to look at, for this reason.
    Shelved(Path, &'static str),
    Wiki,
    Nowhere(&'static str),
}

pub const TODAY: &str = "aitne/today.md";
const SHELF: &str = "aitne/";
const ROUTINE: &str = "Aitne's routines do not run in Matins; `matins routine add` sets your own";
const MACHINERY: &str = "it governs Aitne's own workings, and is no rule in Matins";
const PLAN: &str = "only your open tasks go on, without their times, which Aitne may have made up";
const SCRATCH: &str = "it is Aitne's working state";
const SKILLS: &str = "they call Aitne's API; the setting skills.folders adds any that work without it";

/// The first whose path, or folder, fits.
const PLACES: &[(&str, Place<&str>)] = &[
    ("today.md", Shelved(TODAY, PLAN)),
    ("state/today.md", Shelved(TODAY, PLAN)),
    ("state/yesterday.md", At("aitne/yesterday.md")),
    ("roadmap.md", At("roadmap.md")),
    ("plans/roadmap.md", At("roadmap.md")),
    ("agent/journal.md", At("agent/journal.md")),
    ("journal/agent.md", At("agent/journal.md")),
    ("user/", At("user/")),
    ("identity/", At("user/")),
    ("routines/", Shelved("aitne/routines/", ROUTINE)),
    ("policies/routines/", Shelved("aitne/routines/", ROUTINE)),
    ("policies/agents/", Shelved("aitne/agents/", ROUTINE)),
    ("policies/skills/", Nowhere(SKILLS)),
    ("policies/management-captures/", At("rules/policies/")),
    ("rules/", At("rules/")),
    ("policies/", At("rules/")),
    ("projects/", At("projects/")),
    ("plans/projects/", At("projects/")),
    ("daily/", At("daily/")),
    ("weekly/", At("weekly/")),
    ("monthly/", At("monthly/")),
    ("journal/daily/", At("daily/")),
    ("journal/weekly/", At("weekly/")),
    ("journal/monthly/", At("monthly/")),
    ("inbox/", At("notes/")),
    ("state/inbox/", At("notes/")),
    ("knowledge/wiki/", Wiki),
    ("knowledge/", At(SHELF)),
    ("agent/scratch/", Nowhere(SCRATCH)),
    ("state/scratch/", Nowhere(SCRATCH)),
    ("state/activity/", Nowhere(SCRATCH)),
    ("agent/profile-questions.md", Nowhere(SCRATCH)),
    ("state/profile-questions.md", Nowhere(SCRATCH)),
];
const OWN_RULES: [&str; 5] = ["mcp", "redaction", "journal-format", "journal-export", "integrations"];

/// A folder's path ends with `/`. What Aitne's layouts do not name is kept under `aitne/`.
pub fn place_of(path: &str) -> Place<String> {
    if ["_index.md", "context-index.md"].iter().any(|index| path.rsplit('/').next() == Some(index)) {
        return Nowhere("it is Aitne's list of pages, and Matins keeps its own");
    }
    let fitting = PLACES.iter().find_map(|(from, place)| {
        path.strip_prefix(from)
            .filter(|rest| rest.is_empty() || from.ends_with('/'))
            .map(|rest| (*place, rest))
    });
    match fitting.unwrap_or((At(SHELF), path)) {
        (At("rules/"), rest) if OWN_RULES.contains(&rest.trim_end_matches(".md")) => {
            Shelved(format!("{SHELF}rules/{rest}"), MACHINERY)
        }
        (At(to), rest) => At([to, rest].concat()),
        (Shelved(to, why), rest) => Shelved([to, rest].concat(), why),
        (Wiki, _) => Wiki,
        (Nowhere(why), _) => Nowhere(why),
    }
}

/// Wiki-links that name a folder follow their pages.
pub fn relinked(text: &str) -> String {
    let relink = |(number, piece): (usize, &str)| {
        let end = piece.find([']', '|', '#']).filter(|_| number > 0).unwrap_or(0);
        let (target, rest) = piece.split_at(end);
        let name = target.strip_suffix(".md").unwrap_or(target);
        let is_aitnes =
            name.contains('/') && PLACES.iter().any(|(from, _)| format!("{name}.md").starts_with(from));
        match place_of(&format!("{name}.md")) {
            At(to) | Shelved(to, _) if is_aitnes && name == target => {
                [to.trim_end_matches(".md"), rest].concat()
            }
            At(to) | Shelved(to, _) if is_aitnes => to + rest,
            _ => piece.to_owned(),
        }
    };
    text.split("[[").enumerate().map(relink).collect::<Vec<_>>().join("[[")
}
