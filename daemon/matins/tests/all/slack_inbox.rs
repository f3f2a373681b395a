//! The owner's Slack messages as items and loops, and replies to them, through the binary.

use matins_testkit::home::TestHome;
use matins_testkit::model::Answer;
use matins_testkit::slack::StandInSlack;
use serde_json::{Value, json};

use crate::column;
use crate::talk::{Puppet, assert_has, assert_lacks, audited, connect_model, found, refusal, say};

const ME: &str = StandInSlack::OWNER;

/// Dana has asked for the slides.
pub fn connect(home: &TestHome) -> StandInSlack {
    let slack = StandInSlack::start();
    slack.said(50, "UDANA", "DDANA", "morning!");
    slack.said(49, "UDANA", "DDANA", "can you send me the roadshow slides?");
    slack.connect_inbox(home);
    home.ok(&["sync"]);
    slack
}

fn loops(home: &TestHome) -> Vec<String> {
    column(&home.json(&["loops"]), "line")
}

fn only_approval(home: &TestHome) -> String {
    let [id] = &column(&home.json(&["approvals"]), "id")[..] else { panic!("not one approval") };
    id.clone()
}

/// Each case is a chat, with the loops that it leaves. A line starts with its author, `>` puts it into the thread
/// of the first line, and `~` lets two hours pass before it.
#[rustfmt::skip]
const CASES: &[(char, &[&str], &str)] = &[
    ('D', &["them hey", "them quick one", "them can you approve my expenses", "them thanks!"], "reply"),
    ('D', &["them ptal when you get a sec"], "reply"),
    ('D', &["them kannst du mir den Link schicken?"], "reply"),
    ('D', &["them deploy is done", "them all green"], ""),
    ('D', &["them hey, how are you?"], ""),
    ('D', &["them this fails ```can you retry? y/n```"], ""),
    ('D', &["them can you review the plan?", "me sure"], ""),
    ('D', &["them can you review the plan?", ">me done"], ""),
    ('D', &["them can you review the plan?", "them nvm, found it"], ""),
    ('D', &["them can you review the plan?", "~them never mind"], ""),
    ('D', &["them can you review the plan?", "~them could you have a look today?"], "reply"),
    ('D', &["them here is the plan", "~them can you book the room?", ">me nice plan"], "reply"),
    ('D', &["them can you review the plan?", "me done", "them and could you sign it?"], "reply"),
    ('D', &["me can you send me the invoice?"], "waiting"),
    ('D', &["me can you send me the invoice?", "them I'll get back to you"], "waiting"),
    ('D', &["me can you send me the invoice?", "them here it is"], ""),
    ('G', &["them can someone book a room?"], "reply"),
    ('G', &["them can someone book a room?", "ravi booked"], ""),
    ('G', &["them can each of you fill in the form?", "ravi done"], "reply"),
    ('G', &["them Ravi, can you book a room?"], ""),
    ('G', &["them @ravi can you book a room?"], ""),
    ('C', &["them @me can you check the logs?"], "reply"),
    ('C', &["them @me", "them can you check the logs?"], "reply"),
    ('C', &["them can you check the logs?", "them @me"], "reply"),
    ('C', &["them @me can you check the logs?", ">ravi odd"], "reply"),
    ('C', &["them @me can you ask @ravi about the logs?", ">ravi odd"], "reply"),
    ('C', &["them @me can you check the logs?", ">me will do"], ""),
    ('C', &["them @me can you check the logs?", "me will do"], ""),
    ('C', &["them @me can you check the logs?", "~me lunch anyone"], "reply"),
    ('C', &["them @me can you check the logs?", ">me done", ">them could you restart it too?"], "reply"),
    ('C', &["them @me can you check the logs?", "~>them @me any news?"], "reply"),
    ('C', &["them @me @ravi can one of you check the logs?"], "reply"),
    ('C', &["them @me @ravi can one of you check the logs?", ">ravi checked"], ""),
    ('C', &["them @ravi can you check the logs? cc @me"], ""),
    ('C', &["them can someone check the logs? cc @me"], ""),
    ('C', &["them thanks @me for the fix", "them @ravi can you deploy it?"], ""),
    ('C', &["them <!here> can someone check the logs?"], ""),
];

