//! Requests to the client-server API, and its refusals sorted by what to do next.

use std::time::Duration;

use matins_domain::text::one_line;
use matins_domain::{Connection, Failure, Result, Secret};
use matins_net::http;
use reqwest::{Client, Method, RequestBuilder, StatusCode};
use serde_json::Value;
use url::Url;

use matins_net::json;

#[derive(Clone)]
pub struct Homeserver {
    pub url: Url,
    pub token: Option<Secret>,
    /// The command that makes the connection anew.
    pub renewal: String,
    client: Client,
}

impl Homeserver {
    pub fn at(url: &str) -> Result<Self> {
        let url = http::base_url(url, "the homeserver's address")?;
        Ok(Self { url, token: None, renewal: "matins connect matrix".into(), client: http::pinned_client()? })
    }

    pub fn of(self, connection: &Connection) -> Result<Self> {
        let server = Self { renewal: format!("matins reconnect {}", connection.name), ..self };
        let token =
            connection.secret.as_ref().ok_or_else(|| server.signed_out("the access token is missing"))?;
        server.with_token(token)
    }

    pub fn with_token(self, token: &Secret) -> Result<Self> {
        Ok(Self { token: Some(http::token(token, "the access token")?), ..self })
    }

    /// Below `/_matrix`. Each segment stays one segment, whatever it holds.
    pub fn address(&self, segments: &[&str], query: &[(&str, &str)]) -> Url {
        let mut url = self.url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().push("_matrix").extend(segments);
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        url
    }

    pub fn request(&self, method: Method, segments: &[&str], query: &[(&str, &str)]) -> RequestBuilder {
        self.signed(self.client.request(method, self.address(segments, query)))
    }

    pub fn signed(&self, request: RequestBuilder) -> RequestBuilder {
        self.token.iter().fold(request, |request, token| request.bearer_auth(token.expose()))
    }

    /// `path` is below `/_matrix/client/v3`, here and in the next two.
    pub async fn get(&self, path: &[&str], query: &[(&str, &str)]) -> Result<Value> {
        self.answer(self.request(Method::GET, &v3(path), query)).await
    }

    /// `None` for what is not there, or may not be seen.
    pub async fn find(&self, path: &[&str]) -> Result<Option<Value>> {
        match self.exchange(self.request(Method::GET, &v3(path), &[])).await? {
            (StatusCode::NOT_FOUND | StatusCode::FORBIDDEN, _) => Ok(None),
            (_, answer) => answer.map(Some),
        }
    }

    pub async fn write(&self, method: Method, path: &[&str], body: &Value) -> Result<Value> {
        self.answer(self.request(method, &v3(path), &[]).json(body)).await
    }

    pub async fn answer(&self, request: RequestBuilder) -> Result<Value> {
        self.exchange(request).await?.1
    }

    /// A field that an answer must have.
    pub fn field(&self, answer: &Value, name: &str) -> Result<String> {
        let lacking =
            || Failure::wait(format_args!("the answer of {} lacks `{name}`", http::host(&self.url)));
        answer[name].as_str().map(str::to_owned).ok_or_else(lacking)
    }

    pub async fn exchange(&self, request: RequestBuilder) -> Result<(StatusCode, Result<Value>)> {
        let response = http::send(request).await?;
        let (status, wait) = (response.status(), http::retry_after(response.headers()));
        let body = json::read(response).await?;
        if status.is_success() && !body.is_null() {
            return Ok((status, Ok(body)));
        }
        // Before Matrix 1.10, the time to wait was only in the body.
        let retry_after = wait.or(body["retry_after_ms"].as_u64().map(Duration::from_millis));
        Ok((status, Err(Failure { retry_after, ..self.refusal(status, &body) })))
    }

    fn refusal(&self, status: StatusCode, body: &Value) -> Failure {
        let host = http::host(&self.url);
        let Some(code) = body["errcode"].as_str() else {
            let cause = format!("{host} answered {status}, but not as a Matrix homeserver does");
            return if status.is_success() {
                Failure::wait(cause)
            } else {
                http::strangers_failure(status, &cause)
            };
        };
        let said = body["error"].as_str().unwrap_or(code).to_owned();
        let said = self.token.iter().fold(said, |said, token| said.replace(token.expose(), "…"));
        let cause = format!("{host} refused: {}", one_line(&said, 200));
        match code {
            "M_UNKNOWN_TOKEN" | "M_MISSING_TOKEN" => {
                self.signed_out(&format!("{host} refused the access token"))
            }
            "M_CONSENT_NOT_GIVEN" => Failure::fix(format_args!("{host} wants its terms accepted"))
                .with_fix("Sign in as the bot with a Matrix app, and accept them."),
            "M_TOO_LARGE" => Failure::rephrase(format_args!("the file is larger than {host} takes")),
            // Signing in again would not help.
            _ if status == StatusCode::FORBIDDEN => Failure::fix(cause),
            _ => http::status_failure(status, &cause),
        }
    }

    fn signed_out(&self, cause: &str) -> Failure {
        Failure::sign_in(cause)
            .with_fix(format_args!("Run `{}` with the bot's password, or a new token.", self.renewal))
    }
}

pub fn v3<'a>(path: &[&'a str]) -> Vec<&'a str> {
    [&["client", "v3"], path].concat()
}
