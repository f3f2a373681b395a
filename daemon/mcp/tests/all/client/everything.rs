//! Against the reference server.

use std::process::Command;
use std::time::Duration;

use matins_domain::{Called, ToolServer};
use matins_mcp::client::Client;
use matins_testkit::process::wait_for;
use matins_testkit::tool_servers::{Everything, is_alive};
use serde_json::json;

use super::{answer, client};

async fn works_as_a_tool_source(client: &Client) {
    let tools = client.tools().await.unwrap();
    let echo = tools.iter().find(|tool| tool.name == "echo").unwrap();
    assert!(echo.claims_read_only && echo.parameters["required"] == json!(["message"]), "{echo:?}");
    // It offers these to a client that has the capability.
    let unwanted = ["sampling", "elicitation", "roots"];
    assert!(tools.iter().all(|tool| unwanted.iter().all(|word| !tool.name.contains(word))), "{tools:?}");

    assert_eq!(answer(client, "echo", json!({ "message": "Grüße\n会議" })).await.text, "Echo: Grüße\n会議");
    let picture = answer(client, "get-tiny-image", json!({})).await.text;
    assert!(picture.contains("[image, not shown: image/png]") && picture.len() < 200, "{picture}");
    assert!(answer(client, "get-resource-links", json!({ "count": 1 })).await.text.contains("[link: "));
    let weather = answer(client, "get-structured-content", json!({ "location": "Chicago" })).await;
    assert!(weather.structured.unwrap()["temperature"].is_number());
    assert!(answer(client, "get-sum", json!({ "a": "one" })).await.is_error);
    assert!(answer(client, "no-such-tool", json!({})).await.is_error);
}

#[tokio::test]
async fn over_stdio_it_runs_once_and_again_after_a_crash_which_repeats_no_call() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("starts");
    let settings = json!({ "target": Everything::command(&log), "env": "REGION=eu API_KEY" });
    let server = client("stdio", settings.clone(), Some("correct-horse"));
    assert!(Everything::starts(&log).is_empty());
    works_as_a_tool_source(&server).await;

    let again = client("stdio", settings, Some("correct-horse"));
    let environment: serde_json::Value = answer(&again, "get-env", json!({})).await.text.parse().unwrap();
    assert_eq!((&environment["REGION"], &environment["API_KEY"]), (&json!("eu"), &json!("[masked]")));
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some() && environment["CARGO_PKG_NAME"].is_null());
    let [process] = &Everything::starts(&log)[..] else { panic!("not started once") };

    let crash = async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        Command::new("kill").args(["-KILL", process]).status().unwrap();
    };
    let slow = json!({ "duration": 50, "steps": 1 });
    server.tools().await.unwrap();
    let (called, ()) = tokio::join!(server.call("trigger-long-running-operation", &slow), crash);
    assert!(
        matches!(&called, Ok(Called::Unknown(failure)) if failure.cause.contains("stopped")),
        "{called:?}"
    );
    assert_eq!(Everything::starts(&log).len(), 1);
    assert_eq!(answer(&server, "echo", json!({ "message": "back" })).await.text, "Echo: back");
    assert_eq!(Everything::starts(&log).len(), 2);
}

#[tokio::test]
async fn an_idle_server_stops_but_not_in_the_middle_of_a_call() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("starts");
    // More noise than a pipe holds, and a line on standard output that is not MCP.
    let noisy = format!(
        "sh -c 'yes noise | head -c 300000 >&2; echo Welcome; exec \"$@\"' - {}",
        Everything::command(&log)
    );
    let server = client("idle", json!({ "target": noisy, "idle": 1 }), None);
    let slow = answer(&server, "trigger-long-running-operation", json!({ "duration": 2, "steps": 1 })).await;
    assert!(slow.text.contains("completed"), "{slow:?}");
    let process = Everything::starts(&log).pop().unwrap();
    wait_for("the server to stop", || (!is_alive(&process)).then_some(()));
    assert!(!server.tools().await.unwrap().is_empty());
}

#[tokio::test]
async fn over_http_it_works_and_outlives_a_restart_of_the_server() {
    let first = Everything::start();
    let (server, port) = (client("http", json!({ "target": first.url() }), None), first.port);
    works_as_a_tool_source(&server).await;
    drop(first);
    let _second = Everything::on(port);
    server.tools().await.unwrap();
    assert_eq!(answer(&server, "get-sum", json!({ "a": 2, "b": 3 })).await.text, "The sum of 2 and 3 is 5.");
}
