//! The replies that the owner is going through. They are stored, so they outlast sleep and a restart.

use jiff::Timestamp;
use matins_attention::{Phrases, Scene};
use matins_domain::{Button, Id, Label, Result};
use matins_store::Payload;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reply::latest_beside;
use crate::App;

const STATE: &str = "catchup walk";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Walk {
    pub card: Option<Card>,
    /// The items whose turn is still to come.
    pub ahead: Vec<Id>,
    /// 0 for a reply on its own.
    pub total: usize,
    /// The key of the owner's message in answer to which the card was last shown, where and when.
    pub occasion: String,
    pub channel: Option<String>,
    pub shown_at: Timestamp,
    /// That message dealt with a card, so the same word twice would reach this one.
    pub follows_a_step: bool,
    /// That answer asked for the reply's text.
    pub asks_for_text: bool,
    /// The change that saved the draft in the account's Drafts folder as well.
    pub saved: Option<Id>,
}

/// One reply, as it is put before the owner.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Card {
    /// Its buttons name this, and every other draft has another.
    pub token: Id,
    /// What it answers.
    pub item: Id,
    /// The loop that it would close.
    pub open: Option<Id>,
    /// The newest item of the thread when it was made.
    pub latest: Id,
    pub line: String,
    /// What was asked.
    pub asked: String,
    pub draft: Option<Draft>,
    #[schemars(skip)]
    pub label: Label,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Draft {
    pub body: String,
    /// All that sending it would do.
    pub shown: String,
    #[schemars(with = "serde_json::Value")]
    pub call: Payload,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    AsShown,
    /// The thread has gone on. This is the item to answer now.
    Changed(Id),
    /// It was answered, closed or snoozed elsewhere.
    Settled,
}

impl Walk {
    pub fn load(scene: &Scene) -> Result<Self> {
        scene.records.routine_state(&scene.key(STATE))
    }

    pub fn keep(&self, scene: &Scene) -> Result<()> {
        scene.records.keep_routine_state(&scene.key(STATE), self)
    }

    /// What can be done with the card.
    pub fn buttons(&self, phrases: &Phrases) -> Vec<Button> {
        let Some(Card { token, open, draft, .. }) = &self.card else { return Vec::new() };
        let all = [
            ("send", format!("/send {token}"), draft.is_some() && !self.asks_for_text),
            ("edit", format!("/edit {token}"), !self.asks_for_text),
            ("snooze", format!("/later {token}"), open.is_some()),
            ("drop", format!("/drop {token}"), open.is_some()),
            ("skip", format!("/skip {token}"), self.total > 0),
            ("stop", "/stop".to_owned(), true),
        ];
        let button =
            |(verb, command, _)| Button { label: phrases.get(&format!("button_{verb}")).to_owned(), command };
        all.into_iter().filter(|(.., fits)| *fits).map(button).collect()
    }
}

impl Card {
    pub fn standing(&self, app: &App, scene: &Scene) -> Result<Standing> {
        let Some(item) = scene.index.item(self.item)? else { return Ok(Standing::Settled) };
        let open = app
            .loops(&scene.focused_on(self.item)?)?
            .into_iter()
            .find(|open| open.awaits_reply_to(self.item));
        let is_unchanged = latest_beside(scene, &item)?.id == self.latest;
        Ok(match open {
            None if self.open.is_some() => Standing::Settled,
            Some(open) if !is_unchanged || Some(open.id) != self.open => {
                Standing::Changed(open.sources.first().copied().unwrap_or(self.item))
            }
            None if !is_unchanged => Standing::Changed(self.item),
            _ => Standing::AsShown,
        })
    }
}
