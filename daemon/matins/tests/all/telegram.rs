//! The conversation over Telegram, with the daemon running.

use jiff::{SignedDuration, Timestamp};
use matins_testkit::model::Answer;
use matins_testkit::process::wait_for;
use matins_testkit::telegram::StandInTelegram;
use serde_json::json;

use crate::column;
use crate::fixtures::*;
use crate::talk::*;

fn paired() -> (Desk, Puppet, Phone) {
    let desk = busy_desk();
    let (model, phone) = (Puppet::connect(&desk, "anthropic"), Phone::connect(&desk));
    (desk, model, phone)
}

fn wait_for_requests(model: &Puppet, count: usize) {
    wait_for("the model to be asked", || (model.asked().len() >= count).then_some(()));
}

#[test]
fn strangers_and_groups_get_nothing_at_all() {
    let (desk, model, phone) = paired();
    let _daemon = desk.start();
    model.will([calls(json!([mail_to("dana@example.com")]))]);
    phone.ask("Write to Dana", "your approval");
    for chat in [StandInTelegram::STRANGER, StandInTelegram::GROUP] {
        ["Who is there?", "/today", "/approve"].iter().for_each(|text| phone.receive(chat, text));
    }
    phone.press_as(StandInTelegram::STRANGER, StandInTelegram::STRANGER, "Deny");
    phone.press_as(StandInTelegram::OWNER, StandInTelegram::GROUP, "Deny");
    phone.ask("Hello", "OK.");
    assert_eq!((phone.texts().len(), column(&desk.json(&["approvals"]), "id").len()), (3, 1));
    assert_lacks(&model.bodies().concat(), &["Who is there?"]);
    let mut chats = phone.calls().into_iter().filter_map(|call| call.arguments["chat_id"].as_i64());
    assert!(chats.all(|chat| chat == StandInTelegram::OWNER));
}

#[test]
fn a_message_that_was_acknowledged_survives_kill_9_and_is_heard_once() {
    let (desk, model, phone) = paired();
    let daemon = desk.start();
    model.will([calls(json!([mail_to("dana@example.com")])), Answer::Hang]);
    phone.say("Write to Dana");
    phone.say("And hello");
    wait_for_requests(&model, 2);
    wait_for("the acknowledgement", || (phone.unacknowledged() == 0).then_some(()));
    drop(daemon);

    model.will([calls(json!([mail_to("dana@example.com")])), Answer::text("Asked."), Answer::text("Hi.")]);
    let _daemon = desk.start();
    wait_for("the last answer", || phone.texts().contains(&"Hi.".to_owned()).then_some(()));
    assert_eq!((phone.texts().len(), column(&desk.json(&["approvals"]), "id").len()), (3, 1));
    assert_eq!(model.last_chat().user.matches("Write to Dana").count(), 1);
}

#[test]
fn a_change_made_before_kill_9_is_confirmed_and_not_made_again() {
    let (desk, model, phone) = paired();
    let daemon = desk.start();
    let work = json!([["remind", { "when": "in 2 hours", "text": "Tea" }], mail_to("dana@example.com")]);
    model.will([calls(work), Answer::Hang]);
    phone.say("Tea at two, and tell Dana");
    wait_for_requests(&model, 2);
    drop(daemon);

    let _daemon = desk.start();
    wait_for("the approval", || phone.texts().into_iter().find(|text| text.contains("your approval")));
    assert_has(&phone.texts()[0], &["✓ Reminder set for", "interrupted while it worked on this: Tea at two"]);
    assert_eq!(
        (model.asked().len(), column(&desk.json(&["reminders"]), "text")),
        (2, vec!["Tea".to_owned()])
    );
    phone.tap("Undo", "Undone: Reminder set");
    assert_eq!(desk.json(&["reminders"]), json!([]));
}

