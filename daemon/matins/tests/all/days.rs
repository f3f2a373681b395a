//! Living through days with the work that runs in the background, and looking into memory.

use std::fs;
use std::sync::Arc;

use matins_actions::Action;
use matins_dispatch::Dispatcher;
use matins_domain::Message;
use matins_testkit::home::TestHome;
use matins_testkit::model::{Answer, Asked, Options, StandInModel};
use matins_testkit::webhook::WebhookReceiver;
use serde_json::Value;

use crate::fixtures::Desk;
use crate::sleep::app_at;

/// Wakes at this time, such as `2026-03-02T20:00`, lets every session finish, and gives what was sent.
pub async fn live(desk: &Desk, webhook: &WebhookReceiver, time: &str) -> Vec<Message> {
    let before = webhook.messages().len();
    let dispatcher = Arc::new(Dispatcher::new(app_at(desk, &format!("{time}:00Z")).into()));
    dispatcher.pass(true).await.unwrap();
    // Each job holds the dispatcher, and stirs it when it ends.
    while Arc::strong_count(&dispatcher) > 1 {
        dispatcher.app.stirred.notified().await;
    }
    dispatcher.pass(false).await.unwrap();
    webhook.messages().split_off(before)
}

/// The texts of the messages of one kind.
pub fn texts(messages: Vec<Message>, kind: &str) -> Vec<String> {
    messages.into_iter().filter(|message| message.kind == kind).map(|message| message.text).collect()
}

/// What the owner does at that time.
pub fn perform<A: Action>(desk: &Desk, time: &str, action: A) -> A::Output {
    app_at(desk, &format!("{time}:00Z")).as_owner().perform(action).unwrap()
}

/// Empty if there is no such page.
pub fn page(home: &TestHome, path: &str) -> String {
    fs::read_to_string(home.path().join("memory").join(path)).unwrap_or_default()
}

/// As the owner would, in an editor.
pub fn add_to_page(home: &TestHome, path: &str, text: &str) {
    fs::write(home.path().join("memory").join(path), page(home, path) + text).unwrap();
}

/// A model that is not on this machine.
pub fn remote_model(
    home: &TestHome,
    script: impl Fn(&Asked) -> Answer + Send + Sync + 'static,
) -> StandInModel {
    let model = StandInModel::with(Options { key: Some("dummy-key"), ..Options::default() }, script);
    home.connect_with_secret(
        &["model", "anthropic", "--api-url", &model.url(), "--name", "remote"],
        "dummy-key",
    );
    model
}

/// Makes these calls, and then says this.
pub fn calling(asked: &Asked, calls: &[(&str, Value)], text: &str) -> Answer {
    if calls.is_empty() || !asked.new_results.is_empty() {
        return Answer::text(text);
    }
    Answer::Calls(calls.iter().map(|(name, arguments)| ((*name).to_owned(), arguments.clone())).collect())
}
