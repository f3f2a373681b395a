//! Points that are saved for the next meeting with someone.

use matins_attention::{Scene, is_same_person};
use matins_domain::text::one_line;
use matins_domain::{Failure, Id, Label, Result};
use matins_store::{Matter, MatterKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{contact, given};
use crate::change::{Confirmation, Inverse, check_length};
use crate::gate::Cleared;
use crate::read::unknown;
use crate::{Action, Effect};

const MOST_POINTS: usize = 200;

/// Save a point to raise at the owner's next meeting with someone.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Raise {
    /// Their name as the owner wrote it, or their address
    pub who: Option<String>,
    pub text: Option<String>,
    /// For "this": the id of the mail or open item
    pub id: Option<String>,
    /// Of a message that the text is taken from.
    #[serde(default)]
    #[schemars(skip)]
    pub quoted: Label,
}

impl Action for Raise {
    const NAME: &str = "raise";
    const EFFECT: Effect = Effect::Note;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let id: Option<Id> = given(&self.id).map(str::parse).transpose()?;
        let subject = id.map(|id| Subject::of(cleared, &scene, id)).transpose()?;
        let behind = || id.map_or(Ok(None), |id| scene.person_behind(id));
        let who = match given(&self.who) {
            Some(who) => who.to_owned(),
            None => behind()?.map(|person| person.address).ok_or_else(|| {
                Failure::rephrase("it is not clear with whom to raise it").with_fix("Name the person.")
            })?,
        };
        let with = contact(cleared, &scene, &who)?;
        let words =
            given(&self.text).into_iter().chain(subject.as_ref().map(|subject| subject.title.as_str()));
        let text = words.collect::<Vec<_>>().join(" · ");
        check_length("a point", &text)?;
        if scene.points()?.len() >= MOST_POINTS {
            return Err(Failure::rephrase(format_args!("{MOST_POINTS} points are saved already"))
                .with_fix("Close some: /points lists them."));
        }
        let labels = [cleared.origin_of(&scene, &text), with.label.clone(), self.quoted];
        let label: Label = labels.iter().chain(subject.as_ref().map(|subject| &subject.label)).collect();
        cleared.require(&scene, &label)?;
        let point = Matter {
            id: Id::of_loop(&["point", &cleared.id().to_string()]),
            kind: MatterKind::Point,
            person: with.person.clone(),
            text: one_line(&text, text.len()),
            due: None,
            since: scene.moment.now,
            item: subject.and_then(|subject| subject.item),
            label,
        };
        scene.records.keep_matters(std::slice::from_ref(&point))?;

        let next = scene.next_one_to_one(|meeting, other| {
            meeting.start > scene.moment.now
                && is_same_person(&other.person, &with.person)
                && cleared.shows(&scene, &other.label)
        })?;
        let when = next.map(|(meeting, _)| scene.phrases.day_and_time(&scene.moment, meeting.start));
        let (phrase, mention) =
            (if when.is_some() { "raised" } else { "raised_unplanned" }, scene.mention_of_matter(&point));
        let text = scene.phrases.say(
            phrase,
            &[("who", &with.name()), ("when", &when.unwrap_or_default()), ("text", &mention.line)],
        );
        cleared.names(mention);
        let inverse = Inverse::Matters { added: vec![point.id], ended: Vec::new(), page: None };
        Ok(cleared.confirm(point.id, text, Some(inverse)))
    }
}

/// What "this" stands for. Its title has no "yesterday" that would be wrong next week.
struct Subject {
    title: String,
    label: Label,
    item: Option<Id>,
}

impl Subject {
    fn of(cleared: &Cleared, scene: &Scene, id: Id) -> Result<Self> {
        let loops = if id.is_of_a_loop() {
            scene.focused_on(id)?.undecided_loops(&scene.snoozes()?)?
        } else {
            Vec::new()
        };
        let subject = if let Some(matter) = scene.records.matter(id)? {
            Self { title: matter.text, label: matter.label, item: matter.item }
        } else if let Some(open) = loops.iter().find(|open| open.id == id) {
            Self {
                title: scene.phrases.subject(&open.title),
                label: open.label(),
                item: open.sources.first().copied(),
            }
        } else if let Some(reminder) = scene.records.reminder(id)? {
            Self { label: reminder.mention().label, title: reminder.text, item: None }
        } else {
            let item = scene.index.item(id)?.ok_or_else(|| unknown(id))?;
            cleared.admits_item(scene, &item)?.then_some(()).ok_or_else(|| unknown(id))?;
            Self { title: scene.phrases.subject(&item.title), label: cleared.label(), item: Some(id) }
        };
        cleared.shows(scene, &subject.label).then_some(subject).ok_or_else(|| unknown(id))
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Point {
    pub id: Id,
    pub name: String,
    pub address: String,
    pub text: String,
}

/// List the points that are saved to raise, with everyone or with one person.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Points {
    pub who: Option<String>,
}

impl Action for Points {
    const NAME: &str = "points";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Point>;

    fn run(self, cleared: &Cleared) -> Result<Vec<Point>> {
        let scene = cleared.app.scene()?;
        let with = given(&self.who).map(|who| contact(cleared, &scene, who)).transpose()?;
        let mut points = scene.points()?;
        points.retain(|point| {
            with.as_ref().is_none_or(|with| is_same_person(&with.person, &point.person))
                && cleared.admits(&scene, scene.mention_of_matter(point))
        });
        points.sort_by(|one, other| one.person.label().cmp(other.person.label()));
        let masked =
            |text: &str| if cleared.mandate().is_some() { cleared.mask("", text) } else { text.to_owned() };
        let shown = |Matter { id, person, text, .. }| Point {
            id,
            name: masked(&one_line(person.label(), 36)),
            address: person.address,
            text: masked(&text),
        };
        Ok(points.into_iter().map(shown).collect())
    }
}
