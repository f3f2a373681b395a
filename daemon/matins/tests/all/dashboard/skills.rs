use matins_testkit::browser::Browser;

use crate::skills::{install, install_minutes};
use crate::talk::{Puppet, assert_has, assert_lacks, setting};

#[test]
fn skills_are_listed_searched_read_and_started() {
    let home = crate::home();
    let (model, _daemon) = (Puppet::connect(&home, "openai"), home.start());
    install_minutes(&home);
    install(&home, "half", "", "");
    let markup = "<img src=x onerror=alert(1)>";
    install(&home, "toast", &format!("{markup}\ndisable-model-invocation: true"), "<!-- Unseen -->");
    let mut browser = Browser::signed_in(&home);
    browser.visit("/settings/skills");
    assert_has(&browser.text("#own"), &["Turns notes", "scripts are never run", markup, "Only with /skill"]);
    assert_has(&browser.text("#unusable"), &["half", "has no description"]);
    browser.assert_sound();
    browser.press("Use Claude Code’s skills too");
    browser.sees("Also read: ~/.claude/skills");
    assert_eq!(setting(&home, "skills.folders"), "~/.claude/skills");

    browser.visit("/settings/skills?q=meeting");
    assert_lacks(&browser.text("#groups"), &["toast", "half"]);
    browser.press("minutes");
    assert_has(&browser.text("main"), &["Put the verdicts first.", "references/style.md"]);
    browser.assert_sound();
    browser.fill("What for", "the call with Dana");
    browser.press("Start in chat");
    browser.sees("OK.");
    assert_has(&model.last_chat().body, &["Put the verdicts first.", "the call with Dana"]);

    browser.visit("/settings/skills/toast");
    browser.sees("<!-- Unseen -->");
}
