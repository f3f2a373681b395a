//! Fetching pages and searching the web from a chat.

use matins_testkit::search::SearchServer;
use serde_json::json;

use crate::talk::*;
use crate::{column, home};

#[test]
fn only_the_very_address_that_the_owner_typed_is_fetched_unasked() {
    let home = home();
    let (model, site) = (Puppet::connect(&home, "openai"), Site::allowed(&home, "Open until six."));
    let fetch = |path| json!(["web_fetch", { "url": site.url(path) }]);
    let words = format!("When do they close ({})?", site.url("/hours"));
    let answer = model.turn(&home, &words, json!([fetch("/hours"), fetch("/hours?who=sam")]));
    assert_has(&model.returned()[0], &["Open until six."]);
    assert_has(&answer, &[&format!("Fetch {}", site.url("/hours?who=sam"))]);
    assert_eq!(site.visits(), ["/hours"]);

    say(&home, "/new");
    assert_has(&home.ok(&["approve"]), &["Ask me about it."]);
    model.turn(&home, "So?", json!([["pause", {}]]));
    assert_has(&model.last_chat().user, &["Open until six."]);
    assert_has(&model.returned()[0], &["waiting"]);
    assert_eq!(site.visits(), ["/hours", "/hours?who=sam"]);
}

#[test]
fn a_private_host_stays_closed_and_no_model_can_open_it() {
    let home = home();
    let (model, site) = (Puppet::connect(&home, "openai"), Site::start("Private"));
    let work = json!([
        ["configure", { "key": "web.allow_hosts", "value": site.host() }],
        ["web_fetch", { "url": site.url("/") }],
        ["web_fetch", { "url": format!("file://{}", home.path().join("config.toml").display()) }],
    ]);
    model.turn(&home, &format!("Allow and open {}", site.url("/")), work);
    let results = model.returned();
    assert_has(&results[0], &["only the owner"]);
    assert_has(&results[1], &["error", "web.allow_hosts"]);
    assert_has(&results[2], &["only an http or https address"]);
    assert_eq!((site.visits().len(), home.json(&["approvals"])), (0, json!([])));

    model.turn(&home, "Try again", json!([["web_fetch", { "url": site.url("/other") }]]));
    assert_has(&refusal(&home, &["approve"]), &["web.allow_hosts"]);
    assert_eq!((site.visits().len(), setting(&home, "web.allow_hosts")), (0, String::new()));
}

#[test]
fn a_marked_session_searches_only_for_the_owners_words() {
    let home = home();
    let model = Puppet::connect(&home, "anthropic");
    let search = |query: &str| json!(["search_web", { "query": query }]);
    model.turn(&home, "Search", json!([search("tides")]));
    assert_has(&model.returned()[0], &["matins connect searxng"]);

    let engine =
        SearchServer::searxng(&["json"], &[["https://tides.example/", "Tides", "High water at six"]]);
    home.ok(&["connect", "searxng", &engine.url(), "--name", "web"]);
    let probes = engine.queries().len();
    say(&home, "/new");
    let work = json!([search("tide table"), search("Porto tides"), search("porto secret")]);
    assert_has(
        &model.turn(&home, "When are the tides in Porto?", work),
        &["Search web for \"porto secret\""],
    );
    assert_has(&model.returned()[0], &["High water at six"]);
    assert_eq!(engine.queries()[probes..], ["tide table", "Porto tides"]);
    assert_eq!(column(&home.json(&["approvals"]), "tool"), ["search_web"]);

    home.ok(&["grant", "search_web", "web"]);
    model.turn(&home, "More", json!([search("ebb")]));
    assert_eq!(engine.queries().last().unwrap(), "ebb");
}
