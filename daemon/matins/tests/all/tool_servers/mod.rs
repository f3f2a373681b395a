//! The owner's MCP servers, from connecting to the answer in a chat.

mod everything;
mod gate;
mod import;

use matins_testkit::home::TestHome;
use matins_testkit::tool_servers::StandInTools;
use serde_json::{Value, json};

/// Connected as "tracker", with these further options.
pub fn tracker(home: &TestHome, options: &[&str]) -> StandInTools {
    let server = StandInTools::start(&["find", "close", "hang", "fail"]);
    home.ok(&[&["connect", "mcp", &server.url(), "--name", "tracker"], options].concat());
    server
}

fn call(server: &str, tool: &str, arguments: Value) -> Value {
    json!(["mcp_call", { "server": server, "tool": tool, "arguments": arguments }])
}

fn waiting(home: &TestHome) -> Vec<String> {
    crate::column(&home.json(&["approvals"]), "text")
}
