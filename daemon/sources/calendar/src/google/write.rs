//! Creates and changes events, and has Google tell the guests.

use matins_domain::{Alarm, NewEvent, Result, Slot};
use matins_net::api::{Method, Request};
use serde_json::{Value, json};

use super::event::{self, ANSWERS, is_cancelled};
use crate::alarms;
use crate::cloud::account::{Account, Calendar, Written};
use crate::cloud::remote::{Part, ends, text};
use crate::cloud::{Creation, Edit};

pub fn creation(account: &Account, calendar: &Calendar, event: &NewEvent, id: &str) -> Request {
    let (start, end) = ends(event.extent);
    let mut guests: Vec<_> = event.guests.iter().map(|address| json!({ "email": address })).collect();
    if !guests.is_empty() {
        // Google's own pages put the organiser on the list, and its API does not.
        guests.extend(
            calendar.is_main.then(|| json!({ "email": calendar.holder, "responseStatus": "accepted" })),
        );
    }
    let mut body = json!({
        "id": id, "summary": event.title, "location": event.location, "description": event.notes,
        "attendees": guests, "start": time(start, Some(&event.zone)), "end": time(end, Some(&event.zone)),
    });
    if let Some(rule) = &event.rule {
        body["recurrence"] = json!([format!("RRULE:{rule}")]);
    }
    request(account, calendar, Method::POST, None).json(body)
}

pub async fn create(account: &Account, calendar: &Calendar, event: &NewEvent, id: &str) -> Result<Creation> {
    match account.write(&creation(account, calendar, event, id)).await? {
        Written::Unknown(failure) => Ok(Creation::Unknown(failure)),
        Written::Answered(reply) if reply.status.is_success() => {
            let uid = text(&reply.json::<Value>().unwrap_or_default()["iCalUID"]).to_owned();
            Ok(Creation::Made { id: id.to_owned(), uid, remark: None })
        }
        Written::Answered(reply) if reply.status == 409 => {
            let holder = account.find(&account.api.get(&["calendars", &calendar.id, "events", id])).await?;
            let is_it =
                |it: &Value| !is_cancelled(it) && event::part(it, calendar).extent == Some(event.extent);
            Ok(if holder.as_ref().is_some_and(is_it) { Creation::AlreadyThere } else { Creation::KeyIsTaken })
        }
        Written::Answered(reply) => Err(account.rejection(&reply)),
    }
}

pub fn edit(account: &Account, calendar: &Calendar, part: &Part, edit: &Edit) -> Request {
    let request = |method| request(account, calendar, method, Some(&part.id)).header("if-match", &part.etag);
    match edit {
        Edit::Cancel => request(Method::DELETE),
        Edit::Move(to, repeats) => {
            let ((start, end), zone) = (ends(*to), part.zone.as_deref());
            let mut body = json!({ "start": time(start, zone), "end": time(end, zone) });
            if !repeats.is_empty() {
                body["recurrence"] = json!(repeats);
            }
            request(Method::PATCH).json(body)
        }
        Edit::Answer(address, answer) => {
            let status = ANSWERS.iter().find(|known| known.1 == *answer).map(|known| known.0);
            // Without `attendeesOmitted` this list would replace that of all guests.
            let own = json!({ "email": address, "responseStatus": status });
            request(Method::PATCH).json(json!({ "attendeesOmitted": true, "attendees": [own] }))
        }
    }
}

/// Google chooses its id, since that of a deleted event cannot be used again.
pub fn alarm(alarm: &Alarm) -> Value {
    json!({
        "summary": alarm.title, "description": alarms::description(alarm), "transparency": "transparent",
        "start": { "dateTime": alarm.at }, "end": { "dateTime": alarms::end(alarm) },
        "reminders": { "useDefault": false, "overrides": [{ "method": "popup", "minutes": 0 }] },
    })
}

fn request(account: &Account, calendar: &Calendar, method: Method, id: Option<&str>) -> Request {
    let path: Vec<_> = ["calendars", &calendar.id, "events"].into_iter().chain(id).collect();
    account.api.request(method, &path).query("sendUpdates", "all")
}

/// A patch keeps what it does not name, so the other form is cleared.
fn time(time: Slot, zone: Option<&str>) -> Value {
    match time {
        Slot::At(time) => json!({ "dateTime": time, "timeZone": zone, "date": null }),
        Slot::On(date) => json!({ "date": date, "dateTime": null, "timeZone": null }),
    }
}
