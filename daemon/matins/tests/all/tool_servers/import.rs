use std::fs;

use matins_testkit::tool_servers::StandInTools;
use serde_json::json;

use crate::column;
use crate::talk::*;

#[test]
fn an_import_starts_nothing_changes_nothing_there_and_says_what_it_left() {
    let (mut home, server) = (crate::home(), StandInTools::start(&["find"]));
    server.state().key = Some(("authorization", "Bearer correct-horse"));
    home.env.push(("TRACKER_TOKEN".into(), "correct-horse".into()));
    assert_has(&home.ok(&["import", "mcp"]), &["No MCP server was found"]);
    let (file, trace) = (home.scratch().join(".claude.json"), home.scratch().join("started"));
    let claude = json!({ "mcpServers": {
        "Tracker": { "type": "http", "url": server.url(), "headers": { "Authorization": "Bearer ${TRACKER_TOKEN}" } },
        "toucher": { "command": "touch", "args": [trace] },
        "matins": { "command": "matins", "args": ["mcp"] },
    } });
    fs::write(&file, claude.to_string()).unwrap();

    let listed = home.ok(&["import", "mcp", "--dry-run"]);
    assert_has(
        &listed,
        &[
            "✓ tracker (Claude Code)",
            "✓ toucher",
            "✗ matins (Claude Code) is not taken, as it is Matins itself",
        ],
    );
    assert_has(&refusal(&home, &["import", "mcp", "--only", "other"]), &["no server there is named"]);
    assert_eq!(home.json(&["connections"]), json!([]));
    home.ok(&["import", "mcp", "claude", "--only", "tracker", "--sphere", "work"]);
    assert_has(&home.ok(&["import", "mcp"]), &["connected already, as \"tracker\"", "✓ toucher"]);
    let connections = home.json(&["connections"]);
    assert_eq!(
        [column(&connections, "name"), column(&connections, "sphere")],
        [["tracker", "toucher"], ["work", "personal"]]
    );
    assert!(!trace.exists() && server.state().received.is_empty());
    assert_eq!(fs::read_to_string(file).unwrap(), claude.to_string());
    assert_lacks(
        &(fs::read_to_string(home.path().join("config.toml")).unwrap() + &home.ok(&["audit", "--json"])),
        &["horse"],
    );

    home.env.clear();
    assert_eq!(home.ok(&["tools", "tracker", "find", "--call", "{}"]).trim(), "find found ticket-42");
}
