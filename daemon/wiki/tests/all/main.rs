#![allow(clippy::unwrap_used, reason = "a test should stop where it broke")]

mod answers;
mod compile;
mod lint;

use std::fs;

use jiff::civil::{Date, date};
use matins_wiki::Folder;
use tempfile::TempDir;

const TODAY: Date = date(2027, 3, 1);

/// A workspace with these files.
fn wiki(files: &[(&str, &str)]) -> (TempDir, Folder) {
    let scratch = TempDir::new().unwrap();
    let folder = Folder::new(scratch.path().to_owned());
    files.iter().for_each(|(key, text)| put(&folder, key, text));
    (scratch, folder)
}

fn put(folder: &Folder, key: &str, content: impl AsRef<[u8]>) {
    let path = folder.root().join(key);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn text(folder: &Folder, key: &str) -> String {
    fs::read_to_string(folder.root().join(key)).unwrap()
}
