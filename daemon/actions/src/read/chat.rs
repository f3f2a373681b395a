//! What surrounds a message from a chat app, without which its few words mean little.

use matins_attention::Scene;
use matins_domain::text::head;
use matins_domain::{Id, Person, Result};
use matins_store::Stored;
use schemars::JsonSchema;
use serde::Serialize;

use crate::gate::Cleared;

/// On either side of the message.
const LINES_FOR_A_MODEL: usize = 6;
const LONGEST_LINE: usize = 600;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Chat {
    pub url: String,
    /// A reply goes into a thread.
    pub is_threaded: bool,
    #[serde(skip)]
    pub other: Option<Person>,
    /// Oldest first, and itself among them.
    pub lines: Vec<ChatLine>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChatLine {
    pub id: Id,
    pub from: String,
    pub time: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_own: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_in_thread: bool,
    /// Only its start, if it is long and not the one that was asked for.
    pub text: String,
}

impl Cleared<'_> {
    pub(super) fn chat_around(&self, scene: &Scene, item: &Stored) -> Result<Option<Chat>> {
        let Some(message) = item.details.message() else { return Ok(None) };
        let around = scene.index.conversation_around(item, scene.until())?;
        let place = around.iter().position(|other| other.id == item.id).unwrap_or(0);
        let is_for_model = self.mandate().is_some();
        let mut lines = Vec::new();
        for (at, other) in around.iter().enumerate() {
            let Some(said) = other.details.message() else { continue };
            if (is_for_model && at.abs_diff(place) > LINES_FOR_A_MODEL)
                || !self.shows(scene, &other.mention().label)
            {
                continue;
            }
            let text = self.prepare(scene, other, scene.index.text(other)?);
            let is_cut = text.len() > LONGEST_LINE && (is_for_model || at != place);
            lines.push(ChatLine {
                id: other.id,
                from: other.from.as_ref().map_or("", Person::label).to_owned(),
                time: scene.moment.stamp(other.time),
                is_own: said.is_own,
                is_in_thread: said.place.thread.is_some(),
                text: if is_cut { format!("{}…", head(&text, LONGEST_LINE)) } else { text },
            });
        }
        let other = message.other(item.from.as_ref()).cloned();
        let is_threaded = message.reply_place().thread.is_some();
        Ok(Some(Chat { url: message.url.clone(), is_threaded, other, lines }))
    }
}
