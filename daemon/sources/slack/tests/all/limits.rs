use std::time::Duration;

use matins_domain::Remedy;
use serde_json::json;

use crate::{ME, Stage};

#[tokio::test]
async fn hundreds_of_chats_are_read_within_the_tiers_and_then_cost_two_requests() {
    let mut stage = Stage::new().await;
    for number in 0..700 {
        stage.slack.said(2000 + 2 * number, ME, &format!("DP{}", number % 300), "thanks");
    }
    let (mut minutes, mut held_back) = (0, None);
    while held_back.is_some() || minutes == 0 {
        stage.slack.state().pass(1);
        held_back = stage.sync().await.unwrap().held_back;
        assert_eq!(stage.slack.state().member.turned_away, 0);
        minutes += 1;
        assert!(minutes < 12, "{held_back:?}");
    }
    assert_eq!(stage.sink.puts, 700);
    for minutes in [2, 2, 600] {
        assert_eq!(stage.poll(minutes).await, ["search.messages"; 2]);
    }
    stage.slack.said(0, "UP7", "DP7", "news");
    assert_eq!(stage.poll(1).await, ["search.messages", "search.messages", "conversations.history"]);
}

#[tokio::test]
async fn an_unanswered_chat_is_read_again_ever_more_rarely() {
    let mut stage = Stage::new().await;
    stage.slack.said(0, "UDANA", "DDANA", "well?");
    let mut reads = 0;
    for _ in 0..120 {
        reads += stage.poll(2).await.iter().filter(|method| *method == "conversations.history").count();
    }
    assert!((5..=8).contains(&reads), "{reads}");
    assert_eq!(stage.poll(15 * 24 * 60).await, ["search.messages"; 2]);
    assert_eq!(stage.texts(), ["well?"]);
}

#[tokio::test]
async fn at_fifteen_messages_a_minute_everything_still_arrives_and_the_newest_first() {
    let mut stage = Stage::new().await;
    stage.slack.state().member.is_distributed = true;
    stage.slack.said(200, "URAVI", "DRAVI", "older");
    for number in 0..40 {
        stage.slack.said(100 - number, "UDANA", "DDANA", &format!("line {number}"));
    }
    let held_back = stage.sync().await.unwrap().held_back.unwrap();
    assert!(held_back.contains("still to be read: 2") && held_back.contains("ratelimited"), "{held_back}");
    assert_eq!((stage.texts().len(), stage.texts().pop()), (15, Some("line 39")));
    for _ in 0..3 {
        stage.poll(1).await;
    }
    assert_eq!((stage.texts().len(), stage.sink.puts), (41, 41));
    assert_eq!(stage.sync().await.unwrap().held_back, None);
}

#[tokio::test]
async fn a_stale_cursor_starts_the_chat_over() {
    let mut stage = Stage::new().await;
    stage.slack.state().member.is_distributed = true;
    let lines: Vec<String> = (0..20).map(|ago| stage.slack.said(ago + 5, "UDANA", "DDANA", "line")).collect();
    stage.poll(0).await;
    stage.slack.state().messages.retain(|message| message["ts"] != lines[15]);
    stage.slack.state().member.is_distributed = false;
    stage.poll(1).await;
    assert_eq!(stage.texts().len(), 19);
}

#[tokio::test]
async fn a_failed_search_waits_and_a_failed_chat_holds_up_no_other() {
    let mut stage = Stage::new().await;
    stage.slack.said(9, "URAVI", "DRAVI", "earlier");
    stage.slack.said(5, "UDANA", "DDANA", "later");
    stage.slack.fail(0, 429, &[("retry-after", "30")], json!({ "ok": false, "error": "ratelimited" }));
    assert!(stage.sync().await.unwrap().held_back.unwrap().contains("looked for"));
    stage.slack.fail(0, 502, &[], json!("Bad Gateway"));
    assert_eq!(stage.sync().await.unwrap_err().remedy, Remedy::Wait);

    // After two searches and two names.
    stage.slack.fail(4, 500, &[], json!({ "ok": false, "error": "internal_error" }));
    assert!(stage.sync().await.unwrap().held_back.unwrap().contains("internal_error"));
    assert_eq!(stage.texts(), ["earlier"]);
    stage.poll(1).await;
    assert_eq!(stage.texts(), ["earlier", "later"]);
}

#[tokio::test]
async fn the_next_poll_waits_as_long_as_slack_asks() {
    let mut stage = Stage::new().await;
    stage.slack.fail(0, 429, &[("retry-after", "900")], json!({ "ok": false, "error": "ratelimited" }));
    let mut source = stage.source();
    source.sync(&mut stage.sink).await.unwrap();
    tokio::time::pause();
    assert!(tokio::time::timeout(Duration::from_secs(899), source.changed()).await.is_err());
}
