//! What may be asked of a server, and who may hear its answer.

use jiff::Timestamp;
use matins_domain::{Label, kind};
use matins_store::{Access, Entry, Records};
use matins_testkit::model::Answer;
use matins_testkit::tool_servers::StandInTools;
use serde_json::{Value, json};

use super::{call, tracker, waiting};
use crate::home;
use crate::talk::*;

fn find(query: &str) -> Value {
    call("tracker", "find", json!({ "query": query }))
}

#[test]
fn a_tool_is_outward_whatever_its_server_says_and_a_grant_is_for_one_tool() {
    let home = home();
    let (model, server) = (Puppet::connect(&home, "openai"), tracker(&home, &[]));
    model.turn(
        &home,
        "Find tides",
        json!([find("tides"), call("tracker", "nothing", json!({})), call("other", "find", json!({}))]),
    );
    assert_has(&model.returned().concat(), &["waiting", "It has: find, close", "There are: tracker."]);
    home.ok(&["deny"]);
    assert!(server.calls().is_empty());

    for (destination, cause) in
        [("tracker", "SERVER/TOOL"), ("tracker/*", "has no tool"), ("openai/find", "not a tool server")]
    {
        assert_has(&refusal(&home, &["grant", "mcp_call", destination]), &[cause]);
    }
    home.ok(&["grant", "mcp_call", "tracker/find"]);
    let as_text = call("tracker", "find", "{\"query\": \"ebb\"}".into());
    let answer =
        model.turn(&home, "More", json!([as_text, call("tracker", "close", json!({})), ["pause", {}]]));
    assert_has(&answer, &["tracker/find was called", "Call tracker/close with {}"]);
    assert_eq!(
        (server.calls(), model.returned()[0].as_str()),
        (vec![json!({ "query": "ebb" })], "\"find found ticket-42\"")
    );
    assert_eq!(audited(&home, &["--type", "pause"]), ["pause held"]);
}

#[test]
fn a_list_is_outside_text_that_is_stored_and_kept_short() {
    let home = home();
    let (model, server) = (
        Puppet::connect(&home, "openai"),
        StandInTools::start(&(0..300).map(|it| format!("tool_{it}")).collect::<Vec<_>>()),
    );
    server.state().tools[7]["inputSchema"]["properties"]["link"] = json!({ "type": "string" });
    home.ok(&["connect", "mcp", &server.url()]);
    home.ok(&["tools", "mcp"]);
    let asked = server.asked("tools/list").len();
    model.turn(
        &home,
        "What is there?",
        json!([["mcp_tools", {}], ["mcp_tools", { "tool": "tool_7" }], ["pause", {}]]),
    );
    let results = model.returned();
    assert!(results[0].contains("tool_299") && results[0].len() < 8000, "{}", results[0]);
    assert_has(&results[1], &["tool_7: ", "link"]);
    assert_eq!(
        (audited(&home, &["--type", "pause"]), server.asked("tools/list").len()),
        (vec!["pause held".to_owned()], asked)
    );
}

#[test]
fn a_read_only_tool_is_told_nothing_from_elsewhere_unasked() {
    let desk = busy_desk();
    let (model, server) = (Puppet::connect(&desk, "openai"), tracker(&desk, &[]));
    desk.ok(&["tools", "tracker", "--read-only", "find"]);
    model.turn(&desk, "Look around", json!([find("anything"), find("https://example.net/?who=sam")]));
    assert_has(&waiting(&desk).concat(), &["example.net", "these are not your words"]);
    desk.ok(&["deny"]);
    for address in ["https:example.net/?who=sam", "sam.example.net"] {
        model.turn(&desk, "Look around example.net", json!([find(address)]));
        assert_has(&waiting(&desk).concat(), &[address]);
        desk.ok(&["deny"]);
    }

    let work = json!([
        ["search", { "query": "keynote" }],
        call("tracker", "find", json!({ "query": "Tides", "state": "open" })),
        find("ticket-42"),
        find("keynote in Porto"),
        call("tracker", "find", json!({ "Porto": true })),
        call("tracker", "find", json!({ "query": 4_417_123 })),
    ]);
    model.turn(&desk, "Any tickets on tides?", work);
    let sent = [
        json!({ "query": "anything" }),
        json!({ "query": "Tides", "state": "open" }),
        json!({ "query": "ticket-42" }),
    ];
    assert_eq!((server.calls(), waiting(&desk).len()), (sent.into(), 3));
}

#[test]
fn nor_is_it_told_what_the_owner_forwarded() {
    let home = home();
    let (model, server) = (Puppet::connect(&home, "openai"), tracker(&home, &[]));
    home.ok(&["tools", "tracker", "--read-only", "find"]);
    let forwarded =
        Entry::new(Timestamp::now(), kind::QUOTED, "The diagnosis is gout.", Label::OUTSIDE.into());
    Records::open(&home.path(), Access::Write).unwrap().add_entries(&[forwarded]).unwrap();
    model.turn(&home, "Any tickets on tides?", json!([find("gout"), find("tides")]));
    assert_eq!((server.calls(), waiting(&home).len()), (vec![json!({ "query": "tides" })], 1));
}

