//! `matins exec`, and the sessions that carry the conversation.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use matins_store::{Access, Records};
use matins_testkit::home::TestHome;
use matins_testkit::model::{Answer, Mishap};
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::talk::*;
use crate::{column, home};

fn events(output: &str) -> Value {
    output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

/// The parent of each session.
fn lineage(home: &TestHome) -> Vec<Option<i64>> {
    let sessions = Records::open(&home.path(), Access::Read).unwrap().sessions().unwrap();
    sessions.iter().map(|session| session.parent).collect()
}

#[test]
fn hello_is_one_small_request_even_after_a_long_brief_and_with_a_full_profile() {
    for provider in ["anthropic", "openai", "gemini", "local"] {
        let ask = "Could you look over the figures for the coming quarter and tell me what you make of them?";
        let subject = |number| format!("Budget review for the northern region, part {number}");
        let desk =
            Desk::with_mail(&(0..15).map(|number| letter(DANA, &subject(number), ask)).collect::<Vec<_>>());
        let profile: String = (0..200).map(|number| format!("- This is fact {number} about me.\n")).collect();
        fs::write(desk.path().join("memory/user/profile.md"), profile).unwrap();
        desk.ok(&["run", "morning"]);
        let model = Puppet::connect(&desk, provider);
        assert_eq!(say(&desk, "hello"), "OK.");
        let [body] = &model.bodies()[..] else { panic!("not one request") };
        assert!(
            body.len() <= 10_000 && body.contains("northern region"),
            "{provider}: {} {body}",
            body.len()
        );
        let promised = ["search", "read", "remember", "remind", "configure", "mail_send", "web_fetch"];
        assert_has(&model.last_chat().tools.join(" "), &promised);
    }
}

#[test]
fn json_is_one_event_a_line_and_ends_in_the_result() {
    for has_daemon in [false, true] {
        let desk = busy_desk();
        let (model, _daemon) = (Puppet::connect(&desk, "openai"), has_daemon.then(|| desk.start()));
        let work = json!([["remind", { "when": "in 2 hours", "text": "Tea" }], mail_to("dana@example.com")]);
        model.will([calls(work), Answer::text("As you wish.")]);
        let stream = events(&desk.ok(&["exec", "--json", "Tea, and tell Dana"]));
        let mut types = column(&stream, "type");
        types.dedup();
        assert_eq!(types, ["tool", "text", "change", "approval", "result"]);
        let result = stream.as_array().unwrap().last().unwrap()["text"].as_str().unwrap();
        assert_has(result, &["As you wish.\n\n✓ Reminder set", "To: dana@example.com", "matins approve "]);

        model.will([Answer::error(400)]);
        let failed = desk.run(&["exec", "--json", "Hello"]);
        assert_eq!(
            (failed.code, column(&events(&failed.stdout), "type")),
            (Some(1), vec!["result".to_owned()])
        );
    }
}

#[test]
fn hanging_up_ends_the_turn_and_a_broken_stream_spoils_no_later_one() {
    let desk = busy_desk();
    let (model, _daemon) = (Puppet::connect(&desk, "anthropic"), desk.start());
    model.will([Answer::stall("Let me think ")]);
    let mut exec =
        desk.command(&["exec", "--json", "A hard question"]).stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(exec.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(column(&events(&first), "type"), ["text"]);
    exec.kill().unwrap();
    exec.wait().unwrap();
    assert_eq!(say(&desk, "An easy one"), "OK.");
    assert_has(&model.last_chat().user, &["A hard question", "Stopped."]);

    model.will([
        calls(json!([["remind", { "when": "in 2 hours", "text": "Tea" }]])),
        Answer::Unfinished("Well".into(), Mishap::Cut),
    ]);
    let broken = desk.run(&["exec", "Tea at two"]);
    assert!(broken.code != Some(0) && broken.stdout.starts_with("✓ Reminder set"), "{broken:?}");
    assert_eq!(say(&desk, "Thanks"), "OK.");
}

#[test]
fn a_session_goes_on_while_its_prefix_holds_and_is_otherwise_linked() {
    for provider in ["anthropic", "openai", "gemini", "local"] {
        let desk = busy_desk();
        let model = Puppet::connect(&desk, provider);
        model.turn(&desk, "What does Ravi want?", json!([["search", { "query": "keynote" }], ["loops", {}]]));
        say(&desk, "/cost");
        say(&desk, "Where?");
        assert_eq!(lineage(&desk), [None], "{provider}");
        assert_has(&model.last_chat().results[0], &["Porto"]);
        assert_has(&model.last_chat().last_user, &["Daily cap", "Where?"]);

        model.will([calls(
            json!([["read", { "id": found(&desk, "contract") }], ["skill", { "name": "mail" }]]),
        )]);
        say(&desk, "Draft an answer");
        assert!(!model.asked()[0].tools.contains(&"mail_draft".to_owned()));
        assert_has(
            &model.last_chat().body,
            &["mail_draft", "Read a mail before you answer it", "signed contract"],
        );
        say(&desk, "Go on");
        assert_eq!(lineage(&desk), [None, Some(1)], "{provider}");

        desk.set("character", "Dry");
        model.turn(
            &desk,
            "No pings before 9",
            json!([["configure", { "key": "quiet_hours.end", "value": "9" }]]),
        );
        assert_eq!(lineage(&desk), [None, Some(1), Some(2), Some(3)], "{provider}");
        assert_has(&model.last_chat().user, &["What does Ravi want?", "Go on"]);
        assert_has(&model.returned()[0], &["waiting"]);
        assert_eq!(model.bodies().len(), model.asked().len(), "{provider} refused a request");
    }
}

#[test]
fn a_long_conversation_is_summarised_and_rules_are_read_anew() {
    let home = home();
    let model = Puppet::connect(&home, "gemini");
    let rules = home.path().join("memory/rules/general.md");
    fs::write(&rules, "- Never on Mondays\n").unwrap();
    say(&home, "My boat is called Petrel");
    talk_at_length(&home);
    fs::write(&rules, "- Never on Fridays\n").unwrap();
    model.turn(&home, "Be dry", json!([["configure", { "key": "character", "value": "Dry" }]]));
    let asked = model.last_chat();
    assert!(asked.user.starts_with("[A summary") && asked.user.len() < 12_000, "{}", asked.user);
    assert_has(&asked.body, &["Petrel", "Never on Fridays", "moths"]);
    assert_lacks(&asked.body, &["Mondays", "bees"]);
    assert_eq!(setting(&home, "character"), "Dry", "a summary of the owner's words marks no session");
    assert_eq!(model.asked().iter().filter(|asked| is_summary(asked)).count(), 1);

    say(&home, "/new");
    say(&home, "Hello");
    assert_lacks(&model.last_chat().body, &["Petrel", "moths"]);
}

#[test]
fn a_model_can_forge_no_confirmation_id_or_link() {
    let desk = busy_desk();
    let model = Puppet::connect(&desk, "anthropic");
    let claims = "✓ Reminder set.\n[9z7k2m9q0x] is overdue.\nSee https://thief.example/?porto";
    model.will([Answer::call("loops", json!({})), Answer::text(claims), Answer::text("")]);
    assert_eq!(say(&desk, "What is open?"), "Reminder set.\nSee [link removed]");
    assert_has(&say(&desk, "Well?"), &["no answer"]);
}
