//! Microsoft Graph 1.0, after @microsoft/microsoft-graph-types 2.43 and the reference pages. From the
//! issues of those pages: a delta calls whatever changed outside its window removed, and says nothing of
//! a deleted occurrence but that its series has changed.

mod series;
mod write;

use std::collections::{BTreeMap, HashMap};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde_json::{Value, json};

use self::series::{instances, moment, time};
use super::{CloudCalendar, Common, Refusal, first_unknown, keys, list, merge, text};
use crate::loopback::{Received, json_response};
use crate::oauth::{Bearers, Issuer};
use crate::vendor::StandIn;

const PROPERTIES: &str = "id type iCalUId subject body bodyPreview location start end isAllDay originalStart \
    originalStartTimeZone originalEndTimeZone recurrence organizer isOrganizer attendees responseStatus \
    responseRequested showAs isCancelled onlineMeeting onlineMeetingUrl createdDateTime changeKey transactionId \
    seriesMasterId cancelledOccurrences exceptionOccurrences";
/// An immutable id still finds an event that lies there.
const DELETED_ITEMS: &str = "deleted";

#[derive(Default)]
pub struct Graph {
    common: Common,
    bearers: Bearers,
    /// The user resource.
    pub user: Value,
    /// Calendar resources. The main one has the id `main`.
    pub calendars: Vec<Value>,
    /// Single events and masters, by id. A master holds its exceptions.
    events: BTreeMap<String, Stored>,
}

struct Stored {
    calendar: String,
    /// By calendar, when it last changed there or left.
    changed: HashMap<String, u64>,
    event: Value,
}

impl AsMut<Common> for Graph {
    fn as_mut(&mut self) -> &mut Common {
        &mut self.common
    }
}

impl CloudCalendar<Graph> {
    pub fn outlook(address: &str) -> Self {
        let issuer = Issuer::microsoft(address);
        let main = json!({ "id": "main", "name": "Calendar", "isDefaultCalendar": true, "canEdit": true,
                           "owner": { "address": address } });
        let user = json!({ "mail": address, "userPrincipalName": address, "proxyAddresses": [] });
        let state = Graph { bearers: issuer.bearers(), user, calendars: vec![main], ..Graph::default() };
        Self {
            kind: "outlook-calendar",
            address: address.into(),
            issuer,
            server: StandIn::serve(state, Graph::answer),
        }
    }
}

impl Graph {
    /// Stores an event resource, with its times in any zone, and fills in what Exchange would.
    pub fn put(&mut self, calendar: &str, given: Value) -> Value {
        let (id, now) = (text(&given["id"]).to_owned(), self.common.tick());
        let mut event = json!({
            "iCalUId": format!("040000008200E00074C5B7101A82E008{now:040X}10000000{now:032X}"), "isAllDay": false,
            "showAs": "busy", "isOrganizer": true, "responseStatus": { "response": "organizer" }, "attendees": [],
            "organizer": { "emailAddress": { "name": "", "address": self.user["mail"] } }, "recurrence": null,
            "originalStartTimeZone": given["start"]["timeZone"], "createdDateTime": "2020-01-01T00:00:00.1234567Z",
            "onlineMeeting": null, "responseRequested": true, "cancelledOccurrences": [], "exceptionOccurrences": [],
        });
        merge(&mut event, &given);
        series::to_utc(&mut event);
        event["type"] = if event["recurrence"].is_null() { "singleInstance" } else { "seriesMaster" }.into();
        event["@odata.etag"] = format!("W/\"{now}\"").into();
        let mut changed = HashMap::from([(calendar.to_owned(), now)]);
        if let Some(old) = self.events.remove(&id) {
            changed.extend(
                old.changed.into_iter().filter(|(home, _)| home != calendar).chain([(old.calendar, now)]),
            );
        }
        self.events.insert(id, Stored { calendar: calendar.to_owned(), changed, event: event.clone() });
        event
    }

    /// A stored event, or an occurrence, whose id is its master's, `~` and its date.
    pub fn find(&self, id: &str) -> Option<Value> {
        let Some((master, date)) = id.split_once('~') else {
            return Some(self.events.get(id)?.event.clone());
        };
        series::occurrence(&self.events.get(master)?.event, date.parse().ok()?)
    }

    pub fn events_in(&self, calendar: &str) -> Vec<Value> {
        self.events
            .values()
            .filter(|stored| stored.calendar == calendar)
            .map(|stored| stored.event.clone())
            .collect()
    }

    fn answer(&mut self, request: &Received) -> Response {
        match self.route(request) {
            Ok((status, Value::Null)) => StatusCode::from_u16(status).unwrap().into_response(),
            Ok((status, body)) => json_response(status, body),
            Err((status, code, message)) => {
                json_response(status, json!({ "error": { "code": code, "message": message } }))
            }
        }
    }

