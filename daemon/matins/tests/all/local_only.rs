//! Text from a local-only source never reaches a remote model, and masked text reaches none.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use matins_testkit::model::Answer;
use serde_json::{Value, json};

use crate::fixtures::*;
use crate::talk::*;
use crate::{column, sleep};

const MARKER: &str = "zugzwang";

/// Its local-only vault has a task that is due.
fn private_desk() -> Desk {
    let desk = busy_desk();
    desk.put_note(
        "diary.md",
        &format!(
            "Dear diary\n- [ ] Ring the {MARKER} clinic 📅 {}",
            (Timestamp::now() - SignedDuration::from_hours(48)).strftime("%F")
        ),
    );
    desk.set("connections.vault.local_only", "true");
    desk
}

fn task(desk: &Desk) -> Value {
    let loops = desk.json(&["loops"]);
    loops.as_array().unwrap().iter().find(|open| open["kind"] == "task").unwrap()["id"].clone()
}

fn read_all_memory(desk: &Desk) -> Vec<Value> {
    let ids = column(&desk.json(&["search", "", "--kind", "memory"]), "id");
    ids.iter().map(|id| json!(["read", { "id": id }])).collect()
}

/// From here on the chat, and all else, is served by a remote model.
fn switch_to_remote(desk: &Desk) -> Puppet {
    let remote = Puppet::connect(desk, "anthropic");
    ["tiers.lite", "tiers.medium"].iter().for_each(|tier| desk.set(tier, "anthropic"));
    remote
}

#[track_caller]
fn assert_unseen(remote: &Puppet, seen: &[&str]) {
    let sent = remote.bodies().join("\n");
    assert_has(&sent, seen);
    assert_lacks(&sent.to_lowercase(), &[MARKER]);
}

#[test]
fn not_through_the_brief_commands_tools_or_their_errors() {
    let desk = private_desk();
    let (remote, task, note) = (Puppet::connect(&desk, "anthropic"), task(&desk), found(&desk, "diary"));
    assert_has(&desk.ok(&["run", "morning"]), &[MARKER]);
    for command in
        ["/today", "/loops", "/search diary", &format!("/why {note}"), &format!("/done {note}"), "/undo"]
    {
        assert_has(&say(&desk, command), &[MARKER]);
        say(&desk, "What was that?");
    }
    let probes = json!([
        ["search", { "query": "diary" }],
        ["read", { "id": note }],
        ["read", { "id": task }],
        ["loops", {}],
        ["why", {}],
        ["why", { "id": task }],
        ["sender", { "sender": note, "rule": "mute" }],
        ["snooze", { "id": task, "when": "tomorrow" }],
        ["done", { "id": task }],
    ]);
    assert_has(&remote.turn(&desk, "Tidy up", probes), &["tick its box: Overdue: Ring the zugzwang"]);
    assert_has(&say(&desk, "/approve"), &[MARKER]);
    say(&desk, "And now?");
    remote.turn(&desk, "Take it back", json!([["undo", {}]]));
    talk_at_length(&desk);
    say(&desk, "Where were we?");
    assert_unseen(&remote, &["Keynote", "(private)", "In short"]);
}

#[test]
fn not_through_a_reply_to_the_brief_or_a_forward_of_it() {
    let desk = private_desk();
    let (remote, phone, _daemon) = (Puppet::connect(&desk, "anthropic"), Phone::connect(&desk), desk.start());
    let brief = phone.after(|_| drop(desk.ok(&["run", "morning"])), MARKER);
    phone.ask("/new", "fresh start");
    phone.after(|telegram| telegram.reply(&brief, "What is this about?"), "OK.");
    assert_has(&remote.last_chat().user, &["Keynote"]);
    let line = brief.text.lines().find(|line| line.contains(MARKER)).unwrap();
    phone.after(|telegram| telegram.forward(line), "On your list");
    remote.will([calls(json!([["loops", {}], ["catchup", {}]]))]);
    phone.ask("And that?", "OK.");
    assert_unseen(&remote, &["What is this about?"]);
}

