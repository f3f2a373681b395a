//! Finds the tasks of a note, and their due dates.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;
use matins_domain::Task;
use matins_domain::text::{Checkbox, head, one_line};
use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::{Captures, Regex};

const LINE_LIMIT: usize = 4096;
const TEXT_LIMIT: usize = 300;

/// A date with the mark that says what it means. `due` outranks `planned`; the rest are only removed.
const DATE_MARKER: &str = r"(?x) \ *
    (?: (?<due>      📅 | 📆 | 🗓                                 # Tasks
                   | [\[(]? (?i-u:\b(?:due|deadline)) \ ? :{0,2}  # Dataview, todo.txt, plain words
                   | @due\( | @\{ | \(@ | \ @ )                   # TaskPaper, Kanban, Reminder
      | (?<planned>  ⏳ | ⌛ | [\[(]? scheduled:: )
      | 🛫 | ➕ | [\[(] (?:start|created):: )
    \x{fe0f}? \ * (?:\[\[)? (?<date> [0-9]{4}-[0-9]{2}-[0-9]{2} ) (?:\]\])?
    (?: [T\ ] [0-9]{1,2} (?: :[0-9]{2} ){1,2} )?
    (?<close> [\])}] )?
    (?: \ * @@\{ [^}]* \} )?                                      # Kanban's time
";

static MARKERS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(DATE_MARKER).ok());

/// A task and its box.
pub struct Boxed {
    /// From 0.
    pub line: usize,
    pub is_open: bool,
    pub task: Task,
}

/// Reading a task costs more than finding its box, so ticked ones come only `with_closed`.
pub fn boxes(markdown: &str, with_closed: bool) -> Vec<Boxed> {
    let is_wanted = |found: &Checkbox| found.open || with_closed;
    // Pasted text brings no-break spaces along.
    let markdown = &*markdown.replace('\u{a0}', " ");
    if !markdown.lines().filter_map(Checkbox::parse).any(|found| is_wanted(&found)) {
        return Vec::new();
    }
    let visible = without_code_blocks_and_comments(markdown);
    let boxed = |(line, text)| {
        let found = Checkbox::parse(text).filter(is_wanted)?;
        Some(Boxed { line, is_open: found.open, task: task(found)? })
    };
    visible.lines().enumerate().filter_map(boxed).collect()
}

fn task(checkbox: Checkbox) -> Option<Task> {
    let line = without_block_id(head(checkbox.text, LINE_LIMIT));
    let (mut due, mut planned) = (None, None);
    let text = MARKERS.as_ref()?.replace_all(line, |marker: &Captures| {
        let in_code = line.split_at(marker.get_match().start()).0.matches('`').count() % 2 == 1;
        let Some(date) = marker["date"].parse::<Date>().ok().filter(|_| !in_code) else {
            return marker[0].to_owned();
        };
        due = due.or(marker.name("due").map(|_| date));
        planned = planned.or(marker.name("planned").map(|_| date));
        // A bracket that the marker did not open belongs to the sentence.
        let opened = marker[0].replace("[[", "").contains(['[', '(', '{']);
        marker.name("close").filter(|_| !opened).map_or("", |close| close.as_str()).to_owned()
    });
    let struck_out =
        text.trim().strip_prefix("~~").is_some_and(|rest| rest.find("~~") == rest.len().checked_sub(2));
    let text = one_line(plain(&text).trim_end_matches([' ', ',']), TEXT_LIMIT);
    (!struck_out && !text.is_empty()).then(|| Task { text, due: due.or(planned) })
}

/// Obsidian adds an id such as `^a1b2c3` to a line when it is linked to.
fn without_block_id(line: &str) -> &str {
    let is_id = |id: &str| id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    line.rsplit_once(" ^").filter(|(_, id)| is_id(id)).map_or(line, |(text, _)| text)
}

/// The words of a line, without emphasis and the targets of links.
fn plain(line: &str) -> String {
    // Inside a heading, nothing can start a block of its own.
    let heading = format!("# {line}");
    let words = |event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => Some(text.into_string()),
        _ => None,
    };
    Parser::new_ext(&heading, Options::ENABLE_WIKILINKS).filter_map(words).collect()
}

/// Each line stays where it was.
fn without_code_blocks_and_comments(markdown: &str) -> String {
    let (mut hidden, mut code) = (Vec::<Range<usize>>::new(), Vec::new());
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => {
                hidden.push(range.clone());
                code.push(range);
            }
            Event::Code(_) => code.push(range),
            _ => {}
        }
    }
    let is_code = |at: &usize| {
        code.get(code.partition_point(|range| range.end <= *at)).is_some_and(|range| range.contains(at))
    };
    for (open, close) in [("<!--", "-->"), ("%%", "%%")] {
        let mut end = 0;
        for (start, _) in markdown.match_indices(open).filter(|(start, _)| !is_code(start)) {
            if start >= end {
                let Some(length) = markdown.split_at(start + open.len()).1.find(close) else { break };
                end = start + open.len() + length + close.len();
                hidden.push(start..end);
            }
        }
    }
    hidden.sort_by_key(|range| range.start);
    let (mut visible, mut position) = (String::new(), 0);
    for range in hidden {
        visible.extend(markdown.get(position..range.start));
        visible.extend(markdown.get(range.start.max(position)..range.end).unwrap_or_default().matches('\n'));
        position = position.max(range.end);
    }
    visible + markdown.split_at(position).1
}
