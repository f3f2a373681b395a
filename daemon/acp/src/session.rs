//! The editor's threads, and the conversation that each of them is.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    AvailableCommand, AvailableCommandsUpdate, ContentChunk, SessionId, SessionNotification, SessionUpdate,
};
use agent_client_protocol::{Client, Error};
use matins_actions::read::Conversation;
use matins_actions::sides::name_of;
use matins_dispatch::{Exec, Line};
use matins_domain::{Result, kind};
use tokio::sync::watch;

use crate::refusal;

pub struct Sessions {
    line: Arc<dyn Line>,
    manner: Exec,
    has_sides: bool,
    cancellations: Mutex<HashMap<SessionId, watch::Sender<()>>>,
}

pub struct Session {
    pub id: SessionId,
    pub line: Arc<dyn Line>,
    pub manner: Exec,
    pub editor: ConnectionTo<Client>,
    /// It changes with each cancellation from now on.
    pub cancelled: watch::Receiver<()>,
}

impl Sessions {
    pub fn new(line: Arc<dyn Line>, manner: Exec, has_sides: bool) -> Self {
        Self { line, manner, has_sides, cancellations: Mutex::default() }
    }

    /// An editor tells threads apart by their ids, so those of one conversation get a suffix.
    pub fn begin(&self, editor: ConnectionTo<Client>) -> Result<Session> {
        let (app, chosen) = (self.line.app(), self.manner.session.as_deref());
        let id = match self.has_sides {
            true => self.line.begin_conversation(None)?,
            false => format!("{}-{}", name_of(app.side_named(chosen)?), app.clock.now().as_microsecond()),
        };
        Ok(self.session(id.into(), editor))
    }

    pub fn find(&self, id: SessionId, editor: ConnectionTo<Client>) -> Result<Session, Error> {
        let session = self.session(id, editor);
        let known = self.line.app().side_named(session.manner.session.as_deref());
        known.map(|_| session).map_err(|failure| refusal(&failure))
    }

    fn session(&self, id: SessionId, editor: ConnectionTo<Client>) -> Session {
        Session {
            manner: Exec { session: id.0.split('-').next().map(str::to_owned), ..self.manner.clone() },
            cancelled: self.cancellations().entry(id.clone()).or_default().subscribe(),
            line: self.line.clone(),
            id,
            editor,
        }
    }

    pub fn cancel(&self, id: &SessionId) {
        if let Some(turns) = self.cancellations().get(id) {
            turns.send_replace(());
        }
    }

    fn cancellations(&self) -> MutexGuard<'_, HashMap<SessionId, watch::Sender<()>>> {
        self.cancellations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Session {
    pub fn update(&self, update: SessionUpdate) -> Result<(), Error> {
        self.editor.send_notification(SessionNotification::new(self.id.clone(), update))
    }

    pub fn write(&self, markdown: &str) -> Result<(), Error> {
        let harmless = matins_domain::text::without_images(markdown);
        self.update(SessionUpdate::AgentMessageChunk(ContentChunk::new(harmless.into())))
    }

    /// The daemon's own words, which quote strangers and are no Markdown.
    pub fn write_plain(&self, text: &str) -> Result<(), Error> {
        let escaped = |c: char| "\\`*_[]<>#|".contains(c).then_some('\\').into_iter().chain([c]);
        let text: String = text.chars().flat_map(escaped).collect();
        if text.is_empty() { Ok(()) } else { self.write(&format!("\n{}\n", text.replace('\n', "  \n"))) }
    }

    pub fn offer_commands(&self) -> Result<(), Error> {
        let named =
            |usage: &'static str| (usage.trim_start_matches('/').split(' ').next().unwrap_or(usage), usage);
        let mut commands: Vec<_> = matins_dispatch::commands().map(named).collect();
        commands.dedup_by_key(|(name, _)| *name);
        let commands = commands.into_iter().map(|(name, usage)| AvailableCommand::new(name, usage)).collect();
        self.update(SessionUpdate::AvailableCommandsUpdate(AvailableCommandsUpdate::new(commands)))
    }

    pub fn replay(&self) -> Result<(), Error> {
        let latest = Conversation { limit: None, session: self.manner.session.clone() };
        for entry in self.line.app().as_owner().perform(latest).map_err(|failure| refusal(&failure))?.entries
        {
            match entry.kind.as_str() {
                _ if entry.is_typed() => {
                    self.update(SessionUpdate::UserMessageChunk(ContentChunk::new(entry.text.into())))?
                }
                kind::MODEL => self.write(&entry.text)?,
                kind::SUMMARY | kind::QUOTED => {}
                _ => self.write_plain(&entry.text)?,
            }
        }
        self.offer_commands()
    }
}
