//! Google Calendar, after the discovery document of calendar:v3 (revision 20261030) and the guides to
//! synchronising and to errors. It does not expand rules: any start that is asked for is an instance.

mod write;

use std::collections::{BTreeMap, HashMap};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{CloudCalendar, Common, Refusal, first_unknown, keys, list, merge, text};
use crate::loopback::{Received, json_response};
use crate::oauth::{Bearers, Issuer};
use crate::vendor::StandIn;

const READERS: &str = "calendar.readonly calendar.events calendar.events.owned calendar.events.readonly";
const NOT_WITH_A_TOKEN: &str = "iCalUID orderBy q timeMin timeMax updatedMin";

#[derive(Default)]
pub struct Google {
    common: Common,
    address: String,
    bearers: Bearers,
    /// CalendarListEntry resources. The main calendar's id is the account's address.
    pub calendars: Vec<Value>,
    /// By calendar and id, each with the time of its last change.
    events: BTreeMap<(String, String), (u64, Value)>,
}

impl AsMut<Common> for Google {
    fn as_mut(&mut self) -> &mut Common {
        &mut self.common
    }
}

impl CloudCalendar<Google> {
    pub fn google(address: &str) -> Self {
        let issuer = Issuer::google(address);
        let calendars =
            vec![json!({ "id": address, "summary": address, "accessRole": "owner", "primary": true })];
        let state =
            Google { address: address.into(), bearers: issuer.bearers(), calendars, ..Google::default() };
        Self {
            kind: "google-calendar",
            address: address.into(),
            issuer,
            server: StandIn::serve(state, Google::answer),
        }
    }
}

impl Google {
    /// Stores an Event resource, and fills in what Google would.
    pub fn put(&mut self, calendar: &str, given: Value) -> Value {
        let (id, now) = (text(&given["id"]).to_owned(), self.common.tick());
        let mut event = json!({
            "kind": "calendar#event", "status": "confirmed", "eventType": "default", "created": "2020-01-01T00:00:00.000Z",
            "iCalUID": format!("{}@google.com", given["recurringEventId"].as_str().unwrap_or(&id)),
            "organizer": given.get("organizer").unwrap_or(&json!({ "email": calendar, "self": true })),
        });
        merge(&mut event, &given);
        event["etag"] = format!("\"{now}\"").into();
        self.events.insert((calendar.to_owned(), id), (now, event.clone()));
        event
    }

    /// A series takes its exceptions along.
    pub fn delete(&mut self, calendar: &str, id: &str) {
        let mut event = self.find(calendar, id).unwrap();
        event["status"] = "cancelled".into();
        self.put(calendar, event);
        self.drop_exceptions(calendar, id);
    }

    /// A stored event, or an instance of a stored series.
    pub fn find(&self, calendar: &str, id: &str) -> Option<Value> {
        let stored =
            |id: &str| self.events.get(&(calendar.to_owned(), id.to_owned())).map(|(_, event)| event.clone());
        stored(id).or_else(|| {
            let (series, start) = id.rsplit_once('_')?;
            let mut event = stored(series)?;
            event.as_object_mut()?.remove("recurrence")?;
            let length = moment(&event["end"])?.duration_since(moment(&event["start"])?);
            let start: Timestamp = start.parse().or_else(|_| format!("{start}T000000Z").parse()).ok()?;
            for (name, time) in [("start", start), ("end", start + length)] {
                match event[name]["date"].is_string() {
                    true => event[name]["date"] = time.strftime("%F").to_string().into(),
                    false => event[name]["dateTime"] = json!(time),
                }
            }
            event["originalStartTime"] = event["start"].clone();
            merge(&mut event, &json!({ "id": id, "recurringEventId": series }));
            Some(event)
        })
    }

    /// Those that have not been deleted.
    pub fn events_in(&self, calendar: &str) -> Vec<Value> {
        let here = self.events.iter().filter(|((home, _), _)| home == calendar).map(|(_, (_, event))| event);
        here.filter(|event| event["status"] != "cancelled").cloned().collect()
    }

    fn drop_exceptions(&mut self, calendar: &str, series: &str) {
        let now = self.common.tick();
        for ((home, id), stored) in &mut self.events {
            if home == calendar && stored.1["recurringEventId"] == series {
                *stored = (now, json!({ "id": id, "status": "cancelled" }));
            }
        }
    }

