use matins_domain::{Id, Result, kind};
use matins_store::{Audited, Entry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, Effect, LiveTurn, Step};

const USUAL_ENTRIES: u32 = 40;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Dialogue {
    /// `main`, or the id of a side conversation.
    pub session: String,
    /// Oldest first.
    pub entries: Vec<Spoken>,
    pub has_earlier: bool,
    pub live: Option<LiveTurn>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Spoken {
    pub number: i64,
    pub time: String,
    pub kind: String,
    pub text: String,
    /// Matins sent it, and not in answer to a message.
    pub came_unasked: bool,
    /// The tools that were called for this answer.
    pub steps: Vec<Step>,
    /// The changes that it confirms, as far as they can still be undone, newest first.
    pub undo: Vec<Id>,
    /// The items and loops that it names.
    pub sources: Vec<Cited>,
}

impl Spoken {
    pub fn is_typed(&self) -> bool {
        [kind::OWNER, kind::COMMAND].contains(&self.kind.as_str())
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Cited {
    pub id: Id,
    pub line: String,
}

/// The latest entries of the conversation.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Conversation {
    pub limit: Option<u32>,
    /// The id of a side conversation.
    pub session: Option<String>,
}

impl Action for Conversation {
    const NAME: &str = "conversation";
    const EFFECT: Effect = Effect::Read;
    type Output = Dialogue;

    fn run(self, cleared: &Cleared) -> Result<Dialogue> {
        // First, so that a turn that ends just now is shown twice for a moment rather than not at all.
        let side = cleared.app.side_named(self.session.as_deref())?;
        let live = cleared.app.pulse.turn().filter(|_| side.is_none());
        let (scene, limit) = (cleared.app.scene()?, self.limit.unwrap_or(USUAL_ENTRIES) as usize);
        let mut stored = scene.records.latest_entries(side, limit + 1)?;
        let has_earlier = stored.drain(..stored.len().saturating_sub(limit)).count() > 0;
        let (mut entries, mut last_occasion) = (Vec::new(), None);
        for Entry { number, at, kind, text, about, .. } in stored {
            let mut calls =
                about.occasion.as_deref().map_or(Ok(Vec::new()), |key| scene.records.calls_for(key))?;
            let can_be_undone = |call: &&Audited| kind == kind::REPLY && call.can_be_undone();
            let undo = calls.iter().filter(can_be_undone).map(|call| call.id).collect();
            let is_first_part =
                std::mem::replace(&mut last_occasion, about.occasion.clone()) != about.occasion;
            calls.retain(|call| is_first_part && call.caller.starts_with("session"));
            let steps =
                calls.into_iter().rev().map(|call| Step { tool: call.action, arguments: call.arguments });
            let items = about
                .mentions
                .into_iter()
                .filter(|mention| !["reminder", "routine"].contains(&mention.kind.as_str()));
            let sources = items.map(|mention| Cited { id: mention.id, line: mention.line }).collect();
            let is_dialogue =
                [kind::OWNER, kind::COMMAND, kind::QUOTED, kind::APPROVAL, kind::SUMMARY].contains(&&*kind);
            entries.push(Spoken {
                came_unasked: !is_dialogue && about.occasion.is_none(),
                number,
                time: scene.moment.stamp(at),
                kind,
                text,
                steps: steps.collect(),
                undo,
                sources,
            });
        }
        Ok(Dialogue { session: crate::sides::name_of(side), entries, has_earlier, live })
    }
}
