//! Going through the replies that are owed.

use matins_testkit::model::Answer;
use matins_testkit::telegram::Shown;

use super::*;

fn command_of(card: &Shown, label: &str) -> String {
    card.buttons.iter().find(|(text, _)| text == label).unwrap().1.clone()
}

#[test]
fn send_is_the_approval_of_the_draft_that_was_shown_and_of_no_other() {
    let desk = busy_desk();
    let (smtp, phone) = (with_smtp(&desk), Phone::connect(&desk));
    let _model = connect_model(&desk, "openai", |asked| match () {
        () if is_chat(asked) => Answer::text("OK."),
        () if asked.user.contains("keynote") => Answer::text("Gladly."),
        () => Answer::text("It is on its way."),
    });
    let daemon = desk.start();
    let first = phone.ask("/catchup", "1 of 2");
    assert_has(
        &first.text,
        &["signed contract today?", "To: dana@example.com\nSubject: Re: Contract\n\nIt is on its way."],
    );
    phone.ask("How is the weather?", "OK.");
    phone.ask("send", "Nothing was sent yet");
    phone.tap("Edit", "Type your reply");
    wait_for_an_empty_outbox(&desk);
    drop(daemon);

    let _daemon = desk.start();
    let edited = phone.ask("You will have it by five.", "Subject: Re: Contract\n\nYou will have it by five.");
    phone.ask(&command_of(&first, "Send"), "an earlier draft");
    assert_eq!(smtp.received().len(), 0);
    assert_has(&phone.tap("Send", "✓ Sent to dana@example.com").text, &["2 of 2", "Gladly."]);
    phone.ask(&command_of(&edited, "Send"), "an earlier draft");
    assert_has(&phone.ask("Snooze 2h", "✓ Snoozed until today").text, &["Keynote", "That was the last one."]);
    phone.ask(&command_of(&edited, "Send"), "No draft waits");

    let [mail] = &smtp.received()[..] else { panic!("not one mail") };
    assert_eq!(
        (mail.body().trim(), mail.header("In-Reply-To").is_some()),
        ("You will have it by five.", true)
    );
    assert_eq!(
        (audited(&desk, &["--type", "mail_send"]), desk.loops()),
        (vec!["mail_send done".into()], vec![])
    );
}

#[tokio::test]
async fn a_thread_that_was_answered_or_has_gone_on_is_noticed() {
    let (contract, budget) =
        (asked(DANA, "Contract").at("2026-03-03T08:00:00Z"), asked(RAVI, "Budget").flags(""));
    let desk = Desk::with_mail(&[contract.clone().flags("F"), budget.clone()]);
    let (smtp, day) = (with_smtp(&desk), Day::of(&desk));
    assert_has(&day.say("09:00", "/catchup").await, &["1 of 2 · Reply to Dana", "Type your reply"]);
    day.say("09:01", "Will do.").await;
    desk.deliver(&sent(DANA, "Re: Contract", "Done from my desk.").after(&contract));
    assert_has(&day.say("09:02", "send").await, &["answered or closed meanwhile", "2 of 2 · Reply to Ravi"]);

    day.say("09:03", "Looks fine.").await;
    desk.deliver(&letter(RAVI, "Re: Budget", "Could you use the second version instead?").after(&budget));
    assert_has(&day.say("09:04", "send").await, &["has gone on", "second version", "Looks fine."]);
    assert_eq!(smtp.received().len(), 0);
    assert_has(
        &day.say("09:05", "edit: The second one looks fine.").await,
        &["\n\nThe second one looks fine."],
    );
    assert_has(&day.say("09:06", "send").await, &["✓ Sent to ravi@example.com"]);
    assert_eq!(smtp.received().len(), 1);
}

