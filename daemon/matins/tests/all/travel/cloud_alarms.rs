//! Reminders as alarms, with the stand-ins for Google and Microsoft.

use matins_testkit::calendars::{CloudCalendar, Common, Google};
use matins_testkit::home::TestHome;
use serde_json::{Value, json};

use crate::column;
use crate::talk::*;

const ADDRESS: &str = "sam@example.org";

/// `events` gives what the second calendar holds, and `title` names the key of an event's title.
fn mirror_on<Vendor: AsMut<Common> + Send + 'static>(
    vendor: &CloudCalendar<Vendor>,
    title: &str,
    events: impl Fn() -> Vec<Value>,
) -> Value {
    let home = connected(vendor);
    let titles = || {
        let mut titles = column(&json!(events()), title);
        titles.sort();
        titles
    };
    home.ok(&["grant", "alarms", "cal"]);
    let bank = home.json(&["remind", "2036-03-03T06:00", "Bank"])["id"].take();
    home.ok(&["done", bank.as_str().unwrap()]);
    assert_eq!(titles(), [""; 0]);
    home.ok(&["undo"]);
    assert_eq!(titles(), ["Bank"]);
    let alarm = events().remove(0);

    // It breaks off after it has added the new alarm, and before it has removed the old.
    vendor.server.fail(3, 503, &[], json!({}));
    home.ok(&["snooze", bank.as_str().unwrap(), "2036-03-04T06:00"]);
    assert_eq!(titles(), ["Bank", "Bank"]);
    assert_has(&home.ok(&["alarms"]), &["⚠", "503"]);
    vendor.common(|common| common.page_size = 1);
    home.ok(&["remind", "2036-03-05T06:00", "Tea"]);
    assert_eq!(titles(), ["Bank", "Tea"]);
    assert_lacks(&home.ok(&["alarms"]), &["⚠"]);

    vendor.server.take_requests();
    home.ok(&["config", "set", "character", "Dry"]);
    assert_eq!(vendor.server.take_requests().len(), 0);
    home.ok(&["sync"]);
    assert_eq!(column(&home.json(&["search", "Bank"]), "id"), [""; 0]);
    assert_eq!(vendor.common(|common| common.notices.len()), 0);
    alarm
}

fn connected<Vendor: AsMut<Common> + Send + 'static>(vendor: &CloudCalendar<Vendor>) -> TestHome {
    let home = crate::home();
    vendor.connect(&home, &["--name", "cal"]).succeeded();
    home
}

#[test]
fn google_gets_a_calendar_of_alarms() {
    let google = CloudCalendar::google(ADDRESS);
    let alarm = mirror_on(&google, "summary", || {
        let state = google.server.state();
        assert_eq!((state.calendars.len(), state.events_in(ADDRESS).len()), (2, 0));
        state.events_in(state.calendars[1]["id"].as_str().unwrap())
    });
    assert_eq!(alarm["reminders"]["overrides"], json!([{ "method": "popup", "minutes": 0 }]));
    assert_eq!(
        (&alarm["start"]["dateTime"], &alarm["transparency"]),
        (&json!("2036-03-03T06:00:00Z"), &json!("transparent"))
    );
}

#[test]
fn outlook_gets_a_calendar_of_alarms() {
    let outlook = CloudCalendar::outlook(ADDRESS);
    let alarm = mirror_on(&outlook, "subject", || {
        let state = outlook.server.state();
        assert_eq!((state.calendars.len(), state.events_in("main").len()), (2, 0));
        state.events_in(state.calendars[1]["id"].as_str().unwrap())
    });
    assert_eq!(
        json!([alarm["isReminderOn"], alarm["reminderMinutesBeforeStart"], alarm["showAs"]]),
        json!([true, 0, "free"])
    );
    assert_has(alarm["start"]["dateTime"].as_str().unwrap(), &["2036-03-03T06:00:00"]);
}

#[test]
fn a_sign_in_without_the_scope_for_new_calendars_is_told_both_ways_out() {
    let google = CloudCalendar::google(ADDRESS);
    let home = connected(&google);
    google.server.fail(1, 403, &[], Google::error(403, "insufficientPermissions", "Insufficient scopes."));
    home.ok(&["grant", "alarms", "cal"]);
    assert_has(
        &home.run(&["status"]).stdout,
        &["the calendar of alarms", "matins reconnect cal", "Matins reminders"],
    );

    let id = "by-hand@group.calendar.google.com";
    google
        .server
        .state()
        .calendars
        .push(json!({ "id": id, "summary": "Matins reminders", "accessRole": "owner" }));
    home.ok(&["remind", "tomorrow", "Bank"]);
    assert_eq!(google.server.state().events_in(id).len(), 1);
    assert_lacks(&home.run(&["status"]).stdout, &["alarms"]);
}
