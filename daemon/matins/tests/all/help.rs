//! Questions about Matins itself.

use matins_testkit::model::Answer;
use serde_json::json;

use crate::talk::*;

#[test]
fn a_model_is_given_the_manuals_own_words() {
    let home = crate::home();
    let model = Puppet::connect(&home, "openai");
    model.will([
        Answer::call("skill", json!({ "name": "help" })),
        Answer::call("manual", json!({ "question": "How do I connect Slack?" })),
    ]);
    say(&home, "How do I connect Slack?");
    assert_has(&model.asked()[0].system, &["help: how to set up"]);
    assert_has(&model.returned()[0], &["docs/slack.md", "matins connect slack", "connections:write"]);
}

#[test]
fn without_a_model_the_best_section_is_shown() {
    let home = crate::home();
    for (question, part) in [
        ("/help how do I connect Slack?", "matins connect slack"),
        ("How do I connect Slack?", "matins connect slack"),
        ("/help connect Discord", "matins connect discord"),
        ("/help what leaves the machine", "docs/privacy.md"),
        ("/help which recipes are there for tasks", "reviewer"),
        ("/help zzyzx", "nothing on that"),
    ] {
        assert_has(&say(&home, question), &[part]);
    }
    assert_has(&refusal(&home, &["exec", "How do I look today?"]), &["no model"]);
}
