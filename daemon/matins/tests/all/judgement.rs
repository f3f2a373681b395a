//! Whether the owner owes a reply, on the labelled threads that the rules were written with.
//! Those kept aside are for the benchmark alone.

use matins_testkit::threads::{self, Score};

use crate::column;
use crate::fixtures::*;

/// `known` are the threads that the rules get wrong.
#[track_caller]
fn check(folder: &str, known: &[&str]) {
    let threads = threads::read(folder);
    let verdicts = threads::judge(env!("CARGO_BIN_EXE_matins").as_ref(), &threads);
    let wrong = verdicts.iter().filter(|verdict| verdict.is_open != verdict.thread.is_owed);
    let wrong: Vec<_> = wrong.map(|verdict| verdict.thread.name.as_str()).collect();
    let mut known = known.to_vec();
    known.sort_unstable();
    assert_eq!(wrong, known, "{:?}", Score::of(&verdicts));
}

#[test]
fn the_working_half_keeps_its_level() {
    // Its List-Id, with no List-Post, makes it bulk mail.
    check("working", &["group-at-mention"]);
}

#[test]
fn further_threads_keep_theirs() {
    check(
        "further",
        &[
            "alias-club",
            "audit-sample",
            "launch-cheer",
            "n3-almacensur",
            "n3-comptaplus",
            "n3-homestead",
            "n3-nestbox",
            "n3-pagewell",
            "n3-speccheck",
            "n3-toolhire",
            "nm-reread",
        ],
    );
}

#[test]
fn putting_a_request_off_keeps_its_loop_even_if_the_mail_is_flagged_as_answered() {
    let asked = letter(DANA, "Sponsor", "Would you sponsor the meetup?").hours_ago(5).flags("RS");
    let held = sent(DANA, "Re: Sponsor", "Let me check and get back to you.").after(&asked);
    let desk = Desk::with_mail(&[asked, held.clone()]);
    let open = desk.json(&["loops"]);
    assert_eq!(column(&open, "quote"), ["Would you sponsor the meetup?"]);

    desk.deliver(&sent(DANA, "Re: Sponsor", "Yes, we will.").after(&held));
    desk.ok(&["sync"]);
    assert_eq!(desk.loops(), [""; 0]);
}

#[test]
fn a_seller_whom_the_owner_has_answered_before_is_heard() {
    let pitch = "We help companies like yours to grow. Are you open to a quick call?";
    let earlier = letter(RAVI, "Prices", "Do you want our prices?").hours_ago(30);
    let answer = sent(RAVI, "Re: Prices", "Yes.").after(&earlier);
    let desk = Desk::with_mail(&[earlier, answer, letter(RAVI, "known", pitch), letter(DANA, "cold", pitch)]);
    assert_eq!(desk.loops(), ["reply: known"]);
}

#[test]
fn mail_that_earlier_rules_have_read_is_read_again() {
    let desk = Desk::with_mail(&[letter(DANA, "Region", "I can't start without your decision.")]);
    let index = rusqlite::Connection::open(desk.path().join("index.db")).unwrap();
    index.execute_batch("UPDATE readings SET reading = '{}'").unwrap();
    assert_eq!(desk.loops(), [""; 0]);

    index.execute_batch(include_str!("../../../../migrations/index/005_readings.sql")).unwrap();
    assert_eq!(desk.loops(), ["reply: Region"]);
    desk.ok(&["sync"]);
    let kept: String =
        index.query_row("SELECT reading ->> 'ask' FROM readings", [], |row| row.get(0)).unwrap();
    assert_eq!(kept, "I can't start without your decision.");
}
