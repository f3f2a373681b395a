//! Follows the room with `/sync`, and remembers how far.

use std::time::Duration;

use matins_domain::{Result, SystemClock};
use reqwest::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use super::api::{Homeserver, v3};
use super::room::Room;
use crate::chat::within;
use matins_net::json::list;

const POLL: Duration = Duration::from_secs(50);
/// Beyond a poll's own wait.
const PATIENCE: Duration = Duration::from_secs(15);
/// The least that a fruitless poll lasts, for a server that does not wait.
const PAUSE: Duration = Duration::from_millis(500);
const PAGE: usize = 50;
const THUMBS_KEPT: usize = 20;

#[derive(Serialize, Deserialize)]
pub struct Cursor {
    /// Where its connection began. One that was left by an earlier connection does not count.
    start: String,
    pub since: String,
    /// The ids of the latest thumbs and of their messages, which a redaction does not name.
    thumbs: Vec<(String, String)>,
}

impl Cursor {
    pub fn read(stored: Option<&str>, start: &str) -> Self {
        let stored = stored.and_then(|stored| serde_json::from_str::<Self>(stored).ok());
        let first = || Self { start: start.into(), since: start.into(), thumbs: Vec::new() };
        stored.filter(|cursor| cursor.start == start).unwrap_or_else(first)
    }

    /// It takes the place of an earlier thumb on that message.
    pub fn note_thumb(&mut self, thumb: &str, message: &str) {
        self.thumbs.retain(|(_, earlier)| earlier != message);
        self.thumbs.insert(0, (thumb.into(), message.into()));
        self.thumbs.truncate(THUMBS_KEPT);
    }

    pub fn message_of(&self, thumb: &str) -> Option<String> {
        self.thumbs.iter().find(|(known, _)| known == thumb).map(|(_, message)| message.clone())
    }
}

pub struct News {
    /// In the room, oldest first.
    pub events: Vec<Value>,
    /// Its members or settings may have changed.
    pub is_altered: bool,
    /// Other direct chats to which the owner has invited the bot.
    pub owners_chats: Vec<String>,
    pub next: String,
}

/// The token for now.
pub async fn position(server: &Homeserver, earlier: Option<&str>) -> Result<String> {
    server.field(&sync(server, None, earlier, Duration::ZERO).await?, "next_batch")
}

/// Waits a while for something to happen.
pub async fn news(room: &Room, since: &str) -> Result<News> {
    let start = Instant::now();
    let answer = sync(&room.server, Some(&room.id), Some(since), POLL).await?;
    let (next, rooms) = (room.server.field(&answer, "next_batch")?, &answer["rooms"]);
    if next == since {
        sleep_until(start + PAUSE).await;
    }
    let timeline = &rooms["join"][&room.id]["timeline"];
    let gap_end = timeline["prev_batch"].as_str().filter(|_| timeline["limited"] == true);
    let mut events = match gap_end {
        Some(end) => between(room, since, end).await?,
        None => Vec::new(),
    };
    events.extend_from_slice(list(&timeline["events"]));
    let is_altered = gap_end.is_some()
        || rooms["leave"][&room.id].is_object()
        || events.iter().any(|event| event["state_key"].is_string());
    let is_owners = |invitation: &Value| {
        list(&invitation["invite_state"]["events"])
            .iter()
            .rfind(|event| event["type"] == "m.room.member" && event["state_key"] == *room.bot)
            .is_some_and(|event| {
                event["sender"] == json!(room.owner) && event["content"]["is_direct"] == true
            })
    };
    let invitations = rooms["invite"].as_object().into_iter().flatten();
    let owners_chats =
        invitations.filter(|(id, it)| **id != room.id && is_owners(it)).map(|(id, _)| id.clone());
    Ok(News { events, is_altered, owners_chats: owners_chats.collect(), next })
}

/// The room's last message, encrypted or not.
pub async fn last_message(room: &Room) -> Result<Value> {
    let filter = json!({ "types": ["m.room.message", "m.room.encrypted"] }).to_string();
    let query = [("dir", "b"), ("limit", "1"), ("filter", &filter)];
    Ok(room.server.get(&["rooms", &room.id, "messages"], &query).await?["chunk"][0].clone())
}

/// Only the one room's timeline, and invitations, which no filter leaves out.
async fn sync(server: &Homeserver, room: Option<&str>, since: Option<&str>, wait: Duration) -> Result<Value> {
    let none = json!({ "not_types": ["*"] });
    let timeline = room.map_or(none.clone(), |room| json!({ "rooms": [room], "limit": PAGE }));
    let filter = json!({
        "presence": none, "account_data": none,
        "room": { "timeline": timeline, "state": none, "ephemeral": none, "account_data": none },
    });
    let (filter, timeout) = (filter.to_string(), wait.as_millis().to_string());
    let mut query = vec![("filter", &*filter), ("timeout", &timeout), ("set_presence", "offline")];
    query.extend(since.map(|since| ("since", since)));
    let request = server.request(Method::GET, &v3(&["sync"]), &query).timeout(POLL + PATIENCE);
    let (status, answer) = within(POLL + PATIENCE, &SystemClock, server.exchange(request)).await?;
    // A homeserver that was moved or restored may not know its earlier tokens.
    answer.map_err(|failure| match status == StatusCode::BAD_REQUEST && since.is_some() {
        true => failure.with_fix("If it lasts, run `matins reconnect` with this connection's name."),
        false => failure,
    })
}

/// What a sync left out because there was too much.
async fn between(room: &Room, start: &str, end: &str) -> Result<Vec<Value>> {
    let (filter, limit) = (json!({ "not_senders": [room.bot] }).to_string(), PAGE.to_string());
    let (mut events, mut from) = (Vec::new(), start.to_owned());
    loop {
        let query = [("dir", "f"), ("from", &from), ("to", end), ("limit", &limit), ("filter", &filter)];
        let page = room.server.get(&["rooms", &room.id, "messages"], &query).await?;
        events.extend_from_slice(list(&page["chunk"]));
        match page["end"].as_str().filter(|next| *next != from) {
            Some(next) => from = next.to_owned(),
            None => return Ok(events),
        }
    }
}
