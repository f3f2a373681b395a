//! Changes an event in the text that its server holds, so that whatever else is in it stays.

mod block;
mod event;
mod new;
mod shift;
mod style;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use matins_domain::series::{Answer, Extent, Occurrence};
use matins_domain::{ChosenEvent, Details, Failure, Id, NewEvent, Result, days, shifted};
use matins_recurrence::{expand, zone};

use self::block::Block;
use self::event::Event;
pub use self::new::alarm;
use super::lines;
use super::zones::Zones;

/// Lines that say only when, or how often, an event was written.
const BOOKKEEPING: [&str; 3] = ["DTSTAMP", "LAST-MODIFIED", "SEQUENCE"];

pub struct Answered {
    pub calendar: String,
    /// The iTIP REPLY.
    pub reply: String,
    /// The invitation tells the server not to pass answers on (RFC 6638, 7.1).
    pub is_left_to_client: bool,
}

pub fn create(new: &NewEvent) -> Result<String> {
    let text = new::calendar(new).text();
    match super::parse(text.as_bytes(), "")?.unreadable.pop() {
        Some((_, reason)) => Err(Failure::rephrase(reason)),
        None => Ok(text),
    }
}

pub fn moved(ics: &str, chosen: &ChosenEvent, to: Extent) -> Result<String> {
    let (text, ()) = change(ics, chosen, |event| match chosen.is_whole_series && chosen.slot.is_some() {
        true => {
            event.shift(chosen.extent, to).ok_or_else(|| too_involved("its repeats cannot be moved that way"))
        }
        false => event.move_one(chosen, to),
    })?;
    let start = match to {
        Extent::Timed { start, .. } => start,
        Extent::AllDay { start, .. } => matins_domain::instant(matins_recurrence::wall::of(start)),
    };
    // Calendars hold every kind of oddity, so what is about to be written is read back first.
    let near = occurrences(&text, chosen, |_, _| Some((shifted(start, -days(2)), shifted(start, days(2)))));
    match near.is_some_and(|near| near.iter().any(|occurrence| occurrence.extent == to)) {
        true => Ok(text),
        false => Err(too_involved("it is written in a way that Matins cannot change safely")),
    }
}

/// `None` if nothing is left of the event.
pub fn cancelled(ics: &str, chosen: &ChosenEvent) -> Result<Option<String>> {
    if chosen.is_whole_series || chosen.slot.is_none() {
        return Ok(None);
    }
    let (text, is_empty) = change(ics, chosen, |event| {
        event.cancel_one(chosen).map(|()| event.master.is_none() && event.overrides.is_empty())
    })?;
    // Servers refuse a series without occurrences.
    let short = |first: Timestamp, last: Option<Timestamp>| {
        Some((first, last.filter(|last| last.duration_since(first) < SignedDuration::from_hours(100_000))?))
    };
    let is_spent = is_empty || occurrences(&text, chosen, short).is_some_and(|left| left.is_empty());
    Ok((!is_spent).then_some(text))
}

pub fn answered(ics: &str, chosen: &ChosenEvent, guest: &str, answer: Answer) -> Result<Answered> {
    let (calendar, reply) = change(ics, chosen, |event| event.answer(chosen, guest, answer))?;
    let mut agents =
        reply.children.iter().filter_map(|event| event.get("ORGANIZER")?.parameter("SCHEDULE-AGENT"));
    let is_left_to_client = agents.any(|agent| !agent.eq_ignore_ascii_case("SERVER"));
    Ok(Answered { calendar, reply: reply.text(), is_left_to_client })
}

/// The earlier text, as a revision that guests will take for later than the `current` one.
pub fn restored(earlier: &str, current: Option<&str>) -> Result<String> {
    let mut calendar = whole(earlier)?;
    let before = event::highest_sequence(calendar.children.iter());
    // The cancellation that a server sends for a deleted event has a number of its own.
    let since = match current {
        Some(current) => event::highest_sequence(whole(current)?.children.iter()),
        None => before + 1,
    };
    for block in calendar.children.iter_mut().filter(|child| child.is("VEVENT")) {
        if since > before { event::revise(block, since + 1) } else { style::stamp(block) }
    }
    Ok(calendar.text())
}

/// Of all that the events say, in whatever order. An ETag would also change when a later change is undone.
pub fn fingerprint(ics: &str) -> Result<String> {
    fn of(block: &Block) -> String {
        let lasting = block.properties().filter(|line| !BOOKKEEPING.iter().any(|name| line.is(name)));
        let mut parts: Vec<String> = lasting.map(|property| property.line.to_owned()).collect();
        parts.extend(block.children.iter().map(of));
        parts.sort();
        Id::of(&parts).to_string()
    }
    let mut events = Block::new("");
    events.children.extend(whole(ics)?.children.into_iter().filter(|child| child.is("VEVENT")));
    Ok(of(&events))
}

fn whole(ics: &str) -> Result<Block> {
    Ok(Block::of(&only_calendar(&lines::unfold(ics.as_bytes()))?))
}

fn only_calendar(unfolded: &str) -> Result<lines::Component<'_>> {
    let mut calendars = lines::calendars(unfolded).map_err(|fault| unreadable(format!("it {fault}")))?;
    let only = calendars.pop().filter(|only| calendars.is_empty() && only.is("VCALENDAR"));
    only.ok_or_else(|| unreadable("it is not one calendar".to_owned()))
}

fn change<T>(
    ics: &str,
    chosen: &ChosenEvent,
    edit: impl FnOnce(&mut Event) -> Result<T>,
) -> Result<(String, T)> {
    let text = lines::unfold(ics.as_bytes());
    let calendar = only_calendar(&text)?;
    let zones = Zones::of(&calendar);
    let mut event = Event::of(&calendar, &zones, chosen)?;
    let outcome = edit(&mut event)?;
    Ok((event.into_calendar().text(), outcome))
}

/// Those in the stretch that `within` gives for the bounds of the series.
fn occurrences(
    ics: &str,
    chosen: &ChosenEvent,
    within: impl Fn(Timestamp, Option<Timestamp>) -> Option<(Timestamp, Timestamp)>,
) -> Option<Vec<Occurrence>> {
    super::parse(ics.as_bytes(), "").ok()?.items.iter().find_map(|item| match &item.details {
        Details::Event(series) if series.uid == chosen.uid => within(series.earliest, series.latest)
            .map(|(from, to)| expand(series, &zone_of(chosen), from, to)),
        _ => None,
    })
}

fn zone_of(chosen: &ChosenEvent) -> TimeZone {
    zone::named(&chosen.zone).unwrap_or_else(TimeZone::system)
}

pub fn changed() -> Failure {
    Failure::rephrase("the event has been changed or deleted in the meantime, and stays as it is")
        .with_fix("Look at it again.")
}

fn too_involved(why: &str) -> Failure {
    Failure::rephrase(format_args!("the event stays as it is: {why}"))
        .with_fix("Change it in your calendar app.")
}

fn unreadable(why: String) -> Failure {
    Failure::fix(format_args!("the server's copy of the event cannot be read: {why}"))
}
