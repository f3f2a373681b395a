use matins_testkit::browser::Browser;
use matins_testkit::tool_servers::StandInTools;
use serde_json::json;

use crate::talk::assert_has;

#[test]
fn a_server_is_typed_in_or_taken_from_another_agent_and_a_tool_is_marked() {
    let (home, typed, known) =
        (crate::home(), StandInTools::start(&["find"]), StandInTools::start(&["list"]));
    typed.state().key = Some(("authorization", "Bearer sesame"));
    typed.state().tools[0]["description"] = "<b>Finds</b> things".into();
    let claude = json!({ "mcpServers": { "docs": { "url": known.url() }, "old": { "type": "sse", "url": known.url() } } });
    std::fs::write(home.scratch().join(".claude.json"), claude.to_string()).unwrap();
    let _daemon = home.start();
    let mut browser = Browser::signed_in(&home);
    browser.visit("/connections/add/mcp");
    browser.sees("Not taken, as it uses the older SSE transport");
    browser.assert_sound();
    assert!(known.state().received.is_empty());
    browser.press("Use: docs");
    browser.sees("It has one tool");

    browser.visit("/connections/add/mcp");
    browser.fill("Command or address", &typed.url());
    browser.fill("Token or key", "sesame");
    browser.evaluate("document.querySelector('#connect-mcp').requestSubmit()");
    browser.sees("is connected.");
    browser.press("Tools: mcp");
    browser.sees("It has not been asked");
    browser.press("Ask the server");
    browser.sees("<b>Finds</b> things");
    browser.press("Mark as read-only: find");
    browser.sees("Mark as outward");
    browser.assert_sound();
    assert_has(&home.ok(&["tools"]), &["docs  not asked yet", "mcp  tools: 1, read-only: 1"]);
}
