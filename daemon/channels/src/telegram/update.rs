//! Finds the owner's own words in an update. Updates are read as plain JSON, so that one of an odd
//! shape is passed over and holds up no other.

use jiff::Timestamp;
use matins_domain::{Attachment, Forwarded, Incoming, Reaction};
use serde_json::Value;

use crate::chat::{Event, reaction};

const QUOTING_ENTITIES: [&str; 3] = ["blockquote", "expandable_blockquote", "pre"];
/// Each field that holds a file, with the name and the type that it has unless it says otherwise.
const FILES: [(&str, &str, &str); 6] = [
    ("voice", "voice.ogg", "audio/ogg"),
    ("audio", "audio.mp3", "audio/mpeg"),
    ("photo", "photo.jpg", "image/jpeg"),
    ("document", "file", "application/octet-stream"),
    ("video", "video.mp4", "video/mp4"),
    ("video_note", "video.mp4", "video/mp4"),
];
#[rustfmt::skip]
const OTHER_MEDIA: [&str; 13] = [
    "checklist", "contact", "dice", "game", "giveaway", "invoice", "live_photo", "location", "paid_media", "poll",
    "rich_message", "sticker", "story",
];

/// What someone sent, pressed or reacted with, if that is what the update holds.
pub fn read(update: &Value, bot: &str) -> Option<Event> {
    let (message, query, reacted) =
        (&update["message"], &update["callback_query"], &update["message_reaction"]);
    let (sender, chat, mut incoming, press) = match () {
        () if query.is_object() => {
            let (key, text) = (query["id"].to_string(), query["data"].as_str()?.to_owned());
            let press = serde_json::json!([query["id"], query["message"]["message_id"]]).to_string();
            (
                &query["from"],
                &query["message"]["chat"],
                Incoming { key, text, ..Incoming::default() },
                Some(press),
            )
        }
        () if reacted.is_object() => (&reacted["user"], &reacted["chat"], thumb(reacted)?, None),
        () => (&message["from"], &message["chat"], said(message), None),
    };
    // Update ids come round again after a restart, so they do not make a key by themselves.
    incoming.key = format!("{bot} {} {}", update["update_id"], incoming.key);
    let id = sender["id"].as_u64().filter(|_| sender["is_bot"] != true)?;
    let is_private = chat["id"] == id && chat["type"].as_str().is_none_or(|kind| kind == "private");
    Some(Event {
        sender: id.to_string(),
        sender_name: sender["first_name"].as_str().unwrap_or_default().to_owned(),
        private_chat: is_private.then(|| id.to_string()),
        incoming,
        press,
        withdrawn: None,
    })
}

fn stamped(message: &Value) -> Incoming {
    let date = message["date"].as_i64().filter(|date| *date > 0);
    let sent_at = date.and_then(|date| Timestamp::from_second(date).ok());
    Incoming { key: format!("{} {}", message["message_id"], message["date"]), sent_at, ..Incoming::default() }
}

fn thumb(reacted: &Value) -> Option<Incoming> {
    let among =
        |field: &str| reacted[field].as_array()?.iter().find_map(|it| reaction(it["emoji"].as_str()?));
    let (old, new) = (among("old_reaction"), among("new_reaction"));
    let (reaction, about_part) = (new.or(Some(Reaction::Withdrawn)), Some(reacted["message_id"].to_string()));
    (old != new).then(|| Incoming { reaction, about_part, ..stamped(reacted) })
}

fn said(message: &Value) -> Incoming {
    let (text, quoted) = words(message);
    let attachment = |(field, name, media_type): (&str, &str, &str)| {
        // A photo comes in several sizes, the largest last.
        let file = message[field].as_array().map_or(Some(&message[field]), |sizes| sizes.last())?;
        Some(Attachment {
            handle: file["file_id"].as_str()?.to_owned(),
            name: file["file_name"].as_str().unwrap_or(name).to_owned(),
            media_type: file["mime_type"].as_str().unwrap_or(media_type).to_owned(),
            size: file["file_size"].as_u64(),
            is_own_voice: field == "voice" && !is_relayed(message),
        })
    };
    Incoming {
        about_part: message["reply_to_message"]["message_id"].as_i64().map(|id| id.to_string()),
        attachments: FILES.into_iter().filter_map(attachment).collect(),
        has_media: OTHER_MEDIA.iter().any(|kind| !message[kind].is_null()),
        forwarded: forwarded(message).into_iter().collect(),
        text,
        quoted,
        ..stamped(message)
    }
}

