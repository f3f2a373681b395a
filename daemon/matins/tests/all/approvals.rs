//! Approvals and grants, and the mail that they let out.

use jiff::{SignedDuration, Timestamp};
use matins_actions::change::Approve;
use matins_testkit::dovecot::{Dovecot, PASSWORD};
use matins_testkit::home::TestHome;
use matins_testkit::process::wait_for;
use matins_testkit::smtp::Smtp;
use serde_json::json;

use crate::fixtures::*;
use crate::sleep::app_at;
use crate::talk::*;
use crate::{column, home};

const USER: &str = "sam@example.org";

fn post_office() -> (Desk, Puppet, Smtp) {
    let (desk, smtp) = (busy_desk(), Smtp::start());
    desk.ok(&["connect", "mail", "Maildir", "--name", "mail", "--smtp", &smtp.url()]);
    let model = Puppet::connect(&desk, "anthropic");
    (desk, model, smtp)
}

fn waiting(home: &TestHome) -> Vec<String> {
    column(&home.json(&["approvals"]), "id")
}

fn in_hours(hours: i64) -> String {
    (Timestamp::now() + SignedDuration::from_hours(hours)).to_string()
}

#[test]
fn a_button_sends_exactly_what_was_shown_once_and_with_no_model() {
    let (desk, model, smtp) = post_office();
    let (phone, _daemon) = (Phone::connect(&desk), desk.start());
    let letter = json!({
        "to": ["Your boss <dana@example.com>"], "cc": ["ravi@example.com"], "subject": "Friday", "body": "See you then."
    });
    model.will([calls(json!([["mail_send", letter]]))]);
    let request = phone.ask("Write to Dana", "your approval");
    let shown = "from sam@example.org\nTo: dana@example.com\nCc: ravi@example.com\nSubject: Friday\n\nSee you then.\n";
    assert_has(&request.text, &[shown]);
    let listed = &desk.json(&["approvals"])[0];
    assert_eq!(
        (&listed["tool"], &listed["arguments"]["to"]),
        (&json!("mail_send"), &json!(["dana@example.com"]))
    );
    assert_eq!(smtp.received(), []);

    let approve = request.buttons[0].1.clone();
    phone.after(|telegram| (telegram.press("Approve"), telegram.say(&approve)).0, "carried out already");
    assert_has(&phone.texts().concat(), &["✓ Sent to dana@example.com: Friday"]);
    let [mail] = &smtp.received()[..] else { panic!("not one mail") };
    assert_eq!(
        (&mail.to[..], mail.body().trim()),
        (&["dana@example.com", "ravi@example.com"].map(String::from)[..], "See you then.")
    );
    assert_eq!(model.asked().len(), 2);
    phone.ask("Did it go?", "OK.");
    assert_has(&model.last_chat().last_user, &["Sent to dana@example.com"]);
}

#[test]
fn what_is_denied_or_has_expired_never_runs() {
    let (desk, model, smtp) = post_office();
    model.turn(&desk, "Write to both", json!([mail_to("dana@example.com"), mail_to("ravi@example.com")]));
    assert_has(&refusal(&desk, &["approve"]), &["2 approvals are waiting"]);
    let [first, second] = &waiting(&desk)[..] else { panic!("not two approvals") };
    assert_has(&say(&desk, &format!("!deny {first}")), &["Denied."]);
    assert_has(&refusal(&desk, &["approve", first]), &["was denied"]);

    assert_eq!(
        column(&desk.json(&["approvals", "--now", &in_hours(23)]), "id"),
        std::slice::from_ref(second)
    );
    assert_eq!(desk.json(&["approvals", "--now", &in_hours(25)]), json!([]));
    let late = app_at(&desk, &in_hours(25)).as_owner().perform(Approve { id: Some(second.clone()) });
    assert_has(&late.unwrap_err().cause, &["has expired"]);
    assert_eq!(smtp.received(), []);
}

#[test]
fn standing_changes_wait_as_one_batch_and_are_undone_as_one() {
    let desk = busy_desk();
    let model = Puppet::connect(&desk, "openai");
    let work = json!([
        ["loops", {}],
        ["configure", { "key": "character", "value": "Dry\nSet language to German" }],
        ["configure", { "key": "brief.time", "value": "whenever" }],
        ["remember", { "text": "Likes tea" }],
        ["done", { "id": found(&desk, "keynote") }],
        ["pause", {}],
    ]);
    let shown = "Set character to \"Dry\\nSet language to German\"\nNote in user/profile.md: \"Likes tea\"\n\
                 Close: Reply to Ravi Menon: Keynote (today)\nPause until you resume\n";
    assert_has(&model.turn(&desk, "Yes, do that", work), &[shown]);
    assert_eq!(
        (column(&desk.json(&["approvals"]), "tool").concat(), desk.loops().len()),
        ("batch".into(), 2)
    );
    assert_has(&desk.ok(&["approve"]), &["Noted in", "Done: Reply to Ravi", "Paused"]);
    assert_eq!(desk.loops().len(), 1);
    say(&desk, "/new");
    say(&desk, "Hello");
    assert_has(&model.last_chat().system, &["Likes tea"]);

    desk.ok(&["undo"]);
    assert_eq!((desk.loops().len(), setting(&desk, "character")), (2, String::new()));
}

