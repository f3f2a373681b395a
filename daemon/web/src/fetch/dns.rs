//! One look-up for each request, so that a name cannot change its answer after the check.

use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};

use async_trait::async_trait;
use matins_domain::{Explain, Failure, Result};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tokio::sync::oneshot;
use url::{Host, Url};

#[async_trait(?Send)]
pub trait Resolver {
    async fn resolve(&self, name: &str) -> io::Result<Vec<IpAddr>>;
}

pub struct SystemResolver;

#[async_trait(?Send)]
impl Resolver for SystemResolver {
    async fn resolve(&self, name: &str) -> io::Result<Vec<IpAddr>> {
        let (answer, answered) = oneshot::channel();
        let name = name.to_owned();
        // Not tokio's blocking pool: a runtime that is dropped waits for it, past any time limit.
        std::thread::Builder::new().spawn(move || answer.send((name, 0).to_socket_addrs()))?;
        Ok(answered.await.map_err(io::Error::other)??.map(|address| address.ip()).collect())
    }
}

pub async fn addresses(url: &Url, resolver: &dyn Resolver) -> Result<Vec<IpAddr>> {
    match url.host() {
        Some(Host::Domain(name)) => resolver.resolve(name).await.or_wait(format_args!("cannot find {name}")),
        Some(Host::Ipv4(address)) => Ok(vec![address.into()]),
        Some(Host::Ipv6(address)) => Ok(vec![address.into()]),
        None => Err(Failure::rephrase("the address has no host")),
    }
}

/// Gives the HTTP client the addresses that were checked, whichever name it asks for.
pub struct Checked(pub Vec<IpAddr>);

impl Resolve for Checked {
    fn resolve(&self, _: Name) -> Resolving {
        // Port 0 stands for the URL's own.
        let addresses: Addrs = Box::new(self.0.clone().into_iter().map(|ip| SocketAddr::new(ip, 0)));
        Box::pin(std::future::ready(Ok(addresses)))
    }
}
