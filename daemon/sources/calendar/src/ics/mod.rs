//! From iCalendar text to items, one for each UID.

pub mod edit;
mod particulars;
mod series;

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use matins_domain::series::Series;
use matins_domain::text::{head, one_line};
use matins_domain::{Details, Failure, Id, Item, Result, instant};
use matins_ical::{lines, value};
pub use matins_ical::{rule, zones};
use matins_recurrence::zone::WallClock;

use lines::Component;
pub use lines::unfold;
use series::Part;
use zones::Zones;

const MAX_TEXT: usize = 64 * 1024;

#[derive(Debug, Default)]
pub struct Calendar {
    /// The name that it gives itself.
    pub name: Option<String>,
    pub items: Vec<Item>,
    /// The id that each unreadable event would have, and a reason that names it.
    pub unreadable: Vec<(Id, String)>,
}

/// Fails unless `ics` is a complete calendar. Item ids depend on the name of the `connection`.
pub fn parse(ics: &[u8], connection: &str) -> Result<Calendar> {
    read(ics, connection, "the calendar")
}

/// `origin` is what a failure calls the text.
pub(crate) fn read(ics: &[u8], connection: &str, origin: &str) -> Result<Calendar> {
    let text = lines::unfold(ics);
    let calendars =
        lines::calendars(&text).map_err(|fault| Failure::fix(format_args!("{origin} {fault}")))?;
    let zones: Vec<Zones> = calendars.iter().map(Zones::of).collect();
    let mut by_uid: BTreeMap<String, Vec<Part>> = BTreeMap::new();
    for (calendar, zones) in calendars.iter().zip(&zones) {
        for component in calendar.children.iter().filter(|child| child.is("VEVENT") && !is_alarm(child)) {
            let uid = component.text("UID").unwrap_or_else(|| content_uid(component));
            by_uid.entry(uid).or_default().push(Part { component, zones });
        }
    }
    let name = calendars.iter().find_map(|calendar| calendar.text("X-WR-CALNAME"));
    let mut calendar = Calendar { name, ..Calendar::default() };
    for (uid, parts) in by_uid {
        let id = Id::of(&["event", connection, &uid]);
        let main = series::master(&parts).unwrap_or(parts[0]).component;
        match series::build(&uid, &parts) {
            Ok(series) => calendar.items.push(item(id, series, main, &parts)),
            Err(fault) => {
                let name = one_line(&main.text("SUMMARY").unwrap_or(uid), 80);
                calendar.unreadable.push((id, format!("the event \"{name}\": {fault}")));
            }
        }
    }
    Ok(calendar)
}

/// A mirrored reminder is no part of the owner's day, by whatever way it comes back.
fn is_alarm(event: &Component) -> bool {
    event.get("DESCRIPTION").is_some_and(|description| crate::alarms::key_in(description.value).is_some())
}

/// Leaves out what feeds stamp anew on each request.
fn content_uid(event: &Component) -> String {
    let is_stamp =
        |name: &str| ["DTSTAMP", "CREATED", "LAST-MODIFIED"].contains(&&*name.to_ascii_uppercase());
    let lasting = event.properties.iter().filter(|property| !is_stamp(property.name));
    let parts: Vec<_> = lasting.flat_map(|line| [line.name, line.parameters, line.value]).collect();
    Id::of(&parts).to_string()
}

fn item(id: Id, series: Series, main: &Component, parts: &[Part]) -> Item {
    let first = series.master.iter().chain(series.overrides.iter().map(|exception| &exception.event)).next();
    // A source is not told the owner's zone, which is the system's unless they set another.
    let start = first.map(|event| WallClock::new(&event.zone, &TimeZone::system()).unix_time(event.start));
    let time = instant(start.unwrap_or_default());
    let created = main.get("CREATED").and_then(|created| value::time(created.value).ok());
    let created = created.map(|(created, _)| instant(created)).filter(|created| *created < time);
    let particulars = series.particulars.first().cloned().unwrap_or_default();
    Item {
        id,
        title: particulars.title,
        from: particulars.organizer,
        time,
        known_at: created.unwrap_or_default().max(Timestamp::UNIX_EPOCH),
        text: searchable_text(&series, main, parts),
        details: Details::Event(Box::new(series)),
    }
}

fn searchable_text(series: &Series, main: &Component, parts: &[Part]) -> String {
    let all = &series.particulars;
    let locations = all.iter().filter_map(|particulars| particulars.location.clone());
    let overrides =
        parts.iter().map(|part| part.component).filter(|part| part.get("RECURRENCE-ID").is_some());
    let mut other_descriptions: Vec<_> = overrides.filter_map(|part| part.text("DESCRIPTION")).collect();
    other_descriptions.sort();
    let people = all.iter().flat_map(|particulars| &particulars.attendees).map(|attendee| &attendee.person);
    let people = people.map(|person| format!("{} <{}>", person.name, person.address).trim().to_owned());
    let titles =
        all.iter().map(|particulars| particulars.title.clone()).filter(|title| *title != all[0].title);
    let pieces =
        locations.chain(main.text("DESCRIPTION")).chain(people).chain(titles).chain(other_descriptions);
    let mut seen = HashSet::new();
    let pieces: Vec<_> = pieces.filter(|piece| seen.insert(piece.clone())).collect();
    head(&pieces.join("\n"), MAX_TEXT).to_owned()
}
