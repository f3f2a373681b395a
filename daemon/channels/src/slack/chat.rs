//! The owner's direct messages with the app.

use std::time::Duration;

use async_trait::async_trait;
use matins_domain::{Attachment, File, Result};
use matins_net::json::{list, text};
use matins_net::slack::ts;
use serde_json::{Value, json};
use tokio::sync::{Mutex, watch};
use tokio::time::timeout;

use super::api::Api;
use super::blocks;
use crate::chat::{Adapter, Heard, Part};
use crate::live::{Feed, Settings};
use crate::text::Span;

/// Longer than the time between two renewals.
const TYPING: Duration = Duration::from_secs(6);

pub struct Slack {
    api: Api,
    feed: Feed<Api>,
    /// Has a receiver while a message is marked.
    typing: Mutex<watch::Sender<()>>,
}

impl Slack {
    pub fn new(api: Api, settings: &Settings) -> Self {
        Self { feed: Feed::new(api.clone(), settings), api, typing: Mutex::default() }
    }
}

#[async_trait]
impl Adapter for Slack {
    const HAS_BUTTONS: bool = true;
    const COMMAND_SIGN: char = '!';

    fn fits(&self, spans: &[Span]) -> bool {
        blocks::fits(spans)
    }

    async fn post(&self, part: &Part<'_>) -> Result<String> {
        let mut message = blocks::write(part.spans, part.buttons);
        message["channel"] = self.feed.chat.as_str().into();
        Ok(text(&self.api.call("chat.postMessage", message).await?["ts"]).to_owned())
    }

    async fn upload(&self, _: &str, file: &File) -> Result<String> {
        self.api.upload(&self.feed.chat, file).await
    }

    async fn listen(&self, cursor: Option<&str>) -> Result<Heard> {
        self.feed.listen(cursor).await
    }

    /// An app can show a status only within a thread, so the owner's message gets 👀 for the while.
    async fn show_typing(&self, _: &str, _: &str) -> Result<()> {
        let typing = self.typing.lock().await;
        let Some(position) = self.feed.last_said().filter(|_| typing.send(()).is_err()) else {
            return Ok(());
        };
        let mark = json!({ "channel": self.feed.chat, "timestamp": ts(position), "name": "eyes" });
        let (api, mut renewals) = (self.api.clone(), typing.subscribe());
        let (added, outcome) = tokio::sync::oneshot::channel();
        // In a task, so that the mark also goes if this future is dropped.
        tokio::spawn(async move {
            let _ = added.send(api.call("reactions.add", mark.clone()).await.map(drop));
            while let Ok(Ok(())) = timeout(TYPING, renewals.changed()).await {}
            let _ = api.call("reactions.remove", mark).await;
        });
        outcome.await.unwrap_or(Ok(()))
    }

    async fn download(&self, attachment: &Attachment, limit: usize) -> Result<Vec<u8>> {
        self.api.download(&attachment.handle, limit).await
    }

    /// Not by `chat.update`, which has no way to turn previews off.
    fn release(&self, press: &str) {
        let (api, press) = (self.api.clone(), serde_json::from_str::<Value>(press).unwrap_or_default());
        let kept = list(&press["message"]["blocks"]).iter().filter(|block| block["type"] != "actions");
        let mut message = blocks::message(text(&press["message"]["text"]), kept.cloned().collect());
        message["replace_original"] = true.into();
        tokio::spawn(async move { api.respond(text(&press["response_url"]), &message).await });
    }
}
