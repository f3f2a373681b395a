//! Calls to the REST API, and its refusals.

use std::time::Duration;

use matins_domain::text::one_line;
use matins_domain::{Failure, Result, Secret};
use matins_net::http;
use matins_net::json::{self, text};
use reqwest::header::{AUTHORIZATION, USER_AGENT};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::Value;

use super::limits;
use crate::live::Server;

const DISCORD: &str = "https://discord.com/api/v10";
/// Of the gateway, and of attachments.
const DOMAINS: &[&str] = &["discord.gg", "discordapp.com", "discordapp.net"];
/// Discord may block an agent of any other form.
const AGENT: &str = concat!("DiscordBot (Matins, ", env!("CARGO_PKG_VERSION"), ")");

#[derive(Clone)]
pub struct Api {
    pub server: Server,
    pub token: Secret,
}

impl Api {
    pub fn new(api_url: Option<&str>, pasted: &Secret) -> Result<Self> {
        let pasted = pasted.expose().trim_start_matches('\u{feff}').trim();
        let token = http::token(&Secret::new(pasted.trim_start_matches("Bot ")), "the bot token")?;
        if !token.expose().contains('.') {
            return Err(bad_token(
                "that is no bot token, but perhaps the application's id, key or client secret",
            ));
        }
        Ok(Self { server: Server::new(api_url, DISCORD, DOMAINS)?, token })
    }

    pub async fn application(&self) -> Result<Value> {
        let application = self.get(&["applications", "@me"], &[]).await?;
        if text(&application["interactions_endpoint_url"]).is_empty() {
            return Ok(application);
        }
        Err(Failure::fix("another service gets the presses of this bot's buttons").with_fix(
            "Clear the Interactions Endpoint URL under General Information, or make a new application.",
        ))
    }

    pub async fn get(&self, path: &[&str], query: &[(&str, String)]) -> Result<Value> {
        self.call(Method::GET, path, query, |request| request).await
    }

    pub async fn post(&self, path: &[&str], body: &Value) -> Result<Value> {
        self.call(Method::POST, path, &[], |request| request.json(body)).await
    }

    pub async fn call(
        &self,
        method: Method,
        path: &[&str],
        query: &[(&str, String)],
        fill: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Value> {
        let mut url = self.server.url(path);
        let route = format!("{method} {url}");
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        limits::wait_for_turn(&route).await?;
        let request = http::pinned_client()?.request(method, url).header(USER_AGENT, AGENT);
        let response =
            http::send(fill(request.header(AUTHORIZATION, format!("Bot {}", self.token.expose())))).await?;
        let (status, retry_after) = (response.status(), http::retry_after(response.headers()));
        if status.is_success() {
            limits::note(route, response.headers());
        }
        let answer = json::read(response).await?;
        if status == StatusCode::NO_CONTENT || (status.is_success() && !answer.is_null()) {
            return Ok(answer);
        }
        // The header is rounded up to whole seconds.
        let exact =
            answer["retry_after"].as_f64().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Err(Failure { retry_after: exact.or(retry_after), ..self.refusal(status, &answer) })
    }

    fn refusal(&self, status: StatusCode, answer: &Value) -> Failure {
        let Some(reason) = answer["message"].as_str() else {
            let cause = format!("{} answered {status}, but not as Discord does", self.server.host());
            return http::status_failure(status, &cause);
        };
        let cause = format!("Discord refused: {}", one_line(reason, 200));
        match (status.as_u16(), answer["code"].as_u64().unwrap_or(0)) {
            (401, _) => bad_token("Discord refused the bot token"),
            (_, 50007 | 50278) => Failure::fix(cause).with_fix(
                "Unblock the bot, and invite it to a server of yours whose members may send you direct messages.",
            ),
            (_, 10013 | 50033) => Failure::fix(cause).with_fix("Give your own user id.").in_field("owner"),
            (_, 10003 | 50001) => Failure::fix(cause).with_fix("The chat is not this bot's. Connect again."),
            (413, _) => Failure::rephrase("the file is larger than Discord takes"),
            (_, 40003) => Failure::wait(cause),
            (403, _) => Failure::fix(cause),
            _ => http::status_failure(status, &cause),
        }
    }
}

pub fn bad_token(cause: &str) -> Failure {
    Failure::sign_in(cause).with_fix(
        "Press Reset Token under Bot, at https://discord.com/developers/applications, and connect again with it.",
    )
}
