//! Side conversations: beginning, forking, listing and exporting them.

use std::fmt;

use matins_domain::text::{fenced, one_line, without_images};
use matins_domain::{Failure, Id, Result, kind};
use matins_store::{Entry, Side};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::Confirmation;
use crate::gate::Cleared;
use crate::{Action, App, Effect};

/// The name of the conversation that all channels share.
pub const MAIN: &str = "main";
/// The name of whichever was last written in from a terminal.
pub const LAST: &str = "last";
const LAST_STATE: &str = "last conversation";
const MOST_LISTED: usize = 100;

pub fn name_of(side: Option<Id>) -> String {
    side.map_or_else(|| MAIN.to_owned(), String::from)
}

impl App {
    pub fn side_named(&self, name: Option<&str>) -> Result<Option<Id>> {
        let exists = |side: Option<Id>| side.map_or(Ok(false), |side| self.records.has_side(side));
        match name.unwrap_or(MAIN).trim() {
            MAIN => Ok(None),
            LAST => self
                .records
                .routine_state(LAST_STATE)
                .and_then(|side| Ok(if exists(side)? { side } else { None })),
            typed if exists(typed.parse().ok())? => typed.parse().map(Some),
            typed => {
                Err(Failure::rephrase(format_args!("there is no conversation \"{}\"", one_line(typed, 40)))
                    .with_fix("`matins conversations` lists them, and --new begins one."))
            }
        }
    }

    pub fn note_last_conversation(&self, side: Option<Id>) -> Result<()> {
        let is_known = self.records.routine_state::<Option<Id>>(LAST_STATE)? == side;
        if is_known { Ok(()) } else { self.records.keep_routine_state(LAST_STATE, &side) }
    }
}

/// Begins a side conversation. The answer's `name` is its id.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct BeginConversation {
    /// A conversation to fork. Without it, the new one is empty.
    pub from: Option<String>,
}

impl Action for BeginConversation {
    const NAME: &str = "conversation_begin";
    const EFFECT: Effect = Effect::OwnerOnly;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (app, id) = (cleared.app, Id::from_bits(fastrand::u64(..)));
        match &self.from {
            Some(from) => app.records.fork_conversation(app.side_named(Some(from))?, id, app.clock.now())?,
            None => app.records.start_afresh(Some(id), app.clock.now())?,
        }
        Ok(Confirmation {
            name: id.to_string(),
            text: format!("Began the side conversation {id}."),
            undo: None,
        })
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ListedConversation {
    pub id: Id,
    /// Of its last entry.
    pub time: String,
    /// How many of the owner's it has.
    pub messages: u32,
    pub title: String,
}

impl fmt::Display for ListedConversation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}  {}  {}", self.id, crate::read::minute(&self.time), self.title)
    }
}

/// The side conversations, the latest first.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Conversations {}

impl Action for Conversations {
    const NAME: &str = "conversations";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<ListedConversation>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let listed = |Side { id, last_at, messages, opening }| ListedConversation {
            time: scene.moment.stamp(last_at),
            title: if opening.is_empty() { "(empty)".to_owned() } else { one_line(&opening, 60) },
            id,
            messages,
        };
        Ok(scene.records.sides(MOST_LISTED)?.into_iter().map(listed).collect())
    }
}

/// All of a conversation, as Markdown.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ExportConversation {
    pub session: Option<String>,
}

impl Action for ExportConversation {
    const NAME: &str = "conversation_export";
    const EFFECT: Effect = Effect::Read;
    type Output = String;

    fn run(self, cleared: &Cleared) -> Result<String> {
        let (scene, side) = (cleared.app.scene()?, cleared.app.side_named(self.session.as_deref())?);
        let mut markdown = format!("# Conversation {}\n", name_of(side));
        for Entry { at, kind, text, .. } in scene.records.latest_entries(side, i32::MAX as usize)? {
            let (speaker, text) = match kind.as_str() {
                _ if text.is_empty() => continue,
                kind::OWNER | kind::COMMAND => ("You".to_owned(), text),
                kind::MODEL => ("Matins".to_owned(), without_images(&text)),
                kind::QUOTED => ("Passed on".to_owned(), fenced(&text)),
                kind => (format!("Matins ({kind})"), fenced(&text)),
            };
            markdown +=
                &format!("\n## {speaker}, {}\n\n{text}\n", scene.moment.local(at).strftime("%F %H:%M"));
        }
        Ok(markdown)
    }
}
