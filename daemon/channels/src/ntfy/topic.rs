//! One topic on an ntfy server. Its name is a secret, so no failure shows it.

use async_trait::async_trait;
use matins_domain::text::one_line;
use matins_domain::{Failure, File, Result, Secret, kind};
use matins_net::http;
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::chat::{Outlet, Part};
use crate::text::{Span, unstyled};
use matins_net::json;

/// ntfy makes an attachment of 4,096 bytes or more, and cuts what it pushes through Firebase to
/// 4,000 with all its fields.
const LIMIT_BYTES: usize = 3500;
const LONGEST_NAME: usize = 64;
/// Priorities. A low one makes no sound, and a high one pops up.
const LOW: &str = "2";
const USUAL: &str = "3";
const HIGH: &str = "4";
/// Codes of ntfy's errors.
const INVALID_PRIORITY: u64 = 40007;
const NO_ATTACHMENTS: u64 = 40014;

#[derive(Serialize, Deserialize)]
pub struct Topic {
    url: Secret,
    /// An access token, or `user:password`.
    login: Option<Secret>,
}

struct Answer {
    status: StatusCode,
    body: Value,
    /// What it means, if it is not what was hoped for.
    failure: Failure,
}

impl Topic {
    /// ntfy's own pages write a topic without its scheme.
    pub fn new(typed: &str, login: Option<Secret>) -> Result<Self> {
        let scheme = if typed.contains("://") { "" } else { "https://" };
        let login = login.map(|login| match login.expose().contains(':') {
            true => Ok(login),
            false => http::token(&login, "the access token"),
        });
        let topic = Self { url: Secret::new([scheme, typed.trim()].concat()), login: login.transpose()? };
        topic.url().map(|_| topic)
    }

    pub fn origin(&self) -> Result<String> {
        Ok(self.url()?.origin().ascii_serialization())
    }

    /// That it may be written to, without writing: ntfy checks the right first, and then refuses the priority.
    pub async fn check(&self) -> Result<()> {
        let mut health = self.url()?;
        health.set_path("/v1/health");
        let Answer { status, body, failure } = ask(http::pinned_client()?.get(health.clone())).await?;
        if !body["healthy"].is_boolean() {
            let cause = format!("{} answered {status}, but not as ntfy does", http::host(&health));
            return Err(Failure { cause, ..failure }.with_fix("Copy the topic's address from the ntfy app."));
        }
        let Answer { body, failure, .. } = ask(self.request(&[("priority", "none")])?).await?;
        if body["code"] == INVALID_PRIORITY { Ok(()) } else { Err(failure) }
    }

    pub async fn is_public(&self) -> Result<bool> {
        let answer = ask(http::pinned_client()?.get(format!("{}/auth", self.url()?))).await?;
        match answer.status {
            StatusCode::OK => Ok(true),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Ok(false),
            _ => Err(answer.failure),
        }
    }

    fn url(&self) -> Result<Url> {
        let mut url = http::base_url(self.url.expose(), "the topic's address")?;
        let name = url.path().trim_matches('/').to_owned();
        let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_name || !(1..=LONGEST_NAME).contains(&name.len()) {
            return Err(Failure::rephrase("the address is not that of an ntfy topic").with_fix(format_args!(
                "Write it as https://ntfy.sh/TOPIC. A topic has up to {LONGEST_NAME} letters, digits, - and _."
            )));
        }
        url.set_path(&name);
        Ok(url)
    }

    /// Fields go in the query, which unlike a header holds any character.
    fn request(&self, fields: &[(&str, &str)]) -> Result<RequestBuilder> {
        let mut url = self.url()?;
        url.query_pairs_mut().extend_pairs(fields);
        let request = http::pinned_client()?.request(Method::POST, url);
        Ok(match self.login.as_ref().map(Secret::expose).map(|login| (login, login.split_once(':'))) {
            Some((_, Some((user, password)))) => request.basic_auth(user, Some(password)),
            Some((token, None)) => request.bearer_auth(token),
            None => request,
        })
    }

    /// In the apps, a message takes the place of an earlier one with the same `sid`.
    async fn publish(&self, nonce: &str, fields: &[(&str, &str)], body: Vec<u8>) -> Result<String> {
        let answer = ask(self.request(&[fields, &[("sid", nonce)]].concat())?.body(body)).await?;
        let id = answer.body["id"].as_str().filter(|_| answer.status.is_success());
        id.map(str::to_owned).ok_or(answer.failure)
    }
}

#[async_trait]
impl Outlet for Topic {
    fn fits(&self, spans: &[Span]) -> bool {
        Value::from(unstyled(spans)).to_string().len() <= LIMIT_BYTES
    }

    /// Never as Markdown, whose pictures the apps would fetch.
    async fn post(&self, part: &Part<'_>) -> Result<String> {
        let (title, priority) = match (heading(part.kind), part.place) {
            ((title, priority), 0) => (title.to_owned(), priority),
            ((title, _), place) => (format!("{title} ({})", place + 1), LOW),
        };
        let fields = [("title", &*title), ("priority", priority)];
        self.publish(&part.nonce, &fields, unstyled(part.spans).into_bytes()).await
    }

    async fn upload(&self, nonce: &str, file: &File) -> Result<String> {
        // Without a name, ntfy would take a small file for a message.
        let name = Some(one_line(&file.name, 200)).filter(|name| !name.is_empty());
        let fields = [("filename", name.as_deref().unwrap_or("file")), ("priority", LOW)];
        self.publish(nonce, &fields, file.bytes.clone()).await
    }
}

/// The title and the priority of a kind of message.
fn heading(kind: &str) -> (&'static str, &'static str) {
    match kind {
        kind::ALERT => ("Coming up", HIGH),
        kind::REMINDER => ("Reminder", HIGH),
        kind::APPROVAL => ("Approval", HIGH),
        kind::VIP => ("Important mail", HIGH),
        kind::BRIEF => ("Brief", USUAL),
        kind::QUESTION => ("After your meeting", USUAL),
        kind::PROBLEM => ("Problem", USUAL),
        kind::DIGEST => ("Digest", LOW),
        kind::REVIEW => ("Review", LOW),
        _ => ("Matins", USUAL),
    }
}

async fn ask(request: RequestBuilder) -> Result<Answer> {
    let response = http::send(request).await?;
    let (status, retry_after) = (response.status(), http::retry_after(response.headers()));
    let host = http::host(response.url()).to_owned();
    let body = json::read(response).await?;
    let reason = body["error"].as_str().map(|reason| format!(" ({})", one_line(reason, 200)));
    let cause = format!("{host} answered {status}{}", reason.unwrap_or_default());
    let failure = match status.as_u16() {
        401 => Failure::sign_in(format_args!("{host} refused the token or password"))
            .with_fix("Connect the topic again with a valid access token, or user:password."),
        403 => Failure::sign_in(format_args!("{host} does not let Matins write to the topic")).with_fix(
            "Connect it with `--secret-stdin` and the access token, or user:password, of a user who may.",
        ),
        _ if body["code"] == NO_ATTACHMENTS => Failure::fix(format_args!("{host} takes no files"))
            .with_fix("Set `attachment-cache-dir` and `base-url` on the server."),
        _ => http::status_failure(status, &cause),
    };
    Ok(Answer { status, body, failure: Failure { retry_after, ..failure } })
}
