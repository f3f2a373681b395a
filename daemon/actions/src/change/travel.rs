//! A zone for a few days.

use jiff::ToSpan;
use matins_attention::Scene;
use matins_domain::text::one_line;
use matins_domain::{Failure, Moment, Result};
use matins_store::Stay;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Confirmation, Inverse};
use crate::gate::{Cleared, Proposal};
use crate::{Action, Effect};

const LONGEST_DAYS: i64 = 366;

/// The owner is in another time zone from now on, for a while.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Travel {
    /// A city or country as the owner said it, or a zone such as Europe/London
    pub place: String,
    /// The last day there, in English, such as "Friday"
    pub until: String,
}

impl Action for Travel {
    const NAME: &str = "travel";
    const EFFECT: Effect = Effect::Standing;
    type Output = Confirmation;

    fn run(self, cleared: &Cleared) -> Result<Confirmation> {
        let (stay, earlier) = (self.resolve(cleared, &cleared.app.scene()?)?, cleared.app.records.stay()?);
        cleared.app.records.set_stay(Some(&stay))?;
        let scene = cleared.app.scene()?;
        let text = format!("{} {}", scene.zone_in_words()?, scene.what_follows_the_zone());
        Ok(cleared.confirm(Self::NAME, text, Some(Inverse::Stay { earlier })))
    }

    fn propose(&mut self, cleared: &Cleared) -> Result<Proposal> {
        let scene = cleared.app.scene()?;
        let Stay { zone, last_day, .. } = self.resolve(cleared, &scene)?;
        self.until = last_day.to_string();
        Ok(Proposal::local(format!("Use the time zone {zone} through {}", scene.phrases.date(last_day))))
    }
}

impl Travel {
    /// From "London until Friday" or "Tokyo for 5 days".
    pub fn said(words: &str) -> Option<Self> {
        let words: Vec<&str> = words.split_whitespace().collect();
        let is_among = |word: &str, known: &[&str]| known.iter().any(|it| word.eq_ignore_ascii_case(it));
        // "For" may also give the reason, as in "for work until Friday".
        let ends = words.iter().position(|word| is_among(word, &["until", "till", "through", "for"]))?;
        let until =
            words.iter().position(|word| is_among(word, &["until", "till", "through"])).unwrap_or(ends);
        Some(Self { place: words[..ends].join(" "), until: words[until + 1..].join(" ") })
    }

    fn resolve(&self, cleared: &Cleared, scene: &Scene) -> Result<Stay> {
        let (place, now) = (self.place.trim().trim_end_matches(','), scene.moment.now);
        let there = Moment { zone: matins_when::zone_of(place, now)?, ..cleared.asked_at(scene) };
        let last_day = match matins_when::days(&self.until, &there) {
            Ok(days) => days.last,
            Err(refusal) => {
                let once = matins_when::parse(&self.until, &there).ok().filter(|when| when.repeat.is_none());
                there.local(once.ok_or(refusal)?.first).date()
            }
        };
        let until = there.start_of(last_day.saturating_add(1.day()));
        if until <= now || -there.days_since(last_day) > LONGEST_DAYS {
            return Err(Failure::rephrase(format_args!(
                "\"{}\" is {last_day}, not a day within the coming year",
                one_line(&self.until, 40)
            ))
            .with_fix("To move for good, change the setting timezone."));
        }
        let city = matins_when::place_of(&there.zone, now);
        let is_as_typed = !place.contains('/') && place.starts_with(char::is_uppercase);
        let place = if is_as_typed { one_line(place, 40) } else { city };
        Ok(Stay {
            zone: there.zone.iana_name().unwrap_or("UTC").to_owned(),
            place,
            from: now,
            last_day,
            until,
        })
    }
}

/// Gives the confirmation and the way back, if there was a stay to end.
pub(super) fn end_stay(cleared: &Cleared) -> Result<Option<(String, Inverse)>> {
    let Some(stay) = cleared.app.scene()?.stay()? else { return Ok(None) };
    cleared.app.records.set_stay(None)?;
    Ok(Some((cleared.app.scene()?.end_of_stay_in_words(&stay), Inverse::Stay { earlier: Some(stay) })))
}
