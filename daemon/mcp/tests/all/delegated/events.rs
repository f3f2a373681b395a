use matins_domain::series::{Answer, Series, Zone};

use super::*;

const WINDOW: &str = r#"{"timeMin": "{from}", "timeMax": "{to}"}"#;

fn event(title: &str, hours: i64) -> Value {
    json!({ "id": title, "summary": title, "start": { "dateTime": in_hours(hours) }, "end": { "dateTime": in_hours(hours + 1) } })
}

fn series<'a>(fed: &'a Fed, title: &str) -> &'a Series {
    let Details::Event(series) = &fed.find(title).1.details else { panic!("{title} is no event") };
    series
}

#[tokio::test]
async fn googles_and_outlooks_events_are_read_alike() {
    let googles = json!({ "totalCount": 2, "events": [{
        "id": "a", "summary": "Review", "location": "Room 2", "status": "confirmed", "hangoutLink": "https://call.example/a",
        "start": { "dateTime": "2026-03-02T10:00:00+01:00", "timeZone": "Europe/Berlin" },
        "end": { "dateTime": "2026-03-02T10:30:00+01:00", "timeZone": "Europe/Berlin" },
        "organizer": { "email": "dana@example.com", "displayName": "Dana" },
        "attendees": [
            { "email": "sam@example.org", "self": true, "responseStatus": "needsAction" },
            { "email": "room@example.com", "resource": true },
        ],
    }, { "id": "b", "summary": "Fair", "start": { "date": "2026-03-03" }, "end": { "date": "2026-03-05" } }] });
    let at = |time: &str| json!({ "dateTime": format!("2026-03-{time}:00.0000000"), "timeZone": "UTC" });
    let graphs = json!({ "value": [{
        "id": "a", "subject": "Review", "location": { "displayName": "Room 2" }, "showAs": "tentative",
        "start": at("02T09:00"), "end": at("02T09:30"), "onlineMeeting": { "joinUrl": "https://call.example/a" },
        "organizer": { "emailAddress": { "name": "Dana", "address": "dana@example.com" } }, "recurrence": null,
        "attendees": [{ "emailAddress": { "address": "sam@example.org" }, "status": { "response": "none" } }],
        "responseStatus": { "response": "notResponded" },
    }, { "id": "b", "subject": "Fair", "isAllDay": true, "showAs": "free", "start": at("03T00:00"), "end": at("05T00:00") }] });
    for answer in [googles, graphs] {
        let mut fed = Fed::with(json!({ "address": "sam@example.org" }));
        assert_eq!((fed.sync(&answer).await, fed.sync(&answer).await), (2, 0));
        let (review, fair) = (series(&fed, "Review"), series(&fed, "Fair"));
        let (meeting, said) = (review.master.as_ref().unwrap(), &review.particulars[0]);
        assert_eq!(
            (&*instant(meeting.start).to_string(), meeting.length.elapsed),
            ("2026-03-02T09:00:00Z", 1800)
        );
        assert_eq!(
            (said.location.as_deref(), said.link.as_deref()),
            (Some("Room 2"), Some("https://call.example/a"))
        );
        assert_eq!(said.organizer, Some(Person::new("Dana", "dana@example.com")));
        assert_eq!((said.attendees.len(), said.attendees[0].answer, said.free), (1, Answer::Pending, false));
        let days = fair.master.as_ref().unwrap();
        assert_eq!(
            (&days.zone, days.length.on_the_clock / 86_400, fair.particulars[0].free),
            (&Zone::AllDay, 2, true)
        );
    }
}

#[tokio::test]
async fn an_event_is_removed_only_where_the_list_would_have_had_it() {
    let all =
        json!([event("past", -30), event("a", 5), event("b", 30), event("c", 60), event("far", 24 * 40)]);
    let (whole, cut) = (json!([event("b", 30)]), json!({ "items": [event("b", 30)], "hasMore": true }));
    let cancelled = json!([{ "id": "c", "status": "cancelled" }]);
    for (arguments, later, left) in [
        (WINDOW, &whole, "b far past"),
        (
            WINDOW,
            &json!({ "summary": "Mine", "timeZone": "UTC", "defaultReminders": [{ "minutes": 5 }] }),
            "far past",
        ),
        (WINDOW, &cut, "b c far past"),
        (r#"{"timeMax": "{to}", "maxResults": 1}"#, &whole, "b c far past"),
        ("{}", &whole, "b c far past"),
        (r#"{"updatedMin": "{since}"}"#, &whole, "a b c far past"),
        (r#"{"updatedMin": "{since}"}"#, &cancelled, "a b far past"),
    ] {
        let mut fed = Fed::with(json!({ "arguments": arguments, "as": "event" }));
        fed.sync(&all).await;
        assert_eq!((fed.sync(later).await, &*fed.titles().join(" ")), (0, left), "{arguments}: {later}");
    }
}

#[tokio::test]
async fn a_moved_event_keeps_its_id_and_one_that_cannot_be_placed_is_set_aside() {
    let mut fed = Fed::with(json!({ "arguments": WINDOW }));
    fed.sync(json!([event("a", 5)])).await;
    let id = fed.find("a").1.id;
    let (mut weekly, mut western) = (event("weekly", 9), event("western", 9));
    weekly["recurrence"] = json!(["RRULE:FREQ=WEEKLY"]);
    western["start"] = json!({ "dateTime": "2026-03-02T09:00:00", "timeZone": "Pacific Standard Time" });
    assert_eq!(
        fed.sync(json!([event("a", 7), weekly, western, event("twice", 1), event("twice", 25)])).await,
        3
    );
    assert_eq!(
        (fed.find("a").1.id, fed.find("a").1.time, fed.titles()),
        (id, in_hours(7), vec!["a", "twice", "twice"])
    );
    let mut reasons = fed.sink.set_aside();
    reasons.sort();
    assert!(
        reasons[0].starts_with("the event \"weekly\" repeats")
            && reasons[1].ends_with("no start that can be read")
    );
    fed.sync(json!([event("a", 7)])).await;
    assert_eq!(fed.sink.set_aside().len(), 0);
}

#[tokio::test]
async fn what_was_cancelled_while_the_cursor_expired_is_removed() {
    let event = |hours: i64| json!({ "id": hours, "summary": format!("In {hours}"), "start": in_hours(hours), "end": in_hours(hours + 1) });
    let mut fed = Fed::with(json!({ "arguments": r#"{"to": "{to}", "token": "{cursor}"}"# }));
    fed.sync(json!({ "items": [event(2), event(4)], "nextSyncToken": "first" })).await;
    let whole = json!({ "items": [event(2)], "nextSyncToken": "second" }).to_string();
    let expired = move |_: &str, call: &Value| {
        if call["token"].is_null() { whole.clone() } else { "Error: 410 Gone".to_owned() }
    };
    fed.try_sync(expired).await.unwrap();
    assert_eq!(fed.titles(), ["In 2"]);
}
