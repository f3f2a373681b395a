//! Commitments and deadlines in mail, from triage to their end.

use jiff::{SignedDuration, Timestamp, ToSpan};
use matins_testkit::model::{Answer, Asked, StandInModel};
use serde_json::{Value, json};

use crate::column;
use crate::fixtures::*;

const SLIDES: &str = "I'll send the slides in 5 days.";

/// A model that escalates all that it is shown, and reports these quotes and due words for each.
fn desk_with_model(quotes: &'static [(&str, &str)]) -> (Desk, StandInModel) {
    let model = StandInModel::start(move |asked: &Asked| {
        let ids = cited(&asked.user);
        if !asked.tools.iter().any(|tool| tool == "promise") {
            return Answer::text("NONE");
        }
        let promises = ids.iter().flat_map(|id| {
            quotes.iter().map(move |(quote, due)| {
                ("promise".to_owned(), json!({ "id": id, "quote": quote, "due": due }))
            })
        });
        Answer::Calls([("escalate".to_owned(), json!({ "ids": ids }))].into_iter().chain(promises).collect())
    });
    let desk = Desk::with_mail(&[]);
    desk.ok(&["connect", "model", &model.url(), "--name", "model"]);
    (desk, model)
}

fn checked(desk: &Desk) -> Vec<String> {
    column(&desk.json(&["run", "check"])["messages"], "text")
}

fn an_hour_ago(letter: Letter) -> Letter {
    Letter { time: Timestamp::now() - SignedDuration::from_hours(1), ..letter }
}

fn day(mail: &Letter, later: i64) -> String {
    (mail.time.in_tz("UTC").unwrap().date() + later.days()).to_string()
}

#[test]
fn a_commitment_opens_a_loop_that_comes_due_and_fades() {
    let (desk, model) = desk_with_model(&[("send the slides", "in 5 days")]);
    desk.deliver(&sent(DANA, "Lunch", "That was a good lunch."));
    assert_eq!((checked(&desk).len(), model.bodies().len()), (0, 0), "no rule sees a commitment");

    let body = format!("Hi Dana,\n\nThe talk went well. {SLIDES}\n\nSam");
    let mail =
        Letter { time: Timestamp::now() - SignedDuration::from_hours(24), ..sent(DANA, "Talk", &body) };
    desk.deliver(&mail);
    assert_eq!((checked(&desk).len(), checked(&desk).len(), model.bodies().len()), (0, 0, 1));
    let open = &desk.json(&["loops"])[0];
    assert_eq!([&open["kind"], &open["quote"], &open["due"]], ["promise", SLIDES, &day(&mail, 5)]);
    assert!(desk.ok(&["why", open["id"].as_str().unwrap()]).contains("(triage)"));

    let brief = |later| desk.ok(&["brief", "--now", &format!("{}T23:59:59", day(&mail, later))]);
    assert!(!brief(1).contains("Talk"));
    assert!(brief(4).contains(&format!("1. Promised to Dana Weiss: Talk (due tomorrow)\n   “{SLIDES}”")));
    assert!(brief(12).contains("due 7 days ago") && !brief(13).contains("Talk"));

    desk.ok(&["done", open["id"].as_str().unwrap()]);
    assert_eq!(desk.loops(), [""; 0]);
    desk.ok(&["snooze", open["id"].as_str().unwrap(), &day(&mail, 20)]);
    assert!(!brief(19).contains("Talk") && brief(20).contains("Talk"), "a snooze outlasts the fading");
}

#[test]
fn only_a_mails_own_sentences_count_and_no_date_is_guessed() {
    let (desk, _model) = desk_with_model(&[
        ("I will wire 500 euros by Friday.", "by Friday"),
        ("I will give you my car.", ""),
        ("I'll book the room soon.", "soon"),
        ("I'll book the room", "tomorrow"),
        ("I'll call the caterer.", "tomorrow"),
        ("I'll order the cake.", ""),
    ]);
    let body = "I'll book the room soon. I'll call the caterer. I'll order the cake.\n\n> I will wire 500 euros by Friday.";
    desk.deliver(&sent(DANA, "Party", body));
    checked(&desk);
    let loops = desk.json(&["loops"]);
    let mut quotes = column(&loops, "quote");
    quotes.sort();
    assert_eq!(quotes, ["I'll book the room soon.", "I'll call the caterer."]);
    assert_eq!([&loops[0]["due"], &loops[1]["due"]], [&Value::Null; 2]);
    let later = |days: i64| (Timestamp::now() + (24 * days).hours()).to_string();
    assert_eq!((desk.loops_at(&later(13)).len(), desk.loops_at(&later(15)).len()), (2, 0));
}

