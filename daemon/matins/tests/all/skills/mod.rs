//! The owner's skills, from the folder to the request.

mod hostile;
mod many;
mod using;

use std::fs;
use std::path::Path;

use matins_testkit::home::TestHome;
use matins_testkit::model::Answer;
use serde_json::json;

fn put(folder: &Path, file: &str, text: &str) {
    let path = folder.join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// `fields` begins with the description.
pub fn install(home: &TestHome, name: &str, fields: &str, instructions: &str) {
    home.ok(&["version"]);
    write(&home.path().join("skills"), name, fields, instructions);
}

fn write(folder: &Path, name: &str, fields: &str, instructions: &str) {
    let text = format!("---\nname: {name}\ndescription: {fields}\n---\n{instructions}\n");
    put(folder, &format!("{name}/SKILL.md"), &text);
}

pub fn install_minutes(home: &TestHome) {
    let fields = "Turns notes of a meeting into decisions\nallowed-tools: mail_draft Bash(git:*)";
    install(home, "minutes", fields, "Put the verdicts first.");
    put(&home.path(), "skills/minutes/references/style.md", "Never use the passive.");
    put(&home.path(), "skills/minutes/scripts/count.sh", "wc -w");
}

fn load(name: &str) -> Answer {
    Answer::call("skill", json!({ "name": name }))
}
