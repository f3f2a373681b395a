//! Loops open and close by themselves.

use crate::column;
use crate::fixtures::*;

const MONDAY: &str = "2026-03-02T09:00:00Z";
const WEDNESDAY: &str = "2026-03-04T08:00:00Z";
const ASK: &str = "Could you send me the signed contract?";

/// Each thread's subject says what it shows; `expected` are the loops that remain.
#[track_caller]
fn check(threads: &[Vec<Letter>], expected: &[&str]) {
    let mut loops = Desk::with_mail(&threads.concat()).loops_at(WEDNESDAY);
    let mut expected = expected.to_vec();
    loops.sort();
    expected.sort_unstable();
    assert_eq!(loops, expected);
}

fn ask(subject: &str) -> Letter {
    letter(DANA, subject, ASK).at(MONDAY)
}

fn followed(first: Letter, next: Letter) -> Vec<Letter> {
    let next = Letter { subject: format!("Re: {}", first.subject), ..next.after(&first) };
    vec![first, next]
}

#[test]
fn only_a_request_to_the_owner_opens_a_reply_loop() {
    let says = |subject, body: &str| vec![letter(DANA, subject, body).at(MONDAY)];
    let list_post = letter(RAVI, "post", ASK).at(MONDAY).to("dev@lists.example.com");
    let both = format!("{OWNER}, {RAVI}");
    check(
        &[
            vec![ask("question")],
            says("request", "Please send me the figures by Friday."),
            vec![
                letter(DANA, "named in cc", "Sam, can you confirm the date?")
                    .at(MONDAY)
                    .to(RAVI)
                    .header(&format!("Cc: {OWNER}")),
            ],
            vec![ask("plus address").to("sam+shop@example.org")],
            says("thanks", "Thanks!"),
            says("quoted", "Got it, thanks.\n\nOn Friday, Sam wrote:\n> Can you check this?"),
            says("signature", "Here are the notes.\n\n-- \nDana\nHave you seen our new site?"),
            vec![ask("mere cc").to(RAVI).header(&format!("Cc: {OWNER}"))],
            vec![ask("newsletter").header("List-Unsubscribe: <https://example.com/leave>")],
            vec![
                list_post
                    .header("List-Id: <dev.lists.example.com>\nList-Post: <mailto:dev@lists.example.com>"),
            ],
            vec![ask("copy of a list post").header("Cc: dev@lists.example.com")],
            vec![letter("no-reply@example.com", "robot", ASK).at(MONDAY)],
            vec![letter(DANA, "for a colleague", "Ravi, can you confirm the date?").at(MONDAY).to(&both)],
            vec![ask("junk").folder(".Junk")],
            vec![ask("deleted").folder(".Trash")],
            vec![ask("too old").at("2026-02-10T09:00:00Z")],
            vec![ask("not yet known").at("2026-03-05T09:00:00Z")],
        ],
        &["reply: question", "reply: request", "reply: named in cc", "reply: plus address"],
    );
}

#[test]
fn only_real_evidence_closes_a_reply_loop() {
    let answer = || sent(DANA, "", "Here it is.");
    let both = format!("{OWNER}, {RAVI}");
    let forwarded = ask("forwarded");
    check(
        &[
            followed(ask("answered"), answer()),
            vec![
                ask("without headers"),
                sent(DANA, "RE: without headers", "Here it is.").at("2026-03-03T09:00:00Z"),
            ],
            vec![ask("flagged as answered").flags("RS")],
            followed(ask("withdrawn"), letter(DANA, "", "Never mind, I found it.")),
            followed(
                ask("colleague was first").to(&both),
                letter(RAVI, "", "Attached.").to(&format!("{DANA}, {OWNER}")),
            ),
            followed(
                letter(DANA, "each", "Could each of you send me your availability?").at(MONDAY).to(&both),
                letter(RAVI, "", "Tuesday.").to(&format!("{DANA}, {OWNER}")),
            ),
            followed(ask("draft"), answer().folder(".Drafts").flags("D")),
            followed(ask("out of office"), answer().header("Auto-Submitted: auto-replied")),
            followed(ask("forged"), answer().folder("")),
            followed(ask("stranger says never mind"), letter("x@example.net", "", "Never mind, I found it.")),
            vec![sent(RAVI, "Fwd: forwarded", "FYI").after(&forwarded), forwarded],
            vec![
                ask("same subject"),
                sent(RAVI, "Re: same subject", "Here it is.").at("2026-03-03T09:00:00Z"),
            ],
        ],
        &[
            "reply: each",
            "reply: draft",
            "reply: out of office",
            "reply: forged",
            "reply: stranger says never mind",
            "reply: forwarded",
            "reply: same subject",
        ],
    );
}

