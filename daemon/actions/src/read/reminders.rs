use matins_attention::Scene;
use matins_domain::{Id, Result};
use matins_store::Reminder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::Remind;
use crate::gate::Cleared;
use crate::{Action, Effect};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Upcoming {
    /// `None` for one that was only previewed.
    pub id: Option<Id>,
    pub due: String,
    pub text: String,
    /// `due`, and how it repeats, in words.
    pub when: String,
}

impl Upcoming {
    pub(crate) fn new(scene: &Scene, reminder: &Reminder) -> Self {
        Self {
            id: Some(reminder.id),
            due: scene.moment.stamp(reminder.timing.due(&scene.moment)),
            text: reminder.text.clone(),
            when: reminder.timing.in_words(&scene.moment),
        }
    }
}

/// List the reminders that are still to come.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Reminders {}

impl Action for Reminders {
    const NAME: &str = "reminders";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Upcoming>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        Ok(scene
            .records
            .reminders(&scene.moment)?
            .iter()
            .filter(|reminder| cleared.admits(&scene, reminder.mention()))
            .take(super::day::limit(cleared))
            .map(|reminder| Upcoming::new(&scene, reminder))
            .collect())
    }
}

/// What `remind` would set.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct PreviewReminder(pub Remind);

impl Action for PreviewReminder {
    const NAME: &str = "preview_reminder";
    const EFFECT: Effect = Effect::Read;
    type Output = Upcoming;

    fn run(self, cleared: &Cleared) -> Result<Upcoming> {
        let scene = cleared.app.scene()?;
        Ok(Upcoming { id: None, ..Upcoming::new(&scene, &self.0.resolve(cleared, &scene)?) })
    }
}
