//! Turns one Markdown file into an item.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use matins_domain::text::one_line;
use matins_domain::{Details, Id, Item, Note};

use crate::scan::File;
use crate::tasks::{self, Boxed};

const SIZE_LIMIT: u64 = 2 << 20;
const TITLE_LIMIT: usize = 200;
/// What was put away in a folder of such a name is no longer to be done.
const ARCHIVES: [&str; 6] = ["archive", "archives", "archived", "archiv", "archivo", "archivado"];

/// The file's text, without a byte-order mark and with `\n` line ends.
pub fn read(path: &Path) -> io::Result<String> {
    read_raw(path).map(|raw| clean(&raw))
}

pub fn clean(raw: &str) -> String {
    raw.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

pub fn read_raw(path: &Path) -> io::Result<String> {
    let file = fs::File::open(path)?;
    if file.metadata()?.len() > SIZE_LIMIT {
        return Err(io::Error::other(format!("it is larger than {} MiB", SIZE_LIMIT >> 20)));
    }
    io::read_to_string(file.take(SIZE_LIMIT))
}

pub fn item(id: Id, file: &File, text: String, in_vault: bool) -> Item {
    let (front_matter, body) = split_front_matter(&text);
    let name = file.path.file_stem().unwrap_or_default().to_string_lossy();
    // In Obsidian the file's name is the title; elsewhere a page opens with its title.
    let heading = body.trim_start().lines().next().and_then(|line| line.strip_prefix("# "));
    let title = property(front_matter, "title").or(heading.filter(|_| !in_vault)).unwrap_or(&name);
    let open = if is_archived(&file.key) { Vec::new() } else { boxes(&text, false) };
    Item {
        id,
        title: one_line(title, TITLE_LIMIT),
        from: None,
        time: file.stamp.modified,
        known_at: file.stamp.modified,
        details: Details::Note(Note { tasks: open.into_iter().map(|found| found.task).collect() }),
        text,
    }
}

/// With their lines counted from the top of the file.
pub fn boxes(text: &str, with_closed: bool) -> Vec<Boxed> {
    let (front_matter, body) = split_front_matter(text);
    // The Kanban plugin leaves archived cards unticked, below this heading.
    let archive = property(front_matter, "kanban-plugin").and_then(|_| body.split_once("\n## Archive\n"));
    let above = text.split_at(text.len() - body.len()).0.matches('\n').count();
    let found = tasks::boxes(archive.map_or(body, |(board, _)| board), with_closed);
    found.into_iter().map(|found| Boxed { line: above + found.line, ..found }).collect()
}

/// As in "Archive/", "_archive/" or "4 Archives/".
fn is_archived(key: &str) -> bool {
    let mut folders =
        Path::new(key).parent().into_iter().flatten().map(|name| name.to_string_lossy().to_lowercase());
    folders.any(|name| ARCHIVES.contains(&name.trim_start_matches(|c: char| !c.is_alphabetic())))
}

fn split_front_matter(text: &str) -> (&str, &str) {
    let split = || {
        let (_, rest) = text.split_once('\n').filter(|(first, _)| first.trim_end() == "---")?;
        rest.split_once("\n---")
    };
    split().unwrap_or(("", text))
}

/// A top-level YAML value that fits on its key's line.
fn property<'a>(front_matter: &'a str, key: &str) -> Option<&'a str> {
    let value = front_matter.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?.trim();
    let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    Some(unquoted.unwrap_or(value)).filter(|text| !text.is_empty() && !value.starts_with(['|', '>']))
}