#[test]
fn while_a_model_hangs_its_words_are_previewed_commands_are_answered_and_stop_ends_it() {
    let (desk, model, phone) = paired();
    let _daemon = desk.start();
    phone.ask("/remind in 2 hours tea", "Reminder set");
    model.will([Answer::stall("Let me think about that ")]);
    phone.say("A hard question");
    wait_for("a preview", || phone.drafts().into_iter().find(|draft| draft.starts_with("Let me think")));
    phone.ask("/loops", "2. Reply to Ravi");
    phone.tap("Undo", "Undone");
    phone.say("An easy one");
    phone.ask("/stop", "Stopped.");
    wait_for("the next turn", || phone.texts().contains(&"OK.".to_owned()).then_some(()));
    phone.ask("/stop", "Nothing is running.");
}

#[test]
fn what_was_sent_during_sleep_runs_in_order_and_counts_from_when_it_was_written() {
    let (desk, model, phone) = paired();
    let written = Timestamp::now() - SignedDuration::from_hours(1);
    let earlier = |text: &str| {
        let fields = json!({ "text": text, "date": written.as_second() });
        phone.write(StandInTelegram::OWNER, StandInTelegram::OWNER, fields);
    };
    ["/loops", "/done 1", "/snooze 2", "/undo", "Tea in three hours", "/remind in 20 minutes call the bank"]
        .into_iter()
        .for_each(earlier);
    model.will([calls(json!([["remind", { "when": "in 3 hours", "text": "Tea" }]]))]);
    let _daemon = desk.start();
    wait_for("the late reminder", || phone.texts().into_iter().find(|text| text.starts_with("Late: ")));
    wait_for("the answer", || phone.texts().into_iter().find(|text| text.starts_with("OK.")));
    // The reminder is no answer, and can come between two.
    let answers: Vec<String> = phone.texts().into_iter().filter(|text| !text.starts_with("Late: ")).collect();
    assert_has(&answers[3], &["Undone: Snoozed"]);
    assert_has(&answers[1], &["Done: Reply to Dana"]);
    assert_has(&answers[2], &["Snoozed until tomorrow"]);
    let due: Timestamp = column(&desk.json(&["reminders"]), "due").concat().parse().unwrap();
    assert!((due.as_second() - written.as_second() - 3 * 3600).abs() < 60, "{due}");
}

#[test]
fn a_reply_to_an_older_message_refers_to_that_message() {
    let desk = busy_desk();
    let (phone, _daemon) = (Phone::connect(&desk), desk.start());
    let list = phone.ask("/loops", "2. Reply to Ravi");
    phone.ask("/search contract", "1. ");
    phone.after(|telegram| telegram.reply(&list, "/done 2"), "Done: Reply to Ravi");
}

#[test]
fn the_conversation_is_one_across_telegram_and_exec_with_or_without_the_daemon() {
    let (desk, model, phone) = paired();
    say(&desk, "First, in a terminal");
    let daemon = desk.start();
    phone.ask("Second, by phone", "OK.");
    assert_eq!(say(&desk, "Third, through the daemon"), "OK.");
    wait_for_an_empty_outbox(&desk);
    drop(daemon);
    say(&desk, "Fourth");
    assert_has(&model.last_chat().user, &["First", "Second", "Third", "Fourth"]);
    assert_eq!(phone.texts(), ["OK."], "an answer goes where the question came from");
}

#[test]
fn the_interview_is_offered_once_and_fills_the_profile_with_no_model() {
    let (desk, model, phone) = paired();
    let _daemon = desk.start();
    assert_eq!((phone.ask("Hello", "OK.").buttons.len(), phone.ask("Hello", "OK.").buttons.len()), (1, 0));
    phone.tap("Introduce yourself (3 questions)", "1 of 3");
    phone.ask("Sam, a surveyor", "2 of 3");
    phone.tap("Skip", "3 of 3");
    phone.ask("The bridge report", "user/profile.md");
    assert_eq!(model.asked().len(), 2);
    phone.ask("/interview", "1 of 3");
    phone.tap("Stop", "Stopped.");
    phone.ask("Not an answer", "OK.");
    let notes = "## About me\n- Sam, a surveyor\n## What I am working on\n- The bridge report\n\n";
    assert_has(&model.last_chat().system, &[notes]);
}
