use matins_skills::{Skill, invoked};

use crate::Library;

fn names(skills: Vec<&Skill>) -> String {
    skills.iter().map(|skill| skill.name.as_str()).collect::<Vec<_>>().join(" ")
}

fn library() -> Library {
    let library = Library::new();
    for (name, description) in [
        ("minutes", "Turns rough notes of a meeting into decisions. Use when the user asks for a write-up."),
        ("expense-report", "Files receipts for a trip. Use when the user wants to be reimbursed."),
        ("packing", "Makes a list of clothes for a trip"),
        ("rechnung", "Schreibt Rechnungen an Kundinnen"),
        ("giji", "会議の議事録を作成する"),
        ("deploy", "Ships a release\ndisable-model-invocation: true"),
    ] {
        library.install(&format!("own/{name}"), description);
    }
    library
}

#[test]
fn a_message_finds_the_skills_that_it_is_about() {
    let skills = library().look();
    for (message, expected) in [
        ("Could you sum up my meetings?", "minutes"),
        ("I need a reimbursement", "expense-report"),
        ("Do my expenses for the trip", "expense-report"),
        ("What should I pack?", "packing"),
        ("Schreib der Kundin", "rechnung"),
        ("昨日の議事録をお願い", "giji"),
        ("Hello, can you help when I ask?", ""),
        ("Deploy the release", ""),
    ] {
        assert_eq!(names(skills.suggest(message)), expected, "{message}");
    }
    assert_eq!(names(skills.search("release")), "deploy");
}

#[test]
fn a_skill_is_named_on_purpose() {
    let library = library();
    library.put("own/broken/SKILL.md", "");
    let skills = library.look();
    for (text, expected) in [
        ("Use the skill \"minutes\", then the Packing skill.", "minutes packing"),
        ("/expense-report for March, /expense-report again", "expense-report"),
        ("Spend ten minutes on packing what is broken, with the mail skill", ""),
    ] {
        assert_eq!(names(skills.named_in(text).unwrap()), expected, "{text}");
    }
    assert!(skills.named_in("Run /broken").unwrap_err().cause.contains("broken cannot be used"));
    let messages = ["/skill minutes now", " !Skill\n minutes", "/skill", "/skills minutes", "skill minutes"];
    assert_eq!(messages.map(invoked), [Some("minutes"), Some("minutes"), None, None, None]);
}
