//! Creates and changes events. Exchange tells the guests by itself.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use matins_domain::series::{Answer, Extent, Zone};
use matins_domain::text::one_line;
use matins_domain::{Alarm, Failure, NewEvent, Result, Slot, days, shifted};
use matins_net::api::{Method, Request};
use matins_recurrence::wall;
use serde_json::{Value, json};

use super::{error_code, event, pattern, read};
use crate::cloud::account::{Account, Calendar, Written};
use crate::cloud::remote::{Part, ends, roughly, text, zone_named};
use crate::cloud::{Creation, Edit};
use crate::{alarms, ics};

pub fn creation(account: &Account, calendar: &Calendar, event: &NewEvent, key: &str) -> Result<Request> {
    let guest = |address| json!({ "type": "required", "emailAddress": { "address": address } });
    let mut body = schedule(event.extent, Some(&event.zone), event.rule.as_deref())?;
    body["transactionId"] = json!(key);
    body["subject"] = json!(event.title);
    body["attendees"] = event.guests.iter().map(guest).collect();
    if let Some(location) = &event.location {
        body["location"] = json!({ "displayName": location });
    }
    if let Some(notes) = &event.notes {
        body["body"] = json!({ "contentType": "text", "content": notes });
    }
    Ok(account.api.request(Method::POST, &["me", "calendars", &calendar.id, "events"]).json(body))
}

pub async fn create(account: &Account, calendar: &Calendar, event: &NewEvent, key: &str) -> Result<Creation> {
    // Graph does not say for how long it remembers a transaction, nor how it answers a repeated one.
    let (start, end) = ends(event.extent);
    let view = account.api.get(&["me", "calendars", &calendar.id, "calendarView"]);
    let view = read::within(view, shifted(roughly(start), -days(1)), shifted(roughly(end), days(1)));
    let near = account
        .pages(view.query("$select", "transactionId,start,end,isAllDay").query("$top", 500))
        .all()
        .await?;
    let is_in_place = |it: &Value| event::part(it, calendar).extent == Some(event.extent);
    if near.iter().any(|it| text(&it["transactionId"]).starts_with(key) && is_in_place(it)) {
        return Ok(Creation::AlreadyThere);
    }
    match account.write(&creation(account, calendar, event, key)?).await? {
        Written::Unknown(failure) => Ok(Creation::Unknown(failure)),
        Written::Answered(reply) if reply.status.is_success() => {
            let made: Value = reply.json().unwrap_or_default();
            let is_late =
                made["recurrence"]["pattern"]["dayOfMonth"].as_i64() > Some(pattern::SAFE_DAY.into());
            let remark =
                is_late.then(|| "In a month that lacks that day, Outlook takes the last.".to_owned());
            Ok(Creation::Made { id: text(&made["id"]).to_owned(), uid: String::new(), remark })
        }
        Written::Answered(reply) if error_code(&reply) == "errorduplicatetransactionid" => {
            Ok(Creation::KeyIsTaken)
        }
        Written::Answered(reply) => Err(account.rejection(&reply)),
    }
}

pub fn edit(account: &Account, calendar: &Calendar, part: &Part, edit: &Edit) -> Result<Request> {
    let path = ["me", "calendars", &calendar.id, "events", &part.id];
    let request = |method| account.api.request(method, &path).header("if-match", &part.etag);
    Ok(match edit {
        Edit::Cancel => request(Method::DELETE),
        Edit::Move(to, repeats) => {
            let rule = repeats.iter().find_map(|line| line.strip_prefix("RRULE:"));
            if rule.is_none() && !part.repeats.is_empty() {
                let failure = Failure::rephrase("this series repeats in a time zone that only Outlook knows");
                return Err(failure.with_fix("Move single occurrences, or move it in Outlook."));
            }
            request(Method::PATCH).json(schedule(*to, part.zone.as_deref(), rule)?)
        }
        Edit::Answer(_, answer) => {
            let action = match answer {
                Answer::Accepted => "accept",
                Answer::Tentative => "tentativelyAccept",
                Answer::Declined => "decline",
                Answer::Pending => return Err(Failure::rephrase("Outlook cannot take an answer back")),
            };
            // Exchange refuses to send an answer that the organiser has not asked for.
            let request = account.api.request(Method::POST, &[&path[..], &[action]].concat());
            request.json(json!({ "sendResponse": part.wants_answers }))
        }
    })
}

pub fn alarm(alarm: &Alarm) -> Value {
    json!({
        "subject": alarm.title, "body": { "contentType": "text", "content": alarms::description(alarm) },
        "start": time(Slot::At(alarm.at), None), "end": time(Slot::At(alarms::end(alarm)), None),
        "showAs": "free", "isReminderOn": true, "reminderMinutesBeforeStart": 0,
    })
}

fn schedule(extent: Extent, zone: Option<&str>, rule: Option<&str>) -> Result<Value> {
    let (start, end) = ends(extent);
    let is_all_day = matches!(start, Slot::On(_));
    let mut body = json!({ "isAllDay": is_all_day, "start": time(start, zone), "end": time(end, zone) });
    let Some(rule) = rule else { return Ok(body) };
    let (first, zone) = reading(start, zone);
    let clock = match zone_named(zone).as_ref().and_then(TimeZone::iana_name) {
        _ if is_all_day => Zone::AllDay,
        name => Zone::Named(name.unwrap_or("UTC").to_owned()),
    };
    let parsed = ics::rule::parse(rule, wall::of(first), &clock).map_err(Failure::rephrase)?;
    body["recurrence"] = pattern::of_rule(&parsed, first, zone).ok_or_else(|| {
        Failure::rephrase(format_args!("Outlook cannot repeat an event by the rule {}", one_line(rule, 100)))
            .with_fix("It knows days, days of the week, and one day in a month or year.")
    })?;
    Ok(body)
}

pub fn time(time: Slot, zone: Option<&str>) -> Value {
    let (reading, zone) = reading(time, zone);
    json!({ "dateTime": reading.strftime("%Y-%m-%dT%H:%M:%S").to_string(), "timeZone": zone })
}

/// Graph takes no offset, so a time that the zone's clocks show twice is given in UTC.
fn reading(time: Slot, zone: Option<&str>) -> (DateTime, &str) {
    match time {
        Slot::On(date) => (date.into(), zone.unwrap_or("UTC")),
        Slot::At(time) => {
            let local = zone.and_then(|name| {
                let zone = zone_named(name)?;
                let reading = zone.to_datetime(time);
                (!zone.to_ambiguous_timestamp(reading).is_ambiguous()).then_some((reading, name))
            });
            local.unwrap_or((TimeZone::UTC.to_datetime(time), "UTC"))
        }
    }
}
