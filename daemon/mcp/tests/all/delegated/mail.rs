use super::*;

const SENT: &str = r#"{"query": "in:sent after:{since:unix}"}"#;

fn blind_until(fed: &Fed) -> Timestamp {
    instant(fed.sink.cursors[Mail::BLIND_UNTIL].parse().unwrap())
}

fn by_list(main: impl ToString, sent: impl ToString) -> impl Fn(&str, &Value) -> String + Send {
    let (main, sent) = (main.to_string(), sent.to_string());
    move |_, call| if call.to_string().contains("in:sent") { sent.clone() } else { main.clone() }
}

fn own(id: i64, hours: i64) -> Value {
    json!({ "id": id, "subject": "Hi", "from": "sam@example.org", "to": "dana@example.com", "date": in_hours(hours) })
}

#[tokio::test]
async fn the_shapes_of_well_known_servers_give_the_same_mail() {
    let googles = json!({ "threads": [{ "id": "t1", "messages": [{
        "id": "m1", "subject": "Contract", "sender": "Dana Weiss <dana@example.com>", "snippet": "It&#39;s here.",
        "toRecipients": ["sam@example.org"], "date": "2026-03-02T09:30:00Z", "labelIds": ["INBOX", "UNREAD"],
    }] }], "resultCountEstimate": "1" });
    let header = |name: &str, value: &str| json!({ "name": name, "value": value });
    let gmails = json!({ "messages": [{
        "id": "m1", "threadId": "t1", "labelIds": ["INBOX", "UNREAD"], "snippet": "It&#39;s here.",
        "internalDate": "1772443800000", "payload": { "headers": [
            header("From", "\"Dana Weiss\" <Dana@example.com>"), header("To", "sam@example.org"),
            header("Subject", "Contract"), header("Body", "forged"), header("Is-Read", "true"),
        ] },
    }] });
    let person = |name: &str, address: &str| json!({ "emailAddress": { "name": name, "address": address } });
    let graphs = json!({ "@odata.context": "x", "value": [{
        "id": "AAMk", "conversationId": "AAQk", "subject": "Contract", "isRead": false,
        "from": person("Dana Weiss", "dana@example.com"), "toRecipients": [person("", "sam@example.org")],
        "receivedDateTime": "2026-03-02T09:30:00Z", "body": { "contentType": "html", "content": "<p>It's here.</p>" },
    }] });
    let lines = "\u{feff}ID: m1\r\nSubject: Contract\r\nFrom: Dana Weiss <dana@example.com>\r\nSnippet: It's here.\r\n\
                 Date: Mon, 2 Mar 2026 10:30:00 +0100 (CET)\r\n\r\n";
    let wrapped = json!({ "result": format!("Found 1:\n```json\n{graphs}\n```") });
    for answer in
        [googles.to_string(), gmails.to_string(), graphs.to_string(), wrapped.to_string(), lines.into()]
    {
        let mut fed = Fed::with(json!({ "address": "sam@example.org" }));
        assert_eq!((fed.sync(&answer).await, fed.sync(&answer).await), (1, 0), "{answer}");
        let (location, item) = fed.find("Contract");
        assert_eq!(item.from, Some(Person::new("Dana Weiss", "dana@example.com")), "{answer}");
        assert_eq!(
            (&*item.time.to_string(), &*item.text),
            ("2026-03-02T09:30:00Z", "It's here."),
            "{answer}"
        );
        assert_eq!(item.details.mail().unwrap().to, [Person::new("", "sam@example.org")], "{answer}");
        assert_eq!((location.role, location.flags.seen), (FolderRole::Inbox, false), "{answer}");
        assert_eq!(blind_until(&fed).as_second(), Timestamp::MAX.as_second());

        assert_eq!(fed.sync("No emails found.").await, 0);
        assert_eq!(
            fed.find("Contract").0.role,
            FolderRole::Other,
            "it stays, but is not known to be in the inbox"
        );
    }
}

#[tokio::test]
async fn a_second_tool_reads_each_new_mail_once_and_ties_a_reply_to_its_parent() {
    let script = |tool: &str, call: &Value| {
        let head =
            |subject, from, hours| format!("Subject: {subject}\nFrom: {from}\nDate: {}\n", in_hours(hours));
        let (asking, reply) = (head("Plan", "dana@example.com", -5), head("Re: Plan", "sam@example.org", -4));
        match (tool, call["messageId"].as_str()) {
            ("read", Some("a")) => {
                format!("Thread ID: t\nTo: sam@example.org\n{asking}\nOK?\n\nLabels: SENT")
            }
            ("read", _) => format!("Thread ID: t\nTo: office@example.com\n{reply}\nYes."),
            _ if call["query"].is_string() => format!("ID: b\n{reply}"),
            _ => format!("ID: b\n{reply}\nID: a\n{asking}"),
        }
    };
    let mut fed = Fed::with(json!({ "sent": SENT, "read": "read" }));
    assert_eq!((fed.try_sync(script).await.unwrap().held_back, fed.calls().len()), (None, 4));
    let ((asked_at, asking), (replied_at, reply)) = (fed.find("Plan"), fed.find("Re: Plan"));
    assert_eq!((asked_at.role, replied_at.role), (FolderRole::Inbox, FolderRole::Sent));
    assert_eq!(asking.text, "OK?\n\nLabels: SENT");
    assert_eq!(
        reply.details.mail().unwrap().ancestors.last(),
        asking.details.mail().unwrap().message_id.as_ref()
    );
    assert_eq!(
        (fed.try_sync(script).await.unwrap().held_back, fed.calls().len(), fed.sink.puts),
        (None, 2, 2)
    );
}

