//! Where an app's API is, and which of the links that it gives lead to its own hosts.

use matins_domain::{Failure, Result, SystemClock};
use matins_net::http;
use matins_net::socket::Socket;
use url::Url;

#[derive(Clone)]
pub struct Server {
    base: Url,
    /// Besides that of `base`.
    domains: &'static [&'static str],
}

impl Server {
    /// `domains` are the vendor's further ones, which `api_url` replaces along with `usual`.
    pub fn new(api_url: Option<&str>, usual: &str, domains: &'static [&'static str]) -> Result<Self> {
        let base = http::base_url(api_url.unwrap_or(usual), "the API's address")
            .map_err(|failure| failure.in_field("api-url"))?;
        let is_usual = Url::parse(usual).is_ok_and(|usual| usual.host() == base.host());
        Ok(Self { base, domains: if is_usual { domains } else { &[] } })
    }

    /// Each segment stays one segment, whatever it holds.
    pub fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    pub fn host(&self) -> &str {
        http::host(&self.base)
    }

    pub fn own(&self, link: &str) -> Result<Url> {
        let is_own = |url: &Url| {
            let is_within = |domain: &&str| {
                http::host(url)
                    .strip_suffix(domain)
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            };
            ["https", self.base.scheme()].contains(&url.scheme())
                && self.domains.iter().chain([&self.host()]).any(is_within)
        };
        Url::parse(link).ok().filter(is_own).ok_or_else(|| {
            Failure::fix(format_args!("{} gave a link to another server, which is not followed", self.host()))
        })
    }

    /// From a `wss://` link.
    pub async fn socket(&self, link: &str, query: &[(&str, &str)]) -> Result<Socket> {
        let mut url = self.own(&link.replacen("ws", "http", 1))?;
        url.query_pairs_mut().extend_pairs(query);
        Socket::open(url, &SystemClock).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_apps_own_hosts_are_followed() {
        let server = |api_url| Server::new(api_url, "https://chat.example/api", &["cdn.example"]).unwrap();
        for (api_url, link, is_own) in [
            (None, "https://files.chat.example/a", true),
            (None, "https://cdn.example/a", true),
            (None, "http://files.chat.example/a", false),
            (None, "https://notchat.example/a", false),
            (None, "https://chat.example.other.example/a", false),
            (None, "https://chat.example@other.example/a", false),
            (Some("http://127.0.0.1:1"), "http://127.0.0.1:2/a", true),
            (Some("http://127.0.0.1:1"), "https://cdn.example/a", false),
        ] {
            assert_eq!(server(api_url).own(link).is_ok(), is_own, "{link}");
        }
    }
}
