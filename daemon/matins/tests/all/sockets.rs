//! The conversation over Slack and Discord, with the daemon running.

use matins_testkit::chat::{Keyboard, Seen, Speaker};
use matins_testkit::discord::StandInDiscord;
use matins_testkit::process::wait_for;
use matins_testkit::slack::StandInSlack;
use serde_json::json;

use crate::fixtures::*;
use crate::talk::*;

#[track_caller]
pub fn answer_to(app: &impl Keyboard, act: impl FnOnce(), part: &str) -> Seen {
    let before = app.seen().len();
    act();
    wait_for(part, || app.seen().into_iter().skip(before).find(|seen| seen.text.contains(part)))
}

fn a_day_in(desk: &Desk, app: &impl Keyboard) {
    let (model, daemon) = (Puppet::connect(desk, "anthropic"), desk.start());
    let ask = |words: &str, part: &str| answer_to(app, || app.say(Speaker::Owner, words), part);
    ask("!today", "Dana");
    model.will([calls(json!([mail_to("dana@example.com")]))]);
    let asking = ask("Write to Dana", "your approval");
    answer_to(app, || app.press(Speaker::Owner, &asking, "Deny"), "Denied");
    assert_eq!(desk.json(&["approvals"]), json!([]));
    wait_for("the buttons to go", || {
        app.seen().into_iter().find(|it| it.key == asking.key && it.buttons.is_empty())
    });

    let list = ask("!loops", "2. Reply to Ravi");
    ask("!search contract", "1. ");
    wait_for_an_empty_outbox(desk);
    drop(daemon);
    let before = app.seen().len();
    app.reply(&list, "!done 2");
    let _daemon = desk.start();
    ask("!reminders", "No reminder");
    let since: Vec<_> = app.seen().split_off(before).into_iter().map(|seen| seen.text).collect();
    assert!(matches!(&since[..], [done, _] if done.contains("Done: Reply to Ravi")), "{since:?}");
}

#[test]
fn slack_answers_takes_a_decision_and_catches_up_after_kill_9() {
    let desk = busy_desk();
    a_day_in(&desk, &StandInSlack::connect(&desk));
}

#[test]
fn discord_answers_takes_a_decision_and_catches_up_after_kill_9() {
    let desk = busy_desk();
    a_day_in(&desk, &StandInDiscord::connect(&desk));
}

#[test]
fn slack_is_told_of_commands_as_they_are_typed_there() {
    let desk = busy_desk();
    let (slack, _daemon) = (StandInSlack::connect(&desk), desk.start());
    let ask = |words: &str, part: &str| answer_to(&slack, || slack.say(Speaker::Owner, words), part).text;
    assert_lacks(&ask("!help", "!today · !agenda"), &["/"]);
    assert_lacks(&ask("!nonsense", "!help lists them"), &["/"]);
    assert_has(&ask("!remind in 5 hours check /status", "check /status"), &["type ! in place of /"]);
}

#[test]
fn without_tokens_or_a_terminal_connect_shows_how_to_make_the_slack_app() {
    let said = refusal(&busy_desk(), &["connect", "slack"]);
    assert_has(&said, &["new_app=1&manifest_json=", r#""socket_mode_enabled":true"#, "--secret-stdin"]);
}
