//! A workspace on disk. A key is a path from its root, with `/`.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use matins_domain::wiki::{LAYERS, OWN_FOLDER};
use matins_domain::{Explain, Failure, Result};
use matins_memory::decode;
use walkdir::{DirEntry, WalkDir};

use crate::Page;

/// That of a note which search still takes.
const LARGEST_MIB: u64 = 2;

#[derive(Debug, Clone)]
pub struct Folder {
    root: PathBuf,
}

impl Folder {
    pub fn new(root: PathBuf) -> Self {
        Self { root }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_laid_out(&self) -> bool {
        self.root.join(OWN_FOLDER).is_dir()
    }

    pub fn lay_out(&self) -> Result<()> {
        LAYERS.iter().chain([&OWN_FOLDER]).try_for_each(|name| make(&self.root.join(name)))
    }

    /// A drive that is not mounted must not pass for an empty wiki.
    pub fn require(&self) -> Result<()> {
        self.root.is_dir().then_some(()).ok_or_else(|| {
            Failure::wait(format_args!("the wiki's folder {} is missing", self.root.display()))
                .with_fix("Put the folder back, or mount its drive.")
        })
    }

    /// Of the notes in one of the three folders, in order.
    pub fn keys(&self, layer: &str) -> Result<Vec<String>> {
        let mut keys = files(&self.root, layer)?;
        keys.retain(|key| is_note(key));
        Ok(keys)
    }

    pub fn page(&self, key: &str) -> Result<Page> {
        read(&self.path(key)?, key)
    }

    /// Those of a folder that can be read.
    pub fn pages(&self, layer: &str) -> Result<Vec<Page>> {
        Ok(self.keys(layer)?.iter().filter_map(|key| read(&self.root.join(key), key).ok()).collect())
    }

    /// The one way from a key to a file. It stays inside the workspace's own folders, and passes no link.
    pub fn path(&self, key: &str) -> Result<PathBuf> {
        let (top, rest) = key.split_once('/').unwrap_or_default();
        let is_plain = |part: &str| !part.is_empty() && !part.starts_with('.') && !part.contains('\\');
        if !(LAYERS.contains(&top) || top == OWN_FOLDER) || !rest.split('/').all(is_plain) {
            return Err(Failure::rephrase(format_args!("\"{key}\" is not a page of the wiki")));
        }
        let path = self.root.join(key);
        match path.ancestors().take_while(|step| *step != self.root).find(|step| step.is_symlink()) {
            Some(link) => {
                Err(Failure::fix(format_args!("{} is a link, which is not followed", link.display()))
                    .with_fix("Put the file or folder itself in its place."))
            }
            None => Ok(path),
        }
    }

    /// The same, and makes the folders on the way, though never the root.
    pub(crate) fn path_to_write(&self, key: &str) -> Result<PathBuf> {
        self.require()?;
        let path = self.path(key)?;
        path.parent().into_iter().try_for_each(make).map(|()| path.clone())
    }

    /// `NAME.md`, `NAME (2).md` and so on: the first that is free.
    pub(crate) fn free_key(&self, layer: &str, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{layer}/{name} ({number}).md"));
        let mut keys = std::iter::once(format!("{layer}/{name}.md")).chain(numbered);
        keys.find(|key| !matins_memory::file::is_taken(&self.root.join(key))).unwrap_or_default()
    }
}

fn make(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).or_fix(format_args!("cannot create {}", folder.display()))
}

pub(crate) fn is_note(key: &str) -> bool {
    key.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("md"))
}

/// The keys of the visible files below `root/under`, in order. Links are not followed.
pub(crate) fn files(root: &Path, under: &str) -> Result<Vec<String>> {
    let is_visible = |entry: &DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        entry.depth() == 0 || !(name.starts_with(b".") || name == b"node_modules")
    };
    let (top, mut keys) = (root.join(under), Vec::new());
    for entry in WalkDir::new(&top).follow_root_links(under.is_empty()).into_iter().filter_entry(is_visible) {
        let entry = match entry {
            Err(error) if error.io_error().is_some_and(|it| it.kind() == std::io::ErrorKind::NotFound) => {
                continue;
            }
            entry => entry.or_fix(format_args!("cannot list {}", top.display()))?,
        };
        let key = entry.path().strip_prefix(root).ok().and_then(Path::to_str);
        let key = key.filter(|_| entry.file_type().is_file());
        keys.extend(key.map(|key| key.replace(std::path::MAIN_SEPARATOR, "/")));
    }
    keys.sort_unstable();
    Ok(keys)
}

pub(crate) fn read(path: &Path, key: &str) -> Result<Page> {
    let (mut bytes, limit) = (Vec::with_capacity(8 << 10), LARGEST_MIB << 20);
    let length = fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if length.or_fix(format_args!("cannot read {key}"))? as u64 > limit {
        return Err(Failure::fix(format_args!("{key} is larger than {LARGEST_MIB} MiB")));
    }
    Ok(Page { key: key.to_owned(), text: decode(&bytes, key)? })
}
