//! One layer over every route but the hooks: who may ask, from where, and what a browser may do with the answer.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use matins_domain::{Result, Secret};
use matins_net::token::same;
use serde::Deserialize;

use super::Shared;

const LINK_LIFETIME: Duration = Duration::from_secs(600);
const COOKIE_SECONDS: u32 = 30 * 86_400;
const OPEN_PATHS: [&str; 2] = ["/health", "/login"];

const HEADERS: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self' data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // With "no-referrer", browsers send `Origin: null` for our own forms.
    (header::REFERRER_POLICY, "same-origin"),
    // A page on another port is the same site, so the browser would send the cookie for its images and scripts.
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Guard {
    token: Secret,
    /// Browsers send a cookie to every port of a host, so it is derived from the token and not the token itself.
    cookie: String,
    port: u16,
    codes: Mutex<Vec<(String, Instant)>>,
}

impl Guard {
    pub fn new(token: Secret, port: u16) -> Self {
        let value =
            blake3::Hash::from(blake3::derive_key("matins dashboard cookie", token.expose().as_bytes()));
        Self { cookie: format!("matins-{port}={value}"), token, port, codes: Mutex::default() }
    }

    /// Signs one browser in, once.
    pub fn new_link(&self) -> Result<String> {
        let code = matins_net::token::random()?;
        self.codes().push((code.clone(), Instant::now()));
        Ok(format!("http://127.0.0.1:{}/login?code={code}", self.port))
    }

    fn codes(&self) -> std::sync::MutexGuard<'_, Vec<(String, Instant)>> {
        let mut codes = self.codes.lock().unwrap_or_else(PoisonError::into_inner);
        codes.retain(|(_, made)| made.elapsed() < LINK_LIFETIME);
        codes
    }

    /// Another Host is a DNS-rebinding page; another Origin is a page that borrows the cookie.
    /// `tunnels` are the further origins that the owner has listed.
    fn is_from_here(&self, headers: &HeaderMap, tunnels: &[String]) -> bool {
        let Some(host) = text(headers, header::HOST) else { return false };
        let is_local = ["127.0.0.1", "localhost"]
            .contains(&host.strip_suffix(&format!(":{}", self.port)).unwrap_or(host));
        // A tunnel may pass its own Host on, or put ours in its place.
        let is_own = |origin: &str| {
            tunnels.iter().any(|tunnel| tunnel == origin)
                || (is_local && origin.strip_prefix("http://") == Some(host))
        };
        (is_local || tunnel_for(headers, tunnels).is_some())
            && (!headers.contains_key(header::ORIGIN) || text(headers, header::ORIGIN).is_some_and(is_own))
    }

    fn is_owner(&self, headers: &HeaderMap) -> bool {
        let bearer = text(headers, header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
        let mut cookies = text(headers, header::COOKIE).unwrap_or_default().split(';');
        bearer.is_some_and(|bearer| same(bearer, self.token.expose()))
            || cookies.any(|cookie| same(cookie, &self.cookie))
    }
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn tunnel_for<'a>(headers: &HeaderMap, tunnels: &'a [String]) -> Option<&'a String> {
    let host = text(headers, header::HOST)?;
    tunnels.iter().find(|origin| origin.split_once("://").is_some_and(|(_, known)| known == host))
}

pub(super) async fn screen(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let config = shared.dispatcher.app.config.current();
    let mut response = if !shared.guard.is_from_here(request.headers(), &config.settings.dashboard_origins) {
        (StatusCode::FORBIDDEN, "Matins answers only on its own address and those in dashboard.origins.")
            .into_response()
    } else if OPEN_PATHS.contains(&request.uri().path()) || shared.guard.is_owner(request.headers()) {
        next.run(request).await
    } else {
        signed_out()
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

#[derive(Deserialize)]
pub(super) struct Login {
    #[serde(default)]
    code: String,
    #[serde(default)]
    setup: bool,
}

pub(super) async fn log_in(
    State(shared): State<Arc<Shared>>,
    Query(login): Query<Login>,
    headers: HeaderMap,
) -> Response {
    let guard = &shared.guard;
    if guard.codes().extract_if(.., |(code, _)| same(&login.code, code)).count() == 0 {
        return signed_out();
    }
    let config = shared.dispatcher.app.config.current();
    let is_encrypted = tunnel_for(&headers, &config.settings.dashboard_origins)
        .is_some_and(|origin| origin.starts_with("https:"));
    let secure = if is_encrypted { "; Secure" } else { "" };
    let cookie =
        format!("{}; Path=/; HttpOnly; SameSite=Strict; Max-Age={COOKIE_SECONDS}{secure}", guard.cookie);
    (
        [(header::SET_COOKIE, cookie)],
        Redirect::to(matins_dashboard::first_page(&shared.dispatcher.app, login.setup)),
    )
        .into_response()
}

fn signed_out() -> Response {
    (
        StatusCode::UNAUTHORIZED,
        [(header::WWW_AUTHENTICATE, "Bearer")],
        Html(matins_dashboard::signed_out_page()),
    )
        .into_response()
}
