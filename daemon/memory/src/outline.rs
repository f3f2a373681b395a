//! Which places in a page are ordinary text: not front matter, code, a comment or a generated part.

use crate::day::split_head;
use crate::markdown::{Lines, heading, split_bullet};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marker<'a> {
    Begin(&'a str),
    End(&'a str),
}

impl<'a> Marker<'a> {
    /// The markers of the day's plan have the empty name.
    pub fn parse(line: &'a str) -> Option<Self> {
        let inside = line.trim().strip_prefix("<!--")?.strip_suffix("-->")?.trim();
        match inside.split_once(':')? {
            ("matins", "end") => Some(Self::End("")),
            ("matins", name) if name.starts_with("begin ") => Some(Self::Begin("")),
            ("matins", name) => Some(Self::Begin(name)),
            ("/matins", name) => Some(Self::End(name)),
            _ => None,
        }
    }
}

pub struct Outline<'a> {
    pub lines: Lines<'a>,
    /// Whether a line put before each line, or after the last, would be ordinary text.
    pub is_open: Vec<bool>,
    /// Those that are not merely quoted in code.
    pub markers: Vec<(usize, Marker<'a>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within<'a> {
    Text,
    /// Opened by these backticks or tildes.
    Code(&'a str),
    /// Closed by this.
    Comment(&'static str),
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        let lines = Lines::of(text);
        let head = Lines::of(split_head(text).0).texts.len();
        let (mut is_open, mut markers) = (vec![false; head], Vec::new());
        let (mut within, mut fenced) = (Within::Text, false);
        for (at, line) in lines.texts.iter().enumerate().skip(head) {
            is_open.push(within == Within::Text && !fenced);
            // What the owner leaves open inside a fence ends with it.
            let marker = Marker::parse(line).filter(|_| fenced || !matches!(within, Within::Code(_)));
            let Some(marker) = marker else {
                within = within.after(line);
                continue;
            };
            if matches!(marker, Marker::End(_)) && !fenced {
                // The opening marker is lost, so the fence may begin anywhere since the last one.
                let since = markers.last().map_or(head, |(at, _)| at + 1);
                is_open.iter_mut().skip(since + 1).for_each(|open| *open = false);
            }
            (within, fenced) = (Within::Text, matches!(marker, Marker::Begin(_)));
            markers.push((at, marker));
        }
        is_open.push(within == Within::Text && !fenced);
        Self { lines, is_open, markers }
    }

    /// The place and title of each heading in ordinary text.
    pub fn headings(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let lines = self.lines.texts.iter().enumerate().filter(|(at, _)| self.is_open[*at]);
        lines.filter_map(|(at, line)| Some((at, heading(line)?.1)))
    }

    /// The last open place after the text that comes before `end`, with only blank lines between.
    pub fn place_before(&self, end: usize) -> usize {
        let mut place = (0..=end).rev().find(|at| self.is_open[*at]).unwrap_or(end);
        while place > 0 && self.is_open[place - 1] && self.lines.texts[place - 1].trim().is_empty() {
            place -= 1;
        }
        place
    }
}

impl<'a> Within<'a> {
    fn after(self, line: &'a str) -> Self {
        let text = split_bullet(line).1.trim_end();
        let mark = text.chars().next().filter(|c| matches!(c, '`' | '~'));
        let (run, info) = text.split_at(text.len() - text.trim_start_matches(|c| Some(c) == mark).len());
        match self {
            // CommonMark 4.5: a closing fence is at least as long, and has nothing after it.
            Self::Code(opening) if run.starts_with(opening) && info.is_empty() => Self::Text,
            Self::Code(_) => self,
            Self::Text if run.len() >= 3 && !info.contains('`') => Self::Code(run),
            _ => self.after_comments(line),
        }
    }

    fn after_comments(mut self, mut rest: &str) -> Self {
        while let Some(c) = rest.chars().next() {
            let (next, length) = match self {
                Self::Comment(close) if rest.starts_with(close) => (Self::Text, close.len()),
                Self::Text if rest.starts_with("<!--") => (Self::Comment("-->"), 2),
                Self::Text if rest.starts_with("%%") => (Self::Comment("%%"), 2),
                Self::Text if c == '`' => (self, rest.split_at(1).1.find('`').map_or(1, |end| end + 2)),
                _ => (self, c.len_utf8()),
            };
            (self, rest) = (next, rest.split_at(length).1);
        }
        self
    }
}
