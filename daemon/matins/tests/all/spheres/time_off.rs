//! "I'm off until Monday".

use serde_json::json;

use super::*;
use crate::sleep::say_at;

#[tokio::test]
async fn work_is_silent_until_that_day_begins_and_its_brief_has_what_piled_up() {
    let desk = two_accounts();
    let both = channel(&desk, "both");
    let guests = invited("ACCEPTED");
    desk.put_calendar("office", &[event("Zircon review", ":20260306T100000Z", ":20260306T110000Z", &guests)]);
    desk.put_calendar(
        "family",
        &[event("Marzipan tasting", ":20260306T120000Z", ":20260306T130000Z", &guests)],
    );
    desk.ok(&["sphere", "office", "work"]);
    desk.ok(&["vip", "ravi@example.com"]);
    say_at(&desk, "2026-03-05T18:00:00Z", "I'm off until Monday.").await;
    say_at(&desk, "2026-03-05T18:01:00Z", "/remind tomorrow at 12:00 Water the ferns").await;
    let model = gossip(&desk);

    for (day, hour) in [("06", "09"), ("08", "15")] {
        let time = format!("2026-03-{day}T{hour}:00:00Z");
        wake(&desk, &both, &format!("2026-03-{day}T07:30:00Z")).await;
        desk.deliver(
            &letter(DANA, &format!("Zircon outage {day}"), "Could you call? It is urgent.").at(&time),
        );
        desk.deliver(&letter(RAVI, &format!("Zircon news {day}"), "For your information.").at(&time));
        deliver_at_home(
            &desk,
            &letter(MIA, &format!("Marzipan spill {day}"), "Could you call? It is urgent.").at(&time),
        );
        let times =
            [format!("{hour}:05"), format!("{hour}:55"), "11:55".into(), "12:01".into(), "21:05".into()];
        for time in times.iter().filter(|time| time.as_str() >= hour) {
            wake(&desk, &both, &format!("2026-03-{day}T{time}:00Z")).await;
        }
    }
    assert_has(
        &all_of(&both),
        &[
            "Marzipan spill 06",
            "Marzipan spill 08",
            "At 12:00: Marzipan",
            "Water the ferns",
            "Off work until Monday, 9 March",
        ],
    );
    assert_lacks(&all_of(&both), &[WORK]);
    assert!(!model.bodies().is_empty());
    assert_lacks(&model.bodies().concat(), &[WORK]);
    assert_has(&desk.ok(&["loops", "--now", "2026-03-08T22:00:00Z"]), &["Zircon outage 08"]);

    let mut monday = Vec::new();
    for time in ["07:00", "07:30", "08:05", "09:05"] {
        monday.extend(wake(&desk, &both, &format!("2026-03-09T{time}:00Z")).await);
    }
    let [Message { text, .. }] = &monday[..] else { panic!("{monday:?}") };
    assert_has(
        text,
        &["Zircon outage 06", "Zircon outage 08", "while you were off: 4.", "★ Ravi Menon: Zircon news 06"],
    );
    assert_lacks(text, &["Off work"]);
    assert_lacks(&wake(&desk, &both, "2026-03-10T07:30:00Z").await[0].text, &["while you were off"]);
}

#[tokio::test]
async fn a_follow_up_on_work_waits_a_routine_is_left_out_and_a_snooze_ends_without_a_word() {
    let desk = two_lives();
    let (work, personal, model) = (channel(&desk, "work"), channel(&desk, "personal"), gossip(&desk));
    let in_minutes =
        |minutes| (jiff::Timestamp::now() + jiff::SignedDuration::from_mins(minutes)).to_string();
    desk.ok(&["routine", "add", "daily", "every day at 13:30", "Sum up", "--channel", "work"]);
    let app = crate::sleep::app_at(&desk, &in_minutes(0));
    let at_work = matins_actions::Occasion {
        audience: matins_domain::Spheres::Work.into(),
        ..matins_actions::Occasion::new("said".into(), app.clock.now())
    };
    let follow_up =
        matins_actions::change::FollowUp { when: "in 30 minutes".into(), prompt: "Did they sign?".into() };
    app.as_owner().answering(&at_work).perform(follow_up).unwrap();
    drop(app);
    desk.ok(&["snooze", &found(&desk, "Zircon contract"), "in 20 minutes"]);
    desk.ok(&["off", "in 3 hours"]);

    wake(&desk, &work, &in_minutes(100)).await;
    assert_eq!(work.messages(), []);
    assert_lacks(&(model.bodies().concat() + &all_of(&personal)), &[WORK]);
    wake(&desk, &work, &in_minutes(200)).await;
    assert_has(&of_kind(&work, "routine").concat(), &["Did they sign?"]);
    assert_eq!(of_kind(&work, "routine").len() + of_kind(&work, "reminder").len(), 1);
}

#[test]
fn it_is_set_ended_and_undone_through_every_door_and_asking_still_answers() {
    let desk = busy_desk();
    assert_has(
        &refusal(&desk, &["off", "Monday"]),
        &["no connection is marked as work", "/sphere NAME work", "Connected are: mail"],
    );
    assert_has(&say(&desk, "/sphere mail work"), &["\"mail\" is work"]);
    assert_has(&refusal(&desk, &["back", "work"]), &["not off"]);
    assert_has(&refusal(&desk, &["off", "yesterday"]), &["lies ahead"]);
    assert_has(&desk.ok(&["off", "until", "Monday"]), &["Off work until Monday", "about: mail"]);
    assert_has(&say(&desk, "/loops"), &["Reply to Dana"]);
    assert_has(&desk.ok(&["run", "morning"]), &["Reply to Dana"]);
    desk.ok(&["undo"]);
    assert_lacks(&desk.ok(&["brief"]), &["Off work"]);

    assert_has(&say(&desk, "/off"), &["until you are back"]);
    assert_has(&say(&desk, "I'm back"), &["Welcome back", "while you were off: 0"]);
    assert_has(&say(&desk, "I'm off for two weeks"), &["✓ Off work until"]);
    say(&desk, "I'm in Tokyo for 3 days");
    assert_lacks(&say(&desk, "I'm home"), &["Welcome back"]);
    assert_has(&say(&desk, "/back"), &["Welcome back"]);

    // Having seen the brief, a model cannot do it alone.
    let model = Puppet::connect(&desk, "anthropic");
    assert_has(
        &model.turn(&desk, "What is open?", json!([["off", { "until": "Monday" }]])),
        &["your approval", "Off work until Monday"],
    );
    assert_lacks(&desk.ok(&["brief"]), &["Off work"]);
    assert_has(
        &desk.ok(&["approve", &crate::column(&desk.json(&["approvals"]), "id")[0]]),
        &["Off work until Monday"],
    );
}
