use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use matins_dispatch::{Dispatcher, Exchange};
use matins_domain::Incoming;
use matins_testkit::home::TestHome;
use matins_testkit::loopback::ClosedPort;
use matins_testkit::model::{Answer, Mishap, SIGNATURE};
use serde_json::{Value, json};

use super::{last_session, sessions, set};
use crate::fixtures::*;
use crate::talk::*;
use crate::{column, sleep};

/// Both serve every tier, in this order.
fn pair(home: &TestHome, first: &str, second: &str) -> (Puppet, Puppet) {
    let models = (Puppet::connect(home, first), Puppet::connect(home, second));
    ["tiers.lite", "tiers.medium"].iter().for_each(|tier| set(home, tier, &format!("{first}, {second}")));
    models
}

fn refusal_with(status: u16, message: &str, retry_after: Option<u64>) -> Answer {
    Answer::Error { status, message: message.to_owned(), retry_after }
}

/// A turn in a process that has just started, so many seconds from now.
async fn say_later(home: &TestHome, seconds: i64) {
    let time = (Timestamp::now() + SignedDuration::from_secs(seconds)).to_string();
    let dispatcher = Dispatcher::new(Arc::new(sleep::app_at(home, &time)));
    let incoming = Incoming { key: time, text: "Hello".to_owned(), ..Incoming::default() };
    let exchange = Exchange::new(&incoming, None, &drop);
    dispatcher.converse(exchange, std::future::pending()).await.unwrap();
}

#[test]
fn whatever_is_wrong_with_a_model_the_next_one_answers() {
    let home = crate::home();
    let (first, second) = pair(&home, "anthropic", "openai");
    set(&home, "failover.after_seconds", "2");
    let troubles = [
        Answer::error(401),
        Answer::error(402),
        refusal_with(400, "Your credit balance is too low.", None),
        refusal_with(400, "You have reached your specified API usage limits.", None),
        Answer::error(404),
        Answer::error(429),
        Answer::error(500),
        Answer::error(529),
        Answer::Raw(json!({})),
        Answer::Hang,
    ];
    for (trouble, count) in troubles.into_iter().zip(1..) {
        first.will([trouble.clone()]);
        second.will([Answer::text("The second.")]);
        assert_eq!(say(&home, "Hello"), "The second.", "{trouble:?}");
        assert_eq!((first.bodies().len(), second.bodies().len()), (count, count), "{trouble:?}");
        // It ends the rest.
        home.run_with_input(&["reconnect", "anthropic", "--secret-stdin"], "dummy-key").succeeded();
    }
}

#[test]
fn a_bad_request_goes_to_no_other_model_and_rests_none() {
    let home = crate::home();
    let (first, second) = pair(&home, "anthropic", "openai");
    first.will([refusal_with(400, "The prompt is too long.", None)]);
    let refused = home.run(&["exec", "Hello"]);
    assert!(refused.code == Some(1) && refused.stderr.contains("too long"), "{refused:?}");
    assert_eq!(say(&home, "Hello"), "OK.");
    assert_eq!((first.bodies().len(), second.bodies().len()), (2, 0));
}

#[test]
fn a_route_is_gone_down_in_order_and_the_records_say_who_answered() {
    let (desk, closed) = (busy_desk(), ClosedPort::new());
    let (_gone, busy) = pair(&desk, "anthropic", "openai");
    let last = Puppet::connect(&desk, "gemini");
    desk.set("connections.anthropic.api_url", &closed.url());
    desk.set("tiers.medium", "anthropic, openai, gemini");
    busy.will([Answer::error(503)]);
    last.turn(&desk, "Remind me", json!([["remind", { "when": "in 2 hours", "text": "Tea" }]]));
    let lineage: Vec<_> = sessions(&desk).into_iter().map(|it| (it.connection, it.parent)).collect();
    assert_eq!(lineage, [("anthropic".into(), None), ("openai".into(), Some(1)), ("gemini".into(), Some(2))]);
    let change = column(&desk.json(&["audit", "--type", "remind"]), "id").remove(0);
    let why = desk.ok(&["why", &change]);
    assert_has(
        &why,
        &["2 calls to gemini/gemini-3.8-flash", "stood in for openai/gpt-6.1-terra, which was busy"],
    );
    assert_has(
        &desk.ok(&["cost"]),
        &["chat on gemini/gemini-3.8-flash: 2 calls", "openai/gpt-6.1-terra: 1 call, 0 in"],
    );

    last.will([Answer::error(500)]);
    busy.will([Answer::error(502)]);
    assert_has(
        &refusal(&desk, &["exec", "Hello"]),
        &["gemini answered 500", "cannot reach", "openai answered 502"],
    );
}

