use std::sync::Arc;
use std::time::Duration;

use matins_dispatch::Dispatcher;
use matins_testkit::browser::Browser;
use matins_testkit::model::{Answer, StandInModel};
use serde_json::{Value, json};

use crate::column;
use crate::fixtures::*;
use crate::sleep::app_at;

#[test]
fn reminders_and_routines_are_added_run_held_and_removed() {
    let model = StandInModel::start(|asked| match asked.tools.iter().any(|tool| tool == "tell") {
        true => Answer::call("tell", json!({ "text": "The week is clear." })),
        false => Answer::text(""),
    });
    let desk = Desk::with_mail(&[]);
    desk.set("timezone", &zone_at_noon());
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.visit("/schedule");
    browser.sees("No chat app is connected");
    browser.assert_sound();
    let brief = browser.text("#routine-morning");
    assert!(brief.contains("Every day at 07:30") && brief.contains("Tomorrow, 07:30"), "{brief}");
    assert!(browser.text("#routine-weekly").contains("Every Sunday at 20:00"));

    browser.fill("Remind me to", "Call <b>Dana</b>");
    browser.fill("When", "whenever");
    browser.press("Add reminder");
    assert!(browser.text("#new-reminder .error").contains("whenever"));
    assert_eq!(browser.evaluate("document.activeElement.name"), "when");
    browser.fill("When", "tomorrow at 5pm");
    browser.press("Add reminder");
    assert!(browser.text("#reminder-list").contains("Call <b>Dana</b>\nTomorrow, 17:00"));
    browser.press("More: Call");
    browser.press("Snooze by an hour");
    browser.sees("Tomorrow, 18:00");
    browser.press("End");
    browser.sees("No reminders are waiting");

    let webhook = desk.webhook();
    desk.ok(&["connect", "model", &model.url()]);
    browser.press("More: Morning brief");
    browser.press("Skip the next run");
    assert!(!browser.text("#routine-morning").contains("Tomorrow"));
    browser.press("Undo");
    assert!(browser.text("#routine-morning").contains("Tomorrow, 07:30"));

    browser.press("New routine");
    browser.fill("Name", "Wöchentlich");
    browser.fill("How often", "every other Friday at 5am");
    browser.fill("What to do", "Look </textarea> ahead.");
    browser.press("Draft a mail");
    browser.press("Add routine");
    browser.sees("Every other week on Friday at 05:00");
    browser.assert_sound();
    browser.press("Run now: Wöchentlich");
    assert!(browser.text("#said").contains("The week is clear."));
    assert!(webhook.messages().iter().any(|message| message.text.contains("The week is clear.")));
    assert!(browser.text("#history").contains("Sent a message"));
    assert_eq!(browser.evaluate("document.querySelector('textarea').value"), "Look </textarea> ahead.");
    browser.assert_sound();
    browser.fill("What to do", "Look further.");
    browser.press("Save routine");
    let stored = &desk.json(&["routines"])[0];
    assert_eq!((&stored["prompt"], &stored["tools"]), (&json!("Look further."), &json!(["mail_draft"])));

    browser.press("Pause: Wöchentlich");
    browser.sees("Paused until you resume");
    desk.ok(&["routine", "resume", "wöchentlich"]);
    browser.until("!document.querySelector('#state').innerText.includes('Paused')");
    browser.visit("/schedule");
    browser.press("Pause everything");
    browser.press("Until I resume");
    browser.sees("Everything is paused until you resume");
    browser.press("Resume everything");
    browser.press("More: Wöchentlich");
    browser.press("Remove");
    assert_eq!(desk.json(&["routines"]), json!([]));

    browser.press("Run now: Hourly check");
    browser.sees("It ran, and had nothing to say");
    assert!(browser.text("#history").contains("Ran when you asked"));
}

fn ask(desk: &Desk, time: &str, action: &str, arguments: Value) -> Value {
    app_at(desk, time).as_owner().perform_named(action, &arguments).unwrap()
}

