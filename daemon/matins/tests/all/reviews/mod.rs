//! The evening, weekly and monthly reviews.

mod facts;
mod learning;
mod schedule;
mod sessions;

use matins_testkit::home::TestHome;
use matins_testkit::model::{Asked, StandInModel};

use crate::days::page;

/// The one message of `matins run`.
fn review(home: &TestHome, cadence: &str) -> String {
    let messages = &home.json(&["run", cadence])["messages"];
    assert_eq!(crate::column(messages, "kind"), ["review"]);
    messages[0]["text"].as_str().unwrap().to_owned()
}

/// What the reviews themselves have sent, without the preview of tomorrow.
fn told(messages: Vec<matins_domain::Message>) -> Vec<String> {
    crate::days::texts(messages, "review").into_iter().filter(|text| !text.starts_with("Tomorrow")).collect()
}

/// The one page in this folder of the journal.
fn only_page(home: &TestHome, folder: &str) -> String {
    let pages: Vec<_> = std::fs::read_dir(home.path().join("memory").join(folder)).unwrap().collect();
    let [Ok(only)] = &pages[..] else { panic!("{folder} has {pages:?}") };
    page(home, &format!("{folder}/{}", only.file_name().display()))
}

fn is_review(asked: &Asked) -> bool {
    asked.system.contains("You keep the owner's journal")
}

fn review_requests(model: &StandInModel) -> Vec<Asked> {
    model.asked().into_iter().filter(is_review).collect()
}
