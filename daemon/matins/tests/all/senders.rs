//! Muted senders, VIPs, and what closing and snoozing teach the ranking.

use jiff::{SignedDuration, Timestamp};
use matins_testkit::model::{Answer, StandInModel};
use matins_testkit::process::wait_for;

use crate::column;
use crate::fixtures::*;
use crate::talk::assert_has;

const URGENT: &str = "Could you send the signed contract today? It is urgent.";
const ASK: &str = "Could you look at this?";

fn checked(desk: &Desk) -> Vec<String> {
    column(&desk.json(&["run", "check"])["messages"], "text")
}

fn id_of(desk: &Desk, word: &str) -> String {
    column(&desk.json(&["search", word, "--kind", "mail"]), "id").remove(0)
}

fn why(desk: &Desk, word: &str) -> String {
    desk.ok(&["why", &id_of(desk, word)])
}

fn replayed(desk: &Desk, from: &str, to: &str) -> Vec<(String, String)> {
    let messages = &desk.json(&["replay", "--from", from, "--to", to])["messages"];
    let (times, kinds) = (column(messages, "time"), column(messages, "kind"));
    let heads = times.iter().zip(kinds).map(|(time, kind)| format!("{} {kind}", time.get(11..16).unwrap()));
    heads.zip(column(messages, "text")).collect()
}

fn heads(messages: &[(String, String)]) -> Vec<&str> {
    messages.iter().map(|(head, _)| head.as_str()).collect()
}

#[test]
fn a_muted_sender_causes_no_notice_call_or_loop_and_is_still_found() {
    let desk = Desk::with_mail(&[]);
    let model = StandInModel::start(|_| Answer::error(500));
    desk.ok(&["connect", "model", &model.url()]);
    desk.ok(&["mute", "Dana@Example.com"]);
    desk.deliver(&letter(DANA, "Notary", URGENT));
    desk.deliver(&letter(DANA, "Permit", "The permit expires on Friday."));
    desk.deliver(&sent(DANA, "Keys", "Could you return the keys? I'll pay by Friday."));
    assert_eq!((checked(&desk), desk.loops(), model.bodies()), (vec![], vec![], vec![]));
    assert!(!desk.ok(&["brief"]).contains("Dana"));
    assert!(why(&desk, "notary").contains("not told, because the owner has muted its sender"));

    desk.ok(&["unmute", "dana@example.com"]);
    assert_eq!(desk.loops(), ["reply: Notary", "waiting: Keys"]);
}

#[test]
fn muting_hides_invitations_and_lines_in_alerts_but_not_others_in_a_thread() {
    let first = letter(RAVI, "Room", ASK).at("2026-03-01T09:00:00Z");
    let desk = Desk::with_mail(&[letter(DANA, "Re: Room", "Could you call me?").after(&first), first]);
    desk.put_calendar(
        "own",
        &[
            event("Review", ":20260302T100000Z", ":20260302T110000Z", &invited("ACCEPTED")),
            event("Party", ":20260305T180000Z", ":20260305T190000Z", &invited("NEEDS-ACTION")),
        ],
    );
    let alert = || replayed(&desk, "2026-03-02T09:00", "2026-03-02T10:00").pop().unwrap().1;
    assert_eq!(desk.loops_at("2026-03-02"), ["reply: Re: Room", "invite: Party"]);
    assert_has(&alert(), &["You owe\n1. Reply to Dana"]);

    desk.ok(&["mute", "dana@example.com"]);
    assert_eq!(desk.loops_at("2026-03-02"), ["reply: Room"]);
    assert_eq!(alert(), "At 10:00: Review");
}

#[test]
fn the_daemon_tells_of_a_vip_by_rule_past_the_cap_and_on_a_day_without_checks() {
    let desk = Desk::with_mail(&[]);
    let (model, webhook) = (StandInModel::start(|_| Answer::text("NONE")), desk.webhook());
    desk.ok(&["connect", "model", &model.url()]);
    let zone = zone_at_noon();
    desk.set("timezone", &zone);
    let tomorrow = Timestamp::now().in_tz(&zone).unwrap().tomorrow().unwrap();
    desk.set("check.days", &tomorrow.strftime("%a").to_string().to_lowercase());
    desk.set("notices.daily_cap", "0");
    desk.ok(&["vip", "dana@example.com"]);
    let _daemon = desk.start();

    desk.deliver(&letter(RAVI, "Notary", URGENT));
    desk.deliver(&letter(DANA, "Seen", "Hello.").flags("S"));
    desk.deliver(&letter(DANA, "Forged", "Hello.").folder(".Junk"));
    desk.deliver(&letter(DANA, "Water", "The water is off.").header("Precedence: bulk"));
    let message = wait_for("the message", || webhook.messages().pop());
    assert_eq!((&*message.kind, &*message.text), ("vip", "Dana Weiss: Water\n“The water is off.”"));
    desk.ok(&["sync"]);
    wait_for("a verdict", || why(&desk, "seen").contains("has read it").then_some(()));
    wait_for("a verdict", || why(&desk, "forged").contains("junk").then_some(()));
    assert!(why(&desk, "water").contains("made its sender a VIP"));
    assert_eq!((webhook.messages().len(), model.bodies().len()), (1, 0));
}

