//! Memory's history, its place in search, and its life inside a vault.

use std::fs;

use matins_testkit::home::TestHome;
use matins_testkit::model::Answer;
use matins_testkit::process::wait_for;
use serde_json::json;

use crate::column;
use crate::days::*;
use crate::fixtures::*;

fn found(home: &TestHome, query: &str, kind: &str) -> Vec<String> {
    column(&home.json(&["search", query, "--kind", kind]), "title")
}

/// A chat that notes down a line, and has no use for anything else.
fn noting(home: &TestHome, file: &'static str, text: &'static str) -> matins_testkit::model::StandInModel {
    remote_model(home, move |asked| match asked.tools.iter().any(|tool| tool == "skill") {
        true => calling(asked, &[("remember", json!({ "file": file, "text": text }))], "Noted."),
        false => Answer::text("NONE"),
    })
}

#[test]
fn history_shows_who_changed_what_and_any_version_can_be_restored() {
    let home = crate::home();
    let _model = noting(&home, "projects/garden.md", "Sow peas");
    add_to_page(&home, "projects/garden.md", "- Dig\r\n");
    home.ok(&["exec", "Note that I want to sow peas"]);
    add_to_page(&home, "projects/garden.md", "- Weed\r\n");

    let history = home.json(&["memory", "history", "projects/garden"]);
    assert_eq!(column(&history, "author"), ["owner", "matins", "owner"]);
    let [second, first] = [1, 2].map(|place| history[place]["version"].to_string());
    let diff = home.ok(&["memory", "diff", &second]);
    assert!(diff.contains("+- Sow peas") && !diff.contains("+- Dig") && !diff.contains("Weed"), "{diff}");

    home.ok(&["memory", "restore", &first]);
    assert_eq!(
        (page(&home, "projects/garden.md").as_str(), found(&home, "peas", "memory").len()),
        ("- Dig\r\n", 0)
    );
    home.ok(&["undo"]);
    assert_eq!(page(&home, "projects/garden.md"), "- Dig\r\n- Sow peas\r\n- Weed\r\n");

    fs::remove_file(home.path().join("memory/projects/garden.md")).unwrap();
    home.ok(&["memory", "restore", &second]);
    assert_eq!(page(&home, "projects/garden.md"), "- Dig\r\n- Sow peas\r\n");
    assert!(home.run(&["memory", "diff", "9999"]).stderr.contains("no version 9999"));
}

#[test]
fn a_hand_edit_is_found_with_and_without_the_daemon() {
    let home = crate::home();
    home.ok(&["sync"]);
    add_to_page(&home, "user/people.md", "\r\n- Ana keeps alpacas\r\n");
    assert_eq!(found(&home, "alpacas", "memory"), ["user/people"]);

    let _daemon = home.start();
    let memory = home.path().join("memory");
    fs::create_dir(memory.join("recipes")).unwrap();
    fs::write(memory.join("recipes/.draft"), "\u{feff}---\nbroken: [\nQuince jelly").unwrap();
    fs::rename(memory.join("recipes/.draft"), memory.join("recipes/jelly.md")).unwrap();
    wait_for("the new page", || (found(&home, "quince", "memory") == ["recipes/jelly"]).then_some(()));
    fs::remove_file(memory.join("user/people.md")).unwrap();
    wait_for("the page to go", || found(&home, "alpacas", "memory").is_empty().then_some(()));
}

#[test]
fn inside_a_connected_vault_memory_is_indexed_once_and_its_writes_are_never_news() {
    let desk = Desk::with_mail(&[]);
    desk.set("timezone", &zone_at_noon());
    desk.put_note("Birds.md", "A heron came by.");
    let folder = desk.scratch().join("vault/Matins");
    fs::create_dir(desk.scratch().join("vault/.obsidian")).unwrap();
    let refused = desk.run(&["config", "set", "memory.folder", "~/vault"]);
    assert!(refused.stderr.contains("already holds other notes"), "{refused:?}");
    desk.set("memory.folder", "~/vault/Matins/");

    let model =
        noting(&desk, "projects/pond.md", "[ ] Net the pond against the heron 📅 2020-01-01, see [[Birds]]");
    desk.ok(&["exec", "Note that"]);
    fs::write(folder.join("inbox/idea.md"), b"\0").unwrap();
    desk.ok(&["run", "evening"]);
    let calls = model.asked().len();
    for routine in ["morning", "check", "evening", "weekly"] {
        desk.ok(&["run", routine]);
    }
    assert_eq!((model.asked().len(), desk.loops().len()), (calls, 0));
    assert_eq!(
        (found(&desk, "heron", "note"), found(&desk, "heron", "memory")),
        (vec!["Birds".into()], vec!["projects/pond".into()])
    );
    assert!(fs::read_to_string(folder.join("projects/pond.md")).unwrap().contains("[[Birds]]"));
    assert!(fs::read_to_string(folder.join("index.md")).unwrap().contains("[[./projects/pond|pond]]"));
    assert_eq!(page(&desk, "projects/pond.md"), "", "the old folder is left as it was");

    let index = matins_store::Index::open(&desk.path(), matins_store::Access::Read).unwrap();
    assert_eq!(index.observed_since(jiff::Timestamp::UNIX_EPOCH).unwrap(), []);
}
