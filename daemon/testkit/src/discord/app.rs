//! The stand-in as its users see it.

use matins_domain::{Connection, File, Secret};
use serde_json::{Value, json};

use super::{BOT, StandInDiscord, markdown, user};
use crate::chat::{Keyboard, Screen, Seen, Speaker};

const SUPPRESS_EMBEDS: u64 = 1 << 2;
const IS_VOICE_MESSAGE: u64 = 1 << 13;
const HAS_SNAPSHOT: u64 = 1 << 14;

fn buttons(message: &Value) -> impl Iterator<Item = &Value> {
    message["components"]
        .as_array()
        .into_iter()
        .flatten()
        .flat_map(|row| row["components"].as_array().unwrap())
}

impl StandInDiscord {
    /// A message of the owner's with these fields.
    pub fn write(&self, fields: Value) -> Value {
        self.state().write(Self::OWNER, Self::CHAT, fields)
    }

    /// The fields of a voice message.
    pub fn recording(&self, ogg: &[u8]) -> Value {
        let file =
            File { name: "voice-message.ogg".into(), media_type: "audio/ogg".into(), bytes: ogg.to_vec() };
        json!({ "content": "", "flags": IS_VOICE_MESSAGE, "attachments": [self.state().hold(file)] })
    }

    /// The owner forwards a message with these fields.
    pub fn pass_on(&self, message: Value) {
        let reference = json!({ "type": 1, "message_id": "7", "channel_id": "8" });
        self.write(json!({ "flags": HAS_SNAPSHOT, "message_reference": reference, "message_snapshots": [{ "message": message }] }));
    }

    fn change_reaction(&self, kind: &str, to: &Seen, emoji: &str) {
        let reaction = json!({
            "user_id": Self::OWNER, "channel_id": Self::CHAT, "message_id": to.key, "burst": false, "type": 0,
            "emoji": { "id": null, "name": emoji },
        });
        self.state().gateway.dispatch(kind, &reaction);
    }

    fn message(&self, seen: &Seen) -> Value {
        self.state().messages.iter().find(|message| message["id"] == seen.key).unwrap().clone()
    }
}

impl Screen for StandInDiscord {
    fn connection(&self) -> Connection {
        let settings =
            json!({ "owner": Self::OWNER, "chat": Self::CHAT, "since": 0, "api_url": self.api_url() });
        Connection::new("discord", "discord", &settings, Some(Secret::new(Self::TOKEN))).unwrap()
    }

    fn seen(&self) -> Vec<Seen> {
        let platform = self.state();
        let seen = |message: &Value| {
            let shown = markdown::show(message["content"].as_str().unwrap());
            let file = message["attachments"][0]["id"].as_str().map(|id| id.parse::<usize>().unwrap());
            Seen {
                key: message["id"].as_str().unwrap().to_owned(),
                buttons: buttons(message)
                    .map(|button| button["label"].as_str().unwrap().to_owned())
                    .collect(),
                file: file.map(|place| platform.files[place].clone()),
                has_preview: !shown.links.is_empty()
                    && message["flags"].as_u64().unwrap() & SUPPRESS_EMBEDS == 0,
                // The server looks for mentions whatever Markdown is around them.
                has_mention: shown.has_mention
                    || (message["content"].as_str().unwrap().contains("<@")
                        && message["allowed_mentions"]["parse"] != json!([])),
                ..shown
            }
        };
        platform.messages.iter().filter(|message| message["author"]["id"] == BOT).map(seen).collect()
    }

    fn count(&self) -> usize {
        self.state().messages.iter().filter(|message| message["author"]["id"] == BOT).count()
    }

    fn limit_rate(&self, after: usize, seconds: u64) {
        self.state().limit = Some((after, seconds));
    }
}

impl Keyboard for StandInDiscord {
    const HAS_BUTTONS: bool = true;

    fn say(&self, who: Speaker, text: &str) {
        match who {
            Speaker::Owner => self.write(json!({ "content": text })),
            Speaker::Stranger => self.state().write(Self::STRANGER, "5", json!({ "content": text })),
            Speaker::OwnerInGroup => {
                self.state().write(Self::OWNER, "6", json!({ "content": text, "guild_id": "9" }))
            }
        };
    }

    fn forward(&self, text: &str) {
        self.pass_on(json!({ "type": 0, "content": text, "attachments": [], "embeds": [] }));
    }

    fn reply(&self, to: &Seen, text: &str) {
        let reference = json!({ "type": 0, "message_id": to.key, "channel_id": Self::CHAT });
        self.write(json!({ "type": 19, "content": text, "message_reference": reference, "referenced_message": self.message(to) }));
    }

    fn press(&self, who: Speaker, on: &Seen, label: &str) {
        let (message, mut platform) = (self.message(on), self.state());
        let (id, button) =
            (platform.next_id(), buttons(&message).find(|button| button["label"] == label).unwrap());
        let mut interaction = json!({
            "id": id, "application_id": BOT, "type": 3, "token": format!("token{id}"), "version": 1, "channel_id": Self::CHAT,
            "message": message, "data": { "component_type": 2, "custom_id": button["custom_id"] },
        });
        match who {
            Speaker::Owner => interaction["user"] = user(Self::OWNER),
            Speaker::Stranger => interaction["user"] = user(Self::STRANGER),
            Speaker::OwnerInGroup => {
                (interaction["guild_id"], interaction["member"]) =
                    (json!("9"), json!({ "user": user(Self::OWNER) }))
            }
        }
        platform.interactions.push((format!("token{id}"), on.key.clone()));
        platform.gateway.dispatch("INTERACTION_CREATE", &interaction);
    }

    fn react(&self, to: &Seen, emoji: &str) {
        self.change_reaction("MESSAGE_REACTION_ADD", to, emoji);
    }

    fn unreact(&self, to: &Seen, emoji: &str) {
        self.change_reaction("MESSAGE_REACTION_REMOVE", to, emoji);
    }

    fn attach(&self, file: &File, caption: &str) {
        let attachment = self.state().hold(file.clone());
        self.write(json!({ "content": caption, "attachments": [attachment] }));
    }

    fn record_voice(&self, ogg: &[u8]) {
        self.write(self.recording(ogg));
    }

    fn forward_voice(&self, ogg: &[u8]) {
        self.pass_on(self.recording(ogg));
    }

    fn drop_connections(&self) {
        self.state().gateway.close(None);
    }

    fn has_typed(&self) -> bool {
        self.state().has_typed
    }

    fn words_to_others(&self) -> usize {
        self.state().words_to_others
    }
}
