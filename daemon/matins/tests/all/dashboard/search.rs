use std::collections::HashSet;
use std::fs;

use jiff::{SignedDuration, Timestamp};
use matins_testkit::browser::Browser;
use serde_json::json;

use crate::fixtures::*;

fn all(browser: &mut Browser, selector: &str) -> Vec<String> {
    let texts = format!("[...document.querySelectorAll({})].map(it => it.textContent)", json!(selector));
    serde_json::from_value(browser.evaluate(&texts)).unwrap()
}

#[test]
fn results_come_while_typing_marked_and_by_kind() {
    let desk = Desk::with_mail(&[
        letter(DANA, "Lease <b>now</b>", "The greenhouse lease is ready.").at("2025-03-01T09:00:00Z"),
        letter(RAVI, "Seeds", "Two greenhouses, then."),
    ]);
    desk.put_note("Garden.md", "Air the **greenhouse** daily.");
    fs::write(desk.path().join("memory/projects/shed.md"), "Next to the greenhouse.\n").unwrap();
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.press("Search");
    browser.sees("projects/shed");
    browser.assert_sound();

    browser.fill("Search everything", "greenh");
    browser.until("document.querySelectorAll('mark').length === 4");
    assert!(all(&mut browser, "mark").iter().all(|mark| mark.starts_with("greenhouse")));
    assert_eq!(
        browser.evaluate("[document.activeElement.value, location.search]"),
        json!(["greenh", "?q=greenh&kind="])
    );
    browser.assert_sound();
    for query in ["greenhouse from:dana", "greenhouse before:2025-04"] {
        browser.fill("Search everything", "\"unbalanced AND (");
        browser.sees("Nothing matches");
        browser.fill("Search everything", query);
        browser.sees("1 RESULT");
        assert_eq!(all(&mut browser, "#results .line"), ["mail: Lease <b>now</b>"]);
    }

    browser.fill("Search everything", "greenhouse");
    browser.press("Notes");
    browser.until("!document.querySelector('#results').innerText.includes('Lease')");
    browser.press("note:");
    assert_eq!(browser.text(".prose strong"), "greenhouse");
    browser.assert_sound();

    browser.visit("/search?q=greenhouse&kind=memory");
    browser.press("memory:");
    assert_eq!(browser.evaluate("location.pathname"), "/memory/projects/shed.md");
}

#[test]
fn the_inbox_lists_each_thread_of_every_account_once_and_in_order() {
    let hours_ago = |hours| (Timestamp::now() - SignedDuration::from_hours(hours)).to_string();
    // They arrive in another order than that of their dates.
    let numbers = (0..85_i64).map(|number| number * 7 % 85);
    let numbered = |number: i64| {
        letter(RAVI, &format!("Note {number}"), "Hello.").at(&hours_ago(10 + number)).flags("S")
    };
    let first = letter(DANA, "Lease", "Could you sign it?").at(&hours_ago(200));
    let mut letters: Vec<Letter> = numbers.map(numbered).collect();
    letters.extend([
        letter(DANA, "Re: Lease", "> Could you sign it?\nAny news?")
            .at(&hours_ago(3))
            .answering(&first)
            .flags("S"),
        letter(DANA, "Filed", "Done.").folder(".Archive"),
        letter(DANA, "Prize", "You won.").folder(".Junk"),
        first,
    ]);
    let desk = Desk::with_mail(&letters);
    let attached = "Content-Type: application/pdf\nContent-Disposition: attachment; filename=plan.pdf";
    let plan = letter(RAVI, "Plan", "JVBERi0=").at(&hours_ago(1)).raw();
    for part in ["cur", "new", "tmp"] {
        fs::create_dir_all(desk.scratch().join("Work").join(part)).unwrap();
    }
    fs::write(
        desk.scratch().join("Work/new/1"),
        plan.replace("Content-Type: text/plain; charset=utf-8", attached),
    )
    .unwrap();
    desk.ok(&["connect", "mail", "Work", "--name", "work"]);
    desk.ok(&["sync"]);
    let _daemon = desk.start();
    let mut browser = Browser::signed_in(&desk);
    browser.visit("/inbox");
    assert_eq!(all(&mut browser, ".unread .line"), ["Plan", "Re: Lease"]);
    assert_eq!(all(&mut browser, ".threads li:has(.i-clip) .line"), ["Plan"]);
    assert_eq!(all(&mut browser, ".unread .badge"), ["work", "2 mails", "mail"]);
    assert_eq!(all(&mut browser, ".unread .line + .small").last().unwrap(), "Any news?");
    browser.assert_sound();

    let mut titles = all(&mut browser, ".line");
    for page in 0..2 {
        browser.press("Older");
        desk.deliver(&letter(DANA, &format!("Meanwhile {page}"), "New."));
        desk.ok(&["sync"]);
        titles.extend(all(&mut browser, ".line"));
    }
    let notes = (0..85).map(|number| format!("Note {number}"));
    assert_eq!(titles, ["Plan", "Re: Lease"].map(String::from).into_iter().chain(notes).collect::<Vec<_>>());
    assert_eq!(all(&mut browser, ".pager a"), ["Newest"]);

    browser.press("All mail");
    let titles: HashSet<String> = all(&mut browser, ".line").into_iter().collect();
    assert!(titles.contains("Filed") && titles.contains("Meanwhile 1") && !titles.contains("Prize"));
    browser.visit("/inbox?after=soon");
    browser.sees("no place in the inbox");
}
