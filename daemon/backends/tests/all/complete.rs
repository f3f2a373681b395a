use std::time::Duration;

use matins_domain::{Backend, Completion, Remedy, Reply, Result, Said, ToolResult, ToolSpec, Turn};
use matins_testkit::loopback::{Loopback, json_response};
use matins_testkit::model::{Answer, Asked, Options, SIGNATURE, StandInModel};
use matins_testkit::process::wait_for;
use serde_json::{Value, json};

use crate::{KEY, configured, open};

pub const PROVIDERS: [(&str, &str); 6] = [
    ("anthropic", "claude-sonnet-5-5"),
    ("openai", "gpt-6.1-terra"),
    ("gemini", "gemini-3.8-flash"),
    ("openrouter", "anthropic/claude-sonnet-5.5"),
    ("ollama", "small:8b"),
    ("llama.cpp", "mistral-medium"),
];

pub fn start(
    provider: &str,
    script: impl Fn(&Asked) -> Answer + Send + Sync + 'static,
) -> (StandInModel, Box<dyn Backend>) {
    let model = StandInModel::with(Options { key: Some(KEY), models: None }, script);
    let backend = open(&configured(json!({ "target": provider, "api_url": model.url() })));
    (model, backend)
}

pub fn question(model: &str) -> Completion {
    let tool =
        |name: &str, parameters| ToolSpec { name: name.into(), description: "Does it.".into(), parameters };
    let draft = "https://json-schema.org/draft/2020-12/schema";
    let search =
        json!({ "$schema": draft, "type": "object", "properties": { "query": { "type": "string" } } });
    Completion {
        model: model.into(),
        system: "You keep track of what is open.".into(),
        tools: vec![tool("search", search), tool("escalate", json!({}))],
        turns: vec![Turn::User("Who is waiting?".into())],
        max_output_tokens: 1000,
    }
}

async fn answered(provider: &str, answer: Answer) -> Result<Reply> {
    let (_model, backend) = start(provider, move |_| answer.clone());
    backend.complete(&question("any")).await
}

async fn body_for(provider: &str, request: &Completion) -> Value {
    let (model, backend) = start(provider, |_| Answer::text("Nobody."));
    backend.complete(request).await.unwrap();
    serde_json::from_str(&model.bodies()[0]).unwrap()
}

#[tokio::test]
async fn a_tool_round_trip_keeps_signatures_and_matches_the_bill() {
    for (provider, id) in PROVIDERS {
        let calls =
            vec![("search".to_owned(), json!({ "query": "会議" })), ("escalate".to_owned(), json!({}))];
        let script = calls.clone();
        let (model, backend) = start(provider, move |asked| match asked.results.join(", ") {
            results if results.is_empty() => Answer::Calls(script.clone()),
            results => Answer::Text(results),
        });
        let mut request = question(id);
        let first = backend.complete(&request).await.unwrap();
        let made = first.said.calls.iter().map(|call| (call.name.clone(), call.arguments.clone()));
        assert_eq!(made.collect::<Vec<_>>(), calls, "{provider}");

        let results = first.said.calls.iter().map(|call| ToolResult {
            call_id: call.id.clone(),
            name: call.name.clone(),
            text: format!("{} ran", call.name),
        });
        // Through JSON, as a stored transcript goes.
        let stored = serde_json::from_value(json!(first.said)).unwrap();
        request.turns.extend([Turn::Assistant(stored), Turn::ToolResults(results.collect())]);
        let second = backend.complete(&request).await.unwrap();
        assert_eq!(second.said.text, "search ran, escalate ran", "{provider}");
        assert_eq!(model.billed(), [first.usage.unwrap(), second.usage.unwrap()], "{provider}");
        assert!(second.usage.unwrap().cache_read > 0, "{provider}");

        let asked = &model.asked()[1];
        assert_eq!([&asked.model, &asked.system, &asked.user], [id, &request.system, "Who is waiting?"]);
        assert_eq!(
            (asked.tools.join(" ").as_str(), asked.max_output_tokens),
            ("search escalate", Some(1000))
        );
        let is_signed = ["anthropic", "openai", "gemini"].contains(&provider);
        assert_eq!(first.said.opaque.is_some(), is_signed, "{provider}");
        assert_eq!(asked.body.matches(SIGNATURE).count(), usize::from(is_signed), "{provider}");
    }
}

#[tokio::test]
async fn anthropic_caches_the_prefix_and_the_last_turn_and_gets_no_empty_turn() {
    let mut request = question("claude-sonnet-5-5");
    request.turns.extend([Turn::Assistant(Said::default()), Turn::User("Well?".into())]);
    let body = body_for("anthropic", &request).await;
    assert_eq!(body["system"][0]["cache_control"]["type"], "ephemeral");
    assert_eq!(body["messages"][1]["content"][0]["cache_control"]["type"], "ephemeral");
    assert_eq!(body.to_string().matches("cache_control").count(), 2);
}

