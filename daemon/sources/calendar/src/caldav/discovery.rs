//! From the address that the owner typed to their calendars (RFC 6764, 6).

use matins_domain::{Failure, Remedy, Result};
use matins_net::http::host;
use url::Url;

use super::alarms::holds_alarms;
use super::dav::{self, Resource};
use crate::web::Site;

const POINTERS: &str = "<resourcetype/><current-user-principal/><C:calendar-home-set/>";
const STATE: &str = "<resourcetype/><C:supported-calendar-component-set/><sync-token/><S:getctag/>\
    <displayname/><current-user-privilege-set/>";

/// Where the calendars are listed.
pub enum Scope {
    One(Url),
    Below(Vec<Url>),
}

pub async fn discover(site: &Site) -> Result<Scope> {
    let typed = site.url();
    if typed.path() != "/" {
        return discover_from(site, typed).await;
    }
    let mut well_known = typed.clone();
    well_known.set_path("/.well-known/caldav");
    match discover_from(site, &well_known).await {
        Err(failure) if failure.remedy != Remedy::SignIn => {
            discover_from(site, typed).await.map_err(|_| failure)
        }
        result => result,
    }
}

async fn discover_from(site: &Site, url: &Url) -> Result<Scope> {
    let start = pointers(site, url).await?;
    if start.is_calendar {
        return Ok(Scope::One(start.url));
    }
    // The owner may have named a collection of calendars other than their home.
    if site.url().path() != "/" {
        let below = Scope::Below(vec![start.url.clone()]);
        match calendars(site, &below).await {
            Ok(_) => return Ok(below),
            Err(failure) if failure.remedy != Remedy::Fix => return Err(failure),
            Err(_) => {}
        }
    }
    let homes = homes(site, start).await?;
    if homes.is_empty() { Err(no_calendars(site)) } else { Ok(Scope::Below(homes)) }
}

async fn homes(site: &Site, start: Resource) -> Result<Vec<Url>> {
    match start.principal {
        Some(principal) if start.homes.is_empty() => Ok(pointers(site, &principal).await?.homes),
        _ => Ok(start.homes),
    }
}

/// Where the owner's new calendars go. What they connected may be someone else's.
pub async fn home(site: &Site) -> Result<Url> {
    let homes = match discover(site).await? {
        Scope::Below(homes) if site.url().path() == "/" => homes,
        _ => homes(site, pointers(site, site.url()).await?).await?,
    };
    homes.into_iter().next().ok_or_else(|| {
        Failure::fix(format_args!("{} does not say where your calendars are kept", host(site.url())))
            .with_fix("Connect the calendar by the server's own address, with no path.")
    })
}

/// The calendars that can hold events, without that of alarms. Having none is a failure, so that it deletes nothing.
pub async fn calendars(site: &Site, scope: &Scope) -> Result<Vec<Resource>> {
    let (urls, depth) = match scope {
        Scope::One(url) => (std::slice::from_ref(url), "0"),
        Scope::Below(urls) => (&urls[..], "1"),
    };
    let mut found = Vec::new();
    for url in urls {
        found.extend(dav::propfind(site, url, depth, STATE).await?);
    }
    found.retain(|resource| resource.is_calendar && resource.takes_events && !holds_alarms(resource));
    if found.is_empty() { Err(no_calendars(site)) } else { Ok(found) }
}

async fn pointers(site: &Site, url: &Url) -> Result<Resource> {
    let found = dav::propfind(site, url, "0", POINTERS).await?;
    found.into_iter().find(|resource| resource.status != Some(404)).ok_or_else(|| no_calendars(site))
}

fn no_calendars(site: &Site) -> Failure {
    Failure::fix(format_args!("{} has no calendar of events at that address", host(site.url())))
        .with_fix("Check the address, or create a calendar there first.")
}
