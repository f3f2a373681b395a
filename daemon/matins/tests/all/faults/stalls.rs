//! Whatever else is stuck, reminders go.

use std::sync::Arc;

use matins_dispatch::Dispatcher;
use matins_domain::VirtualClock;
use matins_testkit::model::Answer;
use matins_testkit::process::wait_for;
use serde_json::json;

use crate::fixtures::*;
use crate::sleep::{app_at, app_under, say_at, wake};
use crate::talk::*;

#[test]
fn a_routine_whose_tools_hang_holds_up_no_reminder() {
    let desk = busy_desk();
    let (webhook, site) = (desk.webhook(), Site::allowed(&desk, ""));
    let url = site.url("/slow");
    let prompt = format!("Read {url}");
    // Together they take longer than `wait_for` waits.
    let fetches = vec![("web_fetch".to_owned(), json!({ "url": url })); 5];
    let _model = connect_model(&desk, "openai", move |asked| match asked.user.contains("/slow") {
        true => Answer::Calls(fetches.clone()),
        false => Answer::text("NONE"),
    });
    let _daemon = desk.start();
    desk.ok(&["routine", "add", "tides", "in 1 second", &prompt, "--allow", "web_fetch"]);
    wait_for("the first fetch", || site.visits().pop());
    desk.ok(&["remind", "in 1 second", "Feed the cat"]);
    wait_for("the reminder", || webhook.messages().into_iter().find(|it| it.text.contains("Feed the cat")));
}

#[tokio::test]
async fn a_record_that_cannot_be_read_is_announced_and_holds_up_no_reminder() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    wake(&desk, &webhook, "2026-03-04T10:00:00Z").await;
    say_at(&desk, "2026-03-04T10:01:00Z", "/remind at 11:00 Call the bank").await;
    let app = app_at(&desk, "2026-03-04T11:00:00Z");
    app.records.keep_routine_state("expected meetings", &"rubbish").unwrap();
    let dispatcher = Arc::new(Dispatcher::new(app.into()));
    let has_both = move || {
        let sent: String = webhook.messages().into_iter().map(|message| message.text).collect();
        (sent.contains("Call the bank") && sent.contains("\"the schedule\" is not working")).then_some(())
    };
    tokio::spawn(dispatcher.serve());
    tokio::task::spawn_blocking(move || wait_for("the reminder and the problem", has_both)).await.unwrap();
}

/// Wakes at 10:00 on 4 March, and the clock is at `then` once the model has been asked about the overdue brief.
async fn sent_after_a_leap_in_the_brief(then: &'static str, words: &'static str) -> String {
    let desk = Desk::with_mail(&[letter(DANA, "Budget", "Could you call me?").at("2026-03-03T09:00:00Z")]);
    let webhook = desk.webhook();
    desk.put_calendar(
        "own",
        &[event("Visit", ":20260305T100000Z", ":20260305T110000Z", "LOCATION:Room 1\n")],
    );
    wake(&desk, &webhook, "2026-03-03T10:00:00Z").await;
    say_at(&desk, "2026-03-03T10:01:00Z", "/remind tomorrow at 1am Call the bank").await;
    desk.deliver(&letter(RAVI, "Keynote", "Could you give it?").at("2026-03-04T06:00:00Z"));
    let clock = Arc::new(VirtualClock::at("2026-03-04T10:00:00Z".parse().unwrap()));
    let leaping = clock.clone();
    let model = connect_model(&desk, "openai", move |_| {
        leaping.set(then.parse().unwrap());
        Answer::text("NONE")
    });
    tokio::spawn(Arc::new(Dispatcher::new(app_under(&desk, clock).into())).serve());
    let sent = move || webhook.messages().into_iter().find(|it| it.text.contains(words));
    let message = tokio::task::spawn_blocking(move || wait_for(words, sent)).await.unwrap();
    assert!(!model.asked().is_empty());
    message.text
}

#[tokio::test]
async fn a_clock_that_is_set_back_during_an_overdue_brief_is_not_waited_for() {
    let reminder = sent_after_a_leap_in_the_brief("2026-03-04T03:00:00Z", "Call the bank").await;
    assert_has(&reminder, &["due today 01:00"]);
}

#[tokio::test]
async fn a_lid_that_shuts_during_a_pass_counts_as_sleep() {
    let brief = sent_after_a_leap_in_the_brief("2026-03-05T10:05:00Z", "Thursday, 5 March").await;
    assert_has(&brief, &["Keynote", "At 10:00: Visit"]);
}
