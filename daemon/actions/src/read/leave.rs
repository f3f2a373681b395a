//! When to set off.

use matins_attention::{Journey, Meeting, Scene, Trip};
use matins_domain::text::one_line;
use matins_domain::{Failure, Id, Label, Navigator, Port, Purpose, Result, Transport, Way};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::Cleared;
use crate::outward::wait_for;
use crate::{Action, App, Effect};

const LOOK_AHEAD_DAYS: i16 = 31;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Departure {
    pub text: String,
    pub minutes: i64,
    /// With five minutes to spare. Absent if there is no time to arrive by.
    pub leave: Option<String>,
}

/// Say when to leave for an event or a place, by default for the next event that has a place.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Leave {
    /// An event's id, or a place in the owner's own words
    pub to: Option<String>,
    /// Only if the owner names another starting point
    pub from: Option<String>,
    /// car, transit, bike or foot
    pub by: Option<String>,
    /// For a place, when to be there
    pub at: Option<String>,
}

impl Action for Leave {
    const NAME: &str = "leave";
    const EFFECT: Effect = Effect::Read;
    type Output = Departure;

    fn run(self, cleared: &Cleared) -> Result<Departure> {
        let scene = cleared.app.scene()?;
        let (heading, mut trip) = self.destination(cleared, &scene)?;
        if let Some(from) = &self.from {
            trip.way.from = owners_place(cleared, from)?;
        }
        if let Some(by) = &self.by {
            let unknown = || Failure::rephrase(format_args!("one goes by {}", Transport::EXPECTED));
            trip.way.transport = Transport::named(by).ok_or_else(unknown)?;
        }
        if trip.way.from.is_empty() {
            return Err(Failure::fix("Matins does not know where you set off from")
                .with_fix("Name the place, or keep it with `matins config set commute.from ADDRESS` (in a chat, /set commute.from ADDRESS)."));
        }
        if !cleared.shows(&scene, &trip.label) {
            return Err(Failure::fix("the way to it is private"));
        }
        let app = cleared.app;
        let takes =
            wait_for(async || app.navigator_for(&app.scene()?, &trip)?.1.travel_time(&trip.way).await)?;
        let Way { from, to, .. } = &trip.way;
        let takes =
            takes.ok_or_else(|| Failure::fix(format_args!("no way was found from {from} to {to}")))?;
        let journey = Journey { trip, takes };
        Ok(Departure {
            text: format!("{heading}\n{}", scene.journey_line(&journey)),
            minutes: journey.minutes(),
            leave: journey.departure().map(|time| scene.moment.stamp(time)),
        })
    }
}

impl Leave {
    fn destination(&self, cleared: &Cleared, scene: &Scene) -> Result<(String, Trip)> {
        let settings = &scene.config.settings;
        let plain = |to, arrival, label| Trip {
            way: Way { from: settings.commute_from.clone(), to, transport: settings.commute_by, arrival },
            label,
        };
        let event = self.to.as_deref().and_then(|typed| typed.parse::<Id>().ok());
        let event = event.map(|id| scene.index.item(id)).transpose()?.flatten().map(|item| item.id);
        if let (Some(place), None) = (&self.to, event) {
            let arrival = self.at.as_deref().map(|at| matins_when::parse(at, &scene.moment)).transpose()?;
            let place = owners_place(cleared, place)?;
            return Ok((place.clone(), plain(place, arrival.map(|when| when.first), Label::default())));
        }
        let is_meant = |meeting: &Meeting| event.map_or(meeting.is_appointment(), |id| id == meeting.id);
        let meetings = scene.agenda(scene.moment.now, scene.moment.day(LOOK_AHEAD_DAYS))?;
        let mut ahead =
            meetings.iter().filter(|meeting| meeting.start > scene.moment.now && !meeting.is_all_day());
        let next = ahead.find_map(|meeting| {
            let place = meeting.place().filter(|_| is_meant(meeting))?;
            cleared.admits(scene, meeting.mention(&meeting.occurrence.title)).then_some((meeting, place))
        });
        let (meeting, place) = next.ok_or_else(|| match event {
            Some(_) => Failure::fix("that event has no place to go to, or no time in the coming month"),
            None => Failure::fix("no event in the coming month has a place to go to"),
        })?;
        let when = scene.phrases.day_and_time(&scene.moment, meeting.start);
        let heading = format!("{}, {when} · {place}", scene.phrases.title(&meeting.occurrence.title));
        let unrooted = || plain(place, Some(meeting.start), Label::of(&meeting.connections));
        Ok((heading, scene.trip_to(meeting)?.unwrap_or_else(unrooted)))
    }
}

/// A place goes to the route service, and could carry anything there.
fn owners_place(cleared: &Cleared, place: &str) -> Result<String> {
    match cleared.mandate() {
        Some(mandate) if !mandate.is_owners_wording(place) => {
            Err(Failure::rephrase("give an event's id, or the place just as the owner wrote it"))
        }
        _ => Ok(one_line(place, 200)),
    }
}

impl App {
    /// The first route service that serves the transport and may know the places, with its name.
    pub fn navigator_for(&self, scene: &Scene, trip: &Trip) -> Result<(String, Box<dyn Navigator>)> {
        let transport = trip.way.transport;
        let mut refusal =
            Failure::fix(format_args!("no connected route service knows the way by {}", transport.name()))
                .with_fix("Run `matins connect google-routes` or `matins connect osrm URL`.");
        for connection in self.wiring.serving(&scene.config, Purpose::Routes) {
            let Port::Routes(navigator) = self.wiring.open(connection)? else { continue };
            match (navigator.serves(transport), navigator.is_local() || scene.may_leave(&trip.label)) {
                (true, true) => return Ok((connection.name.clone(), navigator)),
                (true, false) => {
                    refusal = Failure::fix("the places of a local-only calendar go to no remote service")
                }
                (false, _) => {}
            }
        }
        Err(refusal)
    }
}