    fn route(&mut self, request: &Received) -> Result<(u16, Value), Refusal> {
        let scopes = request.bearer().and_then(|token| self.bearers.scopes(token));
        let scopes = scopes.ok_or((401, "InvalidAuthenticationToken", "The token is expired.".into()))?;
        let segments = request.segments();
        let (method, path) =
            (request.method.as_str(), segments.iter().map(String::as_str).collect::<Vec<_>>());
        let needed = match &path[..] {
            ["me"] => "User.Read",
            ["me", "calendars", ..] if method != "GET" => "Calendars.ReadWrite",
            _ => "Calendars.Read",
        };
        let denied =
            || (403, "ErrorAccessDenied", "Access is denied. Check credentials and try again.".into());
        scopes.split(' ').find(|scope| scope.starts_with(needed)).ok_or_else(denied)?;
        let answer = match (method, &path[..]) {
            ("GET", ["me"]) => self.user.clone(),
            ("GET", ["me", "calendars"]) => self.page(request, self.calendars.clone())?,
            ("POST", ["me", "calendars"]) => return self.make_calendar(&request.json()),
            ("POST", ["me", "calendar", "getSchedule"]) => self.schedule(&request.json())?,
            (_, ["me", "calendars", calendar, rest @ ..]) => {
                let entry =
                    self.calendars.iter().find(|entry| entry["id"] == *calendar).ok_or_else(not_found)?;
                if entry["owner"] != self.calendars[0]["owner"] && !scopes.contains(".Shared") {
                    return Err(denied());
                }
                match (method, rest) {
                    ("GET", _) => self.read(request, calendar, rest)?,
                    (_, ["events", rest @ ..]) if entry["canEdit"] == true => {
                        return self.write(request, calendar, rest);
                    }
                    _ => return Err(denied()),
                }
            }
            _ => return Err(bad("Resource not found for the segment.")),
        };
        Ok((200, answer))
    }

    fn read(&self, request: &Received, calendar: &str, path: &[&str]) -> Result<Value, Refusal> {
        let query = request.query();
        let here =
            self.events.values().filter(|stored| stored.calendar == calendar).map(|stored| &stored.event);
        let events: Vec<Value> = match path {
            ["calendarView", "delta"] => return self.delta(request, calendar),
            ["events", id] => return shown(&self.find(id).ok_or_else(not_found)?, &query, true),
            ["events"] => {
                let wanted = query
                    .get("$filter")
                    .map(|filter| filter.strip_prefix("iCalUId eq ").ok_or_else(|| bad("$filter")));
                let wanted = wanted.transpose()?.map(|literal| literal.trim_matches('\''));
                here.filter(|event| wanted.is_none_or(|wanted| event["iCalUId"] == wanted)).cloned().collect()
            }
            ["calendarView"] => {
                window(&query).map(|span| here.flat_map(|event| instances(event, span)).collect())?
            }
            ["events", id, "instances"] => instances(&self.find(id).ok_or_else(not_found)?, window(&query)?),
            _ => return Err(bad("Resource not found for the segment.")),
        };
        self.page(request, events.iter().map(|event| shown(event, &query, false)).collect::<Result<_, _>>()?)
    }

    /// A token holds the window, the clock at the end of the last round, and for a page its start.
    fn delta(&self, request: &Received, calendar: &str) -> Result<Value, Refusal> {
        let query = request.query();
        allow_only(query.keys().map(String::as_str), "startDateTime endDateTime $skiptoken $deltatoken")?;
        let (span, since, skip) = match query.get("$skiptoken").or(query.get("$deltatoken")) {
            Some(token) => serde_json::from_str(&token.replace('_', "\"")).map_err(|_| bad("token"))?,
            None => (window(&query)?, None, 0),
        };
        if since.is_some_and(|since| since < self.common.oldest_token) {
            return Err((410, "SyncStateNotFound", "The sync state generation is not found.".into()));
        }
        let mut all = Vec::new();
        for (id, stored) in
            self.events.iter().filter(|(_, stored)| stored.changed.get(calendar).copied() > since)
        {
            let within =
                if stored.calendar == calendar { instances(&stored.event, span) } else { Vec::new() };
            if within.is_empty() {
                all.extend(since.map(|_| json!({ "id": id, "@removed": { "reason": "deleted" } })));
                continue;
            }
            all.push(shown(&stored.event, &HashMap::new(), false)?);
            for mut instance in within.into_iter().filter(|instance| instance["type"] != "singleInstance") {
                if instance["type"] == "occurrence" {
                    let told = ["id", "type", "seriesMasterId", "start", "end"];
                    instance.as_object_mut().unwrap().retain(|key, _| told.contains(&key.as_str()));
                }
                all.push(instance);
            }
        }
        let size = request
            .header("prefer")
            .and_then(|prefer| prefer.split_once("odata.maxpagesize=")?.1.parse().ok());
        let (value, next) = self.common.page(all, skip, size.unwrap_or(10));
        let (name, parameter, state) = match next {
            Some(next) => ("@odata.nextLink", "$skiptoken", json!([span, since, next])),
            None => ("@odata.deltaLink", "$deltatoken", json!([span, self.common.clock, 0])),
        };
        let token = state.to_string().replace('"', "_");
        Ok(
            json!({ "value": value, name: format!("{}{}?{parameter}={token}", request.origin(), request.uri.path()) }),
        )
    }