#[tokio::test]
async fn reasoning_is_lowered_and_never_turned_on() {
    let thinking = "/generationConfig/thinkingConfig";
    for (provider, model, field, expected) in [
        ("anthropic", "claude-opus-5-5", "/output_config", json!({ "effort": "low" })),
        ("anthropic", "claude-haiku-4-5-20251001", "/thinking", Value::Null),
        ("openai", "gpt-6-luna", "/reasoning", json!({ "effort": "low" })),
        ("openai", "gpt-4.1", "/reasoning", Value::Null),
        ("openai", "gpt-6-luna", "/store", json!(false)),
        ("llama.cpp", "gpt-6-luna", "/max_completion_tokens", json!(1000)),
        ("ollama", "gpt-oss-20b", "/max_tokens", json!(1000)),
        ("gemini", "gemini-4-hydrogen", thinking, json!({ "thinkingLevel": "LOW" })),
        ("gemini", "gemini-2.5-flash-lite", thinking, json!({ "thinkingBudget": 0 })),
        ("openrouter", "anthropic/claude-haiku-4.5", "/reasoning", Value::Null),
    ] {
        let body = body_for(provider, &question(model)).await;
        assert_eq!(body.pointer(field).unwrap_or(&Value::Null), &expected, "{model}");
    }
}

#[tokio::test]
async fn errors_are_sorted_tried_once_and_hide_the_key() {
    for (provider, id) in PROVIDERS {
        for (status, remedy, retry_after) in [
            (400, Remedy::Rephrase, None),
            (404, Remedy::Fix, None),
            (401, Remedy::SignIn, None),
            (402, Remedy::Fix, None),
            (429, Remedy::Wait, Some(30)),
            (529, Remedy::Wait, None),
        ] {
            let (model, backend) = start(provider, move |_| Answer::Error {
                status,
                message: format!("no\nfor {KEY}"),
                retry_after,
            });
            let failure = backend.complete(&question(id)).await.unwrap_err();
            assert_eq!((failure.remedy, failure.retry_after), (remedy, retry_after.map(Duration::from_secs)));
            assert!(status == 401 || failure.cause.ends_with(": no for …"), "{failure}");
            assert!(!format!("{failure:?}").contains(KEY) && model.bodies().len() == 1);
        }
    }
    let empty_account = json!({ "error": { "code": "insufficient_quota" } });
    let server = Loopback::start(move |_| Some(json_response(429, empty_account.clone())));
    let backend = open(&configured(json!({ "target": "openai", "api_url": server.url() })));
    assert_eq!(backend.complete(&question("any")).await.unwrap_err().remedy, Remedy::Fix);
}

#[tokio::test]
async fn nonsense_is_a_failure_that_does_not_quote_the_request() {
    let call = json!({ "id": "1", "type": "function", "function": { "name": "search", "arguments": "{\"query\": " } });
    let garbled =
        json!({ "choices": [{ "message": { "tool_calls": [call] }, "finish_reason": "tool_calls" }] });
    for (provider, _) in PROVIDERS {
        for body in
            [json!([]), json!({}), json!({ "error": { "message": "upstream died" } }), garbled.clone()]
        {
            let failure = answered(provider, Answer::Raw(body)).await.unwrap_err();
            assert!(failure.remedy == Remedy::Wait && !failure.cause.contains("Who is"), "{failure:?}");
        }
    }
}

#[tokio::test]
async fn odd_answers_come_back_as_they_are() {
    let reply = answered("ollama", Answer::call("invented", json!([1]))).await.unwrap();
    assert_eq!(
        (reply.said.calls[0].name.as_str(), &reply.said.calls[0].arguments),
        ("invented", &json!([1]))
    );

    let uncounted = json!({ "choices": [{ "message": { "content": "<think>Hm.</think> Nobody." } }] });
    let reply = answered("ollama", Answer::Raw(uncounted)).await.unwrap();
    assert_eq!((reply.said.text.as_str(), reply.usage), ("Nobody.", None));

    let only_thought = json!({
        "candidates": [{ "content": {}, "finishReason": "MAX_TOKENS" }],
        "usageMetadata": { "promptTokenCount": 10, "thoughtsTokenCount": 999, "totalTokenCount": 1009 },
    });
    let reply = answered("gemini", Answer::Raw(only_thought)).await.unwrap();
    assert_eq!((reply.said, reply.usage.unwrap().output), (Said { is_cut: true, ..Said::default() }, 999));
}

#[tokio::test]
async fn without_a_key_none_is_sent() {
    let server = Loopback::start(|request| {
        let content = format!("{} {:?}", request.uri, request.header("authorization"));
        Some(json_response(200, json!({ "choices": [{ "message": { "content": content } }] })))
    });
    let mut connection = configured(json!({ "target": format!("{}/v1", server.url()) }));
    connection.secret = None;
    assert_eq!(
        open(&connection).complete(&question("any")).await.unwrap().said.text,
        "/v1/chat/completions None"
    );
}

#[tokio::test]
async fn a_prefill_is_never_sent() {
    let (model, backend) = start("anthropic", |_| Answer::Hang);
    let mut request = question("any");
    request.turns.push(Turn::Assistant(Said { text: "Well,".into(), ..Said::default() }));
    assert_eq!(backend.complete(&request).await.unwrap_err().remedy, Remedy::Rephrase);
    assert!(model.bodies().is_empty());
}

#[tokio::test]
async fn a_server_that_dies_in_mid_answer_is_worth_another_try() {
    let (model, backend) = start("ollama", |_| Answer::Hang);
    std::thread::spawn(move || wait_for("the request", || model.asked().pop()));
    let failure = backend.complete(&question("any")).await.unwrap_err();
    assert!(failure.remedy == Remedy::Wait && failure.fix.unwrap().contains("is running"));
}
