//! Loops fade when their date passes.

use crate::column;
use crate::fixtures::*;
use crate::sleep::say_at;
use crate::talk::{assert_has, found};

const MONDAY: &str = "2026-03-02T09:00:00Z";

fn titles(desk: &Desk, now: &str) -> Vec<String> {
    let mut titles = column(&desk.json(&["loops", "--now", now]), "title");
    titles.sort();
    titles
}

#[test]
fn an_occasion_fades_at_once_and_a_deadline_after_a_week() {
    let asks = |subject, body| letter(DANA, subject, body).at(MONDAY);
    let desk = Desk::with_mail(&[
        asks("Lunch", "Hi Sam,\n\nare you free for lunch\ntomorrow? Let me know.\n\nDana"),
        asks("Besprechung", "Kannst du am Dienstag an der Besprechung teilnehmen?"),
        asks("Réunion", "Peux-tu participer à la réunion de mardi ?"),
        asks("Llamada", "¿Puedes unirte a la llamada del martes?"),
        sent(RAVI, "Call", "Can you join Tuesday's call?").at(MONDAY),
        asks("Report", "Please send the report by Wednesday."),
        asks("Slides", "Could you send me the slides from Tuesday's call?"),
    ]);
    let on = |day: &str| titles(&desk, &format!("2026-03-{day}"));
    assert_eq!(on("03T23:00").len(), 7);
    assert_eq!(on("04"), ["Report", "Slides"]);
    assert_eq!(on("11T23:00"), ["Report", "Slides"]);
    assert_eq!(on("12"), ["Slides"]);
    assert_has(
        &desk.ok(&["brief", "--now", "2026-03-05"]),
        &["Report (3 days ago), overdue (due yesterday)"],
    );

    let open = desk.json(&["loops", "--now", MONDAY]);
    let lunch = open.as_array().unwrap().iter().find(|open| open["title"] == "Lunch").unwrap();
    for id in [lunch["id"].as_str().unwrap(), &found(&desk, "lunch")] {
        let why = desk.ok(&["why", id, "--now", "2026-03-04"]);
        assert_has(&why, &["faded after Tue 3 Mar, because what it asked about was over by then"]);
    }
    assert_has(
        &desk.ok(&["why", &found(&desk, "report"), "--now", "2026-03-12"]),
        &["more than 7 days overdue"],
    );
}

#[test]
fn a_request_in_a_chat_fades_too() {
    let (home, slack) = (crate::home(), matins_testkit::slack::StandInSlack::start());
    slack.said(50, "UDANA", "DDANA", "are you free for lunch tomorrow?");
    slack.said(49, "URAVI", "DRAVI", "can you approve my expenses?");
    slack.said(48, "URAVI", "DRAVI", "can you join the call tomorrow?");
    slack.connect_inbox(&home);
    home.ok(&["sync"]);
    let open = |days| {
        let now = (jiff::Timestamp::now() + matins_domain::days(days)).to_string();
        column(&home.json(&["loops", "--now", &now]), "line").concat()
    };
    assert_has(&open(0), &["lunch"]);
    assert!(open(2).contains("Ravi") && !open(2).contains("lunch"), "{}", open(2));
}

#[tokio::test]
async fn whatever_may_still_be_wanted_stays() {
    let invites = |subject| letter(DANA, subject, "Can you join Tuesday's call?").at(MONDAY);
    let (moved, contract) =
        (invites("moved"), letter(DANA, "both", "Could you send the contract?").at(MONDAY));
    let own = sent(RAVI, "awaited", "Could you send the contract?").at(MONDAY);
    let desk = Desk::with_mail(&[
        letter(DANA, "two", "Can you join Tuesday's call?\n\nPlease also sign the contract.").at(MONDAY),
        letter(DANA, "Re: moved", "It is on Thursday now.").after(&moved),
        invites("Re: both").after(&contract),
        sent(RAVI, "Re: awaited", "Can you join Tuesday's call?").after(&own),
        invites("flagged").flags("F"),
        invites("snoozed"),
        invites("plain"),
        moved,
        contract,
        own,
    ]);
    say_at(&desk, "2026-03-02T12:00:00Z", &format!("/snooze {} thursday", found(&desk, "snoozed"))).await;
    assert_eq!(
        titles(&desk, "2026-03-06"),
        ["Re: awaited", "Re: both", "flagged", "moved", "snoozed", "two"]
    );
}
