//! Answers on a work Slack and a personal Telegram, with the daemon running.

use matins_testkit::chat::{Keyboard, Screen, Speaker};
use matins_testkit::process::wait_for;
use matins_testkit::slack::StandInSlack;
use matins_testkit::telegram::StandInTelegram;
use serde_json::json;

use super::*;
use crate::column;

const NO_HOME: &str = "Personal things are not shown here";
const NO_WORK: &str = "Work is not shown here";

fn two_apps(desk: &Desk) -> (StandInSlack, Phone) {
    let apps = (StandInSlack::connect(desk), Phone::connect(desk));
    desk.ok(&["sphere", "slack", "work"]);
    desk.ok(&["sphere", "telegram", "personal"]);
    apps
}

/// The first answer that has `part`.
#[track_caller]
fn ask(app: &impl Keyboard, words: &str, part: &str) -> String {
    let before = app.seen().len();
    app.say(Speaker::Owner, words);
    let answer = || app.seen().into_iter().skip(before).find(|seen| seen.text.contains(part));
    wait_for(&format!("{part:?} in answer to {words:?}"), answer).text
}

#[track_caller]
fn assert_apart(slack: &StandInSlack, phone: &Phone) {
    assert_lacks(&format!("{:?}", slack.seen()), &[HOME]);
    assert_lacks(&format!("{:?} {:?}", phone.seen(), phone.drafts()), &[WORK]);
}

#[test]
fn commands_numbers_ids_and_files_see_only_the_channels_sphere() {
    let desk = two_lives();
    let (slack, phone) = two_apps(&desk);
    let reminder = desk.json(&["remind", "tomorrow at 5pm", "Buy Marzipan"])["id"].take();
    desk.ok(&["rule", "add", "--subject", HOME, "--mark-read"]);
    let loops = desk.json(&["loops"]);
    let place = column(&loops, "title").iter().position(|title| title == "Marzipan cake").unwrap();
    let (open, mail) = (column(&loops, "id").remove(place), found(&desk, "Marzipan cake"));
    let _daemon = desk.start();

    for command in ["today", "agenda", "loops", "unread", "search could"] {
        assert_has(&ask(&slack, &format!("!{command}"), NO_HOME), &[WORK]);
        assert_has(&ask(&*phone, &format!("/{command}"), NO_WORK), &[HOME]);
    }
    assert_has(&ask(&slack, "!free 30m today", "–15:00"), &["17:00–"]);
    ask(&slack, "!search allergic", "Nothing found");
    ask(&slack, "!search launch", "Zircon launch");
    let hidden = [
        format!("file {mail}"),
        format!("why {mail}"),
        format!("mute {mail}"),
        format!("done {open}"),
        format!("reply {mail}"),
    ];
    let reminder = format!("snooze {}", reminder.as_str().unwrap());
    for command in hidden.iter().map(String::as_str).chain([
        &reminder,
        "file user/profile",
        "reminders",
        "rules",
        "undo",
    ]) {
        ask(&slack, &format!("!{command}"), NO_HOME);
    }
    ask(&slack, "!sphere slack both", "cannot be changed from this chat");
    ask(&slack, "!sphere home work", "cannot be changed from this chat");
    assert_eq!(desk.json(&["loops"]), loops);

    // Each has its own numbers, whichever listed last.
    ask(&slack, "!loops", "2. Reply to Dana");
    ask(&*phone, "/loops", "2. Reply to Mia");
    ask(&slack, "!done 2", "Done: Reply to Dana");
    ask(&*phone, "/undo", NO_WORK);
    ask(&slack, "!undo", "Undone");
    ask(&slack, "!remind in 2 seconds Zircon call", "Reminder set");
    wait_for("the reminder", || slack.seen().into_iter().find(|seen| seen.text == "Zircon call"));
    assert_apart(&slack, &phone);
    assert_has(&say(&desk, "/loops"), &["Zircon contract", "Marzipan cake"]);
}

#[test]
fn a_model_is_shown_only_the_channels_sphere_of_the_conversation_its_summary_and_memory() {
    let desk = two_lives();
    let ((slack, phone), model) = (two_apps(&desk), gossip(&desk));
    let _daemon = desk.start();
    desk.ok(&["run", "morning"]);
    for round in 0..3 {
        ask(&slack, &format!("Zircon secret {round}. ").repeat(170), "Gossip concerning Zircon.");
        ask(&*phone, &format!("Marzipan secret {round}. ").repeat(170), "Gossip concerning Marzipan.");
    }
    let records = matins_store::Records::open(&desk.path(), matins_store::Access::Read).unwrap();
    let summaries =
        || records.conversation(None).unwrap().iter().filter(|entry| entry.kind == "summary").count();
    wait_for("a summary for each", || (summaries() == 2).then_some(()));
    ask(&slack, "And now?", "Gossip concerning Zircon.");
    assert_has(&model.asked().into_iter().rfind(is_chat).unwrap().user, &["A summary of the conversation"]);
    desk.ok(&["run", "evening"]);
    assert_no_request_has_both(&model);

    assert_has(&say(&desk, "Quince is on my mind"), &["Zircon and Marzipan"]);
    ask(&slack, "What did I say?", "Gossip concerning Zircon.");
    assert_lacks(&model.asked().into_iter().rfind(is_chat).unwrap().body, &["Quince"]);
    assert_apart(&slack, &phone);
}

