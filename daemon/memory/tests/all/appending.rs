use crate::{Folder, NOTE, SAVES, lines, page};

/// Appends "- new" to the text, however it was saved, and then undoes that.
fn check(text: &str, heading: Option<&str>, expected: &str) {
    std::thread::scope(|scope| {
        for save in SAVES {
            scope.spawn(move || {
                let folder = Folder::with_note(&save(text));
                let append = || folder.memory.append(&page(NOTE), heading, &lines(&["- new"])).unwrap();
                let patch = append();
                assert_eq!(folder.read(NOTE), save(expected));
                assert!(
                    append().is_empty() && patch.removed().is_empty() && patch.added().contains(&"- new")
                );
                folder.memory.apply(&patch.inverse()).unwrap();
                assert_eq!(folder.read(NOTE), save(text));
            });
        }
    });
}

#[test]
fn lines_go_to_the_end_of_their_section() {
    check("### b:\n- one  \n\n# A\n- two\n", Some("## B"), "### b:\n- one  \n- new\n\n# A\n- two\n");
    check("# A\nText\n\n## Below\n", Some("a"), "# A\nText\n\n- new\n\n## Below\n");
    check("# A\n- new\n", Some("B"), "# A\n- new\n\n## B\n\n- new\n");
    check("# A\n- one\n  - nested\n", None, "# A\n- one\n  - nested\n- new\n");
}

#[test]
fn lines_never_go_where_they_would_not_count() {
    check("- one\n```sh\n# B\n- new\n", None, "- one\n- new\n```sh\n# B\n- new\n");
    check("- one\n<!-- open\nstill\n", None, "- one\n- new\n<!-- open\nstill\n");
    check("- one\n%% open\n", None, "- one\n- new\n%% open\n");
    check("- one\n<!-- matins:a -->\n- two\n", None, "- one\n- new\n<!-- matins:a -->\n- two\n");
    check("- one `<!--`\n- two\n", None, "- one `<!--`\n- two\n- new\n");
    for quoted in [
        "---\n# B\n---\n",
        "````\n```\n# B\n````\n",
        "<!--\n# B\n-->\n",
        "<!-- matins:a -->\n# B\n<!-- /matins:a -->\n",
    ] {
        check(quoted, Some("B"), &format!("{quoted}\n## B\n\n- new\n"));
    }
}

#[test]
fn front_matter_that_never_closes_is_text() {
    check("---\na: [\n## B\n- one\n## C\n\n---\n", Some("B"), "---\na: [\n## B\n- one\n- new\n## C\n\n---\n");
}

#[test]
fn only_what_is_lacking_is_added() {
    let folder = Folder::with_note("* one \n");
    let patch = folder.memory.append(&page(NOTE), None, &lines(&["- one", "- two", "- two", ""])).unwrap();
    assert_eq!(patch.added(), ["- two"]);
    assert!(folder.memory.append(&page("new/empty"), Some("A"), &[]).unwrap().is_empty());
    assert!(!folder.path.join("new").exists());
    assert!(folder.memory.append(&page(NOTE), None, &lines(&["a\nb"])).is_err());
    assert!(
        folder.memory.append(&page(NOTE), None, &["x".repeat(5 << 20)]).unwrap_err().cause.contains("4 MiB")
    );
}

#[test]
fn a_task_appended_to_today_is_the_owners_and_is_carried_over() {
    for is_planned in [true, false] {
        let folder = Folder::new();
        if is_planned {
            folder.plan(5, &["Standup"], &["Reply"]);
        }
        folder.memory.append(&page("today"), Some("Open"), &lines(&["- [ ] Taxes"])).unwrap();
        folder.plan(5, &["Lunch"], &[]);
        assert!(folder.memory.context(1000, &|_, _| true).unwrap().ends_with("\n- [ ] Taxes"));
        folder.plan(6, &[], &[]);
        assert_eq!(folder.memory.own_tasks().unwrap(), ["Taxes"]);
    }
}

#[test]
fn threads_take_turns() {
    let folder = Folder::new();
    std::thread::scope(|scope| {
        for number in 0..16 {
            let memory = matins_memory::Memory::new(folder.path.clone());
            let line = format!("- line {number}");
            scope.spawn(move || {
                assert_eq!(
                    memory.append(&page(NOTE), None, std::slice::from_ref(&line)).unwrap().added(),
                    [&line]
                );
            });
        }
    });
    assert_eq!(folder.read(NOTE).lines().count(), 16);
}
