//! Reminders and snoozes. The commands run in the present, so the virtual clock is set far ahead.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use matins_actions::change::Snooze;
use matins_domain::Message;
use matins_testkit::process::wait_for;
use matins_testkit::webhook::WebhookReceiver;

use crate::fixtures::*;
use crate::sleep::{app_at, wake};
use crate::{column, home};

/// Quiet all day, so that nothing but reminders is sent.
fn quiet_desk(letters: &[Letter]) -> (Desk, WebhookReceiver) {
    let desk = Desk::with_mail(letters);
    desk.set("quiet_hours.start", "00:00");
    desk.set("quiet_hours.end", "23:59:59");
    let webhook = desk.webhook();
    (desk, webhook)
}

async fn texts(desk: &Desk, webhook: &WebhookReceiver, time: Timestamp) -> Vec<String> {
    wake(desk, webhook, &time.to_string()).await.into_iter().map(|message| message.text).collect()
}

fn hours(count: i64) -> SignedDuration {
    SignedDuration::from_hours(count)
}

fn set(desk: &Desk, when: &str, text: &str) -> (String, Timestamp) {
    let set = desk.json(&["remind", when, text]);
    (set["id"].as_str().unwrap().to_owned(), set["due"].as_str().unwrap().parse().unwrap())
}

#[test]
fn a_phrase_is_resolved_in_the_owners_zone_or_refused() {
    let home = home();
    home.ok(&["config", "set", "timezone", "Europe/Berlin"]);
    let preview =
        |when| home.run(&["--json", "remind", when, "Call", "--dry-run", "--now", "2026-03-28T12:00"]);
    assert!(preview("tomorrow at 5pm").succeeded().contains("2026-03-29T17:00:00+02:00"));
    for refused in ["when the cows come home", "2026-03-27T12:00"] {
        assert_eq!(preview(refused).code, Some(2), "{refused}");
    }
    assert_eq!(home.run(&["remind", "in 1 hour", " "]).code, Some(2));
    assert_eq!(column(&home.json(&["reminders"]), "id"), [""; 0]);
    let warned = home.run(&["remind", "in 1 hour", "Call"]).stderr;
    assert!(warned.contains("matins start") && warned.contains("matins connect"), "{warned}");
}

#[tokio::test]
async fn a_reminder_passes_quiet_hours_word_for_word_and_can_be_snoozed() {
    let (desk, webhook) = quiet_desk(&[]);
    let words = "Call *Dana* <re> {title} & \"the lease\"\n  today";
    let (id, due) = set(&desk, "in 2 hours", words);
    let (ended, _) = set(&desk, "in 2 hours", "Never");
    desk.ok(&["done", &ended]);
    assert_eq!(texts(&desk, &webhook, due - hours(1)).await, [""; 0]);
    assert_eq!(texts(&desk, &webhook, due).await, [words]);
    assert_eq!(texts(&desk, &webhook, due).await, [""; 0]);

    desk.ok(&["snooze", &id, &(due + hours(3)).to_string()]);
    assert_eq!(texts(&desk, &webhook, due + hours(3)).await, [words]);
}

#[tokio::test]
async fn after_days_asleep_every_reminder_comes_once_in_one_late_message() {
    let (desk, webhook) = quiet_desk(&[]);
    let (_, first) = set(&desk, "every day at 8am", "Pills");
    set(&desk, "in 3 hours", "Bank");
    let [text] = &texts(&desk, &webhook, first + hours(73)).await[..] else { panic!("not one message") };
    assert!(
        text.starts_with("Late") && text.matches("Pills").count() == 1 && text.contains("Bank"),
        "{text}"
    );
    assert_eq!(texts(&desk, &webhook, first + hours(96)).await, ["Pills"]);
}

#[tokio::test]
async fn a_repeating_reminder_follows_the_zone_and_a_one_off_keeps_its_instant() {
    let (desk, webhook) = quiet_desk(&[]);
    let (_, first) = set(&desk, "every day at 8am", "Pills");
    set(&desk, &(first + hours(24)).to_string(), "Bank");
    assert_eq!(texts(&desk, &webhook, first).await, ["Pills"]);
    desk.set("timezone", "Etc/GMT+5");
    for (later, expected) in [(5, vec![]), (24, vec!["Bank"]), (29, vec!["Pills"])] {
        assert_eq!(texts(&desk, &webhook, first + hours(later)).await, expected, "{later} hours on");
    }
}

