//! Finds notes by name as Obsidian does, and writes links to them as a vault's settings ask.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use matins_domain::text::words_of;
use matins_domain::{Failure, Result};
use serde_json::Value;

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
    fn at(mut path: String) -> Self {
        let is_note = path.ends_with(".md");
        path.truncate(path.len() - if is_note { ".md".len() } else { 0 });
        Self { folded: path.to_lowercase(), is_note, path }
    }

    fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    fn answers_to(&self, folded: &str) -> bool {
        self.folded.strip_suffix(folded).is_some_and(|above| above.is_empty() || above.ends_with('/'))
    }
}

impl<'a> Links<'a> {
    pub fn of(root: &'a Path, is_own: &'a dyn Fn(&Path) -> bool) -> Self {
        // Names are joined as text: taking paths apart would be most of the time in a large vault.
        let (mut files, mut folders) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            for entry in root.join(&folder).read_dir().into_iter().flatten().flatten() {
                let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else {
                    continue;
                };
                if name.starts_with('.') || name == "node_modules" {
                    continue;
                }
                if kind.is_dir() {
                    folders.push([&folder, &name, "/"].concat());
                } else if kind.is_file() {
                    files.push(Target::at([folder.as_str(), &name].concat()));
                }
            }
        }
        Self { root, is_own, files }
    }

    pub fn file(&self, note: &Target) -> PathBuf {
        self.root.join(format!("{}.md", note.path))
    }

    /// In the order of their paths.
    fn those(&self, is_meant: impl Fn(&Target) -> bool) -> Vec<&Target> {
        let mut found: Vec<_> = self.files.iter().filter(|file| is_meant(file)).collect();
        found.sort_unstable_by_key(|file| &file.path);
        found
    }

    /// The notes that a link's name, or the end of a path, could mean. A whole path means only one.
    pub fn matching(&self, name: &str) -> Vec<&Target> {
        let folded = folded(name);
        let mut found = self.those(|file| file.is_note && file.answers_to(&folded));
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
                let near = self.those(|note| note.folded.contains(&folded)).into_iter();
                let near: Vec<_> = near.filter(|note| self.is_offered(note)).take(MOST_OFFERED).collect();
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
        let vocabulary: HashSet<&str> = words.split(' ').collect();
        let is_mentioned = |note: &Target| {
            words_of(note.folded.rsplit('/').next().unwrap_or_default()).all(|word| vocabulary.contains(word))
                && note.name().chars().filter(|c| c.is_alphabetic()).count() >= SHORTEST_MENTION
                && words.contains(&spaced(note.name()))
                && !linked.iter().any(|name| note.answers_to(name))
                && self.is_offered(note)
        };
        let mut notes = self.those(is_mentioned);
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
    Some(Target::at(parts.map(|part| part.to_str()).collect::<Option<Vec<_>>>()?.join("/")))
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
