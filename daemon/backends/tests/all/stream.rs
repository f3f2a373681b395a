use std::sync::Mutex;

use matins_domain::{Backend, Completion, Remedy, Reply, Result, Said, ToolCall, ToolResult, Turn};
use matins_testkit::loopback::{End, Loopback, streamed_response};
use matins_testkit::model::{Answer, Mishap};
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::complete::{PROVIDERS, question, start};
use crate::{KEY, configured, open};

async fn streamed(backend: &dyn Backend, request: &Completion) -> (Result<Reply>, Vec<String>) {
    let pieces = Mutex::new(Vec::new());
    let reply = backend.stream(request, &|piece| pieces.lock().unwrap().push(piece.to_owned())).await;
    (reply, pieces.into_inner().unwrap())
}

/// From a server that sends this body in chunks of `size` bytes, wherever that cuts.
async fn from_body(provider: &str, body: String, size: usize, end: End) -> (Result<Reply>, Vec<String>) {
    let server = Loopback::start(move |_| {
        Some(streamed_response("text/event-stream", body.as_bytes().chunks(size).collect(), end))
    });
    streamed(&*open(&configured(json!({ "target": provider, "api_url": server.url() }))), &question("any"))
        .await
}

fn delta(delta: Value) -> String {
    format!("data: {}\n\n", json!({ "choices": [{ "delta": delta }] }))
}

async fn from_deltas(deltas: impl IntoIterator<Item = Value>) -> (Result<Reply>, Vec<String>) {
    let body: String = deltas.into_iter().map(delta).collect();
    from_body("ollama", body + "data: [DONE]\n\n", 7, End::Never).await
}

fn results_for(said: &Said) -> Turn {
    let result = |call: &ToolCall| ToolResult {
        call_id: call.id.clone(),
        name: call.name.clone(),
        text: "ran".into(),
    };
    Turn::ToolResults(said.calls.iter().map(result).collect())
}

#[tokio::test]
async fn the_call_that_the_token_limit_has_cut_is_left_out() {
    for (provider, id) in PROVIDERS {
        let calls = ["first", "second"].map(|word| ("search".to_owned(), json!({ "query": word })));
        let (_model, backend) = start(provider, move |_| Answer::Calls(calls.to_vec()).at_limit());
        for reply in [streamed(&*backend, &question(id)).await.0, backend.complete(&question(id)).await] {
            let Said { is_cut, calls, .. } = reply.unwrap().said;
            let queries: Vec<_> = calls.iter().map(|call| &call.arguments["query"]).collect();
            assert_eq!((is_cut, queries), (true, vec![&json!("first")]), "{provider}");
        }
    }
}

#[tokio::test]
async fn a_stream_gives_the_same_reply_as_a_whole_answer() {
    for (provider, id) in PROVIDERS {
        let calls =
            vec![("search".to_owned(), json!({ "query": "会議 \"x\"" })), ("escalate".to_owned(), json!({}))];
        let (model, backend) = start(provider, move |asked| match asked.new_results.len() {
            0 => Answer::Calls(calls.clone()),
            _ => Answer::text("Ann is waiting 😀"),
        });
        let mut request = question(id);
        for expected in [vec![], vec!["Ann", " is", " waiting", " 😀"], vec![]] {
            let (reply, pieces) = streamed(&*backend, &request).await;
            let reply = reply.unwrap();
            assert_eq!(
                (reply.usage, pieces),
                (model.billed().pop(), expected.into_iter().map(Into::into).collect())
            );
            assert_eq!(reply.said, backend.complete(&request).await.unwrap().said, "{provider}");
            let next = if reply.said.calls.is_empty() {
                Turn::User("And now?".into())
            } else {
                results_for(&reply.said)
            };
            request.turns.extend([Turn::Assistant(reply.said), next]);
        }
        let asked = &model.asked()[4];
        assert_eq!((asked.streams, asked.last_user.as_str(), asked.results.len()), (true, "And now?", 2));
    }
}

