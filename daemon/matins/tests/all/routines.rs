//! The owner's own routines, follow-ups, skipping, pausing, and pruning.

use matins_actions::change::{Pause, Remind, Resume, SetRoutine, Skip};
use matins_domain::{Id, Label, Mention, Message};
use matins_store::{Access, Fate, Outgoing, Promised, Records, Snooze};
use matins_testkit::model::{Answer, Asked};
use serde_json::{Value, json};

use crate::column;
use crate::days::*;
use crate::fixtures::*;

fn is_routine(asked: &Asked) -> bool {
    asked.tools.iter().any(|tool| tool == "tell")
}

fn telling(asked: &Asked) -> Answer {
    if is_routine(asked) {
        Answer::call("tell", json!({ "text": "All is well." }))
    } else {
        Answer::text("NONE")
    }
}

fn daily_at_ten(desk: &Desk) {
    let (name, when, prompt) = ("Tides".into(), "every day at 10:00".into(), "Look at the tides".into());
    perform(
        desk,
        "2026-03-02T08:00",
        SetRoutine { name, when, prompt, tools: Vec::new(), repository: None, channel: None },
    );
}

fn outcomes(desk: &Desk) -> Vec<String> {
    let outcomes = column(&desk.json(&["routines"])[0]["runs"], "outcome");
    outcomes.iter().map(|outcome| outcome.split([' ', ':']).next().unwrap().to_owned()).collect()
}

#[test]
fn a_routine_is_added_listed_run_and_removed() {
    let desk = Desk::with_mail(&[]);
    let model = remote_model(&desk, telling);
    let added = desk.ok(&["routine", "add", "My Week", "every Friday at 5pm", "Summarise my week"]);
    assert!(added.contains("\"my-week\"") && added.contains("every Friday at 17:00"), "{added}");
    let due = desk.json(&["routines"])[0]["due"].clone();

    let ran = &desk.json(&["run", "my week"])["messages"][0];
    assert_eq!((&ran["kind"], &ran["text"]), (&json!("routine"), &json!("my-week\nAll is well.")));
    assert!(model.asked()[0].user.contains("Summarise my week"));
    assert_eq!((outcomes(&desk), &desk.json(&["routines"])[0]["due"]), (vec!["sent".to_owned()], &due));
    assert!(desk.ok(&["routine", "skip", "my-week", "next", "Friday"]).starts_with("Skipped on Friday"));

    desk.ok(&["routine", "remove", "my-week"]);
    assert!(desk.run(&["run", "my-week"]).stderr.contains("there is no routine"));
    desk.ok(&["undo"]);
    assert_eq!(outcomes(&desk), ["sent"]);
}

#[test]
fn a_bad_routine_is_refused_with_its_cause() {
    let home = crate::home();
    for (arguments, cause) in [
        (["add", "weekly", "every day", "Look"].as_slice(), "cannot be named"),
        (&["add", "a", "whenever", "Look"], "whenever"),
        (&["add", "a", "every day", " "], "text"),
        (&["add", "a", "every day", "Look", "--allow", "configure"], "cannot be allowed \"configure\""),
        (&["skip", "nonesuch", "tomorrow"], "there is no routine"),
        (&["skip", "brief", "every day"], "name one day"),
    ] {
        let refused = home.run(&[&["routine"], arguments].concat());
        assert!(refused.code == Some(2) && refused.stderr.contains(cause), "{arguments:?}: {refused:?}");
    }
    assert_eq!(home.json(&["routines"]), json!([]));
}

#[test]
fn a_routine_has_only_its_allowance_and_never_speaks_for_the_owner() {
    let desk = Desk::with_mail(&[]);
    let calls: [(&str, Value); 4] = [
        ("remember", json!({ "text": "Tides are high", "file": "projects/boat.md" })),
        ("remember", json!({ "text": "I love tides" })),
        ("remind", json!({ "when": "tomorrow", "text": "Sail" })),
        ("tell", json!({ "text": "Noted." })),
    ];
    let model = remote_model(&desk, move |asked| calling(asked, &calls, ""));
    desk.ok(&["routine", "add", "tides", "every day", "Note the tides", "--allow", "remember"]);
    assert_eq!(column(&desk.json(&["run", "tides"])["messages"], "kind"), ["routine", "approval"]);
    assert_eq!(model.asked()[0].tools, ["search", "read", "agenda", "loops", "unread", "tell", "remember"]);
    assert!(
        page(&desk, "projects/boat.md").contains("high") && !page(&desk, "user/profile.md").contains("tides")
    );
    assert_eq!(desk.json(&["reminders"]), json!([]));
}

