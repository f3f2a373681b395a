//! Chat commands, and reminders in plain words, with no model.

use matins_testkit::model::Answer;
use serde_json::json;

use crate::fixtures::*;
use crate::talk::*;
use crate::{column, home};

#[test]
fn every_command_works_with_a_slash_or_a_bang_and_no_model() {
    for sign in ["/", "!"] {
        let desk = busy_desk();
        let day = jiff::Timestamp::now().in_tz(&zone_at_noon()).unwrap().strftime(":%Y%m%d").to_string();
        desk.put_calendar("own", &[event("Dentist", &format!("{day}T170000"), &format!("{day}T180000"), "")]);
        let (phone, _daemon) = (Phone::connect(&desk), desk.start());
        for (command, answer) in [
            ("today", "Dentist"),
            ("agenda", "17:00–18:00"),
            ("agenda tomorrow", "Nothing on the calendar."),
            ("search porto", "Keynote"),
            ("loops", "1. Reply to Dana"),
            ("why 1", "No model was involved."),
            ("done 1", "✓ Done: Reply to Dana"),
            ("undo", "✓ Undone: Done: Reply to Dana"),
            ("snooze 2 2 hours", "✓ Snoozed until today 1"),
            ("done 7", "⚠ The last list has no number 7"),
            ("mute 1", "✓ Muted dana@example.com"),
            ("unmute dana@example.com", "like anyone else"),
            ("remind me in 20 minutes to call the bank", ": call the bank"),
            ("remind whenever tea", "It is not clear when"),
            ("reminders", "1. "),
            ("routines", "You have no routines."),
            ("approvals", "Nothing waits"),
            ("approve", "Nothing waits for approval"),
            ("deny", "Nothing waits for approval"),
            ("cost", "Today: $0"),
            ("pause", "✓ Paused"),
            ("status", "Paused"),
            ("resume", "✓ Resumed."),
            ("STATUS", "All is well."),
            ("stop", "Nothing is running."),
            ("new", "A fresh start."),
            ("help", "snooze N [when]"),
            ("frobnicate", "no command \"frobnicate\""),
        ] {
            phone.ask(&format!("{sign}{command}"), answer);
        }
    }
}

#[test]
fn a_reminder_in_plain_words_needs_no_model_or_no_working_one() {
    for has_model in [false, true] {
        let home = home();
        let _model = has_model.then(|| connect_model(&home, "openai", |_| Answer::error(400)));
        let answer = say(&home, "remind me in 20 minutes to call the bank");
        assert!(answer.starts_with("✓ Reminder set for") && answer.ends_with(": call the bank"), "{answer}");
        assert_eq!(home.run(&["exec", "Remind me some day to relax"]).code, Some(2));
        assert_eq!(column(&home.json(&["reminders"]), "text"), ["call the bank"]);
        assert_has(&refusal(&home, &["exec", "Hello"]), &["Commands work without a model"]);
    }
}

#[test]
fn a_path_is_no_command_and_an_empty_or_huge_message_reaches_no_model() {
    let home = home();
    let model = Puppet::connect(&home, "local");
    assert_has(&refusal(&home, &["exec", " "]), &["empty"]);
    assert_has(&refusal(&home, &["exec", &"long ".repeat(5000)]), &["at most 20000 bytes"]);
    assert!(model.bodies().is_empty());
    assert_eq!(say(&home, "/etc/hosts looks odd"), "OK.");
    model.turn(&home, "Remind me", json!([["remind", { "when": "some day", "text": "Relax" }]]));
    assert_has(&model.returned()[0], &["error"]);
}
