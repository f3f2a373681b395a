//! What must hold of the week, however its wording changes.

use super::*;
use crate::talk::assert_lacks;

const UNASKED: &[&str] = &["brief", "notice", "digest", "alert", "review", "reminder", "question"];

#[test]
fn each_working_day_brings_150_mails() {
    let received = mail::received();
    for day in 2..=6 {
        let count = received.iter().filter(|time| time.in_tz("Europe/Berlin").unwrap().day() == day).count();
        assert!(count >= 150, "{count} on the {day}th");
    }
}

#[test]
fn only_replies_that_are_owed_come_up() {
    assert_sent("03-03", "brief", &["Vendor contract", "Zählerstand", "Hiring plan", "Easter"]);
    let settled = ["Release notes", "sandbox", "Staging password", "We shipped", "Ticket", "Change request"];
    let noise =
        ["Build", "OPS-", "charger", "Campaign", "parcel", "Postfach", "Last chance", "northwind/api"];
    assert_lacks(&all("", &["brief", "notice", "digest"]), &[&settled[..], &noise].concat());
}

#[test]
fn loops_fade_and_stale_ones_are_offered_once() {
    assert_eq!(times("brief", "Priya Nair: Lunch"), ["03-03 08:10"]);
    assert_eq!(times("brief", "Podcast guest"), ["03-02 07:30"]);
    assert_sent("03-02 08:30", "reply", &["Offsite photos", "Wiki structure", "Podcast guest"]);
}

#[test]
fn old_boxes_are_no_tasks_and_done_ticks_the_box() {
    assert_lacks(&TRANSCRIPT, &["cello", "cellar"]);
    assert_sent("03-03 08:16", "write", &["Tick in Household.md: Renew the parking permit"]);
    assert_eq!(times("brief", "parking permit"), ["03-03 08:10"]);
}

#[test]
fn a_day_has_five_interruptions_at_most() {
    let on_day = |day| {
        let day = format!("03-0{day}");
        entries().filter(|it| it.time.starts_with(&day) && ["notice", "question"].contains(&it.kind)).count()
    };
    assert_eq!(on_day(3), 5);
    assert!((2..=9).all(|day| on_day(day) <= 5));
    assert_sent("03-03", "digest", &["On-call swap", "Audit evidence", "Purchase order"]);
}

#[test]
fn calendars_keep_to_their_roles() {
    assert_sent("03-02", "brief", &["Ada swimming", "Clash tomorrow 14:30"]);
    assert!(TRANSCRIPT.lines().filter(|line| line.contains("Clash")).all(|line| line.contains("14:30")));
    // The choir is from 10 to 12, and the dentist until 15:15.
    assert_sent("03-02 11:05", "reply", &["09:45–14:00", "15:15–18:00"]);
    assert_lacks(&all("", &["alert"]), &["swimming", "choir", "Focus time"]);
    assert_eq!(times("alert", "Stand-up"), ["03-05 08:20"]);
    assert_sent("03-05 08:20", "alert", &["Priya Nair wrote about it"]);
}

#[test]
fn the_days_follow_the_owner_abroad() {
    let briefs = entries().filter(|it| (it.kind, it.connection) == ("brief", "telegram")).map(|it| it.time);
    let mornings = ["02 07:30", "03 08:10", "04 11:30", "05 07:30", "06 07:30", "07 09:00", "09 07:30"];
    assert_eq!(briefs.collect::<Vec<_>>(), mornings.map(|time| format!("03-{time}")));
    assert_sent("03-04 11:30", "reply", &["London time through Friday"]);
    assert_sent("03-05 08:45", "reminder", &["take the tablets"]);
    assert_eq!(times("reminder", "call the bank"), ["03-05 11:00"], "noon in Berlin");
    for zone in ["London time", "Athens time", "Berlin time"] {
        assert_eq!(TRANSCRIPT.matches(zone).count(), 1, "{zone}");
    }
}

#[test]
fn time_off_silences_work_alone() {
    let off = entries().filter(|it| ("03-06 12:01".."03-09").contains(&it.time));
    assert!(off.into_iter().all(|it| it.connection != "slack" && it.connection != "ntfy"));
    assert_sent("03-06", "notice", &["Ausflug"]);
    assert_eq!(times("brief", "Board slides"), ["03-09 07:30"]);
}

#[test]
fn work_and_home_stay_apart() {
    let work = ["Dana", "Ravi", "Mei", "Stand-up", "Design review", "northwind"];
    let home = ["Dentist", "Flight", "Grace", "Zählerstand", "Ada", "tablets", "ladder", "parking"];
    assert_has(&on("slack"), &work);
    assert_has(&on("telegram"), &home);
    assert_lacks(&on("slack"), &home);
    assert_lacks(&on("telegram"), &work);
    assert_sent("03-02 18:00", "reply", &["Nothing found", "Personal things are not shown here"]);
    // Slack is silent, and Telegram may not stand in.
    assert_eq!(on("ntfy").trim(), "Notice: 1. It comes in full on another channel.");
    assert_eq!(times("notice", "Renewal call"), ["03-05 07:00"]);
}

#[test]
fn a_shut_laptop_loses_nothing() {
    assert_sent("03-03 20:00", "review", &["may still be asleep", "07:05–09:05  Flight to London"]);
    assert_has(&on("own"), &["Matins reminders", "Next: call the bank, 2026-03-05T11:00:00Z"]);
    assert_sent("03-04 11:30", "brief", &["Late:", "⏰ take the tablets"]);
    assert_eq!(
        times("reminder", "check in for the flight"),
        ["03-03 13:10"],
        "written at 12:50, read at 13:00"
    );
}

#[test]
fn everything_works_from_the_phone() {
    assert_lacks(&all("", UNASKED), &["http", "matins "]);
    assert_sent("03-03 08:15", "reply", &["bitte teilen Sie uns"]);
    assert_sent("03-05 07:35", "reply", &["Snoozed until Saturday", "ladder"]);
    assert_sent("03-05 07:41", "write", &["Mail to grace@okafor.example", "on the Saturday"]);
    assert_sent("03-03", "brief", &["Forwarded: Can you bring the ladder back? (due Thursday)"]);

    assert_sent("03-04 13:00", "reply", &["Since today 11:30", "Closed", "1 of 3"]);
    assert_eq!(times("write", "Mail to yusuf@northwind.example"), ["03-04 13:02"]);
    assert_eq!(times("reminder", "Vendor contract"), ["03-05 09:00"]);
    assert_lacks(&all("03-05", UNASKED), &["Audit evidence", "Hiring plan"]);
}

#[test]
fn a_one_to_one_is_prepared_and_its_promises_are_kept() {
    let agenda = ["on-call rota", "Hiring plan", "Q2 budget figures", "Round prices", "billing migration"];
    assert_sent("03-02 15:50", "alert", &agenda);
    assert_sent("03-05", "brief", &["I'll send the rota by Thursday (due today)"]);
    assert_sent("03-09 15:50", "alert", &["send the rota", "book the interview room", "outage drill"]);
    assert_lacks(&all("03-09 15:50", &["alert"]), &["To raise"]);
}
