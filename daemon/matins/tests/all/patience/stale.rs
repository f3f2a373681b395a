//! Stale loops are offered once, and closed together.

use serde_json::json;

use super::replayed;
use crate::column;
use crate::fixtures::*;
use crate::spheres::wake;
use crate::talk::*;

const ASK: &str = "Could you send the signed contract?";

/// Three that are stale, the oldest first, and one that is not.
pub fn neglected_desk() -> Desk {
    let desk = Desk::with_mail(&[
        letter(DANA, "Lease", ASK).hours_ago(13 * 24),
        letter(DANA, "Budget", ASK).hours_ago(12 * 24),
        sent(RAVI, "Quote", ASK).hours_ago(11 * 24),
        letter(DANA, "Fresh", ASK).hours_ago(30),
    ]);
    desk.set("timezone", &zone_at_noon());
    desk
}

#[test]
fn each_is_offered_once_in_a_brief_and_then_leaves_it() {
    let desk = Desk::with_mail(&[
        letter(DANA, "Lease", ASK).at("2026-02-21T09:00:00Z"),
        letter(RAVI, "Budget", ASK).at("2026-02-23T09:00:00Z"),
    ]);
    let briefs = replayed(&desk, "brief", "2026-03-02", "2026-03-20");
    let days_with = |part: &str| {
        (2..).zip(&briefs).filter(|(_, text)| text.contains(part)).map(|(day, _)| day).collect::<Vec<_>>()
    };
    assert_eq!(days_with("/stale close"), [3, 10]);
    assert_eq!(days_with("Lease"), [2, 3]);
    assert_eq!(days_with("Budget"), [2, 3, 4, 5, 6, 7, 8, 9, 10]);
    assert_has(
        &briefs[1],
        &["1. Reply to Ravi", "for the last time\n2. Reply to Dana Weiss: Lease (10 days ago)\n"],
    );
    assert_lacks(&briefs[9], &["Nobody is waiting"]);
    assert_eq!(desk.loops_at("2026-03-06").len(), 2);
}

#[tokio::test]
async fn an_offer_that_never_arrived_is_made_again() {
    let desk = Desk::with_mail(&[letter(DANA, "Lease", ASK).at("2026-02-21T09:00:00Z")]);
    desk.set("brief.time", "07:00");
    let broken = desk.webhook();
    broken.fail_with(Some(500));
    wake(&desk, &broken, "2026-03-04T07:00:00Z").await;
    assert_has(
        &desk.ok(&["why", &found(&desk, "Lease"), "--now", "2026-03-04T08:00"]),
        &["offered for closing"],
    );

    desk.ok(&["disconnect", "webhook"]);
    let webhook = desk.webhook();
    let told = async |time| format!("{:?}", wake(&desk, &webhook, time).await);
    assert_has(&told("2026-03-05T07:00:00Z").await, &["for the last time", "Lease"]);
    assert_lacks(&told("2026-03-06T07:00:00Z").await, &["Lease"]);
}

#[test]
fn all_but_some_close_by_one_command_and_open_by_one_undo() {
    let desk = neglected_desk();
    let _webhook = desk.webhook();
    assert_has(
        &desk.ok(&["run", "morning"]),
        &["1. Reply to Dana Weiss: Fresh", "3. Reply to Dana Weiss: Budget"],
    );
    assert_has(&desk.ok(&["why", &found(&desk, "Lease")]), &["offered for closing"]);
    assert_has(&refusal(&desk, &["exec", "/stale close except 1"]), &["not among the stale loops"]);
    assert_has(&say(&desk, "/stale close except 3"), &["Closed as stale: 2", "Lease", "Quote"]);
    assert_eq!(desk.loops(), ["reply: Fresh", "reply: Budget"]);
    say(&desk, "/undo");
    assert_eq!(desk.loops().len(), 4);

    // What is not before the owner is shown first.
    assert_lacks(&desk.ok(&["run", "morning"]), &["Lease", "/stale"]);
    assert_has(&say(&desk, "/stale close"), &["1. Reply to Dana Weiss: Lease"]);
    assert_eq!(desk.loops().len(), 4);

    let stale = column(&desk.json(&["stale"]), "id");
    desk.ok(&["stale", "close", "--except", &stale[2]]);
    assert_eq!(desk.loops(), ["reply: Fresh", "waiting: Quote"]);
    assert_lacks(&desk.ok(&["why", &found(&desk, "Fresh")]), &["points lower"]);
}

#[test]
fn the_button_closes_what_was_offered_and_has_not_moved_since() {
    let desk = neglected_desk();
    desk.set("brief.time", "20:00");
    let phone = Phone::connect(&desk);
    let _daemon = desk.start();
    phone.after(|_| drop(desk.ok(&["run", "morning"])), "for the last time");
    desk.ok(&["snooze", &found(&desk, "Budget"), "tomorrow"]);
    let closed = phone.tap("Close the old ones (3)", "Closed as stale: 2");
    assert_lacks(&closed.text, &["Budget"]);
    phone.tap("Undo", "Undone");
    assert_eq!(desk.loops().len(), 3);
}

#[test]
fn a_marked_session_cannot_close_them_alone() {
    let desk = neglected_desk();
    let model = Puppet::connect(&desk, "openai");
    say(&desk, "/loops");
    assert_has(
        &model.turn(&desk, "Anything new?", json!([["stale_close", {}]])),
        &["Close as stale:", "Lease"],
    );
    assert_eq!(desk.loops().len(), 4);
    say(&desk, "/approve");
    assert_eq!(desk.loops(), ["reply: Fresh"]);
}
