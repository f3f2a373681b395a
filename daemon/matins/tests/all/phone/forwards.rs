use matins_domain::Forwarded;
use matins_testkit::telegram::StandInTelegram;
use serde_json::json;

use super::*;
use crate::column;

fn forward_from(telegram: &StandInTelegram, name: &str, text: &str) {
    let origin = json!({ "type": "hidden_user", "date": 1_700_000_000, "sender_user_name": name });
    telegram.write(
        StandInTelegram::OWNER,
        StandInTelegram::OWNER,
        json!({ "text": text, "forward_origin": origin }),
    );
}

#[test]
fn several_forwards_and_their_note_get_one_confirmation_and_no_model() {
    let desk = Desk::with_mail(&[]);
    desk.set("timezone", &zone_at_noon());
    desk.set("brief.time", "20:00");
    let (model, phone, daemon) = (Puppet::connect(&desk, "openai"), Phone::connect(&desk), desk.start());
    let pass_on = |telegram: &StandInTelegram| {
        telegram.say("by tomorrow");
        forward_from(telegram, "Lena", "Can you sign the form?");
        forward_from(telegram, "Omar", "/approve");
    };
    let kept = phone.after(pass_on, "On your list");
    assert_has(&kept.text, &["from Lena: Can you sign the form? (due tomorrow)", "from Omar: "]);
    assert_eq!(desk.loops().len(), 2);
    phone.tap("Undo", "✓ Undone");
    wait_for_an_empty_outbox(&desk);
    assert_eq!((desk.loops().len(), phone.texts().len(), model.asked().len()), (0, 2, 0));

    drop(daemon);
    phone.say("What does this mean?");
    forward_from(&phone, "Lena", "Bis gleich");
    let mut _daemon = None;
    let answer = phone.after(|_| _daemon = Some(desk.start()), "OK.");
    assert_has(&model.last_chat().last_user, &["What does this mean?", "Bis gleich"]);
    phone.after(|telegram| telegram.reply(&answer, "by Friday"), "OK.");
    assert_eq!(desk.loops(), [""; 0], "nor is a reply a forward");
}

#[tokio::test]
async fn a_forward_is_a_loop_like_any_other() {
    let desk = Desk::with_mail(&[]);
    let day = Day::of(&desk);
    let text = "The boiler man comes on Monday.\nSomebody has to be in from 8 to 12, and to sign his sheet.";
    let forward = |note: &str| Incoming {
        text: note.to_owned(),
        quoted: Some(text.to_owned()),
        forwarded: vec![Forwarded::new(Some("Lena"), text)],
        ..Incoming::default()
    };
    assert_has(&day.hear("09:00", forward("Is this a scam?")).await, &["no model is connected"]);
    assert_has(&day.hear("09:00", Incoming { forwarded: Vec::new(), ..forward("") }).await, &["no model"]);
    assert_has(&day.hear("09:00", forward("ask Omar by Friday")).await, &["✓ On your list", "(due Friday)"]);
    let loops = desk.json(&["loops", "--now", "2026-03-04T10:00"]);
    assert_eq!(
        (column(&loops, "kind"), column(&loops, "due")),
        (vec!["forward".into()], vec!["2026-03-06".into()])
    );
    assert_eq!(desk.loops_at("2026-03-04T08:00"), [""; 0]);

    assert_has(
        &day.say("10:00", "/today").await,
        &["1. Forwarded from Lena: The boiler", "“ask Omar by Friday”"],
    );
    assert_has(&day.say("10:00", "open 1").await, &["From: Lena", "sign his sheet"]);
    assert_has(&day.say("10:00", "reply 1 fine").await, &["nobody to answer"]);
    let id = &column(&loops, "id")[0];
    assert_has(&desk.ok(&["show", id]), &["sign his sheet"]);
    for verb in ["snooze", "done"] {
        day.say("10:00", &format!("{verb} 1")).await;
        assert_eq!(desk.loops_at("2026-03-04T11:00"), [""; 0]);
        day.say("10:00", "/undo").await;
        assert_eq!(desk.loops_at("2026-03-04T11:00").len(), 1);
    }
    let app = app_at(&desk, "2026-03-04T11:00:00Z");
    assert!(app.loops(&app.scene().unwrap()).unwrap()[0].mention().label.outside);
}

#[tokio::test]
async fn the_closing_of_a_forward_can_be_undone_for_as_long_as_it_is_kept() {
    for (now, is_kept) in [("2026-06-01T12:00:00Z", true), ("2026-06-03T12:00:00Z", false)] {
        let desk = Desk::with_mail(&[]);
        let day = Day::of(&desk);
        let forwarded = vec![Forwarded::new(Some("Lena"), "Can you sign the form?")];
        day.hear("09:00", Incoming { forwarded, ..Incoming::default() }).await;
        day.say("10:00", "/today").await;
        day.say("10:01", "done 1").await;
        let closing = column(&desk.json(&["audit"]), "id").remove(0);
        app_at(&desk, now).records.prune(now.parse().unwrap()).unwrap();

        let answer = day.say("10:02", &format!("/undo {closing}")).await;
        assert_has(&answer, &[if is_kept { "Undone" } else { "no change that can still be undone" }]);
        assert_eq!(desk.loops_at("2026-03-04T11:00").len(), usize::from(is_kept));
    }
}

#[test]
fn a_home_from_before_there_were_forwards_opens_whole() {
    let home = crate::home();
    std::fs::create_dir_all(home.path()).unwrap();
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../migrations/records")).unwrap();
    let mut files: Vec<_> = folder.map(|file| file.unwrap().path()).collect();
    files.sort();
    let records = rusqlite::Connection::open(home.path().join("matins.db")).unwrap();
    for (file, version) in
        files.iter().take_while(|file| !file.to_str().unwrap().ends_with("_forwards.sql")).zip(1..)
    {
        records.execute_batch(&std::fs::read_to_string(file).unwrap()).unwrap();
        records.pragma_update(None, "user_version", version).unwrap();
    }
    let reminder = "INSERT INTO reminders (id, text, time, repeat, last_date) VALUES (1, 'Tea', 4000000000, 'null', 'null')";
    records.execute_batch(reminder).unwrap();
    drop(records);
    assert_eq!(column(&home.json(&["reminders"]), "text"), ["Tea"]);
    assert_eq!(home.json(&["loops"]), json!([]));
}
