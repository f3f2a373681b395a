//! The folder as a whole: whether it is there, and what it holds.

use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use matins_domain::{Explain, Failure, Id, Result};
use walkdir::{DirEntry, WalkDir};

use crate::{Page, file};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listed {
    pub page: Page,
    /// Changes with the content, and is known without reading it.
    pub version: String,
    pub modified: Timestamp,
}

pub fn require(root: &Path) -> Result<()> {
    if root.is_dir() {
        return Ok(());
    }
    let cause = format!("the memory folder {} is missing", root.display());
    Err(Failure::wait(cause).with_fix("Put the folder back, or mount its drive."))
}

/// The full path of a file to change. No folder on the way to it may be a link.
pub fn inside(root: &Path, relative: &str) -> Result<PathBuf> {
    match folders_above(root, relative).find(|folder| folder.is_symlink()) {
        None => Ok(root.join(relative)),
        Some(link) => {
            Err(Failure::fix(format_args!("{} is a link, and nothing is written through it", link.display()))
                .with_fix("Put the folder itself in its place."))
        }
    }
}

/// As [`inside`], and creates the folders on the way, though never the root.
pub fn make_way(root: &Path, relative: &str) -> Result<PathBuf> {
    let path = inside(root, relative)?;
    folders_above(root, relative).try_for_each(|folder| make(&folder))?;
    Ok(path)
}

pub fn make(folder: &Path) -> Result<()> {
    let made = fs::create_dir(folder).or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) });
    made.or_fix(format_args!("cannot create {}", folder.display()))
}

fn folders_above(root: &Path, relative: &str) -> impl Iterator<Item = PathBuf> {
    relative.match_indices('/').map(move |(end, _)| root.join(relative.split_at(end).0))
}

pub fn pages(root: &Path) -> Result<Vec<Listed>> {
    let listed = files(root, "")?.into_iter().filter_map(|(name, entry)| {
        let page = Page::try_from(name).ok()?;
        // A broken link is unavailable, not gone.
        let metadata = fs::metadata(entry.path()).ok().or_else(|| entry.metadata().ok())?;
        let modified = metadata.modified().ok().and_then(|time| time.try_into().ok()).unwrap_or_default();
        Some(Listed { page, version: version(&metadata), modified })
    });
    Ok(listed.collect())
}

/// The visible files below `root/under`, evicted ones included, in order of their paths from `root`.
pub fn files(root: &Path, under: &str) -> Result<Vec<(String, DirEntry)>> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') || file::evicted(&name).is_some()
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(root.join(under)).into_iter().filter_entry(is_wanted) {
        let entry = match entry {
            Err(error) if error.io_error().is_some_and(|error| error.kind() == ErrorKind::NotFound) => {
                continue;
            }
            entry => entry.or_fix("cannot list the memory folder")?,
        };
        let is_file = entry.file_type().is_file() || entry.path_is_symlink() && !entry.path().is_dir();
        let name = entry.file_name().to_str().filter(|_| is_file);
        let path = name.map(|name| entry.path().with_file_name(file::evicted(name).unwrap_or(name)));
        files.extend(path.and_then(|path| relative(root, &path)).map(|name| (name, entry)));
    }
    // A file that is being downloaded sorts before its placeholder.
    files.sort_by(|(a, first), (b, second)| {
        a.cmp(b).then_with(|| is_placeholder(first).cmp(&is_placeholder(second)))
    });
    files.dedup_by(|(a, _), (b, _)| a == b);
    Ok(files)
}

fn is_placeholder(entry: &DirEntry) -> bool {
    entry.file_name().to_str().and_then(file::evicted).is_some()
}

/// With `/` on every system.
pub fn relative(root: &Path, path: &Path) -> Option<String> {
    let parts: Option<Vec<&str>> = path.strip_prefix(root).ok()?.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/"))
}

fn version(metadata: &Metadata) -> String {
    // Sync tools set the modification time as they please, but cannot set these.
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = metadata.created().ok();
    Id::of(&[format!("{:?}", (metadata.len(), metadata.modified().ok(), identity))]).to_string()
}
