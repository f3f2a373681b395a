//! "I'm in London until Friday".

use matins_domain::Clock;
use serde_json::json;

use super::{Laptop, saying};
use crate::fixtures::*;
use crate::talk::*;

#[test]
fn a_stay_is_set_ended_and_undone_through_every_door() {
    let desk = busy_desk();
    let (home, zone) = (setting(&desk, "timezone"), || desk.json(&["travel"])["zone"].take());
    assert_has(&desk.ok(&["travel", "New", "York", "for", "3", "days"]), &["on New York time through"]);
    assert_eq!((zone(), setting(&desk, "timezone")), (json!("America/New_York"), "America/New_York".into()));
    assert_has(
        &say(&desk, "/travel Mumbai until next Friday"),
        &["✓ Matins is on Mumbai time through Friday"],
    );
    assert!(
        desk.json(&["remind", "--dry-run", "in 1 hour", "Tea"])["due"].as_str().unwrap().ends_with("+05:30")
    );
    desk.ok(&["undo"]);
    assert_eq!(zone(), "America/New_York");
    assert_has(&say(&desk, "I’m back!"), &["Your stay in New York is over"]);
    assert_eq!(zone(), home);
    assert_has(&say(&desk, "I am in the UK for work until tomorrow."), &["on London time"]);
    desk.ok(&["back"]);

    for (words, cause) in [
        ("Narnia until Friday", "not a place"),
        ("Portland until Friday", "several time zones"),
        ("London", "needs a last day"),
        ("London until 2020-01-01", "within the coming year"),
        ("London until whenever", "does not name days"),
    ] {
        let refused = desk.run(&["travel", words]);
        assert!(refused.code == Some(2) && refused.stderr.contains(cause), "{words}: {refused:?}");
    }
    assert_eq!(zone(), home);

    let model = Puppet::connect(&desk, "openai");
    let call = json!([["travel", { "place": "Japan", "until": "in 5 days" }]]);
    say(&desk, "/new");
    model.turn(&desk, "Off to Japan for five days", call);
    assert_eq!(zone(), "Asia/Tokyo");
    say(&desk, "/loops");
    model.turn(&desk, "What do they want?", json!([["travel", { "place": "Peru", "until": "tomorrow" }]]));
    assert_eq!((zone(), desk.json(&["approvals"])[0]["tool"].take()), (json!("Asia/Tokyo"), json!("travel")));
}

#[tokio::test]
async fn a_stay_lasts_through_its_day_and_its_end_is_told_once_whatever_the_laptop_does() {
    for (follows, returns_in_time, expected) in [
        (
            false,
            true,
            "Your stay in London is over. Matins is on Berlin time. The clock has gone forward 1 h.",
        ),
        (true, true, "Your stay in London is over."),
        (true, false, "This computer is now on Berlin time"),
    ] {
        let desk = Desk::with_mail(&[]);
        let laptop = Laptop::new(&desk, "Europe/Berlin", "2026-03-04T12:00");
        laptop.wake("2026-03-04T12:00").await;
        let answer = laptop.hear("I'm in London until Friday", laptop.clock.now()).await;
        assert_has(&answer, &["Matins is on London time through Friday, 6 March. It is 12:00 there."]);
        let mut sent = laptop.wake("2026-03-04T12:01").await;
        laptop.fly_to(if follows { "Europe/London" } else { "Europe/Berlin" });
        sent.extend(laptop.wake("2026-03-05T07:00").await);
        assert!(sent.is_empty(), "{sent:?}");
        assert_eq!(laptop.wake("2026-03-05T07:30").await[0].kind, "brief");

        if returns_in_time {
            laptop.fly_to("Europe/Berlin");
        }
        sent.extend(laptop.wake("2026-03-06T23:59").await);
        assert_eq!(laptop.app().scene().unwrap().moment.zone.iana_name(), Some("Europe/London"));
        sent.extend(laptop.wake("2026-03-07T09:00").await);
        laptop.fly_to("Europe/Berlin");
        sent.extend(laptop.wake("2026-03-07T15:00").await);
        let told = saying(&sent, "Matins");
        assert!(matches!(&told[..], [only] if only.starts_with(expected)), "{told:?}");
    }
}