#[tokio::test]
async fn text_arrives_before_the_end() {
    for (provider, id) in PROVIDERS {
        let (_model, backend) = start(provider, |_| Answer::stall("Ann is"));
        let (request, arrived) = (question(id), Notify::new());
        let on_text = |_: &str| arrived.notify_one();
        tokio::select! {
            reply = backend.stream(&request, &on_text) => panic!("{provider} ended with {reply:?}"),
            () = arrived.notified() => {}
        }
    }
}

#[tokio::test]
async fn a_stream_that_goes_wrong_is_no_short_answer() {
    for (provider, id) in PROVIDERS {
        for (mishap, cause) in
            [(Mishap::Cut, "broke off"), (Mishap::End, "broke off"), (Mishap::Error, "Overloaded")]
        {
            let (model, backend) = start(provider, move |_| Answer::Unfinished("Do not".into(), mishap));
            let failure = streamed(&*backend, &question(id)).await.0.unwrap_err();
            assert!(failure.remedy == Remedy::Wait && failure.cause.contains(cause), "{provider}: {failure}");
            assert_eq!(model.bodies().len(), 1);
        }
    }
}

#[tokio::test]
async fn refusals_are_sorted_as_for_a_whole_answer() {
    for (provider, id) in PROVIDERS {
        for status in [400, 401, 429, 529] {
            let message = format!("no for {KEY}");
            let (_model, backend) = start(provider, move |_| Answer::Error {
                status,
                message: message.clone(),
                retry_after: Some(3),
            });
            assert_eq!(streamed(&*backend, &question(id)).await.0, backend.complete(&question(id)).await);
        }
    }
}

