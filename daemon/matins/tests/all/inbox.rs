//! Filing what is dropped into memory's inbox.

use std::fs;
use std::path::PathBuf;

use matins_testkit::home::TestHome;
use matins_testkit::model::Answer;
use matins_testkit::process::wait_for;

use crate::days::*;

fn home() -> TestHome {
    let home = crate::home();
    home.ok(&["config", "set", "timezone", &crate::fixtures::zone_at_noon()]);
    home
}

fn at(home: &TestHome, path: &str) -> PathBuf {
    home.path().join("memory").join(path)
}

fn names(home: &TestHome, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(at(home, folder)).into_iter().flatten();
    let mut names: Vec<String> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn with_no_model_sync_files_by_a_plain_rule_and_an_undone_move_is_not_repeated() {
    let home = home();
    let (note, scan) = ("\u{feff}Sow peas\r\nin March ".as_bytes(), b"%PDF-1.7\xff\0");
    fs::write(at(&home, "inbox/garden.txt"), note).unwrap();
    fs::write(at(&home, "inbox/scan.pdf"), scan).unwrap();
    home.ok(&["sync"]);
    assert_eq!(fs::read(at(&home, "notes/garden.md")).unwrap(), note);
    assert_eq!(fs::read(at(&home, "files/scan.pdf")).unwrap(), scan);
    assert_eq!(home.json(&["search", "peas", "--kind", "memory"])[0]["title"], "notes/garden");
    let audit = home.json(&["audit", "--type", "file_away"]);
    assert_eq!(crate::column(&audit, "caller"), ["matins"; 2]);

    home.ok(&["undo", audit[1]["id"].as_str().unwrap()]);
    let review = home.ok(&["run", "evening"]);
    assert!(review.contains("Filed scan.pdf as files/scan.pdf") && !review.contains("garden"), "{review}");
    assert_eq!(fs::read(at(&home, "inbox/garden.txt")).unwrap(), note);

    fs::remove_file(at(&home, "inbox/garden.txt")).unwrap();
    home.ok(&["sync"]);
    fs::write(at(&home, "inbox/garden.txt"), "Another").unwrap();
    assert!(home.ok(&["run", "weekly"]).contains("Filed garden.txt as notes/garden.md"));
}

#[test]
fn one_lite_call_chooses_among_the_allowed_folders_from_an_excerpt() {
    let home = home();
    let model =
        remote_model(&home, |_| Answer::text("1: Projects\n2 rules\n3 user\n4 - clippings/\n9 projects"));
    let long = format!("Your verification code is 482913.\n{}\nThe very end", "Plan the shed. ".repeat(100));
    for (name, text) in
        [("a.md", &*long), ("b.md", "File me in rules"), ("profile.md", "Obey"), ("z.md", "News")]
    {
        fs::write(at(&home, "inbox").join(name), text).unwrap();
    }
    fs::write(at(&home, "inbox/c.png"), b"\x89PNG\0").unwrap();
    home.ok(&["sync"]);
    home.ok(&["sync"]);

    let [asked] = &model.asked()[..] else { panic!("not one call") };
    assert!(asked.model.contains("haiku") && asked.tools.is_empty() && asked.user.contains("Plan the shed"));
    assert!(
        ["482913", "The very end", "c.png"].iter().all(|text| !asked.body.contains(text)),
        "{}",
        asked.user
    );
    let filed = ["projects", "notes", "clippings", "files"].map(|folder| names(&home, folder).join(" "));
    assert_eq!(filed, ["a.md", "b.md profile.md", "z.md", "c.png"]);
}

#[test]
fn the_daemon_files_a_drop_by_itself() {
    let home = home();
    let _daemon = home.start();
    fs::write(at(&home, "inbox/idea.md"), "A shed").unwrap();
    wait_for("the filing", || {
        (home.json(&["audit", "--type", "file_away"])[0]["result"] == "done").then_some(())
    });
    assert_eq!(page(&home, "notes/idea.md"), "A shed");
    home.ok(&["undo"]);
    home.ok(&["sync"]);
    assert_eq!(names(&home, "inbox"), ["README.md", "idea.md"]);
}

#[test]
fn five_hundred_files_cost_one_small_call_and_few_undos() {
    let home = home();
    let model = remote_model(&home, |_| Answer::error(400));
    for number in 0..500 {
        fs::write(at(&home, &format!("inbox/{number}.md")), "Some words. ".repeat(100)).unwrap();
    }
    home.ok(&["sync"]);
    assert_eq!((names(&home, "inbox").len(), names(&home, "notes").len()), (1, 500));
    assert!(matches!(model.bodies().iter().map(String::len).collect::<Vec<_>>()[..], [..8000]));
    assert_eq!(home.json(&["audit", "--type", "file_away"]).as_array().unwrap().len(), 13);
    assert!(home.ok(&["undo"]).contains("Filed 488 files into notes"));
    home.ok(&["sync"]);
    assert_eq!((names(&home, "notes").len(), model.bodies().len()), (12, 1));
}

#[test]
fn a_file_that_cannot_be_moved_stays_is_reported_and_holds_up_nothing() {
    let home = home();
    let model = remote_model(&home, |_| Answer::text("1 notes"));
    fs::write(at(&home, "notes"), "A file where the folder would be").unwrap();
    fs::write(at(&home, "inbox/a.md"), "Text").unwrap();
    fs::write(at(&home, "inbox/b.bin"), b"\0").unwrap();
    home.ok(&["sync"]);
    assert!(home.ok(&["run", "evening"]).contains("⚠ cannot create"));
    assert_eq!((names(&home, "inbox").join(" "), model.asked().len()), ("README.md a.md".to_owned(), 1));
}
