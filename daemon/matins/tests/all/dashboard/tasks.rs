use matins_testkit::browser::Browser;
use matins_testkit::model::Answer;

use crate::talk::assert_has;
use crate::tasks::{Shop, mend, write};

#[test]
fn a_task_is_started_watched_steered_cancelled_and_rewound() {
    let shop = Shop::open();
    shop.will([mend(), write("page.html", "<script>alert(1)</script>"), Answer::Hang]);
    let _daemon = shop.start();
    let mut browser = Browser::signed_in(&shop);
    browser.visit("/tasks");
    browser.fill("What is to be done", "Fix the sum");
    browser.press("Show what it may do");
    browser.sees("Start a task in sums, as coder");
    browser.assert_sound();
    browser.press("Approve");
    browser.sees("Started the task");
    let id = shop.json(&["task", "list"])[0]["id"].as_str().unwrap().to_owned();
    browser.visit(&format!("/tasks/{id}"));
    browser.sees("+<script>alert(1)</script>");
    browser.assert_sound();

    browser.fill("Tell it something", "No pages");
    browser.press("Send");
    browser.sees("You: No pages");
    browser.press("Cancel");
    browser.sees("is cancelled");
    browser.evaluate("document.querySelector('#step-2 button').click()");
    browser.sees("rewound to step 1");
    assert!(!browser.text("#changes").contains("script"));
    browser.press("Resume");
    browser.sees("is done");
    assert_has(&shop.on_branch(&id, "sum.sh"), &["+"]);
}