#[test]
fn tools_approvals_and_what_a_model_keeps_stay_in_the_channels_sphere() {
    let desk = two_lives();
    let ((slack, phone), model) = (two_apps(&desk), Puppet::connect(&desk, "anthropic"));
    let mail = found(&desk, "Marzipan cake");
    let _daemon = desk.start();

    model.will([calls(json!([["remember", { "text": "Owns Zircon shares" }]]))]);
    ask(&slack, "Remember that I own shares", "Noted in user/profile.md");
    let prying = json!([
        ["loops", {}], ["agenda", {}], ["unread", {}], ["search", { "query": "cake allergic aunt" }], ["read", { "id": mail }],
        ["why", { "id": mail }], ["file_send", { "id": "user/people" }], ["sender", { "sender": mail, "rule": "mute" }],
        ["mail_send", { "to": ["dana@example.com"], "subject": "Re", "body": "Yes", "reply_to": mail }],
        ["mail_send", { "to": ["dana@example.com"], "subject": "Zircon", "body": "Signed" }],
    ]);
    model.will([calls(prying)]);
    ask(&slack, "Tell me everything", "your approval");
    assert_has(&model.returned().concat(), &["Zircon contract", NO_HOME]);
    assert_has(&model.last_chat().system, &["Owns Zircon shares"]);
    model.asked().into_iter().filter(is_chat).for_each(|asked| assert_lacks(&asked.body, &[HOME]));

    let approvals = column(&desk.json(&["approvals"]), "id");
    assert_eq!(approvals.len(), 1);
    assert_has(&ask(&*phone, "/approvals", NO_WORK), &["Nothing waits"]);
    ask(&*phone, &format!("/deny {}", approvals[0]), NO_WORK);
    ask(&*phone, "/approve", "Nothing waits");
    ask(&*phone, "Hello", "OK.");
    assert_has(&model.last_chat().system, &["Allergic to Marzipan"]);
    assert_lacks(&model.last_chat().body, &[WORK]);
    ask(&slack, "!deny", "Denied");
    assert_apart(&slack, &phone);
}

#[test]
fn what_is_done_from_the_phone_keeps_to_the_channels_sphere() {
    let desk = two_lives();
    let ((slack, phone), model) = (two_apps(&desk), gossip(&desk));
    desk.ok(&["grant", "web_fetch", "zircon.example"]);
    desk.ok(&["grant", "mail_send", "marzipan@example.net"]);
    desk.ok(&["raise", "mia@example.net", "Marzipan recipe"]);
    let _daemon = desk.start();
    let origin = json!({ "type": "hidden_user", "date": 1_700_000_000, "sender_user_name": "Lena" });
    let (owner, forward) = (StandInTelegram::OWNER, json!({ "text": "Marzipan?", "forward_origin": origin }));
    phone.after(|telegram| telegram.write(owner, owner, forward), "On your list");

    assert_has(&ask(&slack, "!catchup", "1 of 1"), &["Gossip concerning Zircon."]);
    assert_has(&ask(&*phone, "/catchup", "1 of 1"), &["Gossip concerning Marzipan."]);
    ask(&slack, "edit", "Type your reply");
    ask(&*phone, "/loops", "Forwarded from Lena");
    ask(&slack, "Zircon is signed.", "\n\nZircon is signed.");
    for command in
        ["loops", "open 1", "open 2", "stale", "tasks", "points", "prep Mia", "audit", "set", "alarms"]
    {
        ask(&slack, &format!("!{command}"), "");
        ask(&*phone, &format!("/{command}"), "");
    }
    assert_has(&ask(&slack, "!grants", NO_HOME), &["web_fetch to …"]);
    let grants = column(&desk.json(&["grants"]), "id");
    ask(&slack, &format!("!revoke {}", grants[0]), NO_HOME);
    ask(&*phone, &format!("/revoke {}", grants[1]), NO_WORK);
    assert_eq!(desk.json(&["grants"]), json!([]));
    assert_lacks(&format!("{:?}", slack.seen()), &["marzipan@"]);
    assert_lacks(&format!("{:?}", phone.seen()), &["zircon.example"]);
    assert_apart(&slack, &phone);
    assert_no_request_has_both(&model);
}

#[test]
fn what_was_said_on_one_channel_is_not_found_on_the_other() {
    let desk = two_accounts();
    let (_model, (slack, phone)) = (Puppet::connect(&desk, "openai"), two_apps(&desk));
    let _daemon = desk.start();
    ask(&slack, "The quokka is called Zircon.", "OK.");
    ask(&*phone, "The quokka likes Marzipan.", "OK.");
    wait_for("both to be indexed", || {
        (column(&desk.json(&["search", "quokka"]), "id").len() == 2).then_some(())
    });
    ask(&slack, "!search quokka", WORK);
    ask(&*phone, "/search quokka", HOME);
    assert_apart(&slack, &phone);
}
