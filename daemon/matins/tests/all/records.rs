//! `audit`, `why` and `undo`, and records from an earlier version.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::fixtures::*;
use crate::talk::*;
use crate::{column, home};

#[test]
fn the_audit_log_is_filtered_by_time_type_result_and_backend() {
    let desk = busy_desk();
    let model = Puppet::connect(&desk, "openai");
    let work =
        json!([["loops", {}], mail_to("dana@example.com"), ["shell", {}], ["read", { "id": "9z7k2m9q0x" }]]);
    model.turn(&desk, "Get to work", work);
    desk.ok(&["deny"]);
    let by_model = ["loops done", "mail_send held", "shell refused", "read failed"];
    assert_eq!(audited(&desk, &["--backend", "openai"]), by_model);
    assert_eq!(audited(&desk, &["--backend", &model.last_chat().model]), by_model);
    assert_eq!(audited(&desk, &["--type", "deny"]), ["deny done"]);
    assert_eq!(audited(&desk, &["--result", "held"]), ["mail_send held"]);
    let [earlier, later] =
        [-1, 1].map(|hours| (Timestamp::now() + SignedDuration::from_hours(hours)).to_string());
    assert_eq!(audited(&desk, &["--from", &earlier, "--to", &later]), audited(&desk, &[]));
    for nothing in [["--from", &later], ["--to", &earlier], ["--backend", "gemini"]] {
        assert_eq!(audited(&desk, &nothing), [""; 0]);
    }
    assert_eq!(desk.run(&["audit", "--result", "fine"]).code, Some(2));
    assert_lacks(&desk.json(&["audit"]).to_string(), &["dummy-key"]);
}

#[test]
fn why_explains_a_message_a_silence_and_a_change() {
    let desk = busy_desk();
    let (model, _webhook) = (Puppet::connect(&desk, "anthropic"), desk.webhook());
    assert_has(&refusal(&desk, &["why"]), &["nothing has been sent yet"]);
    desk.deliver(&letter(RAVI, "Deals", "Buy now.").header("Precedence: bulk"));
    desk.deliver(&letter(DANA, "Invoice", "Could you pay the invoice today? It is urgent."));
    desk.ok(&["run", "check"]);
    let why = |id: &str| desk.ok(&["why", id]);
    assert_has(&why(&found(&desk, "deals")), &["not told, because it is bulk", "No model was involved."]);
    assert_has(
        &why(&found(&desk, "invoice")),
        &["a model found that it can wait", "(triage) made 1 call to", "for $0.0"],
    );
    assert_has(&why(&found(&desk, "porto")), &["already history"]);

    let brief = column(&desk.json(&["run", "morning"])["messages"], "id").concat();
    assert_has(&why(&brief), &["you asked for it", "went out on", "Keynote"]);
    assert_eq!(why(&brief), desk.ok(&["why"]));
    model.turn(&desk, "Why not the deals?", json!([["why", { "id": found(&desk, "deals") }], ["pause", {}]]));
    assert_has(&model.returned()[0], &["it is bulk"]);
    assert_has(
        &why(&column(&desk.json(&["approvals"]), "id").concat()),
        &["after reading outside text", "(chat)"],
    );
    desk.ok(&["approve"]);
    assert_has(&why(&column(&desk.json(&["audit", "--type", "pause"]), "id")[0]), &["you approved pause"]);
    assert_has(&refusal(&desk, &["why", "9z7k2m9q0x"]), &["nothing has the id"]);
}

#[test]
fn undo_leaves_what_the_owner_has_edited_since_and_goes_on_to_earlier_changes() {
    let desk = busy_desk();
    let model = Puppet::connect(&desk, "openai");
    desk.set("character", "Dry");
    model.turn(&desk, "Draft it", json!([["mail_draft", mail_to("dana@example.com")[1]]]));
    model.turn(&desk, "Tea, not coffee", json!([["remember", { "text": "Likes tea" }]]));
    desk.set("language", "German");
    let edit = |name: &str, old: &str, new: &str| {
        let path = desk.path().join(name);
        fs::write(&path, fs::read_to_string(&path).unwrap().replace(old, new)).unwrap();
    };
    edit("config.toml", "German", "English");
    edit("memory/user/profile.md", "Likes tea", "Likes green tea");
    fs::remove_dir_all(desk.scratch().join("Maildir/.Drafts")).unwrap();
    for overtaken in ["changed again since", "edited since", "no longer in Drafts"] {
        assert_has(&refusal(&desk, &["undo"]), &[overtaken]);
    }
    assert_has(&desk.ok(&["undo"]), &["character = Dry"]);
    assert_has(&page(&desk, "user/profile.md"), &["Likes green tea"]);
}

#[test]
fn records_from_before_the_conversation_open_whole() {
    let home = home();
    fs::create_dir(home.path()).unwrap();
    let (now, due) = (Timestamp::now().as_second(), Timestamp::now().as_second() + 7200);
    let rows = format!(
        "PRAGMA user_version = 1;
         INSERT INTO reminders VALUES (77, 'Call the bank', {due}, 'null', 'null', NULL);
         INSERT INTO outbox VALUES ('4f7k2m9q0x', 'reminder', 'Water the fern', {now}, {due}, 0, 'waiting', 0, {now}, NULL);
         INSERT INTO audit VALUES ({now}, 'owner', 'remind', '{{}}', NULL), ({now}, 'owner', 'done', '{{}}', 'no such loop');
         INSERT INTO verdicts VALUES (78, {now}, 0, 'it is bulk mail', 1);
         INSERT INTO sessions VALUES (1, {now}, 'triage', 'lite', 'old', 'small', '{{}}');
         INSERT INTO ledger VALUES (1, {now}, 1, 'triage', 'small', 10, 0, 5, 0.25);"
    );
    let schema = include_str!("../../../../migrations/records/001_records.sql");
    rusqlite::Connection::open(home.path().join("matins.db"))
        .unwrap()
        .execute_batch(&(schema.to_owned() + &rows))
        .unwrap();

    assert_eq!(column(&home.json(&["reminders"]), "text"), ["Call the bank"]);
    assert_eq!(audited(&home, &[]), ["remind done", "done failed"]);
    assert_eq!(home.json(&["cost"])["last_30_days"]["usd"], 0.25);
    assert_has(&home.ok(&["why", &matins_domain::Id::from_bits(78).to_string()]), &["bulk mail", "$0.25"]);
    let (model, webhook) =
        (Puppet::connect(&home, "openai"), matins_testkit::webhook::WebhookReceiver::start());
    home.ok(&["connect", "webhook", &webhook.url()]);
    home.ok(&["run", "check"]);
    assert_has(&webhook.messages()[0].text, &["Water the fern"]);
    say(&home, "Hello");
    assert_lacks(&model.last_chat().body, &["fern"]);
}
