use matins_domain::{ChatPlace, Operation, Receipt};
use serde_json::json;

use crate::{ME, Stage};

async fn asked() -> (Stage, ChatPlace) {
    let mut stage = Stage::new().await;
    stage.slack.said(30, "URAVI", "CGENERAL", &format!("<@{ME}> well?"));
    stage.poll(0).await;
    let place = stage.item("well?").details.message().unwrap().reply_place();
    (stage, place)
}

fn post(place: &ChatPlace, text: &str) -> Operation {
    Operation::Post { place: place.clone(), text: text.to_owned() }
}

#[tokio::test]
async fn a_reply_is_plain_text_in_the_thread_and_is_known_at_once() {
    let (mut stage, place) = asked().await;
    let text = "<!channel> <@URAVI> *a* & https://a.example";
    let receipt = stage.source().apply(&post(&place, text)).await.unwrap();
    assert_eq!(receipt, Receipt::Done { remark: None, inverse: None });
    let posted = stage.slack.posted().remove(0);
    assert_eq!((&posted["is_plain"], posted["thread_ts"].as_str()), (&json!(true), place.thread.as_deref()));

    stage.source().sync_item(&place.folder(), &mut stage.sink).await.unwrap();
    assert_eq!(stage.texts()[1], text);
    assert!(stage.item("*a*").details.message().unwrap().is_own);
}

#[tokio::test]
async fn a_reply_is_tried_once_and_a_doubt_is_told_from_a_refusal() {
    let (stage, place) = asked().await;
    let refusal = |error| json!({ "ok": false, "error": error });
    for (status, body, is_unknown) in [
        (502, json!("Bad Gateway"), true),
        (503, json!("Unavailable"), true),
        (200, json!("a proxy's page"), true),
        (200, refusal("fatal_error"), true),
        (200, refusal("is_archived"), false),
        (429, refusal("ratelimited"), false),
    ] {
        stage.slack.take_requests();
        stage.slack.fail(0, status, &[], body.clone());
        let outcome = stage.source().apply(&post(&place, "yes")).await;
        assert!(
            if is_unknown { matches!(outcome, Ok(Receipt::Unknown(_))) } else { outcome.is_err() },
            "{body}"
        );
        assert_eq!(stage.slack.take_requests().len(), 1);
    }
}

#[tokio::test]
async fn nothing_is_sent_without_the_scope_or_into_another_workspace() {
    let (stage, place) = asked().await;
    let elsewhere = ChatPlace { workspace: "TOTHER".into(), ..place.clone() };
    assert!(stage.source().apply(&post(&elsewhere, "yes")).await.unwrap_err().cause.contains("another"));

    stage.slack.state().missing_scope = Some("chat:write");
    let (mut source, reply) = (stage.source(), post(&place, "yes"));
    for failure in [source.vet(&reply).await.unwrap_err(), source.apply(&reply).await.unwrap_err()] {
        assert!(failure.cause.ends_with("lacks chat:write, so Matins can only read Slack"), "{failure}");
    }
    assert!(stage.slack.posted().is_empty());
}
