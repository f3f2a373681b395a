//! Forgetting: from memory and search, and on request from every file of the home.

use std::fs;
use std::path::{Path, PathBuf};

use matins_testkit::model::Answer;
use serde_json::json;

use crate::fixtures::*;
use crate::talk::*;

/// The stemmer leaves it as it is, and it is the only word in the index with its first letter.
const WORD: &str = "xanthoq";

fn files_with_the_word(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return path
            .read_dir()
            .unwrap()
            .flat_map(|entry| files_with_the_word(&entry.unwrap().path()))
            .collect();
    }
    let has_it = String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).to_lowercase().contains(WORD);
    has_it.then(|| path.to_owned()).into_iter().collect()
}

fn told_of_the_old_job() -> (Desk, Puppet) {
    let desk = busy_desk();
    let model = Puppet::connect(&desk, "anthropic");
    let facts = json!([["remember", { "text": "Worked at Xanthoq\nLikes tea" }]]);
    model.will([calls(facts), Answer::text("So you were at Xanthoq.")]);
    say(&desk, "Remember that I worked at Xanthoq, and like tea");
    say(&desk, "Thanks");
    assert_has(&desk.ok(&["search", WORD]), &["user/profile"]);
    (desk, model)
}

#[test]
fn it_goes_from_memory_and_search_and_can_be_brought_back() {
    let (desk, model) = told_of_the_old_job();
    model.turn(
        &desk,
        "Forget my old job",
        json!([["forget", { "text": "Xanthoq" }], ["forget", { "text": "piano" }]]),
    );
    assert_has(&model.returned()[1], &["no line of memory has"]);
    assert_eq!(
        (desk.json(&["search", WORD]), files_with_the_word(&desk.path().join("memory"))),
        (json!([]), vec![])
    );
    say(&desk, "/new");
    say(&desk, "Hello");
    assert_has(&model.last_chat().body, &["Likes tea"]);
    assert_lacks(&model.last_chat().body, &["Xanthoq"]);
    desk.ok(&["undo"]);
    assert_has(&page(&desk, "user/profile.md"), &["Worked at Xanthoq"]);
}

#[test]
fn with_history_it_takes_a_tap_and_then_is_in_no_file() {
    let (desk, model) = told_of_the_old_job();
    let (phone, _daemon) = (Phone::connect(&desk), desk.start());
    desk.ok(&["run", "morning"]);
    phone.ask("/new", "fresh start");
    model.will([calls(json!([["forget", { "text": "Xanthoq", "history": true }]]))]);
    phone.ask("Forget Xanthoq, from history too", "Erase for good");
    assert!(!files_with_the_word(&desk.path()).is_empty());
    wait_for_an_empty_outbox(&desk);
    phone.tap("Approve", "Erased from memory and history.");
    assert_eq!(files_with_the_word(&desk.path()), Vec::<PathBuf>::new());
    phone.ask("Hello", "OK.");
    assert_has(&model.last_chat().body, &["Likes tea"]);
    assert_has(&desk.ok(&["search", "porto"]), &["Keynote"]);
}

#[test]
fn the_command_erases_at_once() {
    let (desk, _model) = told_of_the_old_job();
    assert_has(&refusal(&desk, &["memory", "forget", "at", "--history"]), &["at least 3 letters"]);
    desk.ok(&["memory", "forget", "XANTHOQ", "--history"]);
    assert_eq!(files_with_the_word(&desk.path()), Vec::<PathBuf>::new());
    assert_has(&page(&desk, "user/profile.md"), &["Likes tea"]);
}
