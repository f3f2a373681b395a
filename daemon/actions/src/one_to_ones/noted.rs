//! Records what came of a meeting: loops for what either will do, and all of it in memory.

use jiff::SignedDuration;
use matins_attention::{Contact, Scene, due_in, is_same_person};
use matins_domain::text::one_line;
use matins_domain::{Failure, Id, Label, Moment, Result};
use matins_prose::{Minute, Sense, minutes, says_nothing};
use matins_store::{Matter, MatterKind, Sitting};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::page::{line_for, page_for};
use super::{contact, given};
use crate::change::{Confirmation, Inverse, check_length};
use crate::gate::Cleared;
use crate::notebook::id_of_page;
use crate::{Action, Effect};

const MOST_LINES: usize = 30;
const RIGHT_AFTER: SignedDuration = SignedDuration::from_hours(4);

/// Record what the owner says of a meeting with one person. Promises in it become open items.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Noted {
    /// Their name as the owner wrote it, or their address
    pub who: String,
    /// The owner's sentences word for word: "I'll send the deck by Friday. Dana will book the room."
    pub text: String,
    /// The id of the question that it answers.
    #[schemars(extend("x-api-only" = true))]
    pub question: Option<String>,
}

impl Action for Noted {
    const NAME: &str = "noted";
    const EFFECT: Effect = Effect::Note;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        check_length("a note", &self.text)?;
        let scene = cleared.app.scene()?;
        let (with, sitting) = self.subject(cleared, &scene)?;
        let said =
            if says_nothing(&self.text) { Vec::new() } else { minutes(&self.text, with.person.label()) };
        if said.len() > MOST_LINES {
            return Err(Failure::rephrase(format_args!("a note has at most {MOST_LINES} sentences")));
        }
        let (page, when) = (page_for(&with.person)?, cleared.asked_at(&scene));
        let day = when.local(sitting.as_ref().map_or(when.now, |sitting| sitting.start)).date().to_string();
        let mut label = Label { outside: false, ..with.label.clone() };
        label.absorb(&cleared.origin_of(&scene, &self.text));

        let (mut lines, mut matters) = (Vec::new(), Vec::new());
        for minute in &said {
            let matter = matter_in(minute, &with, &day, &when, &label, id_of_page(&page));
            lines.push(
                matter
                    .as_ref()
                    .map_or_else(|| line_for(minute.text, None), |it| line_for(&it.text, Some(it.id))),
            );
            matters.extend(matter);
        }
        let text = confirmation(&scene, &with, &said, &matters, page.as_str());
        matters.iter().for_each(|matter| cleared.names(scene.mention_of_matter(matter)));
        let known = scene.records.matters()?;
        matters.retain(|matter| known.iter().all(|known| known.id != matter.id));

        let mut patch = None;
        if !lines.is_empty() {
            cleared.app.memory().confine(&page)?;
            // A page's name is text too.
            let names = [(page.name().to_owned(), with.label.clone())];
            let labelled: Vec<_> =
                lines.iter().map(|line| (line.clone(), label.clone())).chain(names).collect();
            patch =
                Some(cleared.app.write_memory(&labelled, |memory| memory.append(&page, Some(&day), &lines))?);
            scene.records.keep_matters(&matters)?;
        }
        sitting.iter().try_for_each(|sitting| scene.records.keep_sitting(sitting, None))?;
        scene.records.answer_sittings(&with.person.address, scene.moment.now)?;
        // A model that has read a stranger's text must not be able to make points go away.
        let held = sitting.filter(|_| !said.is_empty() && !cleared.origin().outside);
        let ended = held.map_or(Ok(Vec::new()), |held| end_points(&scene, &held))?;
        let (added, page) =
            (matters.iter().map(|matter| matter.id).collect(), patch.filter(|patch| !patch.is_empty()));
        let has_changed = page.is_some() || !ended.is_empty() || !matters.is_empty();
        let inverse = Inverse::Matters { added, ended, page: page.map(|patch| patch.inverse()) };
        Ok(cleared.confirm(&with.person.address, text, has_changed.then_some(inverse)))
    }
}

impl Noted {
    /// Whom it is about, under the label of the calendar, and the meeting if there has just been one.
    fn subject(&self, cleared: &Cleared, scene: &Scene) -> Result<(Contact, Option<Sitting>)> {
        let sittings = scene.records.sittings()?.into_iter();
        let mut asked = sittings.filter(|sitting| Some(sitting.question.as_str()) == given(&self.question));
        if let Some(sitting) = asked.find(|sitting| cleared.shows(scene, &sitting.label)) {
            return Ok((Contact::from(&sitting), Some(sitting)));
        }
        let with = contact(cleared, scene, &self.who)?;
        Ok(match scene.last_one_to_one(&with.person)?.filter(|(_, met)| cleared.shows(scene, &met.label)) {
            Some((meeting, met)) => (met.clone(), Some(scene.sitting(&meeting, &met))),
            None => (with, None),
        })
    }
}

/// The same words on the same day are the same matter.
fn matter_in(
    minute: &Minute,
    with: &Contact,
    day: &str,
    when: &Moment,
    label: &Label,
    page: Id,
) -> Option<Matter> {
    let kind = match minute.sense {
        Sense::Promise | Sense::Duty => MatterKind::Promise,
        Sense::Awaited => MatterKind::Waiting,
        Sense::Recap | Sense::Question | Sense::Other => return None,
    };
    let text = one_line(minute.text.trim_end_matches(['.', '!']), minute.text.len());
    Some(Matter {
        id: Id::of_loop(&["agreed", &with.person.address, day, &text]),
        kind,
        person: with.person.clone(),
        due: due_in(&text, when),
        since: when.now,
        label: label.clone(),
        item: Some(page),
        text,
    })
}

/// Notes from right after a meeting show that it has taken place, even if Matins slept through it.
fn end_points(scene: &Scene, held: &Sitting) -> Result<Vec<Id>> {
    let mut raised = scene.points()?;
    raised.retain(|point| {
        is_same_person(&point.person, &held.person)
            && point.since < held.start
            && scene.moment.now.duration_since(held.start) < RIGHT_AFTER
    });
    let ended: Vec<Id> = raised.iter().map(|point| point.id).collect();
    scene.records.end_matters(&ended, Some(scene.moment.now)).map(|()| ended)
}

fn confirmation(scene: &Scene, with: &Contact, said: &[Minute], matters: &[Matter], page: &str) -> String {
    if said.is_empty() {
        return scene.phrases.say("noted_nothing", &[("who", &with.name())]);
    }
    let mut lines = vec![scene.phrases.say("noted", &[("who", &with.name()), ("page", page)])];
    lines.extend(matters.iter().map(|matter| format!("• {}", scene.mention_of_matter(matter).line)));
    let is_note = |minute: &&Minute| matches!(minute.sense, Sense::Recap | Sense::Question | Sense::Other);
    let notes = said.iter().filter(is_note).map(|minute| minute.text).collect::<Vec<_>>().join(" ");
    lines.extend(
        (!notes.is_empty()).then(|| scene.phrases.say("noted_notes", &[("text", &one_line(&notes, 300))])),
    );
    lines.join("\n")
}
