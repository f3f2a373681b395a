use matins_domain::Person;
use serde_json::json;

use crate::{ME, Stage, StandInSlack};

const DAY: i64 = 24 * 60;

#[tokio::test]
async fn direct_messages_groups_mentions_and_their_threads_are_read_and_nothing_else() {
    let mut stage = Stage::new().await;
    let slack = &stage.slack;
    slack.said(15 * DAY, "UDANA", "DDANA", "too old");
    let first = slack.said(90, "UDANA", "DDANA", "hi");
    slack.said(90, "UDANA", "DDANA", "hidden from search");
    slack.replied(89, ME, &first, "in a thread");
    slack.said(80, "URAVI", "GTRIO", "to the group");
    slack.said(72, "ULEE", "CGENERAL", "chatter");
    let mention = slack.said(70, "URAVI", "CGENERAL", &format!("<@{ME}> look"));
    slack.replied(69, "ULEE", &mention, "me too");
    let root = slack.said(60, "ULEE", "PSECRET", "a plan");
    slack.replied(59, "UDANA", &root, &format!("<@{ME}|sam> agreed?"));

    slack.said(50, "URAVI", "CRANDOM", "<!here> <!channel> <!subteam^S1|@ops> lunch?");
    slack.said(50, "UCIBOT", "CBUILDS", &format!("<@{ME}> can you fix it?"));
    slack.said(50, "", "CALERTS", &format!("<@{ME}> wake up"));
    slack.said(50, "UCIBOT", "GTRIO", "a bot in the group");
    slack.said(50, "USLACKBOT", "DSLACKBOT", "a reminder");
    slack.said(50, ME, StandInSlack::CHAT, "to Matins");
    slack.said(45, "U00000BOT", StandInSlack::CHAT, "Shall I send it?");
    slack.state().record(
        40,
        json!({ "user": "UDANA", "channel": "GTRIO", "subtype": "group_join", "text": "joined" }),
    );

    let methods = stage.poll(0).await;
    assert_eq!(
        stage.texts(),
        [
            "hi",
            "hidden from search",
            "in a thread",
            "to the group",
            "@Sam Okafor look",
            "me too",
            "a plan",
            "@Sam Okafor agreed?"
        ]
    );
    let titles = ["hi", "to the group", "look", "a plan"].map(|part| stage.item(part).title.clone());
    assert_eq!(titles, ["Dana Weiss", "dana, ravi, sam", "#general", "#secret"]);
    let reading = ["search.messages", "users.info", "conversations.history", "conversations.replies"];
    assert!(methods.iter().all(|method| reading.contains(&method.as_str())), "{methods:?}");
}

#[tokio::test]
async fn a_message_has_names_addresses_files_quotations_and_a_link() {
    let mut stage = Stage::new().await;
    let root = stage.slack.said(9, "UGHOST", "GTRIO", "boo");
    let ts = stage.slack.state().record(5, json!({
        "user": "UDANA", "channel": "GTRIO", "thread_ts": root, "subtype": "file_share", "files": [{ "name": "q3.pdf" }],
        "text": "<@URAVI> &lt;b&gt; <https://a.example/p|the plan>",
        "attachments": [{ "is_share": true, "text": "one\ntwo" }, { "text": "a preview" }],
    }));
    stage.poll(0).await;
    let item = stage.item("plan");
    assert_eq!(item.text, "@Ravi Menon <b> the plan (https://a.example/p)\n> one\n> two\n📎 q3.pdf");
    assert_eq!(item.from, Some(Person::new("Dana Weiss", "dana@example.com")));
    let (message, number) = (item.details.message().unwrap(), ts.replace('.', ""));
    assert_eq!(message.mentioned, [Person::new("Ravi Menon", "ravi@example.com")]);
    assert_eq!(
        message.url,
        format!("https://example.slack.com/archives/GTRIO/p{number}?thread_ts={root}&cid=GTRIO")
    );
    assert_eq!(stage.item("boo").from, Some(Person::new("UGHOST", "ughost@slack.invalid")));
}

#[tokio::test]
async fn edits_deletions_reactions_and_late_replies_are_found() {
    let mut stage = Stage::new().await;
    let slack = &stage.slack;
    let [edited, deleted, liked] = ["typo", "oops", "ok?"].map(|text| slack.said(3, "UDANA", "DDANA", text));
    let mention = slack.said(3, "URAVI", "CGENERAL", &format!("<@{ME}> <@ULEE> anyone?"));
    let doomed = slack.replied(2, "URAVI", &mention, "in the thread");
    stage.poll(0).await;
    let (id, puts) = (stage.item("typo").id, stage.sink.puts);

    stage.slack.state().message(&edited)["text"] = "fixed".into();
    stage.slack.state().message(&liked)["reactions"] = json!([{ "name": "+1::skin-tone-2", "users": [ME] }]);
    stage.slack.state().message(&edited)["reactions"] = json!([{ "name": "eyes", "users": [ME] }]);
    stage.slack.state().messages.retain(|message| message["ts"] != deleted && message["ts"] != doomed);
    stage.slack.replied(0, "ULEE", &mention, "on it");
    stage.poll(4).await;
    stage.poll(10).await;
    assert_eq!(stage.texts(), ["fixed", "ok?", "@Sam Okafor @lee anyone?", "on it"]);
    assert_eq!((stage.item("fixed").id, stage.sink.puts), (id, puts + 3));
    let is_acknowledged = |part| stage.item(part).details.message().unwrap().is_acknowledged;
    assert!(is_acknowledged("ok?") && !is_acknowledged("fixed"));
}

#[tokio::test]
async fn the_owners_answer_to_an_old_mention_is_found_by_the_next_poll() {
    let mut stage = Stage::new().await;
    let mention = stage.slack.said(3 * DAY, "URAVI", "CGENERAL", &format!("<@{ME}> well?"));
    stage.poll(0).await;
    assert_eq!(stage.poll(2).await, ["search.messages"; 3]);
    stage.slack.replied(0, ME, &mention, "yes");
    stage.slack.said(0, ME, "CRANDOM", "elsewhere");
    stage.poll(2).await;
    assert_eq!(stage.texts(), ["@Sam Okafor well?", "yes"]);
    assert_eq!(stage.poll(1).await, ["search.messages"; 2]);
}

#[tokio::test]
async fn a_message_that_search_learns_of_late_is_not_missed() {
    let mut stage = Stage::new().await;
    stage.poll(0).await;
    stage.poll(20).await;
    stage.slack.said(10, "UDANA", "DDANA", "slow");
    stage.poll(2).await;
    assert_eq!(stage.texts(), ["slow"]);
}

#[tokio::test]
async fn a_chat_that_is_gone_fails_nothing() {
    let mut stage = Stage::new().await;
    stage.slack.said(3, "URAVI", "PSECRET", &format!("<@{ME}> well?"));
    stage.poll(0).await;
    stage.slack.state().messages.clear();
    stage.poll(10).await;
    assert!(stage.texts().is_empty());
}
