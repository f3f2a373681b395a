//! Search providers, and what they share: the query's limits and the form of a result.

mod brave;
mod searxng;

use std::time::Duration;

use matins_domain::text::{is_unprintable, one_line};
use matins_domain::{Failure, Page, Result, SearchEngine};
use matins_net::http;
use reqwest::{RequestBuilder, Response};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::html;

pub use brave::BraveIntegration;
pub use searxng::SearxngIntegration;

// Brave's limits, kept for every provider so that a query means the same to all.
const MAX_CHARACTERS: usize = 400;
const MAX_WORDS: usize = 50;
const MAX_RESULTS: usize = 20;

const MAX_SNIPPET: usize = 500;
const MAX_BYTES: usize = 2 * 1024 * 1024;
const TIME_LIMIT: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
struct Settings {
    /// The provider's base URL.
    target: String,
}

/// The live check: one search that tells nothing about the owner.
async fn probe(engine: &dyn SearchEngine) -> Result<()> {
    engine.search("weather", 1).await.map(drop)
}

/// The query as words with one space between them.
fn tidy_query(query: &str) -> Result<String> {
    let words = query.split(|c: char| c.is_whitespace() || is_unprintable(c)).filter(|word| !word.is_empty());
    let words: Vec<_> = words.take(MAX_WORDS + 1).collect();
    let query = words.join(" ");
    if words.is_empty() {
        return Err(Failure::rephrase("the query is empty"));
    }
    if words.len() > MAX_WORDS || query.chars().count() > MAX_CHARACTERS {
        let limit = format_args!("{MAX_CHARACTERS} characters or {MAX_WORDS} words");
        return Err(Failure::rephrase(format_args!("the query is longer than the limit of {limit}")));
    }
    Ok(query)
}

/// Refuses a redirect, which would take the key or the query elsewhere.
async fn send(request: RequestBuilder) -> Result<Response> {
    let response = http::send(request.timeout(TIME_LIMIT)).await?;
    if response.status().is_redirection() {
        let (host, status) = (http::host(response.url()), response.status());
        return Err(Failure::fix(format_args!("{host} answered {status}, and a search is never redirected"))
            .with_fix("Connect the provider again with its final address."));
    }
    Ok(response)
}

fn get(base: &Url, path: &str, parameters: &[(&str, &str)]) -> Result<RequestBuilder> {
    let mut url = base.clone();
    url.set_path(&format!("{}{path}", base.path()));
    url.query_pairs_mut().extend_pairs(parameters);
    Ok(http::pinned_client()?.get(url).header(reqwest::header::ACCEPT, "application/json"))
}

async fn json<T: DeserializeOwned>(response: Response, provider: &str) -> Result<T> {
    let host = http::host(response.url()).to_owned();
    serde_json::from_slice(&http::body(response, MAX_BYTES).await?).map_err(|_| {
        Failure::fix(format_args!("{host} did not answer as {provider} does"))
            .with_fix("Check the address of the connection.")
    })
}

/// A result as either provider gives it.
#[derive(Deserialize)]
struct Hit {
    url: Option<String>,
    title: Option<String>,
    #[serde(alias = "description")]
    content: Option<String>,
}

fn pages(hits: Vec<Hit>, limit: usize) -> Vec<Page> {
    let page = |hit: Hit| {
        let url =
            Url::parse(&hit.url?).ok().filter(|url| http::is_web(url) && !http::has_credentials(url))?;
        let title = plain(&hit.title.unwrap_or_default(), html::MAX_TITLE)?;
        Some(Page { url: url.into(), title, text: plain(&hit.content.unwrap_or_default(), MAX_SNIPPET)? })
    };
    hits.into_iter().filter_map(page).take(limit.min(MAX_RESULTS)).collect()
}

/// Providers mix text with markup, so a `<` opens a tag only before a name that they use: `Vec<T>` stays.
fn plain(snippet: &str, limit: usize) -> Option<String> {
    const TAGS: &str = "a b br code div em font i img li mark p script small span strong style sub sup u ul";
    let mut parts = snippet.split('<');
    let mut markup = parts.next()?.to_owned();
    for part in parts {
        let name = part.trim_start_matches('/').split([' ', '/', '>']).next()?;
        let is_tag = part.contains('>') && TAGS.split(' ').any(|tag| tag == name);
        markup.extend([if is_tag { "<" } else { "&lt;" }, part]);
    }
    Some(one_line(&html::read(&markup).ok()?.text, limit))
}
