//! The preparation for a meeting with one person, as its alert and when it is asked for.

use matins_attention::{Contact, Meeting, Preparation, Scene, is_same_person};
use matins_domain::{About, Failure, Id, Label, Mention, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{contact, given};
use crate::gate::Cleared;
use crate::{Action, App, Effect};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Prepared {
    pub name: String,
    pub address: String,
    /// When the next meeting with them starts.
    pub next: Option<String>,
    /// Those that have anything.
    pub parts: Vec<PrepPart>,
    /// All of it, as a message. A model gets the parts alone.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PrepPart {
    pub heading: String,
    pub lines: Vec<PrepLine>,
    /// How many lines are left out.
    pub more: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PrepLine {
    pub id: Id,
    /// `point`, or the kind of its loop or item.
    pub kind: String,
    pub line: String,
}

impl PrepLine {
    pub(super) fn of(cleared: &Cleared, Mention { id, kind, line, .. }: &Mention) -> Self {
        let line = if cleared.mandate().is_some() { cleared.mask("", line) } else { line.clone() };
        Self { id: *id, kind: kind.clone(), line }
    }
}

/// Prepare for a meeting with one person: points to raise, what each owes, stuck pull requests, last notes.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Prep {
    /// A name, an address or an event's id. Leave it out for the next such meeting
    pub who: Option<String>,
}

impl Action for Prep {
    const NAME: &str = "prep";
    const EFFECT: Effect = Effect::Read;
    type Output = Prepared;

    fn run(self, cleared: &Cleared) -> Result<Prepared> {
        let scene = cleared.app.scene()?;
        let (meeting, with) = self.subject(cleared, &scene)?;
        let preparation =
            cleared.app.prepare(&scene, with, meeting.as_ref(), &|label| cleared.shows(&scene, label))?;
        let (name, mut about) = (preparation.with.name(), About::default());
        let heading = meeting.as_ref().map_or(name.clone(), |meeting| {
            let when = scene.phrases.day_and_time(&scene.moment, meeting.start);
            format!("{name} · {when} · {}", scene.phrases.title(&meeting.occurrence.title))
        });
        let mut paragraphs = preparation.word(&scene, false, &mut about);
        paragraphs.extend(paragraphs.is_empty().then(|| scene.phrases.get("prep_empty").to_owned()));
        about.mentions.into_iter().for_each(|mention| cleared.names(mention));

        let is_for_model = cleared.mandate().is_some();
        let masked = |text: &str| if is_for_model { cleared.mask("", text) } else { text.to_owned() };
        let line = |mention: &Mention| PrepLine::of(cleared, mention);
        let parts = preparation.parts(false).map(|(shown, more)| PrepPart {
            heading: preparation.heading(&scene, shown[0].0),
            lines: shown.iter().map(|(_, mention)| line(mention)).collect(),
            more,
        });
        let notes = preparation.notes.iter().map(|notes| PrepPart {
            heading: preparation.notes_heading(&scene, notes),
            lines: vec![line(&notes.mention)],
            more: 0,
        });
        Ok(Prepared {
            name: masked(&name),
            address: preparation.with.person.address.clone(),
            next: meeting.map(|meeting| scene.moment.stamp(meeting.start)),
            parts: parts.chain(notes).collect(),
            text: if is_for_model {
                String::new()
            } else {
                [vec![heading], paragraphs].concat().join("\n\n")
            },
        })
    }
}

impl Prep {
    fn subject(&self, cleared: &Cleared, scene: &Scene) -> Result<(Option<Meeting>, Contact)> {
        let next = |is_meant: &dyn Fn(&Meeting, &Contact) -> bool| {
            scene
                .next_one_to_one(|meeting, with| is_meant(meeting, with) && cleared.shows(scene, &with.label))
        };
        // A name of ten letters can read as an id.
        let id = given(&self.who).and_then(|typed| typed.parse().ok());
        let event = id.map(|id| scene.index.item(id)).transpose()?.flatten().map(|item| item.id);
        if let (Some(typed), None) = (given(&self.who), event) {
            let with = contact(cleared, scene, typed)?;
            let meeting = next(&|_, other| is_same_person(&other.person, &with.person))?;
            return Ok(meeting.map_or((None, with), |(meeting, with)| (Some(meeting), with)));
        }
        let found = next(&|meeting, _| event.is_none_or(|event| event == meeting.id))?;
        found.map(|(meeting, with)| (Some(meeting), with)).ok_or_else(|| {
            let cause = match event {
                Some(_) => "that is no coming meeting with one person",
                None => "no meeting with one person is coming",
            };
            Failure::rephrase(cause).with_fix("Name the person.")
        })
    }
}

impl App {
    /// The message before a meeting, with the preparation if it is with one person.
    pub fn alert(&self, scene: &Scene, meeting: &Meeting) -> Result<(String, About)> {
        let own = scene.around(meeting);
        let prepare = |with| self.prepare(&own, with, Some(meeting), &|label| own.covers(label));
        let preparation = own.partner(meeting)?.map(prepare).transpose()?;
        let (text, mut about) = scene.alert(meeting, preparation.as_ref())?;
        let background = self.background(&own, meeting, preparation.as_ref(), &mut about)?;
        Ok(([vec![text], background].concat().join("\n\n"), about))
    }

    pub(super) fn prepare(
        &self,
        scene: &Scene,
        with: Contact,
        meeting: Option<&Meeting>,
        allowed: &dyn Fn(&Label) -> bool,
    ) -> Result<Preparation> {
        let loops = self.loops(&scene.focused_on_person(&with.person))?;
        let mut preparation = scene.preparation(with, loops)?;
        preparation.lines.retain(|(_, line)| allowed(&line.label));
        preparation.notes = self.last_notes(scene, &preparation.with.person, meeting, allowed)?;
        Ok(preparation)
    }
}