#[test]
fn a_vip_waits_for_the_end_of_quiet_hours_and_a_flood_goes_to_the_digest() {
    let mut letters: Vec<_> = (10..50)
        .map(|minute| {
            letter(DANA, &format!("Flood {minute}"), "Hello.").at(&format!("2026-03-02T10:{minute}:00Z"))
        })
        .collect();
    letters.push(letter(DANA, "Night", "Hello.").at("2026-03-02T02:00:00Z"));
    letters.push(letter(RAVI, "Other VIP", "Hello.").at("2026-03-02T12:05:00Z"));
    letters.push(letter("Kim <kim@example.com>", "Notary", URGENT).at("2026-03-02T13:05:00Z"));
    letters.push(letter(DANA, "Next day", "Hello.").at("2026-03-03T09:05:00Z"));
    let desk = Desk::with_mail(&letters);
    desk.set("notices.daily_cap", "1");
    desk.ok(&["vip", "dana@example.com"]);
    desk.ok(&["vip", "ravi@example.com"]);
    let messages = replayed(&desk, "2026-03-02", "2026-03-03T12:00");
    assert_eq!(
        heads(&messages).join(", "),
        "07:00 vip, 07:30 brief, 10:10 vip, 10:11 vip, 10:12 vip, 10:13 vip, 12:05 vip, 13:05 notice, \
         20:00 digest, 07:30 brief, 09:05 vip"
    );
    assert!(messages[8].1.contains("Flood 14") && messages[8].1.contains("24 more"), "{}", messages[8].1);
}

#[test]
fn a_vips_loop_ranks_higher() {
    let desk = Desk::with_mail(&[letter(DANA, "Lease", ASK), letter(RAVI, "Room", ASK).flags("F")]);
    assert_eq!(desk.loops(), ["reply: Room", "reply: Lease"]);
    desk.ok(&["vip", &id_of(&desk, "lease")]);
    assert_eq!(desk.loops(), ["reply: Lease", "reply: Room"]);
    assert!(why(&desk, "lease").contains("25 points higher"));
    desk.ok(&["undo"]);
    assert_eq!(desk.loops(), ["reply: Room", "reply: Lease"]);
}

#[test]
fn a_sender_who_is_put_off_sinks_and_stops_interrupting_until_that_is_undone_or_outweighed() {
    let ago = |hours, letter| Letter { time: Timestamp::now() - SignedDuration::from_hours(hours), ..letter };
    let old = ["Alpha", "Beta", "Gamma"].map(|subject| ago(9, letter(DANA, subject, ASK)));
    let new = [ago(3, letter(DANA, "Delta", ASK)), ago(2, letter(RAVI, "Room", ASK))];
    let desk = Desk::with_mail(&[&old[..], &new].concat());
    let is_below_ravi = || {
        let place = |subject: &str| desk.loops().iter().position(|open| open.ends_with(subject)).unwrap();
        place("Delta") > place("Room")
    };
    desk.ok(&["done", &id_of(&desk, "alpha")]);
    assert!(!is_below_ravi() && !why(&desk, "delta").contains("points"), "once is no habit");
    desk.ok(&["snooze", &id_of(&desk, "beta"), "in 3 days"]);
    assert!(is_below_ravi());
    assert!(why(&desk, "delta").contains("10 points lower: "));
    desk.ok(&["undo"]);
    assert!(!is_below_ravi());

    desk.ok(&["snooze", &id_of(&desk, "beta"), "in 3 days"]);
    desk.ok(&["done", &id_of(&desk, "gamma")]);
    desk.deliver(&letter(DANA, "Notary", URGENT));
    assert_eq!(checked(&desk), [""; 0]);
    let explained = why(&desk, "notary");
    for part in
        ["keeps closing or snoozing", "15 points lower", "closed 2 without a reply, snoozed 1 and answered 0"]
    {
        assert!(explained.contains(part), "{explained}");
    }

    desk.deliver(&sent(DANA, "Re: Delta", "It looks fine.").after(&new[0]));
    desk.deliver(&letter(DANA, "Bank", URGENT));
    assert!(checked(&desk)[0].contains("Bank"), "a reply counts the other way");
}
