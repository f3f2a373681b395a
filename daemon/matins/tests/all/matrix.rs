//! The conversation over a real Synapse, and delivery through a real ntfy, with the daemon running.

use matins_domain::Connection;
use matins_testkit::chat::{Keyboard, Screen, Speaker};
use matins_testkit::ntfy::Ntfy;
use matins_testkit::process::wait_for;
use matins_testkit::synapse::Synapse;
use serde_json::json;

use crate::column;
use crate::fixtures::*;
use crate::talk::*;

pub fn connect(desk: &Desk) -> Synapse {
    let synapse = Synapse::start();
    let arguments =
        ["matrix", &synapse.bot.id, "--owner", &synapse.owner.id, "--api-url", &synapse.relay.url()];
    desk.connect_with_secret(&arguments, &format!("{}\r\n", Synapse::PASSWORD));
    let invitations = synapse.owner.sync()["rooms"]["invite"].take();
    let room = invitations.as_object().unwrap().keys().next();
    synapse.accept(Connection::new("matrix", "matrix", &json!({ "room": room }), None).unwrap());
    synapse
}

fn shown(app: &impl Screen, part: &str) -> String {
    wait_for(part, || app.seen().into_iter().map(|seen| seen.text).find(|text| text.contains(part)))
}

#[test]
fn commands_and_approvals_are_typed_and_a_spoilt_room_is_one_problem() {
    let desk = busy_desk();
    let (model, synapse) = (Puppet::connect(&desk, "anthropic"), connect(&desk));
    synapse.say(Speaker::Owner, "!today");
    let _daemon = desk.start();
    shown(&synapse, "Reply to Ravi");

    model.will([calls(json!([mail_to("dana@example.com")]))]);
    synapse.say(Speaker::Owner, "Write to Dana");
    let request = shown(&synapse, "your approval");
    let id = column(&desk.json(&["approvals"]), "id").concat();
    assert!(request.ends_with(&format!("!approve {id} · !deny {id}")), "{request}");
    synapse.say(Speaker::Owner, &format!("!deny {id}"));
    wait_for("the denial", || (desk.json(&["approvals"]) == json!([])).then_some(()));
    wait_for_an_empty_outbox(&desk);

    let third = json!({ "user_id": synapse.stranger.id });
    synapse.bot.call("POST", &format!("rooms/{}/invite", synapse.room()), third);
    wait_for("the listener", || desk.ok(&["logs"]).contains("(incoming): someone else").then_some(()));
    desk.run(&["run", "morning"]);
    assert_eq!(desk.ok(&["brief"]).matches("someone else is in the Matrix room").count(), 1);
}

#[test]
fn ntfy_warns_of_a_public_topic_keeps_it_secret_and_gets_word_of_the_brief() {
    let (desk, ntfy) = (busy_desk(), Ntfy::start(&[]));
    let said = desk.run(&["connect", "ntfy", &ntfy.url()]);
    assert_has(&said.stderr, &["Anyone who knows", "matins approve"]);
    let settings = std::fs::read_to_string(desk.path().join("config.toml")).unwrap();
    assert_has(&settings, &["public = true"]);
    desk.ok(&["run", "morning"]);
    shown(&ntfy, "Morning brief: 1.");
    assert_lacks(&[settings, said.stdout, desk.ok(&["connections"])].concat(), &[Ntfy::TOPIC]);
}
