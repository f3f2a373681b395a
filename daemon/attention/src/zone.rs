//! The zone in force in words, and whether it is news.

use matins_domain::{Result, days};
use matins_store::Stay;
use matins_when::{Offsets, place_of};
use serde::{Deserialize, Serialize};

use crate::Scene;
use crate::phrases::clock;

/// The zone that the owner knows to be in force. Its JSON form is stored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KnownZone {
    name: Option<String>,
    offsets: Offsets,
    /// What the owner had chosen: the pinned zone, and the stay on record.
    chosen: (Option<String>, Option<Stay>),
    was_staying: bool,
}

impl Scene<'_> {
    /// The one that is under way.
    pub fn stay(&self) -> Result<Option<Stay>> {
        Ok(self.records.stay()?.filter(|stay| stay.zone_at(self.moment.now).is_some()))
    }

    pub fn zone_in_words(&self) -> Result<String> {
        let (phrase, place, day) = match (self.stay()?, &self.config.settings.pinned_zone) {
            (Some(stay), _) => ("zone_of_stay", stay.place, self.phrases.date(stay.last_day)),
            (None, Some(_)) => ("zone_pinned", self.place(), String::new()),
            (None, None) => ("zone_of_system", self.place(), String::new()),
        };
        let time = clock(&self.moment, self.moment.now);
        Ok(self.phrases.say(phrase, &[("place", &place), ("day", &day), ("time", &time)]))
    }

    pub fn what_follows_the_zone(&self) -> String {
        self.phrases.say("zone_follows", &[("time", &self.brief_time().strftime("%H:%M").to_string())])
    }

    pub fn end_of_stay_in_words(&self, stay: &Stay) -> String {
        self.phrases.say("stay_over", &[("was", &stay.place), ("place", &self.place())])
    }

    /// A line on a change that the owner did not make themselves, and what they know after it.
    pub fn changed_zone(&self, known: Option<&KnownZone>) -> Result<(Option<String>, KnownZone)> {
        let (zone, now) = (&self.moment.zone, self.moment.now);
        let pinned = self.config.settings.pinned_zone.as_ref().and_then(|zone| zone.iana_name());
        let current = KnownZone {
            name: zone.iana_name().map(str::to_owned),
            offsets: Offsets::of(zone, now),
            chosen: (pinned.map(str::to_owned), self.records.stay()?),
            was_staying: self.stay()?.is_some(),
        };
        let Some(known) = known.filter(|known| known.chosen == current.chosen) else {
            return Ok((None, current));
        };
        let has_same_rules = Offsets::of(zone, known.offsets.from) == known.offsets;
        if has_same_rules && now.duration_since(known.offsets.from).abs() < days(30) {
            // So that there is nothing to write.
            return Ok((None, KnownZone { offsets: known.offsets.clone(), ..current }));
        }
        if has_same_rules || (current.name.is_some() && current.name == known.name) {
            return Ok((None, current));
        }
        let cause = match known.chosen.1.as_ref().filter(|_| known.was_staying) {
            Some(stay) => self.end_of_stay_in_words(stay),
            None => self.phrases.say("zone_changed", &[("place", &self.place())]),
        };
        let line = match (current.offsets.at(now) - known.offsets.at(now)) / 60 {
            0 => format!("{cause} {}", self.phrases.get("zone_level")),
            minutes => {
                let parts = [(minutes.abs() / 60, "h"), (minutes.abs() % 60, "min")];
                let parts = parts
                    .iter()
                    .filter(|(count, _)| *count > 0)
                    .map(|(count, unit)| format!("{count} {unit}"));
                let (phrase, length) =
                    (if minutes > 0 { "zone_ahead" } else { "zone_behind" }, Vec::from_iter(parts));
                format!(
                    "{cause} {} {}",
                    self.phrases.say(phrase, &[("length", &length.join(" "))]),
                    self.what_follows_the_zone()
                )
            }
        };
        Ok((Some(line), current))
    }

    fn place(&self) -> String {
        place_of(&self.moment.zone, self.moment.now)
    }
}
