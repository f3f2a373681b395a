use std::fs;

use matins_testkit::files::files_in;
use matins_testkit::home::TestHome;
use matins_testkit::model::{Answer, StandInModel};
use matins_testkit::shared_data;
use serde_json::{Value, json};

use super::pages;
use crate::days::*;
use crate::fixtures::Desk;
use crate::{column, home};

const SEA: &str = "reading/books/The Sea.md";
const TIDE: (&str, &str, &str) =
    ("The Sea (Ann Ray)", "10-11", "The tide keeps its own hours, whoever waits for it.");
const GULLS: (&str, &str, &str) =
    ("The Sea (Ann Ray)", "40-41", "Gulls follow the boats that have caught something.");

fn import(home: &TestHome, highlights: &[(&str, &str, &str)], more: &[&str]) -> Value {
    let entry = |(title, at, text): &(&str, &str, &str)| {
        format!(
            "{title}\r\n- Your Highlight at location {at} | Added on Monday, 2 March 2026 08:00:00\r\n\r\n{text}\r\n==========\r\n"
        )
    };
    fs::write(home.scratch().join("My Clippings.txt"), highlights.iter().map(entry).collect::<String>())
        .unwrap();
    home.json(&[&["import", "kindle", "My Clippings.txt"], more].concat())
}

#[test]
fn every_public_file_gives_its_counts_and_loses_no_text() {
    let Some(folder) = shared_data("kindle") else { return };
    let letters =
        |text: &str| text.replace("&lt;", "").replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    for line in fs::read_to_string(folder.join("expected.jsonl")).unwrap().lines() {
        let (expected, home): (Value, _) = (serde_json::from_str(line).unwrap(), home());
        let file = folder.join(expected["file"].as_str().unwrap());
        let import = || home.json(&["import", "kindle", file.to_str().unwrap()]);
        let report = import();
        let counts = ["entries", "highlights", "notes", "bookmarks"].map(|name| &report[name]);
        assert_eq!(
            counts,
            ["entries", "highlight", "note", "bookmark"].map(|name| &expected[name]),
            "{line}"
        );
        assert_eq!(
            expected["with_text"],
            report["imported"].as_u64().unwrap() + report["duplicates"].as_u64().unwrap()
        );

        let written = pages(&home);
        let all = letters(&String::from_utf8(written.values().flatten().copied().collect()).unwrap());
        for entry in fs::read_to_string(&file).unwrap().split("==========") {
            assert!(all.contains(&letters(&entry.trim().lines().skip(2).collect::<String>())), "{entry}");
        }
        assert_eq!((&import()["imported"], pages(&home)), (&json!(0), written), "{line}");
    }
}

#[test]
fn an_import_is_searchable_at_once_and_can_be_undone() {
    let home = home();
    let _daemon = home.start();
    let namesake = ("The Sea (Bo Li)", "1", "Another book altogether.");
    let reading = || home.path().join("memory/reading");
    assert_eq!(import(&home, &[TIDE, namesake], &["--dry-run"])["imported"], 2);
    assert!(!reading().exists());

    let report = import(&home, &[TIDE, namesake], &[]);
    assert_eq!(report["pages"], json!([SEA, "reading/books/The Sea - Bo Li.md"]));
    assert_eq!(column(&home.json(&["search", "tide hours"]), "title")[0], "reading/books/The Sea");
    assert!(page(&home, "reading/taste.md").contains("From 2 books, 2 highlights"));

    home.ok(&["undo"]);
    assert_eq!((files_in(&reading()).len(), home.json(&["search", "tide"])), (0, json!([])));
    assert_eq!(import(&home, &[TIDE], &[])["imported"], 1, "what was undone can be imported again");
}

#[test]
fn the_owners_edits_survive_the_next_import_and_its_undoing() {
    let (home, moved) = (home(), "reading/Favourite.md");
    import(&home, &[TIDE, GULLS], &[]);
    let edited = page(&home, SEA).replace(&format!("> {}", GULLS.2), "Mine").replace('\n', "\r\n");
    fs::remove_file(home.path().join("memory").join(SEA)).unwrap();
    fs::write(home.path().join("memory").join(moved), &edited).unwrap();

    let longer = format!("{} So do we.", TIDE.2);
    let file = [TIDE, GULLS, (TIDE.0, "10-12", &longer)];
    let report = import(&home, &file, &[]);
    assert_eq!(["entries", "imported", "known", "duplicates"].map(|name| &report[name]), [3, 1, 1, 1]);
    assert_eq!(page(&home, moved), edited.replace(TIDE.2, &longer).replace("10–11", "10–12"));
    home.ok(&["undo"]);
    assert_eq!(page(&home, moved), edited);
    import(&home, &file, &["--again"]);
    assert!(page(&home, moved).contains(GULLS.2));
}

#[tokio::test]
async fn the_suggestion_is_off_until_set_and_asks_a_model_only_after_new_reading() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    let model = remote_model(&desk, |_| Answer::text("Harbours, by Cy Dunn. https://shop.example/1"));
    let calls = |model: &StandInModel| {
        model.asked().into_iter().filter(|it| it.system.contains("one book")).collect::<Vec<_>>()
    };
    let sunday = async |date: &str| texts(live(&desk, &webhook, &format!("{date}T18:00")).await, "routine");
    assert!(desk.run(&["run", "reading"]).stderr.contains("no book in memory"));
    import(&desk, &[TIDE, GULLS], &[]);
    assert_eq!(sunday("2026-03-01").await, [""; 0]);

    desk.set("reading.time", "18:00");
    let [first] = &sunday("2026-03-08").await[..] else { panic!("not one") };
    assert!(
        first.starts_with("To read next: Harbours, by Cy Dunn. [link removed]\n\nFrom your highlights"),
        "{first}"
    );
    assert_eq!(sunday("2026-03-08").await, [""; 0]);
    let [second] = &sunday("2026-03-15").await[..] else { panic!("not one") };
    assert!(
        second.starts_with("From your highlights") && first.contains("Gulls") != second.contains("Gulls")
    );
    assert_eq!(calls(&model).len(), 1);

    import(&desk, &[("Sky (Bo Li)", "1", "Clouds.")], &[]);
    sunday("2026-03-22").await;
    let [_, asked] = &calls(&model)[..] else { panic!("not two") };
    assert!(
        asked.tools.is_empty() && asked.user.contains("Sky, by Bo Li") && asked.user.contains("Harbours")
    );
}

#[test]
fn without_a_model_the_suggestion_is_a_highlight() {
    let home = home();
    import(&home, &[TIDE], &[]);
    let expected = format!("From your highlights: “{}” (The Sea, by Ann Ray)", TIDE.2);
    assert_eq!(column(&home.json(&["run", "reading"])["messages"], "text"), [expected]);
}
