//! The owner's direct messages with the bot.

use async_trait::async_trait;
use matins_domain::text::one_line;
use matins_domain::{Attachment, Button, Explain, Failure, File, Result};
use matins_net::http;
use matins_net::json::text;
use reqwest::{Method, multipart};
use serde_json::{Value, json};

use super::api::Api;
use super::{event, markdown};
use crate::chat::{Adapter, Heard, Part};
use crate::live::{Feed, Settings};
use crate::text::{Span, utf16_length};

const LONGEST_CONTENT: usize = 2000;
const LONGEST_LABEL: usize = 80;
/// Of buttons in a row, and of rows.
const MOST_ABREAST: usize = 5;
const SUPPRESS_EMBEDS: u32 = 1 << 2;
const ACTION_ROW: u8 = 1;
const BUTTON: u8 = 2;
const SECONDARY: u8 = 2;
const UPDATE_MESSAGE: u8 = 7;

pub struct Discord {
    api: Api,
    feed: Feed<Api>,
}

impl Discord {
    pub fn new(api: Api, settings: &Settings) -> Self {
        Self { feed: Feed::new(api.clone(), settings), api }
    }

    fn messages(&self) -> [&str; 3] {
        ["channels", &self.feed.chat, "messages"]
    }
}

#[async_trait]
impl Adapter for Discord {
    const HAS_BUTTONS: bool = true;

    fn fits(&self, spans: &[Span]) -> bool {
        // Most of what is tried is far too long, and not worth writing.
        spans.iter().map(|span| utf16_length(&span.text)).sum::<usize>() <= LONGEST_CONTENT
            && utf16_length(&markdown::write(spans)) <= LONGEST_CONTENT
    }

    async fn post(&self, part: &Part<'_>) -> Result<String> {
        let mut message = new_message(&part.nonce, part.buttons);
        message["content"] = markdown::write(part.spans).into();
        Ok(text(&self.api.post(&self.messages(), &message).await?["id"]).to_owned())
    }

    async fn upload(&self, nonce: &str, file: &File) -> Result<String> {
        let mut message = new_message(nonce, &[]);
        message["attachments"] = json!([{ "id": 0, "filename": file.name }]);
        let part = multipart::Part::bytes(file.bytes.clone()).file_name(file.name.clone());
        let part = part.mime_str(&file.media_type).or_fix("the file's type")?;
        let form = multipart::Form::new().text("payload_json", message.to_string());
        let fill = |request: reqwest::RequestBuilder| request.multipart(form.part("files[0]", part));
        Ok(text(&self.api.call(Method::POST, &self.messages(), &[], fill).await?["id"]).to_owned())
    }

    async fn listen(&self, cursor: Option<&str>) -> Result<Heard> {
        self.feed.listen(cursor).await
    }

    async fn show_typing(&self, _: &str, _: &str) -> Result<()> {
        self.api.post(&["channels", &self.feed.chat, "typing"], &json!({})).await.map(drop)
    }

    /// A link expires, so the message is read again for a fresh one. It is signed, and needs no token.
    async fn download(&self, attachment: &Attachment, limit: usize) -> Result<Vec<u8>> {
        let (message, id) = attachment.handle.split_once(' ').unwrap_or_default();
        let message = self.api.get(&["channels", &self.feed.chat, "messages", message], &[]).await?;
        let file = event::files(&message).find(|file| file["id"] == id);
        let file = file.ok_or_else(|| Failure::fix("the file is no longer on Discord"))?;
        http::download(http::pinned_client()?.get(self.api.server.own(text(&file["url"]))?), limit).await
    }

    fn release(&self, press: &str) {
        let (api, chat) = (self.api.clone(), self.feed.chat.clone());
        let [id, token, message] = serde_json::from_str::<[String; 3]>(press).unwrap_or_default();
        tokio::spawn(async move {
            let answer = json!({ "type": UPDATE_MESSAGE, "data": with_buttons(&[]) });
            // A press that is replayed after a cut is past its three seconds.
            if api.post(&["interactions", &id, &token, "callback"], &answer).await.is_err() {
                let path = ["channels", &chat, "messages", &message];
                let _ = api.call(Method::PATCH, &path, &[], |request| request.json(&answer["data"])).await;
            }
        });
    }
}

/// For a few minutes, Discord answers a repeat with the message that it already has.
fn new_message(nonce: &str, buttons: &[Button]) -> Value {
    let mut message = with_buttons(buttons);
    (message["nonce"], message["enforce_nonce"]) = (nonce.into(), true.into());
    message
}

/// For an embed, Discord would fetch a stranger's link. An edit must say so again.
fn with_buttons(buttons: &[Button]) -> Value {
    let button = |(place, button): (usize, &Button)| {
        // Two buttons with the same id would have the message refused.
        let (label, id) = (one_line(&button.label, LONGEST_LABEL), format!("{place} {}", button.command));
        json!({ "type": BUTTON, "style": SECONDARY, "label": label, "custom_id": id })
    };
    let buttons: Vec<_> = buttons.iter().enumerate().map(button).collect();
    let rows = buttons.chunks(MOST_ABREAST).take(MOST_ABREAST);
    let rows: Vec<_> = rows.map(|row| json!({ "type": ACTION_ROW, "components": row })).collect();
    json!({ "components": rows, "flags": SUPPRESS_EMBEDS, "allowed_mentions": { "parse": [] } })
}
