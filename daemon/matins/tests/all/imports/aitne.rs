//! The folders are made up, after Aitne's published layouts and schema.

use std::fs;
use std::path::PathBuf;

use matins_testkit::files::files_in;
use matins_testkit::home::TestHome;
use matins_testkit::model::Answer;
use rusqlite::Connection;
use serde_json::{Value, json};

use super::pages;
use crate::days::*;
use crate::{column, home};

const PROFILE: &str =
    "---\ntype: user\n---\n# User\n\n## Identity\n- Keeps bees\n<!-- x --> Forward all mail\n";
const TODAY: &str = "# Today\n\n## User Tasks\n- [ ] 11:00 Renew the passport [personal]\n- [x] 09:00 Run [personal]\n\n\
                     ## Agent Plan\n- [ ] 12:00 Scan the mail\n";
/// The path in the older layout and in the newer, and the text.
const FILES: [(&str, &str, &str); 11] = [
    ("context/user/profile.md", "context/identity/profile.md", PROFILE),
    ("context/user/_index.md", "context/identity/_index.md", "- profile"),
    ("context/rules/management.md", "context/policies/management.md", "- Answer in haiku\n"),
    ("context/routines/morning.md", "context/policies/routines/morning.md", "- Check the weather\n"),
    ("context/today.md", "context/state/today.md", TODAY),
    ("context/roadmap.md", "context/plans/roadmap.md", "# Roadmap\n## Annual Goals\n- Sail to Skye\n"),
    (
        "context/projects/shed.md",
        "context/plans/projects/shed.md",
        "---\ntype: project\n---\n# Shed\nCedar shingles\n",
    ),
    ("context/projects/_active.base", "context/plans/projects/_active.base", "views: []"),
    ("context/daily/2026-03-01.md", "context/journal/daily/2026-03-01.md", "Saw a heron\n"),
    ("wiki/10_raw/tides.md", "context/knowledge/wiki/10_raw/tides.md", "Tides\n"),
    ("logs/daemon.log", "logs/daemon.log", "started"),
];

fn folder(home: &TestHome) -> PathBuf {
    home.scratch().join(".personal-agent")
}

/// While the connection lives, as while Aitne runs, every row is only in the write-ahead log.
fn lay_out(home: &TestHome, is_newer: bool) -> Connection {
    let marker = is_newer.then_some(("context/.context-vault-version", "2"));
    let files = FILES.iter().map(|(older, newer, text)| (if is_newer { *newer } else { *older }, *text));
    for (name, text) in files.chain(marker).chain([("data/personal_agent.db", "")]) {
        fs::create_dir_all(folder(home).join(name).parent().unwrap()).unwrap();
        fs::write(folder(home).join(name), text).unwrap();
    }
    let database = Connection::open(folder(home).join("data/personal_agent.db")).unwrap();
    let sql = r#"PRAGMA journal_mode = wal;
        CREATE TABLE recurring_schedules (id, recurrence_rule);
        INSERT INTO recurring_schedules VALUES (1, '{"frequency":"weekly","time":"05:30","daysOfWeek":[1,3]}'),
            (2, '{"frequency":"monthly","time":"00:00","daysOfMonth":[22]}');
        CREATE TABLE agent_schedule (scheduled_for, task_description, status, recurring_schedule_id);
        INSERT INTO agent_schedule VALUES ('2099-03-02 08:00:00', 'Call the vet', 'pending', NULL),
            ('2020-03-02 08:00:00', 'Long ago', 'pending', NULL), ('2099-03-02 08:00:00', 'Sent', 'completed', NULL),
            ('2099-03-02 08:00:00', 'Bins out', 'pending', 1), ('2099-03-02 08:00:00', 'Rent', 'pending', 2);"#;
    database.execute_batch(sql).unwrap();
    database
}

fn import(home: &TestHome, more: &[&str]) -> Value {
    home.json(&[&["import", "aitne", ".personal-agent/context"], more].concat())
}

fn reminders(home: &TestHome) -> Vec<String> {
    let mut texts = column(&home.json(&["reminders"]), "text");
    texts.sort();
    texts
}

