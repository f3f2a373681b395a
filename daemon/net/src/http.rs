//! The one HTTP client. Its failures name the host and never the URL, which may be a secret.

use std::error::Error;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};
use matins_domain::{Explain, Failure, Remedy, Result, Secret};
use percent_encoding::percent_decode_str;
use reqwest::header::{CONTENT_TYPE, DATE, HeaderMap, RETRY_AFTER};
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, Proxy, RequestBuilder, Response, StatusCode};
use url::{Host, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(60);

static CLOCK_ERROR: Mutex<Option<SignedDuration>> = Mutex::new(None);

/// For callers that need their own redirect policy or timeout.
pub fn builder() -> Result<ClientBuilder> {
    Ok(Client::builder()
        .tls_backend_preconfigured(rustls::ClientConfig::clone(&*crate::tls::config()?))
        .user_agent(concat!("Matins/", env!("CARGO_PKG_VERSION")))
        .referer(false)
        .proxy(system_proxy("http"))
        .proxy(system_proxy("https"))
        .connect_timeout(CONNECT_TIMEOUT)
        .timeout(TIMEOUT))
}

pub fn client() -> Result<Client> {
    builder()?.build().or_fix("cannot set up HTTP")
}

/// A client that follows no redirect, which would take a key or the owner's text elsewhere.
pub fn pinned_client() -> Result<Client> {
    builder()?.redirect(Policy::none()).build().or_fix("cannot set up HTTP")
}

/// The system's proxy for a scheme. reqwest's own would also take requests to loopback.
fn system_proxy(scheme: &'static str) -> Proxy {
    let system = Matcher::from_system();
    let route = move |url: &str| system.intercept(&url.parse().ok()?);
    // The matcher gives out the proxy's credentials only along with a route.
    let credentials = route(&format!("{scheme}://any.invalid")).and_then(|via| via.basic_auth().cloned());
    let proxy = Proxy::custom(move |url| {
        let via = route(url.as_str()).filter(|_| url.scheme() == scheme && !is_loopback(url))?;
        Some(via.uri().to_string())
    });
    credentials.into_iter().fold(proxy, Proxy::custom_http_auth)
}

pub fn with_form(request: RequestBuilder, fields: &[(String, String)]) -> RequestBuilder {
    let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form)
}

/// Sends the request; any status is a success here.
pub async fn send(request: RequestBuilder) -> Result<Response> {
    request.send().await.inspect(compare_clocks).map_err(|error| transport_failure(&error))
}

fn compare_clocks(response: &Response) {
    let date = response.headers().get(DATE).and_then(|date| DateTimeParser::new().parse_timestamp(date).ok());
    let error = date.map(|date| Timestamp::now().duration_since(date));
    let mut least = CLOCK_ERROR.lock().unwrap_or_else(PoisonError::into_inner);
    *least = least.iter().copied().chain(error).min_by_key(|error| error.abs());
}

/// How far this machine's clock is ahead, by the server so far that agrees with it best.
pub fn clock_error() -> Option<SignedDuration> {
    *CLOCK_ERROR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sorts a status of 400 or more by what to do next.
pub fn accept(response: Response) -> Result<Response> {
    let status = response.status();
    if status.as_u16() < 400 {
        return Ok(response);
    }
    let failure = status_failure(status, &format!("{} answered {status}", host(response.url())));
    Err(Failure { retry_after: retry_after(response.headers()), ..failure })
}

/// Seconds or a date (RFC 9110, 10.2.3). A date counts from the server's own, whose clock may differ.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let date = |name| DateTimeParser::new().parse_timestamp(text(name)?).ok();
    match text(RETRY_AFTER)?.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            let now = date(DATE).unwrap_or_else(Timestamp::now);
            date(RETRY_AFTER)?.duration_since(now).try_into().ok()
        }
    }
}

pub fn status_failure(status: StatusCode, cause: &str) -> Failure {
    match status.as_u16() {
        401 | 403 => Failure::sign_in(cause),
        408 | 425 | 429 | 500.. => Failure::wait(cause),
        _ => Failure::fix(cause),
    }
}