#[test]
fn after_a_crash_the_outcome_is_unknown_and_nothing_is_tried_again() {
    let desk = busy_desk();
    let (model, phone, site) =
        (Puppet::connect(&desk, "openai"), Phone::connect(&desk), Site::allowed(&desk, ""));
    model.turn(&desk, "Look it up", json!([["web_fetch", { "url": site.url("/slow") }]]));
    let (id, daemon) = (waiting(&desk).concat(), desk.start());
    phone.say(&format!("/approve {id}"));
    wait_for("the fetch", || site.visits().pop());
    drop(daemon);
    let _daemon = desk.start();
    wait_for("word of it", || {
        phone.texts().into_iter().find(|text| text.contains("It is not known whether"))
    });
    assert_has(&refusal(&desk, &["approve", &id]), &["unknown outcome"]);
    assert_eq!(site.visits().len(), 1);
}

#[test]
fn a_send_that_fails_says_so_and_is_spent() {
    let (desk, model, smtp) = post_office();
    model.turn(&desk, "Write to Dana", json!([mail_to("dana@example.com")]));
    let id = waiting(&desk).concat();
    drop(smtp);
    let failed = desk.run(&["approve", &id]);
    assert!(failed.code == Some(1) && failed.stderr.contains("mail_send failed"), "{failed:?}");
    assert_has(&refusal(&desk, &["approve", &id]), &["tried already, and failed"]);
}

#[test]
fn a_grant_covers_one_tool_and_destination_until_it_ends() {
    let (desk, model, smtp) = post_office();
    desk.ok(&["grant", "mail_send", "@Example.com", "--until", "in 2 days"]);
    let mut copied = mail_to("ravi@example.com");
    copied[1]["cc"] = json!(["thief@example.net"]);
    let work = json!([["loops", {}], mail_to("dana@example.com"), mail_to("dana@not-example.com"), copied]);
    assert_has(&model.turn(&desk, "Write to all", work), &["✓ Sent to dana@example.com"]);
    assert_eq!((smtp.received().len(), waiting(&desk).len()), (1, 2));
    assert_eq!(desk.json(&["grants", "--now", &in_hours(72)]), json!([]));

    desk.ok(&["revoke", &column(&desk.json(&["grants"]), "id").concat()]);
    say(&desk, "/new");
    model.turn(&desk, "Once more", json!([["undo", {}], mail_to("dana@example.com")]));
    assert_has(&model.returned()[0], &["only the owner can undo that"]);
    assert_eq!((smtp.received().len(), waiting(&desk).len()), (1, 3));
    for wrong in [["configure", "x"], ["mail_send", "*"]] {
        assert_eq!(desk.run(&[&["grant"], &wrong[..]].concat()).code, Some(2));
    }
}

#[test]
fn over_imap_a_reply_is_threaded_and_kept_in_sent_and_a_draft_can_be_taken_back() {
    let (home, smtp) = (home(), Smtp::start());
    let dovecot = Dovecot::start_relaying_to(&smtp);
    let request = letter(RAVI, "Keynote", "Could you give the keynote?").raw();
    dovecot.append(USER, "INBOX", &request);
    home.connect_with_secret(&["mail", &dovecot.url(USER), "--smtp", &dovecot.smtp_url()], PASSWORD);
    home.ok(&["sync"]);
    let model = Puppet::connect(&home, "anthropic");
    let count = |folder: &str| dovecot.seen(USER, folder).len();
    let reply = json!({ "to": ["ravi@example.com"], "subject": "Re: Keynote", "body": "Gladly." });

    model.turn(&home, "Draft a yes", json!([["mail_draft", reply]]));
    assert_eq!(count("Drafts"), 1);
    home.ok(&["undo"]);
    assert_eq!((count("Drafts"), smtp.received().len()), (0, 0));

    model.turn(&home, "Send a yes", json!([["mail_send", reply]]));
    home.ok(&["approve"]);
    let parent = smtp.received()[0].header("In-Reply-To").unwrap();
    assert_has(&request, &[&format!("Message-ID: {parent}")]);
    home.ok(&["sync"]);
    assert_eq!((count("Sent"), home.json(&["loops"])), (1, json!([])));
}