#[test]
fn the_owner_waits_until_a_person_answers() {
    let asked = |subject| sent(DANA, subject, ASK).at(MONDAY);
    check(
        &[
            vec![asked("open")],
            followed(asked("answered"), letter(DANA, "", "Here you go.")),
            followed(asked("away"), letter(DANA, "", "I am away.").header("Auto-Submitted: auto-replied")),
            followed(
                asked("bounced"),
                letter("MAILER-DAEMON@example.com", "", "Your mail could not be delivered."),
            ),
            vec![sent(DANA, "no question", "Here is the contract.").at(MONDAY)],
            vec![sent(OWNER, "note to self", ASK).at(MONDAY)],
        ],
        &["waiting: open", "waiting: away", "waiting: bounced"],
    );
}

#[test]
fn people_whom_the_owner_answers_rank_first() {
    let history = (10..14).flat_map(|day| {
        let earlier =
            |from| letter(from, &format!("{from} {day}"), ASK).at(&format!("2026-01-{day}T09:00:00Z"));
        [followed(earlier(RAVI), sent(RAVI, "", "Sure.")), vec![earlier(DANA)]].concat()
    });
    let today = [
        ask("ignored"),
        letter("new@example.net", "stranger", ASK).at(MONDAY),
        letter(RAVI, "answered", ASK).at(MONDAY),
    ];
    let desk = Desk::with_mail(&history.chain(today).collect::<Vec<_>>());
    assert_eq!(desk.loops_at(WEDNESDAY), ["reply: answered", "reply: stranger", "reply: ignored"]);
}

#[test]
fn a_reply_that_came_later_does_not_change_the_past() {
    let desk = Desk::with_mail(&followed(ask("contract").flags("RS"), sent(DANA, "", "Here it is.")));
    assert_eq!(desk.loops_at("2026-03-02T09:30:00Z"), ["reply: contract"]);
    assert_eq!(desk.loops_at(WEDNESDAY), [""; 0]);
}

#[test]
fn done_holds_across_a_move_until_a_new_request_comes() {
    let first = letter(DANA, "contract", ASK);
    let desk = Desk::with_mail(&[]);
    let file = desk.deliver(&first);
    desk.ok(&["sync"]);
    let open = desk.json(&["loops"]);
    desk.ok(&["done", &column(&open, "id")[0]]);

    std::fs::remove_file(file).unwrap();
    desk.deliver(&first.clone().folder(".Archive"));
    desk.ok(&["sync"]);
    assert_eq!(desk.loops(), [""; 0]);
    assert_eq!(desk.json(&["search", "contract"])[0]["id"], open[0]["sources"][0]);

    desk.deliver(&letter(DANA, "Re: contract", "Any update on this?").answering(&first));
    desk.ok(&["sync"]);
    assert_eq!(desk.loops(), ["reply: Re: contract"]);
}

