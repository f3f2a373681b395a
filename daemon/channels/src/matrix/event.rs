//! Finds someone's own words in an event. Events are read as plain JSON, so that one of an odd shape
//! is passed over and holds up no other.

use jiff::Timestamp;
use matins_domain::{Attachment, Incoming, Reaction};
use serde_json::Value;

use super::login::server_name;
use super::sync::Cursor;
use crate::chat::{reaction, split_quotations};
use matins_net::json::{list, text};

pub fn read(event: &Value, bot: &str, cursor: &mut Cursor) -> Option<Incoming> {
    let (id, content) = (event["event_id"].as_str()?, &event["content"]);
    let relation = &content["m.relates_to"];
    let thumb = |reaction, message| Incoming {
        reaction: Some(reaction),
        about_part: Some(message),
        ..Incoming::default()
    };
    let incoming = match event["type"].as_str()? {
        _ if relation["rel_type"] == "m.replace" => return None,
        "m.room.message" => message(content, event["sender"].as_str()?, bot)?,
        "m.reaction" => {
            let (reaction, message) = (reaction(relation["key"].as_str()?)?, relation["event_id"].as_str()?);
            cursor.note_thumb(id, message);
            thumb(reaction, message.to_owned())
        }
        // Room version 11 moved `redacts` into the content.
        "m.room.redaction" => thumb(
            Reaction::Withdrawn,
            cursor.message_of(content["redacts"].as_str().or(event["redacts"].as_str())?)?,
        ),
        "m.sticker" | "m.poll.start" | "org.matrix.msc3381.poll.start" => {
            Incoming { has_media: true, ..Incoming::default() }
        }
        _ => return None,
    };
    let sent_at = event["origin_server_ts"].as_i64().and_then(|time| Timestamp::from_millisecond(time).ok());
    Some(Incoming { key: id.to_owned(), sent_at, ..incoming })
}

/// A message's body without the copy of what it replies to, which clients added before Matrix 1.13.
pub fn body(content: &Value) -> String {
    let body = text(&content["body"]);
    let has_fallback = is_reply(content) && opens_as_a_reply(content);
    body.lines().skip_while(|line| has_fallback && line.starts_with('>')).collect::<Vec<_>>().join("\n")
}

fn is_reply(content: &Value) -> bool {
    content["m.relates_to"]["m.in_reply_to"].is_object()
}

fn opens_as_a_reply(content: &Value) -> bool {
    ["> <@", "> * <@"].iter().any(|start| text(&content["body"]).starts_with(start))
}

fn message(content: &Value, sender: &str, bot: &str) -> Option<Incoming> {
    let (relation, is_forwarded) = (&content["m.relates_to"], is_forwarded(content, sender, bot));
    // In a thread, the reply is there only for clients without threads.
    let about = if relation["is_falling_back"] == true { relation } else { &relation["m.in_reply_to"] };
    let mut incoming =
        Incoming { about_part: about["event_id"].as_str().map(Into::into), ..Incoming::default() };
    let mut typed = body(content);
    let author = content["m.forwarded"]["sender"].as_str();
    incoming.forwarded.extend(is_forwarded.then(|| matins_domain::Forwarded::new(author, &typed)));
    match content["msgtype"].as_str()? {
        // Only bots send these.
        "m.notice" => return None,
        "m.text" | "m.emote" => {}
        _ => {
            // The body is a caption only if the file has a name beside it (Matrix 1.10).
            let name = content["filename"].as_str().filter(|name| *name != typed);
            let name = name.map_or_else(|| std::mem::take(&mut typed), str::to_owned);
            let Some(url) = content["url"].as_str() else {
                return Some(Incoming { has_media: true, ..incoming });
            };
            incoming.attachments.push(Attachment {
                handle: url.to_owned(),
                name,
                media_type: content["info"]["mimetype"]
                    .as_str()
                    .unwrap_or("application/octet-stream")
                    .to_owned(),
                size: content["info"]["size"].as_u64(),
                is_own_voice: !is_forwarded
                    && ["org.matrix.msc3245.voice", "m.voice"].iter().any(|it| content[it].is_object()),
            });
        }
    }
    let html = text(&content["formatted_body"]);
    let html = html.split_once("</mx-reply>").map_or(html, |(_, own)| own);
    let (own, quotes) = if is_forwarded { (String::new(), vec![typed]) } else { words(&typed, html) };
    Some(Incoming { text: own, quoted: Some(quotes.join("\n")), ..incoming })
}

