//! Dates in memory come up in the brief, with no model.

use std::fs;

use matins_domain::Label;
use serde_json::json;

use crate::column;
use crate::fixtures::*;

fn write(desk: &Desk, page: &str, text: &str) {
    let path = desk.path().join("memory").join(page);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn upcoming(desk: &Desk, now: &str) -> Vec<String> {
    column(&desk.json(&["brief", "--now", now])["upcoming"], "line")
}

#[test]
fn a_birthday_comes_up_in_the_week_before_it_each_year() {
    let desk = Desk::with_mail(&[]);
    assert_eq!(upcoming(&desk, "2027-02-27"), [""; 0], "the templates' examples are comments");
    write(&desk, "user/profile.md", "\u{feff}- My partner's birthday is March 14. \r\n- I like tea.\r\n");
    for (now, when) in [
        ("2027-03-06", None),
        ("2027-03-07", Some("14 March")),
        ("2027-03-10", Some("Sunday")),
        ("2027-03-14T23:00", Some("today")),
        ("2027-03-15", None),
        ("2031-03-13", Some("tomorrow")),
    ] {
        let line = when.map(|when| format!("{when}: My partner's birthday is March 14."));
        assert_eq!(upcoming(&desk, now), Vec::from_iter(line), "{now}");
    }
    let brief = desk.json(&["brief", "--now", "2027-03-10"]);
    assert!(brief["text"].as_str().unwrap().contains("Coming up\n1. Sunday: My partner's birthday"));
    assert_eq!(brief["upcoming"][0]["date"], json!("2027-03-14"));
}

#[test]
fn yearly_dates_are_read_in_four_languages_over_leap_days_and_the_years_end() {
    let desk = Desk::with_mail(&[]);
    write(
        &desk,
        "user/people.md",
        "---\nupdated: 2026-03-14\n---\n- Jonas hat am 14. März Geburtstag\n- Léa : 14 mars\n- Inés, 14 de marzo\n\
         - [[Mia]]: 1985-03-14\n- Ola: 29 February\n- Wedding on January 2nd, 2015\n- Nobody: 30 February\n",
    );
    write(&desk, "user/work.md", "- Moved desks on 2025-03-14\n- My badge expires on 12 March 2027\n");
    let dates = |now| column(&desk.json(&["brief", "--now", now])["upcoming"], "date");
    assert_eq!(dates("2027-03-10"), ["2027-03-12", "2027-03-14", "2027-03-14", "2027-03-14", "2027-03-14"]);
    assert_eq!(dates("2028-03-10"), ["2028-03-14"; 4]);
    assert_eq!(dates("2027-02-25"), ["2027-02-28"]);
    assert_eq!(dates("2028-02-25"), ["2028-02-29"]);
    assert_eq!(dates("2027-12-28"), ["2028-01-02"]);
}

#[test]
fn open_milestones_and_deadlines_come_up_once() {
    let desk = Desk::with_mail(&[]);
    write(
        &desk,
        "roadmap.md",
        "## Milestones\n- [ ] 2027-03-12 Hand in the report\n- [x] 2027-03-11 Draft it\n- ~~2027-03-11 Party~~\n\
         - Perhaps on 13 March\n",
    );
    write(&desk, "projects/garden.md", "---\ndeadline: 2027-03-13\n---\n## Log\n- 2027-03-10 Dug the bed\n");
    write(&desk, "daily/2027-03-01.md", "- [ ] 2027-03-12 Elsewhere\n");
    assert_eq!(
        upcoming(&desk, "2027-03-10"),
        ["Friday: Hand in the report", "Saturday: deadline: 2027-03-13 (garden)"]
    );
    assert_eq!(upcoming(&desk, "2027-03-14"), ["2 days ago: Hand in the report"]);
    assert_eq!(upcoming(&desk, "2028-03-10"), [""; 0]);
}

#[test]
fn dates_take_their_room_from_loops() {
    let ask =
        |number| letter(DANA, &format!("Matter {number}"), "Could you call me?").at("2026-03-09T09:00:00Z");
    let desk = Desk::with_mail(&(0..12).map(ask).collect::<Vec<_>>());
    let meeting = |hour| {
        event(
            &format!("Meeting {hour}"),
            &format!(":20260310T{hour}0000Z"),
            &format!(":20260310T{hour}3000Z"),
            "",
        )
    };
    desk.put_calendar("own", &(10..22).map(meeting).collect::<Vec<_>>());
    write(&desk, "user/people.md", &(0..30).map(|n| format!("- Cousin {n}: March 14\n")).collect::<String>());
    let brief = desk.ok(&["brief", "--now", "2026-03-10T07:30"]);
    let count = |word| brief.lines().filter(|line| line.contains(word) && !line.starts_with("and")).count();
    assert_eq!([count("Meeting"), count("Cousin"), count("Matter")], [9, 2, 3], "{brief}");
    assert!(brief.contains("and 28 more"), "{brief}");
}

#[test]
fn the_brief_carries_the_labels_of_its_dates() {
    let desk = Desk::with_mail(&[]);
    let app = crate::sleep::app_at(&desk, "2027-03-10T07:30:00Z");
    let label = || {
        let scene = app.scene().unwrap();
        app.brief(&scene).unwrap().word(&scene, &[]).about.label.sources
    };
    let (line, page) = ("- Scan results on March 14".to_owned(), matins_memory::Page::profile());
    assert!(label().is_empty());
    app.write_memory(&[(line.clone(), Label::of(&["diary"]))], |memory| memory.append(&page, None, &[line]))
        .unwrap();
    assert_eq!(label(), Label::of(&["diary"]).sources);
}
