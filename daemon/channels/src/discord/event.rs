//! Finds the owner's own words in what Discord reports.

use matins_domain::{Attachment, Forwarded, Incoming};
use matins_net::json::{list, text};
use serde_json::{Value, json};

use crate::chat::{Event, reaction, split_quotations};
use crate::live::Entry;

/// DEFAULT and REPLY. The others are pins, calls and the like.
const SPOKEN_TYPES: [u64; 2] = [0, 19];
const FORWARD: u64 = 1;
const IS_VOICE_MESSAGE: u64 = 1 << 13;
const MESSAGE_COMPONENT: u64 = 3;

/// Ids are snowflakes, which grow with time.
pub fn position(id: &Value) -> Option<u64> {
    id.as_str()?.parse().ok()
}

/// `dispatch` names this event of the gateway's, for a reaction, which has no id.
pub fn read(kind: &str, data: &Value, dispatch: &str) -> Option<Entry> {
    let thumb = |reaction| {
        let about_part = Some(text(&data["message_id"]).to_owned());
        let incoming =
            Incoming { key: dispatch.into(), reaction: Some(reaction), about_part, ..Incoming::default() };
        entry(data, &json!({ "id": data["user_id"] }), incoming)
    };
    match kind {
        "MESSAGE_CREATE" => Some(message(data)),
        "MESSAGE_REACTION_ADD" => reaction(text(&data["emoji"]["name"])).map(thumb),
        "MESSAGE_REACTION_REMOVE" => reaction(text(&data["emoji"]["name"])).map(thumb).map(Entry::taken_back),
        "INTERACTION_CREATE" if data["type"] == MESSAGE_COMPONENT => press(data),
        _ => None,
    }
}

pub fn message(message: &Value) -> Entry {
    let (id, reference) = (text(&message["id"]), &message["message_reference"]);
    let (own, mut quotes) = split_quotations(text(&message["content"]));
    quotes
        .splice(..0, [&message["referenced_message"]].into_iter().chain(forwarded(message)).flat_map(words));
    // A forward has the recording's flag within its snapshot, if at all.
    let is_own_voice =
        message["flags"].as_u64().unwrap_or(0) & IS_VOICE_MESSAGE != 0 && reference["type"] != FORWARD;
    let attachment = |file: &Value| Attachment {
        handle: format!("{id} {}", text(&file["id"])),
        name: name(file),
        media_type: file["content_type"].as_str().unwrap_or("application/octet-stream").to_owned(),
        size: file["size"].as_u64(),
        is_own_voice,
    };
    let incoming = Incoming {
        key: id.to_owned(),
        text: own,
        quoted: Some(quotes.join("\n")),
        // A snapshot leaves out its author.
        forwarded: forwarded(message)
            .map(|snapshot| Forwarded::new(None, &words(snapshot).collect::<Vec<_>>().join("\n")))
            .collect(),
        about_part: reference["message_id"].as_str().filter(|_| reference["type"] != FORWARD).map(Into::into),
        attachments: files(message).map(attachment).collect(),
        has_media: !list(&message["sticker_items"]).is_empty() || message["poll"].is_object(),
        sent_at: text(&message["timestamp"]).parse().ok(),
        reaction: None,
    };
    let is_spoken =
        SPOKEN_TYPES.iter().any(|kind| message["type"] == *kind) && message["webhook_id"].is_null();
    let entry = entry(message, &message["author"], incoming);
    Entry { position: position(&message["id"]), event: entry.event.filter(|_| is_spoken), ..entry }
}

/// Its own, and those of what it forwards.
pub fn files(message: &Value) -> impl Iterator<Item = &Value> {
    [message].into_iter().chain(forwarded(message)).flat_map(|message| list(&message["attachments"]))
}

fn forwarded(message: &Value) -> impl Iterator<Item = &Value> {
    list(&message["message_snapshots"]).iter().map(|snapshot| &snapshot["message"])
}

/// A bot's message often has its words in embeds.
fn words(message: &Value) -> impl Iterator<Item = String> {
    let embedded = list(&message["embeds"]).iter().flat_map(|embed| [&embed["title"], &embed["description"]]);
    [&message["content"]].into_iter().chain(embedded).filter_map(|words| words.as_str().map(Into::into))
}

/// Discord reduces a file's name to ASCII, and then keeps the stem as its title.
fn name(file: &Value) -> String {
    let name = text(&file["filename"]);
    match (file["title"].as_str(), name.rsplit_once('.')) {
        (Some(title), Some((_, extension))) => format!("{title}.{extension}"),
        (title, _) => title.unwrap_or(name).to_owned(),
    }
}

fn press(interaction: &Value) -> Option<Entry> {
    let (id, message) = (&interaction["id"], &interaction["message"]["id"]);
    let incoming = Incoming {
        key: text(id).to_owned(),
        text: text(&interaction["data"]["custom_id"]).split_once(' ')?.1.to_owned(),
        about_part: message.as_str().map(Into::into),
        ..Incoming::default()
    };
    let mut entry = entry(interaction, &interaction["user"], incoming);
    entry.event.as_mut()?.press = Some(json!([id, interaction["token"], message]).to_string());
    Some(entry)
}

/// A bot cannot be in a group's direct messages, so whatever is in no server is private.
fn entry(data: &Value, user: &Value, incoming: Incoming) -> Entry {
    let chat = text(&data["channel_id"]);
    let event = user["id"].as_str().filter(|_| user["bot"] != true).map(|id| Event {
        sender: id.to_owned(),
        sender_name: text(&user["username"]).to_owned(),
        private_chat: data["guild_id"].is_null().then(|| chat.to_owned()),
        incoming: Incoming { key: format!("discord {}", incoming.key), ..incoming },
        ..Event::default()
    });
    Entry { chat: chat.to_owned(), position: None, event }
}
