//! `import kindle`, the weekly suggestion, and `import aitne`.

mod aitne;
mod kindle;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Every file below the folder, with its bytes.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let below = |path: PathBuf| match path.is_dir() {
        true => contents(&path),
        false => [(path.clone(), fs::read(path).unwrap())].into(),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| below(entry.unwrap().path())).collect()
}

/// The pages of memory, without the index, which follows from them.
fn pages(home: &matins_testkit::home::TestHome) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = contents(&home.path().join("memory"));
    all.retain(|path, _| path.extension().is_some_and(|it| it == "md") && !path.ends_with("index.md"));
    all
}
