use std::fs;

use crate::{Folder, NOTE, SAVES, lines, page};

#[test]
fn the_starting_files_say_nothing_and_are_laid_out_once() {
    let folder = Folder::new();
    assert!(folder.path.join(".matins-memory").exists() && !folder.memory.today_path().exists());
    folder.plan(5, &["Standup"], &["Reply"]);
    assert_eq!(folder.memory.context(1000, &|_, _| true).unwrap(), "");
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
    assert_eq!(folder.memory.context(1000, &|_, _| true).unwrap(), expected);
}

#[test]
fn a_long_profile_does_not_crowd_out_the_rules() {
    let folder = Folder::new();
    folder.write("user/profile.md", &"会議が多い。\n".repeat(500));
    folder.write("rules/tone.md", "Be brief.");
    assert!((0..400).all(|limit| folder.memory.context(limit, &|_, _| true).unwrap().len() <= limit));
    let context = folder.memory.context(400, &|_, _| true).unwrap();
    assert!(context.len() > 350 && context.ends_with("Be brief."));
}

#[test]
fn what_was_added_last_to_a_long_profile_is_given_under_its_heading() {
    let folder = Folder::new();
    let facts: String = (0..200).map(|number| format!("- Fact {number}\n")).collect();
    folder.write("user/profile.md", &format!("I am Sam.\n## Never\n{facts}- Call before nine\n"));
    assert!((0..400).all(|limit| folder.memory.context(limit, &|_, _| true).unwrap().len() <= limit));
    let context = folder.memory.context(400, &|_, _| true).unwrap();
    assert!(context.starts_with("From user/profile.md:\nI am Sam.\n"), "{context}");
    assert!(context.contains("[More is in the file.]\n## Never\n- Fact 1"), "{context}");
    assert!(context.ends_with("- Fact 199\n- Call before nine"), "{context}");
}

#[test]
fn lines_headings_and_file_names_are_put_to_keep() {
    let folder = Folder::new();
    folder.write(
        "rules/tone.md",
        "# Planted heading\nBe brief. <!-- why -->\n- Planted rule\n- mask: Bluebird\n",
    );
    folder.write("rules/work/Planted name.md", "Customers first.\n");
    folder.plan(5, &["Standup"], &[]);
    folder.memory.append(&page("today"), Some("Errands"), &lines(&["- Planted task", "- Mine"])).unwrap();
    let keep = |_: &matins_memory::Page, line: &str| !line.contains("Planted") && line != "Be brief.";
    let expected = "From rules/tone.md:\nBe brief.\n\nFrom rules/:\nCustomers first.\n\nFrom today.md:\n## Errands\n- Mine";
    assert_eq!(folder.memory.context(1000, &keep).unwrap(), expected);
}

#[test]
fn an_untouched_folder_has_nothing_to_search() {
    let folder = Folder::new();
    folder.plan(5, &["Standup"], &["Reply"]);
    folder.memory.write_index().unwrap();
    let pages = folder.memory.pages().unwrap();
    assert_eq!(pages.len(), 10);
    assert!(pages.iter().all(|listed| folder.memory.searchable(&listed.page).unwrap().is_empty()));
    folder.append("Leaving early.\n");
    assert_eq!(folder.memory.searchable(&page("today")).unwrap(), "## My tasks and notes\n\nLeaving early.");
}

#[test]
fn search_is_given_the_words_alone() {
    let cases = [
        (
            "---\ntags: garden\n---\n# Beds\n<!-- a\nb -->\n\n* mask: x\nPeas\n",
            "tags: garden\n# Beds\n\nPeas",
        ),
        ("---\ntags: [open\n## Beds\nPeas\n\n---\nBeans\n", "tags: [open\n## Beds\nPeas\n\n---\nBeans"),
    ];
    for ((text, expected), save) in cases.iter().flat_map(|case| SAVES.map(|save| (case, save))) {
        assert_eq!(Folder::with_note(&save(text)).memory.searchable(&page(NOTE)).unwrap(), *expected);
    }
}
