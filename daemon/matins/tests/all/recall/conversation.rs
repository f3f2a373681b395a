//! What was said to Matins can be found again, by those who may see it.

use matins_store::{Access, Entry, Records};
use matins_testkit::mcp_client::McpClient;

use super::*;

/// As a summary does, when the conversation has grown long.
fn fold(home: &TestHome) {
    let records = Records::open(&home.path(), Access::Write).unwrap();
    let last = records.latest_entries(None, 1).unwrap().remove(0);
    let summary = Entry::new(last.at, matins_domain::kind::SUMMARY, "Small talk.", Default::default());
    records.summarise(&[summary], last.number).unwrap();
}

fn found_by(model: &Puppet, home: &TestHome, query: &str) -> String {
    model.turn(home, "Look it up.", json!([["search", { "query": query }]]));
    model.returned().concat()
}

#[test]
fn the_owner_finds_it_until_it_is_erased_and_other_agents_never() {
    let desk = Desk::with_mail(&[]);
    let model = Puppet::connect(&desk, "local");
    model.will([Answer::text("A Riesling suits trout.")]);
    say(&desk, "Which wine for Friday?");
    let found = desk.json(&["search", "What wine goes with trout?"]);
    assert_eq!(column(&found, "kind"), ["conversation"]);
    let id = column(&found, "id").remove(0);
    assert_eq!(
        desk.json(&["show", &id])["text"],
        "You: Which wine for Friday?\n\nMatins: A Riesling suits trout."
    );
    fold(&desk);
    assert_eq!(
        McpClient::connect(&desk, "editor", &[]).call("search", json!({ "query": "trout" })),
        json!([])
    );

    desk.ok(&["memory", "forget", "Riesling", "--history"]);
    assert_eq!((titles(&desk, "trout").len(), titles(&desk, "wine").len()), (0, 1));
    let index = fs::read(desk.path().join("index.db")).unwrap();
    assert_lacks(&String::from_utf8_lossy(&index).to_lowercase(), &["riesling"]);
}

#[test]
fn a_chats_model_finds_what_was_summarised_but_nothing_from_before_a_fresh_start() {
    let desk = Desk::with_mail(&[]);
    let model = Puppet::connect(&desk, "local");
    say(&desk, "The spare key is under the fern.");
    fold(&desk);
    assert_has(&found_by(&model, &desk, "spare key"), &["under the fern"]);
    say(&desk, "/new");
    assert_lacks(&found_by(&model, &desk, "spare key"), &["fern"]);
}

#[test]
fn an_answer_from_a_local_only_note_stays_local() {
    let desk = with_notes(Desk::with_mail(&[]), &[("Diary", "The clinic rang.")]);
    desk.set("connections.vault.local_only", "true");
    let local = Puppet::connect(&desk, "local");
    say(&desk, "Zugzwang is a fine word.");
    local.will([calls(json!([["search", { "query": "rang" }]])), Answer::text("The zugzwang clinic.")]);
    say(&desk, "Who was it?");
    fold(&desk);
    let remote = Puppet::connect(&desk, "anthropic");
    ["tiers.lite", "tiers.medium"].iter().for_each(|tier| desk.set(tier, "anthropic"));
    assert_has(&found_by(&remote, &desk, "zugzwang"), &["a fine word"]);
    assert_lacks(&remote.bodies().concat(), &["clinic"]);
}

#[test]
fn what_a_model_may_not_find_of_it_takes_none_of_its_few_places() {
    let desk =
        Desk::with_mail(&[letter(DANA, "Flat", "We should talk about the lease, among other things.")]);
    let model = Puppet::connect(&desk, "local");
    (0..14).for_each(|number| drop(say(&desk, &format!("Lease {number}"))));
    assert_has(&found_by(&model, &desk, "lease"), &["Flat"]);
}

#[test]
fn a_remote_model_gets_no_local_only_mail_from_a_persons_page() {
    let desk = Desk::with_mail(&[letter(DANA, "Clinic", "Could you call the clinic?").hours_ago(30)]);
    let model = Puppet::connect(&desk, "openai");
    desk.set("connections.mail.local_only", "true");
    assert_has(&desk.ok(&["person", "dana@example.com"]), &["Clinic"]);
    model.turn(&desk, "Who is that?", json!([["person", { "who": "dana@example.com" }]]));
    assert_has(&model.returned()[0], &["dana@example.com"]);
    assert_lacks(&model.bodies().concat(), &["Clinic"]);
}
