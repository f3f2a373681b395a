use matins_testkit::discord::StandInDiscord;
use matins_testkit::process::wait_for;
use matins_testkit::slack::StandInSlack;
use matins_testkit::speech::{OGG_OPUS, spoken, whisper_tiny};

use super::*;
use crate::sockets::answer_to;

fn a_voice_a_photo_and_a_thumb<App: Keyboard>(connect: impl FnOnce(&Desk) -> App) {
    let desk = busy_desk();
    desk.ok(&["connect", "whisper", "--model", whisper_tiny().to_str().unwrap()]);
    let (app, _daemon) = (connect(&desk), desk.start());
    let words = spoken("en-us", "Remind me in twenty minutes to call my mother.", OGG_OPUS);
    answer_to(&app, || app.record_voice(&words), "Reminder set");

    let (model, cat) = (Puppet::connect(&desk, "anthropic"), photo("a cat"));
    let answer = answer_to(&app, || app.attach(&cat, "What is this?"), "OK.");
    assert_eq!(model.last_chat().images, [cat.bytes]);

    wait_for_an_empty_outbox(&desk);
    app.react(&answer, "👎");
    wait_for("the thumb", || audited(&desk, &["--type", "rate"]).pop());
}

#[test]
fn over_slack() {
    a_voice_a_photo_and_a_thumb(|desk| StandInSlack::connect(desk));
}

#[test]
fn over_discord() {
    a_voice_a_photo_and_a_thumb(|desk| StandInDiscord::connect(desk));
}

#[test]
fn over_matrix() {
    a_voice_a_photo_and_a_thumb(crate::matrix::connect);
}
