//! Databases that are newer, damaged or locked, and two daemons on one home.

use matins_testkit::process::{free_port, wait_for};

use super::*;

const COMMANDS: [&[&str]; 10] = [
    &["search", "lease"],
    &["brief"],
    &["status"],
    &["remind", "in 2 hours", "Tea"],
    &["config", "set", "brief.time", "08:00"],
    &["sync"],
    &["start"],
    &["start", "--foreground"],
    &["backup"],
    &["reset"],
];

fn assert_refused_untouched(home: &TestHome, parts: &[&str]) {
    let before = files_in(&home.path());
    for command in COMMANDS {
        assert_has(&refusal(home, command), parts);
        assert!(files_in(&home.path()) == before, "{command:?}");
    }
}

/// Takes its log in first, so that the file is all there is.
fn damage(home: &TestHome, database: &str, damage: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    sql(home, database, "PRAGMA wal_checkpoint(truncate)");
    let mut bytes = fs::read(home.path().join(database)).unwrap();
    damage(&mut bytes);
    put(&home.path().join(database), &bytes);
    bytes
}

#[test]
fn a_newer_database_is_refused_untouched() {
    for database in ["matins.db", "index.db"] {
        let desk = lived_in();
        let file = back_up(&desk);
        sql(&desk, database, "PRAGMA user_version = 900");
        assert_refused_untouched(&desk, &[database, "newer Matins"]);
        let before = files_in(&desk.path());
        assert_has(&desk.run(&["doctor", "--fix"]).stdout, &["✗ store", "newer Matins"]);
        assert!(files_in(&desk.path()) == before);

        let replaced = desk.json(&["restore", &file])["replaced"].take();
        assert!(files_in(text(&replaced).as_ref())[database] == before[database]);
        assert_lived_in(&desk);
    }
}

#[test]
fn records_that_are_rubbish_are_refused_until_the_owner_chooses() {
    let desk = lived_in();
    let file = back_up(&desk);
    let rubbish = damage(&desk, "matins.db", |bytes| bytes[..200].fill(b'x'));
    assert_refused_untouched(&desk, &["matins.db is damaged", "doctor --fix"]);
    assert_has(&refusal(&desk, &["status"]), &[&format!("matins restore {file}")]);

    assert_has(&desk.ok(&["doctor", "--fix"]), &["rows may be missing", "reminders", "read your profile"]);
    assert!(fs::read(kept(&desk, "damaged")[0].join("matins.db")).unwrap() == rubbish);
    assert_eq!(reminders(&desk), [""; 0]);
    desk.ok(&["restore", &file]);
    assert_lived_in(&desk);
}

#[test]
fn a_damaged_page_costs_only_its_own_rows() {
    let desk = lived_in();
    let rows = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60)
                INSERT INTO routine_state SELECT 'row ' || i, 'value ' || i || '.' || hex(zeroblob(200)) FROM n";
    sql(&desk, "matins.db", rows);
    let damaged = damage(&desk, "matins.db", |bytes| {
        let page = bytes.windows(9).position(|window| window == b"value 30.").unwrap() / 4096 * 4096;
        bytes[page..page + 4096].fill(0xff);
    });
    assert_has(&refusal(&desk, &["start"]), &["matins.db is damaged"]);
    assert_has(&refusal(&desk, &["backup"]), &["matins.db is damaged"]);

    assert_has(&desk.ok(&["doctor", "--fix"]), &["missing from: routine_state\n"]);
    assert!(fs::read(kept(&desk, "damaged")[0].join("matins.db")).unwrap() == damaged);
    let records = Connection::open(desk.path().join("matins.db")).unwrap();
    let count = "SELECT count(*) FROM routine_state WHERE name LIKE 'row %'";
    let saved: u32 = records.query_row(count, [], |row| row.get(0)).unwrap();
    assert!((50..60).contains(&saved), "{saved}");
    assert_lived_in(&desk);
}

#[test]
fn a_damaged_index_is_kept_aside_and_rebuilt() {
    let desk = lived_in();
    let cut = damage(&desk, "index.db", |bytes| bytes.truncate(10_000));
    let _daemon = desk.start();
    wait_for("the mail", || desk.json(&["search", "lease"]).get(0).cloned());
    assert!(fs::read(kept(&desk, "damaged")[0].join("index.db")).unwrap() == cut);
    assert_lived_in(&desk);
    assert_has(&desk.ok(&["doctor"]), &["a damaged database is kept in"]);
}

#[test]
fn a_locked_database_is_waited_for_and_never_taken_for_damaged() {
    let desk = lived_in();
    let other_program = Connection::open(desk.path().join("index.db")).unwrap();
    other_program.execute_batch("PRAGMA locking_mode = exclusive; BEGIN EXCLUSIVE").unwrap();
    let mut doctor = desk.command(&["doctor", "--fix"]);
    let doctor = std::thread::spawn(move || doctor.output().unwrap().stdout);
    let refused = desk.run(&["sync"]);
    assert!(
        refused.code == Some(75) && refused.stderr.contains("index.db: database is locked"),
        "{refused:?}"
    );
    assert_has(&String::from_utf8(doctor.join().unwrap()).unwrap(), &["locked", "close the program"]);
    drop(other_program);
    assert!(kept(&desk, "").is_empty());
    assert_lived_in(&desk);
}

#[test]
fn of_daemons_started_together_one_runs_even_once_the_lock_file_is_gone() {
    let home = home();
    let start = || {
        let mut command = home.command(&["start", "--foreground"]);
        command
            .env("MATINS_PORT", free_port().to_string())
            .stderr(std::process::Stdio::piped())
            .spawn()
            .unwrap()
    };
    let _stopping = Stopping(&home);
    let mut daemons: Vec<_> = (0..4).map(|_| start()).collect();
    wait_for("three to give up", || {
        (daemons.iter_mut().filter_map(|daemon| daemon.try_wait().unwrap()).count() >= 3).then_some(())
    });
    let running = home.json(&["status"])["pid"].take();
    fs::remove_file(home.path().join("executor.lock")).unwrap();
    daemons.push(start());
    daemons.sort_by_key(|daemon| running == daemon.id());
    let mut winner = daemons.pop().unwrap();
    for daemon in daemons {
        let said = String::from_utf8(daemon.wait_with_output().unwrap().stderr).unwrap();
        assert_has(&said, &[&format!("running already, as process {running}")]);
    }
    home.ok(&["stop"]);
    assert!(winner.wait().unwrap().success());
}