    fn answer(&mut self, request: &Received) -> Response {
        match self.route(request) {
            Ok(Value::Null) => StatusCode::NO_CONTENT.into_response(),
            Ok(body) => json_response(200, body),
            Err((status, reason, message)) => json_response(status, Self::error(status, reason, &message)),
        }
    }

    pub fn error(status: u16, reason: &str, message: &str) -> Value {
        let errors = json!([{ "domain": "global", "reason": reason, "message": message }]);
        json!({ "error": { "errors": errors, "code": status, "message": message } })
    }

    fn route(&mut self, request: &Received) -> Result<Value, Refusal> {
        let scopes = request.bearer().and_then(|token| self.bearers.scopes(token));
        let scopes = scopes.ok_or((401, "authError", "Invalid Credentials".into()))?;
        let (segments, query) = (request.segments(), request.query());
        let allow = |wanted: &str, parameters: &str| {
            let given =
                |scope| scopes.split(' ').any(|it| it == format!("https://www.googleapis.com/auth/{scope}"));
            if !wanted.split(' ').chain(["calendar"]).any(given) {
                return Err((
                    403,
                    "insufficientPermissions",
                    "Request had insufficient authentication scopes.".into(),
                ));
            }
            first_unknown(query.keys().map(String::as_str), parameters)
                .map_or(Ok(()), |name| Err(invalid(name)))
        };
        match (request.method.as_str(), &segments.iter().map(String::as_str).collect::<Vec<_>>()[..]) {
            ("GET", ["users", "me", "calendarList"]) => {
                allow("calendar.calendarlist.readonly calendar.readonly", "maxResults pageToken showHidden")?;
                let is_shown = |entry: &&Value| {
                    entry["hidden"] != true || query.get("showHidden").is_some_and(|it| it == "true")
                };
                self.page(
                    "calendarList",
                    self.calendars.iter().filter(is_shown).cloned().collect(),
                    &query,
                    250,
                )
            }
            ("POST", ["calendars"]) => {
                allow("calendar.app.created calendar.calendars", "")?;
                self.make_calendar(&request.json())
            }
            ("POST", ["freeBusy"]) => {
                allow("calendar.events.freebusy calendar.freebusy calendar.readonly", "")?;
                self.free_busy(&request.json())
            }
            (method, ["calendars", calendar, "events", rest @ ..]) => {
                let role =
                    self.calendars.iter().find(|entry| entry["id"] == *calendar).ok_or_else(not_found)?;
                let role = text(&role["accessRole"]);
                let scopes = if method == "GET" { READERS } else { "calendar.events calendar.events.owned" };
                let scopes = if role == "owner" {
                    scopes.to_owned()
                } else {
                    scopes.replace(" calendar.events.owned", "")
                };
                match (method, rest) {
                    ("GET", []) => {
                        allow(
                            &scopes,
                            &format!("maxResults pageToken syncToken showDeleted {NOT_WITH_A_TOKEN}"),
                        )?;
                        self.list(calendar, &query)
                    }
                    ("GET", [id]) => {
                        allow(&scopes, "").and_then(|()| self.find(calendar, id).ok_or_else(not_found))
                    }
                    ("GET", [id, "instances"]) => {
                        allow(&scopes, "originalStart maxResults pageToken")?;
                        let instance = self.find(
                            calendar,
                            &format!("{id}_{}", query["originalStart"].replace(['-', ':'], "")),
                        );
                        let live = instance.filter(|instance| instance["status"] != "cancelled");
                        self.page("events", live.into_iter().collect(), &query, 2_500)
                    }
                    _ if !matches!(role, "owner" | "writer") => Err((
                        403,
                        "requiredAccessLevel",
                        "You need to have writer access to this calendar.".into(),
                    )),
                    _ => allow(&scopes, "sendUpdates").and_then(|()| self.write(request, calendar, rest)),
                }
            }
            _ => Err(not_found()),
        }
    }

