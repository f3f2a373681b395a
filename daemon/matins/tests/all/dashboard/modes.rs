use matins_testkit::browser::Browser;
use serde_json::json;

use crate::fixtures::*;
use crate::modes::{READ, connect_files, listed, mark, serve};
use crate::talk::setting;

#[test]
fn a_mode_is_probed_and_changed_and_a_server_is_disabled() {
    let desk = Desk::with_mail(&[]);
    connect_files(&desk, &[]);
    let arguments =
        serve(&desk, "inbox", json!({ "threads": [listed("t", &letter(DANA, "Lunch", "At noon."))] }));
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.visit("/connections");
    browser.evaluate("document.querySelector('#connection-mail .menu').open = true");
    browser.press("Change mode…: mail");
    browser.sees("How is “mail” reached?");
    browser.evaluate("document.querySelector('[value=delegated]').checked = document.querySelector('#delegation').open = true");
    browser.fill("Tool", READ);
    browser.fill("Arguments", &arguments);
    browser.press("Test and change");
    browser.sees("is not marked as read-only");
    browser.assert_sound();
    assert_eq!(setting(&desk, "connections.mail.mode"), "direct");

    mark(&desk);
    browser.press("Test and change");
    browser.sees("lists 1 mail.");
    browser.sees("Delegated to read_text_file of files");
    browser.evaluate("document.querySelector('#connection-files .menu').open = true");
    browser.press("Disable: files");
    browser.sees("needs it, and stops too.");
    browser.assert_sound();
    assert_eq!(setting(&desk, "connections.files.mode"), "disabled");
}
