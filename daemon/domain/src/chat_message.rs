//! A message between the owner and other people in a chat app.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::Person;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatMessage {
    pub place: ChatPlace,
    /// Unique in its chat. Keys sort as the messages were sent.
    pub key: String,
    pub room: Room,
    pub is_own: bool,
    /// What the owner is called there.
    pub own_name: String,
    /// It mentions the owner in person, not as one of a channel or group.
    pub calls_owner: bool,
    /// The others whom it mentions.
    pub mentioned: Vec<Person>,
    /// The other side has reacted to it with a yes, a no or a tick.
    pub is_acknowledged: bool,
    pub url: String,
}

impl ChatMessage {
    /// One person's lines that follow each other within this are one utterance.
    pub const BURST: SignedDuration = SignedDuration::from_mins(5);
    /// For how long after a mention what is said in the channel, outside its thread, bears on it.
    pub const AFTERMATH: SignedDuration = SignedDuration::from_hours(1);
    /// After so many days, a request in a chat is no longer open.
    pub const LIFETIME_DAYS: i64 = 14;

    /// The key of the thread that it is in, or would start.
    pub fn root(&self) -> &str {
        self.place.thread.as_deref().unwrap_or(&self.key)
    }

    /// Its sender, or for the owner's own direct message its recipient.
    pub fn other<'a>(&'a self, from: Option<&'a Person>) -> Option<&'a Person> {
        if let Room::Direct(other) = &self.room { Some(other) } else { from.filter(|_| !self.is_own) }
    }

    pub fn thread_place(&self) -> ChatPlace {
        ChatPlace { thread: Some(self.root().to_owned()), ..self.place.clone() }
    }

    /// In a channel, an answer goes into the thread.
    pub fn reply_place(&self) -> ChatPlace {
        if matches!(self.room, Room::Channel(_)) { self.thread_place() } else { self.place.clone() }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatPlace {
    pub workspace: String,
    pub chat: String,
    /// The key of the thread's first message, which itself lies outside it.
    pub thread: Option<String>,
}

impl ChatPlace {
    /// Of its messages' locations.
    pub fn folder(&self) -> String {
        self.thread.as_ref().map_or_else(|| self.chat.clone(), |thread| format!("{}/{thread}", self.chat))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Room {
    /// With this person alone.
    Direct(Person),
    /// With a few people, whose handles these are.
    Group(String),
    Channel(String),
}
