//! A typed "send" approves only a draft that the owner can have read.

use matins_testkit::model::{Answer, StandInModel};

use super::*;

const TOO_SOON: &str = "before you could have read";

fn two_requests() -> (Desk, StandInModel) {
    let desk = Desk::with_mail(&[asked(DANA, "Contract").flags("F"), asked(RAVI, "Budget")]);
    desk.set("brief.time", "20:00");
    let model = connect_model(&desk, "openai", |_| Answer::text("Will do."));
    (desk, model)
}

#[tokio::test]
async fn in_a_chat_it_counts_from_the_delivery_to_the_writing() {
    let (desk, _model) = two_requests();
    let (smtp, _webhook) = (with_smtp(&desk), desk.webhook());
    let day = Day { channel: Some("webhook"), ..Day::of(&desk) };
    let deliver = async |time| day.dispatcher(time).pass(false).await.unwrap();
    day.say("09:00", "/catchup").await;
    deliver("09:00").await;
    assert_has(&day.say("09:01", "send").await, &["✓ Sent to dana@example.com", "2 of 2"]);
    assert_has(&day.say("09:02", "send").await, &[TOO_SOON, "2 of 2"]);

    deliver("09:03").await;
    let sent_at = "2026-03-04T09:02:30Z".parse().ok();
    let overslept = Incoming { text: "send".to_owned(), sent_at, ..Incoming::default() };
    assert_has(&day.hear("09:30", overslept).await, &[TOO_SOON]);
    deliver("09:31").await;
    assert_has(&day.say("09:31:02", "/send").await, &[TOO_SOON]);
    assert_eq!(smtp.received().len(), 1);

    deliver("09:31:02").await;
    assert_has(&day.say("09:31:10", "send").await, &["✓ Sent to ravi@example.com"]);
}

#[tokio::test]
async fn on_a_terminal_the_word_twice_sends_one_mail() {
    let (desk, _model) = two_requests();
    let (smtp, day) = (with_smtp(&desk), Day::of(&desk));
    day.say("09:00", "/catchup").await;
    assert_has(&day.say("09:01", "send").await, &["✓ Sent to dana@example.com"]);
    assert_has(&day.say("09:01:01", "send").await, &[TOO_SOON]);
    // The request for a text does not show the draft.
    day.say("09:02", "edit").await;
    assert_has(&day.say("09:03", "send").await, &["Nothing was sent yet", "Will do."]);
    assert_eq!(smtp.received().len(), 1);
    assert_has(&day.say("09:04", "send").await, &["✓ Sent to ravi@example.com"]);
}
