//! With the reference server.

use std::fs;

use matins_testkit::home::TestHome;
use matins_testkit::model::Answer;
use matins_testkit::process::wait_for;
use matins_testkit::tool_servers::{Everything, StandInTools, is_alive, script};
use serde_json::json;

use super::{call, waiting};
use crate::fixtures::*;
use crate::talk::*;

/// An approved call, and then one that is marked as read-only.
fn is_a_tool_source(home: &TestHome) {
    let model = Puppet::connect(home, "gemini");
    model.will([
        Answer::call("skill", json!({ "name": "tools" })),
        Answer::call("mcp_tools", json!({ "server": "everything" })),
    ]);
    let answer = model.turn(
        home,
        "Add 20 and 22",
        json!([call("everything", "get-sum", json!({ "a": 20, "b": 22 }))]),
    );
    assert_has(&model.last_chat().tools.join(" "), &["mcp_tools", "mcp_call"]);
    assert_has(&model.returned().concat(), &["get-sum: ", "First number", "waiting"]);
    assert_has(&answer, &["Call everything/get-sum with {\n  \"a\": 20,\n  \"b\": 22\n}"]);
    assert_has(&home.ok(&["approve"]), &["The sum of 20 and 22 is 42."]);
    say(home, "And?");
    assert_has(&model.last_chat().user, &["not the owner's own words]\nThe sum of 20 and 22 is 42."]);

    assert_has(
        &home.ok(&["tools", "everything"]),
        &["echo  (outward, though the server calls it read-only)"],
    );
    home.ok(&["tools", "everything", "--read-only", "echo"]);
    model.turn(home, "Greet it", json!([call("everything", "echo", json!({ "message": "Good morning" }))]));
    assert_eq!((model.returned(), waiting(home)), (vec!["\"Echo: Good morning\"".to_owned()], vec![]));
}

#[test]
fn over_stdio_the_daemon_starts_it_once_with_its_own_key_and_none_of_ours() {
    let mut home = crate::home();
    home.env = [("MATINS_PASSPHRASE", "battery-staple"), ("OPENAI_API_KEY", "not-for-it")]
        .map(|(name, value)| (name.into(), value.into()))
        .into();
    let log = home.scratch().join("starts");
    let command = Everything::command(&log);
    home.connect_with_secret(
        &["mcp", &command, "--name", "everything", "--env", "REGION=eu API_KEY"],
        "correct-horse",
    );
    assert_lacks(&fs::read_to_string(home.path().join("config.toml")).unwrap(), &["horse"]);
    let daemon = home.start();
    assert_eq!(Everything::starts(&log).len(), 1);

    is_a_tool_source(&home);
    let environment = home.ok(&["tools", "everything", "get-env", "--call"]);
    assert_has(&environment, &["\"REGION\": \"eu\"", "\"API_KEY\": \"[masked]\""]);
    assert_lacks(&environment, &["MATINS_", "OPENAI"]);
    let starts = Everything::starts(&log);
    assert!(starts.len() == 2 && is_alive(&starts[1]), "{starts:?}");
    drop(daemon);
    wait_for("the servers to end", || starts.iter().all(|process| !is_alive(process)).then_some(()));
}

#[test]
fn a_command_can_follow_two_dashes_and_gives_the_name() {
    let (home, script) = (crate::home(), script().display().to_string());
    let connected = home.ok(&["connect", "mcp", "--", "node", "--title=my server", &script]);
    assert_has(&connected, &["as \"everything\""]);
    assert_has(&setting(&home, "connections.everything.target"), &["node '--title=my server' "]);
    assert_has(
        &refusal(&home, &["config", "set", "connections.everything.read_only", "echo"]),
        &["sequence"],
    );
}

#[test]
fn over_http_it_needs_no_daemon() {
    let (home, server) = (crate::home(), Everything::start());
    home.ok(&["connect", "mcp", &server.url(), "--name", "everything"]);
    is_a_tool_source(&home);
    assert_has(&home.run(&["doctor"]).stdout, &["✓ everything: works"]);
}

#[test]
fn with_5_servers_and_50_skills_hello_is_at_most_12_kb_and_starts_no_server() {
    let many: Vec<String> = (0..200).map(|number| format!("tool_{number}")).collect();
    let remote = StandInTools::start(&many);
    let ask = "Could you look over the figures for the coming quarter and tell me what you make of them?";
    let subject = |number| format!("Budget review for the northern region, part {number}");
    let mails: Vec<_> = (0..15).map(|number| letter(DANA, &subject(number), ask)).collect();
    for provider in ["anthropic", "openai", "gemini", "local"] {
        let desk = Desk::with_mail(&mails);
        let profile: String = (0..200).map(|number| format!("- This is fact {number} about me.\n")).collect();
        fs::write(desk.path().join("memory/user/profile.md"), profile).unwrap();
        for number in 0..50 {
            let description =
                "Prepares the report of a department, with its figures and a summary. ".repeat(12);
            crate::skills::install(&desk, &format!("department-report-{number}"), &description, "Be brief.");
        }
        desk.ok(&["run", "morning"]);
        let model = Puppet::connect(&desk, provider);
        say(&desk, "hello");
        let without = model.bodies().remove(0);

        let names: Vec<String> = (0..5).map(|number| format!("{number}{}", "-server".repeat(5))).collect();
        let log = desk.scratch().join("starts");
        // The reference server is slow to start, and one provider shows that it is not started.
        let first = if provider == "local" { Everything::command(&log) } else { remote.url() };
        for (name, target) in names.iter().zip([first].into_iter().chain(std::iter::repeat(remote.url()))) {
            desk.ok(&["connect", "mcp", &target, "--name", name]);
            desk.ok(&["tools", name]);
        }
        let traffic = || {
            (
                Everything::starts(&log),
                remote.state().received.iter().filter(|it| it.method == "POST").count(),
            )
        };
        let before = traffic();
        say(&desk, "hello");
        let [_, with] = &model.bodies()[..] else { panic!("not one request each") };
        assert_has(with, &[&names.join(", "), "department-report-1", "northern region"]);
        println!("{provider}: {} bytes, and {} without the servers", with.len(), without.len());
        assert!(
            with.len() <= 12_000 && with.len() - without.len() <= 600,
            "{provider}: {} {with}",
            with.len()
        );
        assert_lacks(&without, &["MCP servers"]);
        assert_eq!(traffic(), before);
    }
}
