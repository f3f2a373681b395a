use matins_memory::{Patch, diff};

use crate::{Folder, NOTE, SAVES, lines, page};

/// Makes the change from `seen` to `wanted` in a file that says `now`.
fn restored(seen: &str, wanted: &str, now: &str) -> Option<String> {
    let folder = Folder::with_note(now);
    let done = folder.memory.restore(&page(NOTE), seen, wanted);
    assert!(done.is_ok() || folder.read(NOTE) == now);
    done.ok().map(|_| folder.read(NOTE))
}

#[test]
fn one_whole_line_is_replaced_or_deleted() {
    for save in SAVES {
        let folder = Folder::with_note(&save("- tea time\n  * tea \n- last\n"));
        let patch = folder.memory.replace(&page(NOTE), "- tea", Some("coffee")).unwrap();
        assert_eq!((patch.removed(), patch.added()), (vec!["  * tea "], vec!["  * coffee"]));
        folder.memory.replace(&page(NOTE), " last", None).unwrap();
        assert_eq!(folder.read(NOTE), save("- tea time\n  * coffee\n"));
    }
}

#[test]
fn a_line_that_is_gone_or_there_twice_is_not_guessed_at() {
    let text = "- [x] Taxes\n- tea\n\n* tea\n";
    let folder = Folder::with_note(text);
    let refusal = |old| folder.memory.replace(&page(NOTE), old, Some("new")).unwrap_err().cause;
    assert!(refusal("- [ ] Taxes").contains("owner may have changed") && refusal("").contains("no line"));
    assert!(refusal("tea").contains("ambiguous"));
    assert!(folder.memory.replace(&page("projects/none"), "tea", None).is_err());
    assert!(folder.read(NOTE) == text && !folder.path.join("projects/none.md").exists());
}

#[test]
fn what_is_forgotten_is_in_no_other_patch_and_can_come_back() {
    let folder = Folder::with_note("- old job\n- tea\n- old job again\n");
    let other = folder.memory.replace(&page(NOTE), "tea", Some("coffee")).unwrap();
    assert!(!serde_json::to_string(&other).unwrap().contains("job"));
    let patch = folder.memory.remove_where(&page(NOTE), &|line| line.contains("job")).unwrap();
    assert_eq!(folder.read(NOTE), "- coffee\n");
    let stored: Patch = serde_json::from_str(&serde_json::to_string(&patch).unwrap()).unwrap();
    folder.write(NOTE, "# Mine\r\n- coffee\r\n");
    folder.memory.apply(&stored.inverse()).unwrap();
    assert_eq!(folder.read(NOTE), "# Mine\r\n- old job\r\n- coffee\r\n- old job again\r\n");
    assert!(folder.memory.apply(&stored.inverse()).is_err());
}

#[test]
fn a_change_finds_its_place_among_later_edits() {
    let cases = [
        ("a\nb\nc\n", "a\nB\nc\n", "x\nc\nb\na\n", Some("x\nc\nB\na\n")),
        ("a\nb\nc\n", "a\nB\nc\n", "a\nb, mine\nc\n", None),
        ("a\nb\nc\n", "a\n", "a\nb, mine\nc\n", Some("a\nb, mine\n")),
        ("a\nb\n", "a\nc\n", "a\nc\n", Some("a\nc\n")),
        // The twin under the other heading is not the line that was meant.
        ("# A\nb\n# C\nb\n", "# A\nb\n# C\n", "# A\nb\n# C\nb, mine\n", None),
        ("# A\nb\n# C\nb\n", "# A\nb\n# C\n", "x\nx\nx\n# A\nb\n# C\nb\n", Some("x\nx\nx\n# A\nb\n# C\n")),
        ("a\n\n## B\n\nc\n", "a\n", "x\na\n\n## B\n\nc\n", Some("x\na\n")),
        ("a\n\n## B\n\nc\n", "a\n", "a\n\n## B\n\nc\nmine\n", Some("a\n\n## B\nmine\n")),
        ("a\nb\nc\n", "b\nc\na\n", "a\nb\nx\nc\n", Some("b\nx\nc\na\n")),
        ("a\nb\nc\nd\n", "b\nc\na\n", "a\nb\nc\nd, mine\n", Some("b\nc\na\nd, mine\n")),
        ("a\nb\nc\n", "b\nc\na\n", "a, mine\nb\nc\n", None),
        ("a\nb\n", "a\nc\n", "a\nb\r\n", Some("a\nc\r\n")),
        ("b\n", "a\nb\n", "---\nk: v\n---\nb\n", Some("---\nk: v\n---\na\nb\n")),
    ];
    for (seen, wanted, now, expected) in cases {
        assert_eq!(restored(seen, wanted, now).as_deref(), expected, "{seen:?} to {wanted:?} in {now:?}");
    }
}

#[test]
fn undoing_a_new_page_removes_it_unless_the_owner_wrote_there() {
    let folder = Folder::new();
    let made = folder.memory.append(&page(NOTE), Some("Beds"), &lines(&["- peas"])).unwrap();
    let text = folder.read(NOTE);
    let undone = folder.memory.apply(&made.inverse()).unwrap();
    assert_eq!(std::fs::read_dir(folder.path.join("projects")).unwrap().count(), 0);
    folder.memory.apply(&undone.inverse()).unwrap();
    assert_eq!(folder.read(NOTE), text);
    folder.write(NOTE, &format!("Mine\n{text}"));
    folder.memory.apply(&made.inverse()).unwrap();
    assert_eq!(folder.read(NOTE), "Mine\n");
}

#[test]
fn a_deleted_page_comes_back_only_by_a_restore() {
    let folder = Folder::with_note("a\n\nb\n");
    let patch = folder.memory.replace(&page(NOTE), "a", None).unwrap();
    std::fs::remove_file(folder.path.join(NOTE)).unwrap();
    assert!(folder.memory.apply(&patch.inverse()).is_err());
    folder.memory.restore(&page(NOTE), "", "a\n\na\n").unwrap();
    assert_eq!(folder.read(NOTE), "a\n\na\n");
}

#[test]
fn a_diff_shows_words_and_not_line_ends() {
    assert_eq!(diff("a\nb\n", "\u{feff}a\r\nc"), "@@ -1,2 +1,2 @@\n a\n-b\n+c\n");
    assert_eq!(diff("a\n", "a\r\n"), "");
}
