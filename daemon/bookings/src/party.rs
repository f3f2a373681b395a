//! Who speaks for a booking or an order: the firm that confirmed it, and nobody else.

use std::cell::RefCell;
use std::collections::HashMap;

use matins_domain::Claim;

use crate::words::Folded;

/// Knows the hosts of the owner's own addresses, where each mailbox is somebody else's.
pub struct Parties {
    own_hosts: Vec<String>,
    by_address: RefCell<HashMap<String, String>>,
}

impl Parties {
    pub fn new(own_addresses: &[String]) -> Self {
        let own_hosts = own_addresses.iter().map(|address| registered(host(address)).to_owned()).collect();
        Self { own_hosts, by_address: RefCell::default() }
    }

    /// A forged mail speaks for nobody.
    pub(crate) fn of<T>(&self, claim: &Claim<T>) -> String {
        if claim.is_forged || claim.from.is_empty() {
            return claim.mail.to_string();
        }
        let mut known = self.by_address.borrow_mut();
        known.entry(claim.from.clone()).or_insert_with(|| self.behind(&claim.from).to_owned()).clone()
    }

    /// A firm writes from many mailboxes and subdomains.
    fn behind<'a>(&self, address: &'a str) -> &'a str {
        let domain = registered(host(address));
        let is_public = Folded::of(domain.split('.').next().unwrap_or_default()).is("mailboxes");
        if is_public || self.own_hosts.iter().any(|own| own == domain) { address } else { domain }
    }
}

fn host(address: &str) -> &str {
    address.rsplit('@').next().unwrap_or_default()
}

/// `example.co.uk` of `mail.example.co.uk`.
pub fn registered(host: &str) -> &str {
    let second = host.rsplit('.').nth(1).unwrap_or_default();
    let labels = if Folded::of(second).is("registries") { 3 } else { 2 };
    host.rmatch_indices('.').nth(labels - 1).map_or(host, |(dot, _)| host.split_at(dot + 1).1)
}
