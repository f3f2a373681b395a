//! Adding to memory, changing a line of it, and going back to an earlier version.

use matins_domain::text::one_line;
use matins_domain::{Failure, Label, Result};
use matins_memory::{Memory, Page, Patch, inert};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::remind::check_length;
use super::{Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::{Action, Effect, Mandate};

const MOST_LINES: usize = 30;

/// Write down a fact that the owner tells you, or a rule of theirs that no other tool carries out.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Remember {
    pub text: String,
    /// user/profile.md unless given. Rules go to rules/general.md
    pub file: Option<String>,
    pub heading: Option<String>,
}

impl Action for Remember {
    const NAME: &str = "remember";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        check_length("a note", &self.text)?;
        let page = writable(self.file.as_deref())?;
        let lines: Vec<String> =
            self.text.lines().filter(|line| !line.trim().is_empty()).map(list_item).collect();
        if lines.len() > MOST_LINES {
            return Err(Failure::rephrase(format_args!("a note has at most {MOST_LINES} lines")));
        }
        let heading = self.heading.as_deref().map(|heading| inert(heading.trim_start_matches(['#', ' '])));
        let heading = heading.filter(|heading| !heading.is_empty());
        let added: Vec<String> = lines.iter().chain(&heading).cloned().collect();
        let patch = write(cleared, &page, added, |memory| memory.append(&page, heading.as_deref(), &lines))?;
        confirm(cleared, "remembered", &self.text, patch)
    }

    fn effect(&self, _: &Mandate) -> Effect {
        if writable(self.file.as_deref()).is_ok_and(|page| is_standing(&page)) {
            Self::EFFECT
        } else {
            Effect::Note
        }
    }

    fn propose(&mut self, _: &Cleared) -> Result<Proposal> {
        check_length("a note", &self.text)?;
        let page = writable(self.file.as_deref())?;
        let under = self.heading.as_ref().map(|heading| format!(", under {}", json!(heading)));
        Ok(Proposal::local(format!("Note in {page}{}: {}", under.unwrap_or_default(), json!(self.text))))
    }
}

/// Change or delete one line of a memory file.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Rewrite {
    pub file: String,
    /// The whole line as it stands
    pub old: String,
    /// Empty to delete it
    #[serde(default)]
    pub new: String,
}

impl Action for Rewrite {
    const NAME: &str = "rewrite";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let page = writable(Some(&self.file))?;
        let new = (!self.new.trim().is_empty()).then(|| list_item(&self.new));
        let added = new.iter().cloned().collect();
        let patch = write(cleared, &page, added, |memory| memory.replace(&page, &self.old, new.as_deref()))?;
        match new {
            Some(_) => confirm(cleared, "rewritten", &self.new, patch),
            None => confirm(cleared, "forgotten", &self.old, patch),
        }
    }

    /// A line of `today.md` may be a loop, or the owner's word to every session.
    fn effect(&self, _: &Mandate) -> Effect {
        let stands =
            writable(Some(&self.file)).is_ok_and(|page| is_standing(&page) || page.starts_sessions());
        if stands { Self::EFFECT } else { Effect::Note }
    }

    fn propose(&mut self, _: &Cleared) -> Result<Proposal> {
        let (page, old) = (writable(Some(&self.file))?, json!(self.old));
        Ok(Proposal::local(match self.new.trim() {
            "" => format!("Remove from {page}: {old}"),
            new => format!("In {page}, change {old} to {}", json!(new)),
        }))
    }
}

/// Puts a page back as it was in a version that `history` lists.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Restore {
    pub version: i64,
}

impl Action for Restore {
    const NAME: &str = "restore";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let version = crate::read::version(&scene, self.version)?;
        let page = Page::try_from(version.page)?;
        cleared.app.memory().confine(&page)?;
        let restore =
            |memory: &Memory| memory.restore(&page, &memory.read(&page)?.unwrap_or_default(), &version.text);
        let patch = cleared.app.write_memory(&[], restore)?;
        let when = scene.phrases.day_and_time(&scene.moment, version.at);
        let text = scene.phrases.say("restored", &[("page", page.as_str()), ("when", &when)]);
        Ok(cleared.confirm(&page, text, Inverse::of_patches([patch])))
    }
}

/// Who the owner is, and what they want.
pub(crate) fn is_standing(page: &Page) -> bool {
    ["user", "rules"].iter().any(|folder| is_in(page, folder))
}

fn is_in(page: &Page, folder: &str) -> bool {
    page.as_str().split_once('/').is_some_and(|(first, _)| first.eq_ignore_ascii_case(folder))
}

fn writable(typed: Option<&str>) -> Result<Page> {
    let page = typed.filter(|typed| !typed.trim().is_empty()).map_or(Ok(Page::profile()), Page::parse)?;
    // Some file systems take a look-alike of "rules" for the same folder.
    let is_plain = page.as_str().split('/').next().is_some_and(|first| first.is_ascii());
    if !is_plain || is_in(&page, "inbox") || page.name().eq_ignore_ascii_case("index") {
        return Err(Failure::rephrase(format_args!("nothing is written to {page}"))
            .with_fix("Use user/, rules/, projects/, roadmap.md or today.md."));
    }
    Ok(page)
}

fn list_item(line: &str) -> String {
    let line = line.trim();
    inert(&format!("- {}", ["- ", "* "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line)))
}

fn write(
    cleared: &Cleared,
    page: &Page,
    mut added: Vec<String>,
    change: impl FnOnce(&Memory) -> Result<Patch>,
) -> Result<Patch> {
    cleared.app.memory().confine(page)?;
    // A page's name is text too.
    added.extend(cleared.app.memory().read(page)?.is_none().then(|| page.name().to_owned()));
    let scene = cleared.app.scene()?;
    let labelled: Vec<(String, Label)> =
        added.iter().map(|line| (line.clone(), cleared.origin_of(&scene, line))).collect();
    cleared.app.write_memory(&labelled, change)
}

fn confirm(cleared: &Cleared, phrase: &str, text: &str, patch: Patch) -> Result<Confirmation> {
    let page = patch.page().to_string();
    let text = cleared.app.scene()?.phrases.say(phrase, &[("page", &page), ("text", &one_line(text, 300))]);
    Ok(cleared.confirm(page, text, Inverse::of_patches([patch])))
}
