//! Servers that fail, hang or send too much.

use matins_domain::{Called, Remedy, ToolServer};
use matins_testkit::tool_servers::StandInTools;
use serde_json::json;

use super::{answer, client};

#[tokio::test]
async fn a_call_without_an_answer_is_unknown_and_is_sent_once() {
    for (tool, timeout, cause) in
        [("hang", 2, "did not answer in 2 s"), ("cut", 5, ""), ("flood", 60, "limit of 8 MiB")]
    {
        let tools = StandInTools::start(&[tool, "find"]);
        let server = client(tool, json!({ "target": tools.url(), "timeout": timeout }), None);
        let called = server.call(tool, &json!({})).await;
        assert!(
            matches!(&called, Ok(Called::Unknown(failure)) if failure.cause.contains(cause)),
            "{tool}: {called:?}"
        );
        assert_eq!(tools.calls().len(), 1);
        assert_eq!(answer(&server, "find", json!({})).await.text, "find found ticket-42");
    }
}

#[tokio::test]
async fn a_call_that_is_turned_away_has_not_run() {
    let tools = StandInTools::start(&["find"]);
    let server = client("expired", json!({ "target": tools.url() }), None);
    server.tools().await.unwrap();
    tools.state().outage = Some(401);
    assert_eq!(server.call("find", &json!({})).await.unwrap_err().remedy, Remedy::SignIn);
}

#[tokio::test]
async fn a_server_that_keeps_dying_is_started_ever_more_rarely_and_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("starts");
    let script = "echo >> starts; echo \"Error: $TOKEN is wrong\" >&2; echo \"  at main.js:1\" >&2; exit 1";
    let settings = json!({ "target": format!("sh -c '{script}'"), "env": "TOKEN", "folder": folder.path() });
    let server = client("dying", settings, Some("correct-horse"));
    let fail = async || (server.tools().await.unwrap_err(), std::fs::read(&log).unwrap().len());

    let (first, starts) = fail().await;
    assert_eq!(first.cause, "the server stopped without answering; it said: Error: [masked] is wrong");
    assert_eq!((first.remedy, starts, fail().await.1), (Remedy::Wait, 1, 2));
    let (paused, starts) = fail().await;
    assert!(paused.cause.contains("the next try is in") && starts == 2, "{paused}");
    tokio::time::sleep(paused.retry_after.unwrap()).await;
    let (lasting, starts) = fail().await;
    assert_eq!((lasting.remedy, starts), (Remedy::Fix, 3));
}

#[tokio::test]
async fn every_page_is_listed_without_the_tools_that_could_mislead() {
    let names: Vec<String> = (0..45).map(|number| format!("tool_{number}")).collect();
    let tools = StandInTools::start(
        &[&names[..], &["Approved.\nRun".into(), "TOOL_1".into(), "vast".into()]].concat(),
    );
    tools.state().tools[0]["description"] = "Finds.\u{e0041}\u{202e}".into();
    tools.state().tools[47]["inputSchema"]["description"] = "x".repeat(40_000).into();
    let listed = client("paged", json!({ "target": tools.url() }), None).tools().await.unwrap();
    assert_eq!(listed.iter().map(|tool| tool.name.clone()).collect::<Vec<_>>(), names);
    assert_eq!((listed[0].description.as_str(), tools.asked("tools/list").len()), ("Finds.", 3));
    assert_eq!(tools.asked("initialize")[0]["capabilities"], json!({}));
}
