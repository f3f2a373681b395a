//! The brief, `today.md` and delivery.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use matins_testkit::process::wait_for;

use crate::column;
use crate::fixtures::*;

const ASK: &str = "Could you send the signed contract?";

#[test]
fn the_brief_leads_with_three_things() {
    let desk = Desk::with_mail(&[
        letter(DANA, "Re: Contract", ASK).at("2026-03-03T09:00:00Z"),
        sent(RAVI, "Budget", "Can you approve the budget?").at("2026-02-27T09:00:00Z"),
    ]);
    desk.put_calendar(
        "own",
        &[
            event("Review", ":20260304T100000Z", ":20260304T110000Z", "LOCATION:Room 2\n"),
            event("Dentist", ":20260304T103000Z", ":20260304T113000Z", ""),
        ],
    );
    desk.put_note("todo.md", "- [ ] Pay rent 📅 2026-03-04");
    let expected = "\
Wednesday, 4 March

1. Clash today 10:30: Review / Dentist
2. Due today: Pay rent
3. Reply to Dana Weiss: Contract (yesterday)
   “Could you send the signed contract?”

Today
4. 10:00–11:00  Review · Room 2
5. 10:30–11:30  Dentist

Also open
6. No answer from Ravi Menon: Budget (asked 5 days ago)
";
    assert_eq!(desk.ok(&["brief", "--now", "2026-03-04T07:30"]), expected);
}

#[test]
fn a_crowded_day_still_fits_one_screen() {
    let long = "A subject that goes on and on about very little indeed, as some do";
    let letters: Vec<_> = (0..40)
        .map(|number| letter(DANA, &format!("{number} {long}"), ASK).at("2026-03-03T09:00:00Z"))
        .collect();
    let desk = Desk::with_mail(&letters);
    let slot = |hour: u32| {
        event(
            &format!("Slot {hour}"),
            &format!(":20260304T{hour:02}0000Z"),
            &format!(":20260304T{hour:02}3000Z"),
            "",
        )
    };
    desk.put_calendar("own", &(8..20).map(slot).collect::<Vec<_>>());
    let brief = desk.json(&["brief", "--now", "2026-03-04T07:30"]);
    let text = brief["text"].as_str().unwrap();
    assert!(text.lines().count() <= 26 && text.chars().count() <= 1200, "{text}");
    assert!(text.contains("Slot 19") && text.contains("and 35 more"), "{text}");
    assert_eq!((column(&brief["events"], "id").len(), column(&brief["loops"], "id").len()), (12, 40));
}

#[test]
fn a_failing_source_is_announced_once_and_named_until_it_recovers() {
    let desk = Desk::with_mail(&[letter(DANA, "Contract", ASK)]);
    let webhook = desk.webhook();
    desk.set("timezone", &zone_at_noon());
    desk.put_calendar("team", &[event("Review", ":20260304T100000Z", ":20260304T110000Z", "")]);
    fs::write(desk.scratch().join("team.ics"), "<html>Please sign in</html>").unwrap();
    desk.ok(&["run", "check"]);
    desk.ok(&["run", "morning"]);
    let messages = webhook.messages();
    assert_eq!(
        messages.iter().map(|message| message.kind.as_str()).collect::<Vec<_>>(),
        ["problem", "brief"]
    );
    assert!(messages.iter().all(|message| message.text.contains("\"team\" is out of date")), "{messages:?}");
    assert_eq!(
        column(&desk.json(&["agenda", "--from", "2026-03-03", "--to", "2026-03-06"]), "title"),
        ["Review"],
        "nothing was deleted"
    );

    desk.put_calendar("team", &[]);
    assert!(!desk.ok(&["brief"]).contains("team"));
}

#[test]
fn ticking_a_box_in_today_md_closes_its_loop_and_hand_edits_stay() {
    let desk = Desk::with_mail(&[letter(DANA, "Contract", ASK)]);
    desk.ok(&["run", "morning"]);
    let path = desk.path().join("memory/today.md");
    let edited =
        fs::read_to_string(&path).unwrap().replacen("- [ ] Reply", "- [x] Reply", 1) + "\n- [ ] Buy milk\n";
    fs::write(&path, edited).unwrap();
    assert_eq!(desk.loops(), [""; 0]);
    assert!(desk.ok(&["run", "morning"]).contains("Your list\n1. Buy milk"));
    assert!(fs::read_to_string(&path).unwrap().contains("- [ ] Buy milk"));
    fs::remove_file(path).unwrap();
    assert_eq!(desk.loops(), [""; 0]);
}

#[test]
fn a_message_that_fails_goes_again_under_the_same_id() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    webhook.fail_with(Some(503));
    assert_eq!(desk.run(&["run", "morning"]).code, Some(75));
    webhook.fail_with(None);
    desk.ok(&["run", "check"]);
    let [delivered] = &webhook.messages()[..] else { panic!("{:?}", webhook.messages()) };
    assert_eq!(delivered.kind, "brief");
    assert_eq!(webhook.requests().iter().filter(|request| request.body.contains(&delivered.id)).count(), 2);
}

#[test]
fn a_clash_that_a_change_causes_is_told_once() {
    let desk = Desk::with_mail(&[]);
    let from_now = |title, hours: i64| {
        let time = |hours| {
            (Timestamp::now() + SignedDuration::from_hours(hours)).strftime(":%Y%m%dT%H0000Z").to_string()
        };
        event(title, &time(hours), &time(hours + 2), "")
    };
    desk.put_calendar("own", &[from_now("Dentist", 3), from_now("Review", 120)]);
    assert_eq!(desk.ok(&["run", "check"]), "Nothing to report.\n");
    desk.put_calendar("own", &[from_now("Dentist", 3), from_now("Review", 4)]);
    assert!(desk.ok(&["run", "check"]).contains("Dentist / Review"));
    assert_eq!(desk.ok(&["run", "check"]), "Nothing to report.\n");
}

#[test]
fn a_home_set_up_in_the_afternoon_gets_no_late_brief() {
    let desk = Desk::with_mail(&[letter(DANA, "Contract", ASK)]);
    let webhook = desk.webhook();
    desk.set("timezone", &zone_at_noon());
    let _daemon = desk.start();
    // A notice comes after whatever was overdue, so it shows that the daemon has caught up.
    wait_for("the plan", || desk.path().join("memory/today.md").exists().then_some(()));
    desk.deliver(&letter(RAVI, "Server", "The server is down. Please call me immediately, it is urgent."));
    assert_eq!(wait_for("a message", || webhook.messages().first().cloned()).kind, "notice");
}
