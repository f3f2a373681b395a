//! The stand-in as its users see it.

use matins_domain::{Connection, File, Secret};
use serde_json::{Value, json};

use super::{BOT, GROUP, STRANGERS_CHAT, StandInSlack, TEAM, blocks};
use crate::chat::{Keyboard, Screen, Seen, Speaker};

fn user_and_chat(who: Speaker) -> (&'static str, &'static str) {
    match who {
        Speaker::Owner => (StandInSlack::OWNER, StandInSlack::CHAT),
        Speaker::Stranger => (StandInSlack::STRANGER, STRANGERS_CHAT),
        Speaker::OwnerInGroup => (StandInSlack::OWNER, GROUP),
    }
}

/// As Slack's apps send what was typed.
fn encoded(typed: &str) -> String {
    let word = |word: &str| {
        let core = word.trim_end_matches([',', '.', '?', ' ', '\n']);
        let link = match () {
            () if core.starts_with("https://") => format!("<{core}>"),
            () if core.contains('@') && core.contains('.') => format!("<mailto:{core}|{core}>"),
            () => core.to_owned(),
        };
        link + word.split_at(core.len()).1
    };
    let escaped = typed.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    escaped.split_inclusive([' ', '\n']).map(word).collect()
}

impl StandInSlack {
    /// A message of the owner's with these fields.
    pub fn write(&self, message: Value) -> Value {
        self.state().write(Self::OWNER, Self::CHAT, message)
    }

    /// `/matins` and these words.
    pub fn command(&self, who: Speaker, words: &str) {
        let ((user, chat), mut workspace) = (user_and_chat(who), self.state());
        let payload = json!({
            "command": "/matins", "text": words, "user_id": user, "channel_id": chat, "team_id": TEAM,
            "trigger_id": workspace.next_ts(),
        });
        workspace.send("slash_commands", payload);
    }

    /// The file as a message refers to it.
    fn hold(&self, file: &File, user: &str) -> Value {
        self.state().files.push(file.clone());
        let place = self.state().files.len() - 1;
        json!({
            "id": format!("F{place}"), "name": file.name, "mimetype": file.media_type, "size": file.bytes.len(),
            "user": user, "url_private_download": format!("{}/files-pri/{place}", self.url()),
        })
    }

    fn clip(&self, sound: &[u8], user: &str) -> Value {
        let file =
            File { name: "audio_message.m4a".into(), media_type: "audio/mp4".into(), bytes: sound.into() };
        let mut clip = self.hold(&file, user);
        clip["subtype"] = "slack_audio".into();
        clip
    }

    fn share(&self, file: Value, caption: &str) {
        self.write(json!({ "subtype": "file_share", "text": encoded(caption), "files": [file] }));
    }

    fn pass_on(&self, text: &str, files: &[Value]) {
        let shared = json!({ "is_share": true, "is_msg_unfurl": true, "author_id": Self::STRANGER, "text": encoded(text), "files": files });
        self.write(json!({ "text": "", "attachments": [shared] }));
    }

    fn change_reaction(&self, kind: &str, to: &Seen, emoji: &str) {
        let event = json!({
            "type": kind, "user": Self::OWNER, "reaction": if emoji == "👍" { "+1" } else { "-1" },
            "item_user": BOT, "item": { "type": "message", "channel": Self::CHAT, "ts": to.key },
        });
        self.state().report(event, false);
    }
}

impl Screen for StandInSlack {
    fn connection(&self) -> Connection {
        let settings =
            json!({ "owner": Self::OWNER, "chat": Self::CHAT, "since": 0, "api_url": self.api_url() });
        Connection::new("slack", "slack", &settings, Some(Secret::new(Self::tokens()))).unwrap()
    }

    fn seen(&self) -> Vec<Seen> {
        let workspace = self.state();
        let seen = |message: &Value| Seen {
            key: message["ts"].as_str().unwrap().to_owned(),
            file: workspace.file(&message["files"][0]).cloned(),
            has_preview: workspace.previewed.contains(&message["ts"]),
            ..blocks::show(message).unwrap_or_default()
        };
        workspace.messages.iter().filter(|message| message["user"] == BOT).map(seen).collect()
    }

    fn limit_rate(&self, after: usize, seconds: u64) {
        self.state().limit = Some((after, seconds));
    }
}

impl Keyboard for StandInSlack {
    const HAS_BUTTONS: bool = true;

    fn say(&self, who: Speaker, text: &str) {
        let (user, chat) = user_and_chat(who);
        self.state().write(user, chat, json!({ "text": encoded(text) }));
    }

    fn forward(&self, text: &str) {
        self.pass_on(text, &[]);
    }

    fn reply(&self, to: &Seen, text: &str) {
        self.write(json!({ "text": encoded(text), "thread_ts": to.key }));
    }

    fn press(&self, who: Speaker, on: &Seen, label: &str) {
        let ((user, _), mut workspace) = (user_and_chat(who), self.state());
        let message = workspace.messages.iter().find(|message| message["ts"] == on.key).unwrap().clone();
        let mut buttons =
            message["blocks"].as_array().unwrap().iter().flat_map(|it| it["elements"].as_array().unwrap());
        let mut action = buttons.find(|button| button["text"]["text"] == label).unwrap().clone();
        action["action_ts"] = workspace.next_ts().into();
        let payload = json!({
            "type": "block_actions", "user": { "id": user, "team_id": TEAM }, "channel": { "id": Self::CHAT },
            "response_url": format!("{}/actions/{}", self.url(), on.key), "message": message, "actions": [action],
        });
        workspace.send("interactive", payload);
    }

    fn react(&self, to: &Seen, emoji: &str) {
        self.change_reaction("reaction_added", to, emoji);
    }

    fn unreact(&self, to: &Seen, emoji: &str) {
        self.change_reaction("reaction_removed", to, emoji);
    }

    fn attach(&self, file: &File, caption: &str) {
        self.share(self.hold(file, Self::OWNER), caption);
    }

    fn record_voice(&self, ogg: &[u8]) {
        self.share(self.clip(ogg, Self::OWNER), "");
    }

    fn forward_voice(&self, ogg: &[u8]) {
        self.pass_on("", &[self.clip(ogg, Self::STRANGER)]);
    }

    fn drop_connections(&self) {
        self.state().peers.clear();
    }

    fn has_typed(&self) -> bool {
        !self.state().marks.is_empty()
    }

    fn words_to_others(&self) -> usize {
        self.state().words_to_others
    }
}
