//! Problems that are read off the settings, and so have no record that says when they began.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use matins_domain::{Id, Label, Result};
use serde::{Deserialize, Serialize};

use crate::Scene;
use crate::problems::Problem;

const STATE: &str = "standing problems";

#[derive(Default, Serialize, Deserialize)]
struct Seen {
    present: BTreeSet<Id>,
    /// By the day, so that one which comes and goes is no news each time.
    ended: BTreeMap<Id, Date>,
}

/// Named in the brief, and never announced.
pub(crate) fn minor(text: String, fix: Option<String>) -> Problem {
    Problem {
        id: Id::of(&["problem", &text]),
        text,
        fix,
        link: None,
        is_lasting: false,
        standing: None,
        label: Label::OUTSIDE,
    }
}

impl Scene<'_> {
    /// One that was mended and has returned gets a new id, and so is announced again.
    pub(crate) fn standing(&self, text: String, fix: Option<String>) -> Result<Problem> {
        let (problem, seen): (_, Seen) = (minor(text, fix), self.records.routine_state(STATE)?);
        let anew = |ended: &Date| Id::of(&["problem", &problem.text, &ended.to_string()]);
        let id = seen.ended.get(&problem.id).map_or(problem.id, anew);
        Ok(Problem { id, is_lasting: true, standing: Some(problem.id), ..problem })
    }

    /// Those that were there before, and are not among these, have ended.
    pub fn note_standing(&self, present: BTreeSet<Id>) -> Result<()> {
        let mut seen: Seen = self.records.routine_state(STATE)?;
        if seen.present == present {
            return Ok(());
        }
        seen.ended.extend(seen.present.difference(&present).map(|id| (*id, self.moment.today())));
        self.records.keep_routine_state(STATE, &Seen { present, ..seen })
    }
}
