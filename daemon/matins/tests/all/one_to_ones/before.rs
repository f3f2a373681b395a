//! Which meetings are with one person, and what their preparation holds.

use std::fs;

use matins_domain::days;
use matins_testkit::github::{GitHub, OWNER as SAM, TOKEN};
use serde_json::json;

use super::*;
use crate::days::add_to_page;
use crate::talk::*;

fn mail() -> [Letter; 3] {
    [
        letter(DANA, "Contract", "Could you sign the contract?").at("2026-02-27T09:00:00Z"),
        sent(DANA, "Figures", "Could you send me the figures?").at("2026-02-26T09:00:00Z"),
        letter(RAVI, "Keynote", "Could you give the keynote?").at("2026-02-27T10:00:00Z"),
    ]
}

#[tokio::test]
async fn the_alert_has_what_each_owes_and_its_numbers_can_be_acted_on() {
    let office = Office::with(&mail(), &[with_dana("WEEKLY", "")]);
    office.sent("02T07:30", "brief").await;
    office.say("02T08:00", "/raise Dana the budget").await;
    assert_eq!(
        office.sent("02T09:50", "alert").await,
        [
            "At 10:00: Dana / Sam\n\nTo raise\n5. the budget\n\nYou owe\n6. Reply to Dana Weiss: Contract (3 days ago)\n\n\
          You are owed\n7. No answer from Dana Weiss: Figures (asked 4 days ago)"
        ]
    );
    assert_has(&office.say("02T09:51", "/done 5").await, &["✓ Done: the budget"]);
    assert_has(&office.say("02T09:52", "/snooze 7 Friday").await, &["✓ Snoozed", "Figures"]);
    assert_eq!(
        office.say("02T09:53", "/prep").await,
        "Dana Weiss · today 10:00 · Dana / Sam\n\nYou owe\n1. Reply to Dana Weiss: Contract (3 days ago)"
    );
    assert_has(&office.prep("02T09:54", "ravi"), &["Ravi Menon\n\nYou owe\n1. Reply to Ravi Menon: Keynote"]);
}

#[tokio::test]
async fn a_daily_meeting_is_not_told_the_same_lines_again() {
    let office = Office::with(&mail(), &[with_dana("DAILY", "")]);
    assert_eq!(office.sent("02T07:30", "alert").await, [""; 0]);
    assert_has(&office.sent("02T09:50", "alert").await[0], &["Contract"]);
    for time in ["03T07:30", "03T09:50", "04T07:30"] {
        assert_eq!(office.sent(time, "alert").await, [""; 0], "{time}");
    }
    office.say("04T08:00", "raise hiring with Dana").await;
    assert_has(&office.sent("04T09:50", "alert").await[0], &["5. hiring", "Contract"]);
}

#[test]
fn rooms_and_aliases_do_not_count_and_a_title_counts_only_if_it_is_plain() {
    let things = "ATTENDEE;CUTYPE=ROOM;CN=Attic:mailto:attic@example.com\nATTENDEE:mailto:c_1@resource.calendar.google.com\n";
    let declined = "ATTENDEE;CN=Dana Weiss;PARTSTAT=DECLINED:mailto:dana@example.com\n";
    let events = [
        ("Roomy", with_guests(&[DANA, "Sam <sam+home@example.org>"]) + things, Some("Dana Weiss")),
        ("Nameless", "ATTENDEE:mailto:ravi@example.com\n".to_owned(), Some("Ravi Menon")),
        ("1:1 Ravi", String::new(), Some("Ravi Menon")),
        ("Trio", with_guests(&[DANA, RAVI]), None),
        ("Alone after all", with_guests(&[]) + declined, None),
        ("Booking", with_guests(&["Clinic <no-reply@clinic.example>"]), None),
        ("1:1 Dana", String::new(), None),
        ("Present for Ravi", String::new(), None),
    ];
    let calendar: Vec<_> = events
        .iter()
        .zip(3..)
        .map(|((title, more, _), day)| meeting(title, day, "1000", "1030", more))
        .collect();
    let other_dana =
        letter("Dana Kim <kim@example.net>", "Hello", "Good to meet you.").at("2026-02-27T09:00:00Z");
    let office = Office::with(&[&mail()[..], &[other_dana]].concat(), &calendar);
    let agenda = office.json(&["agenda", "--from", "2026-03-01", "--to", "2026-03-31"]);
    for (id, (title, _, with)) in crate::column(&agenda, "id").iter().zip(events) {
        let prepared = office.run(&["prep", id, "--now", "2026-03-02T08:00"]);
        assert_eq!(prepared.stdout.split_once(" · ").map(|(name, _)| name), with, "{title}: {prepared:?}");
    }
    let asked = refusal(&office, &["prep", "Dana", "--now", "2026-03-02T08:00"]);
    assert_has(&asked, &["could be Dana Weiss <dana@example.com>, Dana Kim <kim@example.net>"]);
}

