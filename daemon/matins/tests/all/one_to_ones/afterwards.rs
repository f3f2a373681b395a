//! The question after a meeting, and what its answer records.

use std::fs;

use super::*;
use crate::talk::*;

const QUESTION: &str =
    "Anything to note from your meeting with Dana Weiss? Say who will do what, and by when.";
const AGREED: [&str; 2] = ["promise: I'll send the deck by Friday", "waiting: Dana will book the room"];

async fn asked() -> Office {
    let office = Office::weekly();
    office.sent("02T07:30", "brief").await;
    assert_eq!(office.sent("02T10:32", "question").await, [QUESTION]);
    office
}

fn agreed(office: &Office, time: &str) -> Vec<String> {
    let mut loops = office.loops_at(&format!("2026-03-{time}"));
    loops.sort();
    loops
}

#[tokio::test]
async fn one_answer_records_promises_and_notes_that_come_up_next_time() {
    let office = asked().await;
    assert_eq!(
        office.say("02T10:40", MINUTES).await,
        "✓ Noted for Dana Weiss, in one-to-ones/dana@example.com.md:\n\
         • Promised to Dana Weiss: I'll send the deck by Friday (due Friday)\n\
         • Waiting for Dana Weiss: Dana will book the room\n• For next time: We talked about hiring."
    );
    assert_eq!(agreed(&office, "02T11:00"), AGREED);
    assert_has(
        &page(&office, PAGE),
        &["## 2026-03-02\n\n- I'll send the deck by Friday <!--loop:", "- We talked about hiring.\n"],
    );
    let app = app_at(&office, "2026-03-02T11:00:00Z");
    assert!(app.labels_of(["- We talked about hiring."].into_iter()).unwrap()[0].sources.contains("work"));
    assert!(
        app.loops(&app.scene().unwrap()).unwrap().iter().all(|open| open.label().sources.contains("work"))
    );
    drop(app);

    assert_eq!(office.sent("02T10:45", "question").await, [""; 0]);
    assert_has(
        &office.sent("05T07:30", "brief").await[0],
        &["deck by Friday (due tomorrow)", "Dana will book the room"],
    );
    office.sent("09T07:30", "brief").await;
    let next = [
        "You owe\n4. Promised to Dana",
        "You are owed\n5. Waiting for Dana",
        "Notes (7 days ago)\n6. We talked about hiring.",
    ];
    assert_has(&office.sent("09T09:50", "alert").await[0], &next);
    assert_has(&office.say("09T09:55", "/done 4").await, &["✓ Done: Promised to Dana Weiss"]);
    assert_eq!(agreed(&office, "09T10:00"), AGREED[1..]);
    assert_eq!(agreed(&office, "20T10:00"), [""; 0], "it has faded");
    assert_has(&office.prep("20T10:00", "Dana"), &["Dana will book the room"]);
}

#[tokio::test]
async fn it_is_undone_as_one_and_the_owners_edits_win() {
    let office = asked().await;
    office.say("02T10:40", MINUTES).await;
    assert_has(&office.say("02T10:41", "/undo").await, &["✓ Undone"]);
    assert_eq!((agreed(&office, "02T11:00").len(), page(&office, PAGE)), (0, String::new()));

    office.quote("02T10:42", QUESTION, MINUTES).await;
    office.say("02T10:43", "/noted Dana will book the room").await;
    assert_eq!(agreed(&office, "02T11:00"), AGREED);
    let edited =
        page(&office, PAGE).replace("the deck", "the slides").replace("- Dana will", "- [x] Dana will");
    fs::write(office.path().join("memory").join(PAGE), edited.replace('\n', "\r\n")).unwrap();
    let loops = office.json(&["loops", "--now", "2026-03-02T11:00"]);
    assert_eq!(
        crate::column(&loops, "line"),
        ["Promised to Dana Weiss: I'll send the slides by Friday (due Friday)"]
    );
    office.ok(&["memory", "forget", "slides"]);
    assert_eq!(agreed(&office, "02T11:00"), [""; 0]);
}

#[tokio::test]
async fn a_message_about_something_else_is_never_taken_for_the_answer() {
    for words in [
        "what's on tomorrow?",
        "whats on tomorrow",
        "I'll work from home tomorrow",
        "I need to send the tax return",
        "I'll send the deck later, move my lunch to 2",
        "Tell Dana that I'll send the deck",
        "Buy milk",
    ] {
        // Each is the very next message after the question.
        assert_has(&asked().await.say("02T10:35", words).await, &["failed: no model"]);
    }
    let office = asked().await;
    assert_has(&office.quote("02T10:36", QUESTION, "what's on tomorrow?").await, &["failed: no model"]);
    assert_has(&office.say("02T10:37", "I'll send it tonight").await, &["failed: no model"]);
    assert_has(&office.say("02T15:00", MINUTES).await, &["failed: no model"]);
    assert_eq!(page(&office, PAGE), "");
    assert_has(&office.say("02T10:38", MINUTES).await, &["✓ Noted for Dana Weiss"]);
}

