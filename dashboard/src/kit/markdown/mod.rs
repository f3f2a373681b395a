//! Markdown as views. Only the elements named here can come of it, so there is nothing to sanitise:
//! HTML is shown as text, an image as a link to it, and a link leads to the web or into memory.

#[cfg(test)]
mod tests;
mod wiki;

use std::collections::HashSet;
use std::ops::Range;

use leptos::html::custom;
use leptos::prelude::*;
use matins_domain::text::{head, printable};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TextMergeWithOffset};

pub use self::wiki::{Wiki, encoded, page_address};
use super::{linked, web_link};
use crate::kit::Rendered;

const LONGEST: usize = 256 << 10;
const MOST_EVENTS: usize = 40_000;
/// Anything deeper keeps its words and loses its markup.
const DEEPEST: usize = 24;

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_WIKILINKS)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);

#[component]
pub fn Markdown(
    #[prop(into)] text: String,
    /// For a page of memory. Without it, a wiki-link is only its words.
    #[prop(optional)]
    wiki: Option<Wiki>,
) -> impl IntoView {
    let source = printable(head(&text, LONGEST).trim_start_matches('\u{feff}'));
    let mut events = TextMergeWithOffset::new(Parser::new_ext(&source, OPTIONS).into_offset_iter());
    let mut builder = Builder { source: &source, wiki, ..Builder::default() };
    events.by_ref().take(MOST_EVENTS).for_each(|(event, range)| builder.take(event, range));
    let is_cut = text.len() > LONGEST || events.next().is_some();
    let note = is_cut.then(|| view! { <p class="notice">"The rest is too long to show here."</p> });
    view! { <div class="prose">{builder.finish()} {note}</div> }.rendered()
}

/// An element whose end has not come yet.
struct Open<'a> {
    tag: Tag<'a>,
    children: Vec<AnyView>,
    words: String,
}

#[derive(Default)]
struct Builder<'a> {
    source: &'a str,
    wiki: Option<Wiki>,
    open: Vec<Open<'a>>,
    too_deep: usize,
    done: Vec<AnyView>,
    anchors: HashSet<String>,
}

impl<'a> Builder<'a> {
    fn take(&mut self, event: Event<'a>, range: Range<usize>) {
        match event {
            Event::Start(_) if self.open.len() == DEEPEST => self.too_deep += 1,
            Event::End(_) if self.too_deep > 0 => self.too_deep -= 1,
            Event::Start(tag) => self.open.push(Open { tag, children: Vec::new(), words: String::new() }),
            Event::End(_) => self.close(),
            Event::Text(text) => {
                let typed = self.source.get(range).unwrap_or_default();
                let is_literal = |open: &Open| {
                    matches!(open.tag, Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(_))
                };
                // Matins escapes the addresses in strangers' text, so that they stay text.
                let has_links = typed.contains("://") && !self.open.iter().any(is_literal);
                self.add(if has_links { linked(&text) } else { text.to_string().rendered() }, &text);
            }
            Event::Code(code) => self.add(view! { <code>{code.to_string()}</code> }.rendered(), &code),
            Event::InlineHtml(html) if html.starts_with("<!--") => {}
            Event::Html(html) | Event::InlineHtml(html) => self.add(html.to_string().rendered(), &html),
            Event::SoftBreak | Event::HardBreak => self.add(view! { <br /> }.rendered(), " "),
            Event::Rule => self.add(view! { <hr /> }.rendered(), ""),
            Event::TaskListMarker(is_done) => {
                let (class, label) = if is_done { ("box done", "Done") } else { ("box", "To do") };
                self.add(view! { <span class=class role="img" aria-label=label></span> }.rendered(), "");
            }
            // The rest need options that are off.
            _ => {}
        }
    }

    fn add(&mut self, view: AnyView, words: &str) {
        let Some(parent) = self.open.last_mut() else { return self.done.push(view) };
        parent.children.push(view);
        parent.words.push_str(words);
    }

    fn close(&mut self) {
        let Some(Open { tag, children, words }) = self.open.pop() else { return };
        let is_in = |test: fn(&Tag) -> bool| self.open.iter().any(|open| test(&open.tag));
        let element = |name: &'static str, children| custom(name).child(children).rendered();
        let view = match tag {
            Tag::Heading { level, .. } => {
                // The page around it has the `h1`.
                let name = ["h2", "h3", "h4", "h5"].get(level as usize - 1).copied().unwrap_or("h6");
                let id = self.wiki.is_some().then(|| wiki::anchor(&words));
                let id = id.filter(|id| self.anchors.insert(id.clone()));
                custom(name).id(id).dir("auto").child(children).rendered()
            }
            Tag::Paragraph => view! { <p dir="auto">{children}</p> }.rendered(),
            Tag::CodeBlock(_) | Tag::MetadataBlock(_) => element("pre", children),
            Tag::HtmlBlock => match without_comments(&words).trim() {
                "" => return,
                html => view! { <pre>{html.to_owned()}</pre> }.rendered(),
            },
            Tag::List(Some(start)) => view! { <ol start=start>{children}</ol> }.rendered(),
            Tag::List(None) => element("ul", children),
            Tag::Item => element("li", children),
            Tag::BlockQuote(_) => element("blockquote", children),
            Tag::Table(_) => view! { <table tabindex="0">{children}</table> }.rendered(),
            Tag::TableHead | Tag::TableRow => element("tr", children),
            Tag::TableCell if is_in(|tag| *tag == Tag::TableHead) => element("th", children),
            Tag::TableCell => element("td", children),
            Tag::Emphasis => element("em", children),
            Tag::Strong => element("strong", children),
            Tag::Strikethrough => element("del", children),
            Tag::Image { .. } if is_in(|tag| matches!(tag, Tag::Link { .. })) => children.rendered(),
            Tag::Image { link_type, dest_url, .. } if !matches!(link_type, LinkType::WikiLink { .. }) => {
                let label = format!("Image: {}", if words.is_empty() { &*dest_url } else { &words });
                web_link(&dest_url, None, label.clone()).unwrap_or_else(|| label.rendered())
            }
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                let label = if words.trim().is_empty() { dest_url.to_string() } else { words.clone() };
                let link = web_link(&dest_url, None, label.clone());
                let link = link.or_else(|| self.wiki.as_ref()?.link(link_type, &dest_url, &label));
                link.unwrap_or_else(|| label.rendered())
            }
            _ => children.rendered(),
        };
        self.add(view, &words);
    }

    fn finish(mut self) -> Vec<AnyView> {
        while !self.open.is_empty() {
            self.close();
        }
        self.done
    }
}

fn without_comments(html: &str) -> String {
    let mut pieces = html.split("<!--");
    let first = pieces.next();
    first
        .into_iter()
        .chain(pieces.map(|piece| piece.split_once("-->").map_or(piece, |(_, rest)| rest)))
        .collect()
}
