//! From an entry to an event.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use matins_domain::series::{Answer, Attendee, Event, Length, Particulars, Series, Zone};
use matins_domain::{Details, Id, Item, days, instant, shifted};
use serde_json::Value;

use super::entry::{Entry, Part, any, people, words};
use super::reader::Reader;
use super::time::{When, day_in};

const DAY: i64 = 86_400;
const MOST_ATTENDEES: usize = 1_000;
const LINKS: &str =
    "hangoutlink conferenceurl onlinemeeting.joinurl onlinemeetingurl conferencedata.entrypoints.0.uri";

pub(super) fn looks_like_one(entry: &Entry) -> bool {
    entry.get(Part::START).is_some() && entry.get(Part::END).is_some()
}

pub(super) fn is_cancelled(entry: &Entry) -> bool {
    entry.says("status", "cancelled canceled") || entry.says("iscancelled", "true")
}

/// The error completes a sentence that starts with the entry's name.
pub(super) fn item(entry: &Entry, id: Id, reader: &Reader) -> Result<Item, &'static str> {
    let has_rule =
        entry.any("recurrence").is_some_and(|rule| rule.as_array().is_none_or(|all| !all.is_empty()));
    if has_rule && !is_occurrence(entry) {
        return Err("repeats, and the tool has to be asked for single occurrences");
    }
    let read = |part| match entry.says("isallday allday", "true") {
        true => entry.get(part).and_then(day_in).map(When::Day),
        false => entry.when(part),
    };
    let begins = read(Part::START).ok_or("has no start that can be read")?;
    let event = placed(begins, read(Part::END).unwrap_or(begins));
    let (start, length) = (event.start, event.length.elapsed + event.length.on_the_clock);
    let particulars = particulars(entry, event.zone == Zone::AllDay, reader);
    let guests = particulars.attendees.iter().map(|it| format!("{} <{}>", it.person.name, it.person.address));
    let text =
        particulars.location.clone().into_iter().chain([entry.text(reader.html_to_text)]).chain(guests);
    let created = entry.any("created createddatetime").and_then(When::read).map(When::instant);
    Ok(Item {
        id,
        title: particulars.title.clone(),
        from: particulars.organizer.clone(),
        time: begins.instant(),
        known_at: created.filter(|created| *created < begins.instant()).unwrap_or_default(),
        text: text.collect::<Vec<_>>().join("\n").trim().to_owned(),
        details: Details::Event(Box::new(Series {
            uid: entry.any("icaluid").map_or_else(|| id.to_string(), words),
            // The owner's zone is less than a day from UTC.
            earliest: shifted(instant(start), -days(1)),
            latest: Some(shifted(instant(start + length), days(1))),
            dates: vec![(start, None)],
            master: Some(event),
            particulars: vec![particulars],
            ..Series::default()
        })),
    })
}

fn is_occurrence(entry: &Entry) -> bool {
    entry.any("recurringeventid seriesmasterid").is_some()
}

fn placed(start: When, end: When) -> Event {
    let on_the_clock = |time: DateTime| Offset::UTC.to_timestamp(time).unwrap_or_default().as_second();
    let wall = |when| match when {
        When::At(time) => time.as_second(),
        When::Local(time) => on_the_clock(time),
        When::Day(day) => on_the_clock(day.into()),
    };
    let length = (wall(end) - wall(start)).max(0);
    let (zone, length) = match start {
        When::At(_) => (Zone::Fixed(0), Length { elapsed: length, on_the_clock: 0 }),
        When::Local(_) => (Zone::Floating, Length { on_the_clock: length, elapsed: 0 }),
        When::Day(_) => (Zone::AllDay, Length { on_the_clock: (length / DAY).max(1) * DAY, elapsed: 0 }),
    };
    Event { start: wall(start), zone, length, particulars: 0 }
}

fn particulars(entry: &Entry, is_all_day: bool, reader: &Reader) -> Particulars {
    let is_plain = |link: &String| link.starts_with("https://") && link.chars().all(|c| c.is_ascii_graphic());
    let guests = entry.any("attendees").and_then(Value::as_array).into_iter().flatten();
    let mut attendees: Vec<_> =
        guests.filter_map(|guest| attendee(entry, guest, reader)).take(MOST_ATTENDEES).collect();
    // So that an answer that shuffles them has not changed.
    attendees.sort_by(|one, other| one.person.address.cmp(&other.person.address));
    let shown_as = "transparency showas availability";
    Particulars {
        title: entry.line(Part::TITLE).unwrap_or_default(),
        location: entry.line(Part::LOCATION),
        link: entry.any(LINKS).map(words).filter(is_plain),
        organizer: entry.sender(),
        attendees,
        // A birthday that says nothing takes no time.
        free: entry.says(shown_as, "transparent free workingelsewhere availabilityfree")
            || (is_all_day && entry.any(shown_as).is_none()),
        ..Particulars::default()
    }
}

fn attendee(entry: &Entry, guest: &Value, reader: &Reader) -> Option<Attendee> {
    let is_room = guest["resource"] == true || guest["type"] == "resource";
    let person = people(Some(guest)).pop().filter(|_| !is_room)?;
    // Outlook has the owner's own answer on the event.
    let own = entry.any("responsestatus.response").filter(|_| reader.address == Some(&person.address));
    let said = own.or(any(guest, "responsestatus status.response status")).map(words).unwrap_or_default();
    let answer = match said.to_lowercase().as_str() {
        "accepted" | "organizer" => Answer::Accepted,
        "declined" => Answer::Declined,
        // Each occurrence is an item of its own here, and one invitation must not become a loop for each.
        "needsaction" | "notresponded" if !is_occurrence(entry) => Answer::Pending,
        _ => Answer::Tentative,
    };
    Some(Attendee { person, answer })
}
