//! JSON as senders' templates put it together: with commas missing or left over, comments, bare or
//! single-quoted keys, line ends and quotes in strings, and no end. It never fails.

use super::page::unescaped;
use super::thing::{MAX_DEPTH, Thing, Value};

/// The objects in a text, whatever stands around them.
pub fn things(text: &str) -> Vec<Thing> {
    let is_escaped = !text.contains('"') && text.contains('&');
    let text = if is_escaped { unescaped(text) } else { text.to_owned() };
    let (mut reader, mut things) = (Reader(&text), Vec::new());
    while let Some((_, rest)) = reader.0.split_once('{') {
        reader.0 = rest;
        things.push(reader.object(0));
    }
    things
}

/// What is still to be read.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn peek(&mut self) -> Option<char> {
        loop {
            self.0 = self.0.trim_start_matches(|c: char| c.is_whitespace() || ",\u{feff}".contains(c));
            let comment = [("//", "\n"), ("/*", "*/"), ("<!--", "-->")]
                .into_iter()
                .find_map(|(start, end)| Some((self.0.strip_prefix(start)?, end)));
            let Some((comment, end)) = comment else { return self.0.chars().next() };
            self.0 = comment.split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    fn take(&mut self) -> Option<char> {
        let mut rest = self.0.chars();
        let first = rest.next();
        self.0 = rest.as_str();
        first
    }

    /// After its opening brace.
    fn object(&mut self, depth: usize) -> Thing {
        let mut thing = Thing::default();
        while let Some(next) = self.peek() {
            if matches!(next, '}' | ']' | ':') {
                self.take();
                if next == '}' {
                    break;
                }
                continue;
            }
            let name = if matches!(next, '{' | '[') { String::new() } else { self.scalar(":") };
            self.0 = self.0.trim_start().strip_prefix(':').unwrap_or(self.0);
            if !self.0.trim_start().starts_with(',') {
                self.values(depth + 1, &mut |value| thing.add(&name, value));
            }
        }
        thing
    }

    fn values(&mut self, depth: usize, add: &mut dyn FnMut(Value)) {
        match self.peek() {
            _ if depth > MAX_DEPTH => self.0 = "",
            None | Some('}' | ']') => {}
            Some('{') => {
                self.take();
                add(Value::Thing(self.object(depth)));
            }
            Some('[') => {
                self.take();
                while self.peek().is_some_and(|next| !matches!(next, ']' | '}')) {
                    self.values(depth + 1, add);
                }
                self.0 = self.0.strip_prefix(']').unwrap_or(self.0);
            }
            Some(_) => add(Value::Text(self.scalar(""))),
        }
    }

    /// It takes one character at least.
    fn scalar(&mut self, also_ends: &str) -> String {
        let Some(first) = self.take() else { return String::new() };
        if matches!(first, '"' | '\'') {
            return self.string(first);
        }
        let end = self.0.find(|c| ",}]\n\"".contains(c) || also_ends.contains(c)).unwrap_or(self.0.len());
        let word;
        (word, self.0) = self.0.split_at(end);
        format!("{first}{}", word.trim_end())
    }

    fn string(&mut self, quote: char) -> String {
        let mut units: Vec<u16> = Vec::new();
        while let Some(next) = self.take().filter(|next| *next != quote || !ends_a_string(self.0)) {
            let character = match (next == '\\').then(|| self.take()).flatten() {
                Some('n' | 'r' | 't' | 'b' | 'f') => ' ',
                Some('u') => {
                    let (digits, rest) = self.0.split_at_checked(4).unwrap_or(("", self.0));
                    if let Ok(unit) = u16::from_str_radix(digits, 16) {
                        units.push(unit);
                        self.0 = rest;
                    }
                    continue;
                }
                escaped => escaped.unwrap_or(next),
            };
            units.extend(character.encode_utf16(&mut [0; 2]).iter());
        }
        let text = String::from_utf16_lossy(&units);
        if text.contains('&') { unescaped(&text) } else { text }
    }
}

/// Whether what follows a quote is JSON, and not more of the string.
fn ends_a_string(after: &str) -> bool {
    let rest = after.trim_start();
    let begins_a_value = |text: &str| {
        let is_key = text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '@').starts_with(':');
        text.is_empty() || is_key || text.starts_with(['"', '\'', '{', '[', '}', ']', ',', '/', '<'])
    };
    match rest.chars().next() {
        None | Some(':' | '}' | ']') => true,
        Some(',') => begins_a_value(rest.split_at(1).1.trim_start()),
        Some('"' | '/') => rest.len() < after.len(),
        Some(_) => false,
    }
}
