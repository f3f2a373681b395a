//! Free time across the owner's calendars, and other people's.

use std::fmt;

use jiff::{RoundMode, SignedDuration, TimestampRound, Unit};
use matins_attention::{Opening, Scene, Stretch};
use matins_config::Hours;
use matins_domain::{Busy, Failure, Label, Purpose, Result, Topic, days, shifted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::day::limit;
use crate::gate::Cleared;
use crate::outward::{bare_address, one_or_more, with_source};
use crate::{Action, App, Effect};

const USUAL_DAYS: i64 = 7;
const LONGEST_DAYS: i64 = 10 * 366;
const MOST_PEOPLE: usize = 20;
/// How far around today someone who shares a meeting counts as known.
const ACQUAINTANCE_DAYS: i16 = 60;

#[derive(Debug, Serialize, JsonSchema)]
pub struct FreeTime {
    pub start: String,
    pub end: String,
    /// The people and calendars that could not be taken into account.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<String>,
    #[serde(skip)]
    pub day: String,
    #[serde(skip)]
    pub hours: String,
}

impl fmt::Display for FreeTime {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}  {}", self.day, self.hours)
    }
}

impl FreeTime {
    /// What to say beside a list of them.
    pub fn caveat(all: &[Self]) -> Option<String> {
        let unchecked = &all.first()?.unchecked;
        (!unchecked.is_empty()).then(|| format!("Not taken into account: {}.", unchecked.join("; ")))
    }
}

/// Find free time in working hours, by default in the next 7 days.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Free {
    /// Such as "30 minutes"
    pub duration: String,
    /// The owner's words, such as "Thursday", "tomorrow afternoon" or "next week"
    pub on: Option<String>,
    /// Mail addresses of others who must be free too
    #[serde(default, deserialize_with = "one_or_more")]
    pub with: Vec<String>,
    #[schemars(extend("x-api-only" = true))]
    pub from: Option<String>,
    #[schemars(extend("x-api-only" = true))]
    pub to: Option<String>,
}

impl Action for Free {
    const NAME: &str = "free";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<FreeTime>;

    /// It shows no calendar's text, so a local-only one counts for every caller.
    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let (app, scene) = (cleared.app, cleared.app.scene()?);
        let shortest = matins_when::duration(&self.duration)?;
        let (stretch, opening) = self.window(&scene, shortest)?;
        let calendars = calendars(app, &scene);
        let typed = self.with.iter().map(|who| who.trim().to_owned()).filter(|who| !who.is_empty());
        let (named, people): (Vec<_>, Vec<_>) = typed.partition(|who| calendars.contains(who));
        let people = people.iter().map(|who| vouch_for(cleared, &scene, who)).collect::<Result<Vec<_>>>()?;
        if people.len() > MOST_PEOPLE {
            return Err(Failure::rephrase(format_args!("at most {MOST_PEOPLE} people can be asked about")));
        }

        let mut unchecked = out_of_date(&scene, &calendars)?;
        let mut taken = scene.taken(stretch, &named)?;
        taken.extend(ask_about(cleared, &calendars, people, stretch, &mut unchecked));
        let moment = &scene.moment;
        let in_words = |(start, end): Stretch| FreeTime {
            start: moment.stamp(start),
            end: moment.stamp(end),
            unchecked: unchecked.clone(),
            day: scene.phrases.date(moment.local(start).date()),
            hours: [start, end].map(|time| moment.local(time).strftime("%H:%M").to_string()).join("–"),
        };
        Ok(scene
            .free(stretch, opening, taken, shortest)
            .into_iter()
            .take(limit(cleared))
            .map(in_words)
            .collect())
    }
}

