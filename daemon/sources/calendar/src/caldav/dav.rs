//! WebDAV requests, and their multistatus answers (RFC 4918, 13).

use matins_domain::{Explain, Failure, Result};
use matins_net::http::{self, decode, host};
use reqwest::header::{CONTENT_TYPE, HeaderName};
use reqwest::{Method, Response};
use roxmltree::{Document, Node};
use url::Url;

use crate::MAX_SIZE;
use crate::web::Site;

pub const XML: &str = "application/xml; charset=utf-8";
const NAMESPACES: &str =
    r#"xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav" xmlns:S="http://calendarserver.org/ns/""#;

pub struct Multistatus {
    pub resources: Vec<Resource>,
    pub sync_token: Option<String>,
}

/// The properties that Matins ever asks for.
pub struct Resource {
    pub url: Url,
    /// The status of the resource itself, given when it is gone or the list is cut short.
    pub status: Option<u16>,
    pub is_collection: bool,
    pub is_calendar: bool,
    pub takes_events: bool,
    pub name: Option<String>,
    /// By the privileges that the server lists, if it does (RFC 3744, 5.4).
    pub is_read_only: bool,
    pub principal: Option<Url>,
    pub homes: Vec<Url>,
    pub sync_token: Option<String>,
    pub ctag: Option<String>,
    pub etag: Option<String>,
    pub data: Option<String>,
}

/// The same for every spelling of an address: servers differ even from themselves in what they escape.
pub fn key(url: &Url) -> String {
    decode(url.path().trim_end_matches('/'))
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub async fn propfind(site: &Site, url: &Url, depth: &str, properties: &str) -> Result<Vec<Resource>> {
    let response = send(site, url, depth, "propfind", &format!("<prop>{properties}</prop>")).await?;
    Ok(read(site, response).await?.resources)
}

/// `root` is `propfind` or the name of a report.
pub async fn send(site: &Site, url: &Url, depth: &str, root: &str, content: &str) -> Result<Response> {
    let method =
        Method::from_bytes(if root == "propfind" { b"PROPFIND" } else { b"REPORT" }).or_fix("HTTP")?;
    let headers = [(CONTENT_TYPE, XML), (HeaderName::from_static("depth"), depth)];
    site.send(method, url, &headers, &body(root, content)).await
}

pub fn body(root: &str, content: &str) -> String {
    format!(r#"<?xml version="1.0" encoding="utf-8"?><{root} {NAMESPACES}>{content}</{root}>"#)
}

pub async fn read(site: &Site, response: Response) -> Result<Multistatus> {
    let base = response.url().clone();
    let body = http::body(site.accept(response)?, MAX_SIZE).await?;
    parse(&String::from_utf8_lossy(&body), &base)
        .ok_or_else(|| Failure::fix(format_args!("{} does not answer as a CalDAV server", host(&base))))
}

fn parse(xml: &str, base: &Url) -> Option<Multistatus> {
    let document = Document::parse(xml.trim_start()).ok()?;
    let root = Some(document.root_element()).filter(|root| root.tag_name().name() == "multistatus")?;
    Some(Multistatus {
        resources: children(root, "response")
            .map(|response| resource(response, base))
            .collect::<Option<_>>()?,
        sync_token: children(root, "sync-token").find_map(text),
    })
}

fn resource(response: Node, base: &Url) -> Option<Resource> {
    let found = children(response, "propstat").filter(|group| status(*group).is_none_or(|code| code < 300));
    let properties: Vec<Node> = found.flat_map(|group| children(group, "prop")).collect();
    let property = |name| properties.iter().find_map(|group| children(*group, name).next());
    let urls = |parent| children(parent, "href").filter_map(|href| base.join(&text(href)?).ok());
    let is = |kind| property("resourcetype").is_some_and(|kinds| children(kinds, kind).next().is_some());
    let names_events = |set| children(set, "comp").any(|comp| comp.attribute("name") == Some("VEVENT"));
    let allows_writing = |set: Node| {
        set.descendants().any(|it| matches!(it.tag_name().name(), "all" | "write" | "write-content"))
    };
    Some(Resource {
        url: urls(response).next()?,
        status: status(response),
        is_collection: is("collection"),
        is_calendar: is("calendar"),
        takes_events: property("supported-calendar-component-set").is_none_or(names_events),
        name: property("displayname").and_then(text),
        is_read_only: !property("current-user-privilege-set").is_none_or(allows_writing),
        principal: property("current-user-principal").and_then(|principal| urls(principal).next()),
        homes: property("calendar-home-set").into_iter().flat_map(urls).collect(),
        sync_token: property("sync-token").and_then(text),
        ctag: property("getctag").and_then(text),
        etag: property("getetag").and_then(text),
        data: property("calendar-data").and_then(text),
    })
}

fn children<'a, 'input>(
    parent: Node<'a, 'input>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    parent.children().filter(move |child| child.tag_name().name() == name)
}

fn text(node: Node) -> Option<String> {
    node.text().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

fn status(parent: Node) -> Option<u16> {
    children(parent, "status").find_map(text)?.split_whitespace().nth(1)?.parse().ok()
}
