//! Which channel a message goes to: the owner's rules, and the choice that follows from them.

mod audiences;
mod list;
mod route;
mod switchboard;
mod words;

use matins_domain::kind;

pub use self::audiences::spheres_of_routine;
pub use self::list::{Routed, RoutedChannel, Routes, Routing};
pub use self::route::Route;
pub(crate) use self::route::Rule;
pub use self::switchboard::{Itinerary, Line, Switchboard, announcement};
pub(crate) use self::words::passage_in_words;

/// In place of a channel's name: none of its own.
pub const DEFAULT: &str = "default";
/// In place of a time: no silent hours.
pub const NEVER: &str = "never";

/// What can be routed, and the kinds of message that belong to each.
const GROUPS: [(&str, &[&str]); 8] = [
    ("brief", &[kind::BRIEF]),
    ("reminders", &[kind::REMINDER]),
    ("alerts", &[kind::ALERT]),
    ("notices", &[kind::NOTICE, kind::VIP, kind::DIGEST, kind::QUESTION]),
    ("reviews", &[kind::REVIEW]),
    ("routines", &[kind::ROUTINE]),
    ("approvals", &[kind::APPROVAL]),
    ("problems", &[kind::PROBLEM]),
];

/// By its own name, or that of a kind in it.
fn group_of(word: &str) -> Option<&'static str> {
    GROUPS.iter().find(|(group, kinds)| *group == word || kinds.contains(&word)).map(|(group, _)| *group)
}
