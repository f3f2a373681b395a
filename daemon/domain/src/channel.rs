//! The port through which messages leave and the owner's words arrive.

use std::ops::Range;

use async_trait::async_trait;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Id, Result};

#[async_trait]
pub trait Channel: Send + Sync {
    /// One attempt; the outbox retries. `parts` holds the app's keys for the parts that have
    /// arrived: an attempt goes on after them, and adds its own even if it then fails.
    async fn send(&self, message: &Message, parts: &mut Vec<String>) -> Result<()>;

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

    /// What the owner types before a command's name.
    fn command_sign(&self) -> char;

    /// Refuses, with `Remedy::Rephrase`, what has more than `limit` bytes.
    async fn download(&self, attachment: &Attachment, limit: usize) -> Result<Vec<u8>>;
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    /// The same on every attempt.
    pub id: String,
    /// One of those in [`crate::kind`].
    pub kind: String,
    /// It quotes strangers: a channel must never read mentions into it, nor markup outside `markdown`.
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub buttons: Vec<Button>,
    /// The bytes of `text` that a model wrote.
    #[serde(skip)]
    pub markdown: Range<usize>,
    #[serde(skip)]
    pub files: Vec<File>,
    #[serde(skip)]
    pub cover: Cover,
}

/// Words in the owner's language, for a channel that is no chat.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Cover {
    /// Says what kind of message it is.
    pub title: String,
    /// Says where to read all of it.
    pub more: String,
}

/// How much a kind of channel is preferred where the owner has not chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rank {
    /// The owner can answer there, so it is the first to stand in for another.
    Chat,
    OneWay,
    /// One-way, and easily overlooked: it is the default only for want of any other.
    Aside,
}

impl Message {
    /// Its id follows from its occasion, so whatever made it can run again without repeating itself.
    pub fn new(kind: &str, occasion: &str, text: String) -> Self {
        let id = Id::of(&["message", kind, occasion]).to_string();
        Self { id, kind: kind.to_owned(), text, ..Self::default() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Button {
    pub label: String,
    /// A chat command of at most 64 bytes. Pressing the button is the same as typing it.
    pub command: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    /// A stranger may have chosen it.
    pub name: String,
    pub media_type: String,
    pub bytes: Vec<u8>,
}

impl File {
    /// For one that is sent or received. Telegram hands a bot none that is larger.
    pub const LARGEST: usize = 20_000_000;

    /// It follows from the content alone.
    pub fn id(&self) -> Id {
        Id::of(&[&self.bytes])
    }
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
    /// The part of that which the app marks as forwarded.
    pub forwarded: Vec<Forwarded>,
    /// The app's key for the message that it replies or reacts to.
    pub about_part: Option<String>,
    pub reaction: Option<Reaction>,
    pub attachments: Vec<Attachment>,
    /// It came with something that is no file, such as a sticker or a poll.
    pub has_media: bool,
    pub sent_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Forwarded {
    /// Empty if the app does not say. Authors choose their own names.
    pub author: String,
    pub text: String,
}

impl Forwarded {
    pub fn new(author: Option<&str>, text: &str) -> Self {
        Self { author: author.unwrap_or_default().trim().to_owned(), text: text.trim().to_owned() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reaction {
    Up,
    Down,
    Withdrawn,
}

/// A file that the app still holds.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attachment {
    /// What the channel needs to download it.
    pub handle: String,
    pub name: String,
    pub media_type: String,
    pub size: Option<u64>,
    /// The owner has just recorded it, so its words are theirs. A forwarded recording is a file like any other.
    pub is_own_voice: bool,
}