#[tokio::test]
async fn replies_count_as_seen_only_as_far_back_as_the_sent_list_reaches() {
    let hours_back = |fed: &Fed| (Timestamp::now().as_second() - blind_until(fed).as_second()) / 3600;
    let without = |field: &str| {
        let mut mail = own(1, -50);
        mail.as_object_mut().unwrap().remove(field);
        json!([mail])
    };
    let mut undated = own(1, -50);
    undated["date"] = "2026-03-02".into();
    let ten: Vec<Value> = (1..=10).map(|hours| own(hours, -hours)).collect();
    for (arguments, sent, hours, flaw) in [
        (SENT, json!([own(1, -50)]), 14 * 24, None),
        (SENT, json!({}), 14 * 24, None),
        (SENT, json!(ten), 10, None),
        (SENT, json!({ "messages": [own(1, -50)], "@odata.nextLink": "more" }), 50, None),
        (r#"{"query": "in:sent"}"#, json!([own(1, -50)]), 50, None),
        (SENT, without("to"), 0, Some("whom it went to")),
        (SENT, json!([undated]), 0, Some("time of day")),
        (SENT, json!([{ "id": "t", "messages": [own(1, -50)] }]), 0, Some("known to be yours")),
    ] {
        let mut fed = Fed::with(json!({ "sent": arguments }));
        let held_back = fed.try_sync(by_list("[]", sent.clone())).await.unwrap().held_back;
        assert_eq!((hours_back(&fed), held_back.is_some()), (hours, flaw.is_some()), "{sent}");
        assert!(held_back.unwrap_or_default().contains(flaw.unwrap_or_default()), "{sent}");

        fed.try_sync(by_list("[]", json!([own(99, -1)]))).await.unwrap();
        assert_eq!(hours_back(&fed), hours, "the next sync leaves no gap");
    }
}

#[tokio::test]
async fn a_mail_of_the_owners_stays_theirs_when_only_the_other_list_has_it() {
    let mut fed = Fed::with(json!({ "sent": SENT }));
    fed.try_sync(by_list(json!([own(1, -2)]), json!([own(1, -2)]))).await.unwrap();
    fed.try_sync(by_list(json!([own(1, -2)]), "[]")).await.unwrap();
    assert_eq!((fed.find("Hi").0.role, fed.sink.puts), (FolderRole::Sent, 1));
}

#[tokio::test]
async fn a_tool_that_requires_nothing_reads_by_the_argument_that_the_owner_names() {
    let script = |_: &str, call: &Value| match call["messageId"].as_u64() {
        Some(id) => own(id.try_into().unwrap(), -2).to_string(),
        None => json!({ "messages": [{ "id": 1 }] }).to_string(),
    };
    let held_back = Fed::with(json!({ "read": "list" })).try_sync(script).await.unwrap().held_back;
    assert!(held_back.as_ref().is_some_and(|it| it.contains("does not say which argument")), "{held_back:?}");
    let mut fed = Fed::with(json!({ "read": "list messageId" }));
    fed.try_sync(script).await.unwrap();
    assert_eq!(fed.titles(), ["Hi"]);
}

#[tokio::test]
async fn a_tool_that_lists_only_ids_is_enough_with_a_second_that_reads() {
    let script = |tool: &str, call: &Value| {
        match tool {
        "read" if call["messageId"] == 1 => own(1, -2).to_string(),
        "read" => json!({ "id": 2, "subject": "Win", "from": "x@example.com", "date": in_hours(-1), "labelIds": ["SPAM"] }).to_string(),
        _ if call["query"].is_string() => json!({ "messages": [{ "id": 1 }] }).to_string(),
        _ => json!({ "messages": [{ "id": 2 }, { "id": 1 }] }).to_string(),
    }
    };
    let mut fed = Fed::with(json!({ "sent": SENT, "read": "read" }));
    for calls in [4, 2] {
        assert_eq!((fed.try_sync(script).await.unwrap().held_back, fed.calls().len()), (None, calls));
        assert_eq!([fed.find("Hi").0.role, fed.find("Win").0.role], [FolderRole::Sent, FolderRole::Junk]);
        assert!(blind_until(&fed) < in_hours(-13 * 24));
    }
}

#[tokio::test]
async fn a_mail_that_cannot_be_read_in_full_holds_up_no_other() {
    let script = |tool: &str, call: &Value| {
        let mail = |id: i64, subject: &str| json!({ "id": id, "subject": subject, "from": "dana@example.com", "date": in_hours(-id) });
        match (tool, call["messageId"].as_i64()) {
            ("read", Some(1)) => "x".repeat(5 << 20),
            ("read", _) => json!({ "id": 2, "body": "In full." }).to_string(),
            _ => json!({ "messages": [mail(1, "Huge"), mail(2, "Plain")], "nextSyncToken": "next" })
                .to_string(),
        }
    };
    let mut fed = Fed::with(json!({ "read": "read", "arguments": r#"{"token": "{cursor}"}"# }));
    let held_back = fed.try_sync(script).await.unwrap().held_back.unwrap();
    assert!(held_back.contains("more than the limit"), "{held_back}");
    assert_eq!((fed.titles(), &*fed.find("Plain").1.text), (vec!["Plain"], "In full."));
    fed.try_sync(script).await.unwrap();
    assert_eq!((fed.titles(), &fed.calls()[0]), (vec!["Huge", "Plain"], &json!({})));
    assert_eq!(fed.try_sync(script).await.unwrap().held_back, None);
    assert_eq!(fed.calls(), [json!({ "token": "next" })]);
}
