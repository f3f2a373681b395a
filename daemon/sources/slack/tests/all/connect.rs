use matins_domain::{Integration, Remedy};
use matins_slack::SlackInboxIntegration;
use matins_testkit::dialog::ScriptedDialog;
use matins_testkit::slack::StandInSlack;
use serde_json::{Value, json};

use crate::{Stage, connect};

#[tokio::test]
async fn the_token_is_found_however_it_was_pasted_and_stays_out_of_the_settings() {
    let (slack, token) = (StandInSlack::start(), StandInSlack::USER_TOKEN);
    for pasted in [format!("\u{feff}{token} \r\n"), format!("BOT=xoxb-1-a\nSLACK_USER_TOKEN=\"{token}\"")] {
        let connection = connect(&slack, &mut ScriptedDialog::with_secret(&pasted)).await.unwrap();
        assert_eq!(connection.setting("target"), Some("@sam in Example"));
        assert!(!json!(connection.settings).to_string().contains("xox"));
        assert_eq!(connection.secret.unwrap().expose(), token);
    }
    assert!(slack.take_requests().iter().all(|request| request.uri.path() == "/api/auth.test"));
}

#[tokio::test]
async fn another_kind_of_token_is_named_with_the_fix() {
    let slack = StandInSlack::start();
    for (pasted, named) in [
        (StandInSlack::BOT_TOKEN, "a bot token"),
        (StandInSlack::APP_TOKEN, "an app-level token"),
        ("xoxe.xoxp-1-a", "a token that expires"),
        ("hunter2", "not a user token"),
        ("xoxp-wrong", "invalid_auth"),
    ] {
        let failure = connect(&slack, &mut ScriptedDialog::with_secret(pasted)).await.unwrap_err();
        assert!(failure.cause.contains(named) && !failure.cause.contains(pasted), "{failure:?}");
        assert!(failure.fix.unwrap().contains("User OAuth Token"));
    }
}

#[tokio::test]
async fn a_missing_scope_is_refused_or_remarked_on() {
    let slack = StandInSlack::start();
    let scopes =
        [("search:read", true), ("groups:history", true), ("chat:write", false), ("users:read.email", false)];
    for (scope, is_needed) in scopes {
        slack.state().missing_scope = Some(scope);
        let mut dialog = ScriptedDialog::with_secret(StandInSlack::USER_TOKEN);
        let failure = connect(&slack, &mut dialog).await.err();
        assert_eq!(failure.is_some(), is_needed, "{scope}");
        assert!(failure.map_or(dialog.told.concat(), |failure| failure.cause).contains(scope));
    }
}

#[tokio::test]
async fn a_token_that_is_revoked_or_loses_a_scope_fails_the_sync() {
    let mut stage = Stage::new().await;
    stage.slack.said(5, "UDANA", "DDANA", "hello");
    stage.slack.state().missing_scope = Some("im:history");
    let failure = stage.sync().await.unwrap_err();
    assert!(
        failure.cause.ends_with("lacks im:history") && failure.fix.unwrap().contains("User Token Scopes")
    );

    stage.slack.state().member.is_revoked = true;
    let checked = SlackInboxIntegration.check(&stage.connection).await.unwrap_err();
    for failure in [stage.sync().await.unwrap_err(), checked] {
        assert!(failure.remedy == Remedy::SignIn && failure.cause.contains("token_revoked"));
        assert!(failure.fix.unwrap().contains("matins connect slack-inbox"));
    }
}

#[tokio::test]
async fn the_docs_have_the_link_and_the_manifest_that_connect_shows() {
    let mut dialog = ScriptedDialog::default();
    connect(&StandInSlack::start(), &mut dialog).await.unwrap_err();
    let docs = include_str!("../../../../../docs/slack-inbox.md");
    assert!(docs.contains(dialog.told[0].rsplit(' ').next().unwrap()), "{}", dialog.told[0]);
    let between = |text: &str, start, end| -> Value {
        serde_json::from_str(text.split_once(start).unwrap().1.split_once(end).unwrap().0).unwrap()
    };
    assert_eq!(between(docs, "```json", "```"), between(dialog.told.last().unwrap(), "`", "`"));
}
