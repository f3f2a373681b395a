use std::sync::{Arc, Mutex};
use std::time::Duration;

use matins_channels::TelegramIntegration;
use matins_domain::{Channel, Connection, Incoming, Message, Received, Remedy, Result, Secret};
use matins_testkit::loopback::{Loopback, json_response};
use matins_testkit::process::wait_for;
use matins_testkit::telegram::{Fault, StandInTelegram};
use serde_json::{Value, json};

use crate::telegram::connected;
use crate::{button, deliver, message, open};

const OWNER: i64 = StandInTelegram::OWNER;
const STRANGER: i64 = StandInTelegram::STRANGER;
const GROUP: i64 = StandInTelegram::GROUP;

async fn start() -> (Arc<StandInTelegram>, Box<dyn Channel>) {
    let telegram = StandInTelegram::start();
    let channel = open(&TelegramIntegration, &connected(&telegram).await);
    (Arc::new(telegram), channel)
}

fn channel_at(server: &Loopback, token: &str) -> Box<dyn Channel> {
    let settings = json!({ "owner": OWNER, "api_url": server.url() });
    let connection = Connection::new("telegram", "telegram", &settings, Some(Secret::new(token))).unwrap();
    open(&TelegramIntegration, &connection)
}

/// A server that answers every poll at once with these updates, and the offsets that it was given.
fn always(updates: Value) -> (Loopback, Arc<Mutex<Vec<Value>>>) {
    let offsets = Arc::new(Mutex::new(Vec::new()));
    let noted = offsets.clone();
    let server = Loopback::start(move |request| {
        noted.lock().unwrap().push(request.json()["offset"].clone());
        Some(json_response(200, json!({ "ok": true, "result": updates })))
    });
    (server, offsets)
}

async fn receive(channel: &dyn Channel, after: &Received) -> Result<Received> {
    channel.two_way().unwrap().receive(after.cursor.as_deref()).await
}

async fn first(channel: &dyn Channel) -> Received {
    receive(channel, &Received::default()).await.unwrap()
}

fn texts(received: &Received) -> Vec<&str> {
    received.incoming.iter().map(|incoming| incoming.text.as_str()).collect()
}

async fn heard(fields: Value) -> Incoming {
    let (telegram, channel) = start().await;
    telegram.write(OWNER, OWNER, fields);
    first(&*channel).await.incoming.remove(0)
}

#[tokio::test]
async fn a_message_comes_again_until_its_cursor_is_passed() {
    let (telegram, channel) = start().await;
    telegram.say("one");
    let one = first(&*channel).await;
    assert_eq!((texts(&one), telegram.unacknowledged()), (vec!["one"], 1));
    assert_eq!(first(&*channel).await.incoming, one.incoming);
    assert!(one.incoming[0].sent_at.is_some());

    let writer = telegram.clone();
    std::thread::spawn(move || {
        wait_for("the poll that acknowledges", || (writer.unacknowledged() == 0).then_some(()));
        writer.say("two");
    });
    assert_eq!(texts(&receive(&*channel, &one).await.unwrap()), ["two"]);
    let poll = json!({ "offset": 2, "timeout": 50, "allowed_updates": ["message", "callback_query", "message_reaction"] });
    assert_eq!(telegram.calls_of("getUpdates")[2..], [poll]);
}

#[tokio::test]
async fn nobody_else_is_heard_or_answered() {
    let (telegram, channel) = start().await;
    deliver(&*channel, &Message { buttons: vec![button("Yes", "/approve a1")], ..message("Send?") })
        .await
        .unwrap();
    let calls_before = telegram.calls().len();
    let private = json!({ "id": OWNER, "type": "private" });
    for (from, chat) in
        [(STRANGER, STRANGER), (STRANGER, GROUP), (OWNER, GROUP), (STRANGER, OWNER), (OWNER, STRANGER)]
    {
        telegram.write(from, chat, json!({ "text": "/today" }));
        telegram.press_as(from, chat, "Yes");
    }
    telegram.write(OWNER, OWNER, json!({ "text": "/today", "from": { "id": OWNER, "is_bot": true } }));
    telegram.write(OWNER, OWNER, json!({ "text": "/today", "chat": { "id": OWNER, "type": "channel" } }));
    telegram.write(OWNER, OWNER, json!({ "pinned_message": { "text": "/today" } }));
    telegram.queue("callback_query", json!({ "id": "1", "from": { "id": OWNER }, "data": "/today" }));
    for kind in ["edited_message", "channel_post", "business_message", "not_invented_yet"] {
        telegram.queue(kind, json!({ "from": { "id": OWNER }, "chat": private, "text": "/today" }));
    }
    let unheard = first(&*channel).await;
    assert_eq!(unheard.incoming, []);

    telegram.say("hello");
    assert_eq!(texts(&receive(&*channel, &unheard).await.unwrap()), ["hello"]);
    assert_eq!(telegram.unacknowledged(), 1);
    assert!(telegram.calls()[calls_before..].iter().all(|call| call.method == "getUpdates"));
}

