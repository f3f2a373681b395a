use matins_testkit::browser::Browser;

use super::request;
use crate::talk::*;
use crate::wiki::{RYE, librarian};

#[test]
fn a_text_is_added_compiled_asked_about_and_checked() {
    let home = crate::home();
    let (_model, _daemon) = (connect_model(&home, "openai", librarian), home.start());
    let mut browser = Browser::signed_in(&home);
    browser.visit("/wiki");
    browser.sees("Nothing here yet");
    browser.fill("Address or text", &format!("{RYE} <b>Really</b>"));
    browser.fill("Title", "Rye");
    browser.press("Add to the wiki");
    browser.sees("Saved 10_raw/");
    browser.press("Preview a compile");
    browser.sees("Rye.md (new)");
    browser.assert_sound();
    browser.press("Compile now");
    browser.sees("1 note into 2 articles");
    browser.press("Check the links");
    browser.sees("Broken links: 0.");

    browser.fill("Question or topic", "What does rye need?");
    browser.press("Ask the wiki");
    browser.sees("It needs a starter");
    browser.press("(1)");
    browser.sees("<b>Really</b>");
    browser.assert_sound();
    let outside = request(&home, "GET /wiki/in/default/10_raw/../../config.toml", "");
    assert!(outside.starts_with("HTTP/1.1 404"), "{outside}");
}