#[tokio::test]
async fn retry_after_outlasts_a_restart_and_then_the_model_is_returned_to() {
    let home = crate::home();
    let (first, second) = pair(&home, "anthropic", "openai");
    let asked = || (first.bodies().len(), second.bodies().len());
    first.will([refusal_with(429, "Slow down.", Some(3600))]);
    say(&home, "Hello");
    say_later(&home, 3000).await;
    assert_eq!(asked(), (1, 2));
    assert_has(&home.ok(&["models"]), &["1. anthropic/claude-sonnet-5-5 ($2 in and $10 out), resting until"]);

    set(&home, "tiers.medium", "anthropic");
    let refused = home.run(&["exec", "Hello"]);
    assert!(refused.code == Some(75) && refused.stderr.contains("not to be called before"), "{refused:?}");
    set(&home, "tiers.medium", "anthropic, openai");
    say_later(&home, 3601).await;
    assert_eq!(asked(), (2, 2));
}

#[tokio::test]
async fn a_model_that_has_failed_rests_only_while_another_can_serve() {
    let home = crate::home();
    let (first, second) = pair(&home, "anthropic", "openai");
    let asked = || (first.bodies().len(), second.bodies().len());
    first.will([Answer::error(500), Answer::error(500)]);
    say_later(&home, 0).await;
    say_later(&home, 1).await;
    assert_eq!(asked(), (1, 2));
    say_later(&home, 31).await;
    assert_eq!(asked(), (2, 3));
    second.will([Answer::error(500)]);
    say_later(&home, 32).await;
    assert_eq!((asked(), last_session(&home).as_str()), ((3, 4), "chat anthropic/claude-sonnet-5-5"));
}

#[test]
fn a_turn_moves_between_any_two_vendors_and_repeats_no_tool() {
    let vendors = ["anthropic", "gemini", "openai", "local", "anthropic"];
    for pairing in vendors.windows(2) {
        let home = crate::home();
        let (first, second) = pair(&home, pairing[0], pairing[1]);
        let tea = json!(["remind", { "when": "in 2 hours", "text": "Tea" }]);
        first.will([calls(json!([tea, ["agenda", {}]])), Answer::error(503)]);
        second.will([calls(json!([tea])), Answer::text("Done.")]);
        assert_eq!(say(&home, "Tea in two hours").matches("Reminder set").count(), 1, "{pairing:?}");
        assert_eq!(audited(&home, &["--type", "remind", "--result", "done"]).len(), 1);
        assert_eq!(audited(&home, &["--type", "agenda"]).len(), 1);

        let [taken_over, after_repeating] = &second.asked()[..] else { panic!("{:?}", second.bodies()) };
        assert_eq!(taken_over.results, first.last_chat().results, "{pairing:?}");
        assert_lacks(&taken_over.body, &[SIGNATURE]);
        assert_has(&after_repeating.results[2], &["this very call already"]);
        say(&home, "Thanks");
        assert_eq!(sessions(&home).len(), 2, "the next turn goes on in the session that took over");
    }
}

