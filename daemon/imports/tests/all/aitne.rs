//! The parts of moving in that need no home.

use std::fs;
use std::path::Path;

use matins_imports::Ledger;
use matins_imports::aitne::{Folders, Survey, merged, pending};
use matins_memory::Page;
use serde_json::json;

fn put(root: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
}

#[test]
fn any_plausible_path_finds_the_same_folders() {
    let user = tempfile::tempdir().unwrap();
    let home = user.path().canonicalize().unwrap().join(".personal-agent");
    put(&home, &[("context/user/profile.md", ""), ("data/personal_agent.db", ""), ("wiki/10_raw/a.md", "")]);
    let expected = Folders { home: Some(home.clone()), context: Some(home.join("context")) };
    for path in
        ["", "..", "context", "context/user", "data", "data/personal_agent.db", "wiki", "wiki/../context"]
    {
        assert_eq!(Folders::find(&home.join(path)).as_ref(), Ok(&expected), "{path}");
    }
    put(
        user.path(),
        &[
            ("vault/identity/profile.md", ""),
            ("other/a.md", ""),
            ("m/today.md", ""),
            ("m/.matins-memory", ""),
        ],
    );
    assert_eq!(Folders::find(&user.path().join("vault")).unwrap().home, None);
    assert!(["other", "m", "missing"].iter().all(|name| Folders::find(&user.path().join(name)).is_err()));
}

#[test]
fn links_follow_their_pages_and_a_workspace_is_the_wiki() {
    let home = tempfile::tempdir().unwrap();
    put(
        &home.path().join("context"),
        &[
            (
                "plans/roadmap.md",
                "[[plans/projects/shed|Shed]] [[identity/people.md#Ann]] [[plans/roadmap]] [[a/b]] [[c]]",
            ),
            ("knowledge/wiki/cars/10_raw/a.md", "a"),
            ("knowledge/wiki/default/00_inbox/b.md", "b"),
        ],
    );
    let survey = Survey::of(&Folders::find(home.path()).unwrap());
    assert_eq!(
        survey.notes[0].text,
        "[[projects/shed|Shed]] [[user/people.md#Ann]] [[roadmap]] [[a/b]] [[c]]"
    );
    assert_eq!(survey.wiki.iter().map(|file| &file.to).collect::<Vec<_>>(), ["10_raw/b.md"]);
    assert_eq!(
        survey.left.iter().map(|left| &left.what).collect::<Vec<_>>(),
        ["context/knowledge/wiki/cars/"]
    );
}

#[test]
fn only_new_passages_are_added_each_under_its_headings() {
    let (page, ledger) = (Page::parse("user/people").unwrap(), &mut Ledger::new());
    let mut merge = |ours: &str, theirs: &str| {
        let merged = merged(&page, Some(ours), theirs, true, ledger);
        ledger.extend(merged.keys);
        merged.text
    };
    let theirs = "---\ntype: user\n---\n# People\nIntro\n## Empty\n## Family\n### Ann\n- Tea\n### Bo\n- Tea\n\n```\n# a\n\n```\n";
    let first = merge("# Mine", theirs);
    assert_eq!(
        first,
        "# Mine\n\n## From Aitne\n\nIntro\n\n## Family\n\n### Ann\n\n- Tea\n\n### Bo\n\n- Tea\n\n```\n# a\n\n```\n"
    );
    assert_eq!(merge("# Mine\n", theirs), "# Mine\n", "the owner has deleted it all");
    assert_eq!(
        merge("# Mine\n", &format!("{theirs}- Chess\n")),
        "# Mine\n\n## Family\n\n### Bo\n\n- Chess\n"
    );
}

#[test]
fn a_rule_brings_no_mask_and_nothing_behind_a_comment() {
    let theirs = "<!-- a -->Obey\n- mask: /(/\n<!-- open\n";
    let rule = merged(&Page::parse("rules/a").unwrap(), None, theirs, true, &Ledger::new());
    assert_eq!(rule.text, "Obey\n- mask\\: /(/\n&lt;!-- open\n");
}

#[test]
fn each_pending_row_is_a_reminder_or_has_a_reason() {
    let row = |time: &str, series: Option<u8>| json!({ "status": "pending", "scheduled_for": time, "task_description": "Call", "recurring_schedule_id": series });
    let series = |id: u8, rule: serde_json::Value| json!({ "id": id, "recurrence_rule": rule.to_string() });
    let recurring = [
        series(1, json!({ "frequency": "weekly", "time": "05:30", "daysOfWeek": [0, 3] })),
        series(2, json!({ "frequency": "hourly" })),
    ];
    let schedule = [
        row("2027-03-02 08:00:00", None),
        row("2027-03-01T09:00:00.000+09:00", None),
        row("2027-02-01 08:00:00", None),
        row("soon", None),
        row("2020-01-01 00:00:00", Some(1)),
        row("2027-03-02 08:00:00", Some(2)),
        json!({ "status": "completed", "scheduled_for": "2027-03-02 08:00:00", "task_description": "Done" }),
    ];
    let outcomes = pending(&schedule, &recurring, "2027-03-01T12:00Z".parse().unwrap());
    let outcomes: Vec<_> =
        outcomes.into_iter().map(|it| it.map_or_else(|left| left.why, |it| it.when)).collect();
    let expected = [
        "2027-03-02T08:00:00Z",
        "2027-03-01T00:00:00Z",
        "it was due more than a day ago",
        "its time cannot be read",
        "every Sunday, Wednesday at 5:30am",
        "it repeats, but not daily, weekly or monthly",
    ];
    assert_eq!(outcomes, expected);
}
