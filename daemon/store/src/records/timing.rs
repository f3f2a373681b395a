//! When a reminder or a routine is next due.

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use matins_domain::{Moment, days, instant, shifted};
use matins_when::{Repeat, When};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub repeat: Option<Repeat>,
    /// A one-off's instant, or what the next occurrence must come after.
    pub(super) time: Timestamp,
    pub(super) last_date: Option<Date>,
}

impl From<When> for Timing {
    fn from(When { first, repeat }: When) -> Self {
        // A repeat knows its first date, which begins up to 26 hours sooner in a zone further east.
        let time = if repeat.is_some() { shifted(first, -days(2)) } else { instant(first.as_second()) };
        Self { time, repeat, last_date: None }
    }
}

impl Timing {
    /// It lies in the past if it is overdue.
    pub fn due(&self, moment: &Moment) -> Timestamp {
        let Some(repeat) = &self.repeat else { return self.time };
        // Flying west must not bring the same day's occurrence round again.
        let day_after = self.last_date.map(|date| moment.start_of(date.saturating_add(1.day())));
        let after = day_after.map_or(self.time, |start| instant(start.as_second() - 1).max(self.time));
        repeat.next_after(&Moment { now: after, zone: moment.zone.clone() })
    }

    /// Skips to the latest occurrence that is due, which stands for all that were missed.
    pub fn caught_up(mut self, moment: &Moment) -> Self {
        while self.repeat.is_some() {
            let next = self.advanced(moment);
            if next.due(moment) > moment.now {
                break;
            }
            self = next;
        }
        self
    }

    /// As it is once the occurrence that is due has been sent.
    pub fn advanced(&self, moment: &Moment) -> Self {
        let due = self.due(moment);
        Self { time: due, last_date: Some(moment.local(due).date()), repeat: self.repeat.clone() }
    }

    /// `None` unless a clock that was ahead has used up days that are still to come. The owner
    /// can tick off tomorrow's occurrence, but no later one.
    pub fn rewound(&self, moment: &Moment) -> Option<Self> {
        let is_ahead = self.last_date? > moment.today().saturating_add(1.day())
            && self.time > shifted(moment.now, days(1));
        let time = instant(moment.day(0).as_second() - 1);
        // With a date, so that it can be rewound again if this clock is ahead too.
        is_ahead.then(|| Self {
            time,
            last_date: moment.today().yesterday().ok(),
            repeat: self.repeat.clone(),
        })
    }

    /// "Fri 8 Jan 2027, 17:00 (every Friday at 17:00)".
    pub fn in_words(&self, moment: &Moment) -> String {
        let next = moment.local(self.due(moment)).strftime("%a %-d %b %Y, %H:%M");
        self.repeat.as_ref().map_or_else(|| next.to_string(), |repeat| format!("{next} ({repeat})"))
    }
}