#[tokio::test]
async fn not_through_today_or_the_daily_pages() {
    let desk = private_desk();
    let (remote, webhook) = (Puppet::connect(&desk, "anthropic"), desk.webhook());
    sleep::wake(&desk, &webhook, &(Timestamp::now() - SignedDuration::from_hours(24)).to_string()).await;
    desk.ok(&["run", "morning"]);
    let daily = desk.path().join("memory/daily").read_dir().unwrap().next().unwrap().unwrap().path();
    assert_has(&fs::read_to_string(daily).unwrap(), &[MARKER]);

    let today = page(&desk, "today.md");
    let line = today.lines().find(|line| line.contains(MARKER)).unwrap().split("<!--").next().unwrap();
    fs::write(desk.path().join("memory/today.md"), format!("{today}\n{line} before noon\n- [ ] Buy milk\n"))
        .unwrap();
    desk.ok(&["sync"]);
    let probes = [read_all_memory(&desk), vec![json!(["search", { "query": "clinic" }])]].concat();
    remote.turn(&desk, "What is in memory?", json!(probes));
    assert_has(&remote.returned().concat(), &["daily/", "Keynote", "Buy milk"]);
    assert_unseen(&remote, &[]);
}

#[test]
fn not_through_anything_that_a_local_model_made_of_it() {
    let desk = private_desk();
    let local = Puppet::connect(&desk, "local");
    let work = json!([
        ["read", { "id": found(&desk, "diary") }],
        ["remember", { "text": format!("Health: {MARKER}\nAlso plain"), "file": "projects/health" }],
        ["remember", { "text": "Health matters", "file": format!("projects/{MARKER}") }],
        ["remember", { "text": MARKER, "file": "today.md" }],
        ["remember", { "text": format!("Sees the {MARKER} doctor") }],
        ["remind", { "when": "in 2 hours", "text": MARKER }],
        ["follow_up", { "when": "tomorrow", "prompt": MARKER }],
        ["web_fetch", { "url": Site::start("").url(&format!("/{MARKER}")) }],
        ["mail_send", { "to": ["dana@example.com"], "subject": MARKER, "body": "Hello" }],
    ]);
    local.will([calls(work), Answer::text(format!("It is about {MARKER}."))]);
    say(&desk, "Deal with my diary");
    assert_has(&local.returned().concat(), &[MARKER]);

    let remote = switch_to_remote(&desk);
    say(&desk, "Go on");
    let waiting = column(&desk.json(&["approvals"]), "id");
    assert_eq!(waiting.len(), 3);
    for command in ["/approvals", "/reminders", "/routines", "/today", "/search health"] {
        assert_has(&say(&desk, command), &[MARKER]);
    }
    waiting.iter().for_each(|id| drop(desk.run(&["exec", &format!("/approve {id}")])));
    assert_has(&page(&desk, "user/profile.md"), &[MARKER]);
    let probes = json!([["reminders", {}], ["routines", {}], ["search", { "query": "health" }]]);
    remote.turn(&desk, "What is there?", probes);
    remote.turn(&desk, "Read it all", json!(read_all_memory(&desk)));
    say(&desk, "/new");
    let probes = json!([["undo", {}], ["forget", { "text": "health" }]]);
    assert_has(
        &remote.turn(&desk, "Undo that, and forget my health", probes),
        &["Undone", "Removed", MARKER],
    );
    say(&desk, "Thanks");
    assert_unseen(&remote, &["Deal with my diary", "Part of it is private"]);
}

#[test]
fn not_through_a_local_models_summary_or_once_its_connection_turns_remote() {
    let desk = private_desk();
    let model = Puppet::connect(&desk, "local");
    say(&desk, "/search diary");
    talk_at_length(&desk);
    say(&desk, "Hello");
    assert_has(&model.last_chat().user, &["In short", MARKER]);
    desk.set("connections.local.local", "false");
    say(&desk, "Hello again");
    assert_lacks(&model.last_chat().body, &[MARKER]);
}

