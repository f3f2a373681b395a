use matins_testkit::attachments::pdf_saying;
use matins_testkit::browser::Browser;

use super::request;
use crate::fixtures::Desk;
use crate::papers::{AIRLINE, flight, marked_up, order};
use crate::talk::{assert_has, assert_lacks};

#[test]
fn trips_and_receipts_have_their_pages() {
    let desk = Desk::with_mail(&[
        marked_up(AIRLINE, "Your flight", &flight("JFK", "BER", "2040-06-14T18:00"), &[]),
        order("Lamps & <Co", "1234.10", &pdf_saying("Lamp")),
    ]);
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.visit("/trips");
    browser.sees("Thu 14 Jun 2040, 18:00 (UTC-04)");
    browser.assert_sound();
    browser.press("Receipts");
    browser.fill("Year, month", "2026-03");
    browser.press("Show");
    browser.sees("Lamps & <Co");
    browser.sees("1 receipt: 1234.10 EUR");
    browser.assert_sound();

    let get = |path: &str| request(&desk, &format!("GET {path}"), "");
    let file = browser.evaluate("document.querySelector('a[download]').getAttribute('href')");
    assert_has(&get(file.as_str().unwrap()), &["content-disposition: attachment", "%PDF-"]);
    assert_has(&get("/receipts/csv?q=2026"), &["text/csv", "\"Lamps & <Co\",1234.10,EUR"]);
    std::fs::write(desk.path().join("other.pdf"), "%PDF-").unwrap();
    assert_lacks(&get("/receipts/files/%2e%2e/other.pdf"), &["%PDF-"]);
}
