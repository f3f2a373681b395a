//! Reminders as alarms, on a real CalDAV server.

use matins_actions::change::{Done, Grant, Revoke, Snooze, Travel, Undo};
use matins_domain::{Clock, Label};
use matins_store::AuditFilter;
use matins_testkit::process::wait_for;
use matins_testkit::radicale::Radicale;

use super::{Laptop, saying};
use crate::column;
use crate::fixtures::*;
use crate::talk::*;

const OWN: &str = "matins-reminders";

fn desk_with(server: &Radicale) -> Desk {
    server.make_calendar("home");
    let desk = Desk::with_mail(&[]);
    desk.connect_with_secret(&["calendar", &server.url(), "--name", "cal"], Radicale::PASSWORD);
    desk.ok(&["sync"]);
    desk
}

/// "DDTHHMM title" of each event that rings at its start, in order.
fn alarms(server: &Radicale) -> Vec<String> {
    let text = server.text(OWN);
    let ringing = text.split("BEGIN:VEVENT").filter(|event| event.contains("TRIGGER:PT0S"));
    let line = |event: &str| {
        let value = |name| event.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        format!("{} {}", value("DTSTART:").get(6..13).unwrap(), value("SUMMARY:"))
    };
    let mut lines: Vec<String> = ringing.map(line).collect();
    lines.sort();
    lines
}

fn grant(laptop: &Laptop, until: Option<&str>) -> String {
    laptop
        .perform(Grant { tool: "alarms".into(), destination: "cal".into(), until: until.map(Into::into) })
        .name
}

fn writes(laptop: &Laptop) -> usize {
    let log = laptop.app().records.audit_log(&AuditFilter { limit: 500, ..AuditFilter::default() }).unwrap();
    log.iter().filter(|entry| entry.action == "alarms").count()
}

#[test]
fn under_the_grant_a_reminder_becomes_an_alarm_and_never_comes_back() {
    let server = Radicale::start();
    let desk = desk_with(&server);
    desk.put_calendar("file", &[]);
    desk.ok(&["remind", "in 3 hours", "Collect the parcel; then, home"]);
    assert_has(&say(&desk, "/alarms"), &["matins grant alarms cal"]);
    assert_has(&refusal(&desk, &["grant", "alarms", "file"]), &["can only be read"]);
    assert_has(&desk.ok(&["grant", "alarms", "cal"]), &["mirrored as alarms into “Matins reminders” in cal"]);
    assert_has(&alarms(&server).concat(), &["Collect the parcel\\; then\\, home"]);
    assert_lacks(&server.text("home"), &["VEVENT"]);

    // Nor as a copy of that calendar.
    std::fs::write(desk.scratch().join("file.ics"), server.text(OWN)).unwrap();
    desk.ok(&["sync"]);
    let day_after = (jiff::Timestamp::now() + matins_domain::days(2)).to_string();
    assert_eq!(column(&desk.json(&["agenda", "--to", day_after.get(..10).unwrap()]), "id"), [""; 0]);
    assert_eq!(column(&desk.json(&["search", "parcel"]), "id"), [""; 0]);

    let _daemon = desk.start();
    desk.ok(&["remind", "in 4 hours", "Tea"]);
    wait_for("the second alarm", || (alarms(&server).len() == 2).then_some(()));
    desk.ok(&["revoke", desk.json(&["alarms"])["grant"].as_str().unwrap()]);
    wait_for("no alarm", || alarms(&server).is_empty().then_some(()));
}