#[tokio::test]
async fn last_times_notes_are_the_latest_that_are_plainly_about_the_meeting() {
    let office = Office::weekly();
    office.put_note("Garden.md", "Beds");
    let put = |name: &str, text: &str| {
        let (path, edited) =
            (office.scratch().join("vault").join(name), "2026-03-04T12:00:00Z".parse::<jiff::Timestamp>());
        fs::write(&path, text).unwrap();
        let edited = std::time::UNIX_EPOCH + edited.unwrap().as_duration().unsigned_abs();
        fs::File::options().write(true).open(path).unwrap().set_modified(edited).unwrap();
        office.ok(&["sync"]);
    };
    put("Present for Dana.md", "A teapot");
    put("1-1 Dana Kim.md", "Her visa");
    assert_has(&office.prep("09T09:00", "Dana"), &["Nothing is owed, stuck or saved."]);

    put("1-1 Dana.md", "## 2026-02-23\r\n- Wants to **lead** the launch\r\n\r\n## 2026-02-16\r\n- Older\r\n");
    assert!(office.prep("09T09:00", "Dana").ends_with("Notes (14 days ago)\n1. Wants to lead the launch"));
    office.say("02T11:00", "/noted Dana We talked about hiring.").await;
    add_to_page(&office, PAGE, "- And about Porto\n");
    assert!(
        office
            .prep("09T09:00", "Dana")
            .ends_with("Notes (7 days ago)\n1. We talked about hiring. · And about Porto")
    );
}

#[test]
fn their_pull_requests_are_stuck_after_two_working_days() {
    let (desk, hub) =
        (Desk::with_mail(&[letter(DANA, "Hi", "Thanks."), letter(RAVI, "Hi", "Thanks.")]), GitHub::start());
    {
        let mut hub = hub.state();
        hub.ago = days(6);
        let unreviewed = hub.pull("dw42", "Prices", "");
        hub.commit(unreviewed, "D. W.", "dana@example.com");
        let [contested, approved, asked, draft] =
            ["Cache", "Docs", "Login", "Sketch"].map(|title| hub.pull("dw42", title, ""));
        hub.request_changes(contested, "lee");
        hub.approve(approved, "lee");
        hub.request_review(asked, "dw42", None);
        hub.threads.get_mut(&draft).unwrap().is_draft = true;
        let own = hub.pull(SAM, "Search", "");
        hub.request_review_of(own, SAM, "dw42");
        hub.pull("ravi-menon", "Themes", "");
        hub.pull("octo", "Fonts", "");
        hub.ago = jiff::SignedDuration::from_hours(1);
        hub.pull("dw42", "Fresh", "");
        hub.comment(unreviewed, "dw42", "Anyone?");
    }
    desk.connect_with_secret(&["github", "acme/app", "--api-url", &hub.url()], TOKEN);
    desk.ok(&["sync"]);
    let dana = desk.ok(&["prep", "Dana"]);
    let expected = [
        "You owe\n1. Review for dw42: Login",
        "You are owed\n2. A review of Search (acme/app#6)",
        "Prices (acme/app#1): no review for 6 days",
        "Cache (acme/app#2): changes requested, untouched for 6 days",
        "Docs (acme/app#3): approved, unmerged for 6 days",
    ];
    assert_has(&dana, &expected);
    assert_lacks(&dana, &["Sketch", "Fresh", "Themes", "Fonts", "6. "]);

    assert_has(&desk.ok(&["prep", "Ravi"]), &["Themes"]);
    add_to_page(&desk, "user/people.md", "- Ravi Menon, design. GitHub: octo\r\n");
    let ravi = desk.ok(&["prep", "Ravi"]);
    assert!(ravi.contains("Fonts") && !ravi.contains("Themes"), "{ravi}");
}

