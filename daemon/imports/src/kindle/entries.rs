//! From the file to books. An entry is a title line, a line of metadata and a text.

use std::collections::HashMap;
use std::path::Path;

use matins_domain::text::{is_invisible, one_line};
use matins_domain::{Failure, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{Book, Kind, metadata};
use crate::{Left, file};

const LIMIT_MIB: u64 = 64;
const FILE: &str = "My Clippings.txt";
const SEPARATOR: &str = "==========";
const UNTITLED: &str = "Untitled";
const LONGEST_TITLE: usize = 500;
/// Of the notice that stands in angle brackets where a publisher lets no more be copied.
const LIMIT_NOTICE: [&str; 8] =
    ["clipping limit", " límite ", " limite ", "limit erreicht", "limiet", "grenze", "лимит", "上限"];

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    /// All that the file holds.
    pub entries: usize,
    pub highlights: usize,
    pub notes: usize,
    pub bookmarks: usize,
    /// Those whose text is all in another one at the same place.
    pub duplicates: usize,
}

#[derive(Debug, Default)]
pub struct Clippings {
    /// Those with any text, in the order in which they first come.
    pub books: Vec<Book>,
    pub counts: Counts,
    /// Apart from bookmarks and duplicates.
    pub left: Vec<Left>,
}

impl Clippings {
    /// `path` is the file, its folder, or the Kindle's drive.
    pub fn read(path: &Path) -> Result<Self> {
        let inside = [path.join(FILE), path.join("documents").join(FILE)];
        let path = inside.iter().find(|file| file.is_file()).map_or(path, |file| file);
        let advice = format!("Name the file \"{FILE}\", which is in the Kindle's folder \"documents\".");
        let text = file::text(path, LIMIT_MIB).map_err(|failure| match failure.fix {
            Some(_) => failure,
            None => failure.with_fix(&advice),
        })?;
        let clippings = Self::parse(&text);
        let Counts { entries, highlights, notes, bookmarks, .. } = clippings.counts;
        if entries > 0 && highlights + notes + bookmarks == 0 {
            let cause = format!("{} has no entry that a Kindle wrote", path.display());
            return Err(Failure::fix(cause).with_fix(advice));
        }
        Ok(clippings)
    }

    pub fn parse(text: &str) -> Self {
        let lines: Vec<(usize, String)> =
            (1..).zip(text.lines().map(tidy)).filter(|(_, line)| !line.is_empty()).collect();
        let (mut all, mut places, mut with_text) = (Self::default(), HashMap::new(), 0);
        for entry in lines.split(|(_, line)| line == SEPARATOR) {
            let Some((number, first)) = entry.first() else { continue };
            all.counts.entries += 1;
            let mut leave =
                |why| all.left.push(Left::new(format_args!("line {number}, {}", one_line(first, 60)), why));
            // The first line is tried last: a title may look like anything, or be missing.
            let mut candidates = (1..entry.len()).chain([0]);
            let Some((at, mut clipping)) =
                candidates.find_map(|at| Some((at, metadata::parse(&entry[at].1)?)))
            else {
                leave("it has no line that says what it is");
                continue;
            };
            *match clipping.kind {
                Kind::Highlight => &mut all.counts.highlights,
                Kind::Note => &mut all.counts.notes,
                Kind::Bookmark => &mut all.counts.bookmarks,
            } += 1;
            let text = entry[at + 1..].iter().map(|(_, line)| line.as_str()).collect::<Vec<_>>().join(" ");
            clipping.text = without_notice(&text).to_owned();
            match clipping.kind {
                Kind::Bookmark => {}
                _ if text.is_empty() => leave("it has no text, as with a picture or handwriting"),
                _ if clipping.text.is_empty() => {
                    leave("the publisher's limit on clippings withheld its text")
                }
                _ => {
                    let title = at.checked_sub(1).map_or(UNTITLED, |above| &entry[above].1);
                    let place = *places.entry(title).or_insert_with(|| {
                        all.books.push(Book::named(&one_line(title, LONGEST_TITLE)));
                        all.books.len() - 1
                    });
                    all.books[place].add(clipping);
                    with_text += 1;
                }
            }
        }
        all.counts.duplicates = with_text - all.books.iter().map(|book| book.clippings.len()).sum::<usize>();
        all.books.iter_mut().for_each(|book| book.clippings.sort_by_key(|clipping| clipping.order()));
        all
    }
}

/// One file has the same accented letter in both of Unicode's forms, and books have soft hyphens.
fn tidy(line: &str) -> String {
    let visible: String = line.nfc().filter(|c| *c != '\u{ad}' && !is_invisible(*c)).collect();
    one_line(&visible, visible.len())
}

fn without_notice(text: &str) -> &str {
    let bracketed = text.strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
    let notice = bracketed.filter(|(_, notice)| LIMIT_NOTICE.iter().any(|words| notice.contains(words)));
    notice.map_or(text, |(before, _)| before.trim_end())
}
