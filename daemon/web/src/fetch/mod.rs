//! Gets one page, checking every hop before it connects.

mod address;
mod content;
mod dns;
mod guard;

use std::time::Duration;

use async_trait::async_trait;
use matins_domain::{Download, Explain, Failure, Fetcher, Page, Remedy, Result};
use matins_net::http;
use reqwest::Response;
use reqwest::header::{ACCEPT, LOCATION};
use reqwest::redirect::Policy;
use url::Url;

pub use dns::Resolver;

const TIME_LIMIT: Duration = Duration::from_secs(20);
const MAX_REDIRECTS: usize = 5;

pub struct WebFetcher;

#[async_trait(?Send)]
impl Fetcher for WebFetcher {
    async fn fetch(&self, url: &str, allowed_hosts: &[String]) -> Result<Page> {
        fetch_with(&dns::SystemResolver, TIME_LIMIT, url, allowed_hosts).await
    }

    async fn download(&self, url: &str, allowed_hosts: &[String]) -> Result<Download> {
        fetch_as(content::download, &dns::SystemResolver, TIME_LIMIT, url, allowed_hosts).await
    }

    fn read_html(&self, html: &[u8]) -> Result<Page> {
        content::saved_page(html)
    }
}

/// What [`WebFetcher`] does, with another resolver or time limit.
pub async fn fetch_with(
    resolver: &dyn Resolver,
    time_limit: Duration,
    url: &str,
    allowed_hosts: &[String],
) -> Result<Page> {
    fetch_as(content::read, resolver, time_limit, url, allowed_hosts).await
}

async fn fetch_as<T>(
    read: impl AsyncFnOnce(Response) -> Result<T>,
    resolver: &dyn Resolver,
    time_limit: Duration,
    url: &str,
    allowed_hosts: &[String],
) -> Result<T> {
    let url = guard::target(url, None)?;
    let fetching = async { read(follow(&url, resolver, allowed_hosts).await?).await };
    tokio::time::timeout(time_limit, fetching).await.map_err(|_| {
        let host = http::host(&url);
        Failure::wait(format_args!("{host} did not send the page within the limit of {time_limit:?}"))
    })?
}

async fn follow(first: &Url, resolver: &dyn Resolver, allowed_hosts: &[String]) -> Result<Response> {
    let (mut url, host) = (first.clone(), http::host(first));
    for hop in 0..=MAX_REDIRECTS {
        let response = get(&url, resolver, allowed_hosts).await.map_err(|failure| match hop {
            0 => failure,
            _ => Failure { cause: format!("after a redirect from {host}, {failure}"), ..failure },
        })?;
        if !response.status().is_redirection() {
            return Ok(response);
        }
        let location = response.headers().get(LOCATION).ok_or_else(|| {
            Failure::fix(format_args!("{} redirects without saying where to", http::host(&url)))
        })?;
        url = guard::target(&String::from_utf8_lossy(location.as_bytes()), Some(&url))?;
    }
    Err(Failure::fix(format_args!("{host} redirects more than the limit of {MAX_REDIRECTS} times")))
}

async fn get(url: &Url, resolver: &dyn Resolver, allowed_hosts: &[String]) -> Result<Response> {
    let addresses = dns::addresses(url, resolver).await?;
    guard::admit(url, &addresses, allowed_hosts)?;
    let client = http::builder()?
        // A proxy would look the name up again, and from inside its own network.
        .no_proxy()
        .dns_resolver(dns::Checked(addresses))
        .redirect(Policy::none())
        .build()
        .or_fix("cannot set up HTTP")?;
    let request = client.get(url.clone()).header(ACCEPT, "text/html, text/*;q=0.9, */*;q=0.5");
    http::accept(http::send(request).await?).map_err(|failure| match failure.remedy {
        // No key or password of the owner's is at fault: none is ever sent.
        Remedy::SignIn => Failure::fix(failure),
        _ => failure,
    })
}
