//! Finds Aitne's folders from whichever of them the owner names.

use std::path::{Component, Path, PathBuf};

use matins_domain::{Explain, Failure, Result};

const HOME: &str = ".personal-agent";
pub const CONTEXT: &str = "context";
pub const WIKI: &str = "wiki";
pub const DATA: &str = "data";
pub const DATABASE: &str = "data/personal_agent.db";
pub const MATINS_MEMORY: &str = ".matins-memory";
/// Any one of these makes a folder Aitne's, whatever its name.
const SIGNS: &str = ".context-vault-version user/profile.md identity/profile.md today.md state/today.md \
                     rules/management.md policies/management.md plans/roadmap.md";
/// These do so only in a folder named `context`.
const HINTS: &str = "user identity rules policies projects plans daily journal roadmap.md";

#[derive(Debug, PartialEq)]
pub struct Folders {
    /// Holds the database and the older wiki. `None` if the notes are kept apart, as in a vault.
    pub home: Option<PathBuf>,
    /// Holds the notes.
    pub context: Option<PathBuf>,
}

impl Folders {
    /// `path` is absolute: Aitne's home, the folder above it, anything inside it, or a vault with its notes.
    pub fn find(path: &Path) -> Result<Self> {
        let real = path.canonicalize().or_fix(format_args!("cannot open {}", path.display()))?;
        // Links are kept where possible, since `context` may be one that leads away from the database.
        let path = if path.components().any(|part| part == Component::ParentDir) { &real } else { path };
        let holds_it =
            |home: &&Path| [CONTEXT, DATA, WIKI].iter().any(|part| path.starts_with(home.join(part)));
        let below = path.join(HOME);
        let mut homes = [path, &below].into_iter().chain(path.ancestors().filter(holds_it));
        let found = match homes.find(|home| home.join(DATABASE).is_file() || is_context(&home.join(CONTEXT)))
        {
            Some(home) => {
                Self { home: Some(home.into()), context: Some(home.join(CONTEXT)).filter(|it| it.is_dir()) }
            }
            None if is_context(path) => {
                let home = path.parent().filter(|home| home.join(DATABASE).is_file());
                Self { home: home.map(PathBuf::from), context: Some(path.into()) }
            }
            None => {
                return Err(Failure::fix(format_args!(
                    "{} has neither Aitne's notes nor its database",
                    path.display()
                ))
                .with_fix(format_args!("Name Aitne's folder, which is ~/{HOME} unless you have moved it.")));
            }
        };
        match found.context.as_ref().filter(|context| context.join(MATINS_MEMORY).exists()) {
            Some(context) => Err(Failure::fix(format_args!("{} is Matins's own memory", context.display()))),
            None => Ok(found),
        }
    }

    /// What paths are shown from.
    pub fn root(&self) -> &Path {
        self.home.as_deref().or(self.context.as_deref()).unwrap_or(Path::new(""))
    }

    pub fn shown(&self, path: &Path) -> String {
        relative(self.root(), path)
    }

    pub fn database(&self) -> Option<PathBuf> {
        self.home.as_ref().map(|home| home.join(DATABASE)).filter(|file| file.is_file())
    }
}

fn is_context(folder: &Path) -> bool {
    let has_one = |names: &str| names.split_whitespace().any(|name| folder.join(name).exists());
    has_one(SIGNS) || folder.ends_with(CONTEXT) && has_one(HINTS)
}

/// With `/` on every system.
pub fn relative(root: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}