#[tokio::test]
async fn a_snoozed_loop_comes_back_even_after_weeks_unless_it_has_closed() {
    let answered = letter(RAVI, "Room", "Could you book the room?");
    let (desk, webhook) =
        quiet_desk(&[letter(DANA, "Contract", "Could you sign the contract?"), answered.clone()]);
    let until = Timestamp::now() + hours(24 * 40);
    for id in column(&desk.json(&["loops"]), "id") {
        desk.ok(&["snooze", &id, &until.to_string()]);
    }
    assert_eq!(desk.loops(), [""; 0]);
    desk.deliver(&sent(RAVI, "Re: Room", "Booked.").answering(&answered));
    desk.ok(&["sync"]);
    let [text] = &texts(&desk, &webhook, until).await[..] else { panic!("not one message") };
    assert!(text.starts_with("Reply to Dana Weiss: Contract"), "{text}");
    assert_eq!(desk.loops_at(&until.to_string()), ["reply: Contract"]);

    let id = column(&desk.json(&["loops", "--now", &until.to_string()]), "id").remove(0);
    let again = Snooze { id, when: "in 2 hours".to_owned() };
    app_at(&desk, &(until + hours(1)).to_string()).as_owner().perform(again).unwrap();
    assert_eq!(desk.loops_at(&(until + hours(4)).to_string()), ["reply: Contract"], "snoozed twice");
}

#[test]
fn the_brief_names_the_days_reminders() {
    let home = home();
    home.ok(&["remind", "2099-03-04T17:00", "Call the bank"]);
    assert!(home.ok(&["brief", "--now", "2099-03-04T07:30"]).contains("Reminders\n1. 17:00 Call the bank"));
    assert!(!home.ok(&["brief", "--now", "2099-03-03T07:30"]).contains("bank"));
}

#[test]
fn no_reminder_is_lost_to_kills_or_failing_channels() {
    const COUNT: usize = 200;
    let (desk, webhook) = quiet_desk(&[]);
    let spare = crate::routing::hook(&desk, "spare");
    let mut random = fastrand::Rng::with_seed(7);
    // They fall due as they are set, in rounds that each end with kill -9.
    for round in (0..COUNT).collect::<Vec<_>>().chunks(8) {
        for number in round {
            set(
                &desk,
                &(Timestamp::now() + SignedDuration::from_millis(random.i64(0..1500))).to_string(),
                &format!("<{number}>"),
            );
        }
        webhook.fail_with([None, None, Some(503), Some(401)][random.usize(0..4)]);
        spare.fail_with((random.u8(0..4) == 0).then_some(503));
        let _daemon = desk.spawn();
        std::thread::sleep(Duration::from_millis(random.u64(20..400)));
    }
    spare.fail_with(None);
    webhook.fail_with(Some(401));
    set(&desk, &Timestamp::now().to_string(), "While it is dead");
    let _daemon = desk.start();
    wait_for("a reminder that takes the other channel", || {
        desk.run(&["run", "check"]);
        spare.messages().iter().any(|message| message.text.contains("While it is dead")).then_some(())
    });
    webhook.fail_with(None);
    wait_for("every reminder", || {
        // This also cuts short the pause after a failure.
        desk.run(&["run", "check"]);
        let all: String =
            [webhook.messages(), spare.messages()].concat().into_iter().map(|message| message.text).collect();
        (0..COUNT).all(|number| all.contains(&format!("<{number}>"))).then_some(())
    });
    let mut ids: HashMap<String, HashSet<String>> = HashMap::new();
    for request in
        [webhook.requests(), spare.requests()].concat().iter().filter(|request| !request.body.is_empty())
    {
        let Message { id, text, .. } = serde_json::from_str(&request.body).unwrap();
        for line in text.lines().filter(|line| line.starts_with('<')) {
            ids.entry(line.to_owned()).or_default().insert(id.clone());
        }
    }
    assert!(webhook.requests().len() > webhook.messages().len(), "the channel never failed");
    assert!(ids.len() == COUNT && ids.values().all(|ids| ids.len() == 1), "{ids:?}");
}
