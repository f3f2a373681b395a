//! Matins is managed in plain language, with no tap, even right after a brief.

use matins_testkit::model::{Answer, Asked, StandInModel};
use matins_testkit::process::wait_for;
use serde_json::{Value, json};

use crate::column;
use crate::fixtures::*;
use crate::talk::*;

const OUTSIDE_TEXT: [&str; 7] = ["Dana", "Ravi", "example.com", "Contract", "Keynote", "Porto", "Boiler"];

/// The id of line 2: the chat has the brief's list of ids, and the fresh session a handle.
fn second(asked: &Asked) -> String {
    let handle = asked.user.lines().find(|line| line.contains("line 2 of the brief")).map(cited);
    let listed = || asked.user.split_once(", 2=").map(|(_, rest)| rest.chars().take(10).collect());
    handle.map(|ids| ids.concat()).or_else(listed).unwrap_or_default()
}

/// What a capable model makes of each sentence, from nothing but its request.
fn understand(asked: &Asked) -> Answer {
    let set = |key: &str, value: &str| json!(["configure", { "key": key, "value": value }]);
    let call = match asked.last_user.trim_end().lines().last().unwrap_or_default() {
        "Don't ping me before 9." => set("quiet_hours.end", "09:00"),
        "No hourly checks on weekends." => set("check.days", "mon,tue,wed,thu,fri"),
        "Be brief, no preamble." => set("character", "Be brief, no preamble."),
        "Answer in German." => set("language", "German"),
        "Use the cheap model for the evening review." => set("processes.evening", "lite"),
        "Remember that my partner's birthday is March 14." => {
            json!(["remember", { "text": "My partner's birthday is March 14" }])
        }
        "Forget what I said about my old job." => json!(["forget", { "text": "old job" }]),
        "Always check the team calendar before suggesting a time." => {
            json!(["remember", { "text": "Check the team calendar first", "file": "rules/general.md" }])
        }
        "Every Friday at five, summarise my week." => {
            json!(["routine_set", { "name": "week", "when": "every Friday at 5pm", "prompt": "Summarise my week" }])
        }
        "Skip tomorrow's brief." => json!(["skip", { "routine": "brief", "day": "tomorrow" }]),
        "Check on Monday whether they answered." => {
            json!(["follow_up", { "when": "next Monday", "prompt": "See whether they answered" }])
        }
        "Never bother me about this sender." => {
            json!(["sender", { "sender": second(asked), "rule": "mute" }])
        }
        "Always tell me at once when my landlord writes." => return landlord(asked),
        "snooze the second one" => json!(["snooze", { "id": second(asked), "when": "tomorrow" }]),
        "draft a polite no" => json!(["mail_draft", {
            "to": ["ravi@example.com"], "subject": "Re: Keynote", "body": "Thank you, but no.", "reply_to": second(asked)
        }]),
        _ => return Answer::text("NONE"),
    };
    make(asked, call, 0)
}

fn landlord(asked: &Asked) -> Answer {
    let vip = |sender: Value| json!(["sender", { "sender": sender, "rule": "vip" }]);
    match asked.new_results.first() {
        _ if is_sealed(asked) => make(asked, vip(json!(cited(&asked.user).last())), 0),
        None if asked.tools.iter().any(|tool| tool == "sender") => {
            Answer::call("search", json!({ "query": "landlord" }))
        }
        None => make(asked, vip(Value::Null), 0),
        Some(hits) => make(asked, vip(serde_json::from_str::<Value>(hits).unwrap()[0]["from"].take()), 1),
    }
}

/// Makes the call as its `step`, having loaded the skill that brings the tool.
fn make(asked: &Asked, call: Value, step: usize) -> Answer {
    let skill = match call[0].as_str().unwrap() {
        _ if asked.new_results.len() > step => return Answer::text("OK."),
        tool if asked.tools.iter().any(|offered| offered == tool) => return calls(json!([call])),
        "forget" => "memory",
        "sender" | "mail_draft" => "mail",
        _ => "routines",
    };
    Answer::call("skill", json!({ "name": skill }))
}

fn after_a_brief() -> (Desk, StandInModel) {
    let desk = busy_desk();
    desk.deliver(
        &letter("Lee <lee@example.com>", "Boiler", "It is mended. Your landlord").at("2020-03-02T09:00:00Z"),
    );
    std::fs::write(desk.path().join("memory/user/work.md"), "- My old job was at the mill\n").unwrap();
    let model = connect_model(&desk, "anthropic", understand);
    assert_has(&desk.ok(&["run", "morning"]), &["2. Reply to Ravi Menon: Keynote"]);
    (desk, model)
}

/// `state` shows what the sentence is to change, and has `changed` only once it has.
#[track_caller]
fn check(sentence: &str, tool: &str, confirmation: &str, state: impl Fn(&Desk) -> String, changed: &str) {
    let (desk, model) = after_a_brief();
    let before = state(&desk);
    assert_lacks(&before, &[changed]);
    let answer = say(&desk, sentence);
    assert!(
        answer.starts_with(&format!("OK.\n\n✓ {confirmation}")) && answer.lines().count() == 3,
        "{answer}"
    );
    assert_has(&state(&desk), &[changed]);
    assert_eq!(desk.json(&["approvals"]), json!([]));
    let entry = &desk.json(&["audit", "--type", tool, "--result", "done", "--backend", "anthropic"]);
    assert!(
        answer.ends_with(&column(entry, "text").concat()) && entry[0]["can_be_undone"] == true,
        "{entry}"
    );

    let asked = model.asked();
    assert_has(&asked.iter().find(|asked| is_chat(asked)).unwrap().user, &["Keynote"]);
    let sealed: Vec<&Asked> = asked.iter().filter(|asked| is_sealed(asked)).collect();
    assert_eq!(sealed.len(), usize::from(!["follow_up", "mail_draft"].contains(&tool)));
    for asked in sealed {
        assert_has(&asked.model, &["haiku"]);
        assert_lacks(&asked.body, &OUTSIDE_TEXT);
    }
    assert!(say(&desk, "/undo").starts_with("✓ "));
    assert_eq!(state(&desk), before);
}

