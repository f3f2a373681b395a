use jiff::SignedDuration;
use matins_attention::Scene;
use matins_domain::text::one_line;
use matins_domain::{Clock, Failure, Moment, Result, SystemClock};
use matins_store::Reminder;
use matins_when::When;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Inverse;
use crate::gate::{Cleared, Proposal};
use crate::read::Upcoming;
use crate::{Action, Effect, Mandate};

const LONGEST_TEXT: usize = 2000;
/// "At 17:00", typed at 17:00:20, means now.
const GRACE: SignedDuration = SignedDuration::from_mins(1);

/// Remind the owner of something at a later time. Its text is sent word for word.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Remind {
    /// The owner's phrase in English, not worked out: "in 20 minutes", "every Friday at 5pm"
    pub when: String,
    pub text: String,
}

impl Action for Remind {
    const NAME: &str = "remind";
    const EFFECT: Effect = Effect::Standing;
    type Output = Upcoming;

    fn run(self, cleared: &Cleared) -> Result<Upcoming> {
        let scene = cleared.app.scene()?;
        let reminder = self.resolve(cleared, &scene)?;
        scene.records.set_reminder(&reminder, scene.moment.now)?;
        let set = Upcoming::new(&scene, &reminder);
        let text =
            scene.phrases.say("reminder_set", &[("when", &set.when), ("text", &one_line(&set.text, 200))]);
        cleared.names(reminder.mention());
        cleared.confirm(reminder.id, text, Some(Inverse::Reminder { id: reminder.id, earlier: None }));
        Ok(set)
    }

    /// Only one that repeats stands. Whether it does depends on the words alone.
    fn effect(&self, _: &Mandate) -> Effect {
        let any_moment = Moment { now: SystemClock.now(), zone: jiff::tz::TimeZone::UTC };
        let repeats = matins_when::parse(&self.when, &any_moment).is_ok_and(|when| when.repeat.is_some());
        if repeats { Self::EFFECT } else { Effect::Note }
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let when = self.resolve(cleared, &scene)?.timing.in_words(&scene.moment);
        Ok(Proposal::local(format!("Remind you {when}: {}", json!(self.text))))
    }
}

impl Remind {
    pub(crate) fn resolve(&self, cleared: &Cleared, scene: &Scene) -> Result<Reminder> {
        check_length("a reminder", &self.text)?;
        let timing = ahead(&self.when, &cleared.asked_at(scene))?.into();
        Ok(Reminder {
            id: cleared.id(),
            text: self.text.clone(),
            label: cleared.origin_of(scene, &self.text),
            timing,
            has_ended: false,
        })
    }
}

pub(crate) fn check_length(what: &str, text: &str) -> Result<()> {
    let fits = !text.trim().is_empty() && text.chars().count() <= LONGEST_TEXT;
    fits.then_some(()).ok_or_else(|| {
        Failure::rephrase(format_args!("{what} needs a text, of at most {LONGEST_TEXT} characters"))
    })
}

/// Resolves a phrase that must not lie in the past.
pub(super) fn ahead(phrase: &str, moment: &Moment) -> Result<When> {
    let when = matins_when::parse(phrase, moment)?;
    if moment.now.duration_since(when.first) > GRACE {
        return Err(Failure::rephrase(format_args!(
            "\"{phrase}\" is {}, which has passed",
            moment.stamp(when.first)
        ))
        .with_fix("Name a later time."));
    }
    Ok(when)
}
