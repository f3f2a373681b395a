//! Finds the dashboard's pages by following its links.

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;

/// One page of each kind, by its kind: its address, and the answer.
pub fn follow(
    from: impl IntoIterator<Item = String>,
    get: impl Fn(&str) -> Result<String>,
) -> BTreeMap<String, (String, String)> {
    let (mut unseen, mut pages) = (VecDeque::from_iter(from), BTreeMap::new());
    while let Some(path) = unseen.pop_front() {
        if !pages.contains_key(&kind(&path))
            && let Ok(page) = get(&path)
        {
            unseen.extend(addresses(&page, "href=\"").filter(|address| !address.starts_with("/assets")));
            pages.insert(kind(&path), (path, page));
        }
    }
    pages
}

/// The address without its ids, names of files and values.
fn kind(address: &str) -> String {
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    let is_fixed = |part: &&str| part.chars().all(|c| c.is_ascii_lowercase() || c == '-') && part.len() != 10;
    let parts: Vec<&str> = path.split('/').collect();
    let fixed = parts
        .iter()
        .copied()
        .take(2)
        .chain(parts.iter().copied().skip(2).take_while(is_fixed))
        .collect::<Vec<_>>();
    let names =
        query.split_terminator('&').filter_map(|pair| pair.split('=').next()).collect::<Vec<_>>().join("&");
    let more = if fixed.len() < parts.len() { "/…" } else { "" };
    format!("{}{more}{}{names}", fixed.join("/"), if names.is_empty() { "" } else { "?" })
}

pub fn addresses<'a>(page: &'a str, attribute: &'a str) -> impl Iterator<Item = String> {
    let values = page.split(attribute).skip(1).filter_map(|rest| rest.split(['"', '#']).next());
    values.filter(|value| value.starts_with('/')).map(|value| value.replace("&amp;", "&"))
}
