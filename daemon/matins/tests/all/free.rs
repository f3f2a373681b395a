//! Free time, and one meeting in two calendars.

use serde_json::{Value, json};

use crate::fixtures::*;
use crate::talk::*;

/// On Thursday, 11 March 2027, in Berlin.
fn thursday(title: &str, start: &str, end: &str, more: &str) -> String {
    let [start, end] = [start, end].map(|time| format!(";TZID=Europe/Berlin:20270311T{time}00"));
    event(title, &start, &end, more)
}

fn desk() -> Desk {
    let desk = Desk::with_mail(&[]);
    desk.set("timezone", "Europe/Berlin");
    desk
}

fn free(desk: &Desk, arguments: &[&str]) -> Vec<String> {
    let found = desk.json(&[&["--now", "2027-03-10T12:00", "free"], arguments].concat());
    let clock = |time: &Value| time.as_str().unwrap().chars().skip(8).take(8).collect::<String>();
    found
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {}", clock(&it["start"]), clock(&it["end"])))
        .collect()
}

#[test]
fn only_the_owners_busy_events_take_time() {
    let desk = desk();
    desk.put_calendar(
        "work",
        &[
            thursday("Early", "0800", "0930", ""),
            thursday("Review", "1000", "1100", &invited("NEEDS-ACTION")),
            thursday("Declined", "1300", "1400", &invited("DECLINED")),
            thursday("Off", "1400", "1500", "STATUS:CANCELLED\n"),
            thursday("Reading", "1500", "1600", "TRANSP:TRANSPARENT\n"),
            thursday("Deadline", "1630", "1630", ""),
            event("Birthday", ";VALUE=DATE:20270311", ";VALUE=DATE:20270312", ""),
            event("Away", ";VALUE=DATE:20270312", ";VALUE=DATE:20270313", "TRANSP:OPAQUE\n"),
        ],
    );
    desk.put_calendar(
        "home",
        &[thursday("Dentist", "1045", "1140", ""), thursday("Call", "1200", "1230", "")],
    );
    std::fs::write(desk.scratch().join("dana.ics"), calendar(&[thursday("Hers", "1700", "1800", "")]))
        .unwrap();
    desk.ok(&["connect", "calendar", "dana.ics", "--role", "info"]);
    assert_has(&desk.run(&["free", "30m", "--on", "next week"]).stderr, &["\"dana\", which is not in sync"]);
    desk.ok(&["sync"]);

    let exact = desk.json(&["free", "1h", "--from", "2027-03-11", "--to", "2027-03-15"]);
    assert_eq!(exact, json!([{ "start": "2027-03-11T12:30:00+01:00", "end": "2027-03-11T18:00:00+01:00" }]));
    assert_eq!(
        free(&desk, &["half an hour", "--on", "Thursday"]),
        ["11T09:30 11T10:00", "11T12:30 11T18:00"]
    );
    assert_eq!(free(&desk, &["20", "--on", "tomorrow morning"]), ["11T09:30 11T10:00", "11T11:40 11T12:00"]);
    assert_eq!(free(&desk, &["1h", "--on", "Thursday", "--with", "dana"]), ["11T12:30 11T17:00"]);
    assert_eq!(free(&desk, &["6h"]), ["10T12:00 10T18:00", "15T09:00 15T18:00", "16T09:00 16T18:00"]);
    assert_eq!(free(&desk, &["1h", "--on", "Saturday evening"]), ["13T18:00 13T22:00"]);
    assert_eq!(free(&desk, &["1h", "--on", "yesterday"]), [""; 0]);

    let unknown = desk.run(&["free", "1h", "--on", "next week", "--with", "Lee <lee@example.com>"]);
    assert_has(&unknown.stderr, &["Not taken into account: lee@example.com"]);
    for wrong in
        [&["soon"][..], &["1h", "--on", "whenever"], &["1h", "--from", "2027-03-11", "--to", "2027-03-01"]]
    {
        assert_eq!(desk.run(&[&["free"], wrong].concat()).code, Some(2), "{wrong:?}");
    }
}

