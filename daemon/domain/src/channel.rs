//! The port through which messages leave and the owner's words arrive.

use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Id, Result};

#[async_trait]
pub trait Channel: Send + Sync {
    /// One attempt; the outbox retries.
    async fn send(&self, message: &Message) -> Result<()>;

    /// `None` for a channel that only delivers.
    fn two_way(&self) -> Option<&dyn TwoWay> {
        None
    }
}

#[async_trait]
pub trait TwoWay: Send + Sync {
    /// Waits a while for what the owner sends after `cursor`; nobody else is heard or answered.
    /// Passing a cursor acknowledges all that came before it. The future may be dropped anywhere.
    async fn receive(&self, cursor: Option<&str>) -> Result<Received>;

    /// Shows a reply that is still being written, or with no text only that one is coming. What it
    /// shows is fleeting: the finished reply is sent as a message with the same id.
    async fn preview(&self, id: &str, text: &str) -> Result<()>;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    /// The same on every attempt.
    pub id: String,
    /// One of those in [`crate::kind`].
    pub kind: String,
    /// Plain text that quotes strangers: a channel must never read markup or mentions into it.
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub buttons: Vec<Button>,
}

impl Message {
    /// Its id follows from its occasion, so whatever made it can run again without repeating itself.
    pub fn new(kind: &str, occasion: &str, text: String) -> Self {
        let id = Id::of(&["message", kind, occasion]).to_string();
        Self { id, kind: kind.to_owned(), text, buttons: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Button {
    pub label: String,
    /// A chat command of at most 64 bytes. Pressing the button is the same as typing it.
    pub command: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Received {
    pub incoming: Vec<Incoming>,
    /// To pass next time, once `incoming` is stored.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Incoming {
    /// The same if the app hands this message over again, and never that of another.
    pub key: String,
    /// What the owner typed or pressed. Only this has their authority.
    pub text: String,
    /// Other people's text that came with it: a forwarded message, a quotation, the message replied to.
    pub quoted: Option<String>,
    /// It came with something that cannot be read, such as a photo or a voice message.
    pub has_media: bool,
    pub sent_at: Option<Timestamp>,
}
