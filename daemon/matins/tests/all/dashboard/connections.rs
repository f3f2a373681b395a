use std::fs;

use matins_testkit::browser::Browser;
use matins_testkit::model::{Answer, StandInModel};
use matins_testkit::radicale::Radicale;
use matins_testkit::webhook::WebhookReceiver;
use serde_json::json;

use crate::fixtures::*;
use crate::{column, home};

#[test]
fn a_connection_is_added_tested_signed_in_again_and_removed() {
    let (home, radicale, hook) = (home(), Radicale::start(), WebhookReceiver::start());
    radicale.make_calendar("work");
    let dentist = event("Dentist", ":20200302T090000Z", ":20200302T100000Z", "");
    radicale.put_event("work", "dentist", &calendar(&[dentist]));
    home.connect_with_secret(&["calendar", &radicale.url(), "--name", "work"], Radicale::PASSWORD);
    fs::remove_file(home.path().join("secrets.json")).unwrap();
    let _daemon = home.start();
    let mut browser = Browser::signed_in(&home);
    assert_eq!(browser.evaluate("location.pathname"), "/");

    browser.visit("/connections");
    browser.sees("Signed out");
    browser.assert_sound();
    browser.press("Sign in again: work");
    browser.fill("Password", Radicale::PASSWORD);
    browser.press("Connect");
    browser.sees("Working");
    for (buttons, receipt) in [
        (&["Test: work"][..], "\"work\" works."),
        (&["More: work", "Sync now"], "\"work\" is up to date."),
        (&["More: work", "Keep from remote models"], "Remote models no longer see"),
    ] {
        buttons.iter().for_each(|button| browser.press(button));
        assert!(browser.text("#receipts").starts_with(receipt), "{}", browser.text("#receipts"));
    }
    assert_eq!(home.json(&["connections"])[0]["local_only"], true);

    // The name is taken, and the address, being a secret, is not sent back with the error.
    browser.press("Webhook");
    browser.fill("Webhook address", &format!("{}/private-path", hook.url()));
    browser.press("More options");
    browser.fill("Name", "work");
    browser.press("Connect");
    assert!(browser.text("#about-name .error").starts_with("Another connection is named"));
    let served = browser.evaluate("fetch(location.href).then(page => page.text())");
    assert!(served.as_str().is_some_and(|page| page.contains("Another") && !page.contains("private-path")));
    browser.assert_sound();
    browser.fill("Name", "hook");
    browser.press("Connect");
    browser.sees("Webhook is connected.");
    assert_eq!(column(&home.json(&["connections"]), "name"), ["work", "hook"]);

    for button in ["More: work", "Remove", "Keep its items"] {
        browser.press(button);
    }
    browser.assert_sound();
    browser.press("Remove");
    browser.sees("No longer synced");
    browser.assert_sound();
    assert_eq!(column(&home.json(&["search", "dentist"]), "title"), ["Dentist"]);
    browser.press("Delete its data");
    browser.press("Remove");
    assert_eq!(home.json(&["search", "dentist"]), json!([]));
    assert!(!browser.text("main").contains("No longer synced"));
}

#[test]
fn kept_items_are_no_problem_and_reach_no_remote_model() {
    let desk = Desk::with_mail(&[letter(DANA, "Lease", "Could you sign the lease?")]);
    let model = StandInModel::start(|asked| match asked.results.first() {
        None => Answer::call("search", json!({ "query": "sign" })),
        Some(found) => Answer::text(format!("Found: {found}")),
    });
    desk.ok(&["connect", "model", &model.url()]);
    desk.set("connections.model.local", "false");
    desk.ok(&["disconnect", "mail", "--keep-data"]);

    assert_eq!(column(&desk.json(&["search", "lease"]), "title"), ["Lease"]);
    assert_eq!(desk.json(&["status"])["problems"], json!([]));
    assert!(desk.ok(&["exec", "What is there to sign?"]).contains("Found"));
    assert!(!model.bodies().concat().contains("Lease"));
    desk.ok(&["disconnect", "mail"]);
    assert_eq!(desk.json(&["search", "lease"]), json!([]));
}
