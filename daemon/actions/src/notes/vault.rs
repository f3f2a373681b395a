//! A new note in a connected folder, and lines for its daily note.

use std::sync::PoisonError;

use jiff::ToSpan;
use jiff::civil::Date;
use matins_attention::Scene;
use matins_domain::text::{Checkbox, one_line};
use matins_domain::{Failure, Input, Label, NotePlace, NoteWish, Purpose, Result, Topic, WhichNote};
use matins_memory::{Written, inert_note};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{entries, take_in, tidy, would_expose};
use crate::change::{Confirmation, Inverse};
use crate::gate::{Caller, Cleared, Proposal};
use crate::{Action, App, Effect, Mandate};

const MOST_LINKS: usize = 20;
/// Coding agents take files of these names for orders.
const ORDERS: [&str; 4] = ["agents", "claude", "gemini", "skill"];

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Jotting {
    /// Markdown
    pub text: String,
    /// Names or ids of existing notes to link to
    #[serde(default, deserialize_with = "entries", skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    /// Also link to the notes that the text names
    #[serde(default)]
    pub related: bool,
    /// Only if several are connected
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vault: Option<String>,
}

/// Make a new note in the owner's vault.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NoteCreate {
    pub title: String,
    #[serde(flatten)]
    pub jotting: Jotting,
    /// Only if the owner names one
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
}

impl NoteCreate {
    fn which(&self) -> WhichNote {
        WhichNote::New {
            title: self.title.clone(),
            folder: self.folder.clone().filter(|it| !it.trim().is_empty()),
        }
    }
}

impl Action for NoteCreate {
    const NAME: &str = "note_create";
    const EFFECT: Effect = Effect::Note;
    type Output = Confirmation;

    fn run(mut self, cleared: &Cleared) -> Result<Confirmation> {
        let (scene, note) = (cleared.app.scene()?, self.which());
        let planned = self.jotting.plan(cleared, &scene, note)?;
        planned.write(cleared, &scene, "note_created", |place, text| {
            Written::create(&place.path, &format!("{text}\n"))
        })
    }

    fn effect(&self, mandate: &Mandate) -> Effect {
        self.jotting.effect(mandate)
    }

    fn exposes_local_text(&self, cleared: &Cleared) -> Result<bool> {
        self.jotting.exposes_local_text(cleared)
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let note = self.which();
        self.jotting.propose(cleared, "Write the note", note)
    }
}

/// Add to the owner's daily note.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NoteDaily {
    #[serde(flatten)]
    pub jotting: Jotting,
    /// YYYY-MM-DD, unless it is today's
    #[serde(skip_serializing_if = "Option::is_none")]
    pub day: Option<String>,
}

impl NoteDaily {
    /// Also fixes the day, which would otherwise move on while an approval waits.
    fn which(&mut self, cleared: &Cleared, scene: &Scene) -> Result<WhichNote> {
        let moment = cleared.asked_at(scene);
        let typed = self.day.as_deref().unwrap_or_default().trim().to_lowercase();
        let day = match typed.as_str() {
            "" | "today" => moment.today(),
            "yesterday" => moment.today().saturating_sub(1.day()),
            _ => moment
                .local(
                    moment
                        .parse(&typed)
                        .or_else(|_| matins_when::parse(&typed, &moment).map(|when| when.first))?,
                )
                .date(),
        };
        self.day = Some(day.to_string());
        Ok(WhichNote::Daily(day.to_datetime(moment.local(moment.now).time())))
    }
}

impl Action for NoteDaily {
    const NAME: &str = "note_daily";
    const EFFECT: Effect = Effect::Note;
    type Output = Confirmation;

    fn run(mut self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let note = self.which(cleared, &scene)?;
        let planned = self.jotting.plan(cleared, &scene, note)?;
        planned.write(cleared, &scene, "note_appended", |place, text| {
            Written::append(&place.path, &place.opening, text)
        })
    }

    fn effect(&self, mandate: &Mandate) -> Effect {
        self.jotting.effect(mandate)
    }

    fn exposes_local_text(&self, cleared: &Cleared) -> Result<bool> {
        self.jotting.exposes_local_text(cleared)
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let note = self.which(cleared, &cleared.app.scene()?)?;
        self.jotting.propose(cleared, "Add to the note", note)
    }
}

/// The connections that are folders of notes.
pub(super) fn vaults(app: &App, scene: &Scene) -> Vec<String> {
    let is_vault = |kind: &str| {
        let description = app.wiring.integration(kind).map(|integration| integration.describe());
        description
            .is_ok_and(|it| it.topic == Topic::Notes && it.target.is_some_and(|it| it.input == Input::Folder))
    };
    let sources = app.wiring.serving(&scene.config, Purpose::Source);
    sources
        .filter(|source| source.kind != matins_domain::wiki::KIND && is_vault(&source.kind))
        .map(|source| source.name.clone())
        .collect()
}

struct Planned {
    vault: String,
    place: NotePlace,
    /// As it will stand in the file.
    text: String,
}

impl Jotting {
    /// A task with a date would come back as a loop that looks like the owner's own, so one that a
    /// stranger may have worded waits for them.
    fn effect(&self, mandate: &Mandate) -> Effect {
        let has_date = |text: &str| {
            text.char_indices()
                .any(|(at, _)| text.get(at..at + 10).is_some_and(|it| it.parse::<Date>().is_ok()))
        };
        let text = tidy(&self.text).and_then(|text| inert_note(&text)).unwrap_or_default();
        let is_due = text.lines().filter_map(Checkbox::parse).any(|task| task.open && has_date(task.text));
        if is_due && mandate.label().outside { Effect::Outward } else { Effect::Note }
    }

