//! The stand-in as its users see it.

use matins_domain::{Connection, File, Secret};
use serde_json::{Value, json};

use super::{Fault, StandInTelegram, user};
use crate::chat::{Keyboard, Screen, Seen, Speaker};

const OWNER: i64 = StandInTelegram::OWNER;

fn sender_and_chat(who: Speaker) -> (i64, i64) {
    match who {
        Speaker::Owner => (OWNER, OWNER),
        Speaker::Stranger => (StandInTelegram::STRANGER, StandInTelegram::STRANGER),
        Speaker::OwnerInGroup => (OWNER, StandInTelegram::GROUP),
    }
}

impl StandInTelegram {
    /// The file as a message refers to it.
    pub fn hold(&self, bytes: &[u8]) -> Value {
        let files = &mut self.state().files;
        files.push(bytes.to_vec());
        json!({ "file_id": (files.len() - 1).to_string(), "file_size": bytes.len() })
    }

    fn change_reaction(&self, to: &Seen, old: Value, new: Value) {
        let reaction = json!({
            "chat": { "id": OWNER, "type": "private" }, "message_id": to.key.parse::<i64>().unwrap(),
            "user": user(OWNER), "date": jiff::Timestamp::now().as_second(), "old_reaction": old, "new_reaction": new,
        });
        self.queue("message_reaction", reaction);
    }
}

impl Screen for StandInTelegram {
    fn connection(&self) -> Connection {
        let settings = json!({ "owner": OWNER, "api_url": self.url() });
        Connection::new("telegram", "telegram", &settings, Some(Secret::new(Self::TOKEN))).unwrap()
    }

    fn seen(&self) -> Vec<Seen> {
        let labelled = |shown: super::Shown| Seen {
            key: shown.id.to_string(),
            buttons: shown.buttons.into_iter().map(|(label, _)| label).collect(),
            ..shown.look
        };
        self.shown().into_iter().map(labelled).collect()
    }

    fn limit_rate(&self, after: usize, seconds: u64) {
        self.fail(Fault::Flood(seconds), after);
        self.state().fails_once = true;
    }
}

impl Keyboard for StandInTelegram {
    const HAS_BUTTONS: bool = true;
    const ADDS_REACTIONS: bool = false;

    fn say(&self, who: Speaker, text: &str) {
        let (from, chat) = sender_and_chat(who);
        self.write(from, chat, json!({ "text": text }));
    }

    fn forward(&self, text: &str) {
        Self::forward(self, text);
    }

    fn reply(&self, to: &Seen, text: &str) {
        Self::reply(self, self.shown().iter().find(|shown| shown.id.to_string() == to.key).unwrap(), text);
    }

    fn press(&self, who: Speaker, _: &Seen, label: &str) {
        let (from, chat) = sender_and_chat(who);
        self.press_as(from, chat, label);
    }

    fn react(&self, to: &Seen, emoji: &str) {
        self.change_reaction(to, json!([]), json!([{ "type": "emoji", "emoji": emoji }]));
    }

    fn unreact(&self, to: &Seen, emoji: &str) {
        self.change_reaction(to, json!([{ "type": "emoji", "emoji": emoji }]), json!([]));
    }

    fn attach(&self, file: &File, caption: &str) {
        let mut held = self.hold(&file.bytes);
        let message = if file.media_type == "image/jpeg" {
            json!({ "caption": caption, "photo": [self.hold(b"thumbnail"), held] })
        } else {
            (held["file_name"], held["mime_type"]) = (json!(file.name), json!(file.media_type));
            json!({ "caption": caption, "document": held })
        };
        self.write(OWNER, OWNER, message);
    }

    fn record_voice(&self, ogg: &[u8]) {
        self.write(OWNER, OWNER, json!({ "voice": self.hold(ogg) }));
    }

    fn forward_voice(&self, ogg: &[u8]) {
        let origin = json!({ "type": "user", "date": 1_700_000_000, "sender_user": user(Self::STRANGER) });
        self.write(OWNER, OWNER, json!({ "voice": self.hold(ogg), "forward_origin": origin }));
    }

    fn drop_connections(&self) {
        let mut state = self.state();
        state.cuts_poll = true;
        let again = std::mem::take(&mut state.acknowledged);
        state.repeats.extend(again);
        self.shared.1.notify_all();
    }

    fn has_typed(&self) -> bool {
        self.calls().iter().any(|call| ["sendChatAction", "sendMessageDraft"].contains(&call.method.as_str()))
    }

    fn words_to_others(&self) -> usize {
        let is_elsewhere = |chat: &Value| !chat.is_null() && *chat != OWNER;
        self.calls().iter().filter(|call| is_elsewhere(&call.arguments["chat_id"])).count()
    }
}
