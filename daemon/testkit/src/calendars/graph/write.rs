//! Creating, updating, deleting and answering.

use serde_json::{Value, json};

use super::super::{Refusal, is_outdated, keys, list, merge, text};
use super::series::{self, DAYS, moment};
use super::{DELETED_ITEMS, Graph, allow_only, bad, not_found};
use crate::loopback::Received;

const WRITABLE: &str = "subject body location start end isAllDay recurrence attendees showAs responseRequested \
    isReminderOn reminderMinutesBeforeStart";

impl Graph {
    /// Of an event, a series or an occurrence.
    pub fn delete(&mut self, id: &str) {
        match id.split_once('~') {
            None => drop(self.put(DELETED_ITEMS, self.find(id).unwrap())),
            Some((series, date)) => {
                self.change_series(id, "cancelledOccurrences", format!("OID.{series}.{date}").into())
            }
        }
    }

    /// An occurrence becomes an exception. A series that is given another time loses all of its own.
    pub fn update(&mut self, id: &str, patch: &Value) {
        let mut event = self.find(id).unwrap();
        merge(&mut event, patch);
        if let Some(zone) = patch["start"].get("timeZone") {
            let reset = json!({ "originalStartTimeZone": zone, "cancelledOccurrences": [], "exceptionOccurrences": [] });
            merge(&mut event, &reset);
        }
        if id.contains('~') {
            series::to_utc(&mut event);
            event["type"] = "exception".into();
            self.change_series(id, "exceptionOccurrences", event);
        } else {
            self.put(&self.events[id].calendar.clone(), event);
        }
    }

    fn change_series(&mut self, occurrence: &str, list: &str, entry: Value) {
        let stored = &self.events[occurrence.split_once('~').unwrap().0];
        let (calendar, mut master) = (stored.calendar.clone(), stored.event.clone());
        master["exceptionOccurrences"]
            .as_array_mut()
            .unwrap()
            .retain(|exception| exception["id"] != occurrence);
        master[list].as_array_mut().unwrap().push(entry);
        self.put(&calendar, master);
    }

    pub(super) fn write(
        &mut self,
        request: &Received,
        calendar: &str,
        path: &[&str],
    ) -> Result<(u16, Value), Refusal> {
        let body = request.json();
        let Some((id, action)) = path.split_first() else { return self.create(calendar, body) };
        let event = self.find(id).ok_or_else(not_found)?;
        match (request.method.as_str(), action) {
            ("POST", [action]) => self.respond(&event, action, &body).map(|()| (202, Value::Null)),
            _ if is_outdated(request, &event["@odata.etag"]) => Err((
                412,
                "ErrorIrresolvableConflict",
                "The change key does not match the current one.".into(),
            )),
            ("DELETE", []) => {
                self.delete(id);
                self.notify("cancellation", &event);
                Ok((204, Value::Null))
            }
            ("PATCH", []) => {
                allow_only(keys(&body), WRITABLE)?;
                validate(&body)?;
                self.keep_order(id, &body)?;
                self.update(id, &body);
                self.notify("update", &event);
                Ok((200, self.find(id).unwrap()))
            }
            _ => Err(bad("The method is not allowed.")),
        }
    }

    pub(super) fn make_calendar(&mut self, body: &Value) -> Result<(u16, Value), Refusal> {
        allow_only(keys(body), "name color")?;
        let name = body["name"].as_str().ok_or_else(|| bad("name"))?;
        if self.calendars.iter().any(|calendar| calendar["name"] == name) {
            return Err((
                409,
                "ErrorFolderExists",
                "A folder with the specified name already exists.".into(),
            ));
        }
        let calendar = json!({ "id": format!("AAMkCal{}=", self.common.tick()), "name": name, "canEdit": true,
                               "isDefaultCalendar": false, "owner": self.calendars[0]["owner"] });
        self.calendars.push(calendar.clone());
        Ok((201, calendar))
    }

    fn create(&mut self, calendar: &str, mut event: Value) -> Result<(u16, Value), Refusal> {
        allow_only(keys(&event), &format!("{WRITABLE} transactionId"))?;
        validate(&event)?;
        let key = event.get("transactionId");
        if key.is_some() && self.events.values().any(|stored| stored.event.get("transactionId") == key) {
            return Err((400, "ErrorDuplicateTransactionId", "The transaction id has been used.".into()));
        }
        event["id"] = format!("AAkALg{}==", self.common.tick()).into();
        self.notify("invitation", &event);
        Ok((201, self.put(calendar, event)))
    }

