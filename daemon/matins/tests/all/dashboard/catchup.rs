use matins_testkit::browser::Browser;
use serde_json::json;

use crate::sleep::app_at;
use crate::talk::*;

#[test]
fn today_leads_to_a_forward_and_to_the_replies_that_are_owed() {
    let desk = busy_desk();
    let forward = json!({ "messages": [{ "author": "Lena", "text": "Sign the <b>form</b>" }] });
    app_at(&desk, &jiff::Timestamp::now().to_string()).as_owner().perform_named("forward", &forward).unwrap();
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    let link = browser.evaluate("[...document.links].find(it => it.text.includes('from Lena')).pathname");
    browser.visit(link.as_str().unwrap());
    browser.sees("From: Lena");
    browser.sees("Sign the <b>form</b>");
    browser.assert_sound();
    browser.press("Done");
    browser.sees("2 open loops");

    browser.press("Catch up");
    browser.sees("1 of 2");
    browser.assert_sound();
    browser.press("Drop");
    browser.sees("2 of 2");
    assert_eq!(desk.loops(), ["reply: Keynote"]);
}