#[test]
fn a_remote_model_gets_nothing_that_a_local_only_calendar_knows() {
    let desk = Desk::with_mail(&[letter(DANA, "Contract", "Could you sign the contract?")]);
    let soon = (jiff::Timestamp::now() + days(1)).strftime(":%Y%m%dT%H%M%SZ").to_string();
    desk.put_calendar(
        "clinic",
        &[event("Therapy", &soon, &soon, &with_guests(&["Ida Roth <ida@example.net>"]))],
    );
    desk.ok(&["noted", "Ida", "I'll send the diary. We talked about sleep."]);
    desk.ok(&["raise", "Ida", "the dose"]);
    desk.set("connections.clinic.local_only", "true");
    let model = Puppet::connect(&desk, "openai");
    let calls = json!([
        ["prep", { "who": "Ida" }], ["prep", { "who": "ida@example.net" }], ["prep", {}], ["points", {}],
        ["loops", {}], ["search", { "query": "talked" }], ["prep", { "who": "Dana" }],
    ]);
    model.turn(&desk, "What is coming?", calls);
    assert_has(&model.returned().concat(), &["Contract"]);
    assert_lacks(&model.bodies().concat(), &["Roth", "Therapy", "diary", "about sleep", "the dose"]);
}

#[tokio::test]
async fn where_work_and_home_are_kept_apart_a_work_meeting_draws_on_work_alone() {
    let office = Office::with(&mail(), &[with_dana("WEEKLY", "")]);
    office.ok(&["sphere", "work", "work"]);
    office.say("01T18:00", "/raise Dana the budget").await;
    let app = app_at(&office, "2026-03-02T09:50:00Z");
    let scene = app.scene().unwrap();
    let meetings = scene.agenda(scene.moment.now, scene.moment.day(1)).unwrap();
    let label = app.alert(&scene, &meetings[0]).unwrap().1.label;
    assert_eq!(label.connections().collect::<Vec<_>>(), ["mail", "work"]);

    office.ok(&["sphere", "webhook", "work"]);
    office.sent("02T07:30", "brief").await;
    assert_eq!(office.sent("02T09:50", "alert").await, ["At 10:00: Dana / Sam\n\nTo raise\n2. the budget"]);
    assert_eq!(office.sent("02T10:32", "question").await.len(), 1);
    let at_work = |words: &str| Incoming { text: words.to_owned(), ..Incoming::default() };
    assert_has(
        &office.hear("02T10:35", Some("webhook"), at_work(MINUTES)).await,
        &["✓ Noted for Dana Weiss"],
    );
    let prepared = office.hear("02T10:36", Some("webhook"), at_work("/prep Dana")).await;
    assert!(prepared.contains("deck") && !prepared.contains("Contract"), "{prepared}");

    office.ok(&["sphere", "webhook", "personal"]);
    for (time, words) in [("02T10:37", "/prep Dana"), ("02T10:38", "/loops"), ("02T10:39", "/search hiring")]
    {
        assert_lacks(
            &office.hear(time, Some("webhook"), at_work(words)).await,
            &["deck", "room", "hiring", "Dana / Sam"],
        );
    }
}
