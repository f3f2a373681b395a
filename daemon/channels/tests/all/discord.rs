use std::time::Duration;

use matins_channels::DiscordIntegration;
use matins_domain::{File, Message, Remedy};
use matins_testkit::chat::{Keyboard, Screen, Speaker};
use matins_testkit::discord::StandInDiscord;
use serde_json::json;

use crate::contract::contract;
use crate::live::{self, Listener, assert_says, until};
use crate::{button, deliver, message, open};

contract!(talks, DiscordIntegration, with_buckets());

const TOKEN: &str = StandInDiscord::TOKEN;
const OWNER: &str = StandInDiscord::OWNER;

/// A long message then meets 429 unless it minds the headers.
fn with_buckets() -> StandInDiscord {
    let discord = StandInDiscord::start();
    discord.state().window = Duration::from_millis(700);
    discord
}

async fn listening() -> (StandInDiscord, Listener) {
    let discord = StandInDiscord::start();
    let listener = Listener::join(&DiscordIntegration, &discord.connection()).await;
    (discord, listener)
}

fn identifies_and_resumes(discord: &StandInDiscord) -> (usize, usize) {
    let gateway = &discord.state().gateway;
    (gateway.identifies, gateway.resumes)
}

#[tokio::test]
async fn pairs_by_a_link_that_suits_where_the_bot_is() {
    for (field, value, expected) in [
        (
            "name",
            json!("Matins"),
            "001&integration_type=1&scope=applications.commands and add the bot, then send @Matins this code",
        ),
        (
            "integration_types_config",
            json!({ "0": {} }),
            "client_id=100000000000000001&scope=bot&permissions=0",
        ),
        (
            "approximate_guild_count",
            json!(1),
            "https://discord.com/users/100000000000000001 and send @Matins this code",
        ),
    ] {
        let discord = StandInDiscord::start();
        discord.state().application[field] = value;
        let sentence = live::pair(&DiscordIntegration, &discord, &discord.api_url(), &[TOKEN]).await;
        assert!(sentence.contains(expected), "{sentence}");
    }
}

#[tokio::test]
async fn connect_names_what_is_wrong() {
    let discord = StandInDiscord::start();
    let connect = async |secret: &str, owner| {
        live::connect(&DiscordIntegration, &discord.api_url(), secret, owner).await
    };
    connect(&format!("\u{feff}Bot {TOKEN} \r\n"), Some(OWNER)).await.unwrap();
    for (secret, owner, expected) in [
        ("0123456789abcdef", Some(OWNER), "client secret"),
        ("MTAx.stand.in", Some(OWNER), "refused the bot token"),
        (TOKEN, Some("dana#1234"), "Copy User ID"),
        (TOKEN, Some("5"), "your own user id"),
        (TOKEN, None, "--owner ID"),
    ] {
        assert_says(&connect(secret, owner).await.unwrap_err(), expected);
    }
    discord.state().application["interactions_endpoint_url"] = "https://a.example/".into();
    assert_says(&connect(TOKEN, Some(OWNER)).await.unwrap_err(), "Interactions Endpoint URL");
}

#[tokio::test]
async fn failures_are_sorted() {
    let discord = StandInDiscord::start();
    for (status, body, remedy, expected) in [
        (401, json!({ "message": "401: Unauthorized", "code": 0 }), Remedy::SignIn, "Reset Token"),
        (403, json!({ "message": "Cannot send messages", "code": 50007 }), Remedy::Fix, "Unblock"),
        (429, json!({ "message": "Limited", "retry_after": 0.25 }), Remedy::Wait, "Some(250ms)"),
        (429, json!("error code: 1015"), Remedy::Wait, "Some(1s)"),
        (502, json!("<html>"), Remedy::Wait, "502"),
    ] {
        discord.fail(0, status, &[("retry-after", "1")], body);
        let failure =
            deliver(&*open(&DiscordIntegration, &discord.connection()), &message("Hi")).await.unwrap_err();
        assert_says(&failure, expected);
        assert_eq!(failure.remedy, remedy);
    }
}

#[tokio::test]
async fn an_empty_bucket_is_remembered_from_one_message_to_the_next() {
    let discord = StandInDiscord::start();
    let send = async || deliver(&*open(&DiscordIntegration, &discord.connection()), &message("Hi")).await;
    discord.fail(
        0,
        200,
        &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset-after", "600.5")],
        json!({ "id": "1" }),
    );
    send().await.unwrap();
    assert_says(&send().await.unwrap_err(), "rate limit is reached");
    assert_eq!(discord.take_requests().len(), 1);
}

#[tokio::test]
async fn a_message_that_is_sent_again_after_a_crash_shows_once() {
    let discord = StandInDiscord::start();
    let file = File { name: "a.txt".into(), media_type: "text/plain".into(), bytes: b"a".into() };
    let message = Message { files: vec![file], ..message("Tea") };
    let send = async || deliver(&*open(&DiscordIntegration, &discord.connection()), &message).await.unwrap();
    assert_eq!((send().await, discord.seen().len()), (send().await, 2));
    assert_eq!(discord.seen().len(), 2);
}

