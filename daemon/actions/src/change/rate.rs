//! A thumb on a message of Matins's.

use std::collections::BTreeSet;

use matins_attention::Scene;
use matins_domain::{Details, Failure, Reaction, Result, kind};
use matins_store::Outgoing;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Confirmation;
use crate::gate::Cleared;
use crate::{Action, Effect};

/// It replaces an earlier thumb on the same message.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Rate {
    /// Without it, the last message that came unasked.
    pub id: Option<String>,
    /// `up`, `down` or `none`.
    pub thumb: String,
}

impl Action for Rate {
    const NAME: &str = "rate";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let reaction = match self.thumb.as_str() {
            "up" => Reaction::Up,
            "down" => Reaction::Down,
            "none" => Reaction::Withdrawn,
            other => return Err(Failure::rephrase(format_args!("\"{other}\" is not up, down or none"))),
        };
        let latest = || {
            scene
                .last_unprompted()?
                .map(|sent| sent.message.id)
                .ok_or_else(|| Failure::fix("nothing has been sent yet"))
        };
        let id = self.id.map_or_else(latest, |id| Ok(id.trim().to_lowercase()))?;
        let unknown = || Failure::fix(format_args!("no message has the id \"{id}\""));
        let rated = scene.records.track_message(&id)?.ok_or_else(unknown)?.outgoing;
        scene.records.keep_thumb(&id, reaction, only_sender(&scene, &rated)?.as_deref(), scene.moment.now)?;
        cleared.quotes(&rated.about.label);
        let what = scene.phrases.title(rated.message.text.lines().next().unwrap_or_default());
        Ok(cleared.confirm(id, scene.phrases.say(&format!("thumb_{}", self.thumb), &[("what", &what)]), None))
    }
}

/// Of a notice about several things, there is no telling which the thumb is for.
fn only_sender(scene: &Scene, Outgoing { message, about, .. }: &Outgoing) -> Result<Option<String>> {
    let mut senders = BTreeSet::new();
    for mention in about.mentions.iter().filter(|_| message.kind == kind::NOTICE) {
        // A notice about a chat names the loop.
        let item = crate::read::item_or_source(scene, mention.id).ok();
        let mail = item.filter(|item| matches!(item.details, Details::Mail(_) | Details::Message(_)));
        senders.insert(mail.and_then(|mail| mail.from).map(|from| from.address));
    }
    Ok(senders.pop_first().flatten().filter(|_| senders.is_empty()))
}
