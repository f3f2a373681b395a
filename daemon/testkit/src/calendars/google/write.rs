//! calendars.insert, events.insert, events.patch and events.delete.

use serde_json::{Value, json};

use super::super::{Refusal, first_unknown, is_outdated, keys, list, merge, text};
use super::{Google, invalid, moment, not_found};
use crate::loopback::Received;

const WRITABLE: &str = "id iCalUID status summary description location start end recurrence attendees \
    attendeesOmitted transparency visibility reminders colorId sequence guestsCanModify";

impl Google {
    pub(super) fn write(
        &mut self,
        request: &Received,
        calendar: &str,
        path: &[&str],
    ) -> Result<Value, Refusal> {
        let body = request.json();
        first_unknown(keys(&body), WRITABLE).map_or(Ok(()), |name| Err(invalid(name)))?;
        let existing = |id| match self.find(calendar, id).ok_or_else(not_found)? {
            event if is_outdated(request, &event["etag"]) => {
                Err((412, "conditionNotMet", "Precondition Failed".into()))
            }
            event if event["status"] == "cancelled" => {
                Err((410, "deleted", "Resource has been deleted".into()))
            }
            event => Ok(event),
        };
        let (notice, event, answer) = match (request.method.as_str(), path) {
            ("POST", []) => {
                let event = self.insert(calendar, &body)?;
                ("invitation", event.clone(), event)
            }
            ("PATCH", [id]) => {
                let event = self.patch(calendar, existing(id)?, &body)?;
                ("update", event.clone(), event)
            }
            ("DELETE", [id]) => {
                let event = existing(id)?;
                self.delete(calendar, id);
                ("cancellation", event, Value::Null)
            }
            _ => return Err(not_found()),
        };
        if request.query().get("sendUpdates").is_some_and(|whom| whom == "all") {
            let guests = list(&event["attendees"]).iter().filter(|guest| guest["self"] != true);
            match event["organizer"]["self"] == true {
                true => self
                    .common
                    .notices
                    .extend(guests.map(|guest| format!("{notice} to {}", text(&guest["email"])))),
                false => {
                    self.common.notices.push(format!("answer to {}", text(&event["organizer"]["email"])))
                }
            }
        }
        Ok(answer)
    }

    pub(super) fn make_calendar(&mut self, body: &Value) -> Result<Value, Refusal> {
        first_unknown(keys(body), "summary description location timeZone")
            .map_or(Ok(()), |name| Err(invalid(name)))?;
        let summary = body["summary"].as_str().ok_or((400, "required", "Missing summary.".into()))?;
        let id = format!("c{}@group.calendar.google.com", self.common.tick());
        self.calendars
            .push(json!({ "id": id, "summary": summary, "accessRole": "owner", "dataOwner": self.address }));
        Ok(json!({ "kind": "calendar#calendar", "id": id, "summary": summary }))
    }

    fn insert(&mut self, calendar: &str, body: &Value) -> Result<Value, Refusal> {
        let chosen = format!("event{}", self.common.tick());
        let id = body["id"].as_str().unwrap_or(&chosen);
        if !(5..=1_024).contains(&id.len()) || !id.chars().all(|c| matches!(c, '0'..='9' | 'a'..='v')) {
            return Err(invalid("id"));
        }
        if self.find(calendar, id).is_some() {
            return Err((409, "duplicate", "The requested identifier already exists.".into()));
        }
        let mut event = json!({ "id": id });
        merge(&mut event, body);
        for guest in event.get_mut("attendees").and_then(Value::as_array_mut).into_iter().flatten() {
            let status = guest["responseStatus"].as_str().unwrap_or("needsAction");
            let filled =
                json!({ "responseStatus": status, "self": (guest["email"] == self.address).then_some(true) });
            merge(guest, &filled);
        }
        validate(&event).map(|()| self.put(calendar, event))
    }

    fn patch(&mut self, calendar: &str, old: Value, body: &Value) -> Result<Value, Refusal> {
        let mut event = old.clone();
        if body["attendeesOmitted"] == true {
            let told = &body["attendees"][0];
            let own =
                event["attendees"].as_array_mut().into_iter().flatten().find(|guest| guest["self"] == true);
            let is_known =
                ["needsAction", "declined", "tentative", "accepted"].contains(&text(&told["responseStatus"]));
            merge(
                own.filter(|own| own["email"] == told["email"] && is_known)
                    .ok_or_else(|| invalid("attendees"))?,
                told,
            );
        } else {
            merge(&mut event, body);
        }
        validate(&event)?;
        if moment(&event["start"]) != moment(&old["start"]) {
            self.drop_exceptions(calendar, text(&event["id"]));
        }
        Ok(self.put(calendar, event))
    }
}

fn validate(event: &Value) -> Result<(), Refusal> {
    let (start, end) = (&event["start"], &event["end"]);
    let span = moment(start).zip(moment(end)).filter(|_| start["date"].is_null() == end["date"].is_null());
    let (from, to) = span.ok_or_else(|| invalid("start"))?;
    let rules = list(&event["recurrence"]);
    let is_rule = |line: &Value| {
        ["RRULE:FREQ=", "EXRULE", "RDATE", "EXDATE"].iter().any(|it| text(line).starts_with(it))
    };
    let has_zone =
        |time: &Value| time["date"].is_string() || jiff::tz::TimeZone::get(text(&time["timeZone"])).is_ok();
    let reminders = list(&event["reminders"]["overrides"]);
    let is_reminder = |it: &Value| {
        ["email", "popup"].contains(&text(&it["method"]))
            && it["minutes"].as_u64().is_some_and(|minutes| minutes <= 40_320)
    };
    if !reminders.iter().all(is_reminder)
        || (!reminders.is_empty() && event["reminders"]["useDefault"] != false)
    {
        Err(invalid("reminders"))
    } else if to < from {
        Err((400, "timeRangeEmpty", "The specified time range is empty.".into()))
    } else if !rules.iter().all(is_rule) || (!rules.is_empty() && event["recurringEventId"].is_string()) {
        Err(invalid("recurrence"))
    } else if !rules.is_empty() && ![start, end].into_iter().all(has_zone) {
        Err((400, "required", "Missing time zone definition for start time.".into()))
    } else if list(&event["attendees"]).iter().any(|guest| !text(&guest["email"]).contains('@')) {
        Err(invalid("attendees"))
    } else {
        Ok(())
    }
}
