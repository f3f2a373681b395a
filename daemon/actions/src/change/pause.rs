//! Keeping Matins quiet for a day, or for a while.

use jiff::Timestamp;
use jiff::civil::Date;
use matins_attention::{BuiltIn, Scene};
use matins_domain::{Failure, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::remind::ahead;
use super::{Confirmation, Inverse, find_routine};
use crate::gate::{Cleared, Proposal};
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
        let (name, routine, date) = self.resolve(cleared, &scene)?;
        scene.records.set_skipped(&routine, date, true)?;
        let text = scene.phrases.say("skipped", &[("name", &name), ("when", &scene.phrases.date(date))]);
        Ok(cleared.confirm(routine.clone(), text, Some(Inverse::Skip { routine, date })))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let (name, _, date) = self.resolve(cleared, &scene)?;
        Ok(Proposal::local(format!("Skip {} on {}", json!(name), scene.phrases.date(date))))
    }
}

impl Skip {
    /// The routine as it was named and as it is stored, and the day.
    fn resolve(&self, cleared: &Cleared, scene: &Scene) -> Result<(String, String, Date)> {
        let name = self.routine.trim().to_lowercase();
        let routine = match BuiltIn::named(&name) {
            Some(routine) => routine.name().to_owned(),
            None => find_routine(scene, &name)?.id.to_string(),
        };
        let moment = cleared.asked_at(scene);
        let when = matins_when::parse(&self.day, &moment)?;
        let date = moment.local(when.first).date();
        if when.repeat.is_some() || date < moment.today() {
            return Err(Failure::rephrase("name one day, today or later"));
        }
        Ok((name, routine, date))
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
        let until = pause_end(self.until.as_deref(), cleared, &scene)?;
        pause(cleared, Some(until), scene.pause_in_words(until))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let until =
            Some(pause_end(self.until.as_deref(), cleared, &scene)?).filter(|until| *until != Timestamp::MAX);
        let until = until.map(|until| scene.phrases.day_and_time(&scene.moment, until));
        Ok(Proposal::local(format!("Pause until {}", until.as_deref().unwrap_or("you resume"))))
    }
}

/// A pause without an end lasts until `Timestamp::MAX`.
pub(super) fn pause_end(typed: Option<&str>, cleared: &Cleared, scene: &Scene) -> Result<Timestamp> {
    match typed.filter(|until| !until.trim().is_empty()) {
        Some(until) => Ok(ahead(until, &cleared.asked_at(scene))?.first),
        None => Ok(Timestamp::MAX),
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

    fn propose(&mut self, _: &Cleared) -> Result<Proposal> {
        Ok(Proposal::local("End the pause".to_owned()))
    }
}

fn pause(cleared: &Cleared, until: Option<Timestamp>, text: String) -> Result<Confirmation> {
    let earlier = cleared.app.records.paused_until(cleared.app.clock.now())?;
    cleared.app.records.pause(until)?;
    Ok(cleared.confirm(Pause::NAME, text, Some(Inverse::Pause { earlier })))
}