impl Free {
    fn window(&self, scene: &Scene, shortest: SignedDuration) -> Result<(Stretch, Opening)> {
        let (moment, mut opening) = (&scene.moment, scene.working_hours());
        let now = moment.now.round(TimestampRound::new().smallest(Unit::Minute).mode(RoundMode::Ceil));
        let now = now.unwrap_or(moment.now);
        if let Some(on) = self.on.as_deref().filter(|on| !on.trim().is_empty()) {
            let named = matins_when::days(on, moment)?;
            // Whoever asks about Saturday, or the evening, is not asking about working hours.
            opening.has_weekends = named.last.duration_since(named.first) <= days(1);
            opening.hours = match named.hours {
                Some((start, end)) if start.hour() >= 18 => Hours { start, end },
                Some((start, end)) => opening.hours.within(Hours { start, end }),
                None => opening.hours,
            };
            let end = moment.start_of(named.last.saturating_add(days(1)));
            let left = (moment.start_of(named.first).max(now).min(end), end);
            // On a Monday evening, "Monday" is the next one.
            let is_over = named.is_bare_weekday
                && named.first == moment.today()
                && scene.free(left, opening, Vec::new(), shortest).is_empty();
            return Ok((if is_over { (moment.day(7), moment.day(8)) } else { left }, opening));
        }
        let from = self.from.as_deref().map_or(Ok(now), |typed| moment.parse(typed))?;
        let week_later = moment.start_of(moment.local(shifted(from, days(USUAL_DAYS))).date());
        let to = self.to.as_deref().map_or(Ok(week_later), |typed| moment.parse(typed))?;
        match to.duration_since(from) {
            length if length.is_negative() => Err(Failure::rephrase("the end lies before the start")),
            length if length > days(LONGEST_DAYS) => Err(Failure::rephrase("at most ten years are searched")),
            _ => Ok(((from, to), opening)),
        }
    }
}

fn calendars(app: &App, scene: &Scene) -> Vec<String> {
    let is_calendar =
        |kind: &str| app.wiring.integration(kind).is_ok_and(|it| it.describe().topic == Topic::Calendar);
    let sources = app.wiring.serving(&scene.config, Purpose::Source);
    sources
        .filter(|source| is_calendar(&source.kind) || source.setting("as") == Some("event"))
        .map(|source| source.name.clone())
        .collect()
}

fn out_of_date(scene: &Scene, calendars: &[String]) -> Result<Vec<String>> {
    if calendars.is_empty() {
        return Ok(vec!["your own events, as no calendar is connected".to_owned()]);
    }
    let troubles = scene.records.troubles()?;
    let is_behind = |name: &&String| {
        troubles.iter().any(|trouble| trouble.subject == **name)
            || !scene.sources.iter().any(|source| source.name == **name && source.synced_at.is_some())
    };
    Ok(calendars
        .iter()
        .filter(is_behind)
        .map(|name| format!("changes in \"{name}\", which is not in sync"))
        .collect())
}

/// A calendar service may pass an address on to its domain, so a model cannot make one up.
fn vouch_for(cleared: &Cleared, scene: &Scene, typed: &str) -> Result<String> {
    let address = bare_address(typed)?.to_lowercase();
    let Some(mandate) =
        cleared.mandate().filter(|mandate| !mandate.terms.typed.to_lowercase().contains(&address))
    else {
        return Ok(address);
    };
    let has_met = || -> Result<bool> {
        let meetings =
            scene.agenda(scene.moment.day(-ACQUAINTANCE_DAYS), scene.moment.day(ACQUAINTANCE_DAYS))?;
        let mut guests = meetings.iter().flat_map(|meeting| &meeting.occurrence.attendees);
        Ok(guests.any(|guest| guest.person.address == address))
    };
    if scene.may_leave(&mandate.label())
        && (!scene.index.latest_from(&address, scene.until())?.is_empty() || has_met()?)
    {
        return Ok(address);
    }
    Err(Failure::rephrase(format_args!(
        "{address} cannot be asked about unless the owner types that address"
    )))
}

/// Each calendar service is asked about those whom none before it knew.
fn ask_about(
    cleared: &Cleared,
    calendars: &[String],
    mut people: Vec<String>,
    (from, to): Stretch,
    unchecked: &mut Vec<String>,
) -> Vec<Stretch> {
    let (mut taken, mut reason) = (Vec::new(), "no connected calendar shares their free time".to_owned());
    for calendar in calendars {
        if people.is_empty() || from == to {
            break;
        }
        match with_source(cleared.app, calendar, async |source| source.busy(&people, from, to).await) {
            Ok(answers) => {
                for Busy { address, stretches } in answers {
                    people.retain(|unknown| !unknown.eq_ignore_ascii_case(&address));
                    taken.extend(stretches);
                }
            }
            Err(failure) => {
                cleared.quotes(&Label::OUTSIDE);
                reason = failure.cause;
            }
        }
    }
    unchecked.extend((!people.is_empty()).then(|| format!("{}, as {reason}", people.join(", "))));
    taken
}