    fn exposes_local_text(&self, cleared: &Cleared) -> Result<bool> {
        let scene = cleared.app.scene()?;
        Ok(would_expose(cleared, &scene, &self.vault(cleared.app, &scene)?))
    }

    fn propose(&mut self, cleared: &Cleared, verb: &str, note: WhichNote) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        // Which notes are named may change while it waits.
        self.related = false;
        let Planned { vault, place, text } = self.plan(cleared, &scene, note)?;
        let why = match would_expose(cleared, &scene, &vault) {
            true => "It may quote a local-only source",
            false => "It has a task that will come due",
        };
        Ok(Proposal::local(format!("{verb} {} in {vault}. {why}.\n\n{text}", place.key)))
    }

    fn vault(&self, app: &App, scene: &Scene) -> Result<String> {
        let (vaults, named) = (vaults(app, scene), self.vault.as_deref().map_or("", str::trim));
        let meant = vaults.iter().filter(|vault| named.is_empty() || vault.eq_ignore_ascii_case(named));
        let found = meant.min_by_key(|vault| !scene.covers(&Label::of(&[vault])));
        found.cloned().ok_or_else(|| match vaults.is_empty() {
            true => Failure::fix("no notes folder is connected").with_fix("Run `matins connect notes PATH`."),
            false => Failure::rephrase(format_args!("no notes folder is called \"{named}\""))
                .with_fix(format_args!("Use one of {}.", vaults.join(", "))),
        })
    }

    fn plan(&mut self, cleared: &Cleared, scene: &Scene, note: WhichNote) -> Result<Planned> {
        let vault = self.vault.insert(self.vault(cleared.app, scene)?).clone();
        let (is_typed, text) = (matches!(cleared.context.caller, Caller::Owner), tidy(&self.text)?);
        // Obsidian loads images and embeds, and its plugins run code. An approval does not vouch for that.
        let text = if is_typed { text } else { inert_note(&text)? };
        if text.is_empty() && self.links.is_empty() {
            return Err(Failure::rephrase("a note needs some text"));
        }
        if self.links.len() > MOST_LINKS {
            return Err(Failure::rephrase(format_args!("at most {MOST_LINKS} links can be added")));
        }
        let links = self.links.iter().map(|link| path_or_name(scene, &vault, link)).collect::<Result<_>>()?;
        let wish = NoteWish { note, links, text: text.clone() };
        // What is written there is of the vault's sphere from then on.
        cleared.require(scene, &Label::of(&[&vault]))?;
        cleared.quotes(&Label::of(&[&vault]));
        let mut place =
            crate::outward::with_source(cleared.app, &vault, async |source| source.place_note(&wish).await)?;

        let memory = cleared.app.memory().folder().to_owned();
        if place.path.starts_with(memory.canonicalize().unwrap_or(memory)) {
            return Err(Failure::rephrase(format_args!(
                "no note can go to \"{}\": that is Matins's memory",
                place.key
            )));
        }
        let name = place.path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        if !is_typed && ORDERS.contains(&name.trim_end_matches(".local")) {
            return Err(Failure::rephrase("other programs take a note of that name for instructions"));
        }
        if self.related {
            place.links.append(&mut place.mentioned);
        }
        let links = place.links.join(", ");
        let text = match (&wish.note, text.is_empty() || links.is_empty()) {
            (_, true) => text + &links,
            (WhichNote::Daily(_), _) if text.lines().count() == 1 => format!("{text} ({links})"),
            _ => format!("{text}\n\n{}", scene.phrases.say("note_related", &[("links", &links)])),
        };
        Ok(Planned { vault, place, text })
    }
}

/// A note's id becomes its path, since its title need not be its file's name.
fn path_or_name(scene: &Scene, vault: &str, link: &str) -> Result<String> {
    let item = link.parse().ok().map(|id| scene.index.item(id)).transpose()?.flatten();
    let places = item.map(|item| scene.index.locations(&item)).transpose()?.unwrap_or_default();
    let path =
        places.into_iter().find(|(connection, _)| connection == vault).and_then(|(_, place)| place.path);
    Ok(path.unwrap_or_else(|| link.to_owned()))
}

impl Planned {
    fn write(
        self,
        cleared: &Cleared,
        scene: &Scene,
        phrase: &str,
        write: impl FnOnce(&NotePlace, &str) -> Result<Written>,
    ) -> Result<Confirmation> {
        let Self { vault, place, text } = self;
        let written = {
            let _alone = cleared.app.writing_memory.lock().unwrap_or_else(PoisonError::into_inner);
            write(&place, &text)?
        };
        take_in(cleared.app, &vault, &place.key);
        let done = scene.phrases.say(phrase, &[("page", &place.key), ("text", &one_line(&text, 160))]);
        let remarks = [("note_unresolved", &place.unresolved), ("note_mentions", &place.mentioned)];
        let remarks = remarks.into_iter().filter(|(_, links)| !links.is_empty());
        let remarks = remarks
            .map(|(key, links)| scene.phrases.say(key, &[("links", &one_line(&links.join(", "), 300))]));
        let text = [done].into_iter().chain(remarks).collect::<Vec<_>>().join("\n");
        Ok(cleared.confirm(
            &place.key,
            text,
            Some(Inverse::Note { connection: vault, key: place.key.clone(), written }),
        ))
    }
}
