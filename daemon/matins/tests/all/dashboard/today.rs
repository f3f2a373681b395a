use std::fs;

use jiff::{SignedDuration, Timestamp};
use matins_testkit::browser::Browser;
use serde_json::json;

use crate::fixtures::*;
use crate::{column, home};

#[test]
fn the_link_signs_a_browser_in_and_today_follows_the_home_by_itself() {
    let home = home();
    let _daemon = home.start();
    let mut stranger = Browser::start();
    stranger.visit(&format!("http://127.0.0.1:{}/", home.port));
    stranger.sees("matins open");
    stranger.assert_sound();

    let mut browser = Browser::signed_in(&home);
    browser.visit("/");
    assert_eq!(browser.text("h1"), home.json(&["brief"])["date"]);
    browser.sees("Set up Matins");
    browser.assert_sound();

    let notes = home.scratch().join("notes");
    fs::create_dir(&notes).unwrap();
    home.ok(&["connect", "notes", notes.to_str().unwrap()]);
    browser.sees("Nobody is waiting for you");
    fs::write(home.path().join("memory/today.md"), "- [ ] Water the fig\n").unwrap();
    browser.sees("Water the fig");

    fs::remove_dir(&notes).unwrap();
    assert_ne!(home.run(&["sync"]).code, Some(0));
    browser.sees("\"notes\" is out of date");
    assert!(!browser.text("main").contains("Nobody is waiting"), "a stale source cannot vouch for that");
    browser.assert_sound();
}

#[test]
fn a_hostile_mail_stays_text() {
    let subject = r#"</title>"><img src=x onerror=alert(1)><script>f()</script>"#;
    let question = "Could you read <b>this</b> for me?";
    let body = format!("{question}\n\njavascript://x/%0af() https://example.org/a");
    let desk = Desk::with_mail(&[letter(DANA, subject, &body)]);
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    let injected = "document.querySelectorAll('body script, b, [onerror], [href^=javascript]').length";
    browser.sees(subject);
    assert_eq!(browser.evaluate(injected), 0);

    browser.press("Reply to Dana");
    assert_eq!(browser.text("h1"), subject);
    assert_eq!(browser.evaluate("document.title"), format!("{subject} · Matins"));
    browser.sees(question);
    assert_eq!(browser.evaluate(injected), 0);

    browser.visit("/items/%3Cb%3Eno");
    browser.sees("Nothing has the id \"<b>no\".");
    browser.assert_sound();
}

#[test]
fn a_loop_is_closed_brought_back_snoozed_and_muted() {
    let desk = Desk::with_mail(&[letter(DANA, "Lease", "Could you sign the lease?")]);
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.assert_sound();
    for (buttons, receipt) in [
        (&["Done: Reply"][..], "Done: Reply to Dana"),
        (&["More: Reply", "Snooze for a week"], "Snoozed until"),
        (&["More: Reply", "Mute this sender"], "Muted dana@example.com"),
    ] {
        buttons.iter().for_each(|button| browser.press(button));
        assert!(browser.text("#receipts").starts_with(receipt), "{}", browser.text("#receipts"));
        assert!(!browser.text("main").contains("Lease"));
        assert!(desk.loops().is_empty());
        browser.press("Undo");
        assert_eq!(desk.loops(), ["reply: Lease"]);
    }
}

#[test]
fn forms_work_without_the_script() {
    let desk = Desk::with_mail(&[letter(DANA, "Lease", "Could you sign the lease?")]);
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.call("Emulation.setScriptExecutionDisabled", json!({ "value": true }));
    browser.visit("/");
    browser.press("Done: Reply");
    browser.sees("Done: Reply to Dana");
    assert_eq!(browser.evaluate("location.search"), "?said=1", "the browser itself followed the redirect");
    assert!(desk.loops().is_empty());
}

#[test]
fn the_timeline_marks_clashes_and_an_event_opens_at_its_next_occurrence() {
    let desk = Desk::with_mail(&[]);
    desk.set("timezone", &zone_at_noon());
    let at = |hours| {
        (Timestamp::now() + SignedDuration::from_hours(hours)).strftime(":%Y%m%dT%H0000Z").to_string()
    };
    let daily = "RRULE:FREQ=DAILY\nCONFERENCE;VALUE=URI:https://meet.example.com/a\n";
    let on_call = event("On call", ";VALUE=DATE:20200101", ";VALUE=DATE:20200102", daily);
    let timed = [("Review", 2, 4), ("Dentist", 3, 4), ("Walk", 4, 5)]
        .map(|(title, from, to)| event(title, &at(from), &at(to), ""));
    desk.put_calendar("work", &[&timed[..], &[on_call]].concat());
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    let clashing = "[...document.querySelectorAll('.events li:has(.alarm) .line')].map(it => it.innerText)";
    assert_eq!(browser.evaluate(clashing), json!(["Review", "Dentist"]));
    assert_eq!(browser.evaluate("document.querySelector('.join').href"), "https://meet.example.com/a");
    browser.assert_sound();
    let today = browser.text("h1");

    browser.press("All day");
    assert_eq!(browser.text("h1"), "On call");
    assert!(browser.text("dd").starts_with(&today) && !browser.text("dd").contains("2020"));
}

#[test]
fn the_demo_has_every_kind_of_loop_and_none_from_its_noise() {
    let brief = home().json(&["demo"]);
    let mut kinds = column(&brief["loops"], "kind");
    kinds.sort();
    assert_eq!(kinds, ["conflict", "invite", "overlap", "reply", "reply", "task", "waiting"]);
    assert_eq!(brief["loops"][0]["title"], "Launch budget");
    assert_eq!(column(&brief["events"], "title").len(), 5);
    assert_eq!(brief["problems"], json!([]));
}
