//! Lists the stale loops, and closes them together.

use matins_attention::{Loop, Scene};
use matins_domain::{Failure, Id, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::{Action, Effect};

const MOST_NAMED: usize = 12;

/// The open loops on which nothing has happened for ten days, the oldest first.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Stale {}

impl Action for Stale {
    const NAME: &str = "stale";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Loop>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let mut stale = stale(cleared, &scene)?;
        stale.retain(|open| cleared.admits(&scene, open.mention()));
        Ok(stale)
    }
}

fn stale(cleared: &Cleared, scene: &Scene) -> Result<Vec<Loop>> {
    Ok(scene.stale(&cleared.app.loops(scene)?)?.into_iter().cloned().collect())
}

/// Close together the open items on which nothing has happened for ten days.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct CloseStale {
    /// Without it, all of them
    pub ids: Option<Vec<String>>,
    /// The ids of those to keep
    #[serde(default)]
    pub except: Vec<String>,
}

impl Action for CloseStale {
    const NAME: &str = "stale_close";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let scene = cleared.app.scene()?;
        let chosen = self.choose(cleared, &scene)?;
        if chosen.is_empty() {
            let text = scene.phrases.get("stale_unchanged").to_owned();
            return Ok(Confirmation { name: Stale::NAME.to_owned(), text, undo: None });
        }
        let ids: Vec<Id> = chosen.iter().map(|open| open.id).collect();
        let earlier =
            ids.iter().map(|id| Ok(Inverse::Decision { id: *id, earlier: scene.records.decision(*id)? }));
        let inverse = Inverse::All(earlier.collect::<Result<_>>()?);
        scene.records.drop_loops(&ids, scene.moment.now)?;
        let text = listed(&scene, scene.phrases.count("stale_closed", ids.len()), &chosen);
        Ok(cleared.confirm(Stale::NAME, text, Some(inverse)))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let mut chosen = self.choose(cleared, &scene)?;
        // No more than the owner is shown.
        chosen.truncate(MOST_NAMED);
        *self = Self { ids: Some(chosen.iter().map(|open| open.id.into()).collect()), except: Vec::new() };
        match chosen.is_empty() {
            true => Err(Failure::rephrase("no such item is open and stale")),
            false => Ok(Proposal::local(listed(&scene, "Close as stale:".to_owned(), &chosen))),
        }
    }
}

impl CloseStale {
    /// One that has moved since it was listed is no longer stale, and stays.
    fn choose(&self, cleared: &Cleared, scene: &Scene) -> Result<Vec<Loop>> {
        let mut stale = stale(cleared, scene)?;
        for kept in parsed(&self.except)? {
            let is_meant = |open: &Loop| open.id == kept || open.sources.contains(&kept);
            // After a slip of the finger, the very one that was to stay would be closed.
            if stale.extract_if(.., |open| is_meant(open)).count() == 0 {
                return Err(Failure::rephrase(format_args!(
                    "{kept} is not among the stale loops, so none was closed"
                )));
            }
        }
        if let Some(typed) = &self.ids {
            let mut ids = parsed(typed)?;
            // A button names the message that offered them.
            if let ([message], None) = (&ids[..], cleared.mandate())
                && let Some(offer) = scene.records.track_message(&message.to_string())?
            {
                ids = offer.outgoing.about.mentions.iter().map(|mention| mention.id).collect();
            }
            stale.retain(|open| ids.contains(&open.id));
        }
        stale.iter().for_each(|open| cleared.quotes(&open.label()));
        Ok(stale)
    }
}

/// A form sends an empty entry, so that a list with no box ticked is still a list.
fn parsed(typed: &[String]) -> Result<Vec<Id>> {
    typed.iter().filter(|id| !id.is_empty()).map(|id| id.parse()).collect()
}

fn listed(scene: &Scene, heading: String, loops: &[Loop]) -> String {
    let lines = loops.iter().take(MOST_NAMED).map(|open| format!("• {}", open.line));
    let more =
        (loops.len() > MOST_NAMED).then(|| scene.phrases.count("review_more", loops.len() - MOST_NAMED));
    [heading].into_iter().chain(lines).chain(more).collect::<Vec<_>>().join("\n")
}
