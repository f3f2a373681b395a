//! What a folder holds.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Each file below a folder with its content, but for one that goes meanwhile, as SQLite's log does.
pub fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let below = |path: PathBuf| match fs::read(&path) {
        _ if path.is_dir() => files_in(&path),
        Err(error) if error.kind() == ErrorKind::NotFound => BTreeMap::new(),
        bytes => [(path, bytes.unwrap())].into(),
    };
    fs::read_dir(folder).into_iter().flatten().flat_map(|entry| below(entry.unwrap().path())).collect()
}
