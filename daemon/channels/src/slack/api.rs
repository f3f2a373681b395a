//! Calls to the Web API.

use matins_domain::{Failure, File, Result, Secret};
use matins_net::api::Reply;
use matins_net::http;
use matins_net::json::text;
use matins_net::slack::{self, Refusal};
use reqwest::header::CONTENT_TYPE;
use serde_json::{Value, json};

use super::tokens::{self, Kind, Tokens};
use crate::live::Server;

#[derive(Clone)]
pub struct Api {
    pub server: Server,
    pub tokens: Tokens,
}

impl Api {
    pub fn new(api_url: Option<&str>, tokens: Tokens) -> Result<Self> {
        Ok(Self { server: Server::new(api_url, slack::API_URL, &[])?, tokens })
    }

    /// Checks both tokens, and gives what Slack says of the bot.
    pub async fn identify(&self) -> Result<Value> {
        let me = self.call("auth.test", json!({})).await?;
        self.socket_link().await?;
        match me["app_id"].as_str().zip(self.tokens.app_id()) {
            Some((one, other)) if one != other => {
                Err(tokens::APP.refusal("the tokens are of two different apps"))
            }
            _ => Ok(me),
        }
    }

    /// Good for one connection.
    pub async fn socket_link(&self) -> Result<String> {
        let answer =
            self.call_with(&tokens::APP, &self.tokens.app, "apps.connections.open", json!({})).await?;
        Ok(text(&answer["url"]).to_owned())
    }

    /// Gives the file's id, since Slack makes its message only later.
    pub async fn upload(&self, chat: &str, file: &File) -> Result<String> {
        let wish = json!({ "filename": file.name, "length": file.bytes.len() });
        let slot = self.call("files.getUploadURLExternal", wish).await?;
        let request = http::pinned_client()?.post(self.server.own(text(&slot["upload_url"]))?);
        let request = request.header(CONTENT_TYPE, "application/octet-stream").body(file.bytes.clone());
        http::accept(http::send(request).await?)?;
        let files = json!([{ "id": slot["file_id"], "title": file.name }]);
        self.call("files.completeUploadExternal", json!({ "files": files, "channel_id": chat })).await?;
        Ok(text(&slot["file_id"]).to_owned())
    }

    /// The link of a file from another service, such as a drive, leads to that service.
    pub async fn download(&self, link: &str, limit: usize) -> Result<Vec<u8>> {
        let request = http::pinned_client()?.get(self.server.own(link)?);
        http::download(request.bearer_auth(self.tokens.bot.expose()), limit).await
    }

    /// To the `response_url` of a press, which needs no token.
    pub async fn respond(&self, link: &str, message: &Value) -> Result<()> {
        http::send(http::pinned_client()?.post(self.server.own(link)?).json(message)).await.map(drop)
    }

    pub async fn call(&self, method: &str, arguments: Value) -> Result<Value> {
        self.call_with(&tokens::BOT, &self.tokens.bot, method, arguments).await
    }

    async fn call_with(&self, kind: &Kind, token: &Secret, method: &str, arguments: Value) -> Result<Value> {
        let request = http::pinned_client()?.post(self.server.url(&[method])).bearer_auth(token.expose());
        let reply = Reply::of(http::send(http::with_form(request, &slack::form(&arguments))).await?).await?;
        slack::answer(method, &reply, |refusal| explain(kind, refusal))
    }
}

fn explain(token: &Kind, refusal: Refusal) -> Failure {
    if refusal.is_of_the_token() {
        return token.refusal(&format!("Slack refused {}: {}", token.name, refusal.error));
    }
    let Refusal { error, needed, failure } = refusal;
    match error.as_str() {
        "missing_scope" => Failure::fix(format_args!("{} lacks the scope {needed}", token.name)).with_fix(
            "Add it at https://api.slack.com/apps: to the bot under OAuth & Permissions, and then reinstall the \
             app; to the app-level token under Basic Information.",
        ),
        "messages_tab_disabled" => {
            failure.with_fix("Turn on the Messages Tab under App Home, in the app's settings.")
        }
        "user_not_found" | "user_not_visible" | "user_disabled" | "cannot_dm_bot" => failure
            .with_fix("Give your own member id, in the workspace that the app is installed to.")
            .in_field("owner"),
        "channel_not_found" => failure
            .with_fix("Connect again, with two tokens of the same app, which must be installed to your workspace."),
        _ => failure,
    }
}
