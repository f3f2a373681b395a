//! A vendor's JSON API: its credentials go to one origin only, and its refusals are sorted once.

use std::cell::OnceCell;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use matins_domain::text::one_line;
use matins_domain::{Explain, Failure, Receipt, Result, Secret};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
pub use reqwest::{Method, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::http;
use crate::oauth::Tokens;

const LARGEST_REPLY: usize = 32 << 20;

pub enum Credential {
    None,
    Bearer(Secret),
    /// A key in a header of this name.
    Key(&'static str, Secret),
    OAuth(Tokens),
}

pub struct Api {
    base: Url,
    credential: Credential,
    headers: Vec<(&'static str, String)>,
    client: OnceCell<reqwest::Client>,
}

#[derive(Clone)]
pub struct Request {
    method: Method,
    url: Url,
    headers: Vec<(&'static str, String)>,
    body: Option<Body>,
}

#[derive(Clone)]
enum Body {
    Json(Value),
    Form(Vec<(String, String)>),
}

pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    pub(crate) host: String,
}

impl Api {
    /// `base` comes from [`http::base_url`].
    pub fn new(base: Url, credential: Credential) -> Self {
        Self { base, credential, headers: Vec::new(), client: OnceCell::new() }
    }

    /// A header for every request.
    #[must_use]
    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    /// Each segment stays one segment, whatever it holds.
    pub fn request(&self, method: Method, segments: &[&str]) -> Request {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        Request { method, url, headers: self.headers.clone(), body: None }
    }

    pub fn get(&self, segments: &[&str]) -> Request {
        self.request(Method::GET, segments)
    }

    /// A link that the API itself gave, such as that of the next page.
    pub fn follow(&self, link: &str) -> Result<Request> {
        let url = self.base.join(link).ok().filter(|url| url.origin() == self.base.origin());
        let host = http::host(&self.base);
        let url = url.ok_or_else(|| Failure::fix(format_args!("{host} gave a link to another server")))?;
        Ok(Request { url, ..self.get(&[]) })
    }

    /// Any status is a success here.
    pub async fn send(&self, request: &Request) -> Result<Reply> {
        self.exchange(request).await?
    }

    pub async fn read<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        self.send(request).await?.accept()?.json()
    }

    /// For a request that changes something. `judge` gets only a reply that says whether it did.
    pub async fn change(
        &self,
        request: &Request,
        judge: impl FnOnce(Reply) -> Result<Receipt>,
    ) -> Result<Receipt> {
        match self.exchange(request).await? {
            Ok(reply) if matches!(reply.status.as_u16(), 500 | 502 | 504) => {
                Ok(Receipt::Unknown(reply.failure()))
            }
            Ok(reply) => judge(reply),
            Err(failure) => Ok(Receipt::Unknown(failure)),
        }
    }

    /// The outer error means that the request was certainly not carried out.
    async fn exchange(&self, request: &Request) -> Result<Result<Reply>> {
        match (self.attempt(request).await?, &self.credential) {
            (Ok(reply), Credential::OAuth(tokens)) if reply.status == StatusCode::UNAUTHORIZED => {
                tokens.forget();
                self.attempt(request).await
            }
            (reply, _) => Ok(reply),
        }
    }

    async fn attempt(&self, request: &Request) -> Result<Result<Reply>> {
        let client = match self.client.get() {
            Some(client) => client,
            None => http::pinned_client().map(|client| self.client.get_or_init(|| client))?,
        };
        let mut builder = client.request(request.method.clone(), request.url.clone());
        builder = match &self.credential {
            Credential::None => builder,
            Credential::Bearer(token) => builder.bearer_auth(token.expose()),
            Credential::Key(name, key) => builder.header(*name, key.expose()),
            Credential::OAuth(tokens) => builder.bearer_auth(tokens.access().await?.expose()),
        };
        let mut headers = HeaderMap::new();
        for (name, value) in &request.headers {
            headers.insert(
                HeaderName::try_from(*name).or_fix(name)?,
                HeaderValue::try_from(value).or_fix(name)?,
            );
        }
        builder = match &request.body {
            None => builder,
            Some(Body::Json(body)) => builder.json(body),
            Some(Body::Form(fields)) => http::with_form(builder, fields),
        };
        let response = match builder.headers(headers).send().await {
            Ok(response) => response,
            Err(error) if error.is_connect() || error.is_builder() => {
                return Err(http::transport_failure(&error));
            }
            Err(error) => return Ok(Err(http::transport_failure(&error))),
        };
        Ok(Reply::of(response).await)
    }
}

impl Request {
    #[must_use]
    pub fn query(mut self, name: &str, value: impl ToString) -> Self {
        self.url.query_pairs_mut().append_pair(name, &value.to_string());
        self
    }

    #[must_use]
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    #[must_use]
    pub fn json(self, body: Value) -> Self {
        Self { body: Some(Body::Json(body)), ..self }
    }

    #[must_use]
    pub fn form(self, fields: Vec<(String, String)>) -> Self {
        Self { body: Some(Body::Form(fields)), ..self }
    }
}

impl Reply {
    pub async fn of(response: reqwest::Response) -> Result<Self> {
        let (status, headers) = (response.status(), response.headers().clone());
        let host = http::host(response.url()).to_owned();
        http::body(response, LARGEST_REPLY).await.map(|body| Self { status, headers, body, host })
    }

    /// Fails unless the status is a success. No redirect is one.
    pub fn accept(self) -> Result<Self> {
        if self.status.is_success() { Ok(self) } else { Err(self.failure()) }
    }

    /// With the vendor's own words: Google and Microsoft nest them under `error`, and others do not.
    pub fn failure(&self) -> Failure {
        let body: Value = self.json().unwrap_or_default();
        let said = body["error"]["message"].as_str().or(body["message"].as_str());
        let said = said.map(|said| format!(" ({})", one_line(said, 200))).unwrap_or_default();
        let cause = format!("{} answered {}{said}", self.host, self.status);
        Failure { retry_after: http::retry_after(&self.headers), ..http::status_failure(self.status, &cause) }
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).or_wait(format_args!("cannot read the answer of {}", self.host))
    }

    /// By the server's clock.
    pub fn date(&self) -> Option<Timestamp> {
        DateTimeParser::new().parse_timestamp(self.header("date")?).ok()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}
