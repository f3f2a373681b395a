//! The room as the owner sees it, and events as Element writes them.

use matins_domain::{Connection, File};
use serde_json::{Value, json};

use super::{Synapse, text};
use crate::chat::{Keyboard, Screen, Seen, Speaker};
use crate::relay::Fault;

impl Synapse {
    fn hold(&self, media_type: &str, bytes: &[u8]) -> Value {
        let answer = self.owner.fetch("POST", "media/v3/upload", media_type, bytes).unwrap();
        let url = serde_json::from_slice::<Value>(&answer).unwrap()["content_uri"].take();
        json!({ "url": url, "info": { "mimetype": media_type, "size": bytes.len() } })
    }

    fn recording(&self, ogg: &[u8]) -> Value {
        let mut content = self.hold("audio/ogg", ogg);
        (content["msgtype"], content["body"]) = (json!("m.audio"), json!("Voice message"));
        content["org.matrix.msc3245.voice"] = json!({});
        content
    }

    /// With the mark of MSC2723. Element's own forwards have none.
    fn pass_on(&self, mut content: Value) {
        content["m.forwarded"] =
            json!({ "event_id": "$first", "room_id": "!other:localhost", "sender": self.stranger.id });
        self.write(content);
    }

    fn file_in(&self, content: &Value) -> Option<File> {
        let path = content["url"].as_str()?.replace("mxc://", "client/v1/media/download/");
        let bytes = self.owner.fetch("GET", &path, "text/plain", b"").unwrap();
        Some(File { name: text(&content["body"]), media_type: text(&content["info"]["mimetype"]), bytes })
    }
}

impl Screen for Synapse {
    fn connection(&self) -> Connection {
        self.connection.get().unwrap().clone()
    }

    /// Element previews links unless the room's state says not to. Mentions are for Synapse's push
    /// rules to find, and for older clients, which look for `@room`.
    fn seen(&self) -> Vec<Seen> {
        let events = self.owner.events_of(&self.bot, self.room());
        let switch = format!("rooms/{}/state/org.matrix.room.preview_urls", self.room());
        let previews = self.owner.attempt("GET", &switch, Value::Null).unwrap_or_default()["disable"] != true;
        let highlights = self.owner.get("notifications?only=highlight").to_string();
        let seen = |event: &Value| {
            let (key, content) = (text(&event["event_id"]), &event["content"]);
            let (body, html) = (text(&content["body"]), content["formatted_body"].as_str());
            let shown = match html.filter(|_| content["format"] == "org.matrix.custom.html") {
                Some(html) => Seen::of_html(html).unwrap(),
                None => Seen { text: body.clone(), ..Seen::default() },
            };
            Seen {
                has_preview: previews && (shown.text.contains("://") || !shown.links.is_empty()),
                has_mention: highlights.contains(&key) || body.contains("@room"),
                file: self.file_in(content),
                key,
                ..shown
            }
        };
        events.iter().filter(|event| event["type"] == "m.room.message").map(seen).collect()
    }

    fn limit_rate(&self, after: usize, seconds: u64) {
        let body = json!({ "errcode": "M_LIMIT_EXCEEDED", "error": "Too Many Requests", "retry_after_ms": seconds * 1000 });
        self.relay.fail("/send/", after, Fault::Limit(None, body));
    }
}

impl Keyboard for Synapse {
    const HAS_BUTTONS: bool = false;

    /// The bot is put into the group, as someone who has its password could.
    fn say(&self, who: Speaker, words: &str) {
        let (user, invited) = match who {
            Speaker::Owner => return drop(self.owner.say(self.room(), words)),
            Speaker::Stranger => (&self.stranger, vec![&self.bot.id]),
            Speaker::OwnerInGroup => (&self.owner, vec![&self.bot.id, &self.stranger.id]),
        };
        let room = user.create_room(json!({ "invite": invited, "is_direct": who == Speaker::Stranger }));
        if who == Speaker::OwnerInGroup {
            [&self.stranger, &self.bot].iter().for_each(|user| user.join(&room));
        }
        user.say(&room, words);
        let earlier = self.stranger.events_of(&self.bot, &room).len();
        self.elsewhere.lock().unwrap().push((room, earlier));
    }

    fn forward(&self, words: &str) {
        self.pass_on(json!({ "msgtype": "m.text", "body": words }));
    }

    fn reply(&self, to: &Seen, words: &str) {
        let relation = json!({ "m.in_reply_to": { "event_id": to.key } });
        self.write(json!({ "msgtype": "m.text", "body": words, "m.relates_to": relation }));
    }

    fn press(&self, _: Speaker, _: &Seen, _: &str) {
        unreachable!("Matrix has no buttons")
    }

    fn react(&self, to: &Seen, emoji: &str) {
        let relation =
            json!({ "rel_type": "m.annotation", "event_id": to.key, "key": format!("{emoji}\u{fe0f}") });
        self.owner.send(self.room(), "m.reaction", json!({ "m.relates_to": relation }));
    }

    fn unreact(&self, to: &Seen, emoji: &str) {
        let is_it = |event: &&Value| {
            let relation = &event["content"]["m.relates_to"];
            relation["event_id"] == to.key && relation["key"] == format!("{emoji}\u{fe0f}")
        };
        let id =
            text(&self.owner.events_of(&self.owner, self.room()).iter().find(is_it).unwrap()["event_id"]);
        self.owner.call("PUT", &format!("rooms/{}/redact/{id}/{id}", self.room()), json!({}));
    }

    fn attach(&self, file: &File, caption: &str) {
        let mut content = self.hold(&file.media_type, &file.bytes);
        content["msgtype"] = if file.media_type.starts_with("image/") { "m.image" } else { "m.file" }.into();
        content["body"] = json!(if caption.is_empty() { &file.name } else { caption });
        content["filename"] = json!(file.name);
        self.write(content);
    }

    fn record_voice(&self, ogg: &[u8]) {
        self.write(self.recording(ogg));
    }

    fn forward_voice(&self, ogg: &[u8]) {
        self.pass_on(self.recording(ogg));
    }

    fn drop_connections(&self) {
        self.relay.fail("/sync", 0, Fault::LostAnswer);
    }

    fn has_typed(&self) -> bool {
        let fleeting = self.owner.sync()["rooms"]["join"][self.room()]["ephemeral"]["events"].take();
        let mut events = fleeting.as_array().into_iter().flatten();
        events
            .any(|event| event["type"] == "m.typing" && event["content"]["user_ids"] == json!([self.bot.id]))
    }

    fn words_to_others(&self) -> usize {
        let rooms = self.elsewhere.lock().unwrap();
        rooms.iter().map(|(room, earlier)| self.stranger.events_of(&self.bot, room).len() - earlier).sum()
    }
}
