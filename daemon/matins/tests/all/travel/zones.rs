//! Following the system's zone.

use std::collections::{BTreeMap, BTreeSet};

use jiff::SignedDuration;
use jiff::civil::time;
use matins_domain::Clock;
use matins_testkit::process::wait_for;

use super::{Laptop, saying, utc};
use crate::fixtures::*;
use crate::talk::{assert_has, setting};

const ANNOUNCED: &str = "This computer is now on";

#[test]
fn a_running_daemon_follows_the_systems_zone() {
    let mut home = crate::home();
    let link = home.scratch().join("localtime");
    let point_at = |zone: &str| {
        std::os::unix::fs::symlink(format!("/usr/share/zoneinfo/{zone}"), link.with_extension("new"))
            .unwrap();
        std::fs::rename(link.with_extension("new"), &link).unwrap();
    };
    point_at("Asia/Kolkata");
    home.env.push(("TZ".to_owned(), link.display().to_string()));
    let webhook = matins_testkit::webhook::WebhookReceiver::start();
    home.ok(&["connect", "webhook", &webhook.url()]);
    let _daemon = home.start();
    assert_has(&home.ok(&["exec", "/travel"]), &["on Kolkata time, as this computer is"]);
    let records = matins_store::Records::open(&home.path(), matins_store::Access::Read).unwrap();
    wait_for("the first look", || records.routine_state::<Option<serde_json::Value>>("known zone").unwrap());

    let zone = zone_at_noon();
    point_at(&zone);
    let told = wait_for("the announcement", || saying(&webhook.messages(), ANNOUNCED).pop());
    assert_has(&told, &["The clock has gone", "30 min", "The brief (07:30)"]);
    assert_eq!(setting(&home, "timezone"), zone);
}

#[tokio::test]
async fn a_change_is_told_once_and_only_if_it_is_one() {
    let desk = Desk::with_mail(&[]);
    let mut laptop = Laptop::new(&desk, "Europe/Berlin", "2026-03-28T12:00");
    let mut sent = laptop.wake("2026-03-28T12:00").await;
    sent.extend(laptop.wake("2026-03-29T12:00").await);
    laptop.fly_to("Europe/Paris");
    sent.extend(laptop.wake("2026-03-29T13:00").await);
    // There and back within the quiet hours.
    laptop.fly_to("Europe/Athens");
    sent.extend(laptop.wake("2026-03-29T23:00").await);
    laptop.fly_to("Europe/Paris");
    sent.extend(laptop.wake("2026-03-30T12:00").await);
    assert_eq!(saying(&sent, "Matins"), [""; 0]);

    laptop.fly_to("America/New_York");
    assert_eq!(
        saying(&laptop.wake("2026-03-30T18:00").await, "Matins"),
        [
            "This computer is now on New York time, and so is Matins. The clock has gone back 6 h. The brief (07:30), \
          quiet hours, reviews and repeating reminders go by local time; one-off reminders keep their moment."
        ]
    );
    laptop.restart();
    let mut sent = laptop.wake("2026-03-30T18:05").await;
    desk.set("timezone", "Asia/Tokyo");
    sent.extend(laptop.wake("2026-03-31T03:00").await);
    laptop.fly_to("Europe/Berlin");
    sent.extend(laptop.wake("2026-03-31T04:00").await);
    assert_eq!(saying(&sent, "Matins"), [""; 0]);
    assert_eq!(laptop.app().scene().unwrap().moment.zone.iana_name(), Some("Asia/Tokyo"));
}

