//! Services that know how long a journey takes.

mod google;
mod nominatim;
mod osrm;

pub use google::GoogleRoutesIntegration;
pub use osrm::OsrmIntegration;

const SET_OFF: &str = "Say where you usually set off from: `matins config set commute.from ADDRESS` (in a chat, /set commute.from ADDRESS).";

#[derive(Debug, Clone, Copy, PartialEq)]
struct Point {
    latitude: f64,
    longitude: f64,
}

impl Point {
    /// "52.52, 13.40", as maps copy it, or a `geo:` link.
    fn typed(place: &str) -> Option<Self> {
        let (latitude, longitude) = place.trim().trim_start_matches("geo:").split_once(',')?;
        Self::of(latitude, longitude)
    }

    fn of(latitude: &str, longitude: &str) -> Option<Self> {
        let degrees =
            |text: &str, most: f64| text.trim().parse().ok().filter(|value: &f64| value.abs() <= most);
        Some(Self { latitude: degrees(latitude, 90.0)?, longitude: degrees(longitude, 180.0)? })
    }
}
