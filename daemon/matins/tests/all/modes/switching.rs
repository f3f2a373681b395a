//! A direct connection in each of the other modes, and back.

use matins_testkit::radicale::Radicale;

use super::*;
use crate::talk::*;

fn settings(home: &TestHome) -> String {
    std::fs::read_to_string(home.path().join("config.toml")).unwrap()
}

#[test]
fn a_mailbox_is_delegated_and_comes_back_without_duplicates_or_announcements() {
    let asking = letter(DANA, "Contract", ASK).hours_ago(3);
    let desk =
        Desk::with_mail(&[asking.clone(), letter(RAVI, "Archive", "An old contract.").hours_ago(2000)]);
    connect_files(&desk, &[]);
    mark(&desk);
    let _daemon = desk.start();
    let meanwhile = letter(RAVI, "Offer", ASK).hours_ago(1);
    let inbox = serve(&desk, "inbox", json!({ "threads": [listed("t", &asking), listed("u", &meanwhile)] }));
    let (prose, before) = (serve(&desk, "prose", "Sign in first."), settings(&desk));
    for (arguments, why) in [
        (&["mail", "delegated"][..], "no tool is named"),
        (
            &["mail", "delegated", "--tool", "write_file"],
            "write_file of \"files\" is not marked as read-only",
        ),
        (&["mail", "delegated", "--tool", READ, "--arguments", "{}"], "read_text_file says:"),
        (
            &["mail", "delegated", "--tool", READ, "--arguments", &prose],
            "no list of mails, but with: Sign in first.",
        ),
        (&["mail", "native", "--via", "mail"], "is not a tool server"),
        (&["mail", "disabled", "--via", "files"], "disabled takes no --via"),
        (&["mail", "off"], "\"off\" is not direct, delegated, native or disabled"),
        (&["files", "delegated"], "Its modes are native, disabled."),
    ] {
        assert_has(&refusal(&desk, &[&["mode"], arguments].concat()), &[why]);
    }
    assert_has(
        &refusal(&desk, &["config", "set", "connections.mail.mode", "disabled"]),
        &["matins mode mail"],
    );
    assert_eq!(settings(&desk), before);

    let changed = desk.ok(&["mode", "mail", "delegated", "--tool", READ, "--arguments", &inbox]);
    assert_has(&changed, &["\"mail\" is now delegated.", "lists 2 mails."]);
    desk.deliver(&meanwhile);
    desk.deliver(&letter(RAVI, "Unlisted", "Only the Maildir has this contract.").hours_ago(1));
    assert_eq!(notices(&desk), [""; 0]);
    let sorted = |mut titles: Vec<String>| {
        titles.sort();
        titles.join(" ")
    };
    assert_eq!(sorted(hits(&desk, "contract")), "Archive Contract Offer");
    assert_eq!((open_loops(&desk).len(), &desk.json(&["unread"])["unread"]), (0, &json!(2)));
    assert_eq!(desk.ok(&["mode"]), "mail: delegated to read_text_file of files\nfiles: native\n");
    let send = ["mail", "draft", "--to", "dana@example.com", "--subject", "Hi", "Hi"];
    assert_has(&refusal(&desk, &send), &["\"mail\" is delegated, so it can only be read"]);

    assert_has(&desk.ok(&["mode", "files", "disabled"]), &["\"mail\" needs it, and stops too."]);
    assert_has(&refusal(&desk, &["sync"]), &["\"files\" is disabled"]);
    desk.ok(&["mode", "files", "native"]);

    desk.ok(&["mode", "mail", "direct"]);
    assert_eq!(notices(&desk), [""; 0]);
    assert_eq!(sorted(hits(&desk, "contract")), "Archive Contract Offer Unlisted");
    assert_eq!(sorted(open_loops(&desk)), "Contract Offer");
    desk.deliver(&letter(DANA, "Annex", ASK));
    assert_has(&notices(&desk).concat(), &["Annex"]);

    assert_has(&desk.ok(&["mode", "mail", "delegated"]), &["lists 2 mails."]);
    desk.ok(&["sync"]);
    desk.ok(&["disconnect", "mail"]);
    assert_eq!(hits(&desk, "contract"), [""; 0]);
}