#[test]
fn a_later_mail_closes_it_only_if_it_delivers() {
    let (desk, _model) = desk_with_model(&[(SLIDES, "in 5 days")]);
    let mail = an_hour_ago(sent(DANA, "Talk", SLIDES));
    desk.deliver(&mail);
    checked(&desk);
    for later in [
        letter(DANA, "Re: Talk", "I look forward to them."),
        sent(DANA, "Re: Talk", "Thanks!"),
        sent(DANA, "Re: Talk", "Sorry, I'll finish them over the weekend."),
        sent(RAVI, "Fwd: Talk", "This is the talk."),
        sent(DANA, "Re: Talk", "Here they are.").folder(".Drafts"),
    ] {
        desk.deliver(&later.answering(&mail));
        desk.ok(&["sync"]);
        assert_eq!(desk.loops(), ["promise: Talk"]);
    }
    desk.deliver(&sent(DANA, "Re: Talk", "Here are the slides.").answering(&mail));
    desk.ok(&["sync"]);
    assert_eq!(desk.loops(), [""; 0]);
}

#[test]
fn a_deadline_opens_a_loop_even_if_read_but_never_beside_a_reply_loop() {
    const PERMIT: &str = "Your parking permit expires in 2 days.";
    let (desk, model) = desk_with_model(&[(PERMIT, "in 2 days")]);
    desk.deliver(&letter(RAVI, "Offer", PERMIT).header("Precedence: bulk"));
    assert_eq!((checked(&desk).len(), model.bodies().len()), (0, 0));

    desk.deliver(&letter(DANA, "Permit", PERMIT).flags("S"));
    desk.deliver(&letter(RAVI, "Parking", &format!("{PERMIT} Could you send me a copy?")));
    assert_eq!(checked(&desk), [""; 0]);
    let mut loops = desk.loops();
    loops.sort();
    assert_eq!(loops, ["promise: Permit", "reply: Parking"]);
    assert!(desk.ok(&["brief"]).contains("Deadline from Dana Weiss: Permit (due "));

    desk.ok(&["mute", "dana@example.com"]);
    assert_eq!(desk.loops(), ["reply: Parking"]);
}

#[test]
fn a_promise_keeps_the_label_of_its_mail() {
    let (desk, model) = desk_with_model(&[(SLIDES, "")]);
    desk.deliver(&sent(DANA, "Talk", SLIDES));
    checked(&desk);
    assert_eq!(desk.loops(), ["promise: Talk"]);
    let app = crate::sleep::app_at(&desk, &Timestamp::now().to_string());
    let label = app.loops(&app.scene().unwrap()).unwrap()[0].mention().label;
    assert_eq!(label, matins_domain::Label::of(&["mail"]));
    drop(app);

    desk.set("connections.model.local", "false");
    desk.set("connections.mail.local_only", "true");
    desk.deliver(&sent(RAVI, "Private", SLIDES));
    checked(&desk);
    assert_eq!(model.bodies().len(), 1, "a remote model is not asked about local-only mail");
}

#[test]
fn mail_beyond_one_calls_room_waits_for_the_next_check() {
    let (desk, model) = desk_with_model(&[(SLIDES, "")]);
    (0..11).for_each(|number| drop(desk.deliver(&sent(DANA, &format!("Talk {number}"), SLIDES))));
    let counts = [(); 3].map(|()| (checked(&desk).len(), desk.loops().len(), model.bodies().len()));
    assert_eq!(counts, [(0, 8, 1), (0, 11, 2), (0, 11, 2)]);
}

#[test]
fn a_day_of_a_hundred_mails_full_of_promises_stays_within_100_kb() {
    let (desk, model) = (Desk::with_mail(&[]), StandInModel::start(|_| Answer::text("NONE")));
    let chat = "We went through the plan for the spring fair at some length, and it looks sound. ".repeat(4);
    let start: Timestamp = "2026-03-04T08:00:00Z".parse().unwrap();
    for number in 0..100 {
        let (subject, time) =
            (format!("Spring fair, part {number}"), start + SignedDuration::from_mins(7 * number));
        desk.deliver(&Letter {
            time,
            ..letter(DANA, &subject, &format!("{chat}The form is due on Friday."))
        });
        if number % 3 == 0 {
            desk.deliver(&Letter { time, ..sent(RAVI, &subject, &format!("{chat}{SLIDES}")) });
        }
    }
    desk.ok(&["sync"]);
    desk.ok(&["connect", "model", &model.url()]);
    desk.ok(&["replay", "--from", "2026-03-04", "--to", "2026-03-05", "--with-model"]);
    let sent = model.bodies().concat();
    assert!(sent.contains(SLIDES) && sent.contains("due on Friday"));
    assert!(sent.len() <= 100_000, "{} bytes", sent.len());
}
