//! Whatever else is stuck, reminders go.

use matins_testkit::model::Answer;
use matins_testkit::process::wait_for;
use serde_json::json;

use crate::fixtures::*;
use crate::sleep::{app_at, say_at, wake};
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
    let dispatcher = std::sync::Arc::new(matins_dispatch::Dispatcher::new(app.into()));
    let has_both = move || {
        let sent: String = webhook.messages().into_iter().map(|message| message.text).collect();
        (sent.contains("Call the bank") && sent.contains("\"the schedule\" is not working")).then_some(())
    };
    tokio::spawn(dispatcher.serve());
    tokio::task::spawn_blocking(move || wait_for("the reminder and the problem", has_both)).await.unwrap();
}