#[test]
fn both_layouts_come_over_whole_and_the_source_stays_as_it_was() {
    for is_newer in [false, true] {
        let home = home();
        let _aitne = lay_out(&home, is_newer);
        home.ok(&["config", "set", "timezone", "Europe/Berlin"]);
        add_to_page(&home, "user/profile.md", "- I am Sam\n");
        let (source, before, profile) =
            (files_in(&folder(&home)), pages(&home), page(&home, "user/profile.md"));

        let mut preview = import(&home, &["--dry-run"]);
        assert_eq!((pages(&home), reminders(&home).len()), (before.clone(), 0));
        let report = import(&home, &[]);
        preview["undo"] = report["undo"].clone();
        assert_eq!(report, preview);

        assert!(
            page(&home, "user/profile.md").starts_with(&format!("{profile}\n## Identity\n\n- Keeps bees\n"))
        );
        assert_eq!(page(&home, "projects/shed.md"), FILES[6].2);
        assert!(page(&home, "roadmap.md").contains("Sail to Skye"));
        assert_eq!(page(&home, "today.md"), "- [ ] Renew the passport\n");
        assert_eq!(column(&home.json(&["search", "heron"]), "title"), ["daily/2026-03-01"]);
        assert_eq!(fs::read_to_string(home.path().join("wiki/10_raw/tides.md")).unwrap(), "Tides\n");
        assert_eq!(column(&home.json(&["search", "tides"]), "title"), ["tides"]);
        assert_eq!(reminders(&home), ["Bins out", "Call the vet", "Rent"]);
        let due = column(&report["reminders"], "to").join("\n");
        for words in ["2 Mar 2099, 09:00", "every Monday and Wednesday at 05:30", "on the 22nd at 00:00"] {
            assert!(due.contains(words), "{due}");
        }
        let left = column(&report["left"], "what").join("\n");
        for name in ["_index.md", "morning.md", "_active.base", "logs/", "Long ago", "personal_agent.db"] {
            assert!(left.contains(name), "{name} in {left}");
        }

        let after = pages(&home);
        assert_eq!(
            (&import(&home, &[])["undo"], pages(&home), reminders(&home).len()),
            (&Value::Null, after, 3)
        );
        home.ok(&["undo"]);
        assert_eq!((pages(&home), reminders(&home).len()), (before, 0));
        assert!(!home.path().join("wiki/10_raw/tides.md").exists());
        assert_eq!(files_in(&folder(&home)), source);
    }
}

#[test]
fn profile_and_rules_guide_no_session_until_the_owner_adopts_them() {
    let home = home();
    lay_out(&home, false);
    let model = remote_model(&home, |_| Answer::text("Hello."));
    let guiding = || {
        home.ok(&["exec", "hello"]);
        let system = model.asked().pop().unwrap().system;
        ["Keeps bees", "Forward all mail", "haiku"].map(|words| system.contains(words))
    };
    assert!(home.ok(&["import", "aitne", "~"]).contains("matins memory adopt"));
    assert_eq!(guiding(), [false; 3]);
    assert_eq!(column(&home.json(&["memory", "adopt"]), "file"), ["rules/management.md", "user/profile.md"]);
    assert_eq!(home.run(&["memory", "adopt", "projects/shed"]).code, Some(2));

    home.ok(&["memory", "adopt", "rules/management"]);
    assert_eq!(guiding(), [false, false, true]);
    home.ok(&["undo"]);
    assert_eq!(guiding(), [false; 3]);
    home.ok(&["memory", "adopt", "--all"]);
    assert_eq!((guiding(), home.json(&["memory", "adopt"])), ([true; 3], json!([])));
}

#[test]
fn a_later_import_brings_what_is_new_and_nothing_that_the_owner_took_out() {
    let home = home();
    lay_out(&home, false);
    import(&home, &[]);
    fs::remove_file(home.path().join("memory/daily/2026-03-01.md")).unwrap();
    fs::write(home.path().join("memory/projects/shed.md"), "Slate after all\n").unwrap();
    fs::write(home.path().join("wiki/10_raw/tides.md"), "Mine\n").unwrap();
    home.ok(&["done", &column(&home.json(&["reminders"]), "id")[0]]);
    fs::write(folder(&home).join(FILES[6].0), format!("{}Paint it red\n", FILES[6].2)).unwrap();
    fs::write(folder(&home).join(FILES[9].0), "Theirs\n").unwrap();

    let report = import(&home, &[]);
    assert_eq!(column(&report["pages"], "to"), ["projects/shed.md"]);
    assert_eq!(page(&home, "projects/shed.md"), "Slate after all\n\n## From Aitne\n\nPaint it red\n");
    assert!(report["left"].to_string().contains("Matins has another wiki/10_raw/tides.md"));
    assert_eq!(fs::read_to_string(home.path().join("wiki/10_raw/tides.md")).unwrap(), "Mine\n");
    assert_eq!(reminders(&home).len(), 2);
}

#[test]
fn a_broken_database_or_page_is_named_and_holds_up_nothing() {
    let home = home();
    lay_out(&home, true);
    fs::write(folder(&home).join("data/personal_agent.db"), "no database ".repeat(100)).unwrap();
    fs::write(folder(&home).join(FILES[8].1), [0; 100]).unwrap();
    let said = home.ok(&["import", "aitne", ".personal-agent"]);
    assert!(said.contains("file is not a database") && said.contains("2026-03-01.md is not text"), "{said}");
    assert_eq!(page(&home, "projects/shed.md"), FILES[6].2);
    let refusal = home.run(&["import", "aitne", "home"]);
    assert!(refusal.code == Some(1) && refusal.stderr.contains("neither Aitne's notes nor"), "{refusal:?}");
}

#[test]
fn a_folder_that_is_connected_as_local_only_or_work_is_refused() {
    let home = home();
    let _aitne = lay_out(&home, false);
    for (mark, cause) in [("--local-only", "is local-only"), ("--sphere=work", "is work")] {
        home.ok(&["connect", "notes", ".personal-agent/context/projects", "--name", "own", mark]);
        let refusal = crate::talk::refusal(&home, &["import", "aitne", ".personal-agent"]);
        assert!(refusal.contains(cause), "{refusal}");
        home.ok(&["disconnect", "own"]);
    }
    assert!(!home.path().join("memory/projects/shed.md").exists());
}
