//! What was agreed in a meeting, as loops, and the points that are saved for the next.

use matins_domain::{Label, Mention, Person, Result};
use matins_prose::shorten;
use matins_store::{Matter, MatterKind};

use super::people::is_same_person;
use crate::loops::{last_day_of_promise, name, weight_of_promise};
use crate::{Loop, LoopKind, Scene};

const LENGTH: usize = 100;
/// What others owe ranks below what the owner does.
const HEAVIEST_WAITING: i64 = 44;

pub(crate) fn loops(scene: &Scene) -> Result<Vec<Loop>> {
    let matters = scene.records.matters()?.into_iter();
    let agreed = matters.filter(|matter| matter.kind != MatterKind::Point && matter.since <= scene.until());
    Ok(agreed.map(|matter| agreed_loop(scene, &matter)).collect())
}

/// What has left the brief still comes up at the first meeting after it was agreed, however far off that is.
pub(super) fn faded_since_last_meeting(scene: &Scene, person: &Person) -> Result<Vec<Loop>> {
    let sittings = scene.records.sittings()?;
    let last_met = sittings.iter().find(|sitting| is_same_person(&sitting.person, person)).map(|it| it.start);
    let mut faded = scene.open_among(loops(scene)?, &scene.snoozes()?, &[])?;
    faded.retain(|open| {
        last_day_of_promise(open.due, scene.moment.local(open.since).date()) < scene.moment.today()
            && last_met.is_none_or(|met| met <= open.since)
            && scene.covers(&open.label())
    });
    Ok(faded)
}

fn agreed_loop(scene: &Scene, matter: &Matter) -> Loop {
    let (kind, phrase, heaviest) = match matter.kind {
        MatterKind::Waiting => (LoopKind::Waiting, "waiting_for", HEAVIEST_WAITING),
        _ => (LoopKind::Promise, "promise", i64::MAX),
    };
    let phrases = scene.phrases;
    let what =
        phrases.say(phrase, &[("who", &name(&matter.person)), ("title", &shorten(&matter.text, LENGTH))]);
    let with_due =
        |due| phrases.say("with_due", &[("what", &what), ("when", &phrases.day(&scene.moment, due))]);
    Loop {
        id: matter.id,
        kind,
        title: matter.text.clone(),
        sources: matter.item.into_iter().collect(),
        line: matter.due.map_or_else(|| what.clone(), with_due),
        quote: None,
        due: matter.due,
        person: Some(matter.person.clone()),
        adjustment: None,
        witness: None,
        is_timeless: false,
        since: matter.since,
        weight: weight_of_promise(scene, matter.due).min(heaviest),
        is_pressing: false,
        connections: matter.label.connections().map(|name| name.as_str().into()).collect(),
        quoted: matter.label.clone(),
    }
}

impl Scene<'_> {
    /// Those that are neither raised, closed nor snoozed, oldest first.
    pub fn points(&self) -> Result<Vec<Matter>> {
        let mut points = self.open_matters()?;
        let snoozes = self.snoozes()?;
        points.retain(|point| {
            point.kind == MatterKind::Point
                && snoozes.iter().all(|snooze| snooze.id != point.id || snooze.until <= self.moment.now)
                && self.lets_through(&point.label)
        });
        Ok(points)
    }

    pub fn mention_of_matter(&self, matter: &Matter) -> Mention {
        if matter.kind != MatterKind::Point {
            return agreed_loop(self, matter).mention();
        }
        let label = Label::from_iter([&matter.label, &Label::OUTSIDE]);
        Mention::new(matter.id, "point", &shorten(&matter.text, 2 * LENGTH), label)
    }

    pub(super) fn open_matters(&self) -> Result<Vec<Matter>> {
        let (mut matters, closed) = (self.records.matters()?, self.records.closed_loops()?);
        matters.retain(|matter| matter.since <= self.until() && !closed.contains(&matter.id));
        Ok(matters)
    }
}
