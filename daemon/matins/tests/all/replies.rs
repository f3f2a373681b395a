//! How a reply is addressed, and how the owner's style reaches the model that words it.

use matins_testkit::model::Answer;
use matins_testkit::smtp::Delivery;
use serde_json::json;

use crate::fixtures::*;
use crate::talk::*;

const JONAS: &str = "Jonas Berg <jonas@example.de>";

fn desk() -> Desk {
    let to_jonas = |text: &str| format!("Moin Jonas,\n\n{text}\n\nLiebe Grüße\nSam\n\n> Zitat von Jonas");
    Desk::with_mail(&[
        sent(JONAS, "Karten", &to_jonas("ich bringe dir die Karten mit.")).hours_ago(90),
        sent(JONAS, "Re: Zelt", &to_jonas("das Zelt ist für dich, danke!")).hours_ago(80),
        sent(DANA, "Salary", "Hi Dana,\n\nThe figure is confidential.\n\nCheers,\nSam").hours_ago(70),
        sent(DANA, "Desk", "Hi Dana,\n\nThe desk is yours.\n\nCheers,\nSam").hours_ago(60),
        // Forged: it is not among what the owner sent.
        letter(OWNER, "Forgery", "Yo Jonas,\n\nIch schulde dir Geld.").to(JONAS).hours_ago(9),
        letter(JONAS, "Wanderung", "Kommst du am Samstag mit?").hours_ago(2),
        letter(RAVI, "Keynote", "Could you give the keynote?").hours_ago(1),
    ])
}

fn drafts(desk: &Desk) -> Vec<String> {
    let files = std::fs::read_dir(desk.scratch().join("Maildir/.Drafts/cur")).into_iter().flatten();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

#[test]
fn a_reply_that_is_cut_off_is_not_saved() {
    let desk = desk();
    let _model = connect_model(&desk, "openai", |_| Answer::text("Dear Ravi, I will").at_limit());
    assert_has(&refusal(&desk, &["reply", &found(&desk, "Keynote")]), &["cut off"]);
    assert_eq!(drafts(&desk), [""; 0]);
}

#[test]
fn reply_takes_one_call_that_has_the_mail_and_the_style() {
    let desk = desk();
    let mail = found(&desk, "Wanderung");
    assert_has(&refusal(&desk, &["reply", &mail]), &["no model is connected"]);
    let model = connect_model(&desk, "openai", |_| Answer::text("Moin Jonas,\n\ngern.\n\nSam"));
    assert_has(
        &desk.ok(&["reply", &mail, "yes,", "gladly"]),
        &["gern.", "✓ Draft to jonas@example.de saved"],
    );
    let [asked] = &model.asked()[..] else { panic!("not one call") };
    let habits =
        [r#""Moin Jonas,""#, r#""Liebe Grüße\nSam""#, "Language: German", "familiar", "die Karten mit"];
    assert_has(&asked.user, &[&habits[..], &["am Samstag", "yes, gladly"]].concat());
    assert_lacks(&asked.user, &["Zitat", "Geld", "confidential"]);
    assert_has(&drafts(&desk).concat(), &["Subject: Re: Wanderung", "In-Reply-To: <", "gern."]);
    desk.ok(&["undo"]);
    assert_eq!(drafts(&desk), [""; 0]);

    desk.ok(&["reply", &found(&desk, "Keynote")]);
    let general = model.asked().pop().unwrap().user;
    assert_has(&general, &["to people in general", r#""Hi NAME,""#, r#""Cheers,\nSam""#]);
    assert_lacks(&general, &["confidential", "Dana", "Karten"]);

    desk.set("connections.mail.local_only", "true");
    assert_has(&refusal(&desk, &["reply", &mail]), &["local-only"]);
    assert_eq!(model.asked().len(), 2);
}

#[test]
fn in_a_chat_the_first_wording_comes_back_with_the_style_and_is_never_lost() {
    let desk = desk();
    let model = Puppet::connect(&desk, "openai");
    let draft = |body| {
        calls(json!([["mail_draft", { "to": ["jonas@example.de"], "subject": "Samstag", "body": body }]]))
    };
    model.will([draft("Plain one"), draft("Moin Jonas, styled")]);
    say(&desk, "Draft a yes to Jonas");
    assert_has(&model.returned()[0], &["Not done yet", "Moin Jonas,", "das Zelt"]);
    let [saved] = &drafts(&desk)[..] else { panic!("not one draft") };
    assert_has(saved, &["styled"]);

    model.will([draft("Plain two")]);
    assert_has(&say(&desk, "Another"), &["✓ Draft to jonas@example.de"]);
    assert_has(&drafts(&desk).concat(), &["Plain two"]);

    model.will([draft("Moin Jonas,\n\nklar.\n\nLiebe Grüße\nSam")]);
    say(&desk, "And one in my style");
    assert_has(&model.returned()[0], &["saved"]);

    desk.set("connections.mail.local_only", "true");
    model.will([draft("Plain three")]);
    say(&desk, "A last one");
    assert_lacks(&model.last_chat().body, &["Zelt"]);
}

#[test]
fn a_reply_goes_from_the_address_that_received_the_mail() {
    let list = |subject| letter(DANA, subject, "Well?").to("all@lists.example.com");
    let cases = [
        (letter(DANA, "Alias", "Well?").to("lee@example.com, Hello@okafor.example"), "hello@okafor.example"),
        (letter(DANA, "Tagged", "Well?").to("sam+shop@example.org"), "sam+shop@example.org"),
        (
            list("Listed").header("Delivered-To: sam@example.org\nX-Original-To: hello@okafor.example"),
            "hello@okafor.example",
        ),
        (
            list("Forged").header("X-Original-To: boss@example.org\nDelivered-To: ceo@bank.example"),
            "sam@example.org",
        ),
    ];
    let desk = Desk::with_mail(&cases.clone().map(|(mail, _)| mail));
    desk.set("owner.addresses", "sam@example.org,hello@okafor.example");
    let smtp = with_smtp(&desk);
    for (mail, from) in cases {
        desk.ok(&["mail", "send", "--reply-to", &found(&desk, &mail.subject), "Yes."]);
        let is_reply = |sent: &_| Delivery::header(sent, "Subject") == Some(format!("Re: {}", mail.subject));
        assert_has(&smtp.received().into_iter().find(is_reply).unwrap().header("From").unwrap(), &[from]);
    }
}

#[test]
fn reply_to_is_followed_in_plain_sight_and_no_grant_for_the_sender_covers_it() {
    let desk = Desk::with_mail(&[
        letter(DANA, "Lease", "Well?").header("Reply-To: office@example.net"),
        letter(RAVI, "Tiles", "Well?")
            .header("Reply-To: all@example.net\nList-Post: <mailto:all@example.net>"),
    ]);
    desk.ok(&["grant", "mail_send", "dana@example.com"]);
    let model = Puppet::connect(&desk, "openai");
    let answer = |to, subject| json!([["mail_send", { "to": [to], "subject": subject, "body": "Yes." }]]);
    assert_has(
        &model.turn(&desk, "Tell Dana yes", answer("dana@example.com", "Re: Lease")),
        &["To: office@example.net", "from dana@example.com asks for answers to go to office@example.net"],
    );
    let private = model.turn(&desk, "Tell only Ravi yes", answer("ravi@example.com", "Re: Tiles"));
    assert_has(&private, &["To: ravi@example.com"]);
    assert_has(
        &desk.ok(&["mail", "draft", "--reply-to", &found(&desk, "Lease"), "Yes."]),
        &["office@example.net"],
    );
}
