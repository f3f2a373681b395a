//! Finds notes by name as Obsidian does, and writes links to them as a vault's settings ask.

use std::path::{Component, Path, PathBuf};

use matins_domain::text::words_of;
use matins_domain::{Failure, Result};
use serde_json::Value;
use walkdir::WalkDir;

/// Obsidian cannot link to a file whose name has one of the first five, and the others could start code.
const UNLINKABLE: [char; 7] = ['#', '^', '[', ']', '|', '`', '<'];
const MOST_MENTIONS: usize = 5;
const SHORTEST_MENTION: usize = 4;
const MOST_OFFERED: usize = 5;

pub struct Links<'a> {
    root: &'a Path,
    /// Every file of the vault, since any of them can make a name ambiguous.
    files: Vec<Target>,
    /// Whether a file is one of the connection's notes.
    is_own: &'a dyn Fn(&Path) -> bool,
}

pub struct Target {
    /// From the root, with `/`, and without `.md`.
    path: String,
    /// The same in lower case, since links ignore it.
    folded: String,
    is_note: bool,
}

impl Target {
    fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    fn answers_to(&self, folded: &str) -> bool {
        self.folded.strip_suffix(folded).is_some_and(|above| above.is_empty() || above.ends_with('/'))
    }
}

impl<'a> Links<'a> {
    pub fn of(root: &'a Path, is_own: &'a dyn Fn(&Path) -> bool) -> Self {
        let is_visible = |name: &str| !name.starts_with('.') && name != "node_modules";
        let walk = WalkDir::new(root).min_depth(1).into_iter();
        let walk = walk.filter_entry(|entry| is_visible(&entry.file_name().to_string_lossy()));
        let files = walk.flatten().filter(|entry| entry.file_type().is_file());
        let mut files: Vec<_> = files.filter_map(|entry| target(root, entry.path())).collect();
        files.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Self { root, is_own, files }
    }

    pub fn file(&self, note: &Target) -> PathBuf {
        self.root.join(format!("{}.md", note.path))
    }

    /// The notes that a link's name, or the end of a path, could mean. A whole path means only one.
    pub fn matching(&self, name: &str) -> Vec<&Target> {
        let folded = folded(name);
        let mut found: Vec<_> =
            self.files.iter().filter(|file| file.is_note && file.answers_to(&folded)).collect();
        if found.iter().any(|file| file.folded == folded) {
            found.retain(|file| file.folded == folded);
        }
        found
    }

    fn is_offered(&self, note: &Target) -> bool {
        note.is_note && !note.path.contains(UNLINKABLE) && (self.is_own)(&self.file(note))
    }

    /// By a name, with or without its brackets, or by a path.
    pub fn find(&self, typed: &str) -> Result<&Target> {
        let whole = target(self.root, Path::new(typed)).map(|target| target.path);
        let name = whole.as_deref().unwrap_or_else(|| bare(typed.trim().trim_matches(['[', ']'])));
        let mut found = self.matching(name);
        found.retain(|note| self.is_offered(note));
        let listed = |notes: &[&Target]| {
            notes
                .iter()
                .take(MOST_OFFERED)
                .map(|note| format!("\"{}\"", note.path))
                .collect::<Vec<_>>()
                .join(", ")
        };
        match found[..] {
            [only] => Ok(only),
            [] => {
                let (failure, folded) =
                    (Failure::rephrase(format_args!("there is no note \"{name}\" to link to")), folded(name));
                let is_near = |note: &&Target| note.folded.contains(&folded) && self.is_offered(note);
                let near: Vec<_> = self.files.iter().filter(is_near).take(MOST_OFFERED).collect();
                Err(if near.is_empty() {
                    failure
                } else {
                    failure.with_fix(format_args!("There is {}.", listed(&near)))
                })
            }
            _ => Err(Failure::rephrase(format_args!("several notes are called \"{name}\""))
                .with_fix(format_args!("Name one of {}.", listed(&found)))),
        }
    }

    /// The names in the text's wiki-links that no file answers to.
    pub fn unresolved(&self, text: &str) -> Vec<String> {
        let is_open = |name: &&str| {
            let folded = folded(name);
            !folded.is_empty() && !self.files.iter().any(|file| file.answers_to(&folded))
        };
        let mut names: Vec<_> = wiki_links(text).filter(is_open).map(str::to_owned).collect();
        names.sort();
        names.dedup();
        names
    }

    /// What Obsidian calls unlinked mentions, the longest names first.
    pub fn mentioned(&self, text: &str) -> Vec<&Target> {
        let spaced =
            |text: &str| format!(" {} ", words_of(&text.to_lowercase()).collect::<Vec<_>>().join(" "));
        let (words, linked): (_, Vec<_>) = (spaced(text), wiki_links(text).map(folded).collect());
        let is_mentioned = |note: &&Target| {
            note.name().chars().filter(|c| c.is_alphabetic()).count() >= SHORTEST_MENTION
                && words.contains(&spaced(note.name()))
                && !linked.iter().any(|name| note.answers_to(name))
                && self.is_offered(note)
        };
        let mut notes: Vec<_> = self.files.iter().filter(is_mentioned).collect();
        notes.sort_by_key(|note| std::cmp::Reverse(note.name().len()));
        notes.truncate(MOST_MENTIONS);
        notes
    }

    /// A link in the note at `from`, by the settings in `app.json`.
    pub fn write(&self, note: &Target, from: &Path, settings: &Value) -> String {
        let (name, folded) = (note.name(), note.name().to_lowercase());
        let is_unique = self.files.iter().filter(|file| file.answers_to(&folded)).count() == 1;
        let path = match settings["newLinkFormat"].as_str() {
            Some("relative") => {
                relative(&target(self.root, from).map(|from| from.path).unwrap_or_default(), &note.path)
            }
            Some("absolute") => note.path.clone(),
            _ if is_unique => name.to_owned(),
            _ => note.path.clone(),
        };
        if settings["useMarkdownLinks"] == true {
            let encode = |c: char| match c {
                ' ' | '%' | '(' | ')' | '<' | '>' => format!("%{:02X}", u32::from(c)),
                _ => c.to_string(),
            };
            format!("[{name}]({}.md)", path.chars().map(encode).collect::<String>())
        } else if path == name {
            format!("[[{name}]]")
        } else {
            format!("[[{path}|{name}]]")
        }
    }
}

fn target(root: &Path, file: &Path) -> Option<Target> {
    let parts = file.strip_prefix(root).ok()?.components().map(Component::as_os_str);
    let whole = parts.map(|part| part.to_str()).collect::<Option<Vec<_>>>()?.join("/");
    let path = whole.strip_suffix(".md").unwrap_or(&whole);
    Some(Target { folded: path.to_lowercase(), is_note: path != whole, path: path.to_owned() })
}

fn wiki_links(text: &str) -> impl Iterator<Item = &str> {
    text.split("[[").skip(1).filter_map(|rest| Some(bare(rest.split_once("]]")?.0)))
}

/// Without a heading, a block or the words that are shown instead.
fn bare(link: &str) -> &str {
    link.split(['|', '#']).next().unwrap_or_default().trim()
}

fn folded(name: &str) -> String {
    let name = name.trim_start_matches(['.', '/']).to_lowercase();
    name.strip_suffix(".md").unwrap_or(&name).to_owned()
}

fn relative(from: &str, to: &str) -> String {
    let (mut from, to): (Vec<_>, Vec<_>) = (from.split('/').collect(), to.split('/').collect());
    from.pop();
    let shared = from.iter().zip(&to[..to.len() - 1]).take_while(|(one, other)| one == other).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}
