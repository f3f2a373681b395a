//! The connection itself.

use matins_testkit::mcp_client::McpClient;
use serde_json::json;

use crate::fixtures::*;
use crate::talk::*;
use crate::{column, home};

#[test]
fn one_connection_outlives_a_daemon_and_keeps_no_command_waiting() {
    let desk = busy_desk();
    let mut client = McpClient::connect(&desk, "agent", &[]);
    let set = client.call("remind", json!({ "when": "in 2 hours", "text": "Stretch" }));
    assert_has(&set.to_string(), &["Reminder set for", "matins start"]);
    desk.ok(&["remind", "in 3 hours", "Drink"]);
    std::fs::write(desk.path().join("memory/user/goals.md"), "- Learn the oboe\n").unwrap();
    assert_has(&client.call("search", json!({ "query": "oboe" })).to_string(), &["Learn the oboe"]);

    let daemon = desk.start();
    let set = client.call("remind", json!({ "when": "in 4 hours", "text": "Sleep" }));
    assert!(set["done"].is_string() && set["warning"].is_null(), "{set}");
    drop(daemon);
    assert_eq!(column(&client.call("reminders", json!({})), "text"), ["Stretch", "Drink", "Sleep"]);
    assert_eq!(client.hang_up(), Some(0));
}

#[test]
fn bad_input_is_refused_and_the_connection_goes_on() {
    let home = home();
    home.ok(&["version"]);
    // Its warning must not reach stdout.
    std::fs::write(home.path().join("config.toml"), "colour = 'blue'\n").unwrap();
    let mut client = McpClient::connect(&home, "agent", &[]);
    for line in [&b"not json"[..], b"", b"\xff\xfe", b"[]", b"{\"jsonrpc\":\"2.0\"", &[b'['; 5000]] {
        client.write(line);
    }
    assert_eq!(client.request("no/such/method", json!({}))["error"]["code"], -32601);
    let huge = json!({ "name": "search", "arguments": { "query": "a ".repeat(1 << 20) } });
    assert_eq!(client.request("tools/call", huge)["error"]["code"], -32600);
    for (tool, arguments, cause) in [
        ("search", json!({ "query": "a ".repeat(15_000) }), "at most 20000 bytes"),
        ("search", json!({ "query": 7 }), "wrong arguments"),
        ("read", json!({}), "missing field `id`"),
        ("remember", json!({ "text": "Hi", "file": "../outside.md" }), "outside.md"),
        ("remind", json!({ "when": "in 1 hour", "text": "a\u{202e}b" }), "invisible"),
    ] {
        assert_has(client.call(tool, arguments)["error"].as_str().unwrap(), &[cause]);
    }
    assert_eq!(client.call("reminders", json!({})), json!([]));
    assert_eq!(client.hang_up(), Some(0));
}

#[test]
fn what_was_asked_before_stdin_closed_is_answered() {
    let home = home();
    assert_eq!(home.ok(&["mcp"]), "");
    // Since 2026-07-28 there is no handshake, and each request says who asks.
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "modern", "version": "1" },
    });
    let request = |id: u32| {
        let params = json!({ "name": "loops", "_meta": meta });
        format!("{}\r\n", json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params }))
    };
    let answers = home.run_with_input(&["mcp"], &(1..=3).map(request).collect::<String>()).succeeded();
    assert_eq!(answers.matches(r#""text":"[]""#).count(), 3, "{answers}");
    assert_eq!(column(&home.json(&["audit"]), "caller"), ["mcp modern"; 3]);
}

#[test]
fn a_search_gives_as_many_as_are_asked_for_up_to_thirty() {
    let letters: Vec<_> = (0..35).map(|number| letter(DANA, &format!("Lease {number}"), "Hello.")).collect();
    let desk = Desk::with_mail(&letters);
    let mut client = McpClient::connect(&desk, "agent", &[]);
    let mut count =
        |limit| column(&client.call("search", json!({ "query": "lease", "limit": limit })), "id").len();
    assert_eq!([None, Some(2), Some(1000)].map(&mut count), [10, 2, 30]);
}
