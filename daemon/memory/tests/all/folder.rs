use std::fs;

use matins_domain::Remedy;
use matins_memory::{Memory, Page};

use crate::{Folder, NOTE, lines, page};

#[test]
fn a_page_is_named_in_many_ways_but_only_inside_the_folder() {
    for typed in
        ["user/profile", " [[user/profile]] ", "memory\\user\\profile.md", "[[./user/profile#Me|me]]"]
    {
        assert_eq!(page(typed), Page::profile());
    }
    assert_eq!(page("projects/v1.2 会議").name(), "projects/v1.2 会議");
    let long = "a".repeat(118);
    for typed in [
        "",
        ".md",
        "../a",
        "a/../b",
        "/a",
        "~/a",
        "C:\\a",
        "a//b",
        "a/",
        ".obsidian/a",
        "a/.b",
        "a\nb",
        "a?",
        "a#b",
        "Con",
        "a/lpt1.txt",
        "a./b",
        "a /b",
        "ru\u{200c}les/a",
        "a/b/c/d",
        &long,
    ] {
        assert!(Page::parse(typed).is_err(), "{typed}");
    }
    assert!(serde_json::from_str::<Page>("\"../a.md\"").is_err());
    assert!(
        ["Today", "USER/Profile.MD", "Rules/a/b", "ruleſ/a"].iter().all(|name| page(name).starts_sessions())
    );
    assert!(!["rules", "user/people", "daily/today"].iter().any(|name| page(name).starts_sessions()));
}

#[test]
fn every_page_is_listed_whatever_its_name() {
    let folder = Folder::with_note("one");
    for name in ["a/b/c/d/#1 [x].MD", "a/.gone.md.icloud", "a/photo.png", ".trash/old.md"] {
        folder.write(name, "text");
    }
    let before = folder.memory.pages().unwrap();
    let (odd, evicted) = (&before[0].page, &before[1].page);
    assert_eq!((odd.as_str(), evicted.as_str(), before.len()), ("a/b/c/d/#1 [x].MD", "a/gone.md", 12));
    assert_eq!(serde_json::from_str::<Page>(&serde_json::to_string(odd).unwrap()).unwrap(), *odd);
    assert_eq!(folder.memory.append(evicted, None, &lines(&["a"])).unwrap_err().remedy, Remedy::Wait);

    folder.memory.replace(&page(NOTE), "one", Some("two")).unwrap();
    let after = folder.memory.pages().unwrap();
    let changed: Vec<_> =
        after.iter().filter(|listed| !before.contains(listed)).map(|listed| &listed.page).collect();
    assert_eq!(changed, [&page(NOTE)]);
}

#[test]
fn a_missing_folder_is_unavailable_and_stays_missing() {
    let folder = Folder::new();
    fs::remove_dir_all(&folder.path).unwrap();
    let (memory, note) = (&folder.memory, page(NOTE));
    let failures = [
        memory.pages().err(),
        memory.read(&note).err(),
        memory.masks().err(),
        memory.inbox().err(),
        memory.append(&note, None, &lines(&["a"])).err(),
        memory.write_fenced(&note, "a", &lines(&["a"])).err(),
        memory.restore(&note, "", "a").err(),
        memory.write_index().err(),
        memory.move_back(NOTE, "a.md").err(),
    ];
    assert!(
        failures.into_iter().all(|failure| failure.unwrap().remedy == Remedy::Wait) && !folder.path.exists()
    );
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link_to_a_folder() {
    let folder = Folder::new();
    let outside = folder.scratch.path().join("outside");
    fs::create_dir(&outside).unwrap();
    fs::remove_dir(folder.path.join("daily")).unwrap();
    std::os::unix::fs::symlink(&outside, folder.path.join("daily")).unwrap();
    folder.write("inbox/a.md", "a");
    folder.plan(5, &[], &[]);
    assert!(folder.memory.append(&page("daily/new/a"), None, &lines(&["a"])).is_err());
    assert!(folder.memory.file_away("a.md", "daily").is_err());
    assert!(folder.memory.write_plan(&crate::plan(6, &[], &[])).is_err());
    assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
}

#[test]
fn the_folder_is_copied_into_a_vault_over_nothing() {
    let folder = Folder::with_note("Peas\r\n");
    folder.plan(5, &["Standup"], &[]);
    let vault = folder.scratch.path().join("vault");
    fs::create_dir_all(vault.join("Matins/user")).unwrap();
    fs::write(vault.join("Diary.md"), "Mine").unwrap();
    fs::write(vault.join("Matins/user/profile.md"), "Newer").unwrap();
    assert!(folder.memory.copy_to(&vault).unwrap_err().fix.unwrap().contains("sub-folder"));
    for refused in [folder.path.clone(), vault.join("../memory/new"), vault.join("no/parent")] {
        assert!(folder.memory.copy_to(&refused).is_err());
    }
    assert_eq!(fs::read_dir(&vault).unwrap().count(), 2);

    folder.memory.copy_to(&vault.join("Matins/")).unwrap();
    let moved = Memory::new(vault.join("Matins"));
    assert_eq!(moved.read(&page(NOTE)).unwrap().unwrap(), "Peas\r\n");
    assert_eq!(moved.read(&Page::profile()).unwrap().unwrap(), "Newer");
    moved.write_plan(&crate::plan(5, &["Lunch"], &[])).unwrap();
    assert!(!moved.read(&page("today")).unwrap().unwrap().contains("Standup"));
}
