//! The links in a note, and what a link can point at in one, as Obsidian reads them.

use matins_domain::text::words_of;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use yaml_serde::Value;

use crate::Page;
use crate::page::folded;

const OPTIONS: Options =
    Options::ENABLE_WIKILINKS.union(Options::ENABLE_FOOTNOTES).union(Options::ENABLE_MATH);

pub(crate) struct Link {
    /// Empty for the note itself.
    pub path: String,
    /// What follows the first `#`.
    pub anchor: String,
    pub line: usize,
}

impl Link {
    fn new(target: &str, line: usize) -> Self {
        let (path, anchor) = target.split_once('#').unwrap_or((target, ""));
        Self { path: path.trim().to_owned(), anchor: anchor.trim().to_owned(), line }
    }

    fn wiki(inside: &str, line: usize) -> Self {
        // In a table, the bar before a label is escaped.
        Self::new(inside.split('|').next().unwrap_or_default().trim_end_matches('\\'), line)
    }
}

impl std::fmt::Display for Link {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}{}{}", self.path, if self.anchor.is_empty() { "" } else { "#" }, self.anchor)
    }
}

/// Those in code, HTML comments and mathematics are none.
pub(crate) fn in_body(page: &Page) -> Vec<Link> {
    let (body, mut links) = (page.body(), Vec::new());
    let (mut line, mut counted) = (1, 0);
    for (event, range) in Parser::new_ext(body, OPTIONS).into_offset_iter() {
        let Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) =
            event
        else {
            continue;
        };
        let start = counted.max(page.text.len() - body.len() + range.start);
        line += page.text.get(counted..start).unwrap_or_default().matches('\n').count();
        counted = start;
        match link_type {
            LinkType::WikiLink { .. } if !dest_url.contains('\n') => links.push(Link::wiki(&dest_url, line)),
            LinkType::Inline if !dest_url.is_empty() && !is_external(&dest_url) => {
                links.push(Link::new(&percent_decode_str(&dest_url).decode_utf8_lossy(), line));
            }
            _ => {}
        }
    }
    links
}

fn is_external(target: &str) -> bool {
    let is_scheme = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    target.starts_with("//") || target.split_once(':').is_some_and(|(name, _)| is_scheme(name))
}

/// In front matter, only a text that is nothing but a link is one.
pub(crate) fn in_property(page: &Page, value: &Value, links: &mut Vec<Link>) {
    match value {
        Value::String(text) => {
            let inside = text.trim().strip_prefix("[[").and_then(|rest| rest.strip_suffix("]]"));
            let line = || page.text.lines().position(|line| line.contains(text.trim())).unwrap_or(0) + 1;
            links.extend(
                inside.filter(|inside| !inside.contains("]]")).map(|inside| Link::wiki(inside, line())),
            );
        }
        Value::Sequence(entries) => entries.iter().for_each(|entry| in_property(page, entry, links)),
        Value::Mapping(fields) => fields.values().for_each(|field| in_property(page, field, links)),
        _ => {}
    }
}

/// The headings and blocks of a note.
pub(crate) struct Anchors {
    headings: Vec<String>,
    blocks: Vec<String>,
}

impl Anchors {
    pub fn of(page: &Page) -> Self {
        let (body, mut headings) = (page.body(), Vec::new());
        for (event, range) in Parser::new_ext(body, OPTIONS).into_offset_iter() {
            if let Event::End(TagEnd::Heading(_)) = event {
                headings.push(bare(body.get(range).unwrap_or_default()));
            }
        }
        let block = |line: &str| Some(line.trim_end().rsplit_once('^')?.1.to_lowercase());
        Self { headings, blocks: body.lines().filter_map(block).collect() }
    }

    /// `Heading`, `Heading#Subheading` or `^block`.
    pub fn has(&self, anchor: &str) -> bool {
        if let Some(block) = anchor.strip_prefix('^') {
            return self.blocks.contains(&block.to_lowercase());
        }
        let mut headings = self.headings.iter();
        let mut wanted = anchor.split('#').filter(|part| !part.is_empty()).map(bare);
        wanted.all(|wanted| headings.any(|heading| *heading == wanted))
    }
}

/// A link leaves out a heading's punctuation, and may have another case.
fn bare(heading: &str) -> String {
    words_of(&folded(heading)).collect::<Vec<_>>().join(" ")
}
