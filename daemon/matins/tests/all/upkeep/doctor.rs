use matins_testkit::loopback::{End, Loopback, streamed_response};

use super::*;

#[test]
fn a_wrong_clock_and_a_stale_service_are_named_with_their_fixes() {
    let desk = lived_in();
    let all = desk.ok(&["doctor"]);
    assert_has(
        &all,
        &["✓ home", "✓ store", "✓ disk", "✓ secrets", "✓ mail", "✓ clock", "matins service install"],
    );
    let unit = PathBuf::from(text(&desk.json(&["service", "install"])["file"]));
    assert_has(&desk.ok(&["doctor"]), &["✓ service"]);
    put(&unit, fs::read_to_string(&unit).unwrap().replace(env!("CARGO_BIN_EXE_matins"), "/gone/matins"));
    sql(&desk, "matins.db", "UPDATE audit SET at = at + 86400");
    assert_has(&desk.ok(&["doctor"]), &["starts another program", "behind what Matins last recorded"]);

    let feed = Loopback::start(|_| {
        let mut response = streamed_response("text/calendar", vec![calendar(&[])], End::Clean);
        let then = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(2);
        let date = then.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string();
        response.headers_mut().insert("date", date.parse().unwrap());
        Some(response)
    });
    desk.ok(&["connect", "calendar", &format!("{}/a.ics", feed.url()), "--name", "feed"]);
    drop(fs::remove_dir_all(desk.scratch().join("Maildir")));
    let doctor = desk.run(&["--json", "doctor"]);
    let findings: Vec<Value> = serde_json::from_str(&doctor.stdout).unwrap();
    let failed: Vec<_> = findings.iter().filter(|finding| finding["status"] == "failed").collect();
    assert_eq!(failed.iter().map(|finding| text(&finding["name"])).collect::<Vec<_>>(), ["mail", "clock"]);
    assert!(doctor.code == Some(1) && failed.iter().all(|finding| finding["fix"].is_string()));
    assert_has(text(&failed[1]["text"]), &["120 minutes ahead"]);
}

#[test]
fn a_bug_report_says_what_fails_and_nothing_of_the_owners() {
    let desk = Desk::with_mail(&[letter("Plant <plant@planted.example>", "Planted subject", "Planted body")]);
    let webhook = matins_testkit::webhook::WebhookReceiver::start();
    desk.ok(&["connect", "webhook", &format!("{}/planted-secret", webhook.url()), "--name", "planted-hook"]);
    fs::create_dir(desk.scratch().join("planted vault")).unwrap();
    desk.ok(&["connect", "notes", "planted vault", "--name", "planted-notes"]);
    fs::remove_dir(desk.scratch().join("planted vault")).unwrap();
    desk.ok(&["remind", "in 3 days", "Planted reminder"]);
    desk.set("character", "Planted character");
    desk.set("timezone", "Pacific/Nauru");
    put(&desk.path().join("skills/planted-skill/SKILL.md"), "Planted, and with no description.");
    let config = fs::read_to_string(desk.path().join("config.toml")).unwrap();
    put(
        &desk.path().join("config.toml"),
        config + "\n[planted]\nkey = 1\n[connections.planted]\nkind = 'planted'\n",
    );
    let log = "2027-01-04T07:30:00.1Z  WARN planted-notes: Planted failure\n\
               2027-01-04T07:30:01.1Z ERROR panicked at /home/planted/code/store/src/lib.rs:12:5:\nPlanted words\n";
    put(&desk.path().join("logs/2027-01-04.log"), log);
    desk.run(&["sync"]);

    let doctor = desk.run(&["doctor", "--report", "report.json"]);
    assert_has(&doctor.stdout, &["planted-notes", "planted vault", "planted-skill"]);
    let report = fs::read_to_string(desk.scratch().join("report.json")).unwrap();
    let folder = desk.scratch().to_str().unwrap().to_lowercase();
    assert_lacks(&report.to_lowercase(), &["plant", "example", "nauru", "127.0.0.1", &folder]);
    let report: Value = serde_json::from_str(&report).unwrap();
    assert!(
        report["checks"].as_array().unwrap().iter().any(|it| it["of"] == "notes" && it["status"] == "failed")
    );
    assert_eq!(report["log"], json!({ "WARN": 1, "panic at store/src/lib.rs:12": 1 }));
    assert_eq!(report["databases"]["matins.db"]["rows"]["reminders"], 1);
    assert_has(&report["settings_changed"].to_string(), &["character", "timezone"]);
}
