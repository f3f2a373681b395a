#![allow(clippy::unwrap_used, reason = "a test should stop where it broke")]

mod guard;
mod limits;
mod pages;
mod search;

use axum::response::IntoResponse;
use matins_domain::{Fetcher, Page, Result};
use matins_testkit::loopback::Loopback;
use matins_web::WebFetcher;

async fn fetch(url: &str, allowed_hosts: &[&str]) -> Result<Page> {
    WebFetcher.fetch(url, &allowed_hosts.iter().map(ToString::to_string).collect::<Vec<_>>()).await
}

/// Fetches from an allowed server that gives this answer.
async fn fetch_answer(answer: impl IntoResponse + Clone + Send + Sync + 'static) -> Result<Page> {
    let server = Loopback::start(move |_| Some(answer.clone().into_response()));
    fetch(&server.url(), &["127.0.0.1"]).await
}

async fn fetch_typed(content_type: &'static str, body: impl Into<Vec<u8>>) -> Result<Page> {
    fetch_answer(([("content-type", content_type)], body.into())).await
}
