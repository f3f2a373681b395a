//! Questions in ordinary words, over notes, mail and the conversation.

mod conversation;
#[cfg(feature = "embeddings")]
mod meaning;

use std::fs;

use matins_testkit::home::TestHome;
use matins_testkit::model::Answer;
use serde_json::json;

use crate::column;
use crate::fixtures::*;
use crate::talk::*;

fn titles(home: &TestHome, query: &str) -> Vec<String> {
    column(&home.json(&["search", query]), "title")
}

fn with_notes(desk: Desk, notes: &[(&str, &str)]) -> Desk {
    fs::create_dir_all(desk.scratch().join("vault")).unwrap();
    for (name, text) in notes {
        fs::write(desk.scratch().join(format!("vault/{name}.md")), text).unwrap();
    }
    desk.ok(&["connect", "notes", "vault", "--name", "vault"]);
    desk.ok(&["sync"]);
    desk
}

fn last_march(day: u8) -> String {
    let today = jiff::Timestamp::now().in_tz("UTC").unwrap();
    format!("{}-03-{day:02}", today.year() - i16::from(today.month() <= 3))
}

#[test]
fn the_passage_decides_and_is_what_is_shown() {
    let gap = "Nothing else happened on that day, or on the next.\n".repeat(60);
    let long = format!("A bike went past.\n{gap}We bought the red bike from Otto for 300 euros.\n{gap}");
    let scattered = format!("Buy milk. Buy bread.\n{gap}The red door, the red wall.\n{gap}Bike, bike.");
    let desk = with_notes(Desk::with_mail(&[]), &[("Diary", &long), ("Lists", &scattered)]);
    let found = desk.json(&["search", "Where did we buy the red bike?"]);
    assert_eq!(column(&found, "title"), ["Diary", "Lists"]);
    assert!(column(&found, "snippet")[0].starts_with("…We bought the red bike from Otto for 300 euros."));
}

#[test]
fn a_name_means_whose_words_they_are() {
    let desk = Desk::with_mail(&[
        letter(DANA, "Flat", "The lease can be extended by a year.").hours_ago(900),
        letter(RAVI, "Gossip", "Dana has the lease. Ask Dana about the lease."),
        letter(DANA, "Lunch", "At noon, then."),
    ]);
    assert_eq!(titles(&desk, "what Dana said about the lease")[..2], ["Flat", "Gossip"]);
    assert_eq!(titles(&desk, "what did Ravi say about the lease?")[0], "Gossip");
    assert_eq!(titles(&desk, "what about the lease? from:dana"), ["Flat"]);
}

fn with_dentists() -> Desk {
    let mail = letter(DANA, "Bill", "The plumber wants 90.").at(&format!("{}T09:00:00Z", last_march(20)));
    let newer = (0..40).map(|number| letter(RAVI, "Plumber", &format!("The plumber, the plumber {number}")));
    let desk = Desk::with_mail(&newer.chain([mail]).collect::<Vec<_>>());
    let notes = [
        (&*last_march(12), "Saw the dentist, who found nothing."),
        ("Check-up", "---\ndate: 2019-06-03\n---\nThe dentist drilled."),
        ("Dentist", "The dentist is in Mill Street. A good dentist."),
    ];
    with_notes(desk, &notes)
}

#[test]
fn a_date_means_the_day_that_a_note_is_about_and_a_mails_own() {
    let desk = with_dentists();
    assert_eq!(titles(&desk, "dentist")[0], "Dentist");
    assert_eq!(titles(&desk, "dentist last March")[0], last_march(12));
    assert_eq!(titles(&desk, "What did the dentist do on 3 June 2019?")[0], "Check-up");
    assert_eq!(titles(&desk, "the plumber last March")[0], "Bill");
    assert_eq!(titles(&desk, "What did I do last March?"), [&last_march(12), "Bill"]);
}

#[test]
fn keywords_with_a_date_find_what_has_them_all_or_nothing() {
    let desk = with_dentists();
    desk.deliver(&letter(DANA, "Papers", "Here is the bill of the plumber for June 2019.").hours_ago(100));
    desk.ok(&["sync"]);
    assert_eq!(titles(&desk, "plumber June 2019")[0], "Papers");
    assert_eq!(titles(&desk, "Zanzibar June 2019"), [""; 0]);
}

#[test]
fn an_index_from_before_recall_learns_its_days_and_the_conversation() {
    let desk = with_dentists();
    let _model = Puppet::connect(&desk, "local");
    say(&desk, "The spare key is under the fern.");
    let migrations = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../migrations/index")).unwrap();
    let mut files: Vec<_> = migrations.map(|file| file.unwrap().path()).collect();
    files.sort();
    let (path, newer) = (desk.path().join("index.db"), desk.scratch().join("newer.db"));
    rusqlite::Connection::open(&path).unwrap().execute("VACUUM INTO ?", [newer.to_str()]).unwrap();
    ["db", "db-wal", "db-shm"].iter().for_each(|end| drop(fs::remove_file(path.with_extension(end))));
    let old = rusqlite::Connection::open(&path).unwrap();
    files.iter().take(7).for_each(|file| old.execute_batch(&fs::read_to_string(file).unwrap()).unwrap());
    let rows = format!(
        "PRAGMA user_version = 7; ATTACH {newer:?} AS newer;
         INSERT INTO sources SELECT * FROM newer.sources WHERE name = 'vault';
         INSERT INTO items SELECT * FROM newer.items WHERE kind = 'note';
         INSERT INTO texts SELECT * FROM newer.texts;
         INSERT INTO locations SELECT * FROM newer.locations WHERE source IN (SELECT source FROM main.sources);"
    );
    old.execute_batch(&rows).unwrap();
    drop(old);
    assert_eq!(titles(&desk, "What happened in June 2019?"), ["Check-up"]);
    assert_eq!(titles(&desk, "fern"), ["The spare key is under the fern."]);
}

#[test]
fn an_answer_lists_the_sources_that_it_cites_and_none_that_it_made_up() {
    let desk =
        Desk::with_mail(&[letter(DANA, "Flat", "The lease ends in May."), letter(RAVI, "Car", "A lease.")]);
    let (model, flat) = (Puppet::connect(&desk, "local"), found(&desk, "Flat"));
    let said = format!("It ends in May [{flat}].\nOr never [9z7k2m9q0x].");
    model.will([calls(json!([["search", { "query": "When does the lease end?" }]])), Answer::text(said)]);
    assert_eq!(
        say(&desk, "When does it end?").trim(),
        format!("It ends in May [{flat}].\n\nSources\n[{flat}] Flat")
    );
    model.will([Answer::text(format!("Yes [{flat}]."))]);
    assert_has(&say(&desk, "Are you sure?"), &[&format!("Sources\n[{flat}] Flat")]);
}
