//! Socket Mode, and the history for what it missed.

use std::time::Duration;

use async_trait::async_trait;
use matins_domain::{Failure, Result};
use matins_net::json::{list, text};
use matins_net::slack::{position, ts};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::api::Api;
use super::event;
use crate::live::{Entry, MOST_PAGES, PAGE, Service, Signals, patiently};

/// The next envelope must be acknowledged within three seconds.
const LONGEST_LOOKUP: Duration = Duration::from_secs(2);

#[async_trait]
impl Service for Api {
    type Session = ();

    async fn attend(&self, (): &mut (), signals: &Signals) -> Result<()> {
        let mut socket = self.server.socket(&self.socket_link().await?, &[]).await?;
        while let Ok(envelope) = socket.receive().await {
            // Before it is stored: should that fail, the history still has it.
            let id = &envelope["envelope_id"];
            if id.is_string() && socket.send(&json!({ "envelope_id": id })).await.is_err() {
                break;
            }
            let payload = &envelope["payload"];
            match text(&envelope["type"]) {
                "hello" => signals.joined().await,
                "disconnect" if envelope["reason"] == "link_disabled" => {
                    return Err(Failure::fix("Socket Mode is turned off for the Slack app")
                        .with_fix("Turn it on under Socket Mode, at https://api.slack.com/apps."));
                }
                "disconnect" => break,
                "events_api" => {
                    // It goes without its parent sooner than wait: the history may not reach that thread.
                    let parent = timeout(LONGEST_LOOKUP, self.parent(&payload["event"], signals)).await;
                    signals
                        .pass(event::read(payload, &parent.ok().and_then(Result::ok).unwrap_or_default()))
                        .await;
                }
                "interactive" => signals.pass(event::press(payload)).await,
                "slash_commands" => signals.pass(event::command(payload)).await,
                _ => {}
            }
        }
        Ok(())
    }

    /// Replies are not in the history, so it is read without `oldest`: the last page then also has older
    /// messages, each with the time of its latest reply.
    async fn history(&self, chat: &str, after: u64) -> Result<Vec<Entry>> {
        let is_new = |message: &Value, field: &str| position(&message[field]).is_some_and(|at| at > after);
        let messages = self.pages("conversations.history", json!({ "channel": chat }), after).await?;
        let mut missed = Vec::new();
        for message in &messages {
            missed
                .extend(is_new(message, "ts").then(|| event::message(chat, true, message, &message["root"])));
            if is_new(message, "latest_reply") {
                let thread = json!({ "channel": chat, "ts": message["ts"], "oldest": ts(after) });
                let replies = self.pages("conversations.replies", thread, 0).await?;
                let replies =
                    replies.iter().filter(|reply| is_new(reply, "ts") && reply["ts"] != message["ts"]);
                // One that was also sent to the chat is in the history too.
                for entry in replies.map(|reply| event::message(chat, true, reply, message)) {
                    missed.retain(|known: &Entry| known.position != entry.position);
                    missed.push(entry);
                }
            }
        }
        Ok(missed)
    }

    async fn newest(&self, chat: &str) -> Result<u64> {
        let page = self.call("conversations.history", json!({ "channel": chat, "limit": PAGE })).await?;
        let times = list(&page["messages"]).iter().flat_map(|it| [&it["ts"], &it["latest_reply"]]);
        Ok(times.filter_map(position).max().unwrap_or(0))
    }

    async fn open_chat(&self, user: &str) -> Result<String> {
        Ok(text(&self.call("conversations.open", json!({ "users": user })).await?["channel"]["id"])
            .to_owned())
    }
}

impl Api {
    /// The message that this one replies to, or null. A stranger's must not use up the rate limit.
    async fn parent(&self, message: &Value, signals: &Signals) -> Result<Value> {
        if !message["thread_ts"].is_string() || !signals.wants(text(&message["channel"])) {
            return Ok(Value::Null);
        }
        let thread = json!({ "channel": message["channel"], "ts": message["thread_ts"], "limit": 1 });
        Ok(self.call("conversations.replies", thread).await?["messages"][0].clone())
    }

    /// Up to the page that reaches back to the position `until`.
    async fn pages(&self, method: &str, mut arguments: Value, until: u64) -> Result<Vec<Value>> {
        let mut messages = Vec::new();
        arguments["limit"] = PAGE.into();
        for _ in 0..MOST_PAGES {
            let page = patiently(|| self.call(method, arguments.clone())).await?;
            messages.extend_from_slice(list(&page["messages"]));
            let next = text(&page["response_metadata"]["next_cursor"]);
            if next.is_empty()
                || messages.last().and_then(|it| position(&it["ts"])).is_some_and(|at| at <= until)
            {
                break;
            }
            arguments["cursor"] = next.into();
        }
        Ok(messages)
    }
}
