//! The books in memory, the profile that follows from them, and what the weekly suggestion draws on.

use matins_domain::text::one_line;
use matins_domain::{Id, Label, Result};
use matins_imports::kindle::{Book, Clipping, Kind, taste};
use matins_memory::{Page, Patch, inert};

use crate::{App, Lines};

const FOLDER: &str = "reading";
const TASTE: &str = "reading/taste";
const SUGGESTIONS: &str = "reading/suggestions";
const FENCE: &str = "taste";
const LATEST_HIGHLIGHTS: usize = 8;
const LONGEST_HIGHLIGHT: usize = 600;
/// A shorter highlight is mostly a word that was looked up.
const SHORTEST_HIGHLIGHT: usize = 40;

pub struct Bookshelf {
    /// Changes when a clipping comes or goes.
    pub version: Id,
    /// With whatever the owner has added to it.
    pub profile: Lines,
    pub titles: Lines,
    pub suggested: Lines,
    /// Each with its book, the latest first.
    pub highlights: Vec<String>,
}

impl Bookshelf {
    /// Of the books' words.
    pub fn label() -> Label {
        Label::OUTSIDE.or_personal()
    }

    pub fn latest_highlights(&self) -> impl Iterator<Item = &String> {
        self.highlights.iter().take(LATEST_HIGHLIGHTS)
    }
}

impl App {
    /// A book is known by a mark on its page, so the owner can rename that, or move it within `reading/`.
    pub(super) fn books(&self) -> Result<Vec<(Page, Book)>> {
        let memory = self.memory();
        let book = |page: Page| Book::of_page(&memory.open(&page).ok()??).map(|book| (page, book));
        Ok(memory.pages_in(FOLDER)?.into_iter().filter_map(book).collect())
    }

    fn books_with_clippings(&self) -> Result<Vec<Book>> {
        Ok(self
            .books()?
            .into_iter()
            .map(|(_, book)| book)
            .filter(|book| !book.clippings.is_empty())
            .collect())
    }

    /// Brings the profile up to date. It is begun with the first book.
    pub(super) fn write_taste(&self) -> Result<Option<Patch>> {
        let books = self.books_with_clippings()?;
        if books.is_empty() && self.memory().fenced(&Page::parse(TASTE)?, FENCE)?.is_empty() {
            return Ok(None);
        }
        let lines = taste(&books);
        let labels: Lines = lines.iter().map(|line| (line.clone(), Label::OUTSIDE)).collect();
        self.write_memory(&labels, |memory| memory.write_fenced(&Page::parse(TASTE)?, FENCE, &lines))
            .map(Some)
    }

    /// `None` while there is no book.
    pub fn bookshelf(&self) -> Result<Option<Bookshelf>> {
        self.write_taste()?;
        let books = self.books_with_clippings()?;
        if books.is_empty() {
            return Ok(None);
        }
        let mut all: Vec<(&Clipping, &Book)> =
            books.iter().flat_map(|book| book.clippings.iter().map(move |it| (it, book))).collect();
        let version = Id::of(&all.iter().map(|(clipping, _)| &clipping.text).collect::<Vec<_>>());
        all.retain(|(it, _)| it.kind == Kind::Highlight && it.text.len() >= SHORTEST_HIGHLIGHT);
        all.sort_by_key(|(clipping, _)| std::cmp::Reverse(clipping.date));
        let cited = |(it, book): &(&Clipping, &Book)| {
            format!("“{}” ({})", one_line(&it.text, LONGEST_HIGHLIGHT), book.citation())
        };
        Ok(Some(Bookshelf {
            version,
            profile: self.lines_of(&Page::parse(TASTE)?)?,
            titles: books.iter().map(|book| (book.citation(), Bookshelf::label())).collect(),
            suggested: self.lines_of(&Page::parse(SUGGESTIONS)?)?,
            highlights: all.iter().map(cited).collect(),
        }))
    }

    pub fn keep_suggestion(&self, text: &str, label: &Label) -> Result<()> {
        let line = inert(&format!("- {} {text}", self.scene()?.moment.today()));
        let labelled = [(line.clone(), label.clone())];
        self.write_memory(&labelled, |memory| {
            memory.append(&Page::parse(SUGGESTIONS)?, None, &[line]).map(drop)
        })
    }
}
