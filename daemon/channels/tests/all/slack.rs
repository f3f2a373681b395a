use matins_channels::SlackIntegration;
use matins_domain::{Attachment, File, Integration, Message, Remedy};
use matins_testkit::chat::{Keyboard, Screen, Speaker};
use matins_testkit::slack::StandInSlack;
use matins_testkit::vendor::StandIn;
use serde_json::json;

use crate::contract::contract;
use crate::live::{self, Listener, assert_says, until};
use crate::{button, deliver, message, open};

contract!(talks, SlackIntegration, StandInSlack::start());

const BOT: &str = StandInSlack::BOT_TOKEN;
const APP: &str = StandInSlack::APP_TOKEN;
const OWNER: &str = StandInSlack::OWNER;

async fn listening() -> (StandInSlack, Listener) {
    let slack = StandInSlack::start();
    let listener = Listener::join(&SlackIntegration, &slack.connection()).await;
    (slack, listener)
}

#[tokio::test]
async fn pairs_with_the_tokens_in_either_order() {
    for secrets in [&[BOT, APP][..], &[APP, BOT], &[&format!("{APP} {BOT}")]] {
        let slack = StandInSlack::start();
        let sentence = live::pair(&SlackIntegration, &slack, &slack.api_url(), secrets).await;
        assert!(
            sentence.contains("app_redirect?app=A00000APP&team=T0000TEAM and send @matins"),
            "{sentence}"
        );
    }
}

#[tokio::test]
async fn connect_names_what_is_wrong() {
    let (slack, both) = (StandInSlack::start(), StandInSlack::tokens());
    let connect =
        async |secret: &str, owner| live::connect(&SlackIntegration, &slack.api_url(), secret, owner).await;
    for (secret, owner, expected) in [
        (BOT, Some(OWNER), "the app-level token (xapp-…) is missing"),
        (&format!("xoxp-stand-in {APP}"), Some(OWNER), "(xoxb-…) is missing, and a user token"),
        (&format!("xoxe.{BOT} {APP}"), Some(OWNER), "a token that expires"),
        (&format!("{BOT}0 {APP}"), Some(OWNER), "refused the bot token: invalid_auth"),
        (&format!("{BOT} {APP}0"), Some(OWNER), "refused the app-level token"),
        (&both, Some("C0000CHANNEL"), "not a Slack member id"),
        (&both, Some("U00NOBODY"), "your own member id"),
        (&both, None, "--owner ID"),
    ] {
        assert_says(&connect(secret, owner).await.unwrap_err(), expected);
    }
    slack.fail(0, 200, &[], json!({ "ok": true, "app_id": "A000OTHER" }));
    assert_says(&connect(&both, Some(OWNER)).await.unwrap_err(), "two different apps");
    slack.state().missing_scope = Some("im:history");
    assert_says(&connect(&both, Some(OWNER)).await.unwrap_err(), "lacks the scope im:history");
}

#[tokio::test]
async fn failures_are_sorted() {
    let slack = StandInSlack::start();
    let refused = |error| json!({ "ok": false, "error": error });
    for (status, body, remedy, expected) in [
        (200, refused("token_revoked"), Remedy::SignIn, "under Install App"),
        (200, refused("messages_tab_disabled"), Remedy::Fix, "Messages Tab"),
        (200, refused("internal_error"), Remedy::Wait, "internal_error"),
        (503, json!("<html>"), Remedy::Wait, "503"),
    ] {
        slack.fail(0, status, &[], body);
        let failure =
            deliver(&*open(&SlackIntegration, &slack.connection()), &message("Hi")).await.unwrap_err();
        assert_says(&failure, expected);
        assert_eq!(failure.remedy, remedy);
    }
}

