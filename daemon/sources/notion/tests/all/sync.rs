use std::time::Duration;

use matins_domain::{Details, Remedy};
use matins_testkit::dialog::ScriptedDialog;
use matins_testkit::notion::{StandInNotion, Workspace};
use serde_json::{Value, json};

use crate::{Stage, connect};

fn paragraph(words: &str) -> Value {
    json!([Workspace::block("paragraph", words)])
}

/// Pages an hour apart, in lists of two. Gives their ids, oldest first.
async fn with_pages(count: usize) -> (Stage, Vec<String>) {
    let stage = Stage::new().await;
    let mut workspace = stage.notion.state();
    workspace.most_results = 2;
    let add = |number| {
        let id = workspace.add_page(&format!("Page {number}"), paragraph("Text"));
        workspace.pass(60);
        id
    };
    let ids = (0..count).map(add).collect();
    drop(workspace);
    (stage, ids)
}

#[tokio::test]
async fn connecting_checks_the_token_and_says_when_nothing_is_shared() {
    let mut stage = Stage::new().await;
    let failure = connect(&stage.notion, &mut ScriptedDialog::with_secret("ntn_wrong")).await.unwrap_err();
    assert_eq!(failure.remedy, Remedy::SignIn);
    assert!(!format!("{failure:?}").contains("ntn_wrong"));

    let mut dialog = ScriptedDialog::with_secret(&format!("\u{feff}{}\r\n", StandInNotion::TOKEN));
    assert_eq!(connect(&stage.notion, &mut dialog).await.unwrap().setting("target"), Some("Acme"));
    assert!(dialog.told.pop().unwrap().contains("No page is shared"));
    assert!(stage.sync().await.unwrap().held_back.unwrap().contains("No page is shared"));

    stage.notion.state().add_page("Plan", json!([]));
    connect(&stage.notion, &mut dialog).await.unwrap();
    assert_eq!((dialog.told.len(), stage.sync().await.unwrap().held_back), (0, None));
}

#[tokio::test]
async fn properties_and_nested_blocks_become_text_and_dated_to_dos_tasks() {
    let mut stage = Stage::new().await;
    let to_do = |words: &str, checked: bool, date: Value| {
        let parts = json!([{ "text": { "content": words } }, { "mention": { "date": date } }]);
        json!({ "to_do": { "rich_text": parts, "checked": checked } })
    };
    {
        let mut workspace = stage.notion.state();
        let columns: [(_, _, &[&str]); 4] = [
            ("Name", "title", &[]),
            ("Tags", "multi_select", &["a", "b"]),
            ("Cost", "number", &[]),
            ("Sum", "formula", &[]),
        ];
        let database = workspace.add_database("Jobs", &columns);
        let tags = json!({ "multi_select": [{ "name": "a" }, { "name": "b" }] });
        let row = workspace
            .add_row(&database, json!({ "Name": { "title": Workspace::text("Roof") }, "Tags": tags }));
        workspace.write(&row, json!([Workspace::block("heading_2", "Steps")]));
        let toggle = workspace.write(&row, json!([Workspace::block("toggle", "Later")]));
        let blocks = json!([
            to_do("Order tiles ", false, json!({ "start": "2027-01-05T23:30:00.000-05:00" })),
            to_do("Measure ", true, json!({ "start": "2027-01-02" })),
            to_do("Lay them ", false, json!({ "start": "2027-01-06", "end": "2027-01-09" })),
            Workspace::block("to_do", "Pay due: 2027-02-01 at the latest"),
            Workspace::block("to_do", "Some day"),
        ]);
        workspace.write(&toggle, blocks);
        let cells = ["Tiles", "400"].map(|cell| json!([{ "plain_text": cell }]));
        let others = [
            json!({ "id": "a", "type": "table_row", "table_row": { "cells": cells } }),
            json!({ "id": "b", "type": "image", "image": { "caption": [], "file": { "url": "https://files.example/signed" } } }),
            json!({ "id": "c", "type": "unsupported", "unsupported": {} }),
        ];
        workspace.children.get_mut(&row).unwrap().extend(others);
    }
    stage.sync().await.unwrap();
    let row = stage.item("Roof").unwrap();
    let text = "Tags: a, b\nSum: 7\n\n## Steps\n- Later\n  - [ ] Order tiles @2027-01-05T23:30-05:00\n  \
        - [x] Measure @2027-01-02\n  - [ ] Lay them @2027-01-06 → 2027-01-09\n  \
        - [ ] Pay due: 2027-02-01 at the latest\n  - [ ] Some day\nTiles | 400";
    assert_eq!(row.text, text);
    let Details::Page(page) = &row.details else { panic!() };
    let tasks: Vec<_> =
        page.tasks.iter().filter_map(|task| Some(format!("{} {}", task.due?, task.text))).collect();
    assert_eq!(tasks, ["2027-01-05 Order tiles", "2027-01-09 Lay them", "2027-02-01 Pay at the latest"]);
    assert_eq!(page.database, Some(stage.item("Jobs").unwrap().id));
    assert!(stage.item("Jobs").unwrap().text.contains("Tags: a, b\nCost (number)"));
}

#[tokio::test]
async fn a_page_is_read_only_so_deep_and_so_far() {
    let mut stage = Stage::new().await;
    let mut parent = stage.notion.state().add_page("Deep", json!([]));
    for level in 1..=9 {
        parent = stage
            .notion
            .state()
            .write(&parent, json!([Workspace::block("toggle", &format!("Level {level}"))]));
    }
    let long = stage.notion.state().add_page("Long", json!([]));
    for _ in 0..3 {
        stage.notion.state().write(&long, vec![Workspace::block("paragraph", &"é".repeat(999)); 100].into());
    }
    stage.sync().await.unwrap();
    let (deep, long) = (&stage.item("Deep").unwrap().text, &stage.item("Long").unwrap().text);
    assert!(deep.ends_with("Level 5\n[The rest of this page was not read.]"), "{deep}");
    assert!(long.ends_with("not read.]") && (199_000..201_000).contains(&long.len()));
}

