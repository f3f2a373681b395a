//! What happens when the right channel is failing, missing or public.

use matins_testkit::chat::Screen;
use matins_testkit::ntfy::Ntfy;
use serde_json::json;

use super::*;

#[test]
fn a_message_waits_for_its_own_channel_and_the_other_hears_only_that_it_fails() {
    let desk = two_lives();
    let (work, personal) = (channel(&desk, "work"), channel(&desk, "personal"));
    work.fail_with(Some(403));
    assert_has(&refusal(&desk, &["run", "morning"]), &["kept for another try"]);
    desk.run(&["run", "check"]);
    assert_has(&of_kind(&personal, "problem").concat(), &["\"work\" is not working"]);
    work.fail_with(None);
    desk.ok(&["run", "check"]);
    assert_eq!(of_kind(&work, "brief").len(), 1);
    assert_lacks(&all_of(&personal), &[WORK]);
    assert_lacks(&all_of(&work), &[HOME]);
}

#[test]
fn a_problem_goes_to_its_sources_channel_and_no_other_complaint_is_quoted() {
    let desk = two_lives();
    let (work, personal) = (channel(&desk, "work"), channel(&desk, "personal"));
    let now = jiff::Timestamp::now().to_string();
    let app = crate::sleep::app_at(&desk, &now);
    for (subject, cause) in
        [("home (attachments)", "Marzipan.pdf is odd"), ("the journal", "it refused Marzipan and Zircon")]
    {
        app.note_outcome::<()>(subject, &Err(matins_domain::Failure::fix(cause)));
    }
    drop(app);
    desk.ok(&["run", "morning"]);
    assert_has(&of_kind(&personal, "problem").concat(), &["Marzipan.pdf is odd"]);
    assert_has(&of_kind(&work, "problem").concat(), &["\"the journal\" is not working"]);
    assert_eq!(of_kind(&work, "problem").len() + of_kind(&personal, "problem").len(), 2);
    assert_lacks(&all_of(&work), &[HOME]);
    assert_lacks(&all_of(&personal), &[WORK]);
}

#[test]
fn a_sphere_that_no_channel_carries_is_a_problem_and_its_messages_wait() {
    let desk = two_lives();
    let personal = channel(&desk, "personal");
    desk.ok(&["run", "morning"]);
    assert_has(&of_kind(&personal, "problem").concat(), &["No channel carries work", "--carries work"]);
    assert_lacks(&all_of(&personal), &[WORK]);

    let work = channel(&desk, "work");
    desk.ok(&["run", "check"]);
    assert_has(&of_kind(&work, "brief")[0], &["Zircon contract"]);
    assert_lacks(&desk.ok(&["brief"]), &["No channel carries"]);
}

#[test]
fn a_mark_that_is_set_later_covers_what_already_waits() {
    let desk = two_lives();
    desk.ok(&["sphere", "home", "work"]);
    let (work, personal) = (channel(&desk, "work"), channel(&desk, "personal"));
    work.fail_with(Some(403));
    desk.run(&["run", "morning"]);
    desk.ok(&["sphere", "home", "personal"]);
    work.fail_with(None);
    desk.ok(&["run", "check"]);
    let delivered: String = work.messages().into_iter().map(|message| message.text).collect();
    assert_lacks(&delivered, &[HOME]);
    assert_lacks(&all_of(&personal), &[WORK]);
    assert_has(&(delivered + &all_of(&personal)), &["Morning brief: 1. This channel may not carry it"]);
    assert_has(&desk.ok(&["messages"]), &["Marzipan cake"]);
}

#[tokio::test]
async fn a_reminder_that_a_model_made_of_both_spheres_rings_without_its_text() {
    let desk = two_lives();
    let (work, personal) = (channel(&desk, "work"), channel(&desk, "personal"));
    let model = Puppet::connect(&desk, "anthropic");
    let remind = |text: &str| json!(["remind", { "when": "in 5 minutes", "text": text }]);
    model.turn(
        &desk,
        "Remind me to water the ferns",
        json!([["loops", {}], remind("Water the ferns"), remind("Zircon, then Marzipan")]),
    );
    wake(&desk, &work, &(jiff::Timestamp::now() + jiff::SignedDuration::from_mins(6)).to_string()).await;
    assert_has(&of_kind(&personal, "reminder").concat(), &["Water the ferns"]);
    assert_has(&of_kind(&work, "reminder").concat(), &["Reminder: 1."]);
    assert_lacks(&(all_of(&work) + &all_of(&personal)), &["Zircon, then"]);
    assert_has(&desk.ok(&["messages"]), &["Zircon, then Marzipan"]);
}

#[test]
fn a_public_topic_gets_kind_and_count_and_the_content_is_not_lost() {
    let (desk, ntfy) = (two_lives(), Ntfy::start(&[]));
    desk.ok(&["connect", "ntfy", &ntfy.url()]);
    desk.ok(&["run", "morning"]);
    assert_has(&desk.ok(&["messages"]), &["Zircon contract", "Marzipan cake"]);
    assert_has(&desk.ok(&["why"]), &["got only word of it"]);
    assert_has(&refusal(&desk, &["file", "user/profile"]), &["no connected channel may carry"]);

    let both = channel(&desk, "both");
    for subject in ["Zircon outage", "Zircon audit"] {
        desk.deliver(&letter(RAVI, subject, "Could you call me at once? It is urgent."));
    }
    desk.ok(&["run", "check"]);
    assert_has(&of_kind(&both, "notice").concat(), &["Zircon outage", "Zircon audit"]);

    // As a fallback, it rings, and the message waits.
    desk.set("channel", "both");
    both.fail_with(Some(403));
    desk.run(&["run", "evening"]);
    both.fail_with(None);
    desk.ok(&["run", "check"]);
    assert_has(&of_kind(&both, "review").concat(), &[WORK]);

    let texts: Vec<String> = ntfy.seen().into_iter().map(|seen| seen.text).collect();
    for start in ["Morning brief: 1.", "Notice: 2.", "Review: 1."] {
        assert_eq!(texts.iter().filter(|text| text.starts_with(start)).count(), 1, "{texts:?}");
    }
    assert_lacks(&json!(ntfy.messages()).to_string(), &[WORK, HOME, "Ravi", "attachment", "actions"]);
}

#[test]
fn a_protected_topic_gets_the_text() {
    let (desk, ntfy) = (two_lives(), Ntfy::start(&[]));
    desk.connect_with_secret(&["ntfy", &ntfy.url()], &ntfy.protect());
    desk.ok(&["run", "morning"]);
    assert_has(&ntfy.seen()[0].text, &[WORK, HOME]);
}
