use matins_testkit::browser::Browser;

use crate::fixtures::*;

#[test]
fn a_person_is_found_and_has_a_page() {
    let desk = Desk::with_mail(&[
        letter(DANA, "Lease <b>now</b>", "Could you sign the lease?").hours_ago(30),
        sent(RAVI, "Seeds", "Here they are."),
    ]);
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.visit("/people");
    browser.sees("Ravi Menon");
    browser.assert_sound();
    browser.visit("/people?q=dana");
    browser.press("Dana Weiss");
    browser.sees("Reply to Dana Weiss: Lease <b>now</b>");
    browser.sees("last contact");
    browser.assert_sound();
}
