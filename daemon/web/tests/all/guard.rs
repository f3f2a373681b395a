//! Every address here is that of a server which the test started. Other ranges are in the unit tests.

use std::cell::Cell;
use std::net::{IpAddr, Ipv4Addr};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, io};

use async_trait::async_trait;
use axum::response::{IntoResponse, Redirect};
use matins_domain::{Page, Remedy, Result};
use matins_testkit::loopback::{Loopback, Received};
use matins_web::{Resolver, fetch_with};

use crate::fetch;

/// `/go?URL` redirects to the URL, and `/hops/N` to itself N times, setting a cookie.
struct Site {
    server: Loopback,
    requests: Arc<Mutex<Vec<Received>>>,
}

impl Site {
    fn start() -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let server = Loopback::start(move |request| {
            log.lock().unwrap().push(request.clone());
            let hops = request.uri.path().strip_prefix("/hops/").map(|hops| hops.parse::<u8>().unwrap());
            let next = hops.and_then(|hops| hops.checked_sub(1)).map(|hops| hops.to_string());
            Some(match next.as_deref().or(request.uri.query()) {
                Some(next) => ([("set-cookie", "seen=1")], Redirect::to(next)).into_response(),
                None => "arrived".into_response(),
            })
        });
        Self { server, requests }
    }

    /// The host with this server's port.
    fn at(&self, host: &str) -> String {
        self.server.url().replace("http://127.0.0.1", host)
    }

    fn requests(&self) -> Vec<Received> {
        self.requests.lock().unwrap().clone()
    }
}

/// Every name is loopback.
#[derive(Default)]
struct Names {
    asked: Cell<usize>,
}

#[async_trait(?Send)]
impl Resolver for Names {
    async fn resolve(&self, _: &str) -> io::Result<Vec<IpAddr>> {
        self.asked.update(|asked| asked + 1);
        Ok(vec![Ipv4Addr::LOCALHOST.into()])
    }
}

impl Names {
    async fn fetch(&self, url: &str, allowed_host: &str) -> Result<Page> {
        fetch_with(self, Duration::from_secs(60), url, &[allowed_host.to_owned()]).await
    }
}

#[tokio::test]
async fn loopback_is_refused_however_it_is_spelled() {
    let site = Site::start();
    for host in [
        "127.0.0.1",
        "127.1",
        "2130706433",
        "0x7f000001",
        "0177.0.0.1",
        "127.0.0.1.",
        "%31%32%37.0.0.1",
        "１２７。０。０。１",
        "[::ffff:127.0.0.1]",
        "LocalHost",
    ] {
        let failure = fetch(&format!("http://{}/", site.at(host)), &[]).await.unwrap_err();
        assert!(failure.cause.ends_with("a loopback address and is not in web.allow_hosts"), "{failure}");
    }
    assert!(site.requests().is_empty());
}

#[tokio::test]
async fn a_name_is_looked_up_once_and_judged_by_its_answer() {
    let (site, names) = (Site::start(), Names::default());
    let url = format!("http://{}/", site.at("wiki.invalid"));
    let failure = names.fetch(&url, "127.0.0.1").await.unwrap_err();
    assert_eq!(failure.cause, "wiki.invalid has a loopback address and is not in web.allow_hosts");
    assert!(site.requests().is_empty());

    // No other resolver knows this name, so the page can only have come from the checked address.
    assert_eq!(names.fetch(&url, "Wiki.invalid").await.unwrap().text, "arrived");
    assert_eq!(site.requests()[0].header("host"), Some(site.at("wiki.invalid").as_str()));
    assert_eq!(names.asked.get(), 2);
}

#[tokio::test]
async fn every_hop_is_checked() {
    let (site, other) = (Site::start(), Site::start());
    let allowed = site.at("127.0.0.1");
    let via = |target: &str| format!("http://{allowed}/go?{target}");
    for (target, cause) in [
        (other.at("http://127.0.0.1"), "after a redirect from 127.0.0.1, 127.0.0.1 is a loopback address"),
        (other.at("//0x7f000001"), "web.allow_hosts"),
        (other.at("http://wiki.invalid"), "wiki.invalid has a loopback address"),
        (site.at("ftp://127.0.0.1"), "redirects to an address that is not an http"),
        (site.at("http://ann:pw@127.0.0.1"), "redirects to an address that has a user or password"),
    ] {
        let failure = Names::default().fetch(&via(&target), &allowed).await.unwrap_err();
        assert!(failure.cause.contains(cause), "{failure}");
    }
    assert!(other.requests().is_empty());
    let page = fetch(&via(&other.server.url()), &[&allowed, &other.at("127.0.0.1")]).await.unwrap();
    assert_eq!(page.url, other.server.url() + "/");
}

#[tokio::test]
async fn five_redirects_are_followed_and_nothing_is_carried_along() {
    let site = Site::start();
    let hops = async |count| fetch(&format!(" {}/hops/{count}\r\n", site.server.url()), &["127.0.0.1"]).await;
    assert_eq!(hops(5).await.unwrap().url, site.server.url() + "/hops/0");
    assert_eq!(hops(6).await.unwrap_err().cause, "127.0.0.1 redirects more than the limit of 5 times");
    for request in site.requests() {
        let mut names: Vec<_> = request.headers.keys().map(|name| name.as_str()).collect();
        names.sort_unstable();
        assert_eq!(names, ["accept", "accept-encoding", "host", "user-agent"]);
    }
}

#[tokio::test]
async fn only_plain_web_addresses_are_taken() {
    let site = Site::start();
    for (url, fault) in [
        (String::new(), "is not an http:// or https:// URL"),
        (site.at("127.0.0.1"), "is not an http:// or https:// URL"),
        (site.at("gopher://127.0.0.1"), "is not an http:// or https:// URL"),
        (site.at("http://ann@127.0.0.1"), "has a user or password in it"),
        (site.at("http://:pw@127.0.0.1"), "has a user or password in it"),
        (site.server.url() + &"/a".repeat(4096), "is longer than the limit of 8 KiB"),
    ] {
        let failure = fetch(&url, &["127.0.0.1"]).await.unwrap_err();
        assert_eq!((failure.remedy, failure.cause), (Remedy::Rephrase, format!("the address {fault}")));
    }
    assert!(site.requests().is_empty());
}

#[tokio::test]
async fn the_systems_proxy_is_not_used() {
    let site = Site::start();
    if env::var_os("RERUN").is_some() {
        let url = site.at("http://wiki.invalid");
        Names::default().fetch(&url, "wiki.invalid").await.unwrap();
        return assert_eq!(site.requests().len(), 1);
    }
    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env_clear()
        .envs([("RERUN", "1"), ("ALL_PROXY", &site.server.url())])
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
    assert!(site.requests().is_empty());
}
