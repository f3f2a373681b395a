//! Clones in the folders where people usually keep them.

use std::path::PathBuf;

const USUAL_FOLDERS: [&str; 9] =
    ["src", "code", "Code", "dev", "Developer", "git", "projects", "Projects", "repos"];
const MOST_LOOKED_AT: usize = 200;

/// Those last worked in come first.
pub fn clones() -> Vec<PathBuf> {
    let Some(home) = std::env::home_dir() else { return Vec::new() };
    let listings = USUAL_FOLDERS.iter().filter_map(|name| home.join(name).read_dir().ok());
    let mut found: Vec<_> = listings
        .flat_map(|listing| listing.take(MOST_LOOKED_AT))
        .filter_map(|entry| {
            let path = entry.ok()?.path().canonicalize().ok()?;
            Some((path.join(".git").metadata().ok()?.modified().ok()?, path))
        })
        .collect();
    found.sort_by(|one, other| other.cmp(one));
    // Where the file system ignores case, "code" and "Code" are one folder.
    found.dedup();
    found.into_iter().map(|(_, path)| path).collect()
}
