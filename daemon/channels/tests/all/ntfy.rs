use matins_channels::NtfyIntegration;
use matins_domain::{Connection, File, Integration, Message, Remedy, Result, Secret, Setup};
use matins_testkit::chat::Screen;
use matins_testkit::dialog::ScriptedDialog;
use matins_testkit::loopback::{Loopback, json_response};
use matins_testkit::ntfy::Ntfy;
use serde_json::json;

use crate::contract::contract;
use crate::{button, deliver, message, open};

contract!(delivers, NtfyIntegration, Ntfy::start(&[]));

/// With what the owner was told.
async fn connect(url: &str, secret: Option<&str>) -> Result<(Connection, String)> {
    let mut dialog = ScriptedDialog { secret: secret.map(Secret::new), ..ScriptedDialog::default() };
    let connection =
        NtfyIntegration.connect(&Setup { target: url.into(), ..Setup::default() }, &mut dialog).await?;
    Ok((connection, dialog.told.join("\n")))
}

#[tokio::test]
async fn connecting_sends_nothing_and_says_who_can_read() {
    let ntfy = Ntfy::start(&[]);
    let (connection, told) = connect(&format!(" {}/\r\n", ntfy.url()), None).await.unwrap();
    assert!(told.contains("Anyone who knows") && connection.settings["public"] == true, "{told}");
    assert!(!json!(connection.settings).to_string().contains(Ntfy::TOPIC));
    assert!(open(&NtfyIntegration, &connection).two_way().is_none());
    NtfyIntegration.check(&connection).await.unwrap();
    assert!(ntfy.seen().is_empty());
}

#[tokio::test]
async fn a_protected_topic_takes_a_token_or_a_password() {
    let ntfy = Ntfy::start(&[]);
    let token = ntfy.protect();
    for (secret, cause) in
        [(None, "does not let Matins write"), (Some("sam:wrong"), "refused the token or password")]
    {
        let failure = connect(&ntfy.url(), secret).await.unwrap_err();
        assert!(failure.remedy == Remedy::SignIn && failure.cause.contains(cause), "{failure:?}");
        assert!(!format!("{failure:?}").contains(Ntfy::TOPIC));
    }
    for secret in [&format!("{token} "), Ntfy::LOGIN] {
        let (connection, told) = connect(&ntfy.url(), Some(secret)).await.unwrap();
        assert!(!told.contains("Anyone") && connection.settings["public"] == false, "{told}");
        deliver(&*open(&NtfyIntegration, &connection), &message("Hello")).await.unwrap();
    }
    assert_eq!(ntfy.seen().len(), 2);

    ntfy.grant("sam", "read-only");
    assert!(connect(&ntfy.url(), Some(&token)).await.unwrap_err().cause.contains("does not let"));
    ntfy.grant("sam", "write-only");
    let (connection, _) = connect(&ntfy.url(), Some(&token)).await.unwrap();
    ntfy.grant("everyone", "read-only");
    assert!(NtfyIntegration.check(&connection).await.unwrap_err().cause.contains("can now be read"));
}

#[tokio::test]
async fn what_is_no_topic_is_refused() {
    let ntfy = Ntfy::start(&[]);
    let other = Loopback::start(|request| {
        assert_eq!(request.method, "GET");
        Some(json_response(200, json!({})))
    });
    for (url, cause) in [
        (ntfy.url().replace(Ntfy::TOPIC, ""), "not that of an ntfy topic"),
        (format!("{}/json", ntfy.url()), "not that of an ntfy topic"),
        (format!("{}?auth=abc", ntfy.url()), "query"),
        (ntfy.url().replace(Ntfy::TOPIC, "docs"), "topic name is not allowed"),
        (format!("{}/topic", other.url()), "not as ntfy does"),
    ] {
        let failure = connect(&url, None).await.unwrap_err();
        assert!(failure.cause.contains(cause), "{url}: {failure}");
    }
}

#[tokio::test]
async fn the_kind_sets_title_and_priority_and_only_the_first_part_rings() {
    let ntfy = Ntfy::start(&[]);
    let channel = open(&NtfyIntegration, &ntfy.connection());
    let reminder = Message { kind: "reminder".into(), ..message(&"会議 {{.x}} \\n ".repeat(300)) };
    deliver(&*channel, &reminder).await.unwrap();
    deliver(&*channel, &reminder).await.unwrap();
    let sent = ntfy.messages();
    let headings: Vec<_> = sent.iter().map(|it| json!([it["title"], it["priority"]])).collect();
    assert_eq!(headings[..2], [json!(["Reminder", 4]), json!(["Reminder (2)", 2])]);
    assert_eq!(format!("{} {} ", ntfy.seen()[0].text, ntfy.seen()[1].text), reminder.text);
    assert!(
        sent[0]["sequence_id"] == sent[2]["sequence_id"] && sent[0]["sequence_id"] != sent[1]["sequence_id"]
    );
}

#[tokio::test]
async fn buttons_become_commands_for_a_terminal() {
    let ntfy = Ntfy::start(&[]);
    let buttons =
        vec![button("Approve", "/approve a1"), button("Done", "/done b2"), button("Hi", "/interview")];
    let asking = Message { buttons, ..message("Send it?\n/approve a1") };
    deliver(&*open(&NtfyIntegration, &ntfy.connection()), &asking).await.unwrap();
    let seen = ntfy.seen().remove(0);
    assert_eq!((&*seen.text, seen.buttons.len()), ("Send it?\nmatins approve a1\n\nDone: matins done b2", 0));
}

#[tokio::test]
async fn the_servers_own_limits_are_named() {
    let ntfy = Ntfy::start(&["--visitor-message-daily-limit=3", "--attachment-cache-dir="]);
    let channel = open(&NtfyIntegration, &ntfy.connection());
    let files = vec![File { name: "a.txt".into(), media_type: "text/plain".into(), bytes: b"a".into() }];
    deliver(&*channel, &Message { files, ..message("One") }).await.unwrap();
    assert!(ntfy.seen()[1].text.contains("a.txt could not be sent: 127.0.0.1 takes no files"));
    let failure = deliver(&*channel, &message("Two")).await.unwrap_err();
    assert!(failure.remedy == Remedy::Wait && failure.cause.contains("daily message quota"), "{failure}");
}
