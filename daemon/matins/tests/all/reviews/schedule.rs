//! When reviews run, and about which day.

use matins_actions::change::{Pause, Resume, Skip};
use matins_testkit::model::Answer;

use super::{review_requests, told};
use crate::days::*;
use crate::fixtures::*;

/// A mail of the owner's at noon on each of these days in March 2026.
fn desk_writing_on(days: &[u8]) -> Desk {
    let mail = |day: &u8| {
        sent(DANA, &format!("Day {day}"), "Here it is.").at(&format!("2026-03-{day:02}T12:00:00Z"))
    };
    Desk::with_mail(&days.iter().map(mail).collect::<Vec<_>>())
}

fn runs(desk: &Desk, title: &str) -> usize {
    page(desk, "agent/journal.md").matches(title).count()
}

#[tokio::test]
async fn the_evening_review_is_silent_and_shares_its_page_with_the_archived_day() {
    let desk = desk_writing_on(&[1, 2]);
    let webhook = desk.webhook();
    desk.deliver(&sent(RAVI, "At night", "Here it is.").at("2026-03-02T22:30:00Z"));
    live(&desk, &webhook, "2026-03-02T19:59").await;
    assert_eq!(runs(&desk, "review"), 0, "a new home has missed nothing");
    add_to_page(&desk, "today.md", "- [x] Water the plants\n- [ ] Taxes\nA thought.\n");
    assert_eq!(live(&desk, &webhook, "2026-03-02T20:00").await, []);
    live(&desk, &webhook, "2026-03-02T20:30").await;
    assert_eq!(runs(&desk, "Evening review"), 1);
    let written = page(&desk, "daily/2026-03-02.md");
    assert!(
        written.contains("Day 2") && !written.contains("Day 1") && !written.contains("At night"),
        "{written}"
    );

    live(&desk, &webhook, "2026-03-03T20:00").await;
    let (archived, next) = (page(&desk, "daily/2026-03-02.md"), page(&desk, "daily/2026-03-03.md"));
    assert!(archived.starts_with(&written) && archived.contains("- [ ] Taxes\nA thought."), "{archived}");
    assert!(next.contains("At night") && next.contains("Taxes") && !next.contains("plants"), "{next}");
}

#[tokio::test]
async fn after_sleep_one_review_is_made_up_and_each_day_gets_its_own_facts() {
    let desk = desk_writing_on(&[2, 3, 4, 5]);
    let (webhook, model) = (desk.webhook(), remote_model(&desk, |_| Answer::text("It went well.")));
    live(&desk, &webhook, "2026-03-02T09:00").await;
    add_to_page(&desk, "today.md", "- [x] Water the plants\n");
    live(&desk, &webhook, "2026-03-05T13:00").await;
    live(&desk, &webhook, "2026-03-05T14:00").await;

    assert_eq!((runs(&desk, "review"), runs(&desk, "Evening review: Wednesday, 4 March")), (1, 1));
    assert_eq!(review_requests(&model).len(), 1);
    for day in 2..=4 {
        let text = page(&desk, &format!("daily/2026-03-0{day}.md"));
        assert!(text.contains(&format!("Day {day}")) && text.matches("Wrote to").count() == 1, "{text}");
        assert_eq!(
            (text.contains("\n- Water the plants"), text.contains("It went well.")),
            (day == 2, day == 4)
        );
    }
    assert_eq!(page(&desk, "daily/2026-03-05.md"), "");

    live(&desk, &webhook, "2026-04-01T09:00").await;
    assert_eq!((runs(&desk, "Weekly review"), runs(&desk, "Monthly review: Sunday, 1 March")), (1, 1));
    assert!(page(&desk, "monthly/2026-03.md").contains("Day 5"));
}

