//! Finds the owner's own words in what Slack reports.

use matins_domain::{Attachment, Forwarded, Incoming};
use matins_net::json::{list, text};
use matins_net::slack::{SPOKEN_SUBTYPES, instant, position, shared, typed};
use serde_json::{Value, json};

use crate::chat::{Event, reaction, split_quotations};
use crate::live::Entry;

/// From the Events API. `parent` is the message that it replies to, or null.
pub fn read(payload: &Value, parent: &Value) -> Option<Entry> {
    let event = &payload["event"];
    // Whoever writes through Slack Connect belongs to another organisation.
    let is_own = payload["is_ext_shared_channel"] != true;
    let thumb = |reaction| {
        let about_part = Some(text(&event["item"]["ts"]).to_owned());
        let incoming = Incoming { reaction: Some(reaction), about_part, ..stamped(&event["event_ts"]) };
        entry(text(&event["item"]["channel"]), is_own, &event["user"], incoming)
    };
    match text(&event["type"]) {
        "message" => {
            Some(message(text(&event["channel"]), is_own && event["channel_type"] == "im", event, parent))
        }
        "reaction_added" => reaction(text(&event["reaction"])).map(thumb),
        "reaction_removed" => reaction(text(&event["reaction"])).map(thumb).map(Entry::taken_back),
        _ => None,
    }
}

pub fn press(payload: &Value) -> Option<Entry> {
    let (action, message) = (&payload["actions"][0], &payload["message"]);
    let incoming = Incoming {
        text: action["value"].as_str()?.to_owned(),
        about_part: message["ts"].as_str().map(Into::into),
        ..stamped(&action["action_ts"])
    };
    let mut entry = entry(text(&payload["channel"]["id"]), true, &payload["user"]["id"], incoming);
    entry.event.as_mut()?.press =
        Some(json!({ "response_url": payload["response_url"], "message": message }).to_string());
    Some(entry)
}

/// `/matins today` is `/today`.
pub fn command(payload: &Value) -> Option<Entry> {
    let words = typed(text(&payload["text"]));
    let words = Some(words.trim().trim_start_matches(['/', '!'])).filter(|words| !words.is_empty());
    let (key, command) =
        (payload["trigger_id"].as_str()?.to_owned(), format!("/{}", words.unwrap_or("help")));
    let incoming = Incoming { key, text: command, ..Incoming::default() };
    Some(entry(text(&payload["channel_id"]), true, &payload["user_id"], incoming))
}

pub fn message(chat: &str, is_direct: bool, message: &Value, parent: &Value) -> Entry {
    let (own, mut quotes) = split_quotations(&typed(text(&message["text"])));
    quotes.splice(..0, [parent].into_iter().chain(shared(message)).map(|it| typed(text(&it["text"]))));
    let own_files =
        list(&message["files"]).iter().map(|file| attachment(file, file["user"] == message["user"]));
    let shared_files = shared(message).flat_map(|it| list(&it["files"])).map(|file| attachment(file, false));
    let files: Vec<_> = own_files.chain(shared_files).collect();
    let incoming = Incoming {
        text: own,
        quoted: Some(quotes.join("\n")),
        forwarded: shared(message)
            .filter(|it| it["is_share"] == true)
            .map(|it| Forwarded::new(it["author_name"].as_str(), &typed(text(&it["text"]))))
            .collect(),
        about_part: message["thread_ts"].as_str().filter(|ts| message["ts"] != *ts).map(Into::into),
        // Slack withholds some, such as those past a free plan's limit.
        has_media: files.contains(&None),
        attachments: files.into_iter().flatten().collect(),
        ..stamped(&message["ts"])
    };
    // Another app that posts in the owner's name has a `bot_id` too.
    let is_spoken = SPOKEN_SUBTYPES.contains(&text(&message["subtype"])) && message["bot_id"].is_null();
    let entry = entry(chat, is_direct, &message["user"], incoming);
    Entry { position: position(&message["ts"]), event: entry.event.filter(|_| is_spoken), ..entry }
}

fn entry(chat: &str, is_direct: bool, user: &Value, incoming: Incoming) -> Entry {
    let event = user.as_str().map(|user| Event {
        sender: user.to_owned(),
        // The ids of channels and of groups start otherwise.
        private_chat: (is_direct && chat.starts_with('D')).then(|| chat.to_owned()),
        incoming: Incoming { key: format!("slack {chat} {}", incoming.key), ..incoming },
        ..Event::default()
    });
    Entry { chat: chat.to_owned(), position: None, event }
}

fn stamped(ts: &Value) -> Incoming {
    let sent_at = position(ts).and_then(instant);
    Incoming { key: text(ts).to_owned(), sent_at, ..Incoming::default() }
}

fn attachment(file: &Value, is_senders: bool) -> Option<Attachment> {
    Some(Attachment {
        handle: file["url_private_download"].as_str().or(file["url_private"].as_str())?.to_owned(),
        name: file["name"].as_str().unwrap_or("file").to_owned(),
        media_type: file["mimetype"].as_str().unwrap_or("application/octet-stream").to_owned(),
        size: file["size"].as_u64(),
        is_own_voice: is_senders && file["subtype"] == "slack_audio",
    })
}