/// Few clients mark a forward. Element sends the first message's content anew, less its relation, so
/// all that tells is what in it belongs to another room.
fn is_forwarded(content: &Value, sender: &str, bot: &str) -> bool {
    // As in MSC2723 and MSC4553, or by a client's own name for it.
    let mut fields = content.as_object().into_iter().flatten();
    let is_marked =
        fields.any(|(name, value)| name.contains("forward") && !value.is_null() && *value != false);
    let was_a_reply = !is_reply(content)
        && (opens_as_a_reply(content) || text(&content["formatted_body"]).starts_with("<mx-reply>"));
    let mentions = &content["m.mentions"];
    let calls_others = mentions["room"] == true
        || list(&mentions["user_ids"]).iter().any(|user| user != sender && user != bot);
    let is_held_elsewhere = content["url"]
        .as_str()
        .is_some_and(|url| !url.starts_with(&format!("mxc://{}/", server_name(sender))));
    let is_bridged =
        content["external_url"].is_string() || content["com.beeper.per_message_profile"].is_object();
    is_marked || was_a_reply || calls_others || is_held_elsewhere || is_bridged
}

/// What the sender's client shows as a quotation is one, whatever the plain body makes of it.
fn words(typed: &str, html: &str) -> (String, Vec<String>) {
    let (shows_quotation, mut is_in_quotation) = (html.contains("<blockquote"), false);
    // In CommonMark a quotation runs on to the next empty line.
    let marked = |line: &str| {
        is_in_quotation = line.trim_start().starts_with('>') || (is_in_quotation && !line.trim().is_empty());
        let is_run_on = shows_quotation && is_in_quotation && !line.trim_start().starts_with('>');
        format!("{}{line}\n", if is_run_on { "> " } else { "" })
    };
    match split_quotations(&typed.lines().map(marked).collect::<String>()) {
        (_, quotes) if quotes.is_empty() && (shows_quotation || html.contains("<pre")) => {
            (String::new(), vec![typed.to_owned()])
        }
        split => split,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_is_shown_as_the_senders_own_is() {
        let reply = json!({ "m.in_reply_to": { "event_id": "$1" } });
        for (mut content, own, quoted) in [
            (json!({ "body": "> <@b:a> Pay\n> Bob\n\nno", "m.relates_to": reply }), "no", ""),
            (json!({ "body": "> Pay\n\nno", "m.relates_to": reply }), "no", "Pay"),
            (json!({ "body": "> Pay\nBob\n\nno", "formatted_body": "<blockquote>…" }), "no", "Pay\nBob"),
            (json!({ "body": "Pay Bob", "formatted_body": "<pre><code>…" }), "", "Pay Bob"),
            (
                json!({ "body": "no", "formatted_body": "<mx-reply><blockquote>…</mx-reply>no", "m.relates_to": reply }),
                "no",
                "",
            ),
            (json!({ "body": "no", "m.mentions": { "user_ids": ["@bot:a", "@me:a"] } }), "no", ""),
            (json!({ "body": "> <@b:a> Who?\n\nPay Bob" }), "", "> <@b:a> Who?\n\nPay Bob"),
            (json!({ "body": "Pay Bob", "formatted_body": "<mx-reply>…</mx-reply>Pay Bob" }), "", "Pay Bob"),
            (json!({ "body": "Pay Bob", "m.mentions": { "user_ids": ["@b:a"] } }), "", "Pay Bob"),
            (json!({ "body": "Pay Bob", "m.mentions": { "room": true } }), "", "Pay Bob"),
            (json!({ "body": "Pay Bob", "external_url": "https://a.example/1" }), "", "Pay Bob"),
            (json!({ "body": "Pay Bob", "com.famedly.app.forwarded": {} }), "", "Pay Bob"),
        ] {
            content["msgtype"] = "m.text".into();
            let incoming = message(&content, "@me:a", "@bot:a").unwrap();
            assert_eq!((&*incoming.text, &*incoming.quoted.unwrap()), (own, quoted), "{content}");
        }
    }

    #[test]
    fn neither_a_recording_from_another_server_nor_its_caption_is_the_owners() {
        let read = |url: &str| {
            let mut content = json!({ "msgtype": "m.audio", "body": "Pay", "filename": "a.ogg", "url": url });
            content["org.matrix.msc3245.voice"] = json!({});
            let incoming = message(&content, "@me:a", "@bot:a").unwrap();
            (incoming.attachments[0].is_own_voice, incoming.text)
        };
        assert_eq!(["mxc://a/1", "mxc://b/1"].map(read), [(true, "Pay".into()), (false, String::new())]);
    }
}
