//! Which meetings have to be travelled to, from where, and what was found out about the way.

use jiff::{SignedDuration, Timestamp};
use matins_domain::text::{one_line, words_of};
use matins_domain::{Id, Label, Result, Way, shifted};
use matins_prose::shorten;
use serde::{Deserialize, Serialize};

use crate::phrases::clock;
use crate::{Meeting, Scene};

const KEPT: &str = "journeys";
/// After a longer gap the owner is taken to have gone back.
const STILL_THERE: SignedDuration = SignedDuration::from_hours(2);
/// For finding the door.
const SPARE: SignedDuration = SignedDuration::from_mins(5);
/// Words of a location that is a call, or a room in the house, in the languages that Matins reads.
const NO_JOURNEY: &str = "teams zoom webex skype jitsi slack huddle hangout hangouts meet facetime discord online \
    virtual remote video call phone tbd tba tbc room boardroom office desk kitchen floor raum besprechungsraum \
    konferenzraum büro telefon salle bureau visio sala oficina llamada";

/// The way to a meeting, and what it would tell whoever is asked about it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trip {
    pub way: Way,
    pub label: Label,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Journey {
    pub trip: Trip,
    pub takes: SignedDuration,
}

impl Trip {
    /// It changes with the places, the time and the transport.
    pub fn id(&self) -> Id {
        let Way { from, to, transport, arrival } = &self.way;
        Id::of(&[from, to, transport.name(), &arrival.unwrap_or_default().to_string()])
    }
}

impl Journey {
    pub fn departure(&self) -> Option<Timestamp> {
        self.trip
            .way
            .arrival
            .map(|arrival| shifted(arrival, -SignedDuration::from_mins(self.minutes()) - SPARE))
    }

    pub fn minutes(&self) -> i64 {
        (self.takes.as_secs() + 59) / 60
    }
}

impl Meeting {
    /// Its location, if that is somewhere to go. "Room 2, Main Street 5, Leeds" is; "Room 2" is not.
    pub fn place(&self) -> Option<String> {
        let is_place = |part: &&str| {
            let is_indoors = |word: String| NO_JOURNEY.split_whitespace().any(|known| known == word);
            // Google names a room as "Building-2-Name (8)", with its seats.
            let is_resource =
                part.strip_suffix(')').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
            !part.contains("://") && !is_resource && !words_of(part).map(str::to_lowercase).any(is_indoors)
        };
        let parts = self.occurrence.location.as_deref()?.split([',', ';']).map(str::trim);
        let place = parts.filter(|part| !part.is_empty()).filter(is_place).collect::<Vec<_>>().join(", ");
        (place.chars().count() > 4).then(|| one_line(&place, 200))
    }
}

impl Scene<'_> {
    /// From the place of the meeting before, or else from `commute.from`. `None` without both ends.
    pub fn trip_to(&self, meeting: &Meeting) -> Result<Option<Trip>> {
        Ok(self.trip_among(&self.whole_agenda(shifted(meeting.start, -STILL_THERE), meeting.start)?, meeting))
    }

    /// The appointments that are not over and begin before `until`, each with the trip to it.
    pub fn appointments_until(&self, until: Timestamp) -> Result<Vec<(Meeting, Option<Trip>)>> {
        let now = self.moment.now;
        let agenda = self.whole_agenda(shifted(now, -STILL_THERE), until)?;
        let ahead = agenda.iter().filter(|it| it.end > now || it.start >= now);
        let ahead = ahead.filter(|it| it.is_appointment() && self.holds(&it.connections));
        Ok(ahead.map(|meeting| (meeting.clone(), self.trip_among(&agenda, meeting))).collect())
    }

    fn trip_among(&self, agenda: &[Meeting], meeting: &Meeting) -> Option<Trip> {
        let to = meeting.place().filter(|_| !meeting.is_all_day())?;
        let mut label = Label::of(&meeting.connections);
        let since = shifted(meeting.start, -STILL_THERE);
        let earlier = agenda.iter().filter(|other| other.start < meeting.start && other.end > since);
        let attended = earlier.filter(|other| other.is_appointment() && !other.is_unanswered);
        let last =
            attended.filter_map(|other| Some((other, other.place()?))).max_by_key(|(other, _)| other.end);
        let from = last.map_or(self.config.settings.commute_from.clone(), |(other, place)| {
            label.absorb(&Label::of(&other.connections));
            place
        });
        let (transport, arrival) = (self.config.settings.commute_by, Some(meeting.start));
        (!from.is_empty()).then_some(Trip { way: Way { from, to, transport, arrival }, label })
    }

    /// As it was last looked up, if nothing about it has changed since.
    pub fn journey_to(&self, meeting: &Meeting) -> Result<Option<Journey>> {
        let journey = self.trip_to(meeting)?.map_or(Ok(None), |trip| self.journey(&trip))?;
        Ok(journey.map(|journey| self.without_hidden_start(journey, Label::of(&meeting.connections))))
    }

    /// The meeting before may be one of the other sphere. `label` is that of the destination.
    fn without_hidden_start(&self, mut journey: Journey, label: Label) -> Journey {
        if !self.covers(&journey.trip.label) {
            (journey.trip.way.from, journey.trip.label) = (self.phrases.get("last_place").to_owned(), label);
        }
        journey
    }

    pub fn journey(&self, trip: &Trip) -> Result<Option<Journey>> {
        let kept: Vec<Journey> = self.records.routine_state(KEPT)?;
        Ok(kept.into_iter().find(|journey| journey.trip == *trip))
    }

    pub fn keep_journey(&self, journey: Journey) -> Result<()> {
        let mut kept: Vec<Journey> = self.records.routine_state(KEPT)?;
        kept.retain(|known| known.trip != journey.trip && known.trip.way.arrival > Some(self.moment.now));
        kept.push(journey);
        self.records.keep_routine_state(KEPT, &kept)
    }

    /// "Leave at 13:20: 35 min by car from Main Street 5".
    pub fn journey_line(&self, journey: &Journey) -> String {
        let (way, moment) = (&journey.trip.way, &self.moment);
        let by = self.phrases.get(&format!("by_{}", way.transport.name())).to_owned();
        let (minutes, from) = (journey.minutes().to_string(), shorten(&way.from, 40));
        let how = self.phrases.say("journey", &[("minutes", &minutes), ("by", &by), ("from", &from)]);
        let (phrase, time) = match journey.departure() {
            None => return how,
            Some(time) if time <= moment.now => ("leave_now", String::new()),
            Some(time) if time < moment.day(1) => ("leave_at", clock(moment, time)),
            Some(time) => ("leave_on", self.phrases.day_and_time(moment, time)),
        };
        self.phrases.say(phrase, &[("time", &time), ("how", &how)])
    }
}
