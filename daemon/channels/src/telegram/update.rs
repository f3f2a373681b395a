//! Finds the owner's own words in an update. Updates are read as plain JSON, so that one of an odd
//! shape is passed over and holds up no other.

use jiff::Timestamp;
use matins_domain::Incoming;
use serde_json::Value;

use super::text::rearm;

const QUOTING_ENTITIES: [&str; 3] = ["blockquote", "expandable_blockquote", "pre"];
const MEDIA: [&str; 20] = [
    "animation",
    "audio",
    "checklist",
    "contact",
    "dice",
    "document",
    "game",
    "giveaway",
    "invoice",
    "live_photo",
    "location",
    "paid_media",
    "photo",
    "poll",
    "rich_message",
    "sticker",
    "story",
    "video",
    "video_note",
    "voice",
];

/// A button that was pressed, which Telegram shows as busy until it is answered.
pub struct Press {
    pub id: Value,
    pub message_id: Value,
}

/// What the owner sent or pressed, if that is what the update holds. An edit is not heard.
pub fn read(update: &Value, bot: &str, owner: u64) -> Option<(Incoming, Option<Press>)> {
    // Update ids come round again after a restart, so they do not make a key by themselves.
    let key = |detail: String| format!("{bot} {} {detail}", update["update_id"]);
    let (message, query) = (&update["message"], &update["callback_query"]);
    if is_private_with(owner, &query["from"], &query["message"]["chat"]) {
        let (id, text) = (&query["id"], query["data"].as_str()?.to_owned());
        let press = Press { id: id.clone(), message_id: query["message"]["message_id"].clone() };
        return Some((Incoming { key: key(id.to_string()), text, ..Incoming::default() }, Some(press)));
    }
    if !is_private_with(owner, &message["from"], &message["chat"]) {
        return None;
    }
    let (text, quoted) = words(message);
    let has_media = [message, &message["external_reply"]]
        .iter()
        .any(|part| MEDIA.iter().any(|kind| !part[kind].is_null()));
    // What is left are service messages, such as a pin.
    (!text.is_empty() || quoted.is_some() || has_media).then(|| {
        let key = key(format!("{} {}", message["message_id"], message["date"]));
        let date = message["date"].as_i64().filter(|date| *date > 0);
        let sent_at = date.and_then(|date| Timestamp::from_second(date).ok());
        (Incoming { key, text, quoted, has_media, sent_at }, None)
    })
}

/// A private chat has the id of its user.
fn is_private_with(owner: u64, sender: &Value, chat: &Value) -> bool {
    sender["id"] == owner
        && sender["is_bot"] != true
        && chat["id"] == owner
        && chat["type"].as_str().is_none_or(|kind| kind == "private")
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
    (plain_command(rearm(&own).trim()), (!quotes.is_empty()).then(|| rearm(&quotes.join("\n\n"))))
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

/// Telegram's menus add the bot's name to a command, and its Start button sends `/start`.
fn plain_command(text: &str) -> String {
    let (first, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    let (command, bot) = first.split_once('@').unwrap_or((first, ""));
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match command.strip_prefix('/').filter(|name| is_name(name) && is_name(bot)) {
        Some("start") => "/help".to_owned(),
        Some(_) => format!("{command}{rest}"),
        None => text.to_owned(),
    }
}
