//! The text of pages as a model and the search are given it.

use matins_domain::Result;
use matins_domain::text::head;

use crate::day::split_head;
use crate::markdown::{Lines, heading, is_blank, without_comments};
use crate::masks::is_mask;
use crate::page::{INDEX, RULES, TODAY};
use crate::{Memory, Page, file};

const GAP: &str = "[More is in the file.]";

impl Memory {
    /// What the owner wrote for a model to start from: profile, rules and their part of `today.md`.
    ///
    /// `keep` is asked about each line as it stands in the file, and about each rule file's path, such
    /// as `rules/tone.md`. A path that it refuses is left out, but not the lines that it passes.
    pub fn context(&self, limit_bytes: usize, keep: &dyn Fn(&Page, &str) -> bool) -> Result<String> {
        let mut parts = Vec::new();
        for page in [Page::profile()].into_iter().chain(self.pages_in(RULES)?) {
            let text = file::read(&self.path(&page))?.unwrap_or_default();
            let name =
                if page.is_in(RULES) && !keep(&page, page.as_str()) { "rules/" } else { page.as_str() };
            parts.extend(part(name, split_head(&text).1, &|line| keep(&page, line)));
        }
        let today = Page::today();
        parts.extend(part(TODAY, &self.with_today(|day| day.own_part())?, &|line| keep(&today, line)));
        Ok(within(limit_bytes, parts))
    }

    /// The page's words, without comments and masks. Empty if it has only headings.
    pub fn searchable(&self, page: &Page) -> Result<String> {
        let text = match self.read(page)? {
            Some(_) if page.is(INDEX) => String::new(),
            Some(_) if page.as_str() == TODAY => {
                self.with_today(|day| day.head.to_owned() + &day.own_part())?
            }
            text => text.unwrap_or_default(),
        };
        let (head, body) = split_head(&text);
        let mut lines = shown(head, &|line| line.trim_end() != "---");
        lines.extend(shown(body, &|_| true));
        // What is left of front matter that was never closed.
        let is_stray = lines.first().is_some_and(|line| line == "---");
        lines.drain(..usize::from(is_stray));
        if lines.iter().all(|line| line.is_empty() || heading(line).is_some()) {
            return Ok(String::new());
        }
        lines.dedup_by(|line, above| line.is_empty() && above.is_empty());
        Ok(lines.join("\n").trim_matches('\n').to_owned())
    }
}

/// The lines that `keep` passes, without comments and masks.
fn shown(text: &str, keep: &dyn Fn(&str) -> bool) -> Vec<String> {
    let visible = without_comments(text);
    let lines = Lines::of(text).texts.into_iter().zip(Lines::of(&visible).texts);
    let lines =
        lines.filter(|(line, shown)| is_blank(shown) || !is_mask(line) && !is_mask(shown) && keep(line));
    lines.map(|(_, shown)| shown.trim_end().to_owned()).collect()
}

/// The text under its file's name, without blank lines and headings that head nothing.
fn part(name: &str, text: &str, keep: &dyn Fn(&str) -> bool) -> Option<String> {
    let level = |line: &str| heading(line).map(|(level, _)| level);
    let mut kept: Vec<String> = Vec::new();
    for line in shown(text, keep).into_iter().filter(|line| !line.is_empty()).rev() {
        let heads_something =
            |own| kept.last().is_some_and(|next| level(next).is_none_or(|below| below > own));
        if level(&line).is_none_or(heads_something) {
            kept.push(line);
        }
    }
    kept.reverse();
    (!kept.is_empty()).then(|| format!("\nFrom {name}:\n{}\n", kept.join("\n")))
}

/// Short parts are served first, so that a long profile cannot crowd out the rules.
fn within(limit: usize, mut parts: Vec<String>) -> String {
    let mut by_length: Vec<&mut String> = parts.iter_mut().collect();
    by_length.sort_by_key(|part| part.len());
    let (count, mut room) = (by_length.len(), limit);
    for (served, part) in by_length.into_iter().enumerate() {
        let share = room / (count - served);
        if part.len() > share {
            *part = shortened(part, share);
        }
        room -= part.len();
    }
    parts.concat().trim().to_owned()
}

/// Its start, and in up to half the room its last list items, since what is remembered is added there.
fn shortened(part: &str, room: usize) -> String {
    let starts = part.match_indices("\n- ").map(|(at, _)| at).filter(|at| part.len() - at <= room / 2);
    let mut ends = starts.map(|at| {
        let (above, items) = part.split_at(at);
        // An item can mean something else without its heading.
        let title = above.lines().rfind(|line| heading(line).is_some());
        format!("\n{GAP}{}{items}", title.map(|title| format!("\n{title}")).unwrap_or_default())
    });
    let end = ends.find(|end| end.len() <= room / 2).unwrap_or_else(|| format!("\n{GAP}\n"));
    // Half a rule can mean the opposite of the whole.
    let cut = head(part, room.saturating_sub(end.len())).rfind(['\n', '.', '。']);
    let start = part.split_at(cut.map_or(0, |cut| part.ceil_char_boundary(cut + 1))).0.trim_end();
    // Without the file's name, the rest would pass for the part before.
    if start.contains(":\n") || start.ends_with(':') { format!("{start}{end}") } else { String::new() }
}
