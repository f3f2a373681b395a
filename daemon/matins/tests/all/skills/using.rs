use std::fs;

use matins_testkit::model::Answer;
use serde_json::json;

use super::*;
use crate::days::{calling, remote_model};
use crate::fixtures::Desk;
use crate::talk::*;
use crate::{column, home};

#[test]
fn a_skill_is_live_on_save_and_loaded_only_when_needed() {
    let home = home();
    let (model, _daemon) = (Puppet::connect(&home, "anthropic"), home.start());
    say(&home, "Hello");
    install_minutes(&home);
    say(&home, "Hello again");
    assert_has(&model.last_chat().system, &["minutes: Turns notes of a meeting into decisions"]);
    assert_lacks(&model.last_chat().body, &["verdicts", "mail_draft", "skill_file"]);

    let style = json!({ "skill": "minutes", "path": "references/style.md" });
    model.will([load("minutes"), Answer::call("skill_file", style)]);
    say(&home, "Write up the call");
    let asked = model.last_chat();
    assert_has(
        &asked.system,
        &["Put the verdicts first.", "scripts/count.sh", "No script or command can be run"],
    );
    assert_has(&asked.tools.join(" "), &["mail_draft", "skill_file"]);
    assert_has(&asked.new_results[0], &["Never use the passive."]);

    install(&home, "minutes", "Minutes", "Put the quarrels first.");
    say(&home, "Once more");
    assert_has(&model.last_chat().system, &["quarrels"]);
    put(&home.path(), "skills/minutes/SKILL.md", "---\nname: minutes");
    model.will([load("minutes")]);
    assert_eq!(say(&home, "And again"), "OK.");
    assert_lacks(&model.last_chat().system, &["quarrels", "minutes:"]);
    assert_has(&model.returned()[0], &["cannot be used", "does not end"]);
}

#[test]
fn the_owner_starts_a_skill_by_name_even_one_that_no_model_may() {
    let home = home();
    install(
        &home,
        "toast",
        "Writes a speech\ndisable-model-invocation: true",
        "Raise a glass to $ARGUMENTS.",
    );
    let model = Puppet::connect(&home, "openai");
    model.will([load("toast")]);
    say(&home, "Write a speech");
    assert_lacks(&model.last_chat().body, &["Raise a glass", "Writes a speech"]);
    assert_has(&model.returned()[0], &["only the owner starts"]);

    let before = model.asked().len();
    assert_has(&refusal(&home, &["exec", "/toast Dana"]), &["/skill toast starts"]);
    assert_has(&refusal(&home, &["exec", "/skill roast Dana"]), &["no skill \"roast\""]);
    assert_eq!(say(&home, "/skill toast Dana"), "OK.");
    assert_eq!(model.asked().len(), before + 1);
    assert_has(&model.last_chat().body, &["Raise a glass", "$ARGUMENTS stands for", "/skill toast Dana"]);
    say(&home, "/new");
    say(&home, "Hello");
    assert_lacks(&model.last_chat().body, &["Raise a glass"]);
}

#[test]
fn a_fourth_skill_takes_the_oldest_ones_place_and_a_long_file_comes_in_parts() {
    let home = home();
    let model = Puppet::connect(&home, "openai");
    for name in ["ash", "elm", "fir", "oak"] {
        install(&home, name, "A tree", &format!("Fell the {name}."));
        say(&home, &format!("/skill {name}"));
    }
    assert_has(&model.last_chat().system, &["Fell the elm", "Fell the fir", "Fell the oak", "ash: A tree"]);
    assert_lacks(&model.last_chat().system, &["Fell the ash"]);

    put(&home.path(), "skills/oak/rings.txt", &format!("{}The bark.", "木".repeat(6000)));
    let part = |from: usize| json!(["skill_file", { "skill": "oak", "path": "rings.txt", "from": from }]);
    model.turn(&home, "Count", json!([part(0), part(15_999), part(99_999)]));
    let parts = model.returned();
    assert!(parts[0].contains("\"next\":15999") && !parts[0].contains("bark"));
    assert!(parts[1].ends_with("木The bark.\"}") && parts[2] == "{\"text\":\"\"}", "{parts:?}");
}

#[test]
fn built_in_skills_follow_the_connections_and_can_be_reworded() {
    let desk = Desk::with_mail(&[]);
    let model = Puppet::connect(&desk, "openai");
    say(&desk, "Hello");
    assert_lacks(&model.last_chat().system, &["\nnotes: ", "\ncode: ", "\nweb: ", "owner's skills"]);
    desk.put_note("Garden.md", "Beds");
    install(&desk, "mail", "My way with mail", "Sign with an S.");
    model.will([load("mail")]);
    say(&desk, "Draft it");
    assert_has(&model.last_chat().body, &["notes: write a note", "Sign with an S.", "mail_draft"]);
    assert_lacks(&model.last_chat().system, &["Read a mail before you answer it"]);
}

#[test]
fn skills_are_listed_with_what_is_wrong_and_claudes_only_on_request() {
    let home = home();
    install_minutes(&home);
    put(&home.path(), "skills/half/SKILL.md", "---\nname: half\n---\nDone");
    write(&home.scratch().join(".claude/skills"), "haiku", "Writes short poems", "Count syllables.");
    let listed = home.ok(&["skills"]);
    let half = "half cannot be used: SKILL.md has no description";
    assert_has(
        &listed,
        &[half, "minutes: Turns", "scripts are never run", "does not get: Bash", "mail (built in)"],
    );
    assert_lacks(&listed, &["haiku"]);
    assert_has(&home.ok(&["doctor"]), &["1 of your own", "half: SKILL.md has no description"]);
    assert_has(&home.ok(&["skills", "--show", "minutes"]), &["verdicts", "references/style.md"]);

    assert_has(&refusal(&home, &["exec", "/set skills.folders ~/.claude/skills"]), &["cannot be changed"]);
    assert_has(&refusal(&home, &["config", "set", "skills.folders", "skills"]), &["a full path"]);
    home.ok(&["config", "set", "skills.folders", "~/.claude/skills"]);
    assert_has(&say(&home, "/skills"), &[half, "haiku: Writes short poems", "/skill NAME"]);
    assert_eq!(column(&home.json(&["skills", "poem"]), "origin"), ["shared"]);
}

#[test]
fn a_routine_is_given_the_skill_that_it_names_and_no_tool_by_it() {
    let desk = Desk::with_mail(&[]);
    install_minutes(&desk);
    let model = remote_model(&desk, |asked| {
        let style = json!({ "skill": "minutes", "path": "references/style.md" });
        match asked.results.first() {
            Some(style) => Answer::call("tell", json!({ "text": style })),
            None => calling(asked, &[("skill_file", style)], ""),
        }
    });
    desk.ok(&["routine", "add", "recap", "every Friday at 5pm", "Sum up the week with the minutes skill."]);
    assert_has(&desk.ok(&["run", "recap"]), &["Never use the passive."]);
    assert_has(&model.asked()[0].user, &["Put the verdicts first.", "Sum up the week"]);
    assert_lacks(&model.asked()[0].tools.join(" "), &["mail_draft"]);

    fs::write(desk.path().join("skills/minutes/SKILL.md"), "").unwrap();
    assert_has(&desk.run(&["run", "recap"]).stdout, &["the skill minutes cannot be used"]);
    assert_eq!(model.asked().len(), 2);
}
