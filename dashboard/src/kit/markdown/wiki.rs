//! Where a link in a page of memory leads, by Obsidian's rules.

use matins_domain::text::words_of;
use std::collections::HashMap;

use leptos::prelude::*;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use pulldown_cmark::LinkType;

use crate::kit::Rendered;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const ATTACHMENTS: [&str; 7] = [".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf"];

/// For a path, or a value in a query.
pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

pub fn page_address(file: &str) -> String {
    format!("/memory/{}", encoded(file))
}

/// The id of a heading. Its prefix keeps it apart from the ids of the page around it.
pub(super) fn anchor(heading: &str) -> String {
    let words = words_of(heading);
    ["h"].into_iter().chain(words).collect::<Vec<_>>().join("-").to_lowercase()
}

/// The pages of memory, as seen from one of them.
pub struct Wiki {
    /// What the address of each page begins with.
    base: String,
    folder: String,
    /// By each ending of their paths in lower case, such as `garden.md` and `projects/garden.md`.
    pages: HashMap<String, String>,
}

impl Wiki {
    pub fn new(file: &str, files: &[String]) -> Self {
        let folder = file.rsplit_once('/').map_or("", |(folder, _)| folder).to_owned();
        // Of pages with the same name, the one nearest the top is entered last, and wins.
        let mut files: Vec<&String> = files.iter().rev().collect();
        files.sort_by_cached_key(|file| std::cmp::Reverse(file.matches('/').count()));
        let endings = files.into_iter().flat_map(|file| {
            let endings = std::iter::successors(Some(file.as_str()), |path| Some(path.split_once('/')?.1));
            endings.map(|ending| (ending.to_lowercase(), file.clone()))
        });
        Self { base: page_address(""), folder, pages: endings.collect() }
    }

    /// For pages that are not those of memory.
    pub fn below(self, base: String) -> Self {
        Self { base, ..self }
    }

    /// `None` for a target that is no page in the folder, nor could become one.
    pub(super) fn link(&self, kind: LinkType, target: &str, label: &str) -> Option<AnyView> {
        let target = match kind {
            // In a table, the bar before a label is escaped.
            LinkType::WikiLink { .. } => target.trim_end_matches('\\').into(),
            LinkType::Autolink | LinkType::Email => return None,
            _ => percent_decode_str(target).decode_utf8().ok()?,
        };
        let (name, heading) = target.split_once('#').unwrap_or((&target, ""));
        let heading = heading.rsplit('#').next().filter(|heading| !heading.is_empty());
        let fragment = heading.map(|heading| format!("#{}", anchor(heading))).unwrap_or_default();
        let (address, is_missing) = match name.trim() {
            "" => (fragment, false),
            name => self.find(name).map(|(file, is_missing)| {
                (format!("{}{}{fragment}", self.base, encoded(&file)), is_missing)
            })?,
        };
        let (class, hint) = is_missing.then_some(("missing", "No such page yet")).unzip();
        Some(view! { <a href=address class=class title=hint>{label.to_owned()}</a> }.rendered())
    }

    /// The file, and whether it has yet to be made.
    fn find(&self, name: &str) -> Option<(String, bool)> {
        let lower = name.to_lowercase();
        if name.contains("://") || ATTACHMENTS.iter().any(|ending| lower.ends_with(ending)) {
            return None;
        }
        let file = if lower.ends_with(".md") { name.to_owned() } else { format!("{name}.md") };
        let beside = joined(&self.folder, &file)?;
        let known = |path: &str| self.pages.get(&path.to_lowercase());
        let exact = |path: &str| known(path).filter(|found| found.len() == path.len());
        let (found, new) = match file.starts_with('.') {
            true => (exact(&beside), &beside),
            false => (exact(&file).or(exact(&beside)).or(known(&file)), &file),
        };
        let could_be_made = !new.contains(':');
        found.map(|found| (found.clone(), false)).or(could_be_made.then(|| (new.clone(), true)))
    }
}

/// `None` if the path leaves the memory folder, is absolute or has a hidden part.
fn joined(folder: &str, path: &str) -> Option<String> {
    let mut parts: Vec<&str> = folder.split_terminator('/').collect();
    let mut rest = path.strip_prefix("./").unwrap_or(path);
    while let Some(below) = rest.strip_prefix("../") {
        parts.pop()?;
        rest = below;
    }
    parts.extend(rest.split('/'));
    let is_plain = |part: &&str| !part.is_empty() && !part.starts_with('.') && !part.contains('\\');
    parts.iter().all(is_plain).then(|| parts.join("/"))
}
