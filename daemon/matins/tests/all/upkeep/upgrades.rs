//! Older databases, older daemons, and a program that is installed over a running one.

use matins_testkit::process::wait_for;

use super::*;

/// `matins.db` as the first so many migrations leave it, with a reminder.
fn put_old_records(home: &TestHome, migrations: usize, more: &str) {
    ["", "-wal", "-shm"]
        .iter()
        .for_each(|end| drop(fs::remove_file(home.path().join(format!("matins.db{end}")))));
    let scripts = files_in(&matins_testkit::workspace().join("migrations/records"));
    let schema: Vec<u8> = scripts.into_values().take(migrations).flatten().collect();
    let rows = "INSERT INTO reminders (id, text, time, repeat, last_date) VALUES (1, 'Tea', 4000000000, 'null', 'null')";
    let schema = String::from_utf8(schema).unwrap();
    sql(home, "matins.db", &format!("{schema}; {rows}; PRAGMA user_version = {migrations}; {more}"));
}

fn edit_published(home: &TestHome, edit: impl FnOnce(&mut Value)) {
    let file = home.path().join("daemon.json");
    let mut published = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    edit(&mut published);
    put(&file, published.to_string());
}

fn starts(home: &TestHome) -> usize {
    home.ok(&["logs"]).matches("listens on port").count()
}

#[test]
fn each_migration_follows_a_backup_and_three_are_kept() {
    let home = home();
    home.ok(&["status"]);
    assert!(kept(&home, "").is_empty(), "a new home has nothing to save");
    for migrations in 1..=5 {
        put_old_records(&home, migrations, "");
        assert_eq!(reminders(&home), ["Tea"]);
    }
    // The last byte of the header's `user_version`.
    let mut saved: Vec<_> = kept(&home, "").iter().map(|file| unzipped(file)["matins.db"][63]).collect();
    saved.sort();
    assert_eq!(saved, [3, 4, 5]);
    let other = crate::home();
    other.ok(&["restore", kept(&home, "")[0].to_str().unwrap()]);
    assert_eq!(reminders(&other), ["Tea"]);
}

#[test]
fn a_migration_that_fails_or_has_no_backup_changes_nothing() {
    let home = home();
    home.ok(&["status"]);
    put_old_records(&home, 7, "CREATE TABLE rests (taken)");
    let before = fs::read(home.path().join("matins.db")).unwrap();
    put(&home.path().join("backups"), "in the way");
    assert_has(&refusal(&home, &["start"]), &["nothing was upgraded"]);
    assert!(fs::read(home.path().join("matins.db")).unwrap() == before);

    fs::remove_file(home.path().join("backups")).unwrap();
    (0..2).for_each(|_| assert_has(&refusal(&home, &["start"]), &["cannot migrate matins.db"]));
    assert_eq!(kept(&home, "").len(), 1);
    sql(&home, "matins.db", "DROP TABLE rests");
    assert_eq!(reminders(&home), ["Tea"], "the migration before the one that failed was taken back");
}

#[test]
fn a_command_replaces_an_older_daemon_and_refuses_a_newer_one() {
    let desk = lived_in();
    let (daemon, _stopping) = (desk.start(), Stopping(&desk));
    edit_published(&desk, |published| published["edition"]["migrations"][0] = json!(900));
    assert_has(&refusal(&desk, &["mute", "ads@example.com"]), &["newer Matins"]);
    assert_eq!(starts(&desk), 1);

    edit_published(&desk, |published| published["edition"]["migrations"][0] = json!(1));
    let mut together: Vec<_> =
        ["a@example.com", "b@example.com"].map(|who| desk.command(&["mute", who])).into();
    std::thread::scope(|scope| {
        for command in &mut together {
            scope.spawn(|| assert!(command.output().unwrap().status.success()));
        }
    });
    assert_eq!((desk.json(&["status"])["pid"].take(), starts(&desk)), (json!(daemon.id()), 2));
    assert_eq!(column(&desk.json(&["senders"]), "address").len(), 2);
}

#[test]
fn a_daemon_comes_back_when_the_command_that_took_its_home_is_gone() {
    let home = home();
    let daemon = home.start();
    put(&home.path().join("handover.lock"), env!("CARGO_BIN_EXE_matins"));
    let command = fs::File::open(home.path().join("handover.lock")).unwrap();
    command.lock().unwrap();
    home.ok(&["stop"]);
    assert_eq!(home.json(&["status"])["running"], false);
    drop(command);
    wait_for("the daemon", || (home.json(&["status"])["pid"] == daemon.id()).then_some(()));
}

#[test]
fn an_installed_program_takes_over_unasked_and_a_broken_one_does_not() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (program, next) = (folder.path().join("matins"), folder.path().join("next"));
    // By another process, since a file cannot be run while a fork of this one holds it open for writing.
    let install = |from: &str| {
        assert!(std::process::Command::new("cp").arg(from).arg(&next).status().unwrap().success());
        fs::rename(&next, &program).unwrap();
    };
    install(env!("CARGO_BIN_EXE_matins"));
    let home = TestHome::new(&program);
    let daemon = home.start();
    let logged = |words: &str, times: usize| {
        let entries = fs::read_dir(home.path().join("logs")).unwrap();
        let log: String = entries.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
        (log.matches(words).count() == times).then_some(())
    };
    install("/bin/false");
    wait_for("the refusal", || logged("did not take over", 1));
    install(env!("CARGO_BIN_EXE_matins"));
    wait_for("the new program", || logged("listens on port", 2));
    assert_eq!(home.json(&["status"])["pid"], daemon.id());
    assert_eq!(fs::read_link(format!("/proc/{}/exe", daemon.id())).unwrap(), program);
}
