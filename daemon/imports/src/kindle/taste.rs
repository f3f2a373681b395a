//! What the books say about their reader, by counting.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use matins_domain::text::{counted, is_spaced_letter, one_line, words_of};
use matins_memory::inert;

use super::{Book, Kind};

const FILLERS: &str = include_str!("fillers.txt");
const SHORTEST_THEME: usize = 5;
const THEMES: usize = 20;
const LINES_PER_LIST: usize = 8;

/// The lines of the profile.
pub fn taste(books: &[Book]) -> Vec<String> {
    let clippings = || books.iter().flat_map(|book| &book.clippings);
    let notes = clippings().filter(|clipping| clipping.kind == Kind::Note).count();
    let totals = [(books.len(), "book"), (clippings().count() - notes, "highlight"), (notes, "note")];
    let totals = totals.map(|(count, noun)| counted(count, noun)).join(", ");
    let mut lines = vec!["# Reading taste".to_owned(), String::new(), format!("From {totals}.")];
    for (heading, items) in [
        ("Lately", lately(books)),
        ("Marked most", marked_most(books)),
        ("Authors you return to", authors(books)),
        ("Words that recur", themes(books)),
    ] {
        if !items.is_empty() {
            lines.extend([String::new(), format!("## {heading}"), String::new()]);
            lines.extend(items.iter().take(LINES_PER_LIST).map(|item| inert(&format!("- {item}"))));
        }
    }
    lines
}

impl Book {
    /// "Dracula, by Bram Stoker".
    pub fn citation(&self) -> String {
        let (title, authors) = (one_line(&self.title, 100), self.authors().join(", "));
        if authors.is_empty() { title } else { format!("{title}, by {}", one_line(&authors, 80)) }
    }

    /// One author is "Stoker, Bram" in one book and "Bram Stoker" in the next.
    fn authors(&self) -> Vec<String> {
        let turned = |name: &str| match name.split(',').map(str::trim).collect::<Vec<_>>()[..] {
            [last, first] if !last.contains(' ') || !first.contains(' ') => format!("{first} {last}"),
            _ => name.trim().to_owned(),
        };
        self.author
            .iter()
            .flat_map(|all| all.split(';'))
            .map(turned)
            .filter(|name| !name.is_empty())
            .collect()
    }
}

fn lately(books: &[Book]) -> Vec<String> {
    let dated =
        books.iter().filter_map(|book| Some((book.clippings.iter().filter_map(|it| it.date).max()?, book)));
    let mut dated: Vec<_> = dated.collect();
    dated.sort_by_key(|(date, _)| Reverse(*date));
    dated.iter().map(|(date, book)| format!("{} ({})", book.citation(), date.strftime("%B %Y"))).collect()
}

fn marked_most(books: &[Book]) -> Vec<String> {
    let mut books: Vec<_> = books.iter().collect();
    books.sort_by_key(|book| Reverse(book.clippings.len()));
    books
        .iter()
        .map(|book| format!("{} ({})", book.citation(), counted(book.clippings.len(), "clipping")))
        .collect()
}

fn authors(books: &[Book]) -> Vec<String> {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    books.iter().flat_map(Book::authors).for_each(|name| *counts.entry(name).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().filter(|(_, books)| *books > 1).collect();
    counts.sort_by_key(|(_, books)| Reverse(*books));
    counts.iter().map(|(name, books)| format!("{name} ({books} books)")).collect()
}

/// A book weighs by the root of its count, so that one much-marked book does not decide them all.
fn themes(books: &[Book]) -> Vec<String> {
    let fillers: HashSet<&str> = FILLERS.split_whitespace().collect();
    let is_telling = |word: &&str| {
        word.chars().count() >= SHORTEST_THEME
            && word.chars().all(|c| is_spaced_letter(c) && !c.is_numeric())
            && !fillers.contains(word)
    };
    let mut weights: BTreeMap<String, f64> = BTreeMap::new();
    for book in books {
        let mut counts: BTreeMap<String, f64> = BTreeMap::new();
        for text in book.clippings.iter().map(|clipping| clipping.text.to_lowercase()) {
            let words: HashSet<&str> = words_of(&text).filter(is_telling).collect();
            words.into_iter().for_each(|word| *counts.entry(word.to_owned()).or_default() += 1.0);
        }
        counts.into_iter().for_each(|(word, count)| *weights.entry(word).or_default() += count.sqrt());
    }
    let mut weights: Vec<_> = weights.into_iter().filter(|(_, weight)| *weight > 1.0).collect();
    weights.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let words: Vec<String> = weights.into_iter().take(THEMES).map(|(word, _)| word).collect();
    (!words.is_empty()).then(|| words.join(", ")).into_iter().collect()
}
