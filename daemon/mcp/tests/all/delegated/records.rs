use super::*;

fn issue(id: &str, status: &str, updated: &str) -> Value {
    json!({
        "id": id, "title": format!("Fix {id}"), "description": "It crashes.", "createdBy": "Dana Weiss",
        "status": "Whatever", "statusType": status, "dueDate": "2026-03-06", "completedAt": null,
        "priority": { "value": 2, "name": "High" }, "labels": ["bug", "app"], "updatedAt": updated,
    })
}

#[tokio::test]
async fn a_task_is_open_until_it_is_done_or_a_whole_list_lacks_it() {
    let (monday, friday) = ("2026-03-02T09:00:00.000Z", "2026-03-06T09:00:00.000Z");
    let listed = |issues: &[Value], has_more: bool| json!({ "issues": issues, "hasNextPage": has_more });
    let open = |fed: &Fed| ["Fix A", "Fix B"].map(|title| fed.find(title).0.flags.flagged);
    let mut fed = Fed::with(json!({ "as": "tasks" }));
    fed.sync(listed(&[issue("A", "started", monday), issue("B", "started", monday)], false)).await;
    let first = fed.find("Fix A").1.clone();
    assert!(
        first.text.starts_with("It crashes.") && first.text.contains("\npriority: High\nlabels: bug, app")
    );
    assert_eq!(first.details, Details::Record(Record { due: "2026-03-06".parse().ok() }));

    assert_eq!(
        fed.sync(listed(&[issue("A", "started", friday)], true)).await,
        0,
        "a new time alone is no change"
    );
    assert_eq!(open(&fed), [true, true]);
    fed.sync(listed(&[issue("A", "started", friday)], false)).await;
    assert_eq!(open(&fed), [true, false]);
    assert_eq!(
        fed.sync(listed(&[issue("A", "completed", friday), issue("B", "started", monday)], false)).await,
        1
    );
    assert_eq!((open(&fed), fed.find("Fix A").1.id), ([false, true], first.id));
}

#[tokio::test]
async fn records_are_found_in_many_forms() {
    let text = json!({ "type": "doc", "content": [{ "type": "paragraph", "content": [{ "type": "text", "text": "Broken." }] }] });
    let jiras = json!({ "isLast": true, "issues": [{ "id": "10001", "key": "OPS-1", "fields": {
        "summary": "One", "description": text, "updated": "2026-03-02T10:00:00.000+0100", "labels": [],
    } }] });
    let one = json!({ "id": 1, "title": "One", "body": "Broken.", "updated_at": 1_772_442_000, "labels": [{ "name": "x" }] });
    let odd = json!({ "data": { "owners": [{ "id": 2 }], "rows": [{ "h": "One", "b": { "t": "Broken." }, "at": "2026-03-02 09:00:00 UTC" }] } });
    for (fields, answer) in [
        ("", jiras.to_string()),
        ("", one.to_string()),
        ("", format!("{one}\n{one}")),
        ("", json!({ "data": { "repository": { "issues": { "edges": [{ "node": one }] } } } }).to_string()),
        ("list=data.rows, title=h, text=b.t, time=at", odd.to_string()),
    ] {
        let mut fed = Fed::with(json!({ "fields": fields }));
        assert_eq!((fed.sync(&answer).await, fed.titles()), (1, vec!["One"]), "{answer}");
        let (location, item) = fed.find("One");
        assert_eq!(
            (&*item.time.to_string(), location.flags.flagged),
            ("2026-03-02T09:00:00Z", false),
            "{answer}"
        );
        assert!(item.text.starts_with("Broken."), "{answer}");
        assert_eq!((fed.sync("[]").await, fed.titles()), (0, vec!["One"]), "it is not deleted");
    }
}

#[tokio::test]
async fn plain_text_is_one_item_that_changes() {
    let mut fed = Fed::with(json!({ "fields": "title=h" }));
    assert_eq!(
        (fed.sync("All\u{1b} green.\nNo incidents.").await, fed.sync("All green.\nNo incidents.\n").await),
        (1, 0)
    );
    let first = fed.sink.items()[0].clone();
    assert_eq!(first.text, "All green.\nNo incidents.");
    assert_eq!(fed.sync("Down. ".repeat(100_000)).await, 1);
    assert_eq!(
        (fed.sink.items().len(), fed.sink.items()[0].id, fed.sink.items()[0].text.len()),
        (1, first.id, 100_000)
    );
}
