//! "I'm off until Monday".

use jiff::Timestamp;
use jiff::civil::Date;
use matins_attention::Scene;
use matins_domain::{Failure, Moment, Purpose, Result, Sphere, shifted};
use matins_store::TimeOff;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::{Action, Effect};

/// The owner is off work, or on holiday: send nothing about work unasked. Personal things go on.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Off {
    /// The first day back, in English, such as "Monday". Without it, until they are back
    pub until: Option<String>,
}

impl Action for Off {
    const NAME: &str = "off";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let (names, (until, first_day_back)) = (work_sources(cleared, &scene)?, self.end(cleared, &scene)?);
        let earlier = scene.records.time_off()?;
        // What an earlier one has left is still to be told.
        let since =
            earlier.as_ref().filter(|off| !off.is_caught_up).map_or(scene.moment.now, |off| off.since);
        scene.records.set_time_off(Some(&TimeOff { since, until, first_day_back, is_caught_up: false }))?;
        let text =
            scene.phrases.say("off_set", &[("what", &scene.time_off_in_words(until)), ("names", &names)]);
        Ok(cleared.confirm(Self::NAME, text, Some(Inverse::TimeOff { earlier })))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let (names, (until, day)) = (work_sources(cleared, &scene)?, self.end(cleared, &scene)?);
        let instant = (until != Timestamp::MAX).then(|| scene.moment.stamp(until));
        self.until = day.map(|day| day.to_string()).or(instant);
        Ok(Proposal::local(format!("{}: nothing unasked about {names}", scene.time_off_in_words(until))))
    }
}

impl Off {
    /// With the day, if no time was named.
    fn end(&self, cleared: &Cleared, scene: &Scene) -> Result<(Timestamp, Option<Date>)> {
        let Some(typed) = self.until.as_deref().map(str::trim).filter(|typed| !typed.is_empty()) else {
            return Ok((Timestamp::MAX, None));
        };
        let phrase = if typed.eq_ignore_ascii_case("today") { "tomorrow" } else { typed };
        let moment = cleared.asked_at(scene);
        let (mut when, named) = matins_when::parse_named(phrase, &moment)?;
        if !named.time && moment.local(when.first).date() == moment.today() {
            // "Until Monday", said early on a Monday.
            let tonight = shifted(moment.day(1), -jiff::SignedDuration::from_secs(1));
            when = matins_when::parse(phrase, &Moment { now: tonight, ..moment.clone() })?;
        }
        let day = (!named.time).then(|| moment.local(when.first).date());
        let until = day.map_or(when.first, |day| moment.start_of(day));
        if when.repeat.is_some() || until <= scene.moment.now {
            return Err(Failure::rephrase(format_args!(
                "\"{typed}\" is not one day or time that lies ahead"
            ))
            .with_fix("Name your first day back, such as \"Monday\"."));
        }
        Ok((until, day))
    }
}

/// Their names, as a list in words.
fn work_sources(cleared: &Cleared, scene: &Scene) -> Result<String> {
    let sources =
        cleared.app.wiring.serving(&scene.config, Purpose::Source).map(|source| source.name.as_str());
    let is_work = |name: &&str| scene.config.connection(name).is_ok_and(|known| known.sphere == Sphere::Work);
    let (work, others): (Vec<_>, Vec<_>) = sources.partition(is_work);
    if work.is_empty() {
        let known = if others.is_empty() { "none".to_owned() } else { others.join(", ") };
        return Err(Failure::fix("no connection is marked as work, so there is nothing to silence").with_fix(format_args!(
            "Mark one with /sphere NAME work, or `matins sphere NAME work`. Connected are: {known}. /pause silences everything."
        )));
    }
    Ok(work.join(", "))
}

/// Gives the confirmation and the way back, if there was a time off to end.
pub(super) fn end_time_off(cleared: &Cleared) -> Result<Option<(String, Inverse)>> {
    let scene = cleared.app.scene()?;
    let Some(earlier) = scene.records.time_off()?.filter(|_| scene.off_until().is_some()) else {
        return Ok(None);
    };
    let ended = TimeOff { until: scene.moment.now, first_day_back: None, ..earlier.clone() };
    scene.records.set_time_off(Some(&ended))?;

    // The next brief may be a day away.
    let (scene, mut text) = (cleared.app.scene()?, scene.phrases.get("back").to_owned());
    if let Some(off) = scene.time_off_to_catch_up() {
        let (pile, about) = scene.piled_up(off)?;
        cleared.quotes(&about.label);
        text = format!("{text}\n{pile}");
        scene.note_as_caught_up(off)?;
    }
    Ok(Some((text, Inverse::TimeOff { earlier: Some(earlier) })))
}
