//! Input past the limits of `docs/limits.md` is refused by name, by a process that has too little
//! memory to take it in.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use matins_testkit::home::TestHome;

use crate::fixtures::*;
use crate::talk::{Puppet, assert_has};
use crate::{column, home};

const MEMORY_MIB: u32 = 200;
const HUGE: u64 = 4 << 30;

/// It takes no room on the disk.
fn huge(path: &Path, start: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, start).unwrap();
    File::options().write(true).open(path).unwrap().set_len(HUGE).unwrap();
}

/// All that it prints, with a standard input that never ends.
#[track_caller]
fn said(home: &TestHome, arguments: &[&str]) -> String {
    let mut command = super::capped(&home.command(arguments), MEMORY_MIB);
    let output = command.stdin(File::open("/dev/zero").unwrap()).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(matches!(output.status.code(), Some(0..=2)), "{arguments:?} crashed: {text}");
    text
}

#[test]
fn files_and_input_that_are_too_large_are_refused() {
    let desk = Desk::with_mail(&[]);
    huge(&desk.scratch().join("huge.ics"), "BEGIN:VCALENDAR\n");
    huge(&desk.scratch().join("huge.txt"), "");
    huge(&desk.path().join("skills/big/SKILL.md"), "---\nname: big\n");
    huge(&desk.path().join("memory/projects/big.md"), "# Big\n");
    huge(&desk.scratch().join("vault/.obsidian/app.json"), "{");
    fs::write(desk.scratch().join("vault/Plan.md"), "A plan").unwrap();
    desk.ok(&["connect", "notes", "vault", "--name", "vault"]);
    desk.ok(&["wiki", "new", "reading"]);
    let long = "word ".repeat(20_000);
    for (arguments, refusal) in [
        (&["connect", "calendar", "huge.ics"][..], "larger than the limit of 32 MiB"),
        (&["import", "kindle", "huge.txt"], "larger than 64 MiB"),
        (&["wiki", "ingest", "huge.txt"], "larger than 20 MB"),
        (
            &["replay", "--from", "2026-03-01", "--to", "2026-03-02", "--script", "huge.txt"],
            "larger than 2 MiB",
        ),
        (&["replay", "--from", "2020-03-01", "--to", "2026-03-02"], "within 366 days"),
        (&["note", "new", "Idea", "Text"], "app.json: it is larger than 2 MiB"),
        (&["skills"], "larger than 64 kB"),
        (&["memory", "forget", "big"], "larger than 4 MiB"),
        (&["connect", "telegram", "--api-url", "http://127.0.0.1:1", "--secret-stdin"], "at most 16 KiB"),
        (&["mail", "send", "--to", "dana@example.com", "--subject", "Zeros"], "at most 1 MiB"),
        (&["note", "daily", "-"], "at most 1 MiB"),
        (&["exec", "Sum this up"], "100000 bytes"),
        (&["exec", &format!("/search {long}")], "at most 20000 bytes"),
        (&["remind", "tomorrow", &long], "at most 2000 characters"),
        (&["remind", &long, "Call"], "200 characters"),
    ] {
        assert_has(&said(&desk, arguments), &[refusal]);
    }
    huge(&desk.path().join("config.toml"), "");
    assert_has(&said(&desk, &["config", "set", "language", "de"]), &["larger than 1 MiB"]);
}

#[test]
fn a_prompt_that_is_too_large_gives_way_to_the_built_in_one() {
    let home = home();
    let (model, own) = (Puppet::connect(&home, "openai"), home.path().join("agent-assets/persona.md"));
    let system = || {
        let exec = super::capped(&home.command(&["exec", "--new", "Hello"]), MEMORY_MIB).output().unwrap();
        assert!(exec.status.success(), "{exec:?}");
        model.last_chat().system
    };
    let built_in = system();
    huge(&own, "You are a lighthouse keeper.");
    assert_eq!(system(), built_in);
    fs::write(&own, "You are a lighthouse keeper.").unwrap();
    assert_has(&system(), &["lighthouse keeper"]);
}

#[test]
fn a_sync_sets_aside_what_is_too_large_deep_or_dense_and_takes_the_rest() {
    let desk = Desk::with_mail(&[]);
    desk.put_note("Small.md", "Sound");
    desk.put_calendar("own", &[]);
    desk.put_calendar("deep", &[]);
    let file = |name: &str| desk.scratch().join(name);
    desk.deliver(&letter(DANA, "Sound", "Hello."));
    huge(&file("Maildir/cur/huge:2,"), "From: dana@example.com\n\n");
    fs::write(
        file("Maildir/cur/deep:2,"),
        "From: a@example.com\nContent-Type: message/rfc822\n\n".repeat(50_000),
    )
    .unwrap();
    fs::write(file("Maildir/cur/lines:2,"), "From: a@example.com\n".repeat(700_000)).unwrap();
    huge(&file("vault/Huge.md"), "# Huge\n");
    let hour = |title, more| event(title, ":20260304T090000Z", ":20260304T100000Z", more);
    fs::write(file("own.ics"), calendar(&[hour("Sound", ""), hour("Dense", "RRULE:FREQ=SECONDLY\n")]))
        .unwrap();
    fs::write(file("deep.ics"), calendar(&["BEGIN:X\n".repeat(1_000_000)])).unwrap();

    let refusals = [
        "larger than 40 MiB",
        "more than 30 deep",
        "more than 600000 lines",
        "larger than 2 MiB",
        "Dense",
        "nested",
    ];
    assert_has(&said(&desk, &["sync"]), &refusals);
    let mut kinds = column(&desk.json(&["search", "sound"]), "kind");
    kinds.sort();
    assert_eq!(kinds, ["event", "mail", "note"]);
}

#[test]
fn the_server_refuses_a_request_that_is_too_large_or_deep_and_goes_on() {
    let home = home();
    let token = home.ok(&["token"]);
    let mut start = super::capped(&home.command(&["start", "--foreground", "--no-open"]), MEMORY_MIB);
    let _daemon =
        matins_testkit::process::Server::start(start.stdout(std::process::Stdio::null()), home.port);
    let post = |path: &str, length: u64, byte: u8| {
        let mut stream = TcpStream::connect(("127.0.0.1", home.port)).unwrap();
        let head = format!(
            "POST {path} HTTP/1.1\r\nHost: 127.0.0.1:{}\r\nAuthorization: Bearer {}\r\nConnection: close\r\n\
             Content-Type: application/json\r\nContent-Length: {length}\r\n\r\n",
            home.port,
            token.trim()
        );
        stream.write_all(head.as_bytes()).unwrap();
        let mut sending = stream.try_clone().unwrap();
        let sent =
            std::thread::spawn(move || std::io::copy(&mut std::io::repeat(byte).take(length), &mut sending));
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        (String::from_utf8_lossy(&status).into_owned(), sent.join().unwrap().is_ok())
    };
    assert_eq!(post("/api/actions/remind", HUGE, b' '), ("HTTP/1.1 413".to_owned(), false));
    assert_eq!(post("/api/actions/remind", 1_000_000, b'['), ("HTTP/1.1 400".to_owned(), true));
    assert_eq!(home.json(&["status"])["running"], true);
}