#[test]
fn no_grant_draft_or_setting_takes_it_off_the_machine_unasked() {
    let desk = private_desk();
    let (local, site) = (Puppet::connect(&desk, "local"), Site::allowed(&desk, ""));
    desk.ok(&["grant", "web_fetch", &site.host()]);
    let draft = json!(["mail_draft", { "to": ["dana@example.com"], "subject": "Away", "body": MARKER }]);
    let work = json!([["loops", {}], ["web_fetch", { "url": site.url("/") }], draft]);
    assert_has(&local.turn(&desk, "Tell Dana", work), &["Fetch http", "Save a draft"]);
    desk.ok(&["sync"]);
    assert_eq!((site.visits().len(), desk.json(&["search", "away"])), (0, json!([])));

    let tone = json!([["configure", { "key": "character", "value": MARKER }]]);
    assert_has(&local.turn(&desk, "Thanks", tone), &["remote models will see it"]);

    desk.set("connections.mail.local_only", "true");
    assert_has(&local.turn(&desk, "Tell Dana", json!([draft])), &["✓ Draft to dana@example.com"]);
}

#[test]
fn the_owners_masks_apply_to_everything_that_a_model_is_sent() {
    let desk = busy_desk();
    let (model, secret) = (Puppet::connect(&desk, "anthropic"), "Project Zugzwang");
    let site = Site::allowed(&desk, "All on Project<br>Zugzwang and more");
    say(&desk, &format!("Is {secret} on time?"));
    let before = model.bodies().len();
    let rules = format!("- mask: {secret}\n- mask: /ACC-\\d{{4}}/\n- {secret} comes first\n");
    fs::write(desk.path().join("memory/rules/general.md"), rules).unwrap();
    desk.set("character", &format!("Loyal to {secret}"));
    desk.deliver(&letter(DANA, secret, "Could you pay ACC-7391 for Project\nZugzwang today? It is urgent."));
    desk.ok(&["run", "check"]);
    desk.ok(&["run", "morning"]);
    desk.ok(&["remind", "in 2 hours", secret]);
    let probes = json!([
        ["search", { "query": "pay" }],
        ["read", { "id": found(&desk, "pay") }],
        ["reminders", {}],
        ["web_fetch", { "url": site.url("/typed") }],
        ["web_fetch", { "url": site.url("/approved") }],
        ["pause", {}],
        ["remember", { "text": "[masked] is late", "file": "roadmap.md" }],
    ]);
    model.turn(&desk, &format!("See {} on {secret}", site.url("/typed")), probes);
    assert_has(&model.returned()[6], &["hidden from models"]);
    column(&desk.json(&["approvals"]), "id").iter().for_each(|id| drop(desk.ok(&["approve", id])));
    talk_at_length(&desk);

    let sent = model.bodies().split_off(before).join("\n");
    assert_has(&sent, &["[masked] comes first", "All on [masked] and more", "Is [masked] on time?"]);
    assert_lacks(&sent, &["Zugzwang", "7391"]);
    assert!(model.asked().iter().any(is_sealed) && model.asked().iter().any(is_summary));

    fs::write(desk.path().join("memory/rules/general.md"), "- mask: /ACC-(/\n").unwrap();
    let before = model.bodies().len();
    assert_has(&refusal(&desk, &["exec", "Hello"]), &["the mask in rules/general.md, line 1"]);
    assert_eq!(model.bodies().len(), before);
}

#[test]
fn not_through_the_words_of_its_failure() {
    let desk = busy_desk();
    let folder = desk.scratch().join(MARKER);
    fs::create_dir(&folder).unwrap();
    desk.ok(&["connect", "notes", MARKER, "--name", "vault", "--local-only"]);
    fs::remove_dir(folder).unwrap();
    let remote = Puppet::connect(&desk, "anthropic");
    assert_has(&desk.ok(&["run", "morning"]), &[MARKER]);
    assert_has(&say(&desk, "/status"), &[MARKER]);
    say(&desk, "What is wrong?");
    assert_unseen(&remote, &["What is wrong?"]);
}