#[tokio::test]
async fn awkward_text_is_shown_as_it_was_meant() {
    let discord = StandInDiscord::start();
    let channel = open(&DiscordIntegration, &discord.connection());
    let quoted = "5. a\n 9. b\n-# c\n>>> d :smile: \\ (https://a.example/a_b*c*). http://*x* <t:1>";
    for (id, text, is_markdown, expected) in [
        ("1", quoted, false, quoted),
        ("2", "``` `a``b` ``` and\n~~~\n````\n*x*\n~~~", true, "`a``b` and\n\n````\n*x*"),
        ("3", "**a**_b_ https://a.example/x **c**", true, "ab https://a.example/x c"),
        ("4", "[a \\* b](https://a.example/p_q)", true, "a * b (https://a.example/p_q)"),
    ] {
        let markdown = 0..if is_markdown { text.len() } else { 0 };
        deliver(&*channel, &Message { id: id.into(), markdown, ..message(text) }).await.unwrap();
        assert_eq!(discord.seen().pop().unwrap().text.replace('\u{2060}', ""), expected);
    }
    assert_eq!(discord.seen()[0].links, ["https://a.example/a_b*c"]);
}

#[tokio::test]
async fn a_backlog_arrives_in_order() {
    let discord = StandInDiscord::start();
    let limit = || discord.fail(2, 429, &[], json!({ "message": "Limited", "retry_after": 0.05 }));
    live::a_backlog_arrives_in_order(&DiscordIntegration, &discord, limit).await;
}

#[tokio::test]
async fn a_session_is_resumed_while_it_can_be_and_the_history_read_when_not() {
    let (discord, mut listener) = listening().await;
    discord.take_requests();
    discord.state().gateway.send(&json!({ "op": 7, "d": null }));
    discord.drop_connections();
    discord.say(Speaker::Owner, "one");
    listener.texts(1).await;
    assert_eq!((identifies_and_resumes(&discord), discord.take_requests().len()), ((1, 1), 0));

    discord.state().gateway.forget_session();
    discord.state().gateway.close(Some(4000));
    discord.say(Speaker::Owner, "two");
    assert_eq!(listener.texts(2).await, ["one", "two"]);
    assert_eq!(identifies_and_resumes(&discord), (2, 1));
}

#[tokio::test]
async fn heartbeats_carry_the_sequence_and_a_missing_answer_ends_the_socket() {
    let (discord, _listener) = listening().await;
    discord.state().gateway.send(&json!({ "op": 1, "d": null }));
    until(|| discord.state().gateway.heartbeats.contains(&json!(1))).await;

    discord.state().gateway.heartbeat_milliseconds = 300;
    discord.drop_connections();
    let is_later = |sequence: &&serde_json::Value| sequence.as_u64() > Some(1);
    until(|| discord.state().gateway.heartbeats.iter().filter(is_later).count() > 2).await;
    let (_, resumes) = identifies_and_resumes(&discord);
    discord.state().gateway.is_deaf = true;
    until(|| identifies_and_resumes(&discord).1 > resumes).await;
}

#[tokio::test]
async fn a_final_refusal_and_the_daily_limit_open_no_further_socket() {
    for (code, sessions_left, remedy, hours) in [
        (4004, 999, Remedy::SignIn, None),
        (4014, 999, Remedy::Fix, Some(24)),
        (4009, 20, Remedy::Wait, Some(4)),
    ] {
        let (discord, mut listener) = listening().await;
        discord.state().gateway.sessions_left = sessions_left;
        discord.state().gateway.close(Some(code));
        let failure = listener.failure().await;
        assert_eq!((failure.remedy, failure.retry_after), (remedy, hours.map(Duration::from_hours)));
        assert_eq!(identifies_and_resumes(&discord), (1, 0));
    }
}

#[tokio::test]
async fn a_press_takes_the_buttons_away_even_if_it_comes_too_late_to_answer() {
    let (discord, mut listener) = listening().await;
    for (place, is_late) in [false, true].into_iter().enumerate() {
        let buttons = (0..7).map(|number| button(&number.to_string(), "/deny a1")).collect();
        let asking = Message { id: place.to_string(), buttons, ..message("<@1> https://a.example/") };
        deliver(&*listener.channel, &asking).await.unwrap();
        discord.press(Speaker::OwnerInGroup, &discord.seen()[place], "0");
        discord.press(Speaker::Owner, &discord.seen()[place], "6");
        discord.state().interactions.retain(|_| !is_late);
        assert_eq!(listener.texts(place + 1).await, vec!["/deny a1"; place + 1]);
        until(|| discord.seen()[place].buttons.is_empty()).await;
        let edits = discord.take_requests().iter().filter(|request| request.method == "PATCH").count();
        assert_eq!(edits, usize::from(is_late));
    }
    assert!(discord.seen().iter().all(|seen| !seen.has_preview && !seen.has_mention));
}

#[tokio::test]
async fn a_forwarded_recording_is_a_file_whose_link_is_renewed_and_gets_no_token() {
    let (discord, mut listener) = listening().await;
    discord.write(json!({ "type": 6, "content": "a pin" }));
    discord.pass_on(discord.recording(b"Ogg"));
    assert_eq!(listener.texts(1).await, [""]);
    let file = &listener.heard[0].attachments[0];
    assert!(!file.is_own_voice && listener.heard[0].about_part.is_none());
    discord.state().signature += 1;
    assert_eq!(listener.channel.two_way().unwrap().download(file, 3).await.unwrap(), b"Ogg");
    assert_eq!(discord.take_requests().pop().unwrap().header("authorization"), None);
}
