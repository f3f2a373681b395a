//! Backups, upgrades, damaged databases, `doctor` and uninstalling.

mod backups;
mod databases;
mod doctor;
mod old_homes;
mod refusals;
mod removal;
mod upgrades;

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use matins_testkit::home::TestHome;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::talk::*;
use crate::{column, home};

type Files = BTreeMap<String, Vec<u8>>;

/// With a mail, a reminder and a line in memory.
fn lived_in() -> Desk {
    let desk = Desk::with_mail(&[letter(DANA, "Lease", "Could you sign the lease?").hours_ago(30)]);
    desk.ok(&["remind", "in 3 days", "Call the bank"]);
    put(&desk.path().join("memory/projects/boat.md"), "- Paint the hull\n");
    desk
}

#[track_caller]
fn assert_lived_in(home: &TestHome) {
    assert_eq!(reminders(home), ["Call the bank"]);
    assert_eq!(column(&home.json(&["search", "lease"]), "title"), ["Lease"]);
    assert_eq!(column(&home.json(&["connections"]), "name"), ["mail"]);
    assert_eq!(home.json(&["search", "hull"])[0]["kind"], "memory");
}

fn reminders(home: &TestHome) -> Vec<String> {
    column(&home.json(&["reminders"]), "text")
}

fn put(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn back_up(home: &TestHome) -> String {
    text(&home.json(&["backup"])["file"]).to_owned()
}

/// What is in the home's folder of backups with that start to its name.
fn kept(home: &TestHome, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(home.path().join("backups")).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_str().unwrap().starts_with(prefix))
        .map(|it| it.path())
        .collect()
}

fn sql(home: &TestHome, database: &str, statements: &str) {
    Connection::open(home.path().join(database)).unwrap().execute_batch(statements).unwrap();
}

/// Every file of a folder, but for SQLite's empty logs and shared memory, which reading makes, and the locks.
fn files_in(folder: &Path) -> Files {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|it| it.file_type().is_file());
    let name = |path: &Path| path.strip_prefix(folder).unwrap().display().to_string();
    let mut files: Files = entries.map(|it| (name(it.path()), fs::read(it.path()).unwrap())).collect();
    files.retain(|name, bytes| !bytes.is_empty() && !name.ends_with("-shm") && !name.ends_with(".lock"));
    files.retain(|name, _| !name.starts_with("logs/") && name != "token");
    files
}

fn unzipped(file: impl AsRef<Path>) -> Files {
    let mut zip = zip::ZipArchive::new(fs::File::open(file).unwrap()).unwrap();
    let count = zip.len();
    let read = |place| {
        let (mut entry, mut bytes) = (zip.by_index(place).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (entry.name().unwrap().into_owned(), bytes)
    };
    (0..count).map(read).filter(|(name, _)| !name.ends_with('/')).collect()
}

fn holds(files: &Files, words: &str) -> bool {
    files.values().any(|bytes| String::from_utf8_lossy(bytes).contains(words))
}

/// Stops a daemon that is not the test's own child.
struct Stopping<'a>(&'a TestHome);

impl Drop for Stopping<'_> {
    fn drop(&mut self) {
        self.0.run(&["stop"]);
    }
}
