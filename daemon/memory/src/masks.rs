//! The owner's own patterns of what no model may see.

use std::borrow::Cow;
use std::ops::Range;

use matins_domain::text::MASKED;
use matins_domain::{Failure, Result};
use regex::{Regex, RegexBuilder};

use crate::markdown::without_comments;
use crate::page::RULES;
use crate::{Memory, file, folder};

const COUNT_LIMIT: usize = 200;
const LENGTH_LIMIT: usize = 500;
const COMPILED_LIMIT: usize = 2 << 20;

/// Has no `Debug`, as the patterns are as private as what they hide.
#[derive(Clone, Default)]
pub struct Masks(Vec<Regex>);

impl Masks {
    /// The text with `[masked]` for each match. Matches that overlap are hidden as one.
    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let found = self.0.iter().flat_map(|mask| mask.find_iter(text)).filter(|found| !found.is_empty());
        let mut found: Vec<Range<usize>> = found.map(|found| found.range()).collect();
        if found.is_empty() {
            return Cow::Borrowed(text);
        }
        found.sort_by_key(|range| range.start);
        let (mut masked, mut done) = (String::new(), 0);
        for range in found {
            masked.extend(text.get(done..range.start).into_iter().flat_map(|between| [between, MASKED]));
            done = done.max(range.end);
        }
        masked.extend(text.get(done..));
        Cow::Owned(masked)
    }
}

impl Memory {
    /// Fails whenever a mask might be missed: the folder or a rule file is unavailable, or one is invalid.
    pub fn masks(&self) -> Result<Masks> {
        folder::require(&self.folder)?;
        let rules = self.folder.join(RULES);
        if rules.is_symlink() {
            folder::require(&rules)?;
        }
        let mut masks = Vec::new();
        for (name, _) in folder::files(&self.folder, RULES)? {
            if ![".md", ".txt"].iter().any(|extension| name.to_lowercase().ends_with(extension)) {
                continue;
            }
            let text = file::read(&self.folder.join(&name))?.unwrap_or_default();
            for (index, line) in text.lines().flat_map(|line| line.split('\r')).enumerate() {
                let Some(pattern) = pattern(line).filter(|pattern| !pattern.is_empty()) else { continue };
                let mask = if masks.len() < COUNT_LIMIT {
                    compile(&pattern)
                } else {
                    Err(format!("there are more than {COUNT_LIMIT}"))
                };
                masks.push(mask.map_err(|fault| {
                    Failure::fix(format_args!(
                        "the mask in {name}, line {}, cannot be used: {fault}",
                        index + 1
                    ))
                    .with_fix("Correct or remove that line.")
                })?);
            }
        }
        Ok(Masks(masks))
    }
}

pub fn is_mask(line: &str) -> bool {
    pattern(line).is_some()
}

/// What follows `mask:`, behind any bullets, box and emphasis.
fn pattern(line: &str) -> Option<String> {
    let line = without_comments(line);
    let (key, value) = line.split_once(':')?;
    let word =
        key.rsplit_once("] ").filter(|(tick, _)| tick.trim_end_matches(['x', 'X', ' ']).ends_with('['));
    let (lead, word) = word.map_or(("", key), |(tick, word)| (tick.trim_end_matches(['x', 'X']), word));
    let word =
        word.trim_start_matches(|c: char| !c.is_alphabetic() && c != '#').trim_end_matches([' ', '*', '`']);
    if !word.eq_ignore_ascii_case("mask") || lead.contains(char::is_alphabetic) {
        return None;
    }
    let value = value.strip_prefix("**").unwrap_or(value).trim().trim_matches('`').trim();
    let unquoted = [('"', '"'), ('“', '”')]
        .iter()
        .find_map(|(open, close)| value.strip_prefix(*open)?.strip_suffix(*close));
    Some(unquoted.unwrap_or(value).to_owned())
}

/// The error never quotes the pattern.
fn compile(pattern: &str) -> Result<Regex, String> {
    if pattern.len() > LENGTH_LIMIT {
        return Err(format!("it is longer than {LENGTH_LIMIT} bytes"));
    }
    let (source, any_case) = match pattern.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')) {
        Some((source, flag @ ("" | "i"))) => (source.to_owned(), flag == "i"),
        // Taken literally, like a path, a mistyped expression would hide nothing.
        _ if pattern.starts_with('/') && pattern.contains(['\\', '[', '(', '{', '*', '+', '?', '|']) => {
            return Err("a regular expression ends in / or /i".to_owned());
        }
        // Mail wraps its lines wherever there is a space.
        _ => (pattern.split_whitespace().map(regex::escape).collect::<Vec<_>>().join(r"\s+"), true),
    };
    let mut builder = RegexBuilder::new(&source);
    builder.case_insensitive(any_case).multi_line(true).crlf(true).size_limit(COMPILED_LIMIT);
    builder.build().map_err(|error| match error {
        regex::Error::Syntax(told) => {
            told.rsplit_once("\nerror: ").map_or("it is invalid", |(_, why)| why).to_owned()
        }
        _ => "it is too complex".to_owned(),
    })
}
