//! An event as calendars store it: a series, expanded on demand by `matins-recurrence`.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{Id, Person, Slot};

/// A reading of a clock in no particular zone, as seconds since it read 1970-01-01T00:00.
pub type Wall = i64;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Series {
    pub uid: String,
    /// No occurrence starts earlier, in any zone of the owner's.
    pub earliest: Timestamp,
    /// No occurrence ends later. `None` for a series without end.
    pub latest: Option<Timestamp>,
    /// `None` when the owner was invited to single occurrences only. The times in the lists below
    /// are read on its clock.
    pub master: Option<Event>,
    #[serde(skip_serializing_if = "is_default")]
    pub rules: Vec<Rule>,
    /// DTSTART and RDATE, the latter perhaps with a length of its own. Sorted.
    pub dates: Vec<(Wall, Option<Length>)>,
    /// EXDATE, sorted.
    #[serde(skip_serializing_if = "is_default")]
    pub skipped: Vec<Wall>,
    /// EXRULE.
    #[serde(skip_serializing_if = "is_default")]
    pub skipping_rules: Vec<Rule>,
    /// Sorted by the start that they replace.
    #[serde(skip_serializing_if = "is_default")]
    pub overrides: Vec<Override>,
    /// Each is kept once, since most overrides change only the time.
    pub particulars: Vec<Particulars>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub start: Wall,
    pub zone: Zone,
    pub length: Length,
    /// An index into [`Series::particulars`].
    pub particulars: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub replaces: Wall,
    /// RANGE=THISANDFUTURE: later occurrences move and change in the same way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub onward: bool,
    pub event: Event,
}

/// Seconds, in two parts that differ when the clocks change (RFC 5545, 3.3.6).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Length {
    #[serde(skip_serializing_if = "is_default")]
    pub on_the_clock: i64,
    #[serde(skip_serializing_if = "is_default")]
    pub elapsed: i64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Zone {
    /// Dates, wherever the owner is.
    AllDay,
    /// Times, wherever the owner is.
    Floating,
    /// Seconds east of UTC.
    Fixed(i64),
    /// An IANA name.
    Named(String),
    /// A VTIMEZONE under a name that nobody else knows.
    Custom(Vec<Observance>),
}

/// A change of the clocks, from one offset to another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Observance {
    /// When it happens, on the clock before the change. The rule repeats the first.
    pub onsets: Vec<Wall>,
    pub rule: Option<Rule>,
    pub from: i64,
    pub to: i64,
}

/// An RRULE (RFC 5545, 3.3.10). Weekdays count from Monday, which is 0.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rule {
    pub frequency: Frequency,
    pub interval: u32,
    /// No start is later: UNTIL, or where COUNT runs out.
    #[serde(skip_serializing_if = "is_default")]
    pub last: Option<Wall>,
    #[serde(skip_serializing_if = "is_default")]
    pub week_start: i16,
    #[serde(skip_serializing_if = "is_default")]
    pub months: Vec<i16>,
    #[serde(skip_serializing_if = "is_default")]
    pub weeks: Vec<i16>,
    #[serde(skip_serializing_if = "is_default")]
    pub year_days: Vec<i16>,
    #[serde(skip_serializing_if = "is_default")]
    pub month_days: Vec<i16>,
    /// Which one in the month or year (0 for all), and the weekday.
    #[serde(skip_serializing_if = "is_default")]
    pub weekdays: Vec<(i16, i16)>,
    #[serde(skip_serializing_if = "is_default")]
    pub hours: Vec<i16>,
    #[serde(skip_serializing_if = "is_default")]
    pub minutes: Vec<i16>,
    #[serde(skip_serializing_if = "is_default")]
    pub seconds: Vec<i16>,
    #[serde(skip_serializing_if = "is_default")]
    pub positions: Vec<i16>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Frequency {
    Secondly,
    Minutely,
    Hourly,
    #[default]
    Daily,
    Weekly,
    Monthly,
    Yearly,
}

/// All that an [`Occurrence`] says besides its time.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Particulars {
    pub title: String,
    #[serde(skip_serializing_if = "is_default")]
    pub location: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub link: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub organizer: Option<Person>,
    #[serde(skip_serializing_if = "is_default")]
    pub attendees: Vec<Attendee>,
    #[serde(skip_serializing_if = "is_default")]
    pub cancelled: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub free: bool,
    /// The first lines of the description, by hash: enough to tell which are new.
    #[serde(skip_serializing_if = "is_default")]
    pub agenda: Vec<Id>,
}

impl Particulars {
    /// `None` for a line without words, or with a link, which is how calls are dialled into.
    pub fn agenda_line(line: &str) -> Option<Id> {
        let words: Vec<&str> = crate::text::words_of(line).collect();
        (!words.is_empty() && !line.contains("://")).then(|| Id::of(&words))
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One meeting or day of a series.
#[derive(Debug, Clone, PartialEq)]
pub struct Occurrence {
    pub title: String,
    pub extent: Extent,
    pub location: Option<String>,
    /// The http(s) address of the call, when the event has one.
    pub link: Option<String>,
    pub organizer: Option<Person>,
    pub attendees: Vec<Attendee>,
    pub cancelled: bool,
    /// False for an event that is shown as free.
    pub busy: bool,
    pub recurring: bool,
    /// The start that its series first gave it (RECURRENCE-ID). `None` if it does not repeat.
    pub slot: Option<Slot>,
    /// An index into [`Series::particulars`].
    pub particulars: usize,
}

/// Both ends are exclusive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    Timed { start: Timestamp, end: Timestamp },
    AllDay { start: Date, end: Date },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attendee {
    pub person: Person,
    pub answer: Answer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Pending,
    Accepted,
    Tentative,
    Declined,
}
