//! The path of a page inside the memory folder.

use std::fmt;
use std::path::{Component, Path};

use matins_domain::text::{is_unprintable, one_line};
use matins_domain::{Failure, Result};
use serde::{Deserialize, Serialize};

pub const TODAY: &str = "today.md";
pub const INDEX: &str = "index.md";
pub const RULES: &str = "rules";
pub const PATH_LIMIT: usize = 120;
const PROFILE: &str = "user/profile.md";
const DEPTH_LIMIT: usize = 3;
const EXTENSION: &str = ".md";

/// A page's path in the folder, such as `user/profile.md`.
///
/// [`Page::parse`] is for a name that was typed. `try_from` and deserialising take the exact path of
/// any page that can be listed, whatever the owner named it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Page(String);

impl Page {
    /// Takes a path with or without `.md`, or a wiki-link, and only names that every system can hold.
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = typed.trim();
        let linked = typed.strip_prefix("[[").and_then(|link| link.strip_suffix("]]"));
        let path =
            linked.and_then(|link| link.split(['|', '#']).next()).unwrap_or(typed).trim().replace('\\', "/");
        let path = path.strip_prefix("./").unwrap_or(&path);
        let path = path.strip_prefix("memory/").unwrap_or(path);
        let name = without_extension(path).unwrap_or(path);
        let page =
            format!("{name}{}", path.strip_prefix(name).filter(|end| !end.is_empty()).unwrap_or(EXTENSION));
        let fault = if !is_inside(name) || name.starts_with("~/") {
            "it must be a visible file inside the memory folder".to_owned()
        } else if page.len() > PATH_LIMIT || name.split('/').count() > DEPTH_LIMIT {
            format!("it may have at most {DEPTH_LIMIT} levels and {PATH_LIMIT} bytes")
        } else if !name.split('/').all(is_portable) {
            "Windows or Obsidian cannot hold that name".to_owned()
        } else {
            return Ok(Self(page));
        };
        Err(refusal(typed, &fault))
    }

    pub fn profile() -> Self {
        Self(PROFILE.to_owned())
    }

    pub fn today() -> Self {
        Self(TODAY.to_owned())
    }

    pub(crate) fn index() -> Self {
        Self(INDEX.to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The path without `.md`.
    pub fn name(&self) -> &str {
        without_extension(&self.0).unwrap_or(&self.0)
    }

    /// Whether the page is given to a model unasked.
    pub fn starts_sessions(&self) -> bool {
        self.is(PROFILE) || self.is(TODAY) || self.is_in(RULES)
    }

    pub(crate) fn is(&self, path: &str) -> bool {
        folded(&self.0) == path
    }

    pub(crate) fn is_in(&self, folder: &str) -> bool {
        self.0.split_once('/').is_some_and(|(first, _)| folded(first) == folder)
    }
}

impl TryFrom<String> for Page {
    type Error = Failure;

    fn try_from(path: String) -> Result<Self> {
        if is_inside(&path) && without_extension(&path).is_some() {
            return Ok(Self(path));
        }
        Err(refusal(&path, "it must be a visible Markdown file inside the memory folder"))
    }
}

impl fmt::Display for Page {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

fn refusal(typed: &str, fault: &str) -> Failure {
    Failure::rephrase(format_args!("\"{}\" cannot name a page: {fault}", one_line(typed, PATH_LIMIT)))
        .with_fix("Use a name such as projects/garden.")
}

/// As a file system that ignores case compares names. Going through upper case also folds `ſ` and `ﬁ`.
pub fn folded(text: &str) -> String {
    text.to_uppercase().to_lowercase()
}

fn without_extension(path: &str) -> Option<&str> {
    let (name, extension) = path.split_at_checked(path.len().checked_sub(EXTENSION.len())?)?;
    extension.eq_ignore_ascii_case(EXTENSION).then_some(name)
}

/// Whether the relative path stays in its folder and has no hidden part.
pub fn is_inside(path: &str) -> bool {
    let is_name = |part: &str| {
        !part.starts_with('.') && Path::new(part).components().eq([Component::Normal(part.as_ref())])
    };
    !path.contains('\0') && path.split('/').all(is_name)
}

/// Windows forbids the first of these and Obsidian's links the next; HFS+ ignores the invisible ones.
pub fn is_forbidden(c: char) -> bool {
    "<>:\"\\|?*#^[]".contains(c)
        || is_unprintable(c)
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{206a}'..='\u{206f}' | '\u{feff}')
}

fn is_portable(part: &str) -> bool {
    let stem = part.split('.').next().unwrap_or(part).trim_end().to_ascii_lowercase();
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    let is_device = ["con", "prn", "aux", "nul"].contains(&stem.as_str())
        || port.is_some_and(|number| number.chars().count() == 1 && number.starts_with(char::is_numeric));
    !is_device && !part.contains(is_forbidden) && part == part.trim() && !part.ends_with('.')
}
