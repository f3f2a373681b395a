//! A made-up week of an owner with two accounts, a family calendar, a laptop that is shut at night, and a flight.
//! It is replayed once, with no model. `tests/week/transcript.txt` is what `matins replay` prints of it.

mod mail;
mod promises;
mod setting;

use std::path::Path;
use std::sync::LazyLock;

use crate::talk::assert_has;

static TRANSCRIPT: LazyLock<String> = LazyLock::new(|| {
    let (home, script) = (setting::home(), folder().join("script.toml").display().to_string());
    home.ok(&["replay", "--from", "2026-03-02", "--to", "2026-03-09T17:00", "--script", &script])
});

fn folder() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/week"))
}

#[derive(Debug, Clone, Copy)]
struct Entry {
    /// Such as "03-04 11:30", by the zone in force.
    time: &'static str,
    connection: &'static str,
    kind: &'static str,
    text: &'static str,
}

fn entries() -> impl Iterator<Item = Entry> {
    TRANSCRIPT.split("── 2026-").skip(1).map(|block| {
        let (heading, text) = block.split_once('\n').unwrap();
        let [time, connection, kind] = heading.split(" · ").collect::<Vec<_>>().try_into().unwrap();
        Entry { time, connection, kind, text }
    })
}

/// The texts of these kinds whose time begins so.
fn all(time: &str, kinds: &[&str]) -> String {
    entries().filter(|it| it.time.starts_with(time) && kinds.contains(&it.kind)).map(|it| it.text).collect()
}

fn on(connection: &str) -> String {
    entries().filter(|it| it.connection == connection && it.kind != "owner").map(|it| it.text).collect()
}

/// When a message of that kind had these words.
fn times(kind: &str, words: &str) -> Vec<&'static str> {
    entries().filter(|it| it.kind == kind && it.text.contains(words)).map(|it| it.time).collect()
}

#[track_caller]
fn assert_sent(time: &str, kind: &str, parts: &[&str]) {
    assert_has(&all(time, &[kind]), parts);
}

#[test]
fn the_transcript_is_the_one_that_was_read() {
    let file = folder().join("transcript.txt");
    if std::env::var_os("UPDATE_TRANSCRIPT").is_some() {
        std::fs::write(&file, &*TRANSCRIPT).unwrap();
    }
    let read = std::fs::read_to_string(file).unwrap();
    for (was, is) in read.split("── ").chain([""]).zip(TRANSCRIPT.split("── ").chain([""])) {
        assert!(
            was == is,
            "It was:\n{was}It is:\n{is}If the owner would welcome that, set UPDATE_TRANSCRIPT=1."
        );
    }
}
