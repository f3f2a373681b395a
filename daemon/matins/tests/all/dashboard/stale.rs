use matins_testkit::browser::Browser;

use crate::patience::stale::neglected_desk;

#[test]
fn stale_loops_close_together_and_open_again() {
    let desk = neglected_desk();
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    assert!(!browser.text("#first").contains("Lease"));
    browser.evaluate("document.querySelector('#stale summary').click()");
    browser.evaluate("document.querySelector('#stale [type=checkbox]').click()");
    browser.assert_sound();
    browser.press("Close the ticked ones");
    browser.sees("Closed as stale: 2");
    assert_eq!(desk.loops(), ["reply: Fresh", "reply: Lease"]);
    browser.press("Undo");
    browser.sees("3 loops with nothing new for 10 days");
}