#[tokio::test]
async fn settings_skips_and_a_pause_decide_whether_a_review_runs() {
    let desk = desk_writing_on(&[2, 3, 4, 5, 6]);
    let webhook = desk.webhook();
    let has_page = |day: u8| page(&desk, &format!("daily/2026-03-0{day}.md")).contains("Evening review");
    desk.set("evening.time", "1am");
    desk.set("weekly.day", "Friday");
    desk.set("weekly.time", "17:00");
    assert!(desk.run(&["config", "set", "evening.time", "late"]).stderr.contains("or \"off\""));
    assert!(desk.run(&["config", "set", "weekly.day", "fri,sat"]).stderr.contains("one day"));

    live(&desk, &webhook, "2026-03-02T21:00").await;
    assert!(!has_page(2));
    live(&desk, &webhook, "2026-03-03T01:00").await;
    assert!(has_page(2) && !has_page(3), "the small hours belong to the day before");

    desk.set("evening.time", "20:00");
    perform(&desk, "2026-03-03T09:00", Skip { routine: "evening".into(), day: "today".into() });
    for time in ["2026-03-03T20:00", "2026-03-04T09:00", "2026-03-04T20:00"] {
        live(&desk, &webhook, time).await;
    }
    assert!(!has_page(3) && has_page(4));

    perform(&desk, "2026-03-05T09:00", Pause { until: None });
    live(&desk, &webhook, "2026-03-05T20:00").await;
    desk.set("evening.time", "off");
    perform(&desk, "2026-03-06T09:00", Resume {});
    live(&desk, &webhook, "2026-03-06T20:00").await;
    assert!(!has_page(5) && !has_page(6));
    assert_eq!(runs(&desk, "Weekly review: Saturday, 28 February to Friday, 6 March"), 1);
}

#[tokio::test]
async fn a_quiet_week_makes_no_model_call() {
    let old = letter(DANA, "Still open", "Could you send the contract?").at("2026-02-27T09:00:00Z");
    let desk = Desk::with_mail(&[old]);
    desk.put_calendar(
        "own",
        &[event("Stand-up", ":20250106T090000Z", ":20250106T091500Z", "RRULE:FREQ=DAILY\n")],
    );
    let (webhook, model) = (desk.webhook(), remote_model(&desk, |_| Answer::text("NONE")));
    live(&desk, &webhook, "2026-03-02T09:30").await;
    add_to_page(&desk, "today.md", "- [ ] Taxes\n");
    let for_the_first_brief = model.asked().len();
    for day in 2..=8 {
        let sent = live(&desk, &webhook, &format!("2026-03-0{day}T20:00")).await;
        assert_eq!(told(sent), [""; 0]);
    }
    assert_eq!((runs(&desk, "review"), model.asked().len()), (8, for_the_first_brief));
    assert!(page(&desk, "weekly/2026-W10.md").contains("Meeting: Stand-up"));

    desk.deliver(&letter(RAVI, "Launch", "It has moved to April.").at("2026-03-09T10:00:00Z"));
    live(&desk, &webhook, "2026-03-09T20:00").await;
    assert_eq!(review_requests(&model).len(), 1);
}

#[test]
fn a_replay_has_no_review() {
    let desk = desk_writing_on(&[2, 3]);
    let replayed = desk.json(&["replay", "--from", "2026-02-27", "--to", "2026-03-04"]);
    assert!(!crate::column(&replayed["messages"], "kind").contains(&"review".to_owned()));
    assert_eq!((runs(&desk, "review"), page(&desk, "daily/2026-03-02.md")), (0, String::new()));
}

#[tokio::test]
async fn a_journal_that_cannot_be_written_is_a_problem_until_it_can() {
    let desk = desk_writing_on(&[2]);
    let webhook = desk.webhook();
    live(&desk, &webhook, "2026-03-02T09:00").await;
    let path = desk.path().join("memory/daily/2026-03-02.md");
    std::fs::write(&path, b"\xff\xfe").unwrap();
    let problems = texts(live(&desk, &webhook, "2026-03-02T20:00").await, "problem");
    assert!(problems.len() == 1 && problems[0].contains("2026-03-02.md"), "{problems:?}");
    std::fs::remove_file(path).unwrap();
    live(&desk, &webhook, "2026-03-02T21:00").await;
    assert!(page(&desk, "daily/2026-03-02.md").contains("Day 2"));
    assert!(!desk.ok(&["brief"]).contains("journal"));
}
