//! A new event.

use jiff::civil::{Date, Time};
use matins_attention::Scene;
use matins_domain::series::Extent;
use matins_domain::text::{one_line, printable};
use matins_domain::{Connection, Details, EventChange, Failure, Id, Moment, NewEvent, Person, Result, Topic};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::{given, planned, timing, zone_name};
use crate::gate::Cleared;
use crate::outward::{bare_address, one_or_more};

const LONGEST_LINE: usize = 300;
const LONGEST_NOTES: usize = 8000;
const MOST_GUESTS: usize = 20;

/// Put an event into the owner's calendar. Matins asks the owner to approve it, so you need not.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct EventCreate {
    pub title: String,
    /// The owner's phrase in English, not worked out: "Friday at 3pm", "every Monday at 9". Without a time, all day
    pub when: String,
    /// A length or an end: "30 minutes", "5pm", "3 days". An hour unless given
    pub end: Option<String>,
    /// The last day of a repeat
    pub repeat_until: Option<String>,
    pub location: Option<String>,
    pub notes: Option<String>,
    /// Mail addresses to invite
    #[serde(default, deserialize_with = "one_or_more")]
    pub guests: Vec<String>,
    /// Only if the owner names one
    pub calendar: Option<String>,
    #[schemars(skip)]
    pub pinned: Option<Plan>,
}

planned!(EventCreate, "event_create");

impl EventCreate {
    fn plan(&self, cleared: &Cleared, scene: &Scene) -> Result<Plan> {
        let ((connection, calendar), moment) = (self.calendar(cleared, scene)?, cleared.asked_at(scene));
        let (extent, repeat) = timing::of_new(&self.when, given(self.end.as_ref()), &moment)?;
        timing::refuse_past(extent, &self.when, &moment)?;
        let last_day = self.last_day(extent, repeat.is_some(), &moment)?;
        let until = last_day.map(|day| match extent {
            Extent::AllDay { .. } => day.strftime(";UNTIL=%Y%m%d").to_string(),
            Extent::Timed { .. } => moment.at(day, Time::MAX).strftime(";UNTIL=%Y%m%dT%H%M%SZ").to_string(),
        });
        let line = |name, text| within(name, text, LONGEST_LINE).map(|text| one_line(text, LONGEST_LINE));
        let title = given(Some(&self.title)).ok_or_else(|| Failure::rephrase("an event needs a title"))?;
        let guests = self.guests(scene)?;
        let mut new = NewEvent {
            uid: String::new(),
            title: line("title", title)?,
            zone: zone_name(scene),
            rule: repeat.as_ref().map(|repeat| repeat.rule() + &until.unwrap_or_default()),
            location: given(self.location.as_ref()).map(|text| line("place", text)).transpose()?,
            notes: given(self.notes.as_ref())
                .map(|text| within("note", text, LONGEST_NOTES).map(printable))
                .transpose()?,
            organizer: (!guests.is_empty()).then(|| organizer(scene, &connection)).transpose()?,
            guests: guests.clone(),
            calendar,
            extent,
        };
        new.uid = uid(cleared, scene, &connection, &new)?;
        let title = new.title.clone();
        let mut plan = Plan::new(connection, EventChange::Create(new), &title, guests);
        plan.rhythm = repeat.map(|repeat| (repeat.days_in_words(), last_day));
        plan.rehearsed(cleared, scene)
    }

    /// From `CONNECTION`, `CONNECTION/CALENDAR`, or a calendar of the first connection that can write.
    fn calendar(&self, cleared: &Cleared, scene: &Scene) -> Result<(String, Option<String>)> {
        let typed = given(self.calendar.as_ref()).unwrap_or_default();
        let (start, rest) = typed.split_once('/').unwrap_or((typed, ""));
        let named = |name: &str| Some(one_line(name, LONGEST_LINE)).filter(|name| !name.is_empty());
        let (wanted, writable) = (start.trim().to_lowercase(), cleared.app.writable_calendars());
        // A mailbox and a calendar may both be called "work".
        let has_events = |known: &&Connection| {
            let integration = cleared.app.wiring.integration(&known.kind);
            integration.is_ok_and(|it| it.describe().topic == Topic::Calendar)
        };
        let known = scene.config.connection(&wanted).ok().map(|known| &known.connection);
        let Some(known) = known.filter(has_events) else {
            let first = writable
                .into_iter()
                .min_by_key(|name| !scene.covers(&matins_domain::Label::of(&[name])))
                .ok_or_else(|| {
                    Failure::rephrase("no calendar is connected that Matins can write to").with_fix(
                        "Connect a CalDAV, Google or Outlook account. A file or a feed can only be read.",
                    )
                })?;
            return Ok((first, named(typed)));
        };
        cleared.app.check_writable(known).map(|()| (wanted, named(rest)))
    }

    fn last_day(&self, first: Extent, repeats: bool, moment: &Moment) -> Result<Option<Date>> {
        let Some(phrase) = given(self.repeat_until.as_ref()) else { return Ok(None) };
        match moment.local(timing::read_once(phrase, moment)?.0).date() {
            _ if !repeats => {
                Err(Failure::rephrase("the event does not repeat, so its repeats have no last day"))
            }
            day if day < timing::first_day(first, moment) => {
                Err(Failure::rephrase("the last day of the repeats lies before the first"))
            }
            day => Ok(Some(day)),
        }
    }

    fn guests(&self, scene: &Scene) -> Result<Vec<String>> {
        let mut guests = Vec::new();
        for typed in self.guests.iter().filter(|typed| !typed.trim().is_empty()) {
            let guest = Person::new("", &bare_address(typed)?);
            if !scene.is_owner(&guest) && !guests.contains(&guest.address) {
                guests.push(guest.address);
            }
            if guests.len() > MOST_GUESTS {
                return Err(Failure::rephrase(format_args!("an event has at most {MOST_GUESTS} guests")));
            }
        }
        Ok(guests)
    }
}

fn within<'a>(name: &str, text: &'a str, limit: usize) -> Result<&'a str> {
    let excess = || Failure::rephrase(format_args!("an event's {name} has at most {limit} characters"));
    text.chars().nth(limit).map_or(Ok(text), |_| Err(excess()))
}

fn organizer(scene: &Scene, connection: &str) -> Result<Person> {
    let account = scene.config.connection(connection)?.connection.setting("address");
    let address = account.or(scene.own_addresses().first().map(String::as_str)).ok_or_else(|| {
        Failure::rephrase("Matins does not know your mail address, which guests need")
            .with_fix("Run `matins config set owner.addresses you@example.com`.")
    })?;
    Ok(Person::new(scene.own_name(), address))
}

/// The same for the same event, so that it cannot be made twice, unless the first has been moved away.
fn uid(cleared: &Cleared, scene: &Scene, connection: &str, new: &NewEvent) -> Result<String> {
    let (start, end) = timing::instants(new.extent, &scene.moment);
    let mut seed = serde_json::json!([connection, new]).to_string();
    loop {
        let uid = ["event", "uid"].map(|half| format!("{:013x}", Id::of(&[half, &seed]).bits())).concat();
        let Some(item) = scene.index.series_with_uid(&uid)?.pop() else { return Ok(uid) };
        if let Details::Event(series) = &item.details
            && matins_recurrence::expand(series, &scene.moment.zone, start, end)
                .iter()
                .any(|occurrence| occurrence.extent == new.extent && !occurrence.cancelled)
        {
            cleared.names(item.mention());
            return Err(Failure::rephrase(format_args!(
                "that event is in the calendar already, as {}",
                item.id
            )));
        }
        seed = uid;
    }
}
