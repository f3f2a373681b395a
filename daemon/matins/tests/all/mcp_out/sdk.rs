//! The official SDK's client, through the Inspector's command line.

use std::process::Command;

use matins_testkit::home::TestHome;
use serde_json::{Value, json};

use crate::column;
use crate::fixtures::*;
use crate::talk::*;

fn inspect(home: &TestHome, arguments: &[&str]) -> Value {
    let server = home.command(&["mcp"]);
    let folder = "target/tools/inspector/node_modules/@modelcontextprotocol/inspector-cli/build";
    let mut node = Command::new("node");
    // It looks for its own package.json from the working folder.
    node.current_dir(matins_testkit::workspace().join(folder));
    node.env_clear().envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))));
    node.arg("index.js").arg(server.get_program()).args(["mcp", "--method"]).args(arguments);
    let output = node.output().expect("run `cargo xtask test`");
    let unreadable = |_| panic!("{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap_or_else(unreadable)
}

fn call(home: &TestHome, tool: &str, arguments: &[&str]) -> (bool, String) {
    let options = arguments.iter().flat_map(|argument| ["--tool-arg", argument]);
    let result =
        inspect(home, &["tools/call", "--tool-name", tool].into_iter().chain(options).collect::<Vec<_>>());
    (result["isError"] != true, result["content"][0]["text"].as_str().unwrap().to_owned())
}

#[test]
fn it_lists_the_tools_and_uses_each() {
    let desk = busy_desk();
    desk.put_calendar("work", &[event("Dentist", ":20300304T120000Z", ":20300304T130000Z", "")]);
    let tools = inspect(&desk, &["tools/list"])["tools"].take();
    assert_eq!(
        column(&tools, "name"),
        ["search", "read", "agenda", "loops", "reminders", "remember", "remind"]
    );
    for (place, tool) in tools.as_array().unwrap().iter().enumerate() {
        let hints = json!({ "readOnlyHint": place < 5, "destructiveHint": false, "openWorldHint": false });
        assert_eq!(tool["annotations"], hints, "{tool}");
    }

    let mail = format!("id=\"{}\"", found(&desk, "keynote"));
    for (tool, arguments, expected) in [
        ("search", &["query=contract", "limit=1"][..], "dana@example.com"),
        ("read", &[&mail], "give the keynote in Porto"),
        ("agenda", &["from=2030-03-03", "to=2030-03-06"], "Dentist"),
        ("loops", &[], "Keynote"),
        ("remind", &["when=in 2 hours", "text=Stretch"], "Reminder set for"),
        ("reminders", &[], "Stretch"),
        (
            "remember",
            &["text=The parser is in Rust", "file=projects/parser.md"],
            "Noted in projects/parser.md",
        ),
        ("search", &["query=parser", "kind=memory"], "is in Rust"),
    ] {
        let (has_worked, text) = call(&desk, tool, arguments);
        assert!(has_worked && text.contains(expected), "{tool}: {text}");
    }
    let (has_worked, text) = call(&desk, "remind", &["when=whenever", "text=Stretch"]);
    assert!(!has_worked && text.contains("whenever"), "{text}");
    assert_eq!(desk.json(&["audit", "--type", "loops"])[0]["caller"], "mcp inspector-cli");
}