    fn respond(&mut self, event: &Value, action: &str, body: &Value) -> Result<(), Refusal> {
        allow_only(keys(body), "comment sendResponse")?;
        let (id, sends) = (text(&event["id"]), body["sendResponse"] != false);
        let response = |response| json!({ "responseStatus": { "response": response } });
        match action {
            _ if event["isOrganizer"] == true => {
                return Err(bad("You can't respond, as you're the organizer."));
            }
            _ if sends && event["responseRequested"] == false => {
                return Err(bad("No response was requested."));
            }
            "accept" => self.update(id, &response("accepted")),
            "tentativelyAccept" => self.update(id, &response("tentativelyAccepted")),
            "decline" => self.delete(id),
            _ => return Err(bad(action)),
        }
        let host = text(&event["organizer"]["emailAddress"]["address"]);
        self.common.notices.extend(sends.then(|| format!("answer to {host}")));
        Ok(())
    }

    /// An occurrence cannot be moved to or past the day of the one before or after it.
    fn keep_order(&self, id: &str, patch: &Value) -> Result<(), Refusal> {
        let Some(((master, date), start)) = id.split_once('~').zip(patch["start"]["dateTime"].as_str())
        else {
            return Ok(());
        };
        let (old, new): (jiff::civil::Date, _) = (date.parse().unwrap(), start.parse().unwrap());
        let mut passed = series::dates(&self.events[master].event).take_while(|date| *date <= old.max(new));
        match passed.any(|date| date != old && date >= old.min(new)) {
            true => Err((
                400,
                "ErrorOccurrenceCrossingBoundary",
                "The occurrence crosses an adjacent one.".into(),
            )),
            false => Ok(()),
        }
    }

    fn notify(&mut self, notice: &str, event: &Value) {
        let guests = list(&event["attendees"]).iter().filter(|_| event["isOrganizer"] != false);
        self.common
            .notices
            .extend(guests.map(|guest| format!("{notice} to {}", text(&guest["emailAddress"]["address"]))));
    }
}

fn validate(event: &Value) -> Result<(), Refusal> {
    let require = |holds: bool, what| if holds { Ok(()) } else { Err(bad(what)) };
    let (start, end) = (&event["start"], &event["end"]);
    require(moment(start).zip(moment(end)).is_some_and(|(start, end)| start <= end), "start")?;
    let is_midnight = |time: &Value| text(&time["dateTime"]).contains("T00:00:00");
    let is_whole = is_midnight(start) && is_midnight(end) && start["timeZone"] == end["timeZone"];
    require(event["isAllDay"] != true || is_whole, "isAllDay")?;
    let Some(recurrence) = event.get("recurrence") else { return Ok(()) };
    let (pattern, range) = (&recurrence["pattern"], &recurrence["range"]);
    allow_only(keys(pattern), "type interval month dayOfMonth daysOfWeek firstDayOfWeek index")?;
    allow_only(keys(range), "type startDate endDate numberOfOccurrences recurrenceTimeZone")?;
    let needed: &[&str] = match text(&pattern["type"]) {
        "daily" => &[],
        "weekly" => &["daysOfWeek", "firstDayOfWeek"],
        "absoluteMonthly" => &["dayOfMonth"],
        "relativeMonthly" => &["daysOfWeek"],
        "absoluteYearly" => &["dayOfMonth", "month"],
        "relativeYearly" => &["daysOfWeek", "month"],
        _ => return Err(bad("pattern")),
    };
    require(
        needed.iter().all(|name| !pattern[name].is_null()) && pattern["interval"].as_u64() > Some(0),
        "pattern",
    )?;
    require(list(&pattern["daysOfWeek"]).iter().all(|day| DAYS.contains(&text(day))), "daysOfWeek")?;
    require(text(&start["dateTime"]).split('T').next() == range["startDate"].as_str(), "startDate")?;
    match text(&range["type"]) {
        "noEnd" => Ok(()),
        "endDate" => require(range["endDate"].as_str() >= range["startDate"].as_str(), "endDate"),
        kind => require(kind == "numbered" && range["numberOfOccurrences"].as_u64() > Some(0), "range"),
    }
}
