//! The owner's room with the bot.

use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use matins_domain::{Attachment, Explain, Failure, File, Id, Incoming, Result, kind};
use matins_net::http;
use reqwest::Method;
use reqwest::header::CONTENT_TYPE;
use serde_json::{Value, json};

use super::room::{Room, Standing};
use super::sync::{self, Cursor};
use super::{event, text};
use crate::chat::{Adapter, Event, Heard, Part};
use crate::text::Span;

/// An event has at most 65,536 bytes, with what the servers add.
const LIMIT_BYTES: usize = 32 << 10;
const TYPING_MILLISECONDS: u32 = 8000;
const UNREADABLE: &str = "Matins does not support encryption, and cannot read that message.";
const ONE_ROOM: &str = "Matins does not support encrypted rooms, and talks only in the room named Matins.";

pub struct Matrix {
    pub room: Room,
    /// The sync token to begin with.
    start: String,
    /// The listener has looked at the room, and seen no change since.
    is_vetted: AtomicBool,
}

impl Matrix {
    pub fn new(room: Room, start: &str) -> Self {
        Self { room, start: start.to_owned(), is_vetted: AtomicBool::new(false) }
    }

    /// Fails for as long as the room is unfit. The cursor then stays, so nothing is lost.
    async fn vet(&self) -> Result<()> {
        if self.room.owner.is_none() || self.is_vetted.load(Ordering::Relaxed) {
            return Ok(());
        }
        let standing = self.room.standing().await?;
        if standing == Standing::Encrypted {
            // Once answered it is no longer the last, so this needs no memory.
            let last = sync::last_message(&self.room).await?;
            if last["sender"] == json!(self.room.owner) {
                let fix = format!(
                    "This room is encrypted for good: run `{}` for a new one.",
                    self.room.server.renewal
                );
                self.explain(&last["event_id"].to_string(), &format!("{UNREADABLE} {fix}")).await?;
            }
        }
        if standing != Standing::Invited {
            self.room.accept(&standing)?;
        }
        self.is_vetted.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Says something that is not private, once for each occasion.
    async fn explain(&self, occasion: &str, words: &str) -> Result<()> {
        let transaction = Id::of(&["explanation", occasion]).to_string();
        self.room.send(&transaction, &text::message(&[Span::plain(words)])).await.map(drop)
    }

    /// A reply no longer brings along what it replies to.
    async fn with_antecedent(&self, incoming: Incoming) -> Result<Incoming> {
        let Some(id) = incoming.about_part.as_deref().filter(|_| incoming.reaction.is_none()) else {
            return Ok(incoming);
        };
        let antecedent =
            self.room.server.find(&["rooms", &self.room.id, "event", id]).await?.unwrap_or_default();
        let quoted =
            format!("{}\n\n{}", event::body(&antecedent["content"]), incoming.quoted.unwrap_or_default());
        Ok(Incoming { quoted: Some(quoted), ..incoming })
    }

    async fn set_typing(&self, body: Value) -> Result<()> {
        self.room.put(&["typing", &self.room.bot], &body).await.map(drop)
    }
}

#[async_trait]
impl Adapter for Matrix {
    const HAS_BUTTONS: bool = false;
    const COMMAND_SIGN: char = '!';

    fn fits(&self, spans: &[Span]) -> bool {
        text::message(spans).to_string().len() <= LIMIT_BYTES
    }

    async fn post(&self, part: &Part<'_>) -> Result<String> {
        self.room.ensure_private().await?;
        let key = self.room.send(&part.nonce, &text::message(part.spans)).await?;
        if part.kind == kind::REPLY && part.place == 0 {
            // A message does not end it, though it lapses by itself.
            let _ = self.set_typing(json!({ "typing": false })).await;
        }
        Ok(key)
    }

    /// The name goes only into the room: anyone on the server who has the address can fetch the file.
    async fn upload(&self, nonce: &str, file: &File) -> Result<String> {
        self.room.ensure_private().await?;
        let server = &self.room.server;
        let upload = server.request(Method::POST, &["media", "v3", "upload"], &[]);
        let stored =
            server.answer(upload.header(CONTENT_TYPE, &file.media_type).body(file.bytes.clone())).await?;
        self.room.send(nonce, &text::file(file, &server.field(&stored, "content_uri")?)).await
    }

    async fn listen(&self, cursor: Option<&str>) -> Result<Heard> {
        let mut cursor = Cursor::read(cursor, &self.start);
        self.vet().await?;
        let news = sync::news(&self.room, &cursor.since).await?;
        self.is_vetted.fetch_and(!news.is_altered, Ordering::Relaxed);
        self.vet().await?;
        for id in news.owners_chats {
            self.explain(&id, ONE_ROOM).await?;
            Room { id, ..self.room.clone() }.leave(ONE_ROOM).await;
        }
        let mut events = Vec::new();
        for raw in &news.events {
            let Some(sender) = raw["sender"].as_str().filter(|sender| *sender != self.room.bot) else {
                continue;
            };
            if self.room.owner.as_ref().is_some_and(|owner| owner != sender) {
                continue;
            } else if raw["type"] == "m.room.encrypted" {
                self.explain(&raw["event_id"].to_string(), UNREADABLE).await?;
            } else if let Some(incoming) = event::read(raw, &self.room.bot, &mut cursor) {
                let (incoming, private_chat) =
                    (self.with_antecedent(incoming).await?, Some(self.room.id.clone()));
                events.push(Event { sender: sender.to_owned(), private_chat, incoming, ..Event::default() });
            }
        }
        cursor.since = news.next;
        Ok(Heard { events, cursor: Some(serde_json::to_string(&cursor).or_fix("cannot keep the cursor")?) })
    }

    async fn show_typing(&self, _: &str, _: &str) -> Result<()> {
        self.set_typing(json!({ "typing": true, "timeout": TYPING_MILLISECONDS })).await
    }

    /// Always from our own homeserver. It may redirect to a store, and reqwest then drops the token.
    async fn download(&self, attachment: &Attachment, limit: usize) -> Result<Vec<u8>> {
        let place = attachment.handle.strip_prefix("mxc://").and_then(|place| place.split_once('/'));
        let (origin, id) = place.ok_or_else(|| Failure::rephrase("the file is not on a Matrix server"))?;
        let url = self.room.server.address(&["client", "v1", "media", "download", origin, id], &[]);
        http::download(self.room.server.signed(http::client()?.get(url)), limit).await
    }
}
