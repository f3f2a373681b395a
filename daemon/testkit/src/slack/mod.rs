//! A stand-in for Slack's Web API and Socket Mode, after `@slack/web-api` 8.8 and `@slack/types` 3.4.

mod app;
mod blocks;
mod member;
mod methods;

use std::ops::Deref;

use matins_domain::File;
use serde_json::{Value, json};

use crate::home::TestHome;
use crate::loopback::Loopback;
use crate::socket::{self, Peer, Protocol};
use crate::vendor::StandIn;

const TEAM: &str = "T0000TEAM";
const APP: &str = "A00000APP";
const BOT: &str = "U00000BOT";
const GROUP: &str = "G000GROUP";
const STRANGERS_CHAT: &str = "D0STRANGE";

pub struct StandInSlack {
    api: StandIn<Workspace>,
    _socket: Loopback,
}

#[derive(Default)]
pub struct Workspace {
    /// Of every chat, oldest first, each with its `channel`.
    pub messages: Vec<Value>,
    /// The app has all scopes but this one.
    pub missing_scope: Option<&'static str>,
    /// The names of the bot's reactions, with `+` or `-` before each.
    pub marks: Vec<String>,
    pub member: member::Member,
    pub unacknowledged: Vec<Value>,
    pub sockets_opened: usize,
    acknowledged: Option<Value>,
    /// Those of messages in which a link was unfurled.
    previewed: Vec<Value>,
    files: Vec<File>,
    /// How many more messages are taken, and the seconds to wait then.
    limit: Option<(usize, u64)>,
    words_to_others: usize,
    microsecond: i64,
    tickets: Vec<String>,
    socket_url: String,
    peers: Vec<Peer>,
}

impl Deref for StandInSlack {
    type Target = StandIn<Workspace>;

    fn deref(&self) -> &Self::Target {
        &self.api
    }
}

impl StandInSlack {
    pub const BOT_TOKEN: &str = "xoxb-1-stand-in";
    pub const APP_TOKEN: &str = "xapp-1-A00000APP-2-stand-in";
    pub const OWNER: &str = "U000OWNER";
    pub const STRANGER: &str = "U0STRANGE";
    /// The owner's direct messages with the app.
    pub const CHAT: &str = "D000OWNER";

    pub fn start() -> Self {
        let api = StandIn::serve(Workspace::default(), methods::answer);
        let socket = socket::serve(api.shared_state());
        api.state().socket_url = socket.url().replacen("http", "ws", 1);
        Self { api, _socket: socket }
    }

    /// Starts one, and connects the home to it through the binary.
    pub fn connect(home: &TestHome) -> Self {
        let slack = Self::start();
        home.connect_with_secret(
            &["slack", "--api-url", &slack.api_url(), "--owner", Self::OWNER],
            &Self::tokens(),
        );
        slack
    }

    pub fn api_url(&self) -> String {
        format!("{}/api", self.url())
    }

    pub fn tokens() -> String {
        format!("{}\n{}\n", Self::APP_TOKEN, Self::BOT_TOKEN)
    }

    pub fn is_listened_to(&self) -> bool {
        self.state().peers.iter().any(Peer::is_open)
    }
}

impl Workspace {
    /// A message with these fields. Gives it as it is stored.
    pub fn write(&mut self, user: &str, channel: &str, mut message: Value) -> Value {
        let ts = self.next_ts();
        for (field, value) in
            [("type", "message"), ("user", user), ("channel", channel), ("ts", &ts), ("team", TEAM)]
        {
            message[field] = value.into();
        }
        if let Some(parent) = self.messages.iter_mut().find(|parent| parent["ts"] == message["thread_ts"]) {
            (parent["thread_ts"], parent["latest_reply"]) = (parent["ts"].clone(), json!(ts));
        }
        self.messages.push(message.clone());
        let mut event = message.clone();
        event["channel_type"] = if channel == GROUP { "mpim" } else { "im" }.into();
        self.report(event, false);
        message
    }

    /// Through the Events API.
    pub fn report(&mut self, mut event: Value, is_ext_shared_channel: bool) {
        event["event_ts"] = event.get("ts").cloned().unwrap_or_else(|| self.next_ts().into());
        let payload = json!({
            "type": "event_callback", "team_id": TEAM, "api_app_id": APP, "event_id": format!("Ev{}", self.microsecond),
            "is_ext_shared_channel": is_ext_shared_channel, "event": event,
        });
        self.send("events_api", payload);
    }

    /// To one socket. With none open, it is lost.
    pub fn send(&mut self, kind: &str, payload: Value) {
        let envelope =
            json!({ "type": kind, "envelope_id": self.next_ts(), "retry_attempt": 0, "payload": payload });
        if let Some(peer) = self.peers.iter().rfind(|peer| peer.is_open()) {
            peer.send(&envelope);
            self.unacknowledged.push(envelope);
        }
    }

    /// Says that the sockets will be closed, and sends nothing more through them.
    pub fn disconnect(&mut self, reason: &str) {
        self.peers.drain(..).for_each(|peer| peer.send(&json!({ "type": "disconnect", "reason": reason })));
    }

    fn next_ts(&mut self) -> String {
        self.microsecond = jiff::Timestamp::now().as_microsecond().max(self.microsecond + 1);
        format!("{}.{:06}", self.microsecond / 1_000_000, self.microsecond % 1_000_000)
    }
}

impl Protocol for Workspace {
    fn opened(&mut self, peer: Peer) {
        let Some(ticket) = self.tickets.iter().position(|ticket| peer.target.contains(ticket)) else {
            return;
        };
        self.tickets.remove(ticket);
        self.sockets_opened += 1;
        peer.send(&json!({ "type": "hello", "num_connections": 1, "connection_info": { "app_id": APP } }));
        // Only events are retried, and also one whose acknowledgement came too late.
        self.unacknowledged.extend(self.acknowledged.take());
        self.unacknowledged.retain(|envelope| envelope["type"] == "events_api");
        for envelope in &mut self.unacknowledged {
            (envelope["retry_attempt"], envelope["retry_reason"]) = (json!(1), json!("timeout"));
            peer.send(envelope);
        }
        self.peers.push(peer);
    }

    fn heard(&mut self, _: usize, message: Value) {
        let is_answered = |envelope: &mut Value| envelope["envelope_id"] == message["envelope_id"];
        self.acknowledged = self.unacknowledged.extract_if(.., is_answered).last();
    }
}