/// The owner's words, and everyone else's.
fn words(message: &Value) -> (String, Option<String>) {
    let (text, entities) = body(message);
    let (own, inner) =
        if is_relayed(message) { (String::new(), vec![text.to_owned()]) } else { split(text, entities) };
    let outer = [body(&message["reply_to_message"]).0, body(&message["quote"]).0];
    let all = outer.into_iter().chain(inner.iter().map(String::as_str));
    let mut quotes: Vec<_> = all.map(str::trim).filter(|quote| !quote.is_empty()).collect();
    quotes.dedup();
    (plain_command(own.trim()), Some(quotes.join("\n\n")))
}

fn body(message: &Value) -> (&str, &Value) {
    match message["text"].as_str() {
        Some(text) => (text, &message["entities"]),
        None => (message["caption"].as_str().unwrap_or_default(), &message["caption_entities"]),
    }
}

/// Before Bot API 7.0, `forward_origin` was `forward_from`, `forward_date` and four more.
fn is_relayed(message: &Value) -> bool {
    let mut fields = message.as_object().into_iter().flatten();
    fields.any(|(name, value)| (name.starts_with("forward_") || name == "via_bot") && !value.is_null())
}

/// A `MessageOrigin` names a user, a user who hides their account, a group or a channel.
fn forwarded(message: &Value) -> Option<Forwarded> {
    let origin = &message["forward_origin"];
    let names = [
        &origin["sender_user"]["first_name"],
        &origin["sender_user"]["last_name"],
        &origin["sender_user_name"],
        &origin["sender_chat"]["title"],
        &origin["chat"]["title"],
    ];
    let author = names.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ");
    (origin.is_object() || message["forward_date"].is_number())
        .then(|| Forwarded::new(Some(&author), body(message).0))
}

/// The text outside quotations, and each quotation. Entities count UTF-16 units, and may nest.
fn split(text: &str, entities: &Value) -> (String, Vec<String>) {
    let mut units: Vec<_> = text.encode_utf16().map(|unit| (unit, false)).collect();
    let entities = entities.as_array().into_iter().flatten();
    for entity in entities.filter(|entity| QUOTING_ENTITIES.iter().any(|kind| entity["type"] == *kind)) {
        // A quotation whose bounds are unclear reaches as far as it could.
        let number = |field| usize::try_from(entity[field].as_u64()?).ok();
        let (offset, length) = number("offset").map_or((0, None), |offset| (offset, number("length")));
        units
            .iter_mut()
            .skip(offset)
            .take(length.unwrap_or(usize::MAX))
            .for_each(|(_, is_quoted)| *is_quoted = true);
    }
    let (mut own, mut quotes) = (Vec::new(), Vec::new());
    for run in units.chunk_by(|one, next| one.1 == next.1) {
        let text = String::from_utf16_lossy(&run.iter().map(|(unit, _)| *unit).collect::<Vec<_>>());
        if run[0].1 { &mut quotes } else { &mut own }.push(text.trim().to_owned());
    }
    (own.join("\n"), quotes)
}

/// Telegram's menus add the bot's name to a command, and its Start button sends `/start` with any pairing code.
fn plain_command(text: &str) -> String {
    let (first, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    let (command, bot) = first.split_once('@').unwrap_or((first, ""));
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match command.strip_prefix('/').filter(|name| is_name(name) && is_name(bot)) {
        Some(_) => format!("{command}{rest}"),
        None => text.to_owned(),
    }
}