#[tokio::test]
async fn only_the_message_that_was_asked_for_is_taken_for_the_text() {
    let desk = Desk::with_mail(&[asked(DANA, "Contract").flags("F"), asked(RAVI, "Budget")]);
    let (_model, day) = (connect_model(&desk, "openai", |_| Answer::error(400)), Day::of(&desk));
    assert_has(&day.say("09:00", "/catchup").await, &["No draft: ", "Type your reply"]);
    assert_has(&day.say("11:00", "remind me at 5pm to stretch").await, &["✓ Reminder set"]);
    assert_has(&day.say("11:01", "edit").await, &["Type your reply"]);
    day.say("11:01", "/status").await;
    assert_lacks(&day.say("11:02", "Anything new?").await, &["Subject"]);
    assert_has(&day.say("11:03", "/edit Soon.").await, &["No account can send yet", "Soon."]);
    assert_lacks(&day.say("11:04", "edit the title of the review").await, &["Subject"]);
    let refused = day.say("11:05", "send").await;
    assert_has(&refused, &["⚠ ", "1 of 2", "Soon."]);
    assert_has(&day.say("11:06", "/catchup").await, &["1 of 2", "Soon."]);
    assert_has(&day.say("11:07", "skip").await, &["2 of 2"]);
    assert_eq!(day.say("11:08", "stop").await, "Stopped.");
    assert_eq!(desk.loops_at("2026-03-04T12:00").len(), 2);
}

#[test]
fn reply_takes_the_owners_words_as_they_stand_or_has_them_worded() {
    let desk = busy_desk();
    let smtp = with_smtp(&desk);
    say(&desk, "/today");
    assert_has(&say(&desk, "Reply 2 Yes, I'd love to!"), &["To: ravi@example.com", "\n\nYes, I'd love to!"]);
    assert_eq!(smtp.received().len(), 0);
    assert_eq!(say(&desk, "send"), "✓ Sent to ravi@example.com: Re: Keynote");

    let _model = connect_model(&desk, "openai", |_| Answer::text("Dear Dana, tonight."));
    let drafts = || std::fs::read_dir(desk.scratch().join("Maildir/.Drafts/cur")).unwrap().count();
    assert_has(&say(&desk, "reply 1 tonight"), &["✓ Draft to dana@example.com saved", "Dear Dana, tonight."]);
    assert_eq!(drafts(), 1);
    say(&desk, "/send");
    assert_eq!((drafts(), smtp.received().len(), desk.loops().len()), (0, 2, 0));
}

#[test]
fn a_request_on_slack_is_opened_and_answered_in_the_same_way() {
    let home = crate::home();
    let slack = crate::slack_inbox::connect(&home);
    assert_has(&say(&home, "/catchup"), &["1 of 1", "roadshow slides?"]);
    assert_has(&say(&home, "Sending them now"), &["Reply on Slack", "\n\nSending them now"]);
    assert_has(&say(&home, "open 1"), &[": morning!", "roadshow slides?"]);
    assert!(slack.posted().is_empty());
    assert_has(&say(&home, "send"), &["✓ ", "That was the last one."]);
    assert_eq!(crate::column(&slack.posted().into(), "text"), ["Sending them now"]);
}

#[test]
fn a_channel_catches_up_only_on_what_it_carries() {
    let desk = busy_desk();
    let (phone, mail) = (Phone::connect(&desk), found(&desk, "keynote"));
    desk.ok(&["sphere", "mail", "work"]);
    desk.ok(&["sphere", "telegram", "personal"]);
    let _daemon = desk.start();
    assert_has(&say(&desk, "/catchup"), &["1 of 2"]);
    phone.ask("/catchup", "You owe no reply.");
    for command in
        [format!("/open {mail}"), format!("/reply {mail} Yes"), "/send".to_owned(), "/done 1".to_owned()]
    {
        phone.ask(&command, "⚠");
    }
    phone.ask("/audit", "");
    assert_lacks(&phone.texts().concat(), &["Keynote", "Contract", "Dana", "Ravi"]);
    assert_eq!(desk.loops().len(), 2);
}