#[test]
fn chats_open_and_close_loops() {
    let (home, slack) = (crate::home(), StandInSlack::start());
    for (number, (room, lines, _)) in CASES.iter().enumerate() {
        let (chat, them) = (format!("{room}X{number}X"), format!("UX{number}X"));
        let (mut ago, mut root) = (300, None::<String>);
        for line in *lines {
            let (who, text) = line.split_once(' ').unwrap();
            ago -= if who.contains('~') { 120 } else { 1 };
            let user = match who.trim_start_matches(['~', '>']) {
                "me" => ME,
                "ravi" => "URAVI",
                _ => &them,
            };
            let text = text.replace("@me", &format!("<@{ME}>")).replace("@ravi", "<@URAVI>");
            match root.as_ref().filter(|_| who.contains('>')) {
                Some(root) => drop(slack.replied(ago, user, root, &text)),
                None => drop(root.get_or_insert(slack.said(ago, user, &chat, &text))),
            }
        }
    }
    slack.connect_inbox(&home);
    for _ in 0..2 {
        home.ok(&["sync"]);
        slack.state().pass(1);
    }
    let open = home.json(&["loops"]);
    let fault = |(number, (_, lines, expected)): (usize, &(char, &[&str], &str))| {
        let is_here = |open: &&Value| open["line"].as_str().unwrap().contains(&format!(" x{number}x ("));
        let kinds: String =
            open.as_array().unwrap().iter().filter(is_here).filter_map(|it| it["kind"].as_str()).collect();
        (kinds != *expected).then(|| format!("{lines:?}: {kinds:?}, not {expected:?}\n"))
    };
    let faults: String = CASES.iter().enumerate().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_request_is_found_shown_muted_and_answered() {
    let home = crate::home();
    let slack = connect(&home);
    assert_has(
        &loops(&home).concat(),
        &["Reply to Dana Weiss (Slack): can you send me the roadshow slides?"],
    );
    let before = (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(1)).to_string();
    assert_eq!(home.json(&["loops", "--now", &before]), json!([]));
    let hit = &home.json(&["search", "roadshow from:dana", "--kind", "message"])[0];
    assert_eq!(hit["from"], "dana@example.com");
    let id = hit["id"].as_str().unwrap();
    assert_has(
        &home.ok(&["show", id]),
        &["Link: https://example.slack.com/archives/DDANA/p", "Dana Weiss: morning!"],
    );

    home.ok(&["mute", id]);
    assert!(loops(&home).is_empty());
    home.ok(&["unmute", "dana@example.com"]);
    home.ok(&["done", &column(&home.json(&["loops"]), "id")[0]]);
    slack.said(0, "UDANA", "DDANA", "could you send them today?");
    home.ok(&["sync"]);
    let open = column(&home.json(&["loops"]), "id").remove(0);

    assert_has(&refusal(&home, &["slack", "reply", &open, " "]), &["1 to 4000 characters"]);
    assert_has(
        &home.ok(&["slack", "reply", &open, "On their way"]),
        &["Replied to Dana Weiss", "On their way"],
    );
    assert_eq!((slack.posted().len(), &slack.posted()[0]["thread_ts"]), (1, &Value::Null));
    assert!(loops(&home).is_empty());
}

#[test]
fn only_an_urgent_request_or_a_vips_that_is_left_lying_is_announced_and_only_once() {
    let (home, slack) = (crate::home(), StandInSlack::start());
    let channel = matins_testkit::webhook::WebhookReceiver::start();
    home.ok(&["connect", "webhook", &channel.url()]);
    home.ok(&["config", "set", "timezone", &crate::fixtures::zone_at_noon()]);
    home.ok(&["vip", "lee@example.com"]);
    let model = connect_model(&home, "openai", |_| Answer::text("NONE"));
    slack.said(170, "UKIM", "DKIM", "can you call me? it's urgent");
    slack.connect_inbox(&home);
    home.ok(&["sync"]);
    slack.said(0, "UDANA", "DDANA", "can you approve the refund? it's urgent");
    slack.said(0, "URAVI", "DRAVI", "can you read my draft?");
    slack.said(0, "ULEE", "DLEE", "can you join us?");
    slack.said(0, "ULEE", "GTRIO", "good morning");
    home.ok(&["sync"]);
    home.ok(&["run", "check"]);
    assert!(channel.messages().is_empty());

    let later = (jiff::Timestamp::now() + jiff::SignedDuration::from_mins(20)).to_string();
    let app = crate::sleep::app_at(&home, &later);
    let scene = app.scene().unwrap();
    let observed = app.index.observed_since(scene.news_since()).unwrap();
    let news = scene.news(&observed, |scene| app.loops(scene)).unwrap();
    let lines: String = news.iter().map(|news| news.line.as_str()).collect();
    assert_has(&lines, &["refund", "join us"]);
    assert_lacks(&lines, &["call me", "draft", "morning"]);
    assert!(
        news.iter().all(|news| news.weight == matins_attention::Weight::Certain) && model.asked().is_empty()
    );

    let from = (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(3)).to_string();
    let lived = home.json(&["replay", "--from", &from, "--to", &jiff::Timestamp::now().to_string()]);
    let told = column(&lived["messages"], "text");
    assert_eq!(
        told.iter().filter(|text| text.contains("kim (Slack): can you call me?")).count(),
        1,
        "{told:?}"
    );
}

#[test]
fn a_model_replies_only_by_approval_or_grant() {
    let home = crate::home();
    let (slack, model) = (connect(&home), Puppet::connect(&home, "openai"));
    let id = found(&home, "roadshow");
    let reply =
        |text: &str| json!([["skill", { "name": "mail" }], ["slack_reply", { "id": id, "text": text }]]);
    let ask = |text: &str| model.turn(&home, "Answer Dana", reply(text));
    assert_has(
        &ask("Yes"),
        &["To: Dana Weiss <dana@example.com>", "Answering Dana Weiss: can you send", "Yes"],
    );
    assert!(slack.posted().is_empty());

    slack.state().messages[1]["text"] = "can I have your roadshow budget?".into();
    slack.state().pass(120);
    home.ok(&["sync"]);
    let stale = home.run(&["approve", &only_approval(&home)]);
    assert_has(&(stale.stdout + &stale.stderr), &["edited since"]);

    ask("No");
    slack.fail(0, 504, &[], json!("Gateway Timeout"));
    let id = only_approval(&home);
    home.run(&["approve", &id]);
    refusal(&home, &["approve", &id]);
    assert_eq!(audited(&home, &["--type", "slack_reply", "--result", "unknown"]).len(), 1);
    assert!(slack.posted().is_empty());

    ask("Sorry, no");
    home.ok(&["approve", &only_approval(&home)]);
    home.ok(&["grant", "slack_reply", "dana@example.com"]);
    assert_has(&ask("Ask Ravi"), &["Replied to Dana Weiss"]);
    assert_eq!(column(&json!(slack.posted()), "text"), ["Sorry, no", "Ask Ravi"]);

    slack.state().missing_scope = Some("chat:write");
    ask("Again");
    assert_has(&model.returned().concat(), &["can only read Slack"]);
    assert_eq!(home.json(&["approvals"]), json!([]));
}

#[test]
fn a_local_only_workspace_is_hidden_from_a_remote_model() {
    let home = crate::home();
    let (slack, model) = (connect(&home), Puppet::connect(&home, "openai"));
    let id = found(&home, "roadshow");
    let calls = json!([["skill", { "name": "mail" }], ["read", { "id": id }], ["slack_reply", { "id": id, "text": "Yes" }]]);
    home.ok(&["config", "set", "connections.slack-inbox.local_only", "true"]);
    model.turn(&home, "Answer it", calls);
    assert_lacks(&model.returned().concat(), &["roadshow", "morning", "Dana"]);
    assert!(slack.posted().is_empty() && home.json(&["approvals"]) == json!([]));
}

#[test]
fn a_request_fades_with_its_day_unless_the_plan_has_changed_and_none_outlasts_two_weeks() {
    let (home, slack) = (crate::home(), StandInSlack::start());
    for (user, chat) in [("UDANA", "DDANA"), ("URAVI", "DRAVI")] {
        slack.said(30, user, chat, "can you join us for lunch tomorrow?");
    }
    slack.said(10, "URAVI", "DRAVI", "Friday works too");
    slack.connect_inbox(&home);
    home.ok(&["sync"]);
    let after = |days| {
        let then = (jiff::Timestamp::now() + matins_domain::days(days)).to_string();
        column(&home.json(&["loops", "--now", &then]), "line")
    };
    assert_eq!([0, 3, 15].map(|days| after(days).len()), [2, 1, 0]);
    assert_has(&after(3)[0], &["Ravi"]);
}

#[test]
fn a_draft_is_not_sent_unseen_once_the_chat_has_gone_on() {
    let home = crate::home();
    let slack = connect(&home);
    assert_has(&say(&home, "/loops"), &["1. Reply to Dana Weiss (Slack)"]);
    let lines = "Dana Weiss: morning!\nDana Weiss: can you send me the roadshow slides?";
    assert_has(&say(&home, "open 1"), &[lines, "https://example.slack.com/archives/DDANA/", "reply 1"]);
    assert_has(&say(&home, "reply 1 Tonight"), &["Reply on Slack", "To: Dana Weiss", "Tonight"]);

    slack.said(0, "UDANA", "DDANA", "the short version will do");
    slack.state().pass(3);
    home.ok(&["sync"]);
    assert_has(&say(&home, "send"), &["the short version will do"]);
    assert!(slack.posted().is_empty());
    // The time that it takes to read the new draft.
    std::thread::sleep(std::time::Duration::from_secs(5));
    assert_has(&say(&home, "send"), &["Replied to Dana Weiss"]);
    assert_eq!((column(&json!(slack.posted()), "text"), loops(&home)), (vec!["Tonight".into()], vec![]));
}

#[test]
fn catchup_has_a_draft_for_it_or_says_that_the_token_can_only_read() {
    let home = crate::home();
    let slack = connect(&home);
    let model = connect_model(&home, "openai", |_| Answer::text("Coming up."));
    slack.state().missing_scope = Some("chat:write");
    assert_has(&say(&home, "/catchup"), &["1 of 1", "can only read Slack"]);

    slack.state().missing_scope = None;
    assert_has(&say(&home, "/catchup"), &["1 of 1", "roadshow", "Coming up."]);
    assert_has(&model.asked()[0].user, &["Dana Weiss: morning!\nDana Weiss: can you send"]);
    assert!(slack.posted().is_empty());
    assert_has(&say(&home, "send"), &["Replied to Dana Weiss"]);
    assert_eq!(column(&json!(slack.posted()), "text"), ["Coming up."]);
}
