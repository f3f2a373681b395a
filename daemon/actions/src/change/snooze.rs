use jiff::Timestamp;
use matins_attention::{LoopKind, Scene};
use matins_domain::{Failure, Id, Result};
use matins_store::Reminder;
use matins_when::When;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::brief_lines::pass_over;
use super::done::{Target, Thing};
use super::remind::ahead;
use super::told::{self, Press};
use super::{BriefLine, Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::{Action, Effect};

/// Put off an open item or a reminder.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Snooze {
    /// Its id, not its number in a list
    pub id: String,
    /// "tomorrow", unless the owner says when
    #[serde(default = "tomorrow")]
    pub when: String,
}

fn tomorrow() -> String {
    "tomorrow".to_owned()
}

impl Action for Snooze {
    const NAME: &str = "snooze";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(mut self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        if let Some(unchanged) = told::follow(cleared, &scene, Press::Snooze, &mut self.id)? {
            return Ok(unchanged);
        }
        let (until, now) = (self.until(cleared, &scene)?, scene.moment.now);
        let Target { id, what, thing } = Target::find(cleared, &scene, &self.id)?;
        let (id, inverse) = match thing {
            Thing::Reminder(reminder) => put_off(&scene, reminder, until)?,
            Thing::Line(BriefLine::Occurrence(reminder, day)) => {
                let passed = pass_over(&scene, reminder.clone(), day)?;
                let (id, inverse) = put_off(&scene, reminder, until)?;
                (id, Inverse::All([inverse].into_iter().chain(passed).collect()))
            }
            Thing::Line(_) => (id, hide(&scene, id, until, now)?),
            Thing::Loop(open) => {
                // Mail is read back to `since` for as long as the snooze lasts, which only these need.
                let of_mail = open.filter(|open| matches!(open.kind, LoopKind::Reply | LoopKind::Waiting));
                (id, hide(&scene, id, until, of_mail.map_or(now, |open| open.since))?)
            }
        };
        let when = scene.phrases.day_and_time(&scene.moment, until);
        Ok(cleared.confirm(
            id,
            scene.phrases.say("snoozed", &[("when", &when), ("what", &what)]),
            Some(inverse),
        ))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let (until, target) = (self.until(cleared, &scene)?, Target::find(cleared, &scene, &self.id)?);
        *self = Self { id: target.id.to_string(), when: scene.moment.stamp(until) };
        let when = scene.phrases.day_and_time(&scene.moment, until);
        Ok(Proposal::local(format!("Snooze until {when}: {}", target.what)))
    }
}

fn put_off(scene: &Scene, reminder: Reminder, until: Timestamp) -> Result<(Id, Inverse)> {
    let id = reminder.id_when_snoozed();
    let (earlier, timing) = (scene.records.reminder(id)?, When { first: until, repeat: None }.into());
    scene.records.set_reminder(&Reminder { id, timing, has_ended: false, ..reminder }, scene.moment.now)?;
    Ok((id, Inverse::Reminder { id, earlier }))
}

fn hide(scene: &Scene, id: Id, until: Timestamp, since: Timestamp) -> Result<Inverse> {
    let earlier = scene.records.decision(id)?;
    let snooze = matins_store::Snooze { id, until, since, has_returned: false };
    scene.records.snooze_loop(&snooze, scene.moment.now).map(|()| Inverse::Decision { id, earlier })
}

impl Snooze {
    fn until(&self, cleared: &Cleared, scene: &Scene) -> Result<Timestamp> {
        match ahead(&self.when, &cleared.asked_at(scene))? {
            When { first, repeat: None } => Ok(first),
            _ => Err(Failure::rephrase("a snooze ends once, and cannot repeat")),
        }
    }
}
