//! When a single routine is left out. A built-in one is known by its name, the owner's own by its id.

use jiff::Timestamp;
use jiff::civil::Date;
use matins_domain::Result;
use serde::{Deserialize, Serialize};

use super::Records;
use crate::database::{Columns, Statements};

const TIME_OFF: &str = "time off";

/// The owner's latest time off work. It is kept when it is over. Its JSON form is stored: only ever add to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TimeOff {
    pub since: Timestamp,
    /// `Timestamp::MAX` until they say that they are back.
    pub until: Timestamp,
    /// If they named a day, it ends as that begins, wherever they are by then.
    pub first_day_back: Option<Date>,
    /// They have been told what piled up.
    pub is_caught_up: bool,
}

impl Records {
    pub fn time_off(&self) -> Result<Option<TimeOff>> {
        self.routine_state(TIME_OFF)
    }

    pub fn set_time_off(&self, off: Option<&TimeOff>) -> Result<()> {
        self.keep_routine_state(TIME_OFF, &off)
    }

    /// The end of its latest pause. It is kept when it has passed, so that what was due before then
    /// is not made up for.
    pub fn routine_pause(&self, routine: &str) -> Result<Option<Timestamp>> {
        self.routine_state(&format!("{routine} paused until"))
    }

    pub fn pause_routine(&self, routine: &str, until: Option<Timestamp>) -> Result<()> {
        self.keep_routine_state(&format!("{routine} paused until"), &until)
    }

    /// The days, from that one on, on which it is skipped.
    pub fn skips(&self, routine: &str, from: Date) -> Result<Vec<Date>> {
        let sql = "SELECT json_quote(date) FROM skips WHERE routine = ? AND date >= ? ORDER BY date";
        self.0.with(|db| db.all(sql, [routine, &from.to_string()], |row| row.json(0)))
    }
}
