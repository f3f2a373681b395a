mod connecting;
mod room;

use matins_channels::MatrixIntegration;
use matins_domain::{
    Channel, Connection, File, Incoming, Integration, Message, Reaction, Remedy, Result, Setup,
};
use matins_testkit::chat::{Keyboard, Screen, Speaker};
use matins_testkit::dialog::ScriptedDialog;
use matins_testkit::relay::Fault;
use matins_testkit::synapse::Synapse;
use serde_json::json;

use crate::contract::contract;
use crate::{deliver, message, open};

contract!(talks, MatrixIntegration, connected().await);

fn setup(synapse: &Synapse) -> Setup {
    let options = [("api-url".into(), synapse.relay.url()), ("owner".into(), synapse.owner.id.clone())];
    Setup { target: synapse.bot.id.clone(), options: options.into() }
}

async fn connect(setup: &Setup, secret: &str) -> Result<Connection> {
    MatrixIntegration.connect(setup, &mut ScriptedDialog::with_secret(secret)).await
}

async fn connected() -> Synapse {
    let synapse = Synapse::start();
    synapse.accept(connect(&setup(&synapse), Synapse::PASSWORD).await.unwrap());
    synapse
}

fn channel(synapse: &Synapse) -> Box<dyn Channel> {
    open(&MatrixIntegration, &synapse.connection())
}

/// All that the owner has sent so far, heard by a new instance as after a restart.
async fn hear(synapse: &Synapse, connection: &Connection, cursor: &mut Option<String>) -> Vec<Incoming> {
    synapse.say(Speaker::Owner, "over");
    let (channel, mut heard) = (open(&MatrixIntegration, connection), Vec::<Incoming>::new());
    while heard.pop_if(|last| last.text == "over").is_none() {
        let received = channel.two_way().unwrap().receive(cursor.as_deref()).await.unwrap();
        heard.extend(received.incoming);
        *cursor = received.cursor;
    }
    heard
}

#[tokio::test]
async fn more_than_one_sync_holds_arrives_once_and_in_order() {
    let (synapse, mut cursor) = (connected().await, None);
    hear(&synapse, &synapse.connection(), &mut cursor).await;
    let said: Vec<String> = (0..105).map(|number| number.to_string()).collect();
    said.iter().for_each(|words| synapse.say(Speaker::Owner, words));
    let heard = hear(&synapse, &synapse.connection(), &mut cursor).await;
    assert_eq!(heard.into_iter().map(|incoming| incoming.text).collect::<Vec<_>>(), said);
    assert!(synapse.relay.take_paths().iter().filter(|path| path.ends_with("/messages")).count() > 1);
}

#[tokio::test]
async fn a_message_whose_answer_was_lost_is_not_doubled() {
    let synapse = connected().await;
    synapse.relay.fail("/send/", 0, Fault::LostAnswer);
    assert_eq!(deliver(&*channel(&synapse), &message("Once")).await.unwrap_err().remedy, Remedy::Wait);
    let parts = deliver(&*channel(&synapse), &message("Once")).await.unwrap();
    assert_eq!(synapse.seen().into_iter().map(|seen| seen.key).collect::<Vec<_>>(), parts);
}

#[tokio::test]
async fn a_reply_quotes_its_message_and_edits_and_notices_are_nothing() {
    let synapse = connected().await;
    let asked = deliver(&*channel(&synapse), &message("Dana asks")).await.unwrap().remove(0);
    let write = |body: &str, relation| {
        synapse.write(json!({ "msgtype": "m.text", "body": body, "m.relates_to": relation }))
    };
    let reply = write(
        &format!("> <{}> Dana asks\n\nyes", synapse.bot.id),
        json!({ "m.in_reply_to": { "event_id": asked } }),
    );
    write("* no", json!({ "rel_type": "m.replace", "event_id": reply }));
    let last = json!({ "event_id": reply });
    write(
        "later",
        json!({ "rel_type": "m.thread", "event_id": asked, "is_falling_back": true, "m.in_reply_to": last }),
    );
    synapse.write(json!({ "msgtype": "m.notice", "body": "!approve" }));
    synapse.write(json!({ "msgtype": "m.location", "body": "Here", "geo_uri": "geo:1,2" }));
    let heard = hear(&synapse, &synapse.connection(), &mut None).await;
    let heard: Vec<_> = heard.iter().map(|it| (&*it.text, it.quoted.as_deref(), it.has_media)).collect();
    assert_eq!(
        heard,
        [("yes", Some("Dana asks"), false), ("later", Some("Dana asks"), false), ("", None, true)]
    );
}

#[tokio::test]
async fn taking_a_thumb_back_withdraws_it_unless_another_has_followed() {
    let (synapse, mut cursor) = (connected().await, None);
    let parts = deliver(&*channel(&synapse), &message("Dana asks")).await.unwrap();
    let seen = synapse.seen().remove(0);
    ["👍", "🎉", "👎"].iter().for_each(|emoji| synapse.react(&seen, emoji));
    let thumbs = hear(&synapse, &synapse.connection(), &mut cursor).await;
    assert_eq!(thumbs.len(), 2);
    for (place, expected) in [(0, vec![]), (1, vec![(Some(Reaction::Withdrawn), parts.first().cloned())])] {
        let path = format!("rooms/{}/redact/{}/{place}", synapse.room(), thumbs[place].key);
        synapse.owner.call("PUT", &path, json!({}));
        let heard = hear(&synapse, &synapse.connection(), &mut cursor).await;
        assert_eq!(heard.into_iter().map(|it| (it.reaction, it.about_part)).collect::<Vec<_>>(), expected);
    }
}

#[tokio::test]
async fn a_reply_ends_the_typing() {
    let synapse = connected().await;
    channel(&synapse).two_way().unwrap().preview("m1", "").await.unwrap();
    deliver(&*channel(&synapse), &Message { kind: "reply".into(), ..message("Yes") }).await.unwrap();
    assert!(!synapse.has_typed());
}

#[tokio::test]
async fn a_file_past_the_servers_limit_is_named_as_such() {
    let synapse = connected().await;
    let files =
        vec![File { name: "a".into(), media_type: "text/plain".into(), bytes: vec![0; (1 << 20) + 1] }];
    deliver(&*channel(&synapse), &Message { files, ..message("") }).await.unwrap();
    assert_eq!(synapse.seen()[0].text, "⚠ a could not be sent: the file is larger than 127.0.0.1 takes.");
}

#[tokio::test]
async fn a_revoked_token_asks_for_a_new_sign_in() {
    let synapse = connected().await;
    synapse.bot.call("POST", "logout/all", json!({}));
    let sending = deliver(&*channel(&synapse), &message("Hello")).await.unwrap_err();
    assert_eq!(channel(&synapse).two_way().unwrap().receive(None).await.unwrap_err(), sending);
    assert!(sending.remedy == Remedy::SignIn && sending.fix.unwrap().contains("matins reconnect matrix"));
}

#[tokio::test]
async fn a_position_that_the_server_does_not_know_names_the_way_out() {
    let (synapse, mut cursor) = (connected().await, None);
    hear(&synapse, &synapse.connection(), &mut cursor).await;
    let mut cursor: serde_json::Value = serde_json::from_str(&cursor.unwrap()).unwrap();
    cursor["since"] = json!("of another server");
    let failure = channel(&synapse).two_way().unwrap().receive(Some(&cursor.to_string())).await.unwrap_err();
    assert!(failure.fix.as_ref().is_some_and(|fix| fix.contains("matins reconnect")), "{failure:?}");
}