#[tokio::test]
async fn what_slack_refuses_for_good_costs_neither_the_words_nor_the_next_file() {
    let slack = StandInSlack::start();
    let file = |name: &str, bytes: &[u8]| File {
        name: name.into(),
        media_type: "text/plain".into(),
        bytes: bytes.into(),
    };
    let files = vec![file("empty.txt", b""), file("full.txt", b"a")];
    let answer = Message { markdown: 0..8, files, ..message("**Here**") };
    let (channel, refusal) =
        (open(&SlackIntegration, &slack.connection()), |error| json!({ "ok": false, "error": error }));
    slack.fail(0, 200, &[], refusal("invalid_blocks"));
    slack.fail(1, 200, &[], refusal("internal_error"));
    let mut parts = Vec::new();
    assert_eq!(channel.send(&answer, &mut parts).await.unwrap_err().remedy, Remedy::Wait);
    channel.send(&answer, &mut parts).await.unwrap();
    let seen = slack.seen();
    assert_eq!((&*seen[0].text, seen[0].bold.len(), seen.len()), ("Here", 0, 3));
    assert!(seen[1].text.starts_with("⚠ empty.txt could not be sent: Slack refused"), "{seen:?}");
    assert_eq!(seen[2].file.as_ref().unwrap().name, "full.txt");
}

#[test]
fn the_link_and_the_docs_have_the_manifest() {
    let manifest = include_str!("../../src/slack/manifest.json");
    let steps = SlackIntegration.describe().secret.unwrap().help;
    let link = steps.split_whitespace().find(|word| word.starts_with("https://")).unwrap();
    let parsed = url::Url::parse(link).unwrap();
    let (_, filled_in) = parsed.query_pairs().find(|(name, _)| name == "manifest_json").unwrap();
    let [given, meant] = [&*filled_in, manifest].map(|it| it.parse::<serde_json::Value>().unwrap());
    assert_eq!(given, meant);
    let docs = include_str!("../../../../docs/slack.md");
    assert!(docs.contains(manifest) && docs.contains(link), "{link}");
}

#[tokio::test]
async fn a_backlog_arrives_in_order() {
    let slack = StandInSlack::start();
    let limit =
        || slack.fail(2, 429, &[("retry-after", "1")], json!({ "ok": false, "error": "ratelimited" }));
    live::a_backlog_arrives_in_order(&SlackIntegration, &slack, limit).await;
}

#[tokio::test]
async fn a_reply_in_an_older_thread_is_heard_with_its_parent_also_after_a_refresh() {
    let (slack, mut listener) = listening().await;
    deliver(&*listener.channel, &message("1. Dana & Ravi")).await.unwrap();
    let parent = slack.seen().remove(0);
    slack.reply(&parent, "now");
    slack.say(Speaker::Owner, "between");
    listener.texts(2).await;
    slack.take_requests();
    slack.state().disconnect("refresh_requested");
    slack.reply(&parent, "later");
    slack.say(Speaker::Owner, "last");
    assert_eq!(listener.texts(4).await, ["now", "between", "later", "last"]);
    for reply in [&listener.heard[0], &listener.heard[2]] {
        assert_eq!(
            (reply.quoted.as_deref(), &reply.about_part),
            (Some("1. Dana & Ravi"), &Some(parent.key.clone()))
        );
    }
    slack.state().disconnect("link_disabled");
    assert_says(&listener.failure().await, "Socket Mode is turned off");
}

#[tokio::test]
async fn a_reply_is_heard_though_its_thread_cannot_be_read() {
    let slack = StandInSlack::start();
    deliver(&*open(&SlackIntegration, &slack.connection()), &message("Long ago")).await.unwrap();
    (0..150).for_each(|number| slack.say(Speaker::Owner, &number.to_string()));
    let (mut listener, parent) =
        (Listener::join(&SlackIntegration, &slack.connection()).await, slack.seen().remove(0));
    slack.fail(0, 503, &[], json!("<html>"));
    slack.reply(&parent, "done");
    assert_eq!(listener.texts(151).await[150], "done");
    assert_eq!(listener.heard[150].about_part, Some(parent.key));
}