#[tokio::test]
async fn a_routine_runs_once_for_all_that_were_missed_and_not_on_a_skipped_day() {
    let desk = Desk::with_mail(&[]);
    let (webhook, _model) = (desk.webhook(), remote_model(&desk, telling));
    daily_at_ten(&desk);
    perform(&desk, "2026-03-02T08:00", Skip { routine: "tides".into(), day: "March 7".into() });
    for (time, runs) in [
        ("02T09:59", 0),
        ("02T10:00", 1),
        ("02T10:30", 0),
        ("06T15:00", 1),
        ("06T15:05", 0),
        ("07T10:00", 0),
        ("08T10:00", 1),
    ] {
        assert_eq!(
            texts(live(&desk, &webhook, &format!("2026-03-{time}")).await, "routine").len(),
            runs,
            "{time}"
        );
    }
    assert_eq!(outcomes(&desk), ["sent", "skipped", "sent", "sent"]);
}

#[tokio::test]
async fn with_no_model_a_routine_comes_as_it_was_set() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    daily_at_ten(&desk);
    let [text] = &texts(live(&desk, &webhook, "2026-03-02T10:00").await, "routine")[..] else {
        panic!("not one")
    };
    assert!(text.contains("Look at the tides") && text.contains("no model is connected"), "{text}");
    assert_eq!(outcomes(&desk), ["failed"]);
}

#[tokio::test]
async fn a_follow_up_runs_once_with_the_label_of_the_session_that_set_it() {
    let desk =
        Desk::with_mail(&[letter(DANA, "Biopsy", "The result comes soon.").at("2026-03-02T12:00:00Z")]);
    let model = remote_model(&desk, |asked| {
        let follow_up =
            |day| ("follow_up", json!({ "when": day, "prompt": format!("By {day}, ask about the biopsy") }));
        match asked.tools.iter().any(|tool| tool == "follow_up") {
            true => calling(asked, &[follow_up("Wednesday"), follow_up("Friday")], "NONE"),
            false => telling(asked),
        }
    });
    let webhook = desk.webhook();
    live(&desk, &webhook, "2026-03-02T20:00").await;
    let set = Records::open(&desk.path(), Access::Read).unwrap().routines().unwrap();
    assert!(set.len() == 2 && set.iter().all(|set| set.label.outside && set.label.sources.contains("mail")));
    assert!(texts(live(&desk, &webhook, "2026-03-04T12:00").await, "routine")[0].ends_with("All is well."));

    desk.set("connections.mail.local_only", "true");
    let [text] = &texts(live(&desk, &webhook, "2026-03-06T12:00").await, "routine")[..] else {
        panic!("not one")
    };
    assert!(text.contains("By Friday") && text.contains("local-only"), "{text}");
    assert_eq!(model.asked().iter().filter(|asked| is_routine(asked)).count(), 1);
    assert_eq!(desk.json(&["routines"]), json!([]));
}

#[tokio::test]
async fn a_skipped_brief_stays_away_for_that_day_only() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    perform(&desk, "2026-03-02T23:00", Skip { routine: "brief".into(), day: "tomorrow".into() });
    for (time, briefs) in [("03T07:30", 0), ("03T12:00", 0), ("04T07:30", 1)] {
        assert_eq!(
            texts(live(&desk, &webhook, &format!("2026-03-{time}")).await, "brief").len(),
            briefs,
            "{time}"
        );
    }
}

#[tokio::test]
async fn a_pause_lets_only_reminders_through_until_it_ends_or_is_ended() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    let kinds = async |time: &str| {
        let sent = live(&desk, &webhook, &format!("2026-03-{time}")).await;
        sent.into_iter().map(|message| message.kind).collect::<Vec<_>>()
    };
    desk.put_calendar("own", &[event("Call", ":20260302T100500Z", ":20260302T103000Z", "")]);
    daily_at_ten(&desk);
    perform(&desk, "2026-03-02T07:00", Remind { when: "10:00".into(), text: "Stretch".into() });
    perform(&desk, "2026-03-02T07:00", Pause { until: Some("Tuesday at 7am".into()) });
    assert_eq!(kinds("02T10:00").await, ["reminder"]);
    assert_eq!(kinds("03T07:30").await, ["brief", "routine"]);

    perform(&desk, "2026-03-03T08:00", Pause { until: None });
    assert_eq!(kinds("20T07:30").await, [""; 0]);
    perform(&desk, "2026-03-20T07:31", Resume {});
    assert_eq!(kinds("20T07:32").await, ["brief", "routine"]);

    desk.ok(&["pause"]);
    assert!(desk.ok(&["brief"]).contains("Paused until you resume"));
    desk.ok(&["resume"]);
    assert!(!desk.ok(&["brief"]).contains("Paused"));
}