#[test]
fn a_source_that_is_disabled_or_native_is_left_alone_and_is_no_problem() {
    let (server, desk) = (Radicale::start(), Desk::with_mail(&[letter(DANA, "Contract", ASK).hours_ago(3)]));
    let at = |hours| in_hours(hours).strftime(":%Y%m%dT%H0000Z").to_string();
    server.make_calendar("home");
    server.put_event("home", "review", &calendar(&[event("Review", &at(30), &at(31), "")]));
    desk.connect_with_secret(&["calendar", &server.url(), "--name", "cal"], Radicale::PASSWORD);
    desk.ok(&["sync"]);
    desk.ok(&["grant", "alarms", "cal"]);
    connect_files(&desk, &["--sphere", "work"]);
    assert_has(
        &refusal(&desk, &["mode", "mail", "native", "--via", "files"]),
        &["matins sphere files personal"],
    );
    desk.ok(&["sphere", "files", "personal"]);
    assert_has(&desk.ok(&["mode", "mail", "native", "--via", "files"]), &["\"mail\" is now native."]);
    desk.ok(&["mode", "cal", "disabled"]);

    desk.deliver(&letter(RAVI, "Offer", ASK).hours_ago(1));
    desk.ok(&["remind", "in 3 hours", "Collect the parcel"]);
    assert_eq!((notices(&desk).len(), open_loops(&desk).len(), coming(&desk).len()), (0, 0, 0));
    assert_eq!(hits(&desk, "contract"), ["Contract"]);
    assert_has(
        &desk.run(&["agenda"]).stderr,
        &["\"cal\" is disabled. The agenda and the loops leave it out"],
    );
    assert_lacks(&desk.ok(&["brief", "--now", &in_hours(30).to_string()]), &["⚠", "Review", "calendar"]);
    assert_lacks(&server.text("matins-reminders"), &["parcel"]);
    assert_has(&desk.ok(&["alarms"]), &["\"cal\" is disabled"]);
    assert_has(&refusal(&desk, &["sync", "cal"]), &["\"cal\" is disabled", "matins mode cal direct"]);
    assert_has(
        &desk.ok(&["doctor"]),
        &["mail: is native, and works", "cal: is disabled, and was not checked"],
    );

    let chat = Puppet::connect(&desk, "anthropic");
    let returned = chat.turn(
        &desk,
        "Stop my mail",
        json!([["configure", { "key": "connections.mail.mode", "value": "disabled" }]]),
    );
    assert_has(&chat.last_chat().system, &["\"mail\" is reached only through the tools of \"files\"."]);
    assert_eq!(setting(&desk, "connections.mail.mode"), "native", "{returned}");

    std::fs::rename(desk.scratch().join("Maildir"), desk.scratch().join("Away")).unwrap();
    assert_has(&refusal(&desk, &["mode", "mail", "direct"]), &["\"mail\" stays native: "]);
    std::fs::rename(desk.scratch().join("Away"), desk.scratch().join("Maildir")).unwrap();
    desk.ok(&["mode", "mail", "direct"]);
    desk.ok(&["mode", "cal", "direct"]);
    let asked = chat.asked().len();
    assert_eq!((notices(&desk).len(), chat.asked().len()), (0, asked));
    assert_eq!((open_loops(&desk).len(), coming(&desk)), (2, vec!["Review".to_owned()]));
    desk.ok(&["remind", "in 4 hours", "Tea"]);
    assert_has(&server.text("matins-reminders"), &["parcel", "Tea"]);
}

#[test]
fn a_disabled_channel_gets_nothing_and_a_disabled_model_is_not_called() {
    let desk = Desk::with_mail(&[]);
    let (first, second) = (desk.webhook(), desk.webhook());
    let chat = Puppet::connect(&desk, "anthropic");
    desk.set("channel", "webhook");
    desk.ok(&["mode", "webhook", "disabled"]);
    assert_has(&desk.ok(&["mode", "anthropic", "disabled"]), &["No model is left."]);
    desk.run(&["exec", "How is my day?"]);
    desk.ok(&["run", "morning"]);
    assert_eq!((first.messages().len(), second.messages().len(), chat.asked().len()), (0, 1, 0));
    assert_has(
        &desk.ok(&["mode", "webhook-2", "disabled"]),
        &["No channel is left, so nothing will be sent."],
    );

    desk.ok(&["mode", "anthropic", "direct"]);
    assert_eq!(say(&desk, "How is my day?"), "OK.");
}

#[test]
fn disabling_the_first_model_sends_nothing_to_a_remote_one_that_no_route_names() {
    let desk = Desk::with_mail(&[]);
    let (_local, remote) = (Puppet::connect(&desk, "local"), Puppet::connect(&desk, "anthropic"));
    assert_has(&desk.ok(&["mode", "local", "disabled"]), &["Only a local model"]);
    let ran = desk.run(&["exec", "How is my day?"]);
    assert_has(&(ran.stdout + &ran.stderr), &["\"local\" is disabled"]);
    assert_eq!(remote.asked().len(), 0);
    desk.set("tiers.medium", "anthropic");
    assert_eq!(say(&desk, "How is my day?"), "OK.");
}

#[test]
fn a_reply_is_not_drafted_in_another_account_while_its_own_is_off() {
    let desk = Desk::with_mail(&[letter(DANA, "Contract", ASK).hours_ago(3)]);
    let other = desk.scratch().join("Other");
    ["cur", "new", "tmp"].iter().for_each(|part| std::fs::create_dir_all(other.join(part)).unwrap());
    desk.ok(&["connect", "mail", other.to_str().unwrap(), "--name", "other"]);
    let (chat, id) =
        (Puppet::connect(&desk, "anthropic"), desk.json(&["search", "contract"])[0]["id"].clone());
    desk.ok(&["mode", "mail", "disabled"]);
    let reply =
        json!({ "to": ["dana@example.com"], "subject": "Re: Contract", "body": "Here.", "reply_to": id });
    chat.turn(&desk, "Draft a reply", json!([["mail_draft", reply]]));
    assert_has(&chat.returned()[0], &["is disabled"]);
}

#[test]
fn a_server_is_as_private_as_the_source_that_it_reaches() {
    let desk = Desk::with_mail(&[]);
    connect_files(&desk, &[]);
    desk.ok(&["mode", "mail", "native", "--via", "files"]);
    desk.set("connections.mail.local_only", "true");
    let chat = Puppet::connect(&desk, "anthropic");
    chat.turn(&desk, "What is there?", json!([["mcp_tools", { "server": "files" }]]));
    assert_has(&chat.returned()[0], &["is local-only"]);
    desk.ok(&["sphere", "mail", "work"]);
    assert_has(&desk.run(&["doctor"]).stdout, &["matins sphere files work"]);
}