#[tokio::test]
async fn the_calendar_follows_the_rows() {
    let server = Radicale::start();
    let desk = desk_with(&server);
    let laptop = Laptop::new(&desk, "Europe/Berlin", "2026-03-02T12:00");
    let held = async || {
        laptop.settle(false).await;
        alarms(&server)
    };
    let granted = grant(&laptop, None);
    let bank = laptop.remind("tomorrow at 6am", "Bank");
    laptop.remind("every Thursday at 8am", "Bins");
    assert_eq!(held().await, ["03T0500 Bank", "05T0700 Bins", "12T0700 Bins"]);
    let theirs = event("Theirs", ":20260310T090000Z", ":20260310T100000Z", "");
    server.put_event(OWN, "theirs", &calendar(&[theirs]));

    let before = writes(&laptop);
    laptop.wake("2026-03-02T15:00").await;
    assert_eq!(writes(&laptop), before, "nothing has changed");

    laptop.perform(Snooze { id: bank.clone(), when: "Wednesday at 6am".into() });
    assert_eq!(held().await[0], "04T0500 Bank");
    laptop.perform(Done { id: bank });
    assert_eq!(held().await, ["05T0700 Bins", "12T0700 Bins"]);
    laptop.perform(Undo { id: None });
    laptop.perform(Travel { place: "New York".into(), until: "Friday".into() });
    assert_eq!(held().await, ["04T0500 Bank", "05T1300 Bins", "12T0700 Bins"], "by then the stay is over");
    laptop.fly_to("Europe/London");
    laptop.wake("2026-03-07T12:00").await;
    assert_eq!(alarms(&server), ["12T0800 Bins", "19T0800 Bins"]);

    laptop.perform(Revoke { id: granted });
    assert_eq!(held().await, [""; 0]);
    assert_has(&server.text(OWN), &["Theirs"]);
    let before = writes(&laptop);
    laptop.remind("tomorrow", "Unmirrored");
    assert_eq!((held().await.len(), writes(&laptop)), (0, before));
}

#[tokio::test]
async fn words_that_must_not_go_there_are_left_out() {
    let server = Radicale::start();
    let desk = desk_with(&server);
    desk.set("connections.mail.local_only", "true");
    let laptop = Laptop::new(&desk, "UTC", "2026-03-02T12:00");
    let (id, records) = (laptop.remind("tomorrow at 6am", "Ask about the biopsy"), &laptop.app().records);
    let mut reminder = records.reminder(id.parse().unwrap()).unwrap().unwrap();
    reminder.label = Label::of(&["mail"]);
    records.set_reminder(&reminder, laptop.clock.now()).unwrap();
    laptop.remind("tomorrow at 7am", "Flowers");
    grant(&laptop, None);
    laptop.settle(false).await;
    assert_eq!(alarms(&server), ["03T0600 Reminder", "03T0700 Flowers"]);
    assert_lacks(&server.text(OWN), &["biopsy"]);

    desk.set("connections.cal.sphere", "work");
    laptop.settle(false).await;
    assert_eq!(alarms(&server), ["03T0600 Reminder", "03T0700 Reminder"]);
}

#[tokio::test]
async fn it_is_offered_once_when_it_would_help_and_the_end_of_its_grant_is_told() {
    let server = Radicale::start();
    let desk = desk_with(&server);
    let laptop = Laptop::new(&desk, "UTC", "2026-03-02T12:00");
    laptop.remind("every day at 6am", "Pills");
    assert_eq!(saying(&laptop.wake("2026-03-02T12:00").await, "grant alarms").len(), 0);
    assert_eq!(saying(&laptop.wake("2026-03-02T20:00").await, "matins grant alarms cal").len(), 1);
    assert_eq!(saying(&laptop.wake("2026-03-03T09:00").await, "grant alarms").len(), 0);

    grant(&laptop, Some("in 2 days"));
    laptop.settle(false).await;
    assert_eq!(alarms(&server).len(), 13);
    let mut sent = laptop.wake("2026-03-05T10:00").await;
    sent.extend(laptop.wake("2026-03-05T11:00").await);
    assert_eq!((saying(&sent, "the grant has run out").len(), alarms(&server).len()), (1, 0), "{sent:?}");
}

#[tokio::test]
async fn being_offline_is_one_problem_and_is_made_up_for() {
    let server = Radicale::start();
    let desk = desk_with(&server);
    let mut laptop = Laptop::new(&desk, "UTC", "2026-03-02T12:00");
    grant(&laptop, None);
    let closed = format!("http://{}@127.0.0.1:{}/", Radicale::USER, matins_testkit::process::free_port());
    desk.set("connections.cal.target", &closed);
    laptop.remind("tomorrow at 6am", "Bank");
    let mut sent = Vec::new();
    for time in ["12:00", "12:30", "13:00", "13:30", "14:00"] {
        sent.extend(laptop.wake(&format!("2026-03-02T{time}")).await);
    }
    assert_eq!(sent.iter().filter(|message| message.kind == "problem").count(), 1, "{sent:?}");
    assert_has(&desk.ok(&["alarms", "--now", "2026-03-02T14:00"]), &["⚠"]);

    desk.set("connections.cal.target", &server.url());
    laptop.restart();
    laptop.wake("2026-03-02T14:01").await;
    assert_eq!(alarms(&server), ["03T0600 Bank"]);
    desk.ok(&["sync"]);
    assert!(laptop.app().records.troubles().unwrap().is_empty());
}