    fn list(&self, calendar: &str, query: &HashMap<String, String>) -> Result<Value, Refusal> {
        let since = query.get("syncToken").map(|token| token.parse::<u64>().unwrap_or(0));
        let shows_deleted = query.get("showDeleted").map(|shown| shown == "true");
        let is_narrowed = NOT_WITH_A_TOKEN.split(' ').any(|name| query.contains_key(name));
        match since {
            Some(_) if is_narrowed || shows_deleted == Some(false) => return Err(invalid("syncToken")),
            Some(since) if since < self.common.oldest_token => {
                return Err((
                    410,
                    "fullSyncRequired",
                    "Sync token is no longer valid, a full sync is required.".into(),
                ));
            }
            _ => {}
        }
        let is_listed = |changed: u64, event: &Value| match since {
            Some(since) => changed > since,
            None if query.get("iCalUID").is_some_and(|uid| event["iCalUID"] != **uid) => false,
            None => {
                event["status"] != "cancelled"
                    || event["recurringEventId"].is_string()
                    || shows_deleted == Some(true)
            }
        };
        // The order is unspecified. This one has exceptions before their master.
        let here = self
            .events
            .iter()
            .rev()
            .filter(|((home, _), (changed, event))| home == calendar && is_listed(*changed, event));
        let events = here.map(|(_, (_, event))| {
            let mut event = event.clone();
            if event["status"] == "cancelled" {
                let promised = ["id", "status", "recurringEventId", "originalStartTime"];
                event.as_object_mut().unwrap().retain(|key, _| promised.contains(&key.as_str()));
            }
            event
        });
        let mut page = self.page("events", events.collect(), query, 2_500)?;
        if page["nextPageToken"].is_null() && !is_narrowed {
            page["nextSyncToken"] = self.common.clock.to_string().into();
        }
        Ok(page)
    }

    fn page(
        &self,
        kind: &str,
        all: Vec<Value>,
        query: &HashMap<String, String>,
        most: usize,
    ) -> Result<Value, Refusal> {
        let number =
            |name, usual| query.get(name).map_or(Ok(usual), |it| it.parse().map_err(|_| invalid(name)));
        let (items, next) =
            self.common.page(all, number("pageToken", 0)?, number("maxResults", most / 10)?.min(most));
        let mut page = json!({ "kind": format!("calendar#{kind}"), "items": items });
        merge(&mut page, &json!({ "nextPageToken": next.map(|next| next.to_string()) }));
        Ok(page)
    }

    fn free_busy(&self, question: &Value) -> Result<Value, Refusal> {
        let fields = "timeMin timeMax timeZone items groupExpansionMax calendarExpansionMax";
        first_unknown(keys(question), fields).map_or(Ok(()), |name| Err(invalid(name)))?;
        let time = |name| text(&question[name]).parse::<Timestamp>().map_err(|_| invalid(name));
        let (from, to) = (time("timeMin")?, time("timeMax")?);
        if to.duration_since(from).as_hours() > 92 * 24 {
            return Err((400, "timeRangeTooLong", "The requested time range is too long.".into()));
        }
        let mut calendars = json!({});
        for (place, item) in list(&question["items"]).iter().enumerate() {
            let error = |reason| json!({ "errors": [{ "domain": "global", "reason": reason }], "busy": [] });
            calendars[text(&item["id"])] = match self.common.busy_between(text(&item["id"]), from, to) {
                _ if place >= 50 => error("tooManyCalendarsRequested"),
                None => error("notFound"),
                Some(busy) => {
                    let period = |(start, end): (Timestamp, Timestamp)| json!({ "start": start.max(from), "end": end.min(to) });
                    json!({ "busy": busy.into_iter().map(period).collect::<Value>() })
                }
            };
        }
        Ok(json!({ "kind": "calendar#freeBusy", "timeMin": from, "timeMax": to, "calendars": calendars }))
    }
}

/// Of an EventDateTime, which has a date or a time but not both.
fn moment(time: &Value) -> Option<Timestamp> {
    match (time["date"].as_str(), time["dateTime"].as_str()) {
        (Some(date), None) => format!("{date}T00:00Z").parse().ok(),
        (None, Some(time)) => time.parse().ok(),
        _ => None,
    }
}

fn invalid(what: &str) -> Refusal {
    (400, "invalid", format!("Invalid value for: {what}"))
}

fn not_found() -> Refusal {
    (404, "notFound", "Not Found".into())
}
