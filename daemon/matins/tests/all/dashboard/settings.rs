use matins_actions::{ACTIONS, Effect};
use matins_config::KEYS;
use matins_testkit::browser::Browser;
use matins_testkit::model::{Answer, StandInModel};
use serde_json::json;

use crate::column;
use crate::fixtures::*;

#[test]
fn every_setting_is_found_changed_and_taken_back() {
    let desk = Desk::with_mail(&[]);
    desk.set("brief.time", "7.45");
    let get = |key: &str| desk.ok(&["config", "get", key]).trim().to_owned();
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.visit("/settings");
    browser.assert_sound();
    let shown = browser.evaluate("[...document.querySelectorAll('.setting')].map(form => form.id).sort()");
    let mut keys: Vec<&str> = KEYS.iter().map(|key| key.name).collect();
    keys.sort_unstable();
    assert_eq!(shown, json!(keys));
    assert_eq!(browser.evaluate("document.getElementById('brief.time-value').value"), "07:45");

    browser.fill("Time zone", "Mars/Olympus");
    browser.press("Save: Time zone");
    assert!(browser.text("#timezone .error").starts_with("Time zone: \"Mars/Olympus\" is not"));
    assert_eq!(browser.evaluate("document.activeElement.value"), "Mars/Olympus");
    browser.assert_sound();
    assert_eq!(
        browser.evaluate("[...document.activeElement.list.options].some(it => it.value == 'Asia/Tokyo')"),
        true
    );
    browser.fill("Time zone", "Asia/Tokyo");
    browser.press("Save: Time zone");
    browser.sees("Time zone: Asia/Tokyo");
    assert_eq!(get("timezone"), "Asia/Tokyo");
    browser.press("Undo");
    assert_eq!(get("timezone"), "UTC");
    assert_eq!(browser.evaluate("document.getElementById('timezone-value').value"), "system");

    browser.press("Saturday");
    browser.press("Sunday");
    browser.press("Save: Hourly check");
    browser.press("Turn off: Evening review");
    browser.press("Reset: Morning brief");
    browser.fill("Tier for chat", "high");
    browser.press("Save: Tier for chat");
    assert_eq!(
        ["check.days", "evening.time", "brief.time", "processes.chat"].map(get),
        ["mon,tue,wed,thu,fri", "off", "07:30", "high"]
    );

    browser.fill("Search settings", "CAP daily");
    browser.until("document.querySelectorAll('.setting').length == 3");
    desk.set("budget.daily_usd", "0.75");
    browser.until("document.getElementById('budget.daily_usd-value').value == '0.75'");
    browser.fill("Search settings", "zebra");
    browser.sees("No setting has these words");

    browser.press("Models");
    browser.sees("No model is connected");
    let model = StandInModel::start(|_| Answer::text(""));
    desk.ok(&["connect", "model", &model.url(), "--name", "local"]);
    browser.sees("local · on this machine");
    browser.fill("High model", "local/gpt-6.2-sol");
    browser.press("Save: High model");
    let high = browser.text("#tier-high");
    assert!(high.starts_with("Chat") && high.contains("gpt-6.2-sol"), "{high}");
    browser.press("List the models on offer");
    browser.sees("local/claude-opus-5-5");
    browser.assert_sound();
    desk.ok(&["exec", "Hello"]);
    assert_eq!(model.asked().last().unwrap().model, "gpt-6.2-sol");
}

#[test]
fn permissions_follow_the_registry_and_grants_and_senders_are_kept() {
    let desk = Desk::with_mail(&[]);
    desk.set("web.allow_hosts", "nas.local");
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.visit("/settings/permissions");
    let outward = ACTIONS.iter().filter(|action| action.effect == Effect::Outward).count();
    assert_eq!(browser.evaluate("document.querySelectorAll('#with-approval li').length"), outward);
    for (place, words) in [
        ("#freely", "Draft a mail"),
        ("#on-your-word", "Change a setting"),
        ("#with-approval", "Send mail"),
        ("#never", "Give a grant"),
        ("#never", "Daily cap"),
        ("#hosts", "nas.local"),
    ] {
        assert!(browser.text(place).contains(words), "{place}: {words}");
    }
    browser.press("Keep local");
    browser.sees("Local only");
    assert_eq!(desk.json(&["connections"])[0]["local_only"], true);

    browser.fill("Address", "every one");
    browser.press("Add grant");
    assert!(browser.text("#new-grant .error").contains("is not a destination"));
    browser.fill("Address", "Dana@example.com");
    browser.fill("For", "in 365 days");
    browser.press("Add grant");
    browser.sees("Send mail: dana@example.com");
    assert_eq!(column(&desk.json(&["grants"]), "destination"), ["dana@example.com"]);
    browser.assert_sound();
    browser.press("Revoke");
    assert_eq!(desk.json(&["grants"]), json!([]));

    browser.press("Senders");
    browser.fill("Mail address", "ravi@example.com");
    browser.press("Add sender");
    desk.ok(&["mute", "dana@example.com"]);
    browser.until("document.querySelector('#muted').innerText.includes('dana@example.com')");
    assert!(browser.text("#vips").contains("ravi@example.com"));
    browser.assert_sound();
    browser.press("Unmute");
    browser.sees("Nobody is muted");
}
