//! Reads `today.md`: its date, where the fence runs, and whose each line is.

use std::ops::Range;

use jiff::civil::Date;
use matins_domain::text::Checkbox;
use pulldown_cmark::{Event, Parser, Tag};

use crate::generated::Generated;
use crate::{file, plan};

pub const BEGIN: &str = "<!-- matins:begin";
pub const END: &str = "<!-- matins:end -->";

pub struct Day<'a> {
    /// `None` for a file that the owner made from nothing.
    pub date: Option<Date>,
    /// The byte-order mark and the front matter, which have to stay first.
    pub head: &'a str,
    pub rows: Vec<Row<'a>>,
    pub newline: &'static str,
}

pub struct Row<'a> {
    /// With its line end.
    pub raw: &'a str,
    pub kind: Kind,
    pub fenced: bool,
    /// An unticked box of the owner's, outside code and comments.
    pub is_own_task: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Begin,
    End,
    /// Exactly as Matins wrote it.
    Generated,
    /// A loop's line that the owner ticked or changed.
    Touched,
    Own,
}

impl<'a> Day<'a> {
    pub fn parse(text: &'a str, generated: &Generated) -> Self {
        let (head, body) = split_head(text);
        let literal = literal_blocks(body);
        let mut offset = 0;
        let row = |raw: &'a str| {
            offset += raw.len();
            let kind = match raw.trim() {
                line if begin_date(line).is_some() => Kind::Begin,
                END => Kind::End,
                line if generated.contains(line) => Kind::Generated,
                line if plan::loop_id(line).is_some() => Kind::Touched,
                _ => Kind::Own,
            };
            let is_own_task = kind == Kind::Own
                && Checkbox::parse(raw).is_some_and(|task| task.open && !task.text.is_empty())
                && !literal.iter().any(|block| block.contains(&(offset - raw.trim_start().len())));
            Row { raw, kind, fenced: matches!(kind, Kind::Begin | Kind::End), is_own_task }
        };
        let mut rows: Vec<Row> = body.split_inclusive('\n').map(row).collect();
        find_fence(&mut rows);
        let mut written = rows.iter().filter(|row| row.kind == Kind::Generated);
        let date = (rows.iter().find_map(|row| begin_date(row.raw.trim())))
            .or_else(|| written.find_map(|row| plan::title_date(row.raw.trim())));
        Self { date, head, rows, newline: file::newline(text) }
    }

    /// What is outside the fence, less any lines that were moved out of it.
    pub fn own_part(&self) -> String {
        self.rows.iter().filter(|row| !row.fenced && row.kind == Kind::Own).map(|row| row.raw).collect()
    }

    /// The owner's unticked tasks with what is nested under them, each moved to the margin.
    pub fn unfinished(&self) -> Vec<&'a str> {
        let mut lines = Vec::new();
        let mut margin: Option<&str> = None;
        for row in self.rows.iter().map(|row| (row, row.raw.trim_end_matches(['\r', '\n']))) {
            let (Row { kind, is_own_task, .. }, line) = row;
            let nested = margin.and_then(|margin| line.strip_prefix(margin));
            if let Some(nested) = nested.filter(|nested| nested.starts_with([' ', '\t'])) {
                lines.extend((*kind == Kind::Own).then_some(nested));
            } else if line.is_empty() {
                lines.extend(margin.map(|_| ""));
            } else {
                drop_trailing_blanks(&mut lines);
                let task = line.trim_start_matches([' ', '\t', '>']);
                margin = line.strip_suffix(task).filter(|_| *is_own_task);
                lines.extend(margin.map(|_| task));
            }
        }
        drop_trailing_blanks(&mut lines);
        lines
    }
}

pub fn drop_trailing_blanks(lines: &mut Vec<&str>) {
    while lines.pop_if(|line| line.trim().is_empty()).is_some() {}
}

fn begin_date(line: &str) -> Option<Date> {
    line.strip_prefix(BEGIN)?.strip_suffix("-->")?.trim().parse().ok()
}

/// Parts the byte-order mark and the front matter from the rest.
pub fn split_head(text: &str) -> (&str, &str) {
    let body = text.trim_start_matches('\u{feff}');
    let mut lines = body.split_inclusive('\n');
    let is_rule = |line: &str| line.trim_end() == "---";
    // A rule that comes after a section's heading does not close front matter that was left open.
    let has_front_matter = lines.next().is_some_and(is_rule)
        && lines.find(|line| is_rule(line) || line.starts_with("## ")).is_some_and(is_rule);
    let body_length = if has_front_matter { lines.map(str::len).sum() } else { body.len() };
    text.split_at(text.len() - body_length)
}

fn literal_blocks(text: &str) -> Vec<Range<usize>> {
    let events = Parser::new(text).into_offset_iter();
    let blocks =
        events.filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock)));
    blocks.map(|(_, range)| range).collect()
}

/// Where a marker is missing, the fence reaches only as far as the lines that Matins wrote.
fn find_fence(rows: &mut [Row]) {
    let markers: Vec<Kind> = rows.iter().filter(|row| row.fenced).map(|row| row.kind).collect();
    let is_ours = |row: &Row| row.kind != Kind::Own;
    // The owner may well use the same heading as a section of the plan.
    let is_our_item = |row: &Row| is_ours(row) && !row.raw.starts_with("## ");
    for (index, stretch) in rows.split_mut(|row| row.fenced).enumerate() {
        let begun = index > 0 && markers.get(index - 1) == Some(&Kind::Begin);
        let ended = markers.get(index) == Some(&Kind::End);
        if !(begun || ended || markers.is_empty() && stretch.iter().any(is_our_item)) {
            continue;
        }
        let start = if begun { 0 } else { stretch.iter().position(is_ours).unwrap_or(stretch.len()) };
        let end =
            if ended { stretch.len() } else { stretch.iter().rposition(is_our_item).map_or(0, |at| at + 1) };
        stretch.iter_mut().take(end).skip(start).for_each(|row| row.fenced = true);
    }
}