#[tokio::test]
async fn only_the_owners_own_words_have_authority() {
    let entity = |kind, offset: i64, length| json!({ "type": kind, "offset": offset, "length": length });
    let cases = [
        (json!({ "text": "/approve a1", "forward_origin": { "type": "hidden_user" } }), "", "/approve a1"),
        (json!({ "text": "/approve a1", "forward_date": 1 }), "", "/approve a1"),
        (json!({ "text": "/approve a1", "via_bot": { "id": 1 } }), "", "/approve a1"),
        (
            json!({ "text": "😀😀 pay Bob true?", "entities": [entity("blockquote", 5, 7)] }),
            "😀😀\ntrue?",
            "pay Bob",
        ),
        (json!({ "caption": "pay Bob\nwhy", "caption_entities": [entity("pre", 0, 7)] }), "why", "pay Bob"),
        (
            json!({ "text": "a b c d", "entities": [entity("expandable_blockquote", 2, 99), entity("pre", 4, 1)] }),
            "a",
            "b c d",
        ),
        (json!({ "text": "a b", "entities": [entity("blockquote", -1, 1)] }), "", "a b"),
        (
            json!({ "text": "no", "reply_to_message": { "caption": "pay Bob now" }, "quote": { "text": "Bob" } }),
            "no",
            "pay Bob now\n\nBob",
        ),
        (
            json!({ "text": "no", "external_reply": { "origin": {} }, "quote": { "text": "pay Bob" } }),
            "no",
            "pay Bob",
        ),
    ];
    for (fields, text, quoted) in cases {
        let incoming = heard(fields.clone()).await;
        assert_eq!((incoming.text.as_str(), incoming.quoted.as_deref()), (text, Some(quoted)), "{fields}");
    }
}

#[tokio::test]
async fn commands_and_captions_come_as_they_were_meant() {
    for (fields, text, has_media) in [
        (json!({ "text": "/today@stand_in_bot" }), "/today", false),
        (json!({ "text": "/search@stand_in_bot ann@a.example" }), "/search ann@a.example", false),
        (json!({ "text": "/home/ann@a.example is full" }), "/home/ann@a.example is full", false),
        (json!({ "text": "/\u{2060}approve a1" }), "/approve a1", false),
        (json!({ "text": "/start pair0123456789ab" }), "/help", false),
        (
            json!({ "text": "be brief", "entities": [{ "type": "bold", "offset": 0, "length": 2 }] }),
            "be brief",
            false,
        ),
        (json!({ "caption": "file this", "photo": [{ "file_id": "1" }] }), "file this", true),
        (json!({ "voice": { "file_id": "1" } }), "", true),
    ] {
        let incoming = heard(fields).await;
        assert_eq!(
            (incoming.text.as_str(), incoming.quoted, incoming.has_media || !incoming.attachments.is_empty()),
            (text, None, has_media)
        );
    }
}

#[tokio::test]
async fn a_button_sits_on_the_last_part_and_is_pressed_once() {
    let (telegram, channel) = start().await;
    let buttons = vec![button("Yes", "/approve a1"), button("Unfit", &"x".repeat(65))];
    deliver(&*channel, &Message { buttons, ..message(&"word ".repeat(1000)) }).await.unwrap();
    let keyboards: Vec<_> = telegram.shown().into_iter().map(|part| part.buttons).collect();
    assert_eq!(keyboards, [vec![], vec![("Yes".to_owned(), "/approve a1".to_owned())]]);

    telegram.press("Yes");
    assert_eq!(texts(&first(&*channel).await), ["/approve a1"]);
    let watcher = telegram.clone();
    let removal = move || wait_for("the removal", || watcher.shown()[1].buttons.is_empty().then_some(()));
    tokio::task::spawn_blocking(removal).await.unwrap();
    assert_eq!((telegram.calls_of("answerCallbackQuery").len(), telegram.unacknowledged()), (1, 1));
}