/// Lets the dispatcher do all that is due at this time, and then describes the routine.
async fn after_pass(desk: &Desk, time: &str, routine: &str) -> Value {
    let dispatcher = Arc::new(Dispatcher::new(app_at(desk, time).into()));
    dispatcher.pass(true).await.unwrap();
    while Arc::strong_count(&dispatcher) > 1 {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    drop(dispatcher);
    ask(desk, time, "routine_history", json!({ "routine": routine }))
}

#[tokio::test]
async fn each_built_in_routine_runs_when_the_page_says_that_it_will() {
    let desk = Desk::with_mail(&[]);
    let _webhook = desk.webhook();
    desk.set("check.days", "tue");
    desk.set("monthly.time", "01:00");
    for (routine, early, due) in [
        ("morning", "2026-03-02T07:20", "2026-03-02T07:30:00"),
        ("evening", "2026-03-02T19:59", "2026-03-02T20:00:00"),
        ("check", "2026-03-03T07:10", "2026-03-03T07:30:01"),
        ("weekly", "2026-03-08T19:59", "2026-03-08T20:00:00"),
        ("monthly", "2026-04-01T00:59", "2026-04-01T01:00:00"),
    ] {
        let due = format!("{due}+00:00");
        let before = after_pass(&desk, &format!("{early}Z"), routine).await;
        assert_eq!((&before["next"], &before["runs"]), (&json!(due), &json!([])), "{routine}");
        let after = after_pass(&desk, &due, routine).await;
        assert_eq!(column(&after["runs"], "time"), [due.as_str()], "{routine}");
        assert!(after["next"].as_str().unwrap() > due.as_str(), "{routine}");
    }
}

#[tokio::test]
async fn a_paused_routine_is_left_out_and_not_made_up_for() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    let start = "2026-03-02T06:00Z";
    let own = json!({ "name": "plants", "when": "every day at 9am", "prompt": "Water them." });
    ask(&desk, start, "routine_set", own);
    ask(&desk, start, "routine_pause", json!({ "routine": "brief" }));
    ask(&desk, start, "routine_pause", json!({ "routine": "evening" }));
    ask(&desk, start, "routine_pause", json!({ "routine": "plants", "until": "2026-03-04" }));
    let plants = after_pass(&desk, start, "plants").await;
    assert_eq!(plants["next"], "2026-03-04T09:00:00+00:00");

    assert_eq!(after_pass(&desk, "2026-03-02T09:00Z", "morning").await["next"], json!(null));
    ask(&desk, "2026-03-02T10:00Z", "routine_resume", json!({ "routine": "morning" }));
    let brief = after_pass(&desk, "2026-03-02T10:01Z", "morning").await;
    assert_eq!((&brief["next"], &brief["runs"]), (&json!("2026-03-03T07:30:00+00:00"), &json!([])));
    assert_eq!(after_pass(&desk, "2026-03-02T20:00Z", "evening").await["runs"], json!([]));
    assert!(webhook.messages().is_empty(), "{:?}", webhook.messages());

    ask(&desk, "2026-03-02T21:00Z", "undo", json!({}));
    let plants = after_pass(&desk, "2026-03-04T09:00Z", "plants").await;
    let outcomes = column(&plants["runs"], "outcome");
    assert_eq!(outcomes, ["failed: no model is connected", "paused"]);
    assert!(webhook.messages().iter().all(|message| message.kind != "brief"), "the pause is back");
}

#[test]
fn only_what_repeats_is_paused_and_an_edit_keeps_its_rhythm() {
    let desk = Desk::with_mail(&[]);
    desk.ok(&["routine", "add", "once", "tomorrow", "Look."]);
    for (verb, name, cause) in [
        ("pause", "once", "only once"),
        ("pause", "nothing", "no routine"),
        ("resume", "check", "not paused"),
    ] {
        let refused = desk.run(&["routine", verb, name]);
        assert!(refused.code == Some(2) && refused.stderr.contains(cause), "{refused:?}");
    }
    assert!(desk.ok(&["routine", "pause", "check", "2", "weeks"]).contains("Paused until"));

    let set = |time, when| {
        ask(&desk, time, "routine_set", json!({ "name": "bins", "when": when, "prompt": "Look." }));
        ask(&desk, time, "routine_history", json!({ "routine": "bins" }))
    };
    let first = set("2026-03-02T06:00Z", "every 10 days at 9am");
    assert_eq!(set("2026-03-01T06:00Z", first["rhythm"].as_str().unwrap())["next"], first["next"]);
}
