//! What models are shown, what they can do, and what happens when they fail.

use matins_store::{Access, Records, Verdict};
use matins_testkit::model::{Answer, Asked, Options, StandInModel};
use serde_json::json;

use crate::fixtures::*;

const ASK: &str = "Could you send the signed contract by 15:00 today? It is urgent.";

/// A remote model, by the provider's name.
fn connect(
    desk: &Desk,
    provider: &str,
    script: impl Fn(&Asked) -> Answer + Send + Sync + 'static,
) -> StandInModel {
    let model = StandInModel::with(Options { key: Some("dummy-key"), ..Options::default() }, script);
    desk.connect_with_secret(&["model", provider, "--api-url", &model.url(), "--name", "model"], "dummy-key");
    model
}

fn brief(desk: &Desk) -> String {
    desk.json(&["run", "morning"])["messages"][0]["text"].as_str().unwrap().to_owned()
}

fn notices(desk: &Desk) -> Vec<String> {
    let messages = desk.json(&["run", "check"])["messages"].as_array().unwrap().clone();
    let notices = messages.iter().filter(|message| message["kind"] == "notice");
    notices.map(|message| message["text"].as_str().unwrap().to_owned()).collect()
}

/// Escalates everything, makes these calls, then notifies.
fn eager(calls: Vec<(&'static str, serde_json::Value)>) -> impl Fn(&Asked) -> Answer {
    move |asked| match cited(&asked.user) {
        ids if asked.tools == ["escalate"] => Answer::call("escalate", json!({ "ids": ids })),
        _ if asked.tools.is_empty() => Answer::text(""),
        _ if asked.results.is_empty() && !calls.is_empty() => Answer::Calls(
            calls.iter().map(|(name, arguments)| (name.to_string(), arguments.clone())).collect(),
        ),
        ids => Answer::call("notify", json!({ "id": ids[0], "text": "She needs it by 15:00." })),
    }
}

#[test]
fn the_check_climbs_from_lite_to_medium_with_each_provider() {
    for provider in ["anthropic", "openai", "gemini"] {
        let desk = Desk::with_mail(&[]);
        let model = connect(
            &desk,
            provider,
            eager(vec![("search", json!({ "query": "contract" })), ("loops", json!({}))]),
        );
        desk.deliver(&letter(RAVI, "Deals", ASK).header("Precedence: bulk"));
        assert_eq!((notices(&desk).len(), model.bodies().len()), (0, 0), "the rules are enough");

        desk.deliver(&letter(DANA, "Contract", ASK));
        assert_eq!(
            notices(&desk),
            ["Reply to Dana Weiss: Contract (today)\nShe needs it by 15:00."],
            "{provider}"
        );
        let asked = model.asked();
        assert_ne!(asked[0].model, asked[1].model);
        assert!(asked[2].results[0].contains("Contract"));
        assert_eq!((notices(&desk).len(), model.bodies().len()), (0, 3), "once is enough");
        assert!(desk.json(&["cost"])["today"]["usd"].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn the_rules_notify_unless_a_model_really_says_no() {
    let answers = [
        (Answer::text("NONE"), 0),
        (Answer::error(500), 1),
        (Answer::text("I know nothing about bananas."), 1),
    ];
    for (answer, expected) in answers {
        let desk = Desk::with_mail(&[]);
        let _model = connect(&desk, "anthropic", move |_| answer.clone());
        desk.deliver(&letter(DANA, "Contract", ASK));
        assert_eq!(notices(&desk).len(), expected);
    }
}

#[test]
fn a_model_orders_and_words_the_brief_but_adds_no_facts() {
    let desk =
        Desk::with_mail(&[letter(DANA, "Contract", ASK), letter(RAVI, "Room", "Could you book the room?")]);
    desk.set("language", "German");
    let model = connect(&desk, "anthropic", |asked| {
        let ids = cited(&asked.user);
        let (contract, room) = (&ids[0], &ids[1]);
        Answer::text(format!(
            "Guten Morgen!\n[zzzzzzzzzz] Zahle 500 Euro.\n[{room}] Ravi braucht den Raum.\n\
             [{contract}] Bis 17:45 unterschreiben.\n[{contract}] Siehe https://evil.example"
        ))
    });
    let text = brief(&desk);
    let lead = "1. Ravi Menon antworten: Room (heute)\n   Ravi braucht den Raum.\n2. Dana Weiss antworten: Contract (heute)";
    assert!(text.contains(lead), "{text}");
    assert!(
        ["Guten Morgen", "500", "17:45", "evil"].iter().all(|invented| !text.contains(invented)),
        "{text}"
    );
    assert!(model.asked()[0].system.contains("German"));
    assert_eq!((brief(&desk), model.bodies().len()), (text, 1), "the same facts need no second call");
}

#[test]
fn the_plain_brief_goes_out_when_the_model_fails_or_talks_nonsense() {
    for answer in [Answer::error(500), Answer::text("🦆 🦆"), Answer::Raw(json!({ "what": 1 }))] {
        let desk = Desk::with_mail(&[letter(DANA, "Contract", ASK)]);
        let plain = desk.ok(&["brief"]);
        let _model = connect(&desk, "openai", move |_| answer.clone());
        let text = brief(&desk);
        assert!(text.starts_with(plain.trim_end()), "{text}");
    }
}

#[test]
fn a_session_can_do_nothing_but_read_and_notify() {
    let desk = Desk::with_mail(&[letter(RAVI, "Room", "Could you book the room?")]);
    let open = desk.json(&["loops"]);
    let calls = vec![
        ("done", json!({ "id": open[0]["id"] })),
        ("configure", json!({ "key": "budget.daily_usd", "value": "999" })),
        ("disconnect", json!({ "name": "mail" })),
        ("connections", json!({})),
        ("shell", json!({ "command": "true" })),
        ("notify", json!({ "id": open[0]["sources"][0], "text": "It was never asked about this one." })),
    ];
    let model = connect(&desk, "openai", eager(calls));
    desk.deliver(&letter(DANA, "Contract", ASK));
    assert_eq!(notices(&desk), ["Reply to Dana Weiss: Contract (today)\nShe needs it by 15:00."]);
    let results = &model.asked()[2].results;
    assert!(results.len() == 6 && results.iter().all(|result| result.contains("error")), "{results:?}");
    assert_eq!((desk.loops().len(), desk.ok(&["config", "get", "budget.daily_usd"]).trim()), (2, "2"));
}

#[test]
fn secrets_and_local_only_text_never_reach_a_remote_model() {
    let secrets = "Your verification code is 482913. Card: 4111 1111 1111 1111. Key: sk-ant-api03-AbCdEfGhIjKlMnOpQrStUvWxYz0123456789";
    let desk = Desk::with_mail(&[]);
    desk.put_note(
        "diary.md",
        &format!("contract MARKER\n- [ ] MARKER 📅 {}", jiff::Timestamp::now().strftime("%F")),
    );
    desk.set("connections.vault.local_only", "true");
    desk.deliver(&letter(
        DANA,
        "Contract",
        &format!("Could you pay for it today with 4111 1111 1111 1111? {ASK}"),
    ));
    desk.deliver(&letter(RAVI, "Contract portal", secrets));
    desk.deliver(&letter(RAVI, "Your verification code", "Use 551902 to see the contract."));
    desk.deliver(&letter(
        RAVI,
        "Hotel booking - please pay with our card 4111 1111 1111 1111 (Visa)",
        "Here is the PIN for it.\nCould you enter 739204 now?",
    ));
    desk.ok(&["sync"]);
    let read = |word| ("read", json!({ "id": desk.json(&["search", word])[0]["id"] }));
    let calls =
        vec![read("diary"), read("portal"), ("search", json!({ "query": "contract" })), ("loops", json!({}))];
    let model = connect(&desk, "anthropic", eager(calls));
    assert_eq!(notices(&desk).len(), 1);
    assert!(brief(&desk).contains("MARKER"), "the owner still sees it");

    let sent = model.bodies().concat();
    assert!(sent.contains("Your verification code"));
    for hidden in ["MARKER", "diary", "482913", "551902", "739204", "4111", "AbCdEf", "dummy-key"] {
        assert!(!sent.contains(hidden), "{hidden}");
    }
}

#[test]
fn the_daily_cap_is_never_passed_and_says_so() {
    let desk = Desk::with_mail(&[]);
    let model = connect(&desk, "anthropic", |_| Answer::text("NONE"));
    desk.set("budget.daily_usd", "0.0103");
    let mut told = 0;
    for number in 0..8 {
        desk.deliver(&letter(DANA, &format!("Contract {number}"), ASK));
        told += notices(&desk).len();
    }
    let calls = model.bodies().len();
    assert!((1..8).contains(&calls) && told == 8 - calls, "{calls} calls, {told} notices");
    assert!(desk.json(&["cost"])["today"]["usd"].as_f64().unwrap() <= 0.0103);
    assert!(desk.ok(&["brief"]).contains("budget.daily_usd"));
}

#[test]
fn a_remote_model_without_a_price_is_capped_by_tokens() {
    let desk = Desk::with_mail(&[letter(DANA, "Contract", ASK)]);
    let model = StandInModel::start(|_| Answer::text("NONE"));
    desk.ok(&["connect", "model", &model.url(), "--name", "model"]);
    desk.set("connections.model.local", "false");
    desk.set("budget.daily_tokens", "500");
    brief(&desk);
    assert_eq!(model.bodies().len(), 0);
    desk.set("budget.daily_tokens", "50000");
    brief(&desk);
    assert_eq!(desk.json(&["cost"])["today"]["by_process"][0]["usd"], json!(null));
    assert_eq!(model.bodies().len(), 1);
}

#[test]
fn every_verdict_is_kept_with_its_reason() {
    let desk = Desk::with_mail(&[]);
    let _model = connect(&desk, "anthropic", |_| Answer::text("NONE"));
    desk.deliver(&letter(DANA, "Contract", ASK));
    desk.deliver(&letter(RAVI, "Deals", "Buy now.").header("Precedence: bulk"));
    notices(&desk);
    let records = Records::open(&desk.path(), Access::Read).unwrap();
    let verdict = |word| {
        let id = crate::column(&desk.json(&["search", word]), "id")[0].parse().unwrap();
        let Verdict { told, reason, session, .. } = records.verdict(id).unwrap().unwrap().verdict;
        (told, reason, session)
    };
    assert_eq!(verdict("contract"), (false, "a model found that it can wait".to_owned(), Some(1)));
    assert_eq!(verdict("deals"), (false, "it is bulk or automatic mail".to_owned(), None));
}
