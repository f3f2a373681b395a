use jiff::Timestamp;
use matins_domain::days;
use matins_testkit::browser::Browser;

use crate::fixtures::*;
use crate::talk::found;

#[test]
fn an_events_page_prepares_for_a_one_to_one_and_records_it() {
    let desk = Desk::with_mail(&[letter(DANA, "Contract", "Could you sign the contract?")]);
    let [start, end] = ["1400", "1430"]
        .map(|time| format!(":{}T{time}00Z", (Timestamp::now() + days(2)).strftime("%Y%m%d")));
    desk.put_calendar("work", &[event("Catch-up", &start, &end, &invited("ACCEPTED"))]);
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.visit(&format!("/items/{}", found(&desk, "Catch-up")));
    browser.sees("Reply to Dana Weiss: Contract");
    browser.fill("Raise next time", "The <b>budget</b>");
    browser.press("Save point");
    browser.sees("To raise with Dana Weiss");
    browser.fill("Who will do what, and notes", "Dana will book the room.\nWe talked about hiring.");
    browser.press("Record");
    browser.sees("You are owed");
    let panel = browser.text("#one-to-one");
    assert!(panel.contains("The <b>budget</b>") && panel.contains("We talked about hiring."), "{panel}");
    browser.assert_sound();
    browser.press("Done: The <b>budget</b>");
    browser.sees("Done: The <b>budget</b>");
    assert_eq!(desk.json(&["points"]), serde_json::json!([]));
}