#[tokio::test]
async fn events_show_in_the_new_zone_and_their_alerts_do_not_repeat() {
    let desk = Desk::with_mail(&[]);
    desk.put_calendar(
        "own",
        &[event("Review", ":20260304T140000Z", ":20260304T150000Z", &invited("ACCEPTED"))],
    );
    let laptop = Laptop::new(&desk, "Europe/Berlin", "2026-03-04T06:30");
    laptop.wake("2026-03-04T06:30").await;
    assert_eq!(saying(&laptop.wake("2026-03-04T13:50").await, "At 15:00: Review").len(), 1);
    laptop.fly_to("America/New_York");
    let sent = laptop.wake("2026-03-04T13:55").await;
    assert_eq!((saying(&sent, ANNOUNCED).len(), saying(&sent, "Review").len()), (1, 0), "{sent:?}");
    assert_has(&laptop.hear("/agenda", laptop.clock.now()).await, &["09:00"]);
}

#[tokio::test]
async fn a_new_daily_reminder_is_not_skipped_by_flying_east_before_its_first_time() {
    let desk = Desk::with_mail(&[]);
    let laptop = Laptop::new(&desk, "Europe/Berlin", "2026-03-03T10:00");
    laptop.remind("every day at 9am", "Pills");
    laptop.fly_to("Asia/Tokyo");
    assert_eq!(saying(&laptop.wake("2026-03-03T23:59").await, "Pills").len(), 1, "only the brief names it");
    assert_eq!(saying(&laptop.wake("2026-03-04T00:00").await, "Pills"), ["Pills"]);
}

/// Each local date on which the owner is up after the hour gets its one brief and its one reminder.
#[tokio::test]
async fn whatever_the_flights_no_date_gets_two_and_none_is_left_out() {
    const ZONES: [&str; 6] = [
        "Europe/Berlin",
        "Asia/Kolkata",
        "Asia/Tokyo",
        "Pacific/Auckland",
        "Pacific/Honolulu",
        "America/New_York",
    ];
    for seed in 0..3 {
        let (desk, mut random) = (Desk::with_mail(&[]), fastrand::Rng::with_seed(seed));
        desk.set("evening.time", "off");
        let laptop = Laptop::new(&desk, ZONES[0], "2026-03-02T05:00");
        laptop.remind("every day at 9am", "Pills");
        laptop.remind("2026-03-07T12:00:00Z", "Auction");
        let (mut briefs, mut pills, mut owed) = (BTreeMap::new(), BTreeMap::new(), BTreeSet::new());
        let (mut auctions, mut latest) = (Vec::new(), jiff::civil::Date::MIN);
        for step in 0..120 {
            laptop.clock.set(utc("2026-03-02T06:00") + SignedDuration::from_hours(2 * step));
            match step {
                // Over the date line and back, whatever the seed.
                30 | 50 => laptop.fly_to(ZONES[3]),
                35 => laptop.fly_to(ZONES[4]),
                _ if random.u8(..10) == 0 => laptop.fly_to(ZONES[random.usize(..ZONES.len())]),
                _ => {}
            }
            let (sent, moment) = (laptop.settle(false).await, laptop.app().scene().unwrap().moment);
            let count = |text: &str| {
                saying(&sent, text).iter().filter(|it| it.trim_start_matches("⏰ ") == text).count()
            };
            let (today, hour) = (moment.today(), moment.local(moment.now).time());
            *briefs.entry(today).or_insert(0) +=
                sent.iter().filter(|message| message.kind == "brief").count();
            // One that a flight has jumped over comes late, and belongs to the day before.
            let date = if hour >= time(9, 0, 0, 0) { today } else { today.yesterday().unwrap() };
            *pills.entry(date).or_insert(0) += count("Pills");
            latest = latest.max(today);
            owed.extend((today == latest && (9..22).contains(&hour.hour())).then_some(today));
            auctions.extend((count("Auction") > 0).then_some(moment.now));
        }
        assert!(
            briefs.values().chain(pills.values()).all(|count| *count <= 1),
            "{seed}: {briefs:?} {pills:?}"
        );
        assert!(
            owed.iter().all(|date| briefs[date] == 1 && pills[date] == 1),
            "{seed}: {briefs:?} {pills:?}"
        );
        assert!(owed.len() >= 8, "{seed}: {owed:?}");
        assert_eq!(auctions, [utc("2026-03-07T12:00")]);
    }
}
