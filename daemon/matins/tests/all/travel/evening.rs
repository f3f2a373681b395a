//! The evening's look at tomorrow.

use matins_actions::change::Skip;
use matins_domain::{About, Clock, Message, days, kind};
use matins_store::{Fate, Outgoing};

use super::{Laptop, saying};
use crate::days::texts;
use crate::fixtures::*;
use crate::talk::*;

fn on_wednesday(title: &str, start: &str, end: &str) -> String {
    event(title, &format!(":20260304T{start}00Z"), &format!(":20260304T{end}00Z"), "")
}

fn hold_back(laptop: &Laptop, text: &str) {
    let (records, now) = (&laptop.app().records, laptop.clock.now());
    let message = Message::new(kind::NOTICE, text, text.to_owned());
    records.enqueue(&Outgoing::new(message.clone(), About::default(), now, now + days(1))).unwrap();
    records.settle_message(&message.id, Fate::Overflow, now).unwrap();
}

#[tokio::test]
async fn the_evening_message_has_tomorrow_and_what_was_held_back() {
    let desk = Desk::with_mail(&[]);
    let events = [("Flight", "0640", "0830"), ("Review", "1400", "1500"), ("Dentist", "1430", "1530")];
    desk.put_calendar("own", &events.map(|(title, start, end)| on_wednesday(title, start, end)));
    desk.put_note("Taxes.md", "- [ ] File the return 📅 2026-03-04\n- [ ] Later 📅 2026-03-05\n");
    let laptop = Laptop::new(&desk, "UTC", "2026-03-03T19:00");
    laptop.remind("tomorrow at 5am", "Take the passport");
    laptop.remind("today at 11pm", "Lock up");
    laptop.remind("every day at 5pm", "Pills");
    laptop.wake("2026-03-03T19:00").await;
    hold_back(&laptop, "Ravi: Keynote");

    let sent = laptop.wake("2026-03-03T20:00").await;
    assert_eq!(
        texts(sent, "review"),
        ["Tomorrow, Wednesday, 4 March: first appointment at 06:40

Before 07:30, when this computer may still be asleep:
3. today 23:00  ⏰ Lock up
4. 05:00  ⏰ Take the passport
5. 06:40–08:30  Flight

6. 14:00–15:00  Review
7. 14:30–15:30  Dentist
8. 17:00  ⏰ Pills

9. Clash tomorrow 14:30: Review / Dentist

10. Due tomorrow: File the return

Held back today, to spare you the interruptions:
• Ravi: Keynote"]
    );
    assert_eq!(laptop.wake("2026-03-03T21:00").await, []);
    assert_has(
        &laptop.hear("/done 8 9 10", laptop.clock.now()).await,
        &["Done: Pills", "Done: Clash", "not due yet"],
    );
    assert_has(&laptop.hear("/reminders", laptop.clock.now()).await, &["Thu 5 Mar 2026, 17:00"]);
}

#[tokio::test]
async fn no_preview_comes_that_is_empty_stale_or_skipped() {
    let desk = Desk::with_mail(&[]);
    let daily = event("Swim", ":20260304T060000Z", ":20260304T070000Z", "RRULE:FREQ=DAILY\n");
    desk.put_calendar("own", &[daily]);
    let laptop = Laptop::new(&desk, "UTC", "2026-03-02T09:00");
    laptop.perform(Skip { routine: "evening".into(), day: "Thursday".into() });
    let mut sent = Vec::new();
    // Nothing on Tuesday; shut before Tuesday's evening; opened only in Wednesday's quiet hours; skipped.
    for time in ["02T09:10", "02T20:00", "03T09:10", "04T09:10", "04T23:00", "05T09:10", "05T20:00"] {
        sent.extend(laptop.wake(&format!("2026-03-{time}")).await);
    }
    assert_eq!(saying(&sent, "Tomorrow"), [""; 0]);
    assert_eq!(
        saying(&laptop.wake("2026-03-06T21:30").await, "Before 09:10").len(),
        1,
        "it has learned the mornings"
    );
}

#[tokio::test]
async fn a_preview_that_could_not_be_sent_expires_and_gives_back_what_it_held() {
    let desk = Desk::with_mail(&[]);
    desk.put_calendar("own", &[on_wednesday("Flight", "0940", "1130")]);
    let laptop = Laptop::new(&desk, "UTC", "2026-03-03T19:00");
    laptop.wake("2026-03-03T19:00").await;
    hold_back(&laptop, "Ravi: Keynote");
    laptop.webhook.fail_with(Some(503));
    assert_eq!(laptop.wake("2026-03-03T20:00").await, []);
    laptop.webhook.fail_with(None);
    assert_eq!(saying(&laptop.wake("2026-03-04T08:00").await, "Tomorrow"), [""; 0]);
    assert_eq!(saying(&laptop.wake("2026-03-04T21:00").await, "• Ravi: Keynote").len(), 1);
}

#[test]
fn an_evening_review_that_is_asked_for_looks_ahead_too() {
    let desk = busy_desk();
    desk.ok(&["remind", "tomorrow at 3pm", "Call the bank"]);
    let ran = desk.json(&["run", "evening"]);
    assert_has(ran["messages"][0]["text"].as_str().unwrap(), &["Evening review", "15:00  ⏰ Call the bank"]);
}
