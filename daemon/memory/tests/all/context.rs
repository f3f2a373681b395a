use std::fs;

use crate::Folder;

#[test]
fn the_starting_files_say_nothing_and_are_laid_out_once() {
    let folder = Folder::new();
    assert!(folder.path.join(".matins-memory").exists() && !folder.memory.today_path().exists());
    folder.plan(5, &["Standup"], &["Reply"]);
    assert_eq!(folder.memory.context(1000, &|_| true).unwrap(), "");
    fs::remove_file(folder.path.join("user/profile.md")).unwrap();
    folder.memory.create_if_new().unwrap();
    assert!(!folder.path.join("user/profile.md").exists());
}

#[test]
fn only_the_owners_words_are_given() {
    let folder = Folder::new();
    let profile = folder.read("user/profile.md").replace("## About me\n", "## About me\nI teach.\n");
    folder.write("user/profile.md", &format!("\u{feff}{}", profile.replace('\n', "\r\n")));
    folder.write("rules/tone.md", "---\ntype: rule\n---\nBe brief.\n");
    folder.plan(5, &["Standup"], &[]);
    folder.append("- Standup\nLeaving early.\n");
    let expected = "From user/profile.md:\n# Profile\n## About me\nI teach.\n\nFrom rules/tone.md:\nBe brief.\n\n\
                    From today.md:\n## My tasks and notes\nLeaving early.";
    assert_eq!(folder.memory.context(1000, &|_| true).unwrap(), expected);
}

#[test]
fn a_long_profile_does_not_crowd_out_the_rules() {
    let folder = Folder::new();
    folder.write("user/profile.md", &"会議が多い。\n".repeat(500));
    folder.write("rules/tone.md", "Be brief.");
    assert!((0..400).all(|limit| folder.memory.context(limit, &|_| true).unwrap().len() <= limit));
    let context = folder.memory.context(400, &|_| true).unwrap();
    assert!(context.len() > 350 && context.ends_with("Be brief."));
}