#[test]
fn what_was_streamed_is_not_shown_again() {
    let home = crate::home();
    let (first, second) = pair(&home, "anthropic", "openai");
    first.will([Answer::Unfinished("The answer is ".into(), Mishap::Cut)]);
    second.will([Answer::text("The answer is tea.")]);
    let lines = home.ok(&["--json", "exec", "Well?"]);
    let events: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let text_of = |kind: &str| -> String {
        events
            .iter()
            .filter(|event| event["type"] == kind)
            .filter_map(|event| event["text"].as_str())
            .collect()
    };
    assert_eq!([text_of("text").trim(), &text_of("result")], ["The answer is tea."; 2]);
}

#[test]
fn a_model_that_is_gone_is_a_problem_though_its_neighbour_answers() {
    let home = crate::home();
    let _vendor = Puppet::connect(&home, "anthropic");
    set(&home, "processes.chat", "anthropic/claude-retired, anthropic/lite");
    assert_eq!(say(&home, "Hello"), "OK.");
    assert_has(&home.ok(&["brief"]), &["claude-retired"]);
}

#[test]
fn a_background_session_fails_over_too() {
    let desk = busy_desk();
    let _down = connect_model(&desk, "anthropic", |_| Answer::error(529));
    let _up = connect_model(&desk, "openai", |asked| {
        Answer::text(format!("[{}] She cannot start without it.", cited(&asked.user)[0]))
    });
    desk.set("processes.brief", "anthropic, openai");
    let brief = desk.json(&["run", "morning"])["messages"][0].take();
    assert_has(brief["text"].as_str().unwrap(), &["She cannot start without it."]);
    assert_has(&desk.ok(&["why", brief["id"].as_str().unwrap()]), &["(brief) made 1 call to openai/"]);
}

#[test]
fn unasked_only_a_local_model_stands_in() {
    let home = crate::home();
    let first = connect_model(&home, "anthropic", |_| Answer::error(500));
    let (remote, local) = (Puppet::connect(&home, "openai"), Puppet::connect(&home, "local"));
    assert_eq!(say(&home, "Hello"), "OK.");
    assert_eq!([&first, &*remote, &*local].map(|model| model.bodies().len()), [1, 0, 1]);

    set(&home, "tiers.medium", "local");
    local.will([Answer::error(500)]);
    refusal(&home, &["exec", "Hello"]);
    assert_eq!([&first, &*remote, &*local].map(|model| model.bodies().len()), [1, 0, 2]);
}

fn desk_with_a_diary() -> Desk {
    let desk = Desk::with_mail(&[letter(DANA, "Login", "Your verification code is 482913.")]);
    desk.put_note("diary.md", "Dear diary: zugzwang");
    desk.set("connections.vault.local_only", "true");
    desk
}

#[test]
fn a_session_that_has_seen_local_only_text_stays_on_this_machine() {
    let desk = desk_with_a_diary();
    let (local, remote) = pair(&desk, "local", "anthropic");
    local.will([calls(json!([["search", { "query": "diary" }]])), Answer::error(500)]);
    assert_has(&refusal(&desk, &["exec", "What did I write?"]), &["local-only text cannot go to anthropic"]);
    assert_has(&local.returned()[0], &["zugzwang"]);
    assert_eq!(remote.bodies().len(), 0);

    // While the local one rests, the other starts afresh.
    remote.turn(&desk, "Try again", json!([["search", { "query": "diary" }]]));
    assert_eq!(remote.bodies().len(), 2);
    assert_lacks(&remote.bodies().concat(), &["zugzwang"]);
}

#[test]
fn a_session_that_moves_to_a_remote_model_is_held_to_its_terms() {
    let desk = desk_with_a_diary();
    let (local, remote) = pair(&desk, "local", "anthropic");
    let card = json!(["search", { "query": "4111 1111 1111 1111" }]);
    local.will([calls(json!([["read", { "id": found(&desk, "login") }], card])), Answer::error(500)]);
    remote.turn(
        &desk,
        "Look around",
        json!([["search", { "query": "diary" }], ["read", { "id": found(&desk, "diary") }]]),
    );
    assert_eq!(remote.returned().len(), 4);
    assert_has(&remote.returned()[0], &["verification code"]);
    assert_lacks(&remote.bodies().concat(), &["zugzwang", "482913", "4111 1111"]);
}
