use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use jiff::{SignedDuration, Timestamp};
use matins_dispatch::Dispatcher;
use matins_testkit::loopback::{Loopback, json_response};
use serde_json::json;

use crate::fixtures::*;
use crate::sleep;

#[derive(Default)]
struct Account {
    has_expired: AtomicBool,
    requests: AtomicUsize,
}

/// The daemon starts at this time, and does what is due.
async fn live_at(desk: &Desk, time: Timestamp) {
    let dispatcher = Arc::new(Dispatcher::new(sleep::app_at(desk, &time.to_string()).into()));
    dispatcher.pass(false).await.unwrap();
    // Each job in the background holds the dispatcher until it is done.
    while Arc::strong_count(&dispatcher) > 1 {
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
}

#[tokio::test]
async fn an_expired_key_is_noticed_without_a_call_and_announced_once() {
    let account = Arc::new(Account::default());
    let served = account.clone();
    let vendor = Loopback::start(move |request| {
        served.requests.fetch_add(1, Relaxed);
        Some(match (request.uri.path(), served.has_expired.load(Relaxed)) {
            ("/v1/models", false) => json_response(200, json!({ "data": [{ "id": "claude-sonnet-5-5" }] })),
            _ => json_response(401, json!({})),
        })
    });
    let desk = Desk::with_mail(&[]);
    desk.set("quiet_hours.start", "07:00");
    desk.connect_with_secret(&["model", "anthropic", "--api-url", &vendor.url()], "dummy-key");
    let (webhook, start) = (desk.webhook(), Timestamp::now());
    let complaints = || {
        let messages = webhook.messages().into_iter();
        messages
            .filter(|message| message.kind == "problem" && message.text.contains("refused the API key"))
            .count()
    };
    let after = async |hours| {
        let before = account.requests.load(Relaxed);
        for _ in 0..2 {
            live_at(&desk, start + SignedDuration::from_hours(hours)).await;
        }
        (account.requests.load(Relaxed) - before, complaints())
    };
    assert_eq!(after(0).await, (1, 0));
    account.has_expired.store(true, Relaxed);
    assert_eq!(after(6).await, (1, 1));
    assert_eq!(after(12).await, (1, 1));
    assert_eq!(desk.json(&["connections"])[1]["needs_sign_in"], true);
    account.has_expired.store(false, Relaxed);
    assert_eq!(after(18).await, (1, 1));
    assert_eq!(desk.json(&["connections"])[1]["needs_sign_in"], false);
    assert_eq!(desk.json(&["cost"])["last_30_days"]["calls"], 0);
}
