use std::fs;

use crate::{Folder, id};

const BEGIN: &str = "<!-- matins:begin 2027-01-05 -->\n";
const END: &str = "<!-- matins:end -->\n";

#[test]
fn the_owners_part_keeps_its_bytes() {
    let folder = Folder::new();
    let saved =
        |text: &str| format!("\u{feff}---\ntags: day\n---\nAbove  \n{text}\tbelow").replace('\n', "\r\n");
    let first = folder.plan(5, &["Standup"], &[]);
    folder.write("today.md", &saved(&first));
    assert_eq!(folder.plan(5, &["Lunch"], &[]), saved(&first.replace("Standup", "Lunch")));
}

#[test]
fn lines_typed_inside_the_fence_stay_in_their_place() {
    let folder = Folder::new();
    folder.plan(5, &["Standup", "Lunch", "Dentist"], &[]);
    folder.replace("- Standup\n", "- Standup\n  - ask about the budget\n");
    folder.replace("- Lunch\n", "- Lunch at the canteen\n");
    folder.replace("- Dentist\n", "- Dentist\nTake the bus\n");
    let text = folder.plan(5, &["Gym", "Standup", "Lunch"], &[]);
    assert!(text.contains(
        "- Gym\n- Standup\n  - ask about the budget\n- Lunch at the canteen\nTake the bus\n\n<!--"
    ));
    assert_eq!(folder.plan(5, &["Gym", "Standup", "Lunch"], &[]), text);
}

#[test]
fn a_tick_is_reported_and_outlives_its_loop() {
    let folder = Folder::new();
    assert_eq!(folder.memory.ticked().unwrap(), []);
    folder.plan(5, &[], &["Reply", "Review"]);
    folder.replace("[ ] Reply", "[x] Reply");
    folder.replace("-->\n- [ ] Review", "--> ✅ 2027-01-05\n- [ ] Review");
    for loops in [&["Review", "Reply"][..], &[]] {
        assert_eq!(folder.plan(5, &[], loops).matches("Reply").count(), 1);
        assert_eq!(folder.memory.ticked().unwrap(), [id("Reply")]);
    }
    assert!(!folder.read("today.md").contains("Review"));
}

#[test]
fn a_loop_moved_out_of_the_fence_is_neither_repeated_nor_the_owners_text() {
    let folder = Folder::new();
    folder.plan(5, &[], &["Reply"]);
    let line = format!("- [ ] Reply <!--loop:{}-->\n", id("Reply"));
    folder.replace(&line, "");
    folder.append(&line);
    assert_eq!(folder.plan(5, &[], &["Reply"]).matches("Reply").count(), 1);
    assert!(folder.memory.own_tasks().unwrap().is_empty());
    assert_eq!(folder.memory.context(1000, &|_, _| true).unwrap(), "");
}

#[test]
fn damaged_markers_are_mended() {
    let damages: [fn(String) -> String; 7] = [
        |text| text.replace(BEGIN, ""),
        |text| text.replace(END, ""),
        |text| text.replace(BEGIN, "").replace(END, ""),
        |text| format!("{BEGIN}{text}"),
        |text| text + END,
        |text| text + BEGIN,
        |text| format!("{text}{}{END}", text.split_once(END).unwrap().0.replace("Above\n", "")),
    ];
    for (damage, next_day) in damages.iter().flat_map(|damage| [(damage, 5), (damage, 6)]) {
        let folder = Folder::new();
        let first = folder.plan(5, &["Standup"], &["Reply"]);
        folder.write("today.md", &damage(format!("Above\n{first}- [ ] Taxes\n")));
        assert_eq!(
            folder.memory.context(1000, &|_, _| true).unwrap(),
            "From today.md:\nAbove\n## My tasks and notes\n- [ ] Taxes"
        );

        let text = folder.plan(next_day, &["Lunch"], &[]);
        let counts = ["matins:begin", END, "January", "Lunch", "Taxes", "Standup", "Reply"]
            .map(|part| text.matches(part).count());
        assert_eq!(counts, [1, 1, 1, 1, 1, 0, 0], "{text}");
        let above = if next_day == 5 { text } else { folder.read("daily/2027-01-05.md") };
        assert!(above.contains("Above\n"));
    }
}

#[test]
fn a_file_made_from_nothing_is_adopted() {
    let folder = Folder::new();
    folder.write("today.md", "---\ntags: day\n---\n## Schedule\n- [ ] Taxes");
    let text = folder.plan(5, &["Standup"], &[]);
    assert!(text.starts_with(&format!("---\ntags: day\n---\n{BEGIN}")));
    assert!(text.ends_with(&format!("{END}\n## Schedule\n- [ ] Taxes")), "{text}");
}

#[test]
fn without_the_record_of_generated_lines_none_is_lost_or_doubled() {
    let folder = Folder::new();
    let first = folder.plan(5, &["Standup"], &["Reply"]);
    fs::remove_file(folder.path.join(".matins-generated")).unwrap();
    assert_eq!(folder.memory.context(1000, &|_, _| true).unwrap(), "");
    assert_eq!(folder.plan(5, &["Standup"], &["Reply"]), first);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_its_target_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    let target = folder.scratch.path().join("Today.md");
    fs::write(&target, "Mine\n").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, folder.memory.today_path()).unwrap();
    folder.plan(5, &["Standup"], &[]);
    folder.plan(6, &["Lunch"], &[]);
    assert!(
        folder.memory.today_path().is_symlink() && fs::read_to_string(&target).unwrap().contains("Lunch")
    );
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(folder.read("daily/2027-01-05.md").contains("Mine"));
}

#[test]
fn saves_that_race_with_plans_lose_no_line() {
    let folder = Folder::new();
    folder.plan(5, &[], &[]);
    std::thread::scope(|scope| {
        let editor = scope.spawn(|| {
            for number in 0..200 {
                folder.write("draft", &format!("{}Line {number}.\n", folder.read("today.md")));
                fs::rename(folder.path.join("draft"), folder.memory.today_path()).unwrap();
                std::thread::sleep(std::time::Duration::from_millis(number % 7));
            }
        });
        for number in (0..).take_while(|_| !editor.is_finished()) {
            // It may give up on a file that never rests; the next call goes on from there.
            let _ = folder.memory.write_plan(&crate::plan(5, &[&format!("Event {number}")], &[]));
        }
    });
    let text = folder.plan(5, &["Last"], &[]);
    assert!((0..200).all(|number| text.matches(&format!("Line {number}.")).count() == 1), "{text}");
    assert!(!text.contains("Event"));
}
