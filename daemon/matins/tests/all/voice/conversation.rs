use jiff::{SignedDuration, Timestamp};
use matins_testkit::model::Answer;
use matins_testkit::process::wait_for;
use matins_testkit::telegram::StandInTelegram;
use serde_json::json;

use super::*;
use crate::talk::*;
use crate::{column, home};

#[test]
fn a_spoken_reminder_becomes_a_reminder_without_a_model() {
    let home = home();
    let (phone, _daemon) = (Phone::connect(&home), home.start());
    assert_has(&answer_to(&phone, &said(REMINDER)), &["Voice messages are off", "matins connect whisper"]);
    assert!(phone.calls_of("getFile").is_empty());

    home.ok(&["connect", "whisper", "--model", whisper_tiny().to_str().unwrap()]);
    let before = Timestamp::now() - SignedDuration::from_mins(1);
    let answer = answer_to(&phone, &said(REMINDER));
    assert_has(&answer, &["🎤 Remind me in 20 minutes to call my mother.\n\n✓ Reminder set for"]);
    assert!(phone.has_typed());
    let reminders = home.json(&["reminders"]);
    assert_eq!(column(&reminders, "text"), ["call my mother"]);
    let set_at = column(&reminders, "due")[0].parse::<Timestamp>().unwrap() - SignedDuration::from_mins(20);
    assert!((before..Timestamp::now()).contains(&set_at), "{reminders}");
}

#[test]
fn a_reminder_may_be_worded_as_whisper_writes() {
    let home = home();
    for sentence in [
        "Remind me to call Mum tomorrow at 5 p.m.",
        "Remind me, tomorrow at 5.30 P.M., to call Mum.",
        "Hey, can you remind me in twenty minutes to call Mum?",
        "Remind me in 2 hours. To call Mum.",
    ] {
        assert_has(&say(&home, sentence), &["Reminder set for"]);
    }
    assert_eq!(column(&home.json(&["reminders"]), "text"), ["call Mum"; 4]);
}

#[test]
fn the_owners_voice_has_their_authority_and_a_forwarded_one_has_none() {
    let home = home();
    let (model, phone) = (Puppet::connect(&home, "anthropic"), listening(&home));
    let _daemon = home.start();
    let configure = |time| calls(json!([["configure", { "key": "brief.time", "value": time }]]));
    let recording = said("Good morning, how are you today?");

    model.will([configure("06:15"), Answer::text("It is **done**.")]);
    let answer = phone.after(|telegram| telegram.record_voice(&recording), "🎤 Good morning");
    assert_eq!(
        (answer.look.bold, setting(&home, "brief.time")),
        (vec!["done".to_owned()], "06:15".to_owned())
    );
    assert_has(&model.last_chat().user.to_lowercase(), &["how are you today"]);

    model.will([configure("04:00")]);
    let origin = json!({ "type": "hidden_user", "date": 1_700_000_000, "sender_user_name": "Someone" });
    let forwarded = json!({ "voice": phone.hold(&recording), "forward_origin": origin });
    let owner = StandInTelegram::OWNER;
    let kept = phone.after(|telegram| telegram.write(owner, owner, forwarded), "On your list");
    assert_has(&kept.text, &["Forwarded from Someone: Good morning"]);
    phone.ask("What does it say?", "your approval");
    assert!(phone.texts().iter().any(|text| text.starts_with("Recording voice.ogg: Good morning")));

    assert_has(&answer_to(&phone, &said("Slash approve.")), &["🎤", "OK."]);
    assert_eq!(
        (setting(&home, "brief.time"), column(&home.json(&["approvals"]), "id").len()),
        ("06:15".into(), 1)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_transcription_can_be_stopped_outlives_kill_9_and_leaves_no_process() {
    let home = home();
    let (phone, daemon) = (listening(&home), home.start());
    let children = |daemon: u32| -> String {
        let threads = std::fs::read_dir(format!("/proc/{daemon}/task")).unwrap().flatten();
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect()
    };
    let at_work = || wait_for("the child", || children(daemon.id()).trim().parse::<u32>().ok());

    phone.record_voice(&spoken("en-us", REMINDER, "-af aloop=99:80000 -ar 8000 -f wav"));
    at_work();
    phone.ask("/reminders", "No reminder");
    phone.ask("/stop", "Stopped.");
    wait_for("the child's end", || children(daemon.id()).is_empty().then_some(()));

    wait_for_an_empty_outbox(&home);
    phone.record_voice(&said(REMINDER));
    at_work();
    drop(daemon);
    let daemon = home.start();
    wait_for("the answer", || phone.texts().into_iter().find(|text| text.contains("Reminder set")));
    phone.ask("/reminders", "1. ");
    assert_eq!((phone.texts().len(), column(&home.json(&["reminders"]), "text").len()), (4, 1));
    assert_eq!(children(daemon.id()), "");
}
