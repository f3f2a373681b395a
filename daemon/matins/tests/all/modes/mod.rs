//! Modes, with the reference MCP server for files as the tool: what it reads is what a service would answer.

mod delegated;
mod switching;

use jiff::{SignedDuration, Timestamp};
use matins_testkit::home::TestHome;
use serde_json::{Value, json};

use crate::fixtures::*;

pub const READ: &str = "read_text_file";
const ASK: &str = "Could you send the signed contract by 15:00 today? It is urgent.";

/// Connects it as "files".
pub fn connect_files(home: &TestHome, options: &[&str]) {
    let script = "target/tools/filesystem/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js";
    let folder = home.scratch().join("served");
    std::fs::create_dir_all(&folder).unwrap();
    let command =
        format!("node '{}' '{}'", matins_testkit::workspace().join(script).display(), folder.display());
    home.ok(&[&["connect", "mcp", &command, "--name", "files"], options].concat());
}

pub fn mark(home: &TestHome) {
    home.ok(&["tools", "files", "--read-only", READ]);
}

/// Gives the arguments with which the tool answers that.
pub fn serve(home: &TestHome, name: &str, answer: impl ToString) -> String {
    let (draft, path) = (home.scratch().join("draft"), home.scratch().join("served").join(name));
    std::fs::write(&draft, answer.to_string()).unwrap();
    std::fs::rename(draft, &path).unwrap();
    json!({ "path": path }).to_string()
}

fn in_hours(hours: i64) -> Timestamp {
    matins_domain::shifted(Timestamp::now(), SignedDuration::from_hours(hours))
}

/// As Google's Gmail server lists it.
pub fn listed(thread: &str, letter: &Letter) -> Value {
    let label = if letter.from == OWNER { "SENT" } else { "INBOX" };
    json!({ "id": thread, "messages": [{
        "id": letter.subject, "subject": letter.subject, "sender": letter.from, "toRecipients": [letter.to],
        "snippet": letter.body, "date": letter.time, "labelIds": [label, "UNREAD"],
    }] })
}

fn hits(home: &TestHome, query: &str) -> Vec<String> {
    crate::column(&home.json(&["search", query]), "title")
}

fn open_loops(home: &TestHome) -> Vec<String> {
    crate::column(&home.json(&["loops"]), "title")
}

fn coming(home: &TestHome) -> Vec<String> {
    crate::column(&home.json(&["agenda", "--to", &in_hours(96).strftime("%F").to_string()]), "title")
}

/// Of an hourly check, which syncs first.
fn notices(home: &TestHome) -> Vec<String> {
    let mut messages = home.json(&["run", "check"])["messages"].take();
    messages.as_array_mut().unwrap().retain(|message| message["kind"] != "brief");
    crate::column(&messages, "text")
}
