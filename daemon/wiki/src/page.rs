//! One note: its front matter, its names and its date.

use jiff::civil::Date;
use matins_domain::text::{head, is_invisible, one_line};
use unicode_normalization::UnicodeNormalization;
use yaml_serde::{Mapping, Value};

/// What file systems or Obsidian's links forbid in a name, and what could start markup in a link.
const NOT_IN_NAMES: &str = "/\\:*?\"<>|#^[]`$%";
const LONGEST_NAME: usize = 120;
/// Windows takes these for devices.
const DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];
/// Coding agents obey a file of such a name.
const OBEYED: [&str; 4] = ["agents", "claude", "gemini", "skill"];
/// When a text was written, best first, as Matins and web clippers name it.
const DATES: [&str; 5] = ["date", "published", "created", "captured_at", "ingested"];

#[derive(Debug, Clone)]
pub struct Page {
    pub key: String,
    /// With `\n` line ends.
    pub text: String,
}

impl Page {
    /// The file's name, without `.md`.
    pub fn name(&self) -> &str {
        name_of(&self.key)
    }

    pub fn body(&self) -> &str {
        split(&self.text).1
    }

    /// None if the front matter is no valid YAML.
    pub(crate) fn properties(&self) -> Mapping {
        split(&self.text).0.and_then(|yaml| yaml_serde::from_str(yaml).ok()).unwrap_or_default()
    }

    pub fn title(&self) -> String {
        let properties = self.properties();
        let title = properties.get("title").and_then(Value::as_str).filter(|title| !title.trim().is_empty());
        one_line(title.unwrap_or(self.name()), 200)
    }

    pub fn source(&self) -> Option<String> {
        let properties = self.properties();
        ["source", "url"].iter().find_map(|name| Some(properties.get(*name)?.as_str()?.to_owned()))
    }

    pub(crate) fn date(&self) -> Option<Date> {
        let (properties, day) = (self.properties(), |text: &str| head(text, 10).parse().ok());
        DATES.iter().find_map(|name| day(properties.get(*name)?.as_str()?)).or_else(|| day(self.name()))
    }
}

pub(crate) fn name_of(key: &str) -> &str {
    let file = key.rsplit('/').next().unwrap_or(key);
    file.rsplit_once('.').map_or(file, |(name, _)| name)
}

/// A wiki-link that says which folder is meant, since a raw note and an article may share a name.
pub(crate) fn link_to(key: &str, label: &str) -> String {
    let path = key.rsplit_once('.').map_or(key, |(path, _)| path);
    if path.contains(['#', '^', '[', ']', '|']) {
        // Obsidian cannot link to it.
        return plain_name(label);
    }
    format!("[[{path}|{}]]", plain_name(label))
}

/// The front matter, if it is there and closed, and what follows it.
pub(crate) fn split(text: &str) -> (Option<&str>, &str) {
    let Some((_, rest)) = text.split_once('\n').filter(|(first, _)| first.trim_end() == "---") else {
        return (None, text);
    };
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim_end() == "---" {
            return (Some(rest.split_at(length).0), rest.split_at(length + line.len()).1);
        }
        length += line.len();
    }
    (None, text)
}

/// A line of front matter. JSON's strings are YAML's, so no value can add a property.
pub(crate) fn property(name: &str, value: &str) -> String {
    format!("{name}: {}\n", serde_json::Value::from(one_line(value, 8200)))
}

fn plain_name(title: &str) -> String {
    let title: String = head(title, 4 * LONGEST_NAME).nfc().filter(|c| !is_invisible(*c)).collect();
    let line = one_line(&title.replace(|c| NOT_IN_NAMES.contains(c), " "), 4 * LONGEST_NAME);
    head(line.trim_start_matches(['.', '_', ' ']), LONGEST_NAME).trim_end_matches(['.', ' ']).to_owned()
}

/// A stranger's title as the name of a file in one folder. It is empty if nothing is left.
pub(crate) fn file_name(title: &str) -> String {
    let name = plain_name(title);
    let is_reserved = DEVICES.iter().chain(&OBEYED).any(|reserved| name.eq_ignore_ascii_case(reserved));
    if is_reserved { format!("{name} (topic)") } else { name }
}

/// As Obsidian compares names.
pub(crate) fn folded(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfc().collect::<String>().to_lowercase() }
}

/// The same for "Sourdough starter" and `sourdough-starter`, but not for "C" and "C++".
pub(crate) fn topic(title: &str) -> String {
    folded(&file_name(&title.replace('#', " sharp"))).split([' ', '-', '_']).collect()
}
