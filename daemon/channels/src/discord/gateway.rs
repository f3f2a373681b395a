//! The gateway, and the history for what it missed.

use std::time::Duration;

use async_trait::async_trait;
use matins_domain::{Failure, Result};
use matins_net::json::{list, text};
use matins_net::socket::{Ended, Socket};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::api::{Api, bad_token};
use super::event;
use crate::live::{Entry, MOST_PAGES, PAGE, Service, Signals, patiently};

const DISPATCH: u64 = 0;
const HEARTBEAT: u64 = 1;
const IDENTIFY: u64 = 2;
const RESUME: u64 = 6;
const RECONNECT: u64 = 7;
const INVALID_SESSION: u64 = 9;
const HEARTBEAT_ACK: u64 = 11;
/// DIRECT_MESSAGES and DIRECT_MESSAGE_REACTIONS. Nothing that is said in a server is sent to us.
const INTENTS: u32 = 1 << 12 | 1 << 13;
/// Discord resets the token of a bot that uses up its daily sessions.
const SPARED_SESSIONS: u64 = 20;
const HELLO_WITHIN: Duration = Duration::from_secs(30);
const AFTER_INVALID_SESSION: Duration = Duration::from_secs(1);
const AFTER_FINAL_REFUSAL: Duration = Duration::from_hours(24);

pub struct Session {
    id: Value,
    link: String,
    /// Of the last event, after which a resumed session goes on.
    sequence: Value,
}

#[async_trait]
impl Service for Api {
    type Session = Option<Session>;

    async fn attend(&self, session: &mut Option<Session>, signals: &Signals) -> Result<()> {
        let link = match session {
            Some(session) => session.link.clone(),
            None => self.gateway_link().await?,
        };
        let mut socket = self.server.socket(&link, &[("v", "10"), ("encoding", "json")]).await?;
        // The socket is then dropped without a closing handshake, which keeps the session alive.
        match self.converse(&mut socket, session, signals).await.err().and_then(|ended| ended.code) {
            Some(4004) => return Err(bad_token("Discord refused the bot token")),
            Some(code @ 4010..=4014) => {
                return Err(Failure::fix(format_args!(
                    "Discord's gateway refuses this bot, with code {code}"
                ))
                .with_fix("Update Matins, or connect a new bot that serves nothing else.")
                .retry_after(AFTER_FINAL_REFUSAL));
            }
            Some(4003 | 4007 | 4009) => *session = None,
            _ => {}
        }
        Ok(())
    }

    async fn history(&self, chat: &str, mut after: u64) -> Result<Vec<Entry>> {
        let (mut missed, path) = (Vec::new(), ["channels", chat, "messages"]);
        for _ in 0..MOST_PAGES {
            let query = [("after", after.to_string()), ("limit", PAGE.to_string())];
            let page = patiently(|| self.get(&path, &query)).await?;
            missed.extend(list(&page).iter().map(event::message));
            after = missed.iter().filter_map(|entry| entry.position).max().unwrap_or(after);
            if list(&page).len() < PAGE {
                break;
            }
        }
        Ok(missed)
    }

    async fn newest(&self, chat: &str) -> Result<u64> {
        let page = self.get(&["channels", chat, "messages"], &[("limit", 1.to_string())]).await?;
        Ok(event::position(&page[0]["id"]).unwrap_or(0))
    }

    async fn open_chat(&self, user: &str) -> Result<String> {
        let chat = self.post(&["users", "@me", "channels"], &json!({ "recipient_id": user })).await?;
        Ok(text(&chat["id"]).to_owned())
    }
}

impl Api {
    async fn gateway_link(&self) -> Result<String> {
        let gateway = self.get(&["gateway", "bot"], &[]).await?;
        let limit = &gateway["session_start_limit"];
        if limit["remaining"].as_u64().is_some_and(|remaining| remaining <= SPARED_SESSIONS) {
            return Err(Failure::wait(
                "the bot has nearly used up the connections that Discord allows in a day",
            )
            .with_fix("Stop any other program that uses the same bot.")
            .retry_after(Duration::from_millis(limit["reset_after"].as_u64().unwrap_or(0))));
        }
        Ok(text(&gateway["url"]).to_owned())
    }

    /// `Ok` if it is for us to end the socket.
    async fn converse(
        &self,
        socket: &mut Socket,
        session: &mut Option<Session>,
        signals: &Signals,
    ) -> Result<(), Ended> {
        let Ok(hello) = timeout(HELLO_WITHIN, socket.receive()).await else { return Ok(()) };
        let Some(interval) = hello?["d"]["heartbeat_interval"].as_u64().map(Duration::from_millis) else {
            return Ok(());
        };
        socket.send(&self.greeting(session.as_ref())).await?;
        let jitter = f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX);
        let (mut next_beat, mut is_acknowledged) = (Instant::now() + interval.mul_f64(jitter), true);
        loop {
            let Ok(payload) = timeout_at(next_beat, socket.receive()).await else {
                if !std::mem::take(&mut is_acknowledged) {
                    return Ok(());
                }
                socket.send(&heartbeat(session.as_ref())).await?;
                next_beat = Instant::now() + interval;
                continue;
            };
            let payload = payload?;
            match payload["op"].as_u64() {
                Some(DISPATCH) => dispatch(&payload, session, signals).await,
                Some(HEARTBEAT) => socket.send(&heartbeat(session.as_ref())).await?,
                Some(HEARTBEAT_ACK) => is_acknowledged = true,
                Some(RECONNECT) => return Ok(()),
                Some(INVALID_SESSION) => {
                    session.take_if(|_| payload["d"] != true);
                    sleep(AFTER_INVALID_SESSION).await;
                    return Ok(());
                }
                _ => {}
            }
        }
    }

    fn greeting(&self, session: Option<&Session>) -> Value {
        let token = self.token.expose();
        let properties = json!({ "os": std::env::consts::OS, "browser": "Matins", "device": "Matins" });
        match session {
            Some(Session { id, sequence, .. }) => {
                json!({ "op": RESUME, "d": { "token": token, "session_id": id, "seq": sequence } })
            }
            None => {
                json!({ "op": IDENTIFY, "d": { "token": token, "intents": INTENTS, "properties": properties } })
            }
        }
    }
}

fn heartbeat(session: Option<&Session>) -> Value {
    json!({ "op": HEARTBEAT, "d": session.map(|session| &session.sequence) })
}

/// A resumed session is told all that it missed, so only a new one needs the history.
async fn dispatch(payload: &Value, session: &mut Option<Session>, signals: &Signals) {
    let (kind, data) = (text(&payload["t"]), &payload["d"]);
    if kind == "READY" {
        let link = text(&data["resume_gateway_url"]).to_owned();
        *session = Some(Session { id: data["session_id"].clone(), link, sequence: Value::Null });
        signals.joined().await;
    }
    if let Some(session) = session {
        session.sequence = payload["s"].clone();
        signals.pass(event::read(kind, data, &format!("{} {}", text(&session.id), session.sequence))).await;
    }
}
