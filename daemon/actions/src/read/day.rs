//! The agenda, the loops and the brief.

use jiff::ToSpan;
use matins_attention::{Loop, Meeting, Problem, Remark, Scene, Upcoming, Worded};
use matins_domain::series::Extent;
use matins_domain::{Failure, Id, Result, days};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::{Action, Effect};

const LONGEST_AGENDA_DAYS: i64 = 200 * 366;
const MOST_FOR_A_MODEL: usize = 30;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Event {
    pub id: Id,
    pub title: String,
    pub all_day: bool,
    pub start: String,
    pub end: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// Present if it is not the owner's, and only shown: "info: family".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub for_information: Option<String>,
    /// The part of today that it takes, in words.
    #[serde(skip)]
    pub hours: String,
    #[serde(skip)]
    pub is_over: bool,
    /// In a brief: it overlaps another of the day's appointments.
    #[serde(skip)]
    pub clashes: bool,
}

impl Event {
    fn new(scene: &Scene, meeting: &Meeting) -> Self {
        let occurrence = meeting.occurrence.clone();
        let (start, end) = match occurrence.extent {
            Extent::Timed { start, end } => (scene.moment.stamp(start), scene.moment.stamp(end)),
            Extent::AllDay { start, end } => (start.to_string(), end.to_string()),
        };
        Self {
            id: meeting.id,
            title: occurrence.title,
            all_day: meeting.is_all_day(),
            location: occurrence.location,
            link: occurrence.link,
            for_information: scene.for_information(meeting),
            hours: scene.hours(meeting),
            is_over: meeting.end < scene.moment.now,
            clashes: false,
            start,
            end,
        }
    }
}

/// Look up the events in the owner's calendar, by default today's.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Agenda {
    /// YYYY-MM-DD
    pub from: Option<String>,
    /// YYYY-MM-DD, exclusive. Leave it out for one day
    pub to: Option<String>,
}

impl Action for Agenda {
    const NAME: &str = "agenda";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Event>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let moment = &scene.moment;
        let from = self.from.map_or(Ok(moment.day(0)), |typed| moment.parse(&typed))?;
        let next_midnight = moment.start_of(moment.local(from).date().saturating_add(1.day()));
        let to = self.to.map_or(Ok(next_midnight), |typed| moment.parse(&typed))?;
        // A model that names one day twice means that day, and would take an empty list for a free one.
        let to = if to == from && cleared.mandate().is_some() { next_midnight } else { to };
        if to < from {
            return Err(Failure::rephrase("the agenda's end lies before its start"));
        }
        if to.duration_since(from) > days(LONGEST_AGENDA_DAYS) {
            return Err(Failure::rephrase("an agenda covers at most 200 years"));
        }
        let meetings = scene.agenda(from, to)?;
        let visible = meetings
            .iter()
            .filter(|meeting| cleared.admits(&scene, meeting.mention(&meeting.occurrence.title)));
        Ok(visible.take(limit(cleared)).map(|meeting| Event::new(&scene, meeting)).collect())
    }
}

/// List the open items, most pressing first: replies owed or awaited, tasks, invitations, clashes.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Loops {}

impl Action for Loops {
    const NAME: &str = "loops";
    const EFFECT: Effect = Effect::Read;
    type Output = Vec<Loop>;

    fn run(self, cleared: &Cleared) -> Result<Self::Output> {
        let scene = cleared.app.scene()?;
        let loops = cleared.app.loops(&scene)?.into_iter();
        Ok(loops.filter(|open| cleared.admits(&scene, open.mention())).take(limit(cleared)).collect())
    }
}

pub(super) fn limit(cleared: &Cleared) -> usize {
    cleared.mandate().map_or(usize::MAX, |_| MOST_FOR_A_MODEL)
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Briefing {
    pub text: String,
    /// Today's date in words.
    pub date: String,
    pub events: Vec<Event>,
    pub loops: Vec<Loop>,
    /// Those of them that are stale.
    #[serde(skip)]
    pub stale: Vec<Id>,
    /// What a model said about some of them for today's brief.
    #[serde(skip)]
    pub remarks: Vec<Remark>,
    pub reminders: Vec<String>,
    pub own_tasks: Vec<String>,
    pub upcoming: Vec<Upcoming>,
    pub problems: Vec<Problem>,
}

/// The plain brief, with no model and no delivery.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Brief {}

impl Action for Brief {
    const NAME: &str = "brief";
    const EFFECT: Effect = Effect::Read;
    type Output = Briefing;

    fn run(self, cleared: &Cleared) -> Result<Briefing> {
        let scene = cleared.app.scene()?;
        let brief = cleared.app.brief(&scene)?;
        let Worded { text, about, .. } = brief.word(&scene, &[]);
        cleared.quotes(&about.label);
        about.mentions.into_iter().for_each(|mention| cleared.names(mention));
        Ok(Briefing {
            text,
            date: scene.phrases.date(scene.moment.today()),
            events: brief
                .events
                .iter()
                .map(|meeting| Event {
                    clashes: brief.events.iter().any(|other| meeting.clashes_with(other)),
                    ..Event::new(&scene, meeting)
                })
                .collect(),
            remarks: scene.todays_remarks()?,
            reminders: brief.reminders.into_iter().map(|reminder| reminder.line).collect(),
            stale: scene.stale(&brief.loops)?.iter().map(|open| open.id).collect(),
            loops: brief.loops,
            own_tasks: brief.remembered.own_tasks.into_iter().map(|task| task.line).collect(),
            upcoming: brief.remembered.upcoming,
            problems: brief.problems,
        })
    }
}
