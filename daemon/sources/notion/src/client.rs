//! Notion's API, within its rate limit, and with its refusals in words that say what to do.

use std::cell::Cell;
use std::time::Duration;

use jiff::Timestamp;
use matins_domain::{Failure, Receipt, Remedy, Result, Secret};
use matins_net::api::{Api, Credential, Method, Reply, Request};
use matins_net::http;
pub use matins_net::json::{list, text};
use serde_json::Value;
use tokio::time::Instant;

pub const TOKEN: &str = "the Notion integration's token";
pub const NEW_TOKEN: &str = "Run `matins connect notion` with the token from notion.so/profile/integrations.";
const VERSION: &str = "2026-03-11";
/// Notion allows three requests a second on average. This burst and this pace make 180 in any minute.
const BURST: u32 = 30;
const PACE: Duration = Duration::from_millis(400);
const TRIES: usize = 3;
/// The longest `Retry-After` that is sat out while the owner waits, and in a sync.
const SHORT_WAIT: Duration = Duration::from_secs(3);
const LONG_WAIT: Duration = Duration::from_secs(60);

pub struct Client {
    api: Api,
    /// When the requests so far would have ended, had they kept the pace.
    paid_until: Cell<Instant>,
    patience: Cell<Duration>,
    server_time: Cell<Option<Timestamp>>,
}

/// The answer to a change, or why it is not known whether the change happened.
pub type Answer = std::result::Result<Value, Failure>;

impl Client {
    pub fn new(base: &str, token: &Secret) -> Result<Self> {
        let mut base = http::base_url(base, "the API's address")?;
        if !base.path().ends_with("/v1/") {
            base.set_path(&format!("{}v1/", base.path()));
        }
        Ok(Self {
            api: Api::new(base, Credential::Bearer(http::token(token, TOKEN)?))
                .with_header("notion-version", VERSION),
            paid_until: Cell::new(Instant::now()),
            patience: Cell::new(SHORT_WAIT),
            server_time: Cell::default(),
        })
    }

    pub fn be_patient(&self) {
        self.patience.set(LONG_WAIT);
    }

    /// By Notion's clock, at its last answer, since that is the clock of `last_edited_time`.
    pub fn now(&self) -> Timestamp {
        self.server_time.get().unwrap_or_else(Timestamp::now)
    }

    pub fn get(&self, path: &[&str]) -> Request {
        self.api.get(path)
    }

    pub fn post(&self, path: &[&str], body: Value) -> Request {
        self.api.request(Method::POST, path).json(body)
    }

    pub fn patch(&self, path: &[&str], body: Value) -> Request {
        self.api.request(Method::PATCH, path).json(body)
    }

    pub fn delete(&self, path: &[&str]) -> Request {
        self.api.request(Method::DELETE, path)
    }

    pub async fn read(&self, request: &Request) -> Result<Value> {
        accept(&self.send(request).await?)
    }

    /// `None` if Notion answers with one of these statuses.
    pub async fn read_unless(&self, request: &Request, statuses: &[u16]) -> Result<Option<Value>> {
        let reply = self.send(request).await?;
        if statuses.contains(&reply.status.as_u16()) { Ok(None) } else { accept(&reply).map(Some) }
    }

    /// The outer error means that nothing was changed.
    pub async fn change(&self, request: &Request) -> Result<Answer> {
        let mut tries = 0;
        loop {
            self.take_turn().await;
            let mut answered = None;
            let judge = |reply: Reply| {
                // Notion also answers 503 when it has been at work on a request for a minute.
                let doubt = (reply.status == 503).then(|| Receipt::Unknown(reply.failure()));
                answered = Some(reply);
                Ok(doubt.unwrap_or(Receipt::Done { remark: None, inverse: None }))
            };
            match (self.api.change(request, judge).await?, answered) {
                (Receipt::Unknown(failure), _) => return Ok(Err(failure)),
                (_, Some(reply)) if reply.status.is_success() => return Ok(reply.json()),
                (_, Some(reply)) if !self.sits_out(&reply, &mut tries).await => return Err(refusal(&reply)),
                _ => {}
            }
        }
    }

    async fn send(&self, request: &Request) -> Result<Reply> {
        let mut tries = 0;
        loop {
            self.take_turn().await;
            let reply = self.api.send(request).await?;
            self.server_time.set(reply.date());
            if !self.sits_out(&reply, &mut tries).await {
                return Ok(reply);
            }
        }
    }

    async fn take_turn(&self) {
        let (start, paid_until) = turn(Instant::now(), self.paid_until.get());
        self.paid_until.set(paid_until);
        tokio::time::sleep_until(start).await;
    }

    /// Waits, if Notion turned the request away for a short while.
    async fn sits_out(&self, reply: &Reply, tries: &mut usize) -> bool {
        *tries += 1;
        let wait = http::retry_after(&reply.headers).unwrap_or(Duration::from_secs(1));
        let waits =
            matches!(reply.status.as_u16(), 429 | 529) && *tries < TRIES && wait <= self.patience.get();
        if waits {
            tokio::time::sleep(wait).await;
        }
        waits
    }
}

/// When a request may start, and until when the requests are then paid for.
fn turn(now: Instant, paid_until: Instant) -> (Instant, Instant) {
    let paid_until = paid_until.max(now) + PACE;
    (now + (paid_until - now).saturating_sub(PACE * BURST), paid_until)
}

fn accept(reply: &Reply) -> Result<Value> {
    if reply.status.is_success() { reply.json() } else { Err(refusal(reply)) }
}

fn refusal(reply: &Reply) -> Failure {
    let failure = reply.failure();
    match reply.status.as_u16() {
        401 => failure.with_fix(NEW_TOKEN),
        403 => Failure { remedy: Remedy::Fix, ..failure }
            .with_fix("Give the integration that capability at notion.so/profile/integrations."),
        404 => Failure::rephrase("Notion no longer has that page, or it is not shared with the integration"),
        409 => Failure { remedy: Remedy::Wait, ..failure },
        _ => failure,
    }
}

pub fn results(answer: &Value) -> &[Value] {
    list(&answer["results"])
}

pub fn next_cursor(answer: &Value) -> Option<String> {
    answer["next_cursor"].as_str().filter(|_| answer["has_more"] == true).map(str::to_owned)
}

/// Notion's objects name their type, and keep their content under that name.
pub fn typed(value: &Value) -> (&str, &Value) {
    let kind = text(&value["type"]);
    (kind, &value[kind])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_minute_has_more_than_180_requests() {
        let (mut now, mut paid_until) = (Instant::now(), Instant::now());
        let mut starts = Vec::new();
        for _ in 0..600 {
            (now, paid_until) = turn(now, paid_until);
            starts.push(now);
        }
        assert_eq!(starts[0], starts[20]);
        assert!(starts.windows(181).all(|run| run[180] - run[0] >= Duration::from_secs(60)));
    }
}