#[tokio::test]
async fn records_are_pruned_on_schedule_and_the_owners_files_never() {
    let desk = Desk::with_mail(&[]);
    let _model = remote_model(&desk, telling);
    let start = jiff::Timestamp::now();
    desk.deliver(&letter(DANA, "Hello", "Just saying hello."));
    desk.ok(&["routine", "add", "tides", "every day", "Look at the tides"]);
    desk.ok(&["run", "tides"]);
    desk.ok(&["exec", "hello"]);
    for line in ["- First\n", "- Second\n"] {
        add_to_page(&desk, "projects/old.md", line);
        desk.ok(&["memory", "history"]);
    }
    desk.ok(&["pause"]);
    let webhook = desk.webhook();

    // A transcript, an observation, the owner's words, an earlier version, a run, and a change.
    // After a leap of the clock, as to 500, nothing is pruned before a second day has begun.
    for (age, kept) in [
        (29, "111111"),
        (500, "111111"),
        (31, "011111"),
        (88, "011111"),
        (89, "011111"),
        (91, "000011"),
        (398, "000011"),
        (399, "000011"),
        (401, "000000"),
    ] {
        // The daily pruning waits for 04:00.
        desk.set("timezone", &zone_at_noon());
        live(&desk, &webhook, &(start + matins_domain::days(age)).strftime("%Y-%m-%dT%H:%M").to_string())
            .await;
        let app = crate::sleep::app_at(&desk, &start.to_string());
        let present = [
            app.records.transcript(1).unwrap().is_some(),
            !app.index.observed_since(start - matins_domain::days(1)).unwrap().is_empty(),
            !app.records.owner_said(0).unwrap().is_empty(),
            app.records.versions(Some("projects/old.md"), i64::MAX, 9).unwrap().len() == 2,
            !outcomes(&desk).is_empty(),
            desk.json(&["audit", "--type", "routine_set"]) != json!([]),
        ];
        assert_eq!(present.map(|is_kept| u8::from(is_kept).to_string()).concat(), kept, "after {age} days");
        assert!(app.records.session(1).unwrap().is_some(), "the record of a session outlives its transcript");
    }
    assert_eq!(page(&desk, "projects/old.md"), "- First\n- Second\n");
    assert_eq!(desk.json(&["memory", "history", "projects/old"]).as_array().unwrap().len(), 1);
}

#[test]
fn pruning_spares_what_may_still_be_wanted_and_leaves_no_line_of_an_old_message() {
    let desk = Desk::with_mail(&[]);
    let start = jiff::Timestamp::now();
    let day = |age| start + matins_domain::days(age);
    let app = crate::sleep::app_at(&desk, &start.to_string());
    let records = &app.records;
    let promise = |place| Promised {
        item: Id::of(&["mail"]),
        place,
        quote: "I will send it.".to_owned(),
        due: None,
        since: start,
        session: 1,
    };
    records.keep_promises(&[promise(0), promise(1)]).unwrap();
    let snooze = Snooze { id: promise(1).loop_id(), until: day(120), since: start, has_returned: false };
    records.snooze_loop(&snooze, start).unwrap();
    let (kind, line) = ("reminder".to_owned(), "Call the clinic".to_owned());
    let mention = Mention { id: Id::of(&["once"]), kind, line, label: Label::default(), place: None };
    let message = Message::new("reminder", "once", mention.line.clone());
    records.enqueue(&Outgoing::new(message.clone(), [mention].into_iter().collect(), start, day(1))).unwrap();
    records.settle_message(&message.id, Fate::Sent, start).unwrap();
    let sql = "INSERT INTO versions (page, at, author, text) VALUES ('user/people.md', ?, 'owner', '')";
    let database = rusqlite::Connection::open(desk.path().join("matins.db")).unwrap();
    for age in [0, 99] {
        database.execute(sql, [day(age).as_second()]).unwrap();
    }

    for (age, promises, versions) in [(100, 1, 2), (211, 0, 1)] {
        records.prune(day(age)).unwrap();
        assert_eq!(records.promises().unwrap().len(), promises);
        assert_eq!(records.versions(Some("user/people.md"), i64::MAX, 9).unwrap().len(), versions);
    }
    let [kept] = &records.outbox(Fate::Sent).unwrap()[..] else { panic!("not one message") };
    assert!(!format!("{kept:?}").contains("clinic"), "{kept:?}");
}