#[tokio::test]
async fn a_poll_takes_one_request_and_misses_no_edit_in_the_same_minute_or_behind_a_lagging_search() {
    let (mut stage, ids) = with_pages(7).await;
    assert_eq!((stage.poll(0).await, stage.sink.puts), (4 + 7, 7));
    assert_eq!(stage.poll(2).await, 1);

    stage.notion.state().write(&ids[0], paragraph("One"));
    assert_eq!(stage.poll(0).await, 2);
    stage.notion.state().write(&ids[0], paragraph("Two"));
    stage.poll(2).await;
    assert_eq!(stage.item("Page 0").unwrap().text, "Text\nOne\nTwo");
    assert_eq!(stage.poll(2).await, 1);

    // Reading a page again that turns out to be the same is no change.
    stage.notion.state().write(&ids[0], paragraph("Three"));
    stage.poll(0).await;
    let puts = stage.sink.puts;
    assert_eq!((stage.poll(2).await, stage.poll(2).await, stage.sink.puts), (1 + 2, 1, puts));

    stage.notion.state().write(&ids[1], paragraph("Late"));
    stage.notion.state().unindexed.insert(ids[1].clone());
    for id in &ids[2..4] {
        stage.notion.state().pass(1);
        stage.notion.state().write(id, paragraph("Newer"));
    }
    stage.poll(2).await;
    assert_eq!(stage.item("Page 1").unwrap().text, "Text");
    stage.notion.state().unindexed.clear();
    stage.poll(2).await;
    assert_eq!(stage.item("Page 1").unwrap().text, "Text\nLate");
}

#[tokio::test]
async fn a_whole_listing_finds_what_was_trashed_unshared_or_newly_shared() {
    let (mut stage, ids) = with_pages(7).await;
    let shared_later = stage.notion.state().objects.remove(&ids[0]).unwrap();
    stage.poll(0).await;
    stage.notion.state().edit(&ids[1], json!({ "in_trash": true }));
    stage.notion.state().objects.remove(&ids[2]);
    stage.notion.state().unindexed.insert(ids[3].clone());
    stage.notion.state().objects.insert(ids[0].clone(), shared_later);
    assert_eq!((stage.poll(30).await, stage.sink.items().len()), (1, 6));
    stage.poll(31).await;
    let known = [0, 1, 2, 3].map(|number| stage.item(&format!("Page {number}")).is_some());
    assert_eq!(known, [true, false, false, true]);
    assert_eq!(stage.poll(2).await, 1);
}

#[tokio::test]
async fn a_first_sync_goes_on_after_an_interruption_and_after_a_stale_cursor() {
    let (mut stage, _) = with_pages(6).await;
    stage.notion.refuse(3, 502, "bad_gateway", &[]);
    assert_eq!(stage.sync().await.unwrap_err().remedy, Remedy::Wait);
    assert!(stage.item("Page 5").is_some() && stage.sink.puts == 2);

    stage.notion.refuse(4, 400, "validation_error", &[]);
    stage.sync().await.unwrap();
    assert_eq!((stage.sink.items().len(), stage.sink.puts), (6, 6));

    stage.notion.state().pass(600);
    (0..2).for_each(|_| stage.notion.refuse(1, 400, "validation_error", &[]));
    assert!(stage.sync().await.unwrap_err().cause.contains("keeps refusing"));
    assert_eq!(stage.sink.items().len(), 6);
}

#[tokio::test]
async fn limits_and_faults_are_sorted_by_what_to_do() {
    let (mut stage, _) = with_pages(2).await;
    stage.notion.refuse(0, 401, "unauthorized", &[]);
    assert_eq!(stage.sync().await.unwrap_err().remedy, Remedy::SignIn);
    stage.notion.refuse(1, 429, "rate_limited", &[("retry-after", "600")]);
    let failure = stage.sync().await.unwrap_err();
    assert_eq!((failure.remedy, failure.retry_after), (Remedy::Wait, Some(Duration::from_secs(600))));

    stage.notion.refuse(1, 500, "internal_server_error", &[]);
    assert!(stage.sync().await.unwrap().held_back.unwrap().contains("500"));
    assert!(stage.item("Page 0").is_some() && stage.item("Page 1").is_none());

    stage.notion.refuse(0, 429, "rate_limited", &[("retry-after", "1")]);
    stage.notion.refuse(1, 529, "service_overload", &[("retry-after", "0")]);
    assert_eq!((stage.poll(0).await, stage.sink.items().len()), (4, 2));
}

#[tokio::test]
async fn pages_that_cannot_be_read_keep_out_no_others_and_cost_no_listings() {
    let (mut stage, ids) = with_pages(12).await;
    stage.notion.state().broken.extend(ids[2..7].iter().cloned());
    assert!(stage.sync().await.is_err(), "so many at once look like an outage");
    assert!(stage.sync().await.unwrap().held_back.unwrap().contains("Not every page"));
    assert!(stage.item("Page 0").is_some() && stage.item("Page 2").is_none());

    stage.notion.take_requests();
    assert!(stage.sync().await.unwrap().held_back.is_some());
    assert_eq!(stage.notion.take_requests().iter().filter(|request| request.method == "POST").count(), 1);
    stage.notion.state().broken.clear();
    assert_eq!(stage.sync().await.unwrap().held_back, None);
    assert!(stage.item("Page 2").is_some());
}
