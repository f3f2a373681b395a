//! Calendars have roles, and a routine or a solo block alerts only with news.

use serde_json::json;

use super::replayed;
use crate::column;
use crate::fixtures::*;
use crate::sleep::wake;
use crate::talk::{assert_has, found};

/// Half an hour from that hour of a day in 2026.
fn at(title: &str, day: &str, hour: u8, more: &str) -> String {
    event(title, &format!(":2026{day}T{hour:02}0000Z"), &format!(":2026{day}T{hour:02}3000Z"), more)
}

fn hosted(more: &str) -> String {
    format!("{}{more}\n", invited("ACCEPTED"))
}

fn alerts(desk: &Desk, to: &str) -> Vec<String> {
    replayed(desk, "alert", "2026-03-02", to)
}

#[test]
fn only_what_is_out_of_the_ordinary_alerts() {
    let desk = Desk::with_mail(&[]);
    let shared = "ORGANIZER:mailto:abc@group.calendar.google.com\n";
    desk.put_calendar(
        "own",
        &[
            at("Stand-up", "0105", 8, &hosted("RRULE:FREQ=DAILY")),
            at("Gym", "0105", 19, "RRULE:FREQ=WEEKLY\nLOCATION:Long Road 1\n"),
            at("Focus time", "0302", 9, "LOCATION:Home office\n"),
            at("Reading", "0302", 20, shared),
            at("New series", "0302", 10, &hosted("RRULE:FREQ=DAILY")),
            at("Board", "0202", 11, &hosted("RRULE:FREQ=MONTHLY")),
            at("Check-up", "0302", 12, "LOCATION:Long Road 100\n"),
            at("Flight to London", "0302", 13, ""),
            at("Free", "0302", 14, &hosted("TRANSP:TRANSPARENT")),
            at("Declined", "0302", 14, &invited("DECLINED")),
            at("Cancelled", "0302", 14, &hosted("STATUS:CANCELLED")),
            event("Offsite", ";VALUE=DATE:20260302", ";VALUE=DATE:20260303", &hosted("TRANSP:OPAQUE")),
        ],
    );
    let expected = [
        "Mon 09:50 At 10:00: New series",
        "Mon 10:50 At 11:00: Board",
        "Mon 11:50 At 12:00: Check-up\nLong Road 100",
        "Mon 12:50 At 13:00: Flight to London",
    ];
    assert_eq!(alerts(&desk, "2026-03-04"), expected);
    let why = desk.ok(&["why", &found(&desk, "Stand-up"), "--now", "2026-03-02"]);
    assert_has(&why, &["only when there is news about it: it is a routine"]);
}

#[test]
fn a_routine_alerts_with_its_news() {
    let desk = Desk::with_mail(&[
        letter(DANA, "Invoice", "Here is the invoice.").at("2026-03-01T12:00:00Z"),
        letter(RAVI, "Standup desk for sale", "Hardly used.").at("2026-03-01T12:00:00Z"),
        letter(DANA, "Numbers", "These are for tomorrow's standup.").at("2026-03-05T15:00:00Z"),
    ]);
    let usual = "LOCATION:Room 2\nDESCRIPTION:Round the table";
    let instead = |day, hour, more: &str| {
        at("Stand-up", day, hour, &hosted(&format!("RECURRENCE-ID:2026{day}T090000Z\n{more}")))
    };
    desk.put_calendar(
        "own",
        &[
            at("Stand-up", "0105", 9, &hosted(&format!("RRULE:FREQ=DAILY\n{usual}"))),
            instead("0303", 11, usual),
            instead("0304", 9, "LOCATION:Room 5\nURL:https://example.com/call"),
            instead(
                "0305",
                9,
                &format!("{usual}\\nThe outage\nATTENDEE;CN=Ravi Menon:mailto:ravi@example.com"),
            ),
        ],
    );
    let sent = alerts(&desk, "2026-03-09");
    let [moved, elsewhere, agenda, mail] = &sent[..] else { panic!("{sent:#?}") };
    assert_has(moved, &["Tue 10:50 At 11:00: Stand-up\nMoved from today 09:00\nRoom 2"]);
    assert_has(elsewhere, &["Stand-up\nNew place: Room 5\nThe link is new.\nhttps://example.com/call"]);
    assert_has(agenda, &["Newly invited: Ravi Menon\nNew on the agenda: The outage"]);
    assert_eq!(mail, "Fri 08:50 At 09:00: Stand-up\nDana Weiss wrote about it (yesterday): Numbers\nRoom 2");
}

#[tokio::test]
async fn a_change_to_a_whole_series_is_news_once() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    let put = |hour, room: &str| {
        desk.put_calendar(
            "own",
            &[at("Sync", "0105", hour, &hosted(&format!("RRULE:FREQ=WEEKLY\nLOCATION:{room}")))],
        )
    };
    let alerts = async |time| {
        wake(&desk, &webhook, &format!("2026-03-{time}:00Z"))
            .await
            .into_iter()
            .map(|sent| sent.text)
            .collect::<String>()
    };
    put(9, "Room 2");
    assert!(!alerts("02T08:50").await.contains("At 09:00"));
    put(10, "Room 5");
    alerts("05T12:00").await;
    assert_has(&alerts("09T09:50").await, &["At 10:00: Sync\nThe series has a new time.\nNew place: Room 5"]);
    alerts("16T08:00").await;
    assert_eq!(alerts("16T09:50").await, "");
}

#[tokio::test]
async fn a_calendar_for_information_is_shown_and_no_more() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    let both = at("Parents' evening", "0302", 16, &hosted(""));
    let family = [
        at("School play", "0302", 10, &format!("LOCATION:Long Road 7\n{}", invited("NEEDS-ACTION"))),
        at("Swimming", "0302", 12, &hosted("")),
        both.clone(),
    ];
    desk.put_calendar("family", &family);
    desk.set("connections.family.role", "info");
    desk.put_calendar("own", &[at("Review", "0302", 10, &hosted("")), both]);

    assert_eq!(
        alerts(&desk, "2026-03-03"),
        ["Mon 09:50 At 10:00: Review", "Mon 15:50 At 16:00: Parents' evening"]
    );
    assert_eq!(desk.loops_at("2026-03-02"), [""; 0]);
    let free =
        desk.json(&["free", "5h", "--from", "2026-03-02", "--to", "2026-03-03", "--now", "2026-03-02"]);
    assert_eq!(column(&free, "start"), ["2026-03-02T10:30:00+00:00"]);
    let brief = desk.json(&["brief", "--now", "2026-03-02"]);
    assert_has(
        brief["text"].as_str().unwrap(),
        &["12:00–12:30  Swimming (info: family)\n4. 16:00–16:30  Parents' evening\n"],
    );
    assert_eq!(brief["events"][2]["for_information"], json!("info: family"));
    assert_has(&desk.ok(&["agenda", "--now", "2026-03-02"]), &["Swimming (info: family)"]);

    // Its changes are no news, and its lagging copy hides none.
    wake(&desk, &webhook, "2026-03-02T07:30:00Z").await;
    desk.put_calendar("family", &[at("Swimming", "0302", 14, &hosted("")), family[2].clone()]);
    desk.put_calendar("own", &[at("Review", "0302", 10, &hosted(""))]);
    let sent = wake(&desk, &webhook, "2026-03-02T08:00:00Z").await;
    assert_eq!(
        sent.iter().map(|sent| &sent.text).collect::<Vec<_>>(),
        ["Cancelled: Parents' evening, today 16:00"]
    );
}