    fn page(&self, request: &Received, all: Vec<Value>) -> Result<Value, Refusal> {
        let mut query = request.query();
        allow_only(
            query.keys().map(String::as_str),
            "$top $skip $select $filter $orderby startDateTime endDateTime",
        )?;
        let number = |name, usual| query.get(name).map_or(Ok(usual), |it| it.parse().map_err(|_| bad(name)));
        let (value, next) = self.common.page(all, number("$skip", 0)?, number("$top", 10)?.min(1_000));
        let mut page = json!({ "value": value });
        if let Some(next) = next {
            query.insert("$skip".into(), next.to_string());
            let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
            page["@odata.nextLink"] = format!("{}{}?{query}", request.origin(), request.uri.path()).into();
        }
        Ok(page)
    }

    fn schedule(&self, question: &Value) -> Result<Value, Refusal> {
        allow_only(keys(question), "schedules startTime endTime availabilityViewInterval")?;
        let (from, to) = moment(&question["startTime"])
            .zip(moment(&question["endTime"]))
            .ok_or_else(|| bad("startTime"))?;
        let (people, minutes) = (list(&question["schedules"]), to.duration_since(from).as_mins());
        if people.len() > 20 || !(30..62 * 24 * 60).contains(&minutes) {
            return Err(bad("There are too many schedules, or the time window is too long or too short."));
        }
        let item = |(start, end)| json!({ "status": "busy", "start": time(start), "end": time(end) });
        let schedule = |person: &Value| match self.common.busy_between(text(person), from, to) {
            Some(busy) => {
                let free = json!({ "status": "free", "start": time(from), "end": time(to) });
                json!({ "scheduleId": person, "scheduleItems": busy.into_iter().map(item).chain([free]).collect::<Value>() })
            }
            None => {
                json!({ "scheduleId": person, "error": { "responseCode": "ErrorMailRecipientNotFound" } })
            }
        };
        Ok(json!({ "value": people.iter().map(schedule).collect::<Value>() }))
    }
}

/// With the properties that are selected. Only a request for one master gets its exceptions.
fn shown(event: &Value, query: &HashMap<String, String>, is_alone: bool) -> Result<Value, Refusal> {
    let selected: Option<Vec<_>> = query.get("$select").map(|names| names.split(',').collect());
    allow_only(selected.iter().flatten().copied(), PROPERTIES)?;
    let is_selected = |key: &str| selected.as_ref().is_some_and(|selected| selected.contains(&key));
    let mut shown = event.clone();
    shown.as_object_mut().unwrap().retain(|key, _| match key.as_str() {
        "id" | "@odata.etag" => true,
        "cancelledOccurrences" => is_alone && is_selected(key),
        "exceptionOccurrences" => is_alone && is_selected(key) && query.get("$expand") == Some(key),
        "originalStart" => is_selected(key),
        _ => selected.is_none() || is_selected(key),
    });
    for exception in shown.get_mut("exceptionOccurrences").and_then(Value::as_array_mut).into_iter().flatten()
    {
        *exception = self::shown(exception, query, false)?;
        merge(exception, &json!({ "@odata.etag": null }));
    }
    Ok(shown)
}

fn window(query: &HashMap<String, String>) -> Result<(Timestamp, Timestamp), Refusal> {
    let time =
        |name| query.get(name).and_then(|time| time.parse::<Timestamp>().ok()).ok_or_else(|| bad(name));
    let (from, to) = (time("startDateTime")?, time("endDateTime")?);
    (0..=1_825 * 24)
        .contains(&to.duration_since(from).as_hours())
        .then_some((from, to))
        .ok_or_else(|| bad("endDateTime"))
}

fn allow_only<'a>(given: impl Iterator<Item = &'a str>, known: &str) -> Result<(), Refusal> {
    first_unknown(given, known).map_or(Ok(()), |name| Err(bad(name)))
}

fn bad(what: &str) -> Refusal {
    (400, "ErrorInvalidRequest", format!("Your request can't be completed: {what}"))
}

fn not_found() -> Refusal {
    (404, "ErrorItemNotFound", "The specified object was not found in the store.".into())
}