#[tokio::test]
async fn errors_within_a_stream_are_sorted() {
    for (provider, event, remedy) in [
        ("llama.cpp", r#"error: {"code":400,"message":"too long"}"#, Remedy::Rephrase),
        ("ollama", "event: error\ndata: out of memory", Remedy::Wait),
        ("ollama", "data: {\"choices\":", Remedy::Wait),
        ("openrouter", r#"data: {"choices":[{"delta":{},"finish_reason":"error"}]}"#, Remedy::Wait),
        ("openai", r#"data: {"type":"error","code":"insufficient_quota","message":"pay"}"#, Remedy::Fix),
        ("anthropic", r#"data: {"type":"error","error":{"type":"authentication_error"}}"#, Remedy::SignIn),
        ("gemini", r#"data: {"promptFeedback":{"blockReason":"SAFETY"}}"#, Remedy::Rephrase),
    ] {
        let body = format!("{}{event}\n\ndata: [DONE]\n\n", delta(json!({ "content": "Do" })));
        assert_eq!(from_body(provider, body, 9, End::Clean).await.0.unwrap_err().remedy, remedy, "{event}");
    }
}

#[tokio::test]
async fn a_server_may_ignore_stream_or_frame_it_loosely() {
    let whole = json!({ "choices": [{ "message": { "content": "会議 😀" } }] });
    let loose = concat!(
        ": keep-alive\r\n\r\nid: 1\r\ndata:{\"choices\":\r\ndata: [{\"delta\":{\"content\":\"会議 😀\"}}]}\r\n\r\n",
        "data: {\"choices\":[{\"finish_reason\":\"stop\"}],\"error\":null}",
    );
    for body in [format!("\n\n{whole:#}"), loose.to_owned()] {
        let (reply, pieces) = from_body("ollama", body, 1, End::Clean).await;
        assert_eq!((reply.unwrap().said.text.as_str(), pieces), ("会議 😀", vec!["会議 😀".to_owned()]));
    }
}

#[tokio::test]
async fn calls_may_come_whole_or_in_fragments_with_or_without_ids() {
    let part = |index: Option<u8>, id: Option<&str>, name: Option<&str>, arguments: &str| json!({ "index": index, "id": id, "function": { "name": name, "arguments": arguments } });
    let (name, a, b) = (Some("search"), r#"{"query":"a"}"#, r#"{"query":"b"}"#);
    let (head, tail_a, tail_b) = (r#"{"query""#, r#":"a"}"#, r#":"b"}"#);
    let (zero, one) = (Some(0), Some(1));
    for fragments in [
        vec![part(None, None, name, a), part(None, None, name, b)],
        vec![part(zero, Some("x"), name, a), part(zero, Some("y"), name, b)],
        vec![part(zero, Some("x"), name, a), part(one, Some("x"), name, b)],
        vec![
            part(zero, None, name, head),
            part(one, None, name, head),
            part(zero, None, None, tail_a),
            part(one, None, None, tail_b),
        ],
        vec![
            part(None, Some("x"), name, head),
            part(None, Some("y"), name, head),
            part(None, Some("x"), None, tail_a),
            part(None, None, None, tail_b),
        ],
        vec![
            part(zero, Some("x"), name, head),
            part(zero, Some(""), name, tail_a),
            json!({ "function": { "name": name, "arguments": { "query": "b" } } }),
        ],
    ] {
        let apart = fragments.iter().map(|fragment| json!({ "tool_calls": [fragment] })).collect();
        for deltas in [apart, vec![json!({ "tool_calls": fragments })]] {
            let calls = from_deltas(deltas).await.0.unwrap().said.calls;
            let made: Vec<_> = calls.iter().map(|call| format!("{}{}", call.name, call.arguments)).collect();
            assert_eq!(made, [format!("search{a}"), format!("search{b}")], "{fragments:?}");
            assert!(calls[0].id != calls[1].id && calls.iter().all(|call| !call.id.is_empty()));
        }
    }
    let cut_short = from_deltas([json!({ "tool_calls": [part(zero, None, name, head)] })]).await.0;
    assert!(cut_short.unwrap_err().cause.contains("malformed"));
}

#[tokio::test]
async fn thoughts_are_not_shown_and_signed_ones_are_kept_whole() {
    let contents = ["\n<th", "ink>Hm", ".</thi", "nk>\n\n", "<", "3 you\n"];
    let (reply, pieces) = from_deltas(contents.map(|content| json!({ "content": content }))).await;
    assert_eq!((reply.unwrap().said.text.as_str(), pieces.join("|").as_str()), ("<3 you", "<|3 you"));

    let detail = |field: &str, piece| json!({ "reasoning_details": [{ "type": "reasoning.text", "index": 0, field: piece }] });
    let deltas =
        [detail("text", "H"), detail("text", "m."), detail("signature", "c2ln"), json!({ "content": "Hi" })];
    let kept = from_deltas(deltas).await.0.unwrap().said.opaque.unwrap();
    assert_eq!(
        kept["parts"],
        json!([{ "type": "reasoning.text", "index": 0, "text": "Hm.", "signature": "c2ln" }])
    );
}

#[tokio::test]
async fn an_endless_answer_is_refused() {
    let failure = from_body("ollama", "x".repeat(17 << 20), 1 << 20, End::Never).await.0.unwrap_err();
    assert!(failure.cause.contains("limit of 16 MiB"), "{failure}");
}

#[tokio::test]
async fn signed_reasoning_goes_back_only_to_its_maker() {
    let (_model, claude) = start("anthropic", |_| Answer::call("search", json!({})));
    let mut request = question("same-name");
    let said = streamed(&*claude, &request).await.0.unwrap().said;
    let signature = said.opaque.as_ref().unwrap()["parts"][0]["signature"].as_str().unwrap().to_owned();
    request.turns.extend([Turn::Assistant(said.clone()), results_for(&said)]);
    for provider in ["openai", "gemini", "openrouter"] {
        let (model, backend) = start(provider, |_| Answer::text("Nobody."));
        streamed(&*backend, &request).await.0.unwrap();
        assert!(!model.bodies()[0].contains(&signature), "{provider}");
    }
}
