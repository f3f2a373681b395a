//! Books, their clippings, and when one clipping makes another needless.

use jiff::civil::Date;
use matins_domain::Id;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The book's words. A clipped article is one too.
    Highlight,
    /// The reader's words.
    Note,
    Bookmark,
}

/// Pages or locations, with both ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span(pub u32, pub u32);

#[derive(Debug, Clone, PartialEq)]
pub struct Clipping {
    pub kind: Kind,
    pub page: Option<Span>,
    pub location: Option<Span>,
    pub date: Option<Date>,
    /// On one line.
    pub text: String,
}

impl Clipping {
    /// A Kindle adds a new entry whenever a highlight's ends are moved or a note is typed further. Of
    /// two at one place, the one that has all the other's words is enough.
    pub fn covers(&self, other: &Self) -> bool {
        let places = self.location.zip(other.location).or(self.page.zip(other.page));
        self.kind == other.kind
            && places.is_none_or(|(own, other)| own.0 <= other.1 && other.0 <= own.1)
            && match places {
                Some(_) => letters(&self.text).contains(&letters(&other.text)),
                None => self.text.contains(&other.text),
            }
    }

    /// Reading order. A note is anchored at the end of its highlight, and so follows it.
    pub(super) fn order(&self) -> (Option<u32>, Kind) {
        (self.location.or(self.page).map(|span| span.0), self.kind)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Book {
    pub id: Id,
    pub title: String,
    /// As the Kindle has it, perhaps several.
    pub author: Option<String>,
    pub clippings: Vec<Clipping>,
}

impl Book {
    /// From an entry's first line, which ends with the author in parentheses. Both may hold more of those.
    pub(super) fn named(line: &str) -> Self {
        let mut depth = 0;
        let opening = line.char_indices().rev().find(|(_, c)| {
            depth += i32::from(matches!(c, ')' | '）')) - i32::from(matches!(c, '(' | '（'));
            depth <= 0
        });
        let (title, author) = match opening {
            Some((at, '(' | '（')) if at > 0 && depth == 0 => line.split_at(at),
            _ => (line, ""),
        };
        let mut inside = author.chars();
        let _parentheses = (inside.next(), inside.next_back());
        let author = inside.as_str().trim_matches([' ', ';']);
        let is_named = !author.is_empty() && !NOBODY.contains(&author.to_lowercase().as_str());
        Self {
            id: Id::of(&["book", line]),
            title: title.trim().to_owned(),
            author: is_named.then(|| author.to_owned()),
            clippings: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, new: Clipping) {
        if !self.clippings.iter().any(|kept| kept.covers(&new)) {
            self.clippings.retain(|kept| !new.covers(kept));
            self.clippings.push(new);
        }
    }
}

/// What converters put for a document with no author.
const NOBODY: [&str; 10] = [
    "unknown",
    "unbekannt",
    "inconnu",
    "desconocido",
    "desconhecido",
    "sconosciuto",
    "onbekend",
    "неизвестный",
    "不明",
    "未知",
];

/// The ends of a selection take in or leave out quotes and stops, so those do not count.
fn letters(text: &str) -> String {
    let letters: String = text.chars().filter(|c| c.is_alphanumeric()).collect();
    if letters.is_empty() { text.to_owned() } else { letters.to_lowercase() }
}