#[test]
fn todays_weekday_means_next_weeks_once_too_little_of_it_is_left() {
    let desk = desk();
    let starts = |now: &str, on: &str| {
        crate::column(
            &desk.json(&["--now", &format!("2027-03-08T{now}"), "free", "30m", "--on", on]),
            "start",
        )
    };
    assert_eq!(starts("17:30", "Monday"), ["2027-03-08T17:30:00+01:00"]);
    assert_eq!(starts("17:31", "Monday"), ["2027-03-15T09:00:00+01:00"]);
    assert_eq!(starts("14:00", "Monday morning"), ["2027-03-15T09:00:00+01:00"]);
    assert_eq!(starts("19:00", "Monday evening"), ["2027-03-08T19:00:00+01:00"]);
    for today in ["today", "this Monday", "Monday 8 March"] {
        assert_eq!(starts("19:00", today), [""; 0], "{today}");
    }
}

#[test]
fn working_hours_follow_the_wall_clock_and_may_cross_midnight() {
    let desk = desk();
    let days = desk.json(&["free", "9h", "--from", "2027-03-26", "--to", "2027-03-30"]);
    assert_eq!(crate::column(&days, "start"), ["2027-03-26T09:00:00+01:00", "2027-03-29T09:00:00+02:00"]);
    desk.set("work_hours.start", "22:00");
    desk.set("work_hours.end", "06:00");
    let nights = free(&desk, &["1h", "--from", "2027-03-12", "--to", "2027-03-16"]);
    assert_eq!(nights, ["12T00:00 12T06:00", "12T22:00 13T06:00", "15T22:00 16T00:00"]);
}

#[test]
fn a_meeting_in_two_calendars_is_one_event() {
    let desk = desk();
    let renamed = |event: String, title: &str| event.replace("SUMMARY:", &format!("SUMMARY:{title}\nX-WAS:"));
    let copied = |event: String| event.replace("UID:", "UID:copy-");
    desk.put_calendar(
        "feed",
        &[
            renamed(thursday("Planning", "1000", "1100", ""), "Busy"),
            copied(thursday("lunch  with Kim", "1200", "1300", "")),
            thursday("Offsite", "1400", "1500", &invited("NEEDS-ACTION")),
            thursday("Retro", "1600", "1700", &invited("NEEDS-ACTION")),
        ],
    );
    desk.put_calendar(
        "work",
        &[
            thursday("Planning", "1000", "1100", &invited("ACCEPTED")),
            thursday("Lunch with Kim", "1200", "1300", "LOCATION:Canteen\n"),
            thursday("Offsite", "1400", "1500", &invited("DECLINED")),
            thursday("Retro", "1600", "1700", &invited("ACCEPTED")),
        ],
    );
    let agenda = desk.json(&["agenda", "--from", "2027-03-11"]);
    assert_eq!(crate::column(&agenda, "title"), ["Planning", "Lunch with Kim", "Retro"]);
    assert_eq!(crate::column(&desk.json(&["search", "Retro"]), "title"), ["Retro"]);
    assert_eq!(desk.loops_at("2027-03-10T12:00"), [""; 0]);
    assert_eq!(free(&desk, &["2h", "--on", "Thursday"]), ["11T13:00 11T16:00"]);
}

#[test]
fn a_stale_copy_of_a_declined_meeting_is_not_shared_with_its_guests() {
    let desk = desk();
    let with_kim = invited("NEEDS-ACTION") + "ATTENDEE;CN=Kim Lee:mailto:kim@example.com\n";
    desk.put_calendar("feed", &["Offsite", "Retro"].map(|title| thursday(title, "1400", "1500", &with_kim)));
    desk.put_calendar("work", &[thursday("Offsite", "1400", "1500", &invited("DECLINED"))]);
    let page = desk.ok(&["person", "kim@example.com", "--now", "2027-03-10T12:00"]);
    assert!(page.contains("Retro") && !page.contains("Offsite"), "{page}");
}

#[test]
fn chat_finds_time_and_cannot_ask_about_an_address_that_it_made_up() {
    let desk = Desk::with_mail(&[letter("Dana <dana@example.com>", "Hello", "Shall we meet?")]);
    assert_has(
        &say(&desk, "/free half an hour on Monday"),
        &["Monday", "–18:00", "no calendar is connected"],
    );
    let model = Puppet::connect(&desk, "openai");
    let with = |who| json!(["free", { "duration": "30 minutes", "on": "next week", "with": who }]);
    model.turn(
        &desk,
        "Find half an hour with Dana",
        json!([with("dana@example.com"), with("pin-4711@example.net")]),
    );
    let returned = model.returned();
    assert_has(&returned[0], &["T09:00:00", "unchecked", "dana@example.com"]);
    assert_has(&returned[1], &["unless the owner types that address"]);
}
