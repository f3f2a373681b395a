//! `matins chat` in a real pseudo-terminal: narrow and alone, and wide beside a daemon.

use std::sync::{Mutex, mpsc};

use matins_testkit::model::Answer;
use matins_testkit::process::wait_for;
use serde_json::json;

use super::pane::Pane;
use crate::talk::*;

const ANSWER: &str = "## Open\n\n- **Dana** is waiting for the `contract`, which she would like to have signed today\n- 会議 with Ravi\u{1b}[2J";

fn converse(columns: usize, has_daemon: bool) {
    let desk = busy_desk();
    let (smtp, model) = (with_smtp(&desk), Puppet::connect(&desk, "anthropic"));
    let _daemon = has_daemon.then(|| desk.start());
    let pane = Pane::open(&desk, columns, &["chat"]);
    pane.sees("claude-sonnet-5-5 · 0 tokens · $0.00");

    model.will([calls(json!([["search", { "query": "contract" }], ["loops", {}]])), Answer::text(ANSWER)]);
    pane.write("What is");
    pane.press("M-Enter");
    pane.send("open?");
    let screen = pane.sees("会議 with Ravi[2J ─ /help");
    assert_has(
        &screen,
        &["› What is\n  open?", "▸ search, loops", "\nOpen\n", "• Dana is waiting for the contract"],
    );
    assert_eq!(
        screen.lines().any(|line| line.starts_with("• Dana") && line.ends_with("today")),
        columns == 120
    );
    let styled = pane.run(&["capture-pane", "-p", "-e"]);
    assert_has(styled.split_once('•').unwrap().1.split_once("Dana").unwrap().0, &["1m"]);
    assert_has(screen.lines().last().unwrap(), &["claude-", "k tokens · $0.0"]);
    assert_has(&model.last_chat().user, &["What is\nopen?"]);
    pane.press("C-o");
    pane.sees("▾ search {\"query\":\"contract\"");

    let asked = model.asked().len();
    pane.send("/lopos");
    pane.sees("no command \"lopos\"");
    pane.send("/done2");
    pane.sees("no command \"done2\"");
    pane.write("/lo");
    pane.sees("─ /loops [page]");
    pane.press("Tab Enter");
    pane.sees("2. Reply to Ravi Menon");
    assert_eq!(model.asked().len(), asked);

    model.will([calls(json!([mail_to("dana@example.com")]))]);
    pane.send("Tell Dana");
    assert_has(
        &pane.sees("Ctrl-Y approves"),
        &["┃ Approve mail_send?", "dana@example.com", "┃ See you on Friday."],
    );
    assert_eq!(smtp.received().len(), 0);
    pane.press("C-y");
    wait_for("the mail", || (smtp.received().len() == 1).then_some(()));
    pane.sees("✓");

    model.will([Answer::stall("Thinking it **over** again")]);
    pane.press("C-r");
    pane.write("what");
    pane.sees("Search: what");
    pane.press("Enter Enter");
    pane.sees("Thinking it over ─ Working");
    pane.press("Escape");
    pane.sees("Stopped.");

    pane.run(&["set-buffer", "first\n/quit"]);
    pane.run(&["paste-buffer", "-p"]);
    pane.sees("› first /quit");
    pane.press("C-c PPage PPage PPage PPage");
    pane.sees("› What is open? ▾");
    pane.press("C-d");
    assert_lacks(&pane.sees("ended with 0"), &["tokens"]);
}

#[test]
fn at_40_columns() {
    converse(40, false);
}

#[test]
fn at_120_columns() {
    converse(120, true);
}

#[test]
fn an_approval_that_is_off_the_screen_is_shown_before_it_can_be_given() {
    let desk = busy_desk();
    let (smtp, model) = (with_smtp(&desk), Puppet::connect(&desk, "anthropic"));
    let pane = Pane::open(&desk, 60, &["chat"]);
    pane.sees("0 tokens");
    model.will([Answer::text((1..=60).map(|line| format!("- Point {line}.\n")).collect::<String>())]);
    pane.send("List the points");
    pane.sees("Point 60. ─ /help");
    model.will([calls(json!([mail_to("dana@example.com")]))]);
    pane.send("Tell Dana");
    pane.sees("Ctrl-Y approves");
    pane.press("PPage PPage PPage PPage PPage PPage");
    assert_lacks(&pane.sees("List the points"), &["See you on Friday."]);

    pane.press("C-y");
    pane.sees("See you on Friday.");
    pane.press("C-n");
    wait_for("the refusal", || (desk.json(&["approvals"]) == json!([])).then_some(()));
    assert_eq!(smtp.received().len(), 0);
}

#[test]
fn typing_steers_the_running_turn() {
    let (desk, (release, released)) = (busy_desk(), mpsc::channel::<()>());
    let released = Mutex::new(released);
    let model = connect_model(&desk, "openai", move |asked| match asked.user.contains("only Ravi") {
        true => Answer::text("Ravi asks about Porto."),
        false => released
            .lock()
            .unwrap()
            .recv()
            .map_or(Answer::Hang, |()| Answer::call("search", json!({ "query": "keynote" }))),
    });
    let pane = Pane::open(&desk, 80, &["chat"]);
    pane.sees("0 tokens");
    pane.send("Who is waiting?");
    wait_for("the model", || model.asked().pop());
    pane.send("only Ravi");
    // A command is answered meanwhile, and by then the words before it have arrived.
    pane.send("/status");
    pane.sees("Models: openai");
    release.send(()).unwrap();
    assert_has(&pane.sees("Ravi asks about Porto. ─ /help"), &["› Who is waiting?", "› only Ravi"]);
    let asked = model.asked();
    assert_eq!(asked.len(), 2);
    assert_has(
        &asked[1].user,
        &["Who is waiting?", "only Ravi", "search {\"query\":\"keynote\"} →", "Porto"],
    );
}

#[test]
fn side_conversations_are_begun_forked_listed_resumed_and_exported() {
    let home = crate::home();
    let model = Puppet::connect(&home, "openai");
    let pane = Pane::open(&home, 100, &["chat", "--new"]);
    pane.sees("0 tokens");
    pane.send("About bees");
    pane.sees("OK. ─ /help");
    let first = home.json(&["conversations"])[0]["id"].as_str().unwrap().to_owned();
    home.ok(&["run", "morning"]);
    pane.sees(&jiff::Timestamp::now().strftime("%A, %-d %B").to_string());
    pane.send("/fork");
    pane.sees("This is the side conversation");
    pane.send("/model lite");
    pane.sees("uses gpt-6-luna");
    pane.send("And wasps");
    pane.sees("And wasps OK. ─ /help");
    assert_eq!(model.last_chat().model, "gpt-6-luna");
    pane.send("/conversations");
    pane.sees(&format!("And wasps {first}"));
    pane.send("/export talk.md");
    pane.sees("Saved as talk.md");
    assert_has(
        &std::fs::read_to_string(home.scratch().join("talk.md")).unwrap(),
        &["About bees", "And wasps"],
    );
    pane.send("/export talk.md");
    pane.sees("exists");
    pane.send(&format!("/switch {first}"));
    assert_lacks(&pane.sees(&format!("OK. This is {first}")), &["wasps"]);
    pane.send("/quit");
    pane.sees(&format!("matins chat --session {first}"));
    assert_has(&refusal(&home, &["chat"]), &["needs a terminal"]);
}
