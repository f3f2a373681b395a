use matins_testkit::browser::Browser;
use matins_testkit::webhook::WebhookReceiver;

use crate::fixtures::Desk;
use crate::talk::setting;

#[test]
fn connections_are_marked_and_time_is_taken_off() {
    let (desk, receiver) = (Desk::with_mail(&[]), WebhookReceiver::start());
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.visit("/connections/add/webhook");
    browser.evaluate(&format!("document.querySelector('#field-target').value = '{}'", receiver.url()));
    browser.fill("It may carry", "work");
    browser.assert_sound();
    browser.evaluate("document.querySelector('#connect-webhook').requestSubmit()");
    browser.sees("is connected.");
    browser.sees("Work only");
    assert_eq!(setting(&desk, "connections.webhook.carries"), "work");
    browser.evaluate("document.querySelector('#connection-mail .menu').open = true");
    browser.press("Mark as work: mail");
    browser.sees("\"mail\" is work.");
    browser.assert_sound();

    browser.visit("/schedule");
    browser.evaluate("document.querySelector('#time-off').open = true");
    browser.press("Until Monday");
    browser.sees("You are off work until");
    browser.assert_sound();
    browser.press("Back at work");
    browser.sees("Welcome back.");
}