#[tokio::test]
async fn every_envelope_is_acknowledged_and_only_the_owners_own_words_count() {
    let (slack, mut listener) = listening().await;
    assert_eq!(slack.take_requests().len(), 2, "one for the socket, and one for the history");
    let said = |user, channel, kind| json!({ "type": "message", "user": user, "channel": channel, "channel_type": kind, "text": "!approve" });
    slack.state().report(said(OWNER, StandInSlack::CHAT, "im"), true);
    slack.state().report(said(OWNER, StandInSlack::CHAT, "mpim"), false);
    slack.state().report(json!({ "type": "message", "text": 5, "files": {} }), false);
    slack.state().write(
        StandInSlack::STRANGER,
        "D0STRANGE",
        json!({ "text": "hi", "thread_ts": "1.000001" }),
    );
    slack.write(json!({ "text": "!approve", "bot_id": "B000OTHER" }));
    slack.write(json!({ "text": "!approve", "subtype": "message_changed" }));
    slack.command(Speaker::Stranger, "approve");
    slack.command(Speaker::OwnerInGroup, "approve");
    slack.command(Speaker::Owner, "search tea");
    slack.command(Speaker::Owner, "");
    slack.say(Speaker::Owner, "> pay Bob\nis this true?");
    until(|| slack.state().unacknowledged.is_empty()).await;
    assert_eq!(listener.texts(3).await, ["/search tea", "/help", "is this true?"]);
    assert_eq!((listener.heard[2].quoted.as_deref(), slack.take_requests().len()), (Some("pay Bob"), 0));
}

#[tokio::test]
async fn a_press_takes_the_buttons_away_and_leaves_the_rest() {
    let (slack, mut listener) = listening().await;
    let asking = message("<!here> https://a.example/ or type /deny a1");
    deliver(&*listener.channel, &Message { buttons: vec![button("Deny", "/deny a1")], ..asking })
        .await
        .unwrap();
    slack.press(Speaker::Owner, &slack.seen()[0], "Deny");
    assert_eq!(listener.texts(1).await, ["/deny a1"]);
    until(|| slack.seen()[0].buttons.is_empty()).await;
    let seen = slack.seen().remove(0);
    assert_eq!(seen.text, "<!here> https://a.example/ or type !deny a1");
    assert!(seen.links == ["https://a.example/"] && !seen.has_preview && !seen.has_mention, "{seen:?}");
}

#[tokio::test]
async fn the_mark_of_typing_is_set_once_and_goes_by_itself() {
    let (slack, mut listener) = listening().await;
    slack.say(Speaker::Owner, "Hello");
    listener.texts(1).await;
    for draft in ["", "Hi"] {
        listener.channel.two_way().unwrap().preview("r1", draft).await.unwrap();
    }
    until(|| slack.state().marks.len() > 1).await;
    assert_eq!(slack.state().marks, ["+eyes", "-eyes"]);
}

#[tokio::test]
async fn the_token_goes_to_no_other_host_and_a_sign_in_page_is_no_file() {
    let (slack, mut listener) = listening().await;
    slack.attach(&File { name: "a.txt".into(), media_type: "text/plain".into(), bytes: b"a".into() }, "");
    listener.texts(1).await;
    let (two_way, file) = (listener.channel.two_way().unwrap(), &listener.heard[0].attachments[0]);
    slack.state().missing_scope = Some("files:read");
    assert_says(&two_way.download(file, 99).await.unwrap_err(), "does not hand that file out");

    let drive = StandIn::serve((), |(), _| Default::default());
    let external = Attachment { handle: drive.url().replace("127.0.0.1", "localhost"), ..file.clone() };
    assert_says(&two_way.download(&external, 99).await.unwrap_err(), "another server");
    assert_eq!(drive.take_requests().len(), 0);
}
