//! Puts a text into `10_raw/`, with its source.

use jiff::civil::Date;
use matins_domain::text::{head, one_line};
use matins_domain::wiki::RAW;
use matins_domain::{Failure, Result};
use matins_memory::{Written, inert_note};

use crate::page::{file_name, name_of, property, split};
use crate::{Folder, Page};

pub const LONGEST_TEXT: usize = 1 << 20;
/// Fewer bytes than the characters that `inert_note` takes on a line.
const LONGEST_LINE: usize = 3000;

pub struct Clipping {
    /// Without one, the text's own title or first line.
    pub title: Option<String>,
    /// An address, a path, or how else it came.
    pub source: String,
    /// With `\n` line ends.
    pub text: String,
    /// The owner wrote or chose it as Markdown. Any other text is escaped, so that it loads and runs nothing.
    pub is_markdown: bool,
    /// Why a part of it is missing.
    pub flaw: Option<String>,
}

pub struct Added {
    pub key: String,
    /// `None` if this very text was there already.
    pub written: Option<Written>,
}

impl Folder {
    pub fn add(&self, clipping: &Clipping, today: Date) -> Result<Added> {
        check_length(clipping.text.len())?;
        let text = if clipping.is_markdown { clipping.text.clone() } else { inert(&clipping.text)? };
        let given = Page { key: String::new(), text };
        let properties = given.properties();
        // What is no front matter after all stays as text.
        let (front_matter, body) =
            if properties.is_empty() { (None, &*given.text) } else { split(&given.text) };
        let body = body.trim_start_matches('\n').trim_end();
        if given.text.trim().is_empty() {
            return Err(Failure::rephrase("there is no text to ingest"));
        }
        let first_line = || {
            let line = split(&clipping.text).1.lines().find(|line| line.contains(char::is_alphanumeric));
            one_line(line.unwrap_or_default().trim_start_matches(['#', ' ']), 60)
        };
        let titles = [clipping.title.clone().unwrap_or_default(), given.title(), first_line()];
        let title = titles.into_iter().find(|title| !file_name(title).is_empty());
        let title = one_line(title.as_deref().unwrap_or("Untitled"), 200);
        let name = file_name(&title);

        let namesakes = self.keys(RAW)?.into_iter().filter(|key| name_of(key).contains(&name));
        let is_same = |known: &Page| !body.is_empty() && known.body().trim() == body.trim();
        if let Some(known) = namesakes.filter_map(|key| self.page(&key).ok()).find(is_same) {
            return Ok(Added { key: known.key, written: None });
        }
        let ours = [
            ("title", Some(property("title", &title))),
            ("source", Some(property("source", &clipping.source))),
            ("ingested", Some(format!("ingested: {today}\n"))),
            ("incomplete", clipping.flaw.as_ref().map(|flaw| property("incomplete", flaw))),
        ];
        let ours: String = ours
            .into_iter()
            .filter(|(name, _)| !properties.contains_key(*name))
            .filter_map(|(_, line)| line)
            .collect();
        let text = format!("---\n{}{ours}---\n\n{body}\n", front_matter.unwrap_or_default());
        let key = self.free_key(RAW, &format!("{today} {name}"));
        Written::create(&self.path_to_write(&key)?, &text)
            .map(|written| Added { key, written: Some(written) })
    }
}

pub fn check_length(bytes: usize) -> Result<()> {
    (bytes <= LONGEST_TEXT).then_some(()).ok_or_else(|| {
        Failure::rephrase(format_args!("a raw note has at most {} MiB of text", LONGEST_TEXT >> 20))
            .with_fix("Split it into parts.")
    })
}

/// Markdown that loads and runs nothing, with every word kept.
pub(crate) fn inert(text: &str) -> Result<String> {
    let lines: Vec<&str> = text.lines().flat_map(|line| pieces(line, LONGEST_LINE)).collect();
    inert_note(&lines.join("\n"))
}

/// The text in pieces of at most `limit` bytes, cut at the largest gap that there is.
pub(crate) fn pieces(mut text: &str, limit: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    while text.len() > limit {
        let room = head(text, limit);
        let end_of = |gap: &str| Some(room.rfind(gap)? + gap.len()).filter(|end| *end > limit / 2);
        let (piece, rest) =
            text.split_at(["\n\n", "\n", ". ", " "].into_iter().find_map(end_of).unwrap_or(room.len()));
        pieces.push(piece);
        text = rest;
    }
    pieces.push(text);
    pieces
}
