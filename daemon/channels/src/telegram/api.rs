//! The methods of the Bot API that are used. The token is in every URL, so no failure shows one.

use std::time::Duration;

use matins_domain::text::one_line;
use matins_domain::{Button, Explain, Failure, File, Result, Secret, SystemClock};
use matins_net::http;
use reqwest::multipart::{Form, Part};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::{Value, json};
use url::Url;

use crate::chat::within;
use matins_net::json;

const TELEGRAM: &str = "https://api.telegram.org";
/// Beyond a poll's own wait. A socket that died while the machine slept stays silent.
const PATIENCE: Duration = Duration::from_secs(15);
const CALLBACK_DATA_LIMIT: usize = 64;
const BUTTONS_PER_ROW: usize = 3;
const LARGEST_PHOTO: usize = 10_000_000;

#[derive(Clone)]
pub struct Bot {
    server: Url,
    pub token: Secret,
}

impl Bot {
    pub fn new(api_url: Option<&str>, token: &Secret) -> Result<Self> {
        let server = http::base_url(api_url.unwrap_or(TELEGRAM), "the Bot API's address")
            .map_err(|failure| failure.in_field("api-url"))?;
        let token = http::token(token, "the bot token")?;
        if !token.expose().chars().all(|c| c.is_ascii_alphanumeric() || ":_-".contains(c)) {
            return Err(bad_token("the bot token does not look like 123456:ABC-def"));
        }
        Ok(Self { server, token })
    }

    /// Survives a new token, whose first part is the bot's id.
    pub fn identity(&self) -> String {
        let id = self.token.expose().split_once(':').map_or("", |(id, _)| id);
        format!("{id}@{}", self.server.authority())
    }

    pub async fn username(&self) -> Result<String> {
        let me = self.call("getMe", json!({})).await?;
        me["username"].as_str().map(Into::into).ok_or_else(|| self.not_telegram(StatusCode::OK))
    }

    /// Acknowledges the updates before `offset`, and waits up to `seconds` for later ones.
    pub async fn updates(&self, offset: Option<i64>, seconds: u64) -> Result<Vec<Value>> {
        let kinds = ["message", "callback_query", "message_reaction"];
        let poll = json!({ "offset": offset.unwrap_or(0), "timeout": seconds, "allowed_updates": kinds });
        match self.call("getUpdates", poll).await? {
            Value::Array(updates) => Ok(updates),
            _ => Err(self.not_telegram(StatusCode::OK)),
        }
    }

    pub async fn send(&self, chat: u64, text: &str, is_html: bool, buttons: &[Button]) -> Result<String> {
        // For a preview, Telegram would fetch a stranger's link.
        let mut message =
            json!({ "chat_id": chat, "text": text, "link_preview_options": { "is_disabled": true } });
        if is_html {
            message["parse_mode"] = "HTML".into();
        }
        // For one unfit button, Telegram would refuse the whole message.
        let fit = buttons.iter().filter(|button| (1..=CALLBACK_DATA_LIMIT).contains(&button.command.len()));
        let keys: Vec<_> =
            fit.map(|button| json!({ "text": button.label, "callback_data": button.command })).collect();
        if !keys.is_empty() {
            message["reply_markup"] =
                json!({ "inline_keyboard": keys.chunks(BUTTONS_PER_ROW).collect::<Vec<_>>() });
        }
        Ok(self.call("sendMessage", message).await?["message_id"].to_string())
    }

