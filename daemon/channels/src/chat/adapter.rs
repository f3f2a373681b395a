//! What is particular to one chat app. All else is written once, in [`super::Chat`].

use async_trait::async_trait;
use matins_domain::{Attachment, Button, File, Incoming, Reaction, Result};

use crate::text::Span;

/// It only ever writes to the owner's private chat. A key is whatever the app calls a message.
#[async_trait]
pub trait Adapter: Send + Sync {
    /// Without buttons, their commands are listed to be typed.
    const HAS_BUTTONS: bool;
    /// `!` where the app keeps `/` for commands of its own.
    const COMMAND_SIGN: char = '/';

    /// Whether one message holds this, as it would be written.
    fn fits(&self, spans: &[Span]) -> bool;

    /// With no link preview and no mention. Gives the message's key.
    async fn post(&self, part: &Part<'_>) -> Result<String>;

    /// `nonce` is as in a [`Part`].
    async fn upload(&self, nonce: &str, file: &File) -> Result<String>;

    /// What anyone has sent since `cursor`, with the terms of [`matins_domain::TwoWay::receive`].
    async fn listen(&self, cursor: Option<&str>) -> Result<Heard>;

    /// That a reply is coming, and if the app can, `draft`. It is renewed every few seconds.
    async fn show_typing(&self, id: &str, draft: &str) -> Result<()>;

    async fn download(&self, attachment: &Attachment, limit: usize) -> Result<Vec<u8>>;

    /// The owner's press is taken, so its buttons can go. It must not wait, and may fail.
    fn release(&self, _press: &str) {}
}

pub struct Part<'a> {
    /// At most 16 letters and digits, the same on every attempt, for an app that can drop repeats.
    pub nonce: String,
    /// That of its message.
    pub kind: &'a str,
    /// Among the message's parts, from 0.
    pub place: usize,
    pub spans: &'a [Span],
    pub buttons: &'a [Button],
}

#[derive(Default)]
pub struct Heard {
    pub events: Vec<Event>,
    pub cursor: Option<String>,
}

/// A message, a press or a reaction of a person's. Those of bots, and edits, are none.
#[derive(Debug, Default)]
pub struct Event {
    /// As the app has authenticated them.
    pub sender: String,
    pub sender_name: String,
    /// The chat's key, if nobody is in it but the sender and us.
    pub private_chat: Option<String>,
    pub incoming: Incoming,
    /// For a button: what [`Adapter::release`] needs.
    pub press: Option<String>,
    /// The thumb that is withdrawn, in an app where a message can have both.
    pub withdrawn: Option<Reaction>,
}
