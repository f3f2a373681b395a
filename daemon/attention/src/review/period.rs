//! The day, week or month that a review is about.

use jiff::civil::{Date, Time};
use jiff::{Timestamp, ToSpan};

use crate::Scene;

/// A review that is set for earlier than this is about the day that has just ended.
const SMALL_HOURS: i8 = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cadence {
    Evening,
    Weekly,
    Monthly,
}

impl Cadence {
    pub const ALL: [Self; 3] = [Self::Evening, Self::Weekly, Self::Monthly];

    pub fn name(self) -> &'static str {
        match self {
            Self::Evening => "evening",
            Self::Weekly => "weekly",
            Self::Monthly => "monthly",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Period {
    pub cadence: Cadence,
    pub first: Date,
    pub last: Date,
}

impl Period {
    /// Its page of the journal. A week is named after the ISO week that holds most of it.
    pub fn page(&self) -> String {
        match self.cadence {
            Cadence::Evening => format!("daily/{}.md", self.last),
            Cadence::Weekly => self.first.saturating_add(3.days()).strftime("weekly/%G-W%V.md").to_string(),
            Cadence::Monthly => self.last.strftime("monthly/%Y-%m.md").to_string(),
        }
    }
}

impl Scene<'_> {
    /// The one that holds this date.
    pub fn period(&self, cadence: Cadence, date: Date) -> Period {
        let (first, last) = match cadence {
            Cadence::Evening => (date, date),
            Cadence::Weekly => {
                let last =
                    date.saturating_add(date.weekday().until(self.config.settings.weekly_day.0).days());
                (last.saturating_sub(6.days()), last)
            }
            Cadence::Monthly => (date.first_of_month(), date.last_of_month()),
        };
        Period { cadence, first, last }
    }

    pub fn period_before(&self, period: Period) -> Period {
        self.period(period.cadence, period.first.saturating_sub(1.day()))
    }

    /// `None` if that review is switched off.
    pub fn review_due(&self, period: Period) -> Option<Timestamp> {
        let settings = &self.config.settings;
        let time: Time = match period.cadence {
            Cadence::Evening => settings.evening_time,
            Cadence::Weekly => settings.weekly_time,
            Cadence::Monthly => settings.monthly_time,
        }?;
        let days_later = i8::from(time.hour() < SMALL_HOURS);
        Some(self.moment.at(period.last.saturating_add(days_later.days()), time))
    }

    pub fn review_title(&self, period: Period) -> String {
        let [from, to] = [period.first, period.last].map(|date| self.phrases.date(date));
        self.phrases.say(&format!("review_{}", period.cadence.name()), &[("from", &from), ("to", &to)])
    }
}
