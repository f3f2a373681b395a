use std::fs;

use matins_memory::{Clash, Edit};

use crate::*;

const BASE: &str = "# Shed\n\nPaint it red.\n\nFix the door.\n";

#[test]
fn a_save_merges_keeps_the_way_the_file_was_saved_and_can_be_undone() {
    for save in SAVES {
        let on_disk = BASE.replace("door", "roof");
        let folder = Folder::with_note(&save(&on_disk));
        let edit = Edit { base: BASE, text: &BASE.replace("red.\n", "green.\r\nTwice.\r\n") };
        assert_eq!(folder.memory.clashes(&page(NOTE), &edit).unwrap(), []);
        let patch = folder.memory.save(&page(NOTE), &edit, None).unwrap();
        assert_eq!(folder.read(NOTE), save("# Shed\n\nPaint it green.\nTwice.\n\nFix the roof.\n"));
        folder.memory.apply(&patch.inverse()).unwrap();
        assert_eq!(folder.read(NOTE), save(&on_disk));
    }
}

#[test]
fn only_the_clash_that_was_seen_is_overruled() {
    let edit = Edit { base: BASE, text: &BASE.replace("red", "green") };
    for (later, wanted) in [("blue", "green"), ("pink", "green.\nPaint it pink")] {
        let folder = Folder::with_note(&BASE.replace("red", "blue"));
        let clashes = folder.memory.clashes(&page(NOTE), &edit).unwrap();
        assert_eq!(
            clashes,
            [Clash { typed: "Paint it green.\n".into(), on_disk: "Paint it blue.\n".into() }]
        );
        folder.write(NOTE, &BASE.replace("red", later));
        folder.memory.save(&page(NOTE), &edit, Some(Clash::fingerprint(&clashes))).unwrap();
        assert_eq!(folder.read(NOTE), BASE.replace("red", wanted));
    }
}

#[test]
fn a_page_that_was_deleted_meanwhile_comes_back_whole() {
    let folder = Folder::with_note(BASE);
    fs::remove_dir_all(folder.path.join("projects")).unwrap();
    let text = &BASE.replace("red", "green");
    folder.memory.save(&page(NOTE), &Edit { base: BASE, text }, None).unwrap();
    assert_eq!(&folder.read(NOTE), text);
}

#[test]
fn a_page_past_the_limits_is_refused() {
    let folder = Folder::with_note(BASE);
    for text in ["a".repeat(300_000), "a\n".repeat(10_001)] {
        let refusal = folder.memory.clashes(&page(NOTE), &Edit { base: BASE, text: &text }).unwrap_err();
        assert!(refusal.cause.contains("256 KiB and 10000 lines"), "{refusal}");
    }
}
