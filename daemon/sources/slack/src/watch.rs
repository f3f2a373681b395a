//! The conversations that are followed, and when each is to be read. Times are positions, as of a `ts`.

use matins_domain::{ChatMessage, ChatPlace, Room};
use matins_net::slack::ts;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::message::mentions;

pub const MINUTE: u64 = 60_000_000;
pub const DAY: u64 = 24 * 60 * MINUTE;
/// How far back a first sync goes, and for how long a silent conversation is followed.
pub const REACH: u64 = ChatMessage::LIFETIME_DAYS.unsigned_abs() * DAY;
const BURST: u64 = ChatMessage::BURST.as_secs().unsigned_abs() * MINUTE / 60;
const AFTERMATH: u64 = ChatMessage::AFTERMATH.as_secs().unsigned_abs() * MINUTE / 60;
const SOONEST_REVIEW: u64 = 2 * MINUTE;
const LATEST_REVIEW: u64 = 240 * MINUTE;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Part {
    /// All of a direct or group message but its threads.
    Whole,
    Thread(u64),
    /// The same of a channel, around a mention of the owner. Only they and `party` count there.
    Mention {
        at: u64,
        party: Vec<String>,
    },
}

impl Part {
    pub fn around(mention: &Value, at: u64) -> Self {
        let party = mentions(mention).chain(mention["user"].as_str()).map(str::to_owned).collect();
        Self::Mention { at, party }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub chat: String,
    pub room: Room,
    pub part: Part,
    /// Nothing this old is read.
    pub from: u64,
    /// The latest message that is known to be there.
    pub heard: u64,
    /// All up to here has been read.
    pub read: u64,
    pub read_at: u64,
    /// The latest message for the owner, and their own latest word.
    pub called: u64,
    pub answered: u64,
    pub pass: Option<Pass>,
}

/// A reading that is under way. A rate limit can spread it over several syncs.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    pub oldest: u64,
    /// How far the conversation is read once it ends.
    pub reaches: u64,
    pub cursor: Option<String>,
    pub seen: Vec<u64>,
}

impl Watch {
    /// Of a conversation in which everything `since` is news.
    pub fn new(chat: &str, room: Room, part: Part, since: u64, heard: u64) -> Self {
        let from = match part {
            Part::Whole => since,
            Part::Thread(_) => since.saturating_sub(DAY),
            Part::Mention { at, .. } => at.saturating_sub(BURST),
        };
        let chat = chat.to_owned();
        Self { chat, room, part, from, heard, read: 0, read_at: 0, called: 0, answered: 0, pass: None }
    }

    /// Of a thread that starts in this one.
    pub fn thread(&self, root: u64, heard: u64) -> Self {
        Self::new(&self.chat, self.room.clone(), Part::Thread(root), self.from, heard)
    }

    pub fn folder(&self) -> String {
        let thread = if let Part::Thread(root) = self.part { Some(ts(root)) } else { None };
        ChatPlace { chat: self.chat.clone(), thread, ..ChatPlace::default() }.folder()
    }

    pub fn until(&self) -> Option<u64> {
        if let Part::Mention { at, .. } = self.part { Some(at + AFTERMATH) } else { None }
    }

    /// Whether a message outside any thread is near enough to the mention.
    pub fn surrounds(&self, at: u64) -> bool {
        self.until().is_some_and(|until| self.from < at && at < until)
    }

    pub fn is_channel(&self) -> bool {
        matches!(self.room, Room::Channel(_))
    }

    pub fn awaits_owner(&self) -> bool {
        self.called > self.answered
    }

    pub fn has_news(&self) -> bool {
        self.heard > self.read
    }

    /// Search tells nothing of edits, deletions, reactions or others' replies in a channel, so a conversation is
    /// read again each time its silence has doubled: for a day, and beyond that while it awaits the owner.
    pub fn is_due(&self, now: u64) -> bool {
        let pause = self.read_at.saturating_sub(self.heard).clamp(SOONEST_REVIEW, LATEST_REVIEW);
        let is_live = self.awaits_owner() || self.read_at < self.heard + DAY;
        self.has_news() || self.pass.is_some() || (is_live && now >= self.read_at + pause)
    }

    pub fn next_pass(&self) -> Pass {
        let oldest = if self.has_news() { self.read } else { self.read.saturating_sub(DAY) };
        let fresh = || Pass { oldest: oldest.max(self.from), reaches: self.heard, ..Pass::default() };
        self.pass.clone().unwrap_or_else(fresh)
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Watches(pub Vec<Watch>);

impl Watches {
    /// Follows it, or notes the news in the one that is followed already.
    pub fn stir(&mut self, new: Watch) {
        let is_same = |known: &&mut Watch| match (&known.part, &new.part) {
            _ if known.chat != new.chat => false,
            (Part::Mention { at, .. }, Part::Mention { at: other, .. }) => at == other,
            (part, other) => part == other,
        };
        match self.0.iter_mut().find(is_same) {
            Some(known) => known.heard = known.heard.max(new.heard),
            None => self.0.push(new),
        }
    }

    /// The owner has written in a channel, which matters only where they were mentioned.
    pub fn hear_owner(&mut self, chat: &str, thread: Option<u64>, at: u64) {
        let mut threads = Vec::new();
        for watch in self.0.iter_mut().filter(|watch| watch.chat == chat) {
            match thread {
                Some(root) if watch.surrounds(root) => {
                    watch.answered = watch.answered.max(at);
                    threads.push(watch.thread(root, at));
                }
                Some(root) if watch.part == Part::Thread(root) => watch.heard = watch.heard.max(at),
                None if watch.surrounds(at) => watch.heard = watch.heard.max(at),
                _ => {}
            }
        }
        threads.into_iter().for_each(|thread| self.stir(thread));
    }

    pub fn forget_silent(&mut self, now: u64) {
        self.0.retain(|watch| watch.has_news() || now < watch.heard + REACH);
    }
}
