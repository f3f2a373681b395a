//! One provider's API: how to reach it, and what its refusals mean.

use std::time::Duration;

use matins_domain::text::one_line;
use matins_domain::{Explain, Failure, Remedy, Result, Secret};
use matins_net::http;
use reqwest::header::HeaderMap;
use reqwest::{RequestBuilder, Response, StatusCode};
use serde_json::Value;
use url::Url;

use super::provider::Provider;

const LIST_LIMIT: usize = 16 << 20;

#[derive(Clone)]
pub struct Server {
    pub provider: Provider,
    /// Ends in a slash.
    pub root: Url,
    pub key: Option<Secret>,
}

impl Server {
    pub fn name(&self) -> &str {
        self.provider.name().unwrap_or_else(|| self.root.authority())
    }

    /// The JSON at a path relative to the root (null if it is not JSON), or `None` if there is no such path.
    pub async fn get(&self, path: &str) -> Result<Option<Value>> {
        let request = http::pinned_client()?.get(self.root.join(path).or_fix("invalid API path")?);
        let response = self.send(request).await?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = serde_json::from_slice(&http::body(response, LIST_LIMIT).await?).unwrap_or_default();
        match status.as_u16() {
            200..300 => Ok(Some(body)),
            404 | 405 | 501 => Ok(None),
            // There is nothing in this request to rephrase.
            _ => Err(match self.refusal(status, &headers, &body) {
                failure if failure.remedy == Remedy::Rephrase => Failure { remedy: Remedy::Fix, ..failure },
                failure => failure,
            }),
        }
    }

    /// Sends the request with the key; any status is a success here.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let request = match (self.provider, self.key.as_ref().map(Secret::expose)) {
            (_, None) => request,
            (Provider::Anthropic, Some(key)) => {
                request.header("x-api-key", key).header("anthropic-version", "2023-06-01")
            }
            (Provider::Gemini, Some(key)) => request.header("x-goog-api-key", key),
            (_, Some(key)) => request.bearer_auth(key),
        };
        http::send(request).await.map_err(|failure| {
            if failure.cause.contains("UnknownIssuer") {
                return failure.with_fix("If your company inspects TLS, add its certificate authority to those that the system trusts.");
            }
            if self.provider.is_remote() {
                return failure;
            }
            failure.with_fix(format_args!("Check that a model server is running at {}.", self.root))
        })
    }

    /// A failure in mid-generation comes with status 200, as does a block by Gemini.
    pub fn failure_within(&self, body: &Value, is_error_event: bool) -> Option<Failure> {
        if let Some(reason) = body["promptFeedback"]["blockReason"].as_str() {
            return Some(Failure::rephrase(format_args!(
                "gemini blocked the request: {}",
                self.quote(reason)
            )));
        }
        let choice = &body["choices"][0];
        let has_failed = is_error_event
            || choice["finish_reason"] == "error"
            || matches!(body["type"].as_str(), Some("error" | "response.failed"));
        let holder = [body, &body["response"], choice].into_iter().find(|holder| !holder["error"].is_null());
        let holder = holder.or(has_failed.then_some(body))?;
        Some(self.refusal(status_of(holder.get("error").unwrap_or(holder)), &HeaderMap::new(), holder))
    }

    pub fn refusal(&self, status: StatusCode, headers: &HeaderMap, body: &Value) -> Failure {
        let name = self.name();
        let error = body.get("error").unwrap_or(body);
        // Google puts both the reason and the delay in `details`, and answers a wrong key with 400.
        let detail =
            |field| error["details"].as_array()?.iter().find_map(|detail| detail.get(field)?.as_str());
        if status == StatusCode::UNAUTHORIZED || detail("reason") == Some("API_KEY_INVALID") {
            // The server's words are left out, since OpenAI's quote part of the key.
            let verb = if self.key.is_some() { "refused the" } else { "wants an" };
            return Failure::sign_in(format_args!("{name} {verb} API key"))
                .with_fix("Run `matins connect model` again with a valid key.");
        }
        let words = [&error["message"], error, &error["detail"]].into_iter().find_map(Value::as_str);
        let reason = words.map(|words| format!(": {}", self.quote(words))).unwrap_or_default();
        let cause = format!("{name} answered {}{reason}", status.as_u16());
        // OpenAI reports an empty account as 429, and Anthropic as 400.
        if status == StatusCode::PAYMENT_REQUIRED
            || error["code"] == "insufficient_quota"
            || reason.contains("credit balance")
        {
            return Failure::fix(cause).with_fix(format_args!("Add credit to your account with {name}."));
        }
        // Anthropic gives a spent limit of the workspace as 400 too.
        if matches!(status.as_u16(), 400 | 413 | 422) && !reason.contains("usage limit") {
            return Failure::rephrase(cause);
        }
        let delay =
            || Duration::try_from_secs_f64(detail("retryDelay")?.strip_suffix('s')?.parse().ok()?).ok();
        Failure {
            retry_after: http::retry_after(headers).or_else(delay),
            ..http::status_failure(status, &cause)
        }
    }

    /// The server's words, fit for the owner and the log.
    pub fn quote(&self, words: &str) -> String {
        match &self.key {
            Some(key) => one_line(&words.replace(key.expose(), "…"), 300),
            None => one_line(words, 300),
        }
    }
}

/// The status that the same error has before an answer starts.
fn status_of(error: &Value) -> StatusCode {
    let number = error["code"].as_u64().and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
    let named = |name: &Value| match name.as_str()? {
        "invalid_request_error" | "invalid_prompt" | "context_length_exceeded" => {
            Some(StatusCode::BAD_REQUEST)
        }
        "authentication_error" => Some(StatusCode::UNAUTHORIZED),
        "billing_error" => Some(StatusCode::PAYMENT_REQUIRED),
        "rate_limit_error" | "rate_limit_exceeded" => Some(StatusCode::TOO_MANY_REQUESTS),
        _ => None,
    };
    number
        .or_else(|| named(&error["code"]))
        .or_else(|| named(&error["type"]))
        .unwrap_or(StatusCode::BAD_GATEWAY)
}
