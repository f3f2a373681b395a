//! The caps on what models may cost, and the problem that a cap is once it is nearly reached.

use std::collections::BTreeMap;

use jiff::{Timestamp, ToSpan};
use matins_config::Settings;
use matins_domain::{Id, Label, Moment, Result};
use matins_store::{Limit, Records, Unit};
use serde::{Deserialize, Serialize};

use crate::{Problem, Scene};

/// From this part of a cap on, the owner is warned, and the rest is kept for chat and the brief.
pub const NEARLY: f64 = 0.8;
const MARKS: &str = "caps reached";

pub struct Cap {
    /// The setting that raises it.
    pub key: String,
    pub limit: Limit,
    period: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reached {
    Nearly,
    Wholly,
}

/// It is stored, since the ledger also holds the worst cases of the calls that are under way.
#[derive(Serialize, Deserialize)]
struct Mark {
    since: Timestamp,
    most: f64,
    reached: Reached,
}

type Marks = BTreeMap<String, Mark>;

impl Cap {
    pub fn all(settings: &Settings, moment: &Moment) -> Vec<Self> {
        let daily = |key: &str, unit, most, process: Option<&String>| Self {
            key: key.to_owned(),
            limit: Limit {
                since: moment.day(0),
                until: moment.day(1),
                process: process.cloned(),
                unit,
                most,
            },
            period: "today's",
        };
        let tokens = settings.daily_tokens as f64;
        let mut caps = Vec::from_iter(settings.monthly_usd.map(|most| Self {
            key: "budget.monthly_usd".to_owned(),
            limit: Limit {
                since: moment.start_of(moment.today().first_of_month()),
                until: moment.start_of(moment.today().last_of_month().saturating_add(1.day())),
                process: None,
                unit: Unit::Usd,
                most,
            },
            period: "this month's",
        }));
        caps.push(daily("budget.daily_usd", Unit::Usd, settings.daily_usd, None));
        caps.push(daily("budget.daily_tokens", Unit::UnpricedTokens, tokens, None));
        for (process, usd) in &settings.process_usd {
            let (key, part) = (format!("budget.processes.{process}"), (usd / settings.daily_usd).min(1.0));
            caps.push(daily(&key, Unit::Usd, *usd, Some(process)));
            caps.push(daily(&key, Unit::UnpricedTokens, tokens * part, Some(process)));
        }
        caps
    }

    /// Says whether that is news.
    pub fn note(&self, records: &Records, reached: Reached) -> Result<bool> {
        let mut marks: Marks = records.routine_state(MARKS)?;
        if self.reached(&marks) >= Some(reached) {
            return Ok(false);
        }
        marks.insert(self.name(), Mark { since: self.limit.since, most: self.limit.most, reached });
        records.keep_routine_state(MARKS, &marks).map(|()| true)
    }

    /// Such as "today's cap for triage".
    pub fn in_words(&self) -> String {
        format!("{} cap for {}", self.period, self.limit.process.as_deref().unwrap_or("models"))
    }

    pub fn fix(&self) -> String {
        format!("To spend more, raise {}.", self.key)
    }

    fn name(&self) -> String {
        format!("{} {:?}", self.key, self.limit.unit)
    }

    /// A mark ends with its day or month, and when the cap is changed.
    fn reached(&self, marks: &Marks) -> Option<Reached> {
        let mark = marks.get(&self.name())?;
        (mark.since == self.limit.since && (mark.most - self.limit.most).abs() < 1e-6).then_some(mark.reached)
    }

    fn problem(&self, records: &Records, reached: Reached) -> Result<Problem> {
        let (used, Limit { since, most, unit, process, .. }) = (records.used(&self.limit)?, &self.limit);
        let amounts = match unit {
            Unit::Usd => format!("${used:.2} of ${most:.2}"),
            Unit::UnpricedTokens => format!("{used:.0} of {most:.0} tokens"),
        };
        let (state, consequence) = match (reached, process) {
            (Reached::Wholly, _) => ("is spent", "Where no free model stands in, the rules work alone. "),
            (Reached::Nearly, Some(_)) => ("is nearly reached", ""),
            (Reached::Nearly, None) => {
                ("is nearly reached", "The hourly check stops at 80%; the rest is for chat and the brief. ")
            }
        };
        Ok(Problem {
            id: Id::of(&["cap", &self.name(), &since.to_string(), &most.to_string(), state]),
            text: format!("Budget: {} {state} ({amounts})", self.in_words()),
            fix: Some(format!("{consequence}{}", self.fix())),
            link: None,
            is_lasting: true,
            standing: None,
            label: Label::OUTSIDE,
        })
    }
}

impl Scene<'_> {
    pub(crate) fn caps_reached(&self) -> Result<Vec<Problem>> {
        let (marks, caps): (Marks, _) =
            (self.records.routine_state(MARKS)?, Cap::all(&self.config.settings, &self.moment));
        caps.iter().filter_map(|cap| Some(cap.problem(self.records, cap.reached(&marks)?))).collect()
    }
}