#[tokio::test]
async fn a_reply_in_the_app_is_recorded_whatever_it_says_and_however_late() {
    let office = Office::weekly();
    let phone = Phone::connect(&office);
    office.set("channel", "telegram");
    office.sent("02T10:32", "question").await;
    assert!(phone.shown().iter().any(|shown| shown.text == QUESTION));
    let about_part = {
        let records = &app_at(&office, "2026-03-02T11:00:00Z").records;
        records.parts(&records.sittings().unwrap()[0].question, "telegram").unwrap().pop()
    };
    let reply =
        Incoming { text: "Move to <b>Porto</b>, maybe".to_owned(), about_part, ..Incoming::default() };
    assert_has(
        &office.hear("04T18:00", Some("telegram"), reply).await,
        &["For next time: Move to <b>Porto</b>, maybe"],
    );
    assert_eq!(page(&office, PAGE), "## 2026-03-02\n\n- Move to &lt;b>Porto&lt;/b>, maybe\n");
}

#[tokio::test]
async fn each_language_is_understood() {
    for (language, words, confirmed) in [
        ("de", "Ich schicke das Deck bis Freitag. Dana bucht den Raum. Gute Stimmung.", "Warten auf Dana"),
        (
            "fr",
            "J'enverrai le deck d'ici vendredi. Dana va réserver la salle. Bonne ambiance.",
            "En attente de Dana",
        ),
        ("es", "Enviaré el plan el viernes. Dana reservará la sala. Buen ambiente.", "Esperando a Dana"),
    ] {
        let office = Office::weekly();
        office.set("language", language);
        office.sent("02T10:32", "question").await;
        assert_has(&office.say("02T10:35", words).await, &[confirmed]);
        let loops = office.json(&["loops", "--now", "2026-03-05T11:00"]);
        assert_eq!(
            (crate::column(&loops, "kind"), &loops[0]["due"]),
            (vec!["promise".into(), "waiting".into()], &"2026-03-06".into())
        );
    }
}

#[tokio::test]
async fn the_question_waits_for_a_free_moment_and_is_dropped_if_none_comes() {
    let (dana, all) = (with_guests(&[DANA]), with_guests(&[DANA, RAVI]));
    let events = [
        meeting("Before the team", 2, "1000", "1030", &dana),
        meeting("Team", 2, "1030", "1100", &all),
        meeting("Before the workshop", 3, "1000", "1030", &dana),
        meeting("Workshop", 3, "1035", "1300", &all),
        meeting("Slept past", 4, "1000", "1030", &dana),
        meeting("Late", 4, "2130", "2215", &dana),
        meeting("Noted already", 5, "1000", "1030", &dana),
        meeting("Past the cap", 6, "1000", "1030", &dana),
    ];
    let office = Office::with(&[], &events);
    assert_eq!(office.sent("02T10:32", "question").await, [""; 0]);
    assert_eq!(office.sent("02T11:00", "question").await, [QUESTION]);
    office.say("05T10:29", "/noted Dana All is well").await;
    for time in ["02T11:05", "03T10:32", "03T13:00", "04T13:00", "04T22:17", "05T07:00", "05T10:32"] {
        assert_eq!(office.sent(time, "question").await, [""; 0], "{time}");
    }
    office.set("notices.daily_cap", "0");
    assert_eq!(office.sent("06T10:32", "question").await, [""; 0]);
    assert_eq!(office.sent("06T21:00", "digest").await, [""; 0]);
}

#[tokio::test]
async fn after_two_meetings_in_a_row_an_answer_is_not_given_to_the_wrong_one() {
    let events = [with_dana("WEEKLY", ""), meeting("Ravi / Sam", 2, "1030", "1100", &with_guests(&[RAVI]))];
    let office = Office::with(&[], &events);
    office.sent("02T10:32", "question").await;
    assert_eq!(office.sent("02T11:02", "question").await.len(), 2);
    assert_has(
        &office.say("02T11:03", "I'll send the deck.").await,
        &["Whom do you mean?", "1. Ravi Menon", "2. Dana Weiss"],
    );
    assert_has(&office.say("02T11:04", "Dana").await, &["Promised to Dana Weiss: I'll send the deck"]);
    assert_has(
        &office.say("02T11:05", "Ravi will call Lee. I'll read his plan.").await,
        &["Waiting for Ravi Menon"],
    );
}

#[tokio::test]
async fn a_series_whose_question_is_ignored_three_times_is_left_alone_until_something_is_noted() {
    let office = Office::with(&[], &[with_dana("DAILY", "")]);
    let mut days_asked = Vec::new();
    for day in 2..=10 {
        if !office.sent(&format!("{day:02}T10:32"), "question").await.is_empty() {
            days_asked.push(day);
        }
        match day {
            3 => assert_eq!(office.say("03T10:35", "Nothing.").await, "✓ Nothing noted for Dana Weiss."),
            9 => drop(office.say("09T12:00", "/noted Dana We talked about Porto").await),
            _ => {}
        }
    }
    assert_eq!(days_asked, [2, 3, 4, 5, 6, 10]);
}

#[test]
fn a_replay_asks_too() {
    let office = Office::weekly();
    let replayed = office.json(&["replay", "--from", "2026-03-02T09:00", "--to", "2026-03-02T12:00"]);
    let question =
        replayed["messages"].as_array().unwrap().iter().find(|message| message["kind"] == "question");
    assert_eq!(question.unwrap()["time"], "2026-03-02T10:32:00+00:00");
}
