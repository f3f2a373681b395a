//! Pausing one routine, while the others go on.

use jiff::Timestamp;
use matins_attention::{BuiltIn, Scene};
use matins_domain::{Failure, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pause::pause_end;
use super::{Confirmation, Inverse, find_routine};
use crate::gate::Cleared;
use crate::{Action, Effect};

/// Leaves out a routine until it is resumed. What falls into the pause is not made up for.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PauseRoutine {
    pub routine: String,
    pub until: Option<String>,
}

impl Action for PauseRoutine {
    const NAME: &str = "routine_pause";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let (name, routine) = find(&scene, &self.routine)?;
        let until = pause_end(self.until.as_deref(), cleared, &scene)?;
        let text = if until == Timestamp::MAX {
            scene.phrases.say("routine_paused", &[("name", &name)])
        } else {
            let when = scene.phrases.day_and_time(&scene.moment, until);
            scene.phrases.say("routine_paused_until", &[("name", &name), ("when", &when)])
        };
        end_pause_at(cleared, routine, until, text)
    }
}

/// Ends the pause of one routine.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ResumeRoutine {
    pub routine: String,
}

impl Action for ResumeRoutine {
    const NAME: &str = "routine_resume";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let ((name, routine), now) = (find(&scene, &self.routine)?, scene.moment.now);
        if scene.records.routine_pause(&routine)?.is_none_or(|until| until <= now) {
            return Err(Failure::rephrase(format_args!("the routine \"{name}\" is not paused")));
        }
        end_pause_at(cleared, routine, now, scene.phrases.say("routine_resumed", &[("name", &name)]))
    }
}

/// Its name, and what it is stored under.
fn find(scene: &Scene, typed: &str) -> Result<(String, String)> {
    let name = typed.trim().to_lowercase();
    if let Some(built_in) = BuiltIn::named(&name) {
        return Ok((name, built_in.name().to_owned()));
    }
    let own = find_routine(scene, &name)?;
    if own.timing.repeat.is_none() {
        return Err(Failure::rephrase("what happens only once cannot be paused")
            .with_fix("Set it for another time, or remove it."));
    }
    Ok((own.mention().line, own.id.to_string()))
}

fn end_pause_at(cleared: &Cleared, routine: String, until: Timestamp, text: String) -> Result<Confirmation> {
    let earlier = cleared.app.records.routine_pause(&routine)?;
    cleared.app.records.pause_routine(&routine, Some(until))?;
    Ok(cleared.confirm(routine.clone(), text, Some(Inverse::RoutinePause { routine, earlier })))
}
