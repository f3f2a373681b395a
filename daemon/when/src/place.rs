//! From the name of a place to its zone.

use jiff::Timestamp;
use jiff::tz::{self, TimeZone};
use matins_domain::text::one_line;
use matins_domain::{Failure, Result};

use crate::{MAX_CHARACTERS, Offsets};

const PLACES: &str = include_str!("places.txt");
const REGIONS: [&str; 8] =
    ["Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific"];
/// Old names of zones, such as Australia/West, that are no places.
const DIRECTIONS: [&str; 3] = ["north", "south", "west"];
const ACCENTED: &str = "àáâãäåçèéêëìíîïłñòóôõöøùúûü";
const PLAIN: &str = "aaaaaaceeeeiiiilnoooooouuuu";

/// A zone's name, a city or a country, or "city, country". It is never a guess.
pub fn zone_of(place: &str, now: Timestamp) -> Result<TimeZone> {
    let (place, shown) = (place.trim(), one_line(place, 60));
    let is_name = place.contains('/') || place.eq_ignore_ascii_case("utc");
    let names = match () {
        () if place.len() > MAX_CHARACTERS => Vec::new(),
        () if is_name => vec![place.to_owned()],
        () => {
            let common = |all: Vec<String>, more: Vec<String>| {
                all.into_iter().filter(|name| more.contains(name)).collect()
            };
            place.split(',').map(candidates).reduce(common).unwrap_or_default()
        }
    };
    let zones: Vec<TimeZone> =
        names.iter().filter_map(|name| TimeZone::get(name).ok()).filter(|zone| !zone.is_unknown()).collect();
    match zones.split_first() {
        None => Err(Failure::rephrase(format_args!("\"{shown}\" is not a place that Matins knows"))
            .with_fix("Name a big city nearby, or a zone such as Europe/London.")),
        Some((first, others))
            if others.iter().all(|zone| Offsets::of(zone, now) == Offsets::of(first, now)) =>
        {
            Ok(first.clone())
        }
        Some(_) => Err(Failure::rephrase(format_args!("\"{shown}\" could be in several time zones"))
            .with_fix(format_args!("Name a big city nearby, or one of {}.", names.join(", ")))),
    }
}

/// Our own list goes first, since it knows which cities of zones have namesakes.
fn candidates(place: &str) -> Vec<String> {
    let wanted = plain(place);
    let lines = PLACES.lines().filter_map(|line| line.split_once(": "));
    let listed = lines.filter(|(_, places)| places.split(", ").any(|known| known == wanted));
    let listed: Vec<String> = listed.map(|(zone, _)| zone.to_owned()).collect();
    if !listed.is_empty() || DIRECTIONS.contains(&wanted.as_str()) {
        return listed;
    }
    // A name of three parts, such as America/Indiana/Petersburg, is that of a small town, and never matches.
    let is_its_city = |name: &String| {
        name.split_once('/').is_some_and(|(region, city)| {
            REGIONS.contains(&region) && !city.contains('/') && plain(city) == wanted
        })
    };
    tz::db().available().map(|name| name.to_string()).filter(is_its_city).collect()
}

fn plain(place: &str) -> String {
    let bare = |letter: char| {
        ACCENTED.chars().zip(PLAIN.chars()).find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1)
    };
    let letters: String = place.to_lowercase().chars().filter(|c| *c != '.').map(bare).collect();
    let words = letters.split(|c: char| !c.is_alphanumeric()).filter(|word| !["", "the"].contains(word));
    words.collect::<Vec<_>>().join(" ")
}

/// "New York", or "UTC+05:30" for a zone that is named after no place.
pub fn place_of(zone: &TimeZone, now: Timestamp) -> String {
    let city =
        zone.iana_name().filter(|name| !name.starts_with("Etc/")).and_then(|name| name.rsplit_once('/'));
    match (city, zone.to_offset(now)) {
        (Some((_, city)), _) => city.replace('_', " "),
        (None, tz::Offset::UTC) => "UTC".to_owned(),
        (None, offset) => format!("UTC{offset}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn zone(place: &str) -> Result<String> {
        Ok(zone_of(place, "2027-01-05T12:00:00Z".parse().unwrap())?.iana_name().unwrap().to_owned())
    }

    #[test]
    fn a_place_has_one_zone_or_is_refused() {
        for (place, expected) in [
            (" london ", "Europe/London"),
            ("europe/london", "Europe/London"),
            ("New York", "America/New_York"),
            ("São Paulo", "America/Sao_Paulo"),
            ("München", "Europe/Berlin"),
            ("the Netherlands", "Europe/Amsterdam"),
            ("Washington, D.C.", "America/New_York"),
            ("Portland, Oregon", "America/Los_Angeles"),
            ("London, UK", "Europe/London"),
            ("UTC", "UTC"),
        ] {
            assert_eq!(zone(place).unwrap(), expected);
        }
        for place in ["the USA", "Portland", "Georgia", "Córdoba", "Australia", "San José"] {
            assert!(zone(place).unwrap_err().cause.contains("several time zones"), "{place}");
        }
        for place in
            ["", "Narnia", "a meeting", "Paris, Texas", "the south", "Petersburg", "Mars/Olympus", "../UTC"]
        {
            assert!(zone(place).unwrap_err().cause.contains("not a place"), "{place}");
        }
    }

    #[test]
    fn the_list_names_real_zones_and_places_as_they_are_looked_up() {
        assert_eq!(ACCENTED.chars().count(), PLAIN.len());
        for line in PLACES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (name, places) = line.split_once(": ").unwrap();
            assert!(TimeZone::get(name).is_ok(), "{name}");
            places.split(", ").for_each(|place| assert_eq!(plain(place), place));
        }
    }
}
