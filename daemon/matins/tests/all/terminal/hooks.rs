//! Commands and URLs that are told of events.

use std::fs;

use matins_testkit::process::wait_for;
use matins_testkit::webhook::WebhookReceiver;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::talk::*;

/// It appends each event to a file of that name, unless a file `NAME.fail` is there.
fn connect_script(desk: &Desk, name: &str, options: &[&str]) -> impl Fn() -> Vec<Value> + use<> {
    let file = desk.scratch().join(name);
    let command = format!(
        "sh -c '[ -e \"$0.fail\" ] && echo broken >&2 && exit 3; cat >> \"$0\"' '{}'",
        file.display()
    );
    desk.ok(&[&["connect", "hook", &command, "--name", name], options].concat());
    move || fs::read_to_string(&file).unwrap_or_default().lines().flat_map(serde_json::from_str).collect()
}

#[test]
fn a_new_loop_is_told_once_and_its_text_is_never_run() {
    let desk = busy_desk();
    let (events, at_work) =
        (connect_script(&desk, "all", &[]), connect_script(&desk, "work", &["--carries", "work"]));
    let subject = "$(touch spliced) `touch spliced` '; touch spliced";
    desk.deliver(&letter(DANA, subject, "Could you sign the lease today?"));
    desk.ok(&["sync"]);
    desk.ok(&["sync"]);
    let [event] = &events()[..] else { panic!("{:?}", events()) };
    assert_eq!([&event["event"], &event["kind"], &event["title"]], ["loop_opened", "reply", subject]);
    assert!(crate::column(&desk.json(&["loops"]), "id").iter().any(|id| event["loop"] == *id));
    assert!(!desk.scratch().join("spliced").exists() && at_work().is_empty());
}

#[test]
fn local_only_text_and_keys_are_kept_from_a_hook() {
    let desk = busy_desk();
    let (events, _channel) = (connect_script(&desk, "all", &[]), desk.webhook());
    desk.deliver(&letter(
        DANA,
        "Renew sk-ant-api03-Zx81kQm2Vb7Lp0Rt5Yw3Hn6Jc9Fd4Gs",
        "Could you do that today?",
    ));
    desk.ok(&["sync"]);
    assert_has(&json!(events()).to_string(), &["Renew [masked]"]);
    desk.set("connections.mail.local_only", "true");
    desk.deliver(&letter(RAVI, "Diagnosis", "Could you call me today?"));
    desk.ok(&["run", "morning"]);
    let later = events().split_off(1);
    assert_eq!(crate::column(&json!(later), "event"), ["message_sent", "loop_opened"]);
    assert!(later.iter().all(|event| event["private"] == true));
    assert_lacks(&json!(events()).to_string(), &["Zx81kQm2", "Diagnosis", "Ravi"]);
}

#[test]
fn a_url_gets_the_events_that_it_is_for_in_the_body() {
    let desk = busy_desk();
    let (receiver, _channel, _model) =
        (WebhookReceiver::start(), desk.webhook(), Puppet::connect(&desk, "openai"));
    receiver.fail_with(Some(204));
    let url = format!("{}/s3cret", receiver.url());
    desk.connect_with_secret(&["hook", &url, "--on", "Message sent, session_ended"], "bearer");
    assert_lacks(&fs::read_to_string(desk.path().join("config.toml")).unwrap(), &["s3cret"]);
    let _daemon = desk.start();
    say(&desk, "Hello");
    desk.ok(&["remind", "in 1 second", "Tea"]);
    let got = |field: &str, value: &str| {
        let bodies =
            || receiver.requests().into_iter().map(|it| serde_json::from_str::<Value>(&it.body).unwrap());
        wait_for(value, || bodies().find(|event| event[field] == value))
    };
    assert_eq!(got("process", "chat")["event"], "session_ended");
    assert_has(&got("kind", "reminder").to_string(), &["message_sent", "Tea", "\"channel\":\"webhook\""]);
    assert!(receiver.requests().iter().all(|request| request.uri == "/s3cret"));
}

#[test]
fn a_failing_hook_is_a_problem_and_loses_no_event() {
    let desk = busy_desk();
    let (events, _model) =
        (connect_script(&desk, "log", &["--on", "session_ended"]), Puppet::connect(&desk, "openai"));
    fs::write(desk.scratch().join("log.fail"), "").unwrap();
    assert_eq!([say(&desk, "One"), say(&desk, "Two")], ["OK.", "OK."]);
    // What a hook itself asks sets off none.
    assert!(
        desk.command(&["exec", "Three"])
            .env("MATINS_EVENT", "session_ended")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_has(&desk.ok(&["status"]), &["log", "exit status: 3", "broken"]);
    fs::remove_file(desk.scratch().join("log.fail")).unwrap();
    let _daemon = desk.start();
    wait_for("the events", || {
        (events().len() == 2 && desk.json(&["status"])["problems"] == json!([])).then_some(())
    });
    let records = matins_store::Records::open(&desk.path(), matins_store::Access::Read).unwrap();
    wait_for("an empty queue", || records.next_firings().unwrap().is_empty().then_some(()));
    assert_eq!(events().len(), 2);
}

#[test]
fn a_hook_that_cannot_work_is_refused() {
    let home = crate::home();
    for (arguments, cause) in [
        (&["no-such-program x"][..], "no-such-program"),
        (&["cat >> log"], "no shell"),
        (&["cat 'a"], "unclosed quote"),
        (&["cat", "--on", "loop_closed"], "loop_opened, message_sent"),
    ] {
        assert_has(&refusal(&home, &[&["connect", "hook"], arguments].concat()), &[cause]);
    }
}

#[test]
fn a_hook_can_call_matins_when_no_daemon_runs() {
    let home = crate::home();
    let _model = Puppet::connect(&home, "openai");
    let command = format!("'{}' exec '/remind in 2 hours Tea'", env!("CARGO_BIN_EXE_matins"));
    home.ok(&["connect", "hook", &command, "--on", "session_ended"]);
    say(&home, "Hello");
    assert_eq!(crate::column(&home.json(&["reminders"]), "text"), ["Tea"]);
}
