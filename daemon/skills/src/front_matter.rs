//! The YAML at the top of a skill or a recipe. Much of it in the wild is not quite YAML, such as a colon in
//! a bare description, so each field is read by itself, and as written where YAML refuses it.

use std::collections::BTreeMap;

use matins_domain::{Failure, Result};
use serde::de::DeserializeOwned;

/// YAML takes quadratic time over deep nesting.
const LONGEST_PARSED: usize = 4000;

pub(crate) struct FrontMatter<'a>(Vec<Field<'a>>);

struct Field<'a> {
    key: &'a str,
    /// All after the colon, down to the next key.
    value: String,
    line: usize,
    file: &'a str,
}

/// The front matter, and the instructions after it.
pub(crate) fn split<'a>(text: &'a str, file: &'a str) -> Result<(FrontMatter<'a>, &'a str)> {
    let mut lines = text.split_inclusive('\n').zip(1..).scan(0, |end, (line, number)| {
        *end += line.len();
        Some((line, number, *end))
    });
    if lines.find(|(line, ..)| !line.trim().is_empty()).is_none_or(|(line, ..)| line.trim() != "---") {
        return Err(Failure::fix(format_args!("{file} has no front matter"))
            .with_fix("Begin it with a name and a description, between two lines of `---`."));
    }
    let mut fields: Vec<Field> = Vec::new();
    for (line, number, end) in lines {
        if line.trim_end() == "---" {
            return Ok((FrontMatter(fields), text.split_at(end).1.trim()));
        }
        let is_key = |key: &str| key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        let keyed =
            line.split_once(':').map(|(key, value)| (key.trim_end().trim_matches(['"', '\'']), value));
        match (keyed.filter(|(key, _)| !key.is_empty() && is_key(key)), fields.last_mut()) {
            (Some((key, value)), _) => {
                fields.push(Field { key, value: value.to_owned(), line: number, file })
            }
            (None, Some(field)) if !line.starts_with('#') => field.value += line,
            _ => {}
        }
    }
    Err(Failure::fix(format_args!("the front matter of {file} does not end"))
        .with_fix("Close it with a line of `---`."))
}

impl FrontMatter<'_> {
    /// Empty if there is no such field.
    pub fn text(&self, key: &str) -> Result<String> {
        self.field(key).map_or(Ok(String::new()), Field::text)
    }

    /// From a list, or from a text with spaces or commas. `Bash(git add:*)` counts as `Bash`.
    pub fn words(&self, key: &str) -> Result<Vec<String>> {
        let listed = self.field(key).and_then(Field::parse::<Vec<String>>);
        let text = listed.map_or_else(|| self.text(key), |entries| Ok(entries.join(" ")))?;
        let bare = text.split(')').filter_map(|part| part.split('(').next());
        let mut words: Vec<String> = Vec::new();
        for word in bare.flat_map(|part| part.split([' ', ',', '\n', '\t'])) {
            if word.contains(char::is_alphanumeric) && !words.iter().any(|known| known == word) {
                words.push(word.to_owned());
            }
        }
        Ok(words)
    }

    fn field(&self, key: &str) -> Option<&Field<'_>> {
        self.0.iter().rfind(|field| field.key.eq_ignore_ascii_case(key))
    }
}

impl Field<'_> {
    fn parse<T: DeserializeOwned>(&self) -> Option<T> {
        let yaml = (self.value.len() <= LONGEST_PARSED).then(|| format!("field: {}", self.value))?;
        yaml_serde::from_str::<BTreeMap<String, T>>(&yaml).ok()?.remove("field")
    }

    fn text(&self) -> Result<String> {
        if let Some(text) = self.parse::<Option<String>>() {
            return Ok(text.unwrap_or_default().trim().to_owned());
        }
        let written = self.value.trim();
        for (opening, closing) in [('"', '"'), ('\'', '\''), ('[', ']'), ('{', '}')] {
            if written.strip_prefix(opening).is_some_and(|rest| !rest.contains(closing)) {
                let Self { key, line, file, .. } = self;
                let cause = format!("line {line} of {file}: the {opening} in `{key}` is never closed");
                return Err(Failure::fix(cause).with_fix("Close it, or take it out."));
            }
        }
        Ok(written.trim_start_matches(['>', '|', '-', '+']).trim_start().to_owned())
    }
}