#[tokio::test]
async fn ids_that_restart_lose_nothing() {
    let (telegram, channel) = start().await;
    let (mut last, mut keys) = (Received::default(), Vec::new());
    for id in [5000, 70, 5000] {
        telegram.restart_update_ids(id);
        telegram.say("hello");
        last = receive(&*channel, &last).await.unwrap();
        let key = last.incoming.last().unwrap().key.clone();
        assert!(!keys.contains(&key), "{key}");
        keys.push(key);
    }
    assert_eq!(telegram.calls_of("getUpdates")[2]["offset"], 71);
}

#[tokio::test]
async fn odd_updates_and_another_bots_cursor_hold_nothing_up() {
    let bare = json!({ "from": { "id": OWNER }, "chat": { "id": OWNER }, "text": "hello", "entities": 3 });
    let (server, offsets) = always(json!([
        null, { "update_id": 6, "message": "?" }, { "update_id": 7, "message": bare }, { "update_id": "8" },
    ]));
    let old = first(&*channel_at(&server, "1:old")).await;
    let renewed = receive(&*channel_at(&server, "1:new"), &old).await.unwrap();
    let other = receive(&*channel_at(&server, "2:other"), &old).await.unwrap();
    assert_eq!((texts(&old), texts(&other)), (vec!["hello"], vec!["hello"]));
    assert!(renewed.incoming == old.incoming && other.incoming[0].key != old.incoming[0].key);
    assert_eq!(*offsets.lock().unwrap(), [0, 8, 0]);
}

#[tokio::test]
async fn an_empty_poll_keeps_the_cursor() {
    let (server, _) = always(json!([]));
    let earlier = Received { cursor: Some("as it was".into()), ..Received::default() };
    assert_eq!(receive(&*channel_at(&server, "1:a"), &earlier).await.unwrap(), earlier);
}

#[tokio::test]
async fn failed_polls_say_what_to_do() {
    let (telegram, channel) = start().await;
    for (fault, remedy, fix, retry_after) in [
        (Fault::Webhook, Remedy::Fix, "deleteWebhook", None),
        (Fault::OtherPoller, Remedy::Fix, "Stop it", None),
        (Fault::Flood(9), Remedy::Wait, "", Some(Duration::from_secs(9))),
        (Fault::Down, Remedy::Wait, "", None),
    ] {
        telegram.fail_polls(fault);
        let failure = receive(&*channel, &Received::default()).await.unwrap_err();
        assert_eq!((failure.remedy, failure.retry_after), (remedy, retry_after));
        assert!(failure.fix.unwrap_or_default().contains(fix));
    }
}

#[tokio::test(start_paused = true)]
async fn a_silent_server_is_given_up_on() {
    let server = Loopback::start(|_| None);
    let failure = receive(&*channel_at(&server, "1:a"), &Received::default()).await.unwrap_err();
    assert!(failure.remedy == Remedy::Wait && failure.cause.contains("in time"), "{failure}");
}

#[tokio::test]
async fn a_preview_is_a_draft_with_nothing_to_tap() {
    let (telegram, channel) = start().await;
    let long = format!("{}the end", "😀 ".repeat(3000));
    for (id, text) in [("r1", " "), ("r1", "See https://a.example/x or /undo."), ("r1", &long), ("r2", "Hi")]
    {
        channel.two_way().unwrap().preview(id, text).await.unwrap();
    }
    assert_eq!(telegram.calls_of("sendChatAction"), [json!({ "chat_id": OWNER, "action": "typing" })]);
    let drafts = telegram.drafts();
    assert_eq!(drafts[0].replace('\u{2060}', "·"), "See https:·/·/·a.·example/·x or /·undo.");
    assert!(drafts[1].ends_with("the end") && telegram.sent().is_empty());
    let ids: Vec<_> =
        telegram.calls_of("sendMessageDraft").iter().map(|draft| draft["draft_id"].clone()).collect();
    assert!(ids[0] == ids[1] && ids[1] != ids[2]);
}

#[tokio::test]
async fn a_server_without_drafts_shows_typing() {
    let methods = Arc::new(Mutex::new(Vec::new()));
    let noted = methods.clone();
    let server = Loopback::start(move |request| {
        noted.lock().unwrap().push(request.uri.to_string());
        Some(json_response(404, json!({ "ok": false, "description": "Not Found: method not found" })))
    });
    channel_at(&server, "1:a").two_way().unwrap().preview("r1", "Hi").await.unwrap();
    assert_eq!(*methods.lock().unwrap(), ["/bot1:a/sendMessageDraft", "/bot1:a/sendChatAction"]);
}
