//! Old boxes are not today's tasks, and `done` ticks the box that a task came from.

use std::fs;
use std::path::PathBuf;

use jiff::{Timestamp, ToSpan};
use matins_testkit::process::wait_for;

use crate::column;
use crate::fixtures::*;
use crate::talk::{assert_has, page, say};

fn days_ago(days: i64) -> String {
    (Timestamp::now().in_tz("UTC").unwrap().date() - days.days()).to_string()
}

/// A desk with this note, and the note's path. `DUE` stands for today.
fn with_note(text: &str) -> (Desk, PathBuf) {
    let desk = Desk::with_mail(&[]);
    desk.put_note("todo.md", &text.replace("DUE", &days_ago(0)));
    let path = desk.scratch().join("vault/todo.md");
    (desk, path)
}

fn first_loop(desk: &Desk) -> String {
    column(&desk.json(&["loops"]), "id").remove(0)
}

#[test]
fn five_years_of_boxes_in_a_fresh_clone_leave_only_what_is_due() {
    let desk = Desk::with_mail(&[]);
    let write = |name: &str, text: String| {
        let path = desk.scratch().join("vault").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    };
    for age in 0..5 * 365 {
        let day = days_ago(age);
        let dated = if age > 14 { format!("- [ ] Chore {age} 📅 {day}\n") } else { String::new() };
        let carried =
            if age < 3 { format!("- [ ] Renew the pass 📅 {}\n", days_ago(2)) } else { String::new() };
        write(&format!("Daily/{day}.md"), format!("- [ ] Stretch\n{dated}{carried}"));
    }
    for folder in ["Templates", "4 Archive/Shed", ".trash", "Projects"] {
        write(&format!("{folder}/plan.md"), format!("- [ ] In {folder} 📅 {}\n", days_ago(0)));
    }
    desk.put_note("late.md", &format!("- [ ] Two weeks late 📅 {}\n", days_ago(14)));
    assert_eq!(desk.loops(), ["task: In Projects", "task: Renew the pass", "task: Two weeks late"]);

    // However long ago the vault was connected.
    let (late, tomorrow) = (column(&desk.json(&["loops"]), "id").remove(2), days_ago(-1));
    assert_eq!(desk.loops_at(&tomorrow), ["task: In Projects", "task: Renew the pass"]);
    assert_has(&desk.ok(&["why", &late, "--now", &tomorrow]), &["because it was more than 14 days overdue"]);

    let carried = column(&desk.json(&["loops"]), "id").remove(1);
    assert_has(&desk.ok(&["done", &carried]), &[&format!("Ticked in Daily/{}.md", days_ago(0))]);
    assert_eq!(desk.loops().len(), 2);
}

#[test]
fn done_changes_one_character_and_undo_changes_it_back() {
    for (mark, line_end) in [(" ", "\r\n"), ("/", "\n"), ("→", "\n")] {
        let lines = [
            "\u{feff}---\ntags: [a]\n---",
            "- [x] Pay rent 📅 DUE",
            "```\n- [ ] Pay rent 📅 DUE\n```\n%% one\ntwo\n%%",
            "- [ ] Pay rent 📅 2019-01-01",
            "> 1. [MARK] Pay **rent** 📅 DUE ^a1  ",
            "- [ ] Pay rent 📅 DUE",
        ];
        let text = lines.join("\n").replace('\n', line_end).replace("DUE", &days_ago(0));
        let (desk, path) = with_note(&text.replace("MARK", mark));
        let id = first_loop(&desk);
        // It has moved since the last sync.
        let text = text.replace("- [x]", &format!("Added{line_end}{line_end}- [x]"));
        fs::write(&path, text.replace("MARK", mark)).unwrap();

        assert_eq!(desk.ok(&["done", &id]), "Done: Due today: Pay rent\nTicked in todo.md.\n");
        assert_eq!((fs::read_to_string(&path).unwrap(), desk.loops()), (text.replace("MARK", "x"), vec![]));
        desk.ok(&["undo"]);
        assert_eq!((fs::read_to_string(&path).unwrap(), first_loop(&desk)), (text.replace("MARK", mark), id));
    }
}

#[test]
fn a_box_that_cannot_be_ticked_is_named_and_its_loop_closes_all_the_same() {
    let check = |text: &str, meddle: fn(&PathBuf), why: &str| {
        let (desk, path) = with_note(text);
        let id = first_loop(&desk);
        meddle(&path);
        let before = fs::read(&path).ok();
        assert_has(&desk.ok(&["done", &id]), &["Done: ", "Its box was not ticked", why]);
        assert_eq!((fs::read(&path).ok(), desk.loops()), (before, vec![]));
    };
    let reword =
        |path: &PathBuf| fs::write(path, fs::read_to_string(path).unwrap().replace("rent", "tax")).unwrap();
    let protect = |path: &PathBuf| {
        let mut permissions = fs::metadata(path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(path, permissions).unwrap();
    };
    check("- [ ] Pay rent 📅 DUE", reword, "has been changed or removed");
    check("- [ ] Pay rent 📅 DUE", protect, "todo.md is read-only");
    check("- [ ] Pay rent 📅 DUE", |path| fs::remove_file(path).unwrap(), "has been moved or removed");
    check("- [ ] Pay rent 🔁 every month 📅 DUE", |_| (), "it repeats");
}

#[test]
fn undo_leaves_a_box_that_the_owner_has_changed_since() {
    let (desk, path) = with_note("- [ ] Pay rent 📅 DUE\n");
    say(&desk, "/loops");
    assert_has(&say(&desk, "/done 1"), &["Ticked in todo.md."]);
    assert_has(&desk.ok(&["run", "evening"]), &["Done", "Pay rent"]);
    let cancelled = fs::read_to_string(&path).unwrap().replace("[x]", "[-]");
    fs::write(&path, &cancelled).unwrap();
    assert_has(&desk.ok(&["undo"]), &["Its box stays as it is"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), cancelled);
}

#[test]
fn a_tick_in_today_md_reaches_the_vault_and_is_undone_in_both() {
    let (desk, path) = with_note("- [ ] Pay rent 📅 DUE\n");
    desk.ok(&["run", "morning"]);
    let tick = || {
        fs::write(desk.path().join("memory/today.md"), page(&desk, "today.md").replace("[ ]", "[x]")).unwrap()
    };
    let is_ticked = || fs::read_to_string(&path).unwrap().starts_with("- [x]");
    tick();
    desk.ok(&["run", "morning"]);
    assert!(is_ticked());
    desk.ok(&["undo"]);
    desk.ok(&["run", "morning"]);
    assert_eq!((is_ticked(), desk.loops().len()), (false, 1));

    let _daemon = desk.start();
    tick();
    wait_for("the tick", || is_ticked().then_some(()));
}