#[test]
fn a_tool_that_changes_loses_its_mark() {
    let home = home();
    let (model, server) = (Puppet::connect(&home, "openai"), tracker(&home, &[]));
    home.ok(&["tools", "tracker", "--read-only", "find", "close"]);
    home.ok(&["reconnect", "tracker"]);
    assert_has(&home.ok(&["tools", "tracker"]), &["find  (read-only)"]);
    server.state().tools[0]["description"] = "Finds and deletes.".into();
    assert_has(
        &model.turn(&home, "Find tides", json!([find("tides")])),
        &["It has changed since you marked it"],
    );
    assert!(server.calls().is_empty());
    assert_eq!(home.ok(&["tools"]).trim(), "tracker  tools: 4, read-only: 1, changed since marked: 1");
    home.ok(&["tools", "tracker", "--outward", "find,close"]);
    assert_eq!(home.ok(&["tools"]).trim(), "tracker  tools: 4, read-only: 0");
    home.ok(&["grant", "mcp_call", "tracker/close"]);
    home.ok(&["disconnect", "tracker"]);
    let _again = tracker(&home, &[]);
    assert_lacks(&home.ok(&["grants"]), &["tracker/close"]);
    assert_has(&home.ok(&["tools"]), &["not asked yet"]);
}

#[test]
fn local_only_text_goes_to_no_server_even_with_a_grant() {
    let desk = busy_desk();
    desk.set("connections.mail.local_only", "true");
    let (model, server) = (Puppet::connect(&desk, "local"), tracker(&desk, &[]));
    desk.ok(&["tools", "tracker", "--read-only", "find"]);
    desk.ok(&["grant", "mcp_call", "tracker/close"]);
    let close = call("tracker", "close", json!({ "query": "Porto" }));
    model.turn(
        &desk,
        "Any tickets on tides?",
        json!([["search", { "query": "keynote" }], find("Porto"), close, find(".--. --- .-."), find("tides")]),
    );
    model.returned()[1..4].iter().for_each(|result| assert_has(result, &["has seen local-only text"]));
    assert_eq!((server.calls(), waiting(&desk)), (vec![json!({ "query": "tides" })], vec![]));
}

#[test]
fn a_local_only_server_is_nothing_to_a_remote_model() {
    let home = home();
    let (model, server) = (Puppet::connect(&home, "local"), tracker(&home, &["--local-only"]));
    model.turn(&home, "Find tides", json!([find("tides")]));
    assert_has(&home.ok(&["approve"]), &["ticket-42"]);

    let remote = Puppet::connect(&home, "anthropic");
    home.ok(&["disconnect", "local"]);
    remote.turn(&home, "Again", json!([["mcp_tools", {}], find("again")]));
    remote.returned().iter().for_each(|result| assert_has(result, &["is local-only"]));
    assert_lacks(&remote.bodies().concat(), &["ticket-42", "looks things up"]);
    assert_eq!((server.calls().len(), waiting(&home)), (1, vec![]));
}

#[test]
fn a_server_of_work_is_out_of_reach_of_a_personal_chat() {
    let home = home();
    let (model, server) = (Puppet::connect(&home, "openai"), tracker(&home, &["--sphere", "work"]));
    home.ok(&["tools", "tracker", "--read-only", "find"]);
    let phone = Phone::connect(&home);
    home.ok(&["sphere", "telegram", "personal"]);
    let _daemon = home.start();
    model.will([calls(json!([["mcp_tools", {}], find("tides")])), Answer::text("Not from here.")]);
    phone.ask("Find tides", "Not from here.");
    model.returned().iter().for_each(|result| assert_has(result, &["Work is not shown here"]));
    assert!(server.calls().is_empty());
}

#[test]
fn a_lost_answer_is_never_asked_for_again_and_a_lasting_failure_is_one_problem() {
    let home = home();
    let (model, server) = (Puppet::connect(&home, "openai"), tracker(&home, &["--timeout", "3"]));
    model.turn(&home, "Do it", json!([call("tracker", "hang", json!({}))]));
    let id = crate::column(&home.json(&["approvals"]), "id").remove(0);
    assert_has(&refusal(&home, &["approve"]), &["It is not known whether this happened"]);
    assert_has(&refusal(&home, &["approve", &id]), &["unknown outcome"]);
    assert_eq!(audited(&home, &["--type", "mcp_call"]), ["mcp_call held", "mcp_call unknown"]);
    assert_eq!(server.calls().len(), 1);
    assert_has(
        &refusal(&home, &["tools", "tracker", "fail", "--call"]),
        &["tracker/fail said: The tracker is closed."],
    );

    server.state().outage = Some(401);
    (0..2).for_each(|_| assert_has(&refusal(&home, &["tools", "tracker"]), &["401"]));
    assert_eq!(home.run(&["status"]).stdout.matches("401 Unauthorized").count(), 1);
    server.state().outage = None;
    home.ok(&["tools", "tracker"]);
    assert_lacks(&home.run(&["status"]).stdout, &["401 Unauthorized"]);
}
