//! Which zone a stop is in, and whether two stops are one.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use matins_domain::Stop;
use matins_domain::text::words_of;

use crate::words::bare;

const AIRPORTS: &str = include_str!(concat!(env!("OUT_DIR"), "/airports.txt"));
/// They have towns that are named after those of other zones.
const NEW_WORLD: [(&str, &[&str]); 2] =
    [("America/", &["US", "USA", "UNITEDSTATES", "CA", "CANADA"]), ("Australia/", &["AU", "AUSTRALIA"])];
/// First words that towns share.
const PREFIXES: [&str; 13] =
    ["san", "santa", "new", "los", "las", "saint", "st", "fort", "port", "bad", "la", "le", "the"];

pub fn zone_of_airport(code: &str) -> Option<TimeZone> {
    let mut zones = AIRPORTS.lines().filter_map(|line| line.split_once(": "));
    let (zone, _) =
        zones.find(|(_, codes)| code.len() == 3 && codes.split(' ').any(|known| known == code))?;
    matins_recurrence::zone::named(zone)
}

/// `regions` are the state and the country, as far as they are known.
pub fn zone_of(stop: &Stop, is_airport: bool, regions: &[&str]) -> Option<TimeZone> {
    let named = |place: &str| matins_when::zone_of(place, Timestamp::UNIX_EPOCH).ok();
    let fits = |zone: &TimeZone| {
        let country = bare(regions.last().unwrap_or(&""));
        NEW_WORLD.iter().all(|(continent, countries)| {
            !countries.contains(&country.as_str())
                || zone.iana_name().is_some_and(|it| it.starts_with(continent))
        })
    };
    let town = town(stop);
    let places = [town.as_str()].into_iter().chain(regions.iter().copied()).filter(|place| place.len() > 2);
    (is_airport.then(|| zone_of_airport(&stop.code)).flatten())
        .or_else(|| places.filter_map(named).find(fits))
}

/// The city, or the part of a name that may be one: "Berlin" of "Berlin - Tegel".
pub fn town(stop: &Stop) -> String {
    if !stop.city.is_empty() {
        return stop.city.clone();
    }
    let words: Vec<&str> = words_of(stop.label()).take(2).collect();
    let has_prefix = words.first().is_some_and(|first| PREFIXES.contains(&first.to_lowercase().as_str()));
    words[..words.len().min(1 + usize::from(has_prefix))].join(" ")
}

pub fn is_same_stop(one: &Stop, other: &Stop) -> bool {
    match one.code.is_empty() || other.code.is_empty() {
        true => is_same(one.label(), other.label()),
        false => one.code == other.code,
    }
}

pub fn is_same_town(one: &Stop, other: &Stop) -> bool {
    is_same_stop(one, other) || is_same(&town(one), &town(other))
}

/// What is not known is not the same as anything.
pub fn is_same(one: &str, other: &str) -> bool {
    !one.is_empty() && (one == other || (!other.is_empty() && bare(one) == bare(other)))
}
