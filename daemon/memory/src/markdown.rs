//! A page as lines that keep their bytes, and the little of Markdown that editing needs.

use std::ops::Range;

use crate::file;

const BOM: &str = "\u{feff}";

/// Gives back the same bytes, and dresses new lines as the file's own.
pub struct Lines<'a> {
    bom: &'a str,
    /// Without their ends.
    pub texts: Vec<&'a str>,
    ends: Vec<&'a str>,
    newline: &'static str,
    has_final_newline: bool,
}

/// These lines in place of those.
pub type Splice<'a> = (Range<usize>, Vec<&'a str>);

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        let (bom, body) = text.split_at(text.len() - text.trim_start_matches(BOM).len());
        let split = |raw: &'a str| raw.split_at(raw.trim_end_matches(['\r', '\n']).len());
        let (texts, ends) = body.split_inclusive('\n').map(split).unzip();
        let has_final_newline = body.is_empty() || body.ends_with('\n');
        Self { bom, texts, ends, newline: file::newline(body), has_final_newline }
    }

    /// The text after splices that do not overlap.
    pub fn spliced(&self, mut splices: Vec<Splice>) -> String {
        splices.sort_by_key(|(range, _)| (range.start, range.end));
        let kept = |range: Range<usize>| range.map(|at| (self.texts[at], self.ends[at]));
        let (mut lines, mut done) = (Vec::new(), 0);
        for (range, new) in splices {
            lines.extend(kept(done..range.start));
            let end = self.ends.get(range.clone()).and_then(<[_]>::first).copied().unwrap_or_default();
            lines.extend(new.into_iter().map(|line| (line, end)));
            done = done.max(range.end);
        }
        lines.extend(kept(done..self.texts.len()));
        let last = lines.pop_if(|_| !self.has_final_newline);
        let mut text = self.bom.to_owned();
        for (line, end) in lines {
            text.extend([line, if end.ends_with('\n') { end } else { self.newline }]);
        }
        text.extend(
            last.into_iter().flat_map(|(line, end)| [line, if end.ends_with('\n') { "" } else { end }]),
        );
        text
    }
}

pub fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// Parts the indentation and the bullet or number, if any, from the rest.
pub fn split_bullet(line: &str) -> (&str, &str) {
    let text = line.trim_start();
    let is_bullet = |word: &str| {
        matches!(word, "-" | "*" | "+" | "•")
            || word
                .strip_suffix(['.', ')'])
                .is_some_and(|number| number.parse::<u16>().is_ok_and(|n| n < 1000))
    };
    let item = text.split_once([' ', '\t']).filter(|(word, _)| is_bullet(word));
    line.split_at(line.len() - item.map_or(text, |(_, rest)| rest.trim_start()).len())
}

pub fn has_bullet(line: &str) -> bool {
    !is_blank(split_bullet(line).0)
}

/// What a line says, without its bullet and outer space.
pub fn bare(line: &str) -> &str {
    split_bullet(line).1.trim_end()
}

/// The level and title of a heading.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let (marks, title) = line.trim_start_matches(' ').split_once([' ', '\t'])?;
    ((1..=6).contains(&marks.len()) && marks.bytes().all(|byte| byte == b'#'))
        .then_some((marks.len(), title.trim()))
}

/// The text without its HTML comments, each line staying where it was. One that never closes is text.
pub fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once("<!--")
        && let Some((comment, after)) = rest.split_once("-->")
    {
        kept.push_str(before);
        kept.extend(comment.matches('\n'));
        text = after;
    }
    kept + text
}
