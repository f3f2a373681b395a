//! A book's page. Each clipping is one line that can be read back, and any other line is the owner's.

use matins_domain::Id;
use matins_domain::text::{head, one_line};
use matins_memory::{Page, inert};

use super::{Book, Clipping, Kind, Span};
use crate::{Ledger, Merged};

const FOLDER: &str = "reading/books";
const MARK: &str = "<!-- kindle:";
const QUOTE: &str = "> ";
const NOTE: &str = "**Note:** ";
const BY: &str = "By ";
/// In the parentheses of a clipping of which nothing else is known.
const NOWHERE: &str = "Kindle";
const NAME_BYTES: usize = 90;
/// `inert` cuts a longer line.
const PIECE_BYTES: usize = 3000;

impl Book {
    /// The names that its page could have, best first.
    pub fn names(&self) -> impl Iterator<Item = Page> {
        let name = |words: &str| {
            let plain = words.replace(|c| "<>:\"/\\|?*#^[]".contains(c), " ");
            head(&one_line(&plain, NAME_BYTES), NAME_BYTES).trim_matches([' ', '.', '…']).to_owned()
        };
        let with_author = self.author.as_ref().map(|author| name(&format!("{} - {author}", self.title)));
        let numbered = [format!("{} {}", name(&self.title), self.id), self.id.to_string()];
        let names = [name(&self.title)].into_iter().chain(with_author).chain(numbered);
        names.filter_map(|name| Page::parse(&format!("{FOLDER}/{name}.md")).ok())
    }

    /// As the page has it now. `None` for a page that is not a book's.
    pub fn of_page(text: &str) -> Option<Self> {
        let after = |start: &str| lines(text).find_map(|line| line.strip_prefix(start));
        let opening = lines(text).take_while(|line| !line.starts_with(MARK));
        Some(Self {
            id: after(MARK)?.split_whitespace().next()?.parse().ok()?,
            title: unescaped(after("# ").unwrap_or_default()),
            author: opening.filter_map(|line| line.strip_prefix(BY)).map(unescaped).next(),
            clippings: lines(text).filter_map(Clipping::of_line).collect(),
        })
    }

    /// Adds the clippings that were never taken, each at its place in the book. One that was extended
    /// gives way to the longer, unless the owner has touched its line.
    pub fn merged_into(&self, page: &str, ledger: &Ledger) -> Merged {
        let key = |line: &str| Id::of(&["clipping", &self.id.to_string(), line]);
        let opening = self.opening();
        let page = if page.trim().is_empty() { &opening } else { page };
        let mut rows: Vec<(String, Option<Clipping>)> =
            lines(page).map(|line| (line.to_owned(), Clipping::of_line(line))).collect();
        let (mut added, mut keys) = (0, Vec::new());
        for new in &self.clippings {
            let line = new.line();
            if ledger.contains(&key(&line)) {
                continue;
            }
            keys.push(key(&line));
            if rows.iter().any(|(text, old)| *text == line || old.as_ref().is_some_and(|old| old.covers(new)))
            {
                continue;
            }
            let gives_way = |(text, old): &(String, Option<Clipping>)| {
                old.as_ref().is_some_and(|old| new.covers(old)) && ledger.contains(&key(text))
            };
            let row = (line, Some(new.clone()));
            if let Some(at) = rows.iter().position(gives_way) {
                rows[at] = row;
                while let Some(other) = rows.iter().position(gives_way) {
                    let has_gap = rows.get(other + 1).is_some_and(|(text, _)| text.is_empty());
                    rows.drain(other..=other + usize::from(has_gap));
                }
            } else {
                let is_later = |(_, old): &(_, Option<Clipping>)| {
                    old.as_ref().is_some_and(|old| old.order() > new.order())
                };
                let gap = (String::new(), None);
                match rows.iter().position(is_later) {
                    Some(at) => drop(rows.splice(at..at, [row, gap])),
                    None => rows.extend([gap, row]),
                }
            }
            added += 1;
        }
        Merged { text: rows.into_iter().map(|(line, _)| line + "\n").collect(), added, keys }
    }

    fn opening(&self) -> String {
        let author = self.author.as_ref().map(|author| format!("{BY}{}\n\n", inert(author)));
        format!("# {}\n\n{}{MARK}{} -->\n", inert(&self.title), author.unwrap_or_default(), self.id)
    }
}

impl Clipping {
    fn line(&self) -> String {
        let span = |name, span: Option<Span>| {
            span.map(|Span(start, end)| match start == end {
                true => format!("{name} {start}"),
                false => format!("{name} {start}–{end}"),
            })
        };
        let parts =
            [span("page", self.page), span("location", self.location), self.date.map(|it| it.to_string())];
        let source = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let start = if self.kind == Kind::Note { NOTE } else { QUOTE };
        format!("{start}{} ({})", escaped(&self.text), if source.is_empty() { NOWHERE } else { &source })
    }

    fn of_line(line: &str) -> Option<Self> {
        let quote = line.strip_prefix(QUOTE).map(|rest| (Kind::Highlight, rest));
        let (kind, rest) = quote.or(line.strip_prefix(NOTE).map(|rest| (Kind::Note, rest)))?;
        let (text, source) = rest.trim_end().strip_suffix(')')?.rsplit_once(" (")?;
        let span = |numbers: &str| {
            let (start, end) = numbers.split_once('–').unwrap_or((numbers, numbers));
            Some(Span(start.parse().ok()?, end.parse().ok()?))
        };
        let mut clipping = Self { kind, page: None, location: None, date: None, text: unescaped(text) };
        for part in source.split(", ").filter(|part| *part != NOWHERE) {
            match part.split_once(' ') {
                Some(("page", numbers)) => clipping.page = Some(span(numbers)?),
                Some(("location", numbers)) => clipping.location = Some(span(numbers)?),
                _ => clipping.date = Some(part.parse().ok()?),
            }
        }
        Some(clipping)
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').lines()
}

fn escaped(mut text: &str) -> String {
    let mut pieces = Vec::new();
    while text.len() > PIECE_BYTES {
        let piece = head(text, PIECE_BYTES);
        let (piece, rest) = text.split_at(piece.rfind(' ').map_or(piece.len(), |space| space + 1));
        pieces.push(inert(piece));
        text = rest;
    }
    pieces.push(inert(text));
    pieces.join(" ")
}

fn unescaped(text: &str) -> String {
    let text = text.replace("&lt;", "<");
    let next = text.chars().skip(1).chain([' ']);
    text.chars()
        .zip(next)
        .filter(|(c, next)| *c != '\\' || !next.is_ascii_punctuation())
        .map(|(c, _)| c)
        .collect()
}
