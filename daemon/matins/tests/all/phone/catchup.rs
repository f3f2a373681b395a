//! What has changed since the owner last looked.

use serde_json::json;

use super::*;
use crate::column;

#[tokio::test]
async fn it_tells_what_has_changed_since_the_brief_and_then_since_itself() {
    let (contract, room) = (asked(DANA, "Contract"), asked(RAVI, "Room"));
    let question = sent(RAVI, "Budget", "Can you approve the budget?").at("2026-03-02T09:00:00Z");
    let desk = Desk::with_mail(&[contract.clone(), room.clone(), question.clone()]);
    let standing = meeting("Stand-up", "02T08", "RRULE:FREQ=DAILY\n");
    let plans = [standing.clone(), meeting("Review", "05T10", ""), meeting("Lunch", "06T12", "")];
    desk.put_calendar("own", &plans);
    let (day, webhook) = (Day::of(&desk), desk.webhook());
    day.dispatcher("07:30").pass(true).await.unwrap();
    assert_eq!(webhook.messages().len(), 1);

    let at_nine = |letter: Letter| drop(desk.deliver(&letter.at("2026-03-04T09:00:00Z")));
    at_nine(sent(DANA, "Re: Contract", "Here it is.").answering(&contract));
    at_nine(letter(RAVI, "Re: Room", "Could you tell me about the room by noon?").answering(&room));
    at_nine(letter(RAVI, "Re: Budget", "Approved, go ahead.").answering(&question));
    at_nine(newsletter("The Margin <post@margin.example>", "On footnotes"));
    at_nine(newsletter("The Margin <post@margin.example>", "On commas"));
    desk.put_calendar("own", &[standing, meeting("Review", "05T14", ""), meeting("Dentist", "09T09", "")]);

    let changed = desk.json(&["catchup", "--now", "2026-03-04T12:00"]);
    assert_eq!(
        (&changed["since"], &changed["mail"]),
        (&json!("2026-03-04T07:30:00+00:00"), &json!({ "newsletter": 2 }))
    );
    assert_eq!(column(&changed["events"], "change"), ["moved", "cancelled", "added"]);
    assert_eq!(
        (column(&changed["opened"], "title"), column(&changed["replies"], "title").len()),
        (vec!["Re: Room".into()], 1)
    );
    let closed = column(&changed["closed"], "line").concat();
    assert_has(&closed, &["Contract", "Budget"]);
    assert_lacks(&closed, &["Room"]);

    let told = day.say("12:00", "catch up").await;
    let parts = [
        "Since today 07:30",
        "Budget “Approved, go ahead.”",
        "Moved to tomorrow 14:00: Review",
        "Cancelled: Lunch",
    ];
    assert_has(&told, &[&parts[..], &["Added: Dentist", "Newsletters and lists 2", "1 of 1"]].concat());
    assert_lacks(&told, &["Stand-up", "footnotes"]);
    assert_has(&day.say("12:01", &format!("open {}", number_of(&told, "Approved"))).await, &["Ravi Menon <"]);
    assert_ne!(number_of(&told, "Room"), "1", "the brief has that number");
    let again = desk.json(&["catchup", "--now", "2026-03-04T13:00"]);
    assert_eq!((&again["since"], &again["events"]), (&json!("2026-03-04T12:00:00+00:00"), &json!([])));
}

#[test]
fn without_a_terminal_it_prints_and_ends_and_a_model_cannot_use_up_the_news() {
    let desk = busy_desk();
    let model = Puppet::connect(&desk, "openai");
    model.turn(&desk, "What did I miss?", json!([["catchup", {}], ["caught_up", {}]]));
    assert_has(&model.returned().concat(), &["Keynote", "no tool"]);
    assert_has(&desk.ok(&["catchup"]), &["New\n1. Reply to Dana", "Replies that you owe"]);
    assert_has(&desk.ok(&["catchup"]), &["Nothing has changed since today", "Keynote"]);

    desk.deliver(&newsletter("The Margin <post@margin.example>", "On footnotes").hours_ago(3));
    let _daemon = desk.start();
    desk.ok(&["sync"]);
    assert_eq!(desk.json(&["catchup"])["mail"], json!({ "newsletter": 1 }), "it was fetched late");
    desk.set("connections.mail.local_only", "true");
    model.turn(&desk, "And now?", json!([["catchup", {}]]));
    assert_lacks(&model.returned().concat(), &["Keynote"]);
}

#[tokio::test]
async fn a_brief_that_never_arrived_is_no_look() {
    let desk = Desk::with_mail(&[]);
    let (day, webhook) = (Day::of(&desk), desk.webhook());
    day.say("06:00", "/catchup").await;
    webhook.fail_with(Some(503));
    day.dispatcher("07:30").pass(true).await.unwrap();
    assert_has(&day.say("08:00", "/catchup").await, &["since today 06:00", "You owe no reply."]);
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_it_prompts() {
    use std::io::{Read, Write};
    use std::process::{Command, Stdio};

    let desk = busy_desk();
    let (smtp, plain) = (with_smtp(&desk), desk.command(&[]));
    let mut terminal = Command::new("script");
    terminal.args(["-qec", &format!("'{}' catchup", plain.get_program().display()), "/dev/null"]);
    terminal
        .envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .current_dir(desk.scratch());
    let mut running = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut keyboard, mut screen) = (running.stdin.take().unwrap(), running.stdout.take().unwrap());
    let mut answer = |typed: &str, last: &str| {
        keyboard.write_all(typed.as_bytes()).unwrap();
        let (mut shown, mut byte) = (Vec::new(), [0]);
        while !shown.ends_with(last.as_bytes()) && screen.read(&mut byte).unwrap() == 1 {
            shown.push(byte[0]);
        }
        String::from_utf8(shown).unwrap()
    };
    assert_has(&answer("", "\n> "), &["1 of 2", "Type your reply"]);
    assert_has(&answer("Signed.\\\nSam\nsend\n", "passed over."), &["Subject: Re: Contract"]);
    answer("", "> ");
    assert_eq!(smtp.received().len(), 0);
    assert_has(&answer("send\n", "\n> "), &["✓ Sent to dana@example.com", "2 of 2"]);
    assert_has(&answer("drop\n", "last one."), &["✓ Done"]);
    assert!(running.wait().unwrap().success());
    assert_eq!(smtp.received()[0].body().replace('\r', "").trim(), "Signed.\nSam");
}
