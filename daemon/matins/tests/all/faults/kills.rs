//! Processes that end at the worst moment. `end_to_end` has the kill in mid-sync, and `reminders` that
//! in the middle of a message to the owner.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use matins_testkit::dovecot::{Dovecot, PASSWORD};
use matins_testkit::process::wait_for;
use matins_testkit::smtp::Smtp;
use rusqlite::Connection;
use serde_json::json;

use crate::fixtures::*;
use crate::talk::{Puppet, assert_has};
use crate::{column, home};

/// Passes everything on, but for the server's word that it has taken a mail. Gives its URL.
fn losing_the_receipt(smtp: &Smtp) -> String {
    let (listener, port) = (TcpListener::bind("127.0.0.1:0").unwrap(), smtp.port);
    let url = format!("smtp://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            std::thread::spawn(move || {
                let mut replies = BufReader::new(server).lines().map_while(Result::ok);
                replies.any(|line| write!(client, "{line}\r\n").is_err() || line.starts_with("354"))
            });
        }
    });
    url
}

#[test]
fn a_mail_that_was_on_its_way_at_a_kill_is_reported_and_never_sent_again() {
    let (desk, smtp) = (Desk::with_mail(&[]), Smtp::start());
    desk.ok(&["connect", "mail", "Maildir", "--name", "mail", "--smtp", &losing_the_receipt(&smtp)]);
    desk.set("timezone", &zone_at_noon());
    let letter = json!({ "to": ["dana@example.com"], "subject": "Friday", "body": "See you then." });
    let model = Puppet::connect(&desk, "openai");
    model.turn(&desk, "Write to Dana", json!([["mail_send", letter]]));
    let (id, webhook) = (column(&desk.json(&["approvals"]), "id").concat(), desk.webhook());

    let daemon = desk.start();
    let mut approving = desk.command(&["approve", &id]).stderr(Stdio::null()).spawn().unwrap();
    wait_for("the mail", || smtp.received().pop());
    drop(daemon);
    assert!(!approving.wait().unwrap().success());

    let _daemon = desk.start();
    let word =
        wait_for("word of it", || webhook.messages().into_iter().find(|it| it.text.contains("not known")));
    assert_has(&word.text, &["dana@example.com", "Friday"]);
    assert_has(&desk.run(&["approve", &id]).stderr, &["unknown outcome"]);
    assert_eq!(smtp.received().len(), 1);
}

#[test]
fn a_migration_that_is_killed_leaves_the_old_file_whole_and_is_done_again() {
    const ENTRIES: usize = 100_000;
    let home = home();
    home.ok(&["remind", "in 2 days", "Only to make the home"]);
    let file = |ending: &str| home.path().join(format!("matins.db{ending}"));
    ["", "-wal", "-shm"].iter().for_each(|ending| drop(std::fs::remove_file(file(ending))));
    let rows = format!(
        "PRAGMA journal_mode = wal; PRAGMA user_version = 1;
         WITH RECURSIVE count (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM count WHERE n < {ENTRIES})
         INSERT INTO audit SELECT unixepoch(), 'owner', 'remind', '{{}}', NULL FROM count;"
    );
    let schema = include_str!("../../../../../migrations/records/001_records.sql");
    Connection::open(file("")).unwrap().execute_batch(&(schema.to_owned() + &rows)).unwrap();
    let state = || -> (usize, usize, String) {
        let sql = "SELECT user_version, (SELECT count(*) FROM audit), integrity_check
                   FROM pragma_user_version, pragma_integrity_check";
        Connection::open(file("")).unwrap().query_row(sql, [], |row| row.try_into()).unwrap()
    };

    let daemon = home.spawn();
    // The audit log is copied to a new table, which soon spills into the write-ahead log.
    wait_for("the migration", || file("-wal").metadata().ok().filter(|log| log.len() > 500_000));
    drop(daemon);
    assert_eq!(state(), (1, ENTRIES, "ok".to_owned()));

    drop(home.start());
    let (version, entries, integrity) = state();
    assert!(version > 1 && entries == ENTRIES && integrity == "ok", "{:?}", state());
    home.ok(&["remind", "in 2 days", "It works"]);
}

#[test]
fn after_dovecot_is_restarted_under_idle_mail_is_pushed_again() {
    let (mut dovecot, home) = (Dovecot::start(), home());
    home.connect_with_secret(&["mail", &dovecot.url("sam"), "--name", "mail"], PASSWORD);
    let _daemon = home.start();
    let titles = || column(&home.json(&["search", "", "--kind", "mail"]), "title");
    let push = |dovecot: &Dovecot, subject: &str| {
        dovecot.append("sam", "INBOX", &letter(DANA, subject, "Hello.").raw());
        wait_for(subject, || titles().contains(&subject.to_owned()).then_some(()));
    };
    push(&dovecot, "Before");
    dovecot.stop();
    let is_failing = || !home.json(&["connections"])[0]["problem"].is_null();
    wait_for("the outage to show", || is_failing().then_some(()));
    dovecot.restart();
    // The first is found on reconnecting. Only a new IDLE can bring the second.
    push(&dovecot, "Meanwhile");
    push(&dovecot, "After");
    assert_eq!(titles().len(), 3);
    wait_for("the problem to clear", || (!is_failing()).then_some(()));
}