    /// A picture that Telegram will not take as a photo goes as a document.
    pub async fn upload(&self, chat: u64, file: &File) -> Result<String> {
        let upload = async |method: &str, field: &'static str| {
            let part = Part::bytes(file.bytes.clone()).file_name(file.name.clone());
            let part = part.mime_str(&file.media_type).or_fix("the file's type")?;
            let form = Form::new().text("chat_id", chat.to_string()).part(field, part);
            answer(self.request(method)?.multipart(form)).await
        };
        let is_photo =
            ["image/jpeg", "image/png"].contains(&&*file.media_type) && file.bytes.len() <= LARGEST_PHOTO;
        let as_photo = if is_photo { Some(upload("sendPhoto", "photo").await?) } else { None };
        let (status, answer) = match as_photo.filter(|(status, _)| *status != StatusCode::BAD_REQUEST) {
            Some(answered) => answered,
            None => upload("sendDocument", "document").await?,
        };
        Ok(self.result(status, answer)?["message_id"].to_string())
    }

    pub async fn download(&self, file_id: &str, limit: usize) -> Result<Vec<u8>> {
        let file = self.call("getFile", json!({ "file_id": file_id })).await?;
        let path =
            file["file_path"].as_str().ok_or_else(|| Failure::fix("Telegram does not hand that file out"))?;
        let url = format!("{}file/bot{}/{path}", self.server, self.token.expose());
        http::download(http::pinned_client()?.get(url), limit).await
    }

    pub async fn answer_press(&self, id: &Value) -> Result<()> {
        self.call("answerCallbackQuery", json!({ "callback_query_id": id })).await.map(drop)
    }

    pub async fn remove_buttons(&self, chat: u64, message: &Value) -> Result<()> {
        self.call("editMessageReplyMarkup", json!({ "chat_id": chat, "message_id": message })).await.map(drop)
    }

    /// False if the server has no drafts.
    pub async fn show_draft(&self, chat: u64, id: u64, text: &str) -> Result<bool> {
        self.call_if_known("sendMessageDraft", json!({ "chat_id": chat, "draft_id": id, "text": text })).await
    }

    pub async fn show_typing(&self, chat: u64) -> Result<()> {
        self.call_if_known("sendChatAction", json!({ "chat_id": chat, "action": "typing" })).await.map(drop)
    }

    async fn call(&self, method: &str, arguments: Value) -> Result<Value> {
        let (status, answer) = self.post(method, arguments).await?;
        self.result(status, answer)
    }

    async fn call_if_known(&self, method: &str, arguments: Value) -> Result<bool> {
        match self.post(method, arguments).await? {
            (StatusCode::NOT_FOUND, _) => Ok(false),
            (status, answer) => self.result(status, answer).map(|_| true),
        }
    }

    async fn post(&self, method: &str, arguments: Value) -> Result<(StatusCode, Value)> {
        let request = self.request(method)?.json(&arguments);
        match arguments["timeout"].as_u64().map(|seconds| Duration::from_secs(seconds) + PATIENCE) {
            Some(limit) => within(limit, &SystemClock, answer(request.timeout(limit))).await,
            None => answer(request).await,
        }
    }

    fn request(&self, method: &str) -> Result<RequestBuilder> {
        Ok(http::pinned_client()?.post(format!("{}bot{}/{method}", self.server, self.token.expose())))
    }

    fn result(&self, status: StatusCode, mut answer: Value) -> Result<Value> {
        if answer["ok"] == false {
            return Err(self.refusal(status, &answer));
        }
        answer.get_mut("result").map(Value::take).ok_or_else(|| self.not_telegram(status))
    }

    fn not_telegram(&self, status: StatusCode) -> Failure {
        let host = http::host(&self.server);
        http::strangers_failure(
            status,
            &format!("{host} answered {status}, but not as Telegram's Bot API does"),
        )
    }

    fn refusal(&self, status: StatusCode, answer: &Value) -> Failure {
        let reason = answer["description"].as_str().unwrap_or(status.as_str());
        let reason = one_line(&reason.replace(self.token.expose(), "…"), 200);
        let cause = format!("Telegram refused: {reason}");
        let failure =
            match status.as_u16() {
                // A token of the wrong form gets 404.
                401 | 404 => bad_token("Telegram refused the bot token"),
                403 => Failure::fix(cause)
                    .with_fix("Open the bot's chat in Telegram, unblock it and press Start."),
                400 if reason.contains("chat not found") => Failure::fix(cause)
                    .with_fix("Press Start in the bot's chat, and check `owner` in config.toml."),
                409 if reason.to_lowercase().contains("webhook") => Failure::fix(cause).with_fix(
                    "Another service gets this bot's messages. Remove its webhook (`deleteWebhook`), or make a new bot with @BotFather.",
                ),
                409 => Failure::fix(cause).with_fix(
                    "Another program, or another Matins, reads this bot's messages. Stop it, or make a new bot with @BotFather.",
                ),
                _ => http::status_failure(status, &cause),
            };
        Failure {
            retry_after: answer["parameters"]["retry_after"].as_u64().map(Duration::from_secs),
            ..failure
        }
    }
}

async fn answer(request: RequestBuilder) -> Result<(StatusCode, Value)> {
    let response = http::send(request).await?;
    Ok((response.status(), json::read(response).await?))
}

/// From the last id and not the highest, since ids can restart lower.
pub fn offset_after(updates: &[Value]) -> Option<i64> {
    updates.iter().rev().find_map(|update| update["update_id"].as_i64()?.checked_add(1))
}

pub fn bad_token(cause: &str) -> Failure {
    Failure::sign_in(cause)
        .with_fix("Copy the token from @BotFather and run `matins connect telegram` again.")
}