/// For an answer that is not in the service's own format. A proxy that refuses says nothing of the key.
pub fn strangers_failure(status: StatusCode, cause: &str) -> Failure {
    if matches!(status.as_u16(), 401 | 403) { Failure::wait(cause) } else { status_failure(status, cause) }
}

/// The body, refused as soon as it passes `limit` bytes.
pub async fn body(mut response: Response, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| transport_failure(&error))? {
        if bytes.len() + chunk.len() > limit {
            let (host, kib) = (host(response.url()), limit / 1024);
            return Err(Failure::fix(format_args!("{host} sent more than the limit of {kib} KiB")));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

/// A file that the owner sent, refused as soon as it passes `limit` bytes.
pub async fn download(request: RequestBuilder, limit: usize) -> Result<Vec<u8>> {
    let too_large = |failure: Failure| if failure.remedy == Remedy::Fix { too_large(limit) } else { failure };
    let response = accept(send(request).await?)?;
    // Such as to a page for signing in, which must not pass for the file.
    if response.status().is_redirection() {
        return Err(Failure::fix(format_args!("{} does not hand that file out", host(response.url()))));
    }
    body(response, limit).await.map_err(too_large)
}

pub fn too_large(limit: usize) -> Failure {
    Failure::rephrase(format_args!("the file is larger than the limit of {} MB", limit as f64 / 1e6))
}

pub fn transport_failure(error: &reqwest::Error) -> Failure {
    let host = error.url().map_or("the server", host);
    if error.is_timeout() {
        return Failure::wait(format_args!("{host} did not answer in time"));
    }
    let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let reason = root.map_or_else(|| "the request failed".to_owned(), ToString::to_string);
    Failure::wait(format_args!("cannot reach {host}: {reason}"))
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

pub fn has_credentials(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        // Schemes that `url` does not know, such as imap, keep an address as a name.
        Some(Host::Domain(name)) => {
            name.eq_ignore_ascii_case("localhost")
                || name.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
        }
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whether the host is this machine, or by its address or name on a private network.
pub fn is_private(url: &Url) -> bool {
    const PRIVATE_NAMES: [&str; 4] = [".local", ".lan", ".internal", ".home.arpa"];
    is_loopback(url)
        || url.host().is_some_and(|host| match host {
            Host::Domain(name) => !name.contains('.') || PRIVATE_NAMES.iter().any(|end| name.ends_with(end)),
            // 100.64.0.0/10 is RFC 6598's shared space, which Tailscale uses.
            Host::Ipv4(address) => address.is_private() || matches!(address.octets(), [100, 64..128, ..]),
            Host::Ipv6(address) => address.is_unique_local(),
        })
}

/// Parses an address that will be sent keys or the owner's text; `what` names it in a failure.
pub fn confidential_url(text: &str, what: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(is_web);
    let url = url.ok_or_else(|| Failure::fix(format_args!("{what} is not an http:// or https:// URL")))?;
    if url.scheme() == "http" && !is_private(&url) {
        let failure =
            Failure::fix(format_args!("{what} is unencrypted, and {} is a public host", host(&url)));
        return Err(failure.with_fix("Use an https:// address."));
    }
    Ok(url)
}

/// A [`confidential_url`] that is kept in the settings, with a final slash for appending to.
pub fn base_url(text: &str, what: &str) -> Result<Url> {
    let mut url = confidential_url(text, what)?;
    if has_credentials(&url) || url.query().is_some() {
        let failure = Failure::fix(format_args!("{what} has a user, password or query in it"));
        return Err(failure.with_fix("Leave that out, and pass a key with `--secret-stdin`."));
    }
    url.set_fragment(None);
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

/// A key as it was pasted or saved, made fit for a header; `what` names it in a failure.
pub fn token(pasted: &Secret, what: &str) -> Result<Secret> {
    let token = pasted.expose().trim_start_matches('\u{feff}').trim();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Failure::sign_in(format_args!("{what} is empty or has a space or a stray character")));
    }
    Ok(Secret::new(token))
}

/// A percent-encoded part of a URL, as text.
pub fn decode(part: &str) -> String {
    percent_decode_str(part).decode_utf8_lossy().into_owned()
}

pub fn host(url: &Url) -> &str {
    url.host_str().unwrap_or("the server")
}