#[test]
fn settings() {
    for (sentence, key, value) in [
        ("Don't ping me before 9.", "quiet_hours.end", "09:00"),
        ("No hourly checks on weekends.", "check.days", "mon,tue,wed,thu,fri"),
        ("Be brief, no preamble.", "character", "Be brief, no preamble."),
        ("Answer in German.", "language", "German"),
        ("Use the cheap model for the evening review.", "processes.evening", "lite"),
    ] {
        let state = |desk: &Desk| desk.ok(&["config", "get", key]);
        check(sentence, "configure", &format!("{key} = {value}"), state, &format!("{value}\n"));
    }
}

#[test]
fn facts_and_rules() {
    let (birthday, rule) = (
        "Remember that my partner's birthday is March 14.",
        "Always check the team calendar before suggesting a time.",
    );
    check(birthday, "remember", "Noted in user/profile.md", |desk| page(desk, "user/profile.md"), "March 14");
    check(
        rule,
        "remember",
        "Noted in rules/general.md",
        |desk| page(desk, "rules/general.md"),
        "team calendar",
    );
    let state = |desk: &Desk| {
        format!(
            "{} hits: {}",
            column(&desk.json(&["search", "mill"]), "id").len(),
            page(desk, "user/work.md")
        )
    };
    check("Forget what I said about my old job.", "forget", "Removed from user/work.md", state, "0 hits");
}

#[test]
fn routines() {
    let listed = |desk: &Desk| desk.ok(&["routines"]);
    check(
        "Every Friday at five, summarise my week.",
        "routine_set",
        "Routine \"week\" set for",
        listed,
        "17:00",
    );
    check(
        "Check on Monday whether they answered.",
        "follow_up",
        "Follow-up set for",
        listed,
        "they answered",
    );
    let skipped = |desk: &Desk| {
        let tomorrow =
            jiff::Timestamp::now().in_tz(&setting(desk, "timezone")).unwrap().date().tomorrow().unwrap();
        let records = matins_store::Records::open(&desk.path(), matins_store::Access::Read).unwrap();
        records.is_skipped("morning", tomorrow).unwrap().to_string()
    };
    check("Skip tomorrow's brief.", "skip", "Skipped on", skipped, "true");
}

#[test]
fn senders() {
    let listed = |desk: &Desk| desk.json(&["senders"]).to_string();
    check(
        "Never bother me about this sender.",
        "sender",
        "Muted ravi@example.com",
        listed,
        "ravi@example.com",
    );
    let landlord = "Always tell me at once when my landlord writes.";
    check(landlord, "sender", "You will hear at once when lee@example.com", listed, "lee@example.com");
}

#[test]
fn a_line_of_the_brief_can_be_snoozed_or_answered() {
    let loops = |desk: &Desk| format!("{:?}", desk.loops());
    check("snooze the second one", "snooze", "Snoozed until tomorrow", loops, "[\"reply: Contract\"]");
    let drafts = |desk: &Desk| {
        let files = desk.scratch().join("Maildir/.Drafts/cur").read_dir().into_iter().flatten();
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
    };
    check("draft a polite no", "mail_draft", "Draft to ravi@example.com saved", drafts, "In-Reply-To");
}

#[test]
fn a_change_of_the_fresh_session_is_confirmed_even_if_the_turn_is_stopped() {
    let desk = busy_desk();
    let model = connect_model(&desk, "openai", |asked| match asked.new_results.len() {
        0 if is_sealed(asked) => calls(json!([["pause", {}], ["shell", {}]])),
        0 => calls(json!([["loops", {}], ["pause", {}]])),
        _ => Answer::Hang,
    });
    let (phone, _daemon) = (Phone::connect(&desk), desk.start());
    phone.say("Leave me alone");
    wait_for("the fresh session's second call", || model.asked().into_iter().nth(2));
    assert_has(&phone.ask("/stop", "Stopped.").text, &["✓ Paused"]);
}

#[test]
fn what_the_fresh_session_asks_for_is_done_instead_and_nothing_twice() {
    let desk = busy_desk();
    let set = |key: &str, value: &str| json!(["configure", { "key": key, "value": value }]);
    let _model = connect_model(&desk, "openai", move |asked| match asked.new_results.len() {
        0 if is_sealed(asked) && asked.user.contains("Already done for this message:\ncharacter = Dry") => {
            calls(json!([set("quiet_hours.end", "09:00")]))
        }
        0 => calls(json!([
            set("character", "Dry"),
            ["loops", {}],
            set("quiet_hours.end", "21:00"),
            ["pause", {}]
        ])),
        _ => Answer::text("OK."),
    });
    assert_eq!(
        say(&desk, "Be dry, and no pings before 9"),
        "OK.\n\n✓ character = Dry\n✓ quiet_hours.end = 09:00"
    );
    assert_eq!(desk.json(&["approvals"]), json!([]));
    desk.ok(&["undo"]);
    assert_eq!([setting(&desk, "character"), setting(&desk, "quiet_hours.end")], ["", "07:00"]);
}
