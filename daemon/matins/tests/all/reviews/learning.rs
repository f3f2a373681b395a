//! What the evening review learns from the owner's own words.

use matins_testkit::model::{Answer, Asked, StandInModel};
use serde_json::{Value, json};

use super::review;
use crate::days::*;
use crate::fixtures::*;

fn is_learning(asked: &Asked) -> bool {
    asked.system.contains("what the owner has lately said")
}

fn learning_requests(model: &StandInModel) -> Vec<Asked> {
    model.asked().into_iter().filter(is_learning).collect()
}

/// Makes these calls whenever it is asked to learn.
fn learner(desk: &Desk, calls: Vec<(&'static str, Value)>) -> StandInModel {
    remote_model(desk, move |asked| match is_learning(asked) {
        true => calling(asked, &calls, "NONE"),
        false => Answer::text("Quite so."),
    })
}

fn fact(text: &str) -> (&'static str, Value) {
    ("remember", json!({ "text": text }))
}

fn setting(key: &str, value: &str) -> (&'static str, Value) {
    ("configure", json!({ "key": key, "value": value }))
}

#[test]
fn it_learns_from_the_owners_words_alone_and_says_so_with_an_undo() {
    let desk = Desk::with_mail(&[letter(DANA, "Contract", "Could you send the contract?")]);
    let model = learner(
        &desk,
        vec![
            fact("I keep bees"),
            setting("character", "No preamble"),
            setting("quiet_hours.end", "11:00"),
            ("remember", json!({ "text": "Elsewhere", "file": "today.md" })),
            ("forget", json!({ "text": "Profile" })),
        ],
    );
    desk.ok(&["run", "morning"]);
    review(&desk, "evening");
    assert!(learning_requests(&model).is_empty(), "the owner has said nothing");

    desk.ok(&["exec", "I was out with my bees. And do skip the preamble."]);
    let text = review(&desk, "evening");
    let [asked] = &learning_requests(&model)[..] else { panic!("not one") };
    assert!(asked.user.contains("my bees") && asked.tools == ["remember", "configure"], "{asked:?}");
    assert!(!asked.body.contains("Contract") && !asked.body.contains("Quite so"), "{}", asked.body);
    let (_, learned) = text.split_once("Learned from what you said\n").unwrap();
    assert!(
        learned.starts_with("✓ Noted in user/profile.md: I keep bees\n✓ character = No preamble\nTo take"),
        "{text}"
    );
    assert_eq!(desk.ok(&["config", "get", "quiet_hours.end"]).trim(), "07:00");

    assert!(!review(&desk, "evening").contains("Learned"));
    assert_eq!(learning_requests(&model).len(), 1, "there are no new words");
    desk.ok(&["exec", "hello"]);
    assert!(model.asked().pop().unwrap().system.contains("I keep bees"), "it is the owner's word");

    desk.ok(&["exec", text.split_once("To take it back: ").unwrap().1]);
    assert!(!review(&desk, "evening").contains("Learned"), "what was undone is not learned again");
    assert!(learning_requests(&model).len() > 1);
    assert_eq!(desk.ok(&["config", "get", "character"]).trim(), "");
    assert_eq!(desk.json(&["search", "bees", "--kind", "memory"]), json!([]));
}

#[test]
fn what_is_known_or_was_forgotten_is_not_learned() {
    let desk = Desk::with_mail(&[]);
    let facts = [
        "The owner's sister lives in Porto.",
        "Worked at Initech",
        "Has a cat called Miso",
        "My sister plays chess",
    ];
    let model = learner(&desk, facts.map(fact).to_vec());
    add_to_page(&desk, "user/people.md", "\n- My sister Ana lives in Porto\n");
    add_to_page(&desk, "user/work.md", "\n- I work at Initech\n");
    for words in ["My work at Initech was dull.", "Miso is my cat.", "Ana, my sister, plays chess."] {
        desk.ok(&["exec", words]);
    }
    desk.ok(&["memory", "forget", "Initech"]);
    assert_eq!(desk.run(&["memory", "forget", "Miso"]).code, Some(2), "it was only said");

    review(&desk, "evening");
    let asked = &learning_requests(&model)[0];
    assert!(asked.user.contains("chess") && !asked.body.contains("Initech") && !asked.body.contains("Miso"));
    let profile = page(&desk, "user/profile.md");
    assert_eq!(facts.map(|fact| profile.contains(fact)), [false, false, false, true], "{profile}");
}

#[tokio::test]
async fn a_lesson_is_worth_a_message_and_words_wait_for_a_model() {
    let desk = Desk::with_mail(&[]);
    let webhook = desk.webhook();
    desk.run(&["exec", "I keep bees, by the way."]);
    live(&desk, &webhook, "2026-03-02T20:00").await;
    learner(&desk, vec![]);
    assert_eq!(
        texts(live(&desk, &webhook, "2026-03-03T20:00").await, "review"),
        [""; 0],
        "that model is gone"
    );

    let _model = learner(&desk, vec![fact("I keep bees")]);
    let [text] = &texts(live(&desk, &webhook, "2026-03-04T20:00").await, "review")[..] else {
        panic!("not one")
    };
    assert!(text.contains("I keep bees") && text.contains("/undo "), "{text}");
}
