//! What the owner types, and where it is kept.

use matins_domain::{Integration, Remedy, Secret};
use matins_mcp::client::McpIntegration;
use matins_testkit::process::free_port;
use matins_testkit::tool_servers::StandInTools;
use serde_json::json;

use super::{answer, client, connect};

#[tokio::test]
async fn a_token_or_a_key_goes_to_the_vault_and_into_its_header() {
    let tools = StandInTools::start(&["find"]);
    tools.state().key = Some(("authorization", "Bearer sesame"));
    let refusal = connect(&tools.url(), &[], None).await.unwrap_err();
    assert_eq!(
        (refusal.remedy, refusal.cause.as_str()),
        (Remedy::SignIn, "the server answered 401 Unauthorized")
    );
    let connection = connect(&tools.url(), &[], Some("\u{feff}sesame\r\n")).await.unwrap();
    assert_eq!(json!(connection.settings), json!({ "target": tools.url(), "headers": "Authorization" }));

    tools.state().key = Some(("x-api-key", "a b"));
    let options = [("headers", "X-Team=ops X-Api-Key X-Api-Id")];
    let connection = connect(&tools.url(), &options, Some("X-Api-Id=7\r\nX-Api-Key='a b'")).await.unwrap();
    assert_eq!(connection.setting("headers"), Some(options[0].1));
    let last = tools.state().received.iter().rfind(|it| it.method == "POST").cloned().unwrap();
    assert_eq!((last.header("x-team"), last.header("x-api-id")), (Some("ops"), Some("7")));
    let partial = connect(&tools.url(), &options, Some("X-Api-Id=7")).await.unwrap_err();
    assert_eq!(partial.cause, "the secret has no value for X-Api-Key");
}

#[tokio::test]
async fn an_address_with_a_key_in_it_is_a_secret() {
    let tools = StandInTools::start(&["find"]);
    let address = format!("{}?api_key=correct-horse", tools.url());
    let connection = connect(&address, &[], None).await.unwrap();
    assert_eq!(connection.setting("target"), Some(tools.url().replace("/mcp", "/…").as_str()));
    assert_eq!(connection.secret, Some(Secret::new(&address)));
    assert_eq!(McpIntegration.retype(&connection).target, "");
    drop(tools);
    let failure = McpIntegration.check(&connection).await.unwrap_err();
    assert!(
        failure.cause.starts_with("cannot reach 127.0.0.1") && !failure.cause.contains("horse"),
        "{failure}"
    );
}

#[tokio::test]
async fn what_cannot_work_or_would_show_a_secret_is_refused_with_the_cause() {
    let (empty, closed) = (StandInTools::start(&[""; 0]), format!("http://127.0.0.1:{}/mcp", free_port()));
    let gone = StandInTools::start(&["find"]);
    gone.state().outage = Some(404);
    let none = ("idle", "5");
    for (target, option, secret, cause) in [
        ("", none, None, "the command is empty"),
        ("false 'unclosed", none, None, "a quote that is not closed"),
        ("no-such-program-here", none, None, "there is no program \"no-such-program-here\""),
        ("false", none, None, "stopped without answering"),
        ("A=b false", none, None, "starts with a variable"),
        ("/nowhere/matins mcp", none, None, "Matins itself"),
        ("false --api-key correct-horse", none, None, "a secret on its command line"),
        ("false postgres://sam:horse@127.0.0.1/db", none, None, "a secret on its command line"),
        ("false -e GITHUB_TOKEN=correct-horse", none, None, "a secret on its command line"),
        ("false", ("env", "API_KEY=correct-horse"), None, "API_KEY looks like a secret"),
        ("false", ("env", "API_KEY"), None, "the value of API_KEY is needed"),
        ("false", none, Some("horse"), "no variable is named for the secret"),
        ("false", ("headers", "A=b"), None, "a command takes no headers"),
        ("false", ("folder", "/no/such/folder"), None, "does not exist"),
        ("false", ("timeout", "0"), None, "from 1 to 600 seconds"),
        ("false", ("timeout", "soon"), None, "not a number"),
        (
            &closed,
            ("headers", "Authorization: Bearer correct-horse"),
            None,
            "Authorization looks like a secret",
        ),
        (&closed, none, Some("horse\nX-Other: 1"), "a character that no header can have"),
        (&closed, none, None, "cannot reach 127.0.0.1"),
        ("ftp://127.0.0.1/mcp", none, None, "not an http:// or https:// URL"),
        (&gone.url(), none, None, "answered 404"),
        (&empty.url(), none, None, "has no tools"),
    ] {
        let failure = connect(target, &[option], secret).await.unwrap_err();
        assert!(
            failure.cause.contains(cause) && !format!("{failure:?}").contains("horse"),
            "{target}: {failure:?}"
        );
    }
}

#[tokio::test]
async fn a_server_without_the_older_handshake_is_reached_too() {
    let tools = StandInTools::start(&["find"]);
    tools.state().is_modern = true;
    let server = client("modern", json!({ "target": tools.url() }), None);
    assert_eq!(answer(&server, "find", json!({})).await.text, "find found ticket-42");
    assert_eq!(tools.asked("server/discover").len(), 1);
}