#[test]
fn mail_that_was_just_imported_keeps_its_own_dates() {
    let desk = Desk::with_mail(&[]);
    let now = jiff::Timestamp::now().strftime("%a %b %e %T %Y");
    let letters = [ask("recent"), ask("old").at("2026-01-05T09:00:00Z")];
    std::fs::write(
        desk.scratch().join("in.mbox"),
        letters.map(|letter| format!("From x {now}\n{}\n", letter.raw())).concat(),
    )
    .unwrap();
    desk.ok(&["connect", "mail", "in.mbox"]);
    desk.ok(&["sync"]);
    assert_eq!((desk.loops_at(WEDNESDAY), desk.loops()), (vec!["reply: recent".to_owned()], vec![]));
}

#[test]
fn the_calendar_opens_clashes_and_invitations() {
    let at = |title, start, end, more: &str| {
        event(title, &format!(":20260304T{start}00Z"), &format!(":20260304T{end}00Z"), more)
    };
    let desk = Desk::with_mail(&[]);
    let mut events = vec![
        at("Review", "1000", "1100", ""),
        at("Dentist", "1030", "1130", ""),
        at("Back to back", "1130", "1200", ""),
        at("Shown as free", "1000", "1200", "TRANSP:TRANSPARENT\n"),
        at("Declined", "1000", "1200", &invited("DECLINED")),
        at("Cancelled", "1000", "1200", "STATUS:CANCELLED\n"),
        event("Holiday", ";VALUE=DATE:20260304", ";VALUE=DATE:20260305", ""),
        at("Workshop", "1500", "1600", &invited("NEEDS-ACTION")),
    ];
    desk.put_calendar("own", &events);
    desk.put_calendar("copy", &events[..1]);
    desk.put_calendar("family", &[at("School play", "1000", "1600", "")]);
    desk.set("connections.family.role", "info");
    assert_eq!(desk.loops_at(WEDNESDAY), ["conflict: Review / Dentist", "invite: Workshop"]);
    let titles = column(&desk.json(&["agenda", "--now", WEDNESDAY]), "title");
    assert_eq!(
        titles,
        ["Holiday", "Review", "Shown as free", "School play", "Dentist", "Back to back", "Workshop"]
    );

    events[1] = at("Dentist", "1300", "1400", "");
    events[7] = at("Workshop", "1500", "1600", &invited("ACCEPTED"));
    desk.put_calendar("own", &events);
    assert_eq!(desk.loops_at(WEDNESDAY), [""; 0]);
}

#[test]
fn a_task_is_a_loop_from_its_due_date_until_it_is_ticked() {
    let note = "-\u{a0}[ ] Pay rent\u{a0}📅 2026-03-04\n- [ ] Call the bank 📅 2026-03-01\n- [ ] Later 📅 2026-04-01\n\
                - [ ] Ancient 📅 2019-01-01\n- [ ] Some day\n";
    let desk = Desk::with_mail(&[]);
    desk.put_note("todo.md", note);
    assert_eq!(desk.loops_at(WEDNESDAY), ["task: Pay rent", "task: Call the bank"]);
    desk.put_note("todo.md", &note.replacen("[ ]", "[x]", 1));
    assert_eq!(desk.loops_at(WEDNESDAY), ["task: Call the bank"]);
    desk.ok(&["done", &column(&desk.json(&["loops", "--now", WEDNESDAY]), "id")[0]]);
    assert_eq!(desk.loops_at(WEDNESDAY), [""; 0]);
}

#[test]
fn what_a_removed_source_left_behind_is_found_but_no_longer_part_of_the_day() {
    let desk = Desk::with_mail(&[letter(DANA, "Lease", "Could you sign the lease?")]);
    desk.put_calendar(
        "work",
        &[event("Stand-up", ":20200101T090000Z", ":20200101T091500Z", "RRULE:FREQ=DAILY\n")],
    );
    let day = || (desk.loops().len(), desk.json(&["agenda"]).as_array().unwrap().len());
    assert_eq!(day(), (1, 1));
    for name in ["mail", "work"] {
        desk.ok(&["disconnect", name, "--keep-data"]);
    }
    assert_eq!(day(), (0, 0));
    assert_eq!(desk.json(&["search", "lease"])[0]["title"], "Lease");
}
