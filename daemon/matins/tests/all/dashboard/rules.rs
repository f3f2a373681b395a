//! Classes in the inbox, the unread digest, and rules.

use matins_testkit::browser::Browser;
use matins_testkit::model::Answer;
use serde_json::json;

use crate::fixtures::*;
use crate::talk::*;

#[test]
fn mail_is_sorted_and_a_rule_is_previewed_before_it_is_saved() {
    let desk = Desk::with_mail(&[
        newsletter("The Margin <margin@substack.example>", "On footnotes").hours_ago(1),
        receipt("Your receipt for the lamp").hours_ago(2).flags("S"),
        letter(DANA, "The lamp", "It has arrived.").hours_ago(3),
    ]);
    let _model = connect_model(&desk, "openai", |_| {
        Answer::call("rule_add", json!({ "from": ["Substack"], "archive": true }))
    });
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.visit("/inbox");
    // A tab has the same name.
    browser.evaluate("document.querySelector('a[href$=\"only=receipt\"]').click()");
    browser.until("location.search === '?only=receipt' && document.readyState === 'complete'");
    assert_has(&browser.text("#threads"), &["Your receipt for the lamp", "Receipt"]);
    assert_lacks(&browser.text("#threads"), &["footnotes", "Dana"]);
    browser.press("Not read");
    browser.until("location.search === '?only=unread' && document.readyState === 'complete'");
    assert_has(&browser.text("#threads"), &["footnotes", "Dana"]);
    assert_lacks(&browser.text("#threads"), &["receipt"]);
    browser.assert_sound();
    browser.visit("/unread");
    assert_has(&browser.text("#personal"), &["Dana Weiss", "The lamp"]);
    browser.assert_sound();

    browser.visit("/rules");
    browser.fill("Move it to", "Expenses");
    browser.press("Show what it would catch");
    browser.sees("would catch all mail");
    browser.fill("From", "Apple, Pear");
    browser.press("Show what it would catch");
    browser.sees("Save this rule");
    assert_has(
        &browser.text("#preview"),
        &["“Apple” or “Pear”", "caught 1 of 3", "Your receipt for the lamp"],
    );
    assert_eq!(desk.json(&["rules"]), json!([]));
    browser.assert_sound();
    browser.press("Save this rule");
    browser.sees("added");
    assert_has(&browser.text("#rules"), &["move it to “Expenses”"]);

    browser.fill("In your own words", "Archive Substack");
    browser.press("Preview in chat");
    browser.sees("On footnotes");
    browser.press("Approve");
    browser.sees("added");
    browser.visit("/rules");
    assert_has(&browser.text("#rules"), &["You said: Archive Substack"]);
    browser.assert_sound();
}
