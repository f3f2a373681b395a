//! The Web API, as the owner.

use std::cell::Cell;
use std::time::Duration;

use jiff::Timestamp;
use matins_domain::{ChatPlace, Receipt, Result, Secret};
use matins_net::api::{Api, Credential, Method, Reply, Request};
use matins_net::json::text;
use matins_net::{http, slack};
use serde_json::{Value, json};

use crate::access::explain;

pub struct Client {
    api: Api,
    server_time: Cell<Option<Timestamp>>,
    /// The longest `Retry-After` since it was last taken.
    wait: Cell<Duration>,
}

impl Client {
    pub fn new(api_url: Option<&str>, token: &Secret) -> Result<Self> {
        let base = http::base_url(api_url.unwrap_or(slack::API_URL), "the API's address")
            .map_err(|failure| failure.in_field("api-url"))?;
        let api = Api::new(base, Credential::Bearer(token.clone()));
        Ok(Self { api, server_time: Cell::default(), wait: Cell::default() })
    }

    /// As a position, by Slack's clock at its last answer.
    pub fn now(&self) -> u64 {
        self.server_time.get().unwrap_or_else(Timestamp::now).as_microsecond().unsigned_abs()
    }

    pub fn take_wait(&self) -> Duration {
        self.wait.take()
    }

    fn request(&self, method: &str, arguments: &Value) -> Request {
        self.api.request(Method::POST, &[method]).form(slack::form(arguments))
    }

    pub async fn send(&self, method: &str, arguments: &Value) -> Result<Reply> {
        let reply = self.api.send(&self.request(method, arguments)).await?;
        self.server_time.set(reply.date());
        self.wait.set(self.wait.get().max(http::retry_after(&reply.headers).unwrap_or_default()));
        Ok(reply)
    }

    /// If Slack refuses with one of the `bearable` errors, its answer is given all the same.
    pub async fn call(&self, method: &str, arguments: &Value, bearable: &[&str]) -> Result<Value> {
        let reply = self.send(method, arguments).await?;
        slack::answer(method, &reply, explain).or_else(|failure| {
            reply
                .json()
                .ok()
                .filter(|answer: &Value| bearable.contains(&text(&answer["error"])))
                .ok_or(failure)
        })
    }

    /// Once, and as plain text: nothing in it is markup, a mention or a link to preview.
    pub async fn post(&self, place: &ChatPlace, words: &str) -> Result<Receipt> {
        const METHOD: &str = "chat.postMessage";
        let message = json!({
            "channel": place.chat, "thread_ts": place.thread, "text": slack::escaped(words),
            "mrkdwn": false, "parse": "none", "link_names": false, "unfurl_links": false, "unfurl_media": false,
        });
        let judge = |reply: Reply| {
            let answer: Value = reply.json().unwrap_or_default();
            // Slack says of these two errors that a part of the call may have succeeded.
            let is_doubtful = matches!(text(&answer["error"]), "fatal_error" | "internal_error")
                || (answer["ok"].is_null() && !reply.status.is_client_error());
            match slack::answer(METHOD, &reply, explain) {
                Ok(_) => Ok(Receipt::Done { remark: None, inverse: None }),
                Err(failure) if is_doubtful => Ok(Receipt::Unknown(failure)),
                Err(failure) => Err(failure),
            }
        };
        self.api.change(&self.request(METHOD, &message), judge).await
    }
}
