//! Saving points for the next meeting.

use serde_json::json;

use super::*;
use crate::talk::*;

#[tokio::test]
async fn a_point_is_saved_in_each_way_and_can_be_listed_closed_and_undone() {
    let keynote = letter(RAVI, "Keynote", "Could you give the keynote?").at("2026-02-27T10:00:00Z");
    let office = Office::with(&[keynote], &[with_dana("WEEKLY", "")]);
    for (minute, (words, saved)) in [
        ("/raise Dana the trouble with Ravi", "Dana Weiss (today 10:00): the trouble with Ravi"),
        ("/raise dana weiss: Porto", "Dana Weiss (today 10:00): Porto"),
        ("/raise the offsite with Dana", "Dana Weiss (today 10:00): the offsite"),
        ("Please raise the budget with Dana next time.", "Dana Weiss (today 10:00): the budget"),
        ("bring up hiring with ravi", "Ravi Menon (no one-to-one is planned yet): hiring"),
        ("/loops", ""),
        ("raise this with them", "Ravi Menon (no one-to-one is planned yet): Keynote"),
        ("/raise 1 with Dana", "Dana Weiss (today 10:00): Keynote"),
    ]
    .into_iter()
    .enumerate()
    {
        let answer = office.say(&format!("02T08:{minute:02}"), words).await;
        assert!(saved.is_empty() || answer == format!("✓ To raise with {saved}"), "{words}: {answer}");
    }
    assert_has(
        &office.quote("02T08:10", "The lease ends in May.", "raise this with Dana").await,
        &[": The lease ends in May."],
    );
    assert_has(&office.say("02T08:11", "/undo").await, &["Undone"]);

    assert_eq!(office.say("02T08:12", "/points Ravi").await, "1. Ravi Menon: hiring\n2. Ravi Menon: Keynote");
    assert_eq!(office.say("02T08:13", "/done 1").await, "✓ Done: hiring");
    assert_eq!(
        office.points(),
        ["the trouble with Ravi", "Porto", "the offsite", "the budget", "Keynote", "Keynote"]
    );
    assert_eq!(office.loops_at("2026-03-02T09:00"), ["reply: Keynote"]);
    assert_has(&office.say("02T08:14", "/raise Dana").await, &["1. Dana Weiss: the trouble with Ravi"]);
    assert_has(&refusal(&office, &["raise", "dana@example.com", &"x".repeat(3000)]), &["at most 2000"]);
}

#[tokio::test]
async fn a_name_that_fits_several_or_nobody_is_asked_back() {
    let kim = letter("Dana Kim <kim@example.net>", "Hello", "Good to meet you.").at("2026-02-27T09:00:00Z");
    let office = Office::with(&[kim], &[with_dana("WEEKLY", "")]);
    assert_eq!(
        office.say("02T08:00", "raise the budget with Dana").await,
        "Whom do you mean? Answer with a number or a name.\n1. Dana Weiss <dana@example.com>\n2. Dana Kim <kim@example.net>"
    );
    assert_eq!(office.points(), [""; 0]);
    assert_has(&office.say("02T08:01", "2").await, &["✓ To raise with Dana Kim", "the budget"]);
    office.say("02T08:02", "/raise Dana Porto").await;
    assert_has(&office.say("02T08:03", "Weiss").await, &["✓ To raise with Dana Weiss", "Porto"]);

    assert_has(&office.say("02T08:04", "/raise Zoe the roof").await, &["is called “Zoe”"]);
    assert_has(
        &office.say("02T08:05", "zoe@example.net").await,
        &["✓ To raise with zoe@example.net", "the roof"],
    );
    office.say("02T08:06", "/raise Dana lunch").await;
    for (time, words) in [("02T08:07", "what's on tomorrow?"), ("02T08:08", "1")] {
        assert_has(&office.say(time, words).await, &["failed: no model"]);
    }
    assert_eq!(office.points().len(), 3);
}

#[tokio::test]
async fn points_are_cleared_by_a_meeting_that_took_place_and_by_no_other() {
    let office = Office::weekly();
    office.say("01T18:00", "/raise Dana the budget").await;
    office.sent("02T15:00", "alert").await;
    assert_eq!(office.points(), ["the budget"], "it was slept through");

    office.sent("09T07:30", "brief").await;
    assert_has(&office.sent("09T09:50", "alert").await[0], &["2. the budget"]);
    office.put_calendar("work", &[with_dana("WEEKLY", "EXDATE:20260309T100000Z\n")]);
    assert_eq!(office.sent("09T10:32", "question").await, [""; 0]);
    assert_eq!(office.points(), ["the budget"], "it was cancelled");

    office.sent("16T07:30", "brief").await;
    assert_has(&office.sent("16T09:50", "alert").await[0], &["2. the budget"]);
    assert_has(&office.say("16T10:10", "/raise Dana Porto").await, &["(23 March 10:00)"]);
    office.sent("17T08:00", "question").await;
    assert_eq!(office.points(), ["Porto"]);
}

#[test]
fn a_marked_session_saves_marked_points_and_closes_none() {
    let desk = busy_desk();
    let model = Puppet::connect(&desk, "openai");
    let point = desk.json(&["raise", "Dana", "the budget"])["name"].take();
    let calls = json!([
        ["read", { "id": found(&desk, "keynote") }],
        ["raise", { "who": "Dana", "id": found(&desk, "keynote") }],
        ["noted", { "who": "Dana", "text": "Dana will book the room." }],
        ["done", { "id": point }],
    ]);
    let answer = model.turn(&desk, "Raise a ticket with the landlord", calls);
    assert_has(&answer, &["✓ To raise with Dana Weiss", "Waiting for Dana Weiss", "waits for your approval"]);
    assert_eq!(crate::column(&desk.json(&["points"]), "text").len(), 2);
    let matters = app_at(&desk, &jiff::Timestamp::now().to_string()).records.matters().unwrap();
    assert!(
        matters.iter().all(|matter| matter.label.outside && matter.label.sources.contains("mail")),
        "{matters:?}"
    );
}
