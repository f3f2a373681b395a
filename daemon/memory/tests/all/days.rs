use std::fs;

use crate::{Folder, id, plan};

#[test]
fn a_first_day() {
    let expected = format!(
        "<!-- matins:begin 2027-01-05 -->\n\n# Tuesday 5 January 2027\n\n## Schedule\n\n- 09:00 Standup\n\n\
         ## Open\n\n- [ ] Reply <!--loop:{}-->\n\n<!-- matins:end -->\n\n## My tasks and notes\n\n",
        id("Reply")
    );
    assert_eq!(Folder::new().plan(5, &["09:00 Standup"], &["Reply"]), expected);
}

#[test]
fn an_unchanged_plan_is_not_written() {
    let folder = Folder::new();
    folder.plan(5, &["Standup"], &["Reply"]);
    let file = fs::File::options().write(true).open(folder.memory.today_path()).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    folder.plan(5, &["Standup"], &["Reply"]);
    assert_eq!(folder.memory.today_path().metadata().unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
}

#[test]
fn a_later_day_archives_the_file_and_carries_open_tasks_over() {
    let folder = Folder::new();
    folder.plan(5, &["Standup"], &["Reply", "Review"]);
    folder.replace("- Standup\n", "- Standup\n\t- [ ] Bring the figures\n");
    folder.replace("[ ] Review", "[x] Review");
    folder
        .append("- [ ] Taxes\n  - [x] Receipts\n\n  See the drawer\n- [x] Gym\n    - [/] Renew\nA thought\n");
    folder.append("```\n- [ ] Example\n```\n- [ ] \n");
    assert_eq!(folder.memory.own_tasks().unwrap(), ["Bring the figures", "Taxes", "Renew"]);
    let old = folder.read("today.md");

    let new = folder.plan(9, &[], &["Review"]);
    assert_eq!(folder.read("daily/2027-01-05.md"), old);
    let carried =
        "notes\n\n- [ ] Bring the figures\n- [ ] Taxes\n  - [x] Receipts\n\n  See the drawer\n- [/] Renew\n";
    assert!(new.ends_with(carried) && !new.contains("Reply"), "{new}");
    assert_eq!(folder.memory.ticked().unwrap(), [id("Review")]);
}

#[test]
fn an_archive_only_grows_and_a_repeat_adds_nothing() {
    for earlier in ["", "My diary\n\n## Schedule"] {
        let folder = Folder::new();
        folder.write("daily/2027-01-05.md", earlier);
        folder.plan(5, &["Standup"], &[]);
        folder.append("- [ ] Taxes\n");
        let old = folder.read("today.md");
        let new = folder.plan(6, &[], &[]);
        let archive = folder.read("daily/2027-01-05.md");
        assert!(archive.starts_with(earlier) && archive.ends_with(&old));

        // As after a crash between the two files, or a save from an editor that still had the old day.
        folder.write("today.md", &old);
        assert_eq!(folder.plan(6, &[], &[]), new);
        assert_eq!(folder.read("daily/2027-01-05.md"), archive);
        folder.write("today.md", &(old + "Late thought\n"));
        folder.plan(6, &[], &[]);
        assert_eq!(folder.read("daily/2027-01-05.md"), archive + "\nLate thought\n");
    }
}

#[test]
fn a_date_that_goes_backwards_archives_nothing() {
    let folder = Folder::new();
    folder.plan(6, &["Standup"], &[]);
    folder.append("A thought\n");
    let text = folder.plan(5, &[], &[]);
    assert!(text.contains("Tuesday") && !text.contains("Wednesday") && text.ends_with("A thought\n"));
    assert_eq!(fs::read_dir(folder.path.join("daily")).unwrap().count(), 0);
}

#[test]
fn what_is_unavailable_or_unreadable_is_left_alone() {
    let folder = Folder::new();
    let refusal = || folder.memory.write_plan(&plan(5, &[], &[])).unwrap_err().cause;
    folder.write(".today.md.icloud", "");
    assert!(refusal().contains("not available") && !folder.memory.today_path().exists());
    fs::write(folder.memory.today_path(), b"caf\xe9").unwrap();
    assert!(refusal().contains("utf-8"));
    assert_eq!(fs::read(folder.memory.today_path()).unwrap(), b"caf\xe9");
    fs::remove_dir_all(&folder.path).unwrap();
    assert!(refusal().contains("is missing") && !folder.path.exists());
}
