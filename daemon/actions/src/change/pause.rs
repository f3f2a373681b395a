//! Keeping Matins quiet for a day, or for a while.

use jiff::Timestamp;
use matins_domain::{Failure, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::remind::ahead;
use super::{BUILT_IN_ROUTINES, Confirmation, Inverse, find_routine};
use crate::gate::Cleared;
use crate::{Action, Effect};

/// Leave out a routine on one day.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Skip {
    /// brief, check, evening, weekly, monthly, or one of the owner's own
    pub routine: String,
    /// In English, such as "tomorrow"
    pub day: String,
}

impl Action for Skip {
    const NAME: &str = "skip";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let name = self.routine.trim().to_lowercase();
        let routine = match name.as_str() {
            "brief" => "morning".to_owned(),
            name if BUILT_IN_ROUTINES.contains(&name) => name.to_owned(),
            name => find_routine(&scene, name)?.id.to_string(),
        };
        let moment = cleared.asked_at(&scene);
        let when = matins_when::parse(&self.day, &moment)?;
        let date = moment.local(when.first).date();
        if when.repeat.is_some() || date < moment.today() {
            return Err(Failure::rephrase("name one day, today or later"));
        }
        scene.records.set_skipped(&routine, date, true)?;
        let text = scene.phrases.say("skipped", &[("name", &name), ("when", &scene.phrases.date(date))]);
        Ok(cleared.confirm(routine.clone(), text, Some(Inverse::Skip { routine, date })))
    }
}

/// Stop all unasked messages except reminders.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Pause {
    /// In English, such as "Monday". Without it, until resumed
    pub until: Option<String>,
}

impl Action for Pause {
    const NAME: &str = "pause";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let until = match self.until.as_deref().filter(|until| !until.trim().is_empty()) {
            Some(until) => ahead(until, &cleared.asked_at(&scene))?.first,
            None => Timestamp::MAX,
        };
        pause(cleared, Some(until), scene.pause_in_words(until))
    }
}

/// End a pause.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Resume {}

impl Action for Resume {
    const NAME: &str = "resume";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        pause(cleared, None, cleared.app.scene()?.phrases.get("resumed").to_owned())
    }
}

fn pause(cleared: &Cleared, until: Option<Timestamp>, text: String) -> Result<Confirmation> {
    let earlier = cleared.app.records.paused_until(cleared.app.clock.now())?;
    cleared.app.records.pause(until)?;
    Ok(cleared.confirm(Pause::NAME, text, Some(Inverse::Pause { earlier })))
}
