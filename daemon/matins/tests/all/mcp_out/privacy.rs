//! What a client is not shown.

use matins_testkit::mcp_client::McpClient;
use serde_json::{Value, json};

use crate::column;
use crate::fixtures::*;
use crate::talk::*;

/// The answers to every way of reading, for these ids and all that the client finds itself.
fn everything(client: &mut McpClient, ids: &[String]) -> String {
    let found = client.call("search", json!({ "query": "", "limit": 30 }));
    let pages = client.call("search", json!({ "query": "", "kind": "memory", "limit": 30 }));
    let ids = [ids, &column(&found, "id"), &column(&pages, "id")].concat();
    let mut answers: Vec<Value> = ids.iter().map(|id| client.call("read", json!({ "id": id }))).collect();
    answers.push(client.call("agenda", json!({ "from": "2030-03-01", "to": "2030-04-01" })));
    answers.extend([client.call("loops", json!({})), client.call("reminders", json!({})), found, pages]);
    Value::from(answers).to_string()
}

/// Besides the mail, a vault with a due task and a calendar, which all hold the word zugzwang.
fn desk_with_a_canary() -> (Desk, Vec<String>) {
    let desk = busy_desk();
    let due = (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(48)).strftime("%F");
    desk.put_note("diary.md", &format!("Dear diary\n- [ ] Ring the zugzwang clinic 📅 {due}"));
    desk.put_calendar("private", &[event("zugzwang", ":20300304T120000Z", ":20300304T130000Z", "")]);
    let ids = [column(&desk.json(&["search", "zugzwang"]), "id"), column(&desk.json(&["loops"]), "id")];
    (desk, ids.concat())
}

#[test]
fn local_only_text_is_withheld_from_the_moment_that_it_is_marked() {
    let (desk, ids) = desk_with_a_canary();
    let mut client = McpClient::connect(&desk, "agent", &[]);
    assert_has(&everything(&mut client, &ids), &["zugzwang clinic"]);
    client.call("remind", json!({ "when": "in 2 hours", "text": "About the zugzwang clinic" }));
    assert_has(&client.call("reminders", json!({})).to_string(), &["zugzwang"]);

    ["vault", "private"].iter().for_each(|name| desk.set(&format!("connections.{name}.local_only"), "true"));
    let shown = everything(&mut client, &ids);
    assert_has(&shown, &["signed contract"]);
    assert_lacks(&shown, &["zugzwang", "diary"]);
    assert_eq!(client.call("search", json!({ "query": "zugzwang" })), json!([]));
}

#[test]
fn a_client_for_one_sphere_reads_and_writes_only_there() {
    let (desk, ids) = desk_with_a_canary();
    desk.ok(&["sphere", "mail", "work"]);
    desk.ok(&["remind", "in 2 hours", "Buy a zugzwang"]);
    std::fs::write(desk.path().join("memory/user/profile.md"), "- Sam fears zugzwang\n").unwrap();
    let mut work = McpClient::connect(&desk, "agent", &["--sphere", "work"]);
    work.call("remind", json!({ "when": "in 1 hour", "text": "Merge the gambit" }));
    work.call("remember", json!({ "text": "The gambit branch is stale", "file": "projects/app.md" }));
    let shown = everything(&mut work, &ids);
    assert_has(&shown, &["signed contract", "Merge the gambit", "gambit branch"]);
    assert_lacks(&shown, &["zugzwang"]);

    let shown = everything(&mut McpClient::connect(&desk, "agent", &["--sphere", "personal"]), &ids);
    assert_has(&shown, &["zugzwang clinic", "Buy a zugzwang", "fears zugzwang"]);
    assert_lacks(&shown, &["signed contract", "gambit"]);
    assert_eq!(desk.run(&["mcp", "--sphere", "wrok"]).code, Some(2));
}

#[test]
fn codes_and_the_owners_patterns_are_masked_or_else_nothing_is_shown() {
    let desk = Desk::with_mail(&[letter(DANA, "Bluebird login", "Your verification code is 482913.")]);
    let rules = desk.path().join("memory/rules/general.md");
    std::fs::write(&rules, "- mask: Bluebird\n").unwrap();
    let mut client = McpClient::connect(&desk, "agent", &[]);
    let shown = everything(&mut client, &[]);
    assert_has(&shown, &["Your verification code is [masked]"]);
    assert_lacks(&shown, &["482913", "Bluebird"]);

    std::fs::write(&rules, "- mask: Bluebird\n".repeat(201)).unwrap();
    assert_has(&client.call("search", json!({ "query": "login" })).to_string(), &["masks cannot be read"]);
}
