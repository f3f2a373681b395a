//! Decides what may be fetched. No I/O.

use std::net::{IpAddr, Ipv6Addr};

use matins_domain::{Failure, Result};
use matins_net::http;
use url::{Host, Url};

use super::address::special_use;

const MAX_URL_BYTES: usize = 8 * 1024;

/// Parses the URL that was asked for, or one that `base` redirects to. An IPv4 address comes out in
/// its usual form however it was spelled.
pub fn target(text: &str, base: Option<&Url>) -> Result<Url> {
    let refusal = |fault: &str| match base {
        Some(base) => Failure::fix(format_args!("{} redirects to an address that {fault}", http::host(base))),
        None => Failure::rephrase(format_args!("the address {fault}")),
    };
    if text.len() > MAX_URL_BYTES {
        return Err(refusal(&format!("is longer than the limit of {} KiB", MAX_URL_BYTES / 1024)));
    }
    let url = Url::options().base_url(base).parse(text.trim()).ok().filter(http::is_web);
    let url = url.ok_or_else(|| refusal("is not an http:// or https:// URL"))?;
    if http::has_credentials(&url) {
        return Err(refusal("has a user or password in it"));
    }
    Ok(url)
}

/// Whether `url` may be fetched from `addresses`, which are all that its host has.
pub fn admit(url: &Url, addresses: &[IpAddr], allowed_hosts: &[String]) -> Result<()> {
    let Some(kind) = addresses.iter().copied().find_map(special_use) else { return Ok(()) };
    if allowed_hosts.iter().any(|entry| allows(entry, url)) {
        return Ok(());
    }
    let (host, verb) = (http::host(url), if url.domain().is_some() { "has" } else { "is" });
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    Err(Failure::fix(format_args!("{host} {verb} {kind} and is not in web.allow_hosts"))
        .with_fix(format_args!("If the host is yours, add {host}{port} to the setting web.allow_hosts.")))
}

fn allows(entry: &str, url: &Url) -> bool {
    parse_entry(entry).is_some_and(|(host, port)| {
        // A final dot marks a name as complete, and is the same host.
        host.to_string().trim_end_matches('.') == http::host(url).trim_end_matches('.')
            && (port.is_none() || port == url.port_or_known_default())
    })
}

fn parse_entry(entry: &str) -> Option<(Host, Option<u16>)> {
    let entry = entry.trim();
    let entry = entry.split_once("://").map_or(entry, |(_, rest)| rest).trim_end_matches('/');
    if let Ok(address) = entry.parse::<Ipv6Addr>() {
        return Some((Host::Ipv6(address), None));
    }
    match entry.rsplit_once(':').filter(|_| !entry.ends_with(']')) {
        Some((host, port)) => Some((Host::parse(host).ok()?, Some(port.parse().ok()?))),
        None => Some((Host::parse(entry).ok()?, None)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_allows_its_own_host_and_port() {
        for (entry, url, expected) in [
            ("nas", "https://nas:8443/a", true),
            (" NAS.lan\r\n", "http://nas.LAN./", true),
            ("nas.lan.", "http://nas.lan/", true),
            ("nas:80", "http://nas/", true),
            ("HTTP://nas:8080/", "http://nas:8080/a", true),
            ("Büro.lan", "http://xn--bro-hoa.lan/", true),
            ("10.0.0.7", "http://0xa000007/", true),
            ("FD00:0::7", "http://[fd00::7]:81/", true),
            ("[fd00::7]", "http://[fd00::7]/", true),
            ("[fd00::7]:81", "http://[fd00::7]:81/", true),
            ("[fd00::7]:81", "http://[fd00::7]/", false),
            ("nas:80", "https://nas/", false),
            ("nas:", "http://nas/", false),
            ("nas:99999", "http://nas/", false),
            ("nas/public", "http://nas/", false),
            ("nas.lan", "http://my.nas.lan/", false),
            ("nas.lan", "http://nas.lan.example.org/", false),
            ("10.0.0.0/8", "http://10.0.0.0/", false),
            ("*", "http://nas/", false),
            ("", "http://nas/", false),
        ] {
            assert_eq!(allows(entry, &url.parse().unwrap()), expected, "{entry:?} for {url}");
        }
    }

    #[test]
    fn one_private_answer_refuses_a_name() {
        let url = "http://example.org:81/secret".parse().unwrap();
        let [public, private] = ["11.0.0.1", "10.0.0.1"].map(|address| address.parse().unwrap());
        assert_eq!(admit(&url, &[public], &[]), Ok(()));
        let failure = admit(&url, &[public, private], &["10.0.0.1".into()]).unwrap_err();
        assert_eq!(failure.cause, "example.org has a private address and is not in web.allow_hosts");
        assert!(failure.fix.unwrap().contains("add example.org:81 to"));
        assert_eq!(admit(&url, &[public, private], &["example.org".into()]), Ok(()));
    }
}
