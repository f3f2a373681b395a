use jiff::Timestamp;
use matins_domain::{Id, Label, Mention, Moment, Result};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::{Outgoing, Records, Timing, outbox};
use crate::database::{Columns, Sql, Statements, to_json};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reminder {
    pub id: Id,
    pub text: String,
    pub label: Label,
    pub timing: Timing,
    pub has_ended: bool,
}

impl Reminder {
    /// A repeating reminder keeps its rhythm, and comes once more besides.
    pub fn id_when_snoozed(&self) -> Id {
        if self.timing.repeat.is_some() { Id::of(&["snoozed", &self.id.to_string()]) } else { self.id }
    }

    /// Stands for one day's occurrence of a repeating reminder.
    pub fn id_on(&self, day: jiff::civil::Date) -> Id {
        if self.timing.repeat.is_some() { Id::of(&[day.to_string(), self.id.to_string()]) } else { self.id }
    }

    pub fn mention(&self) -> Mention {
        Mention::new(self.id, "reminder", &self.text, self.label.clone().or_personal())
    }
}

const SELECT: &str = "SELECT id, text, label, time, repeat, last_date, ended_at IS NOT NULL FROM reminders";

fn read(row: &Row) -> Sql<Reminder> {
    Ok(Reminder {
        id: row.id(0)?,
        text: row.get(1)?,
        label: row.json(2)?,
        timing: Timing { time: row.instant(3)?, repeat: row.json(4)?, last_date: row.json(5)? },
        has_ended: row.get(6)?,
    })
}

impl Records {
    /// Sets it, in place of one with the same id.
    pub fn set_reminder(&self, reminder: &Reminder, now: Timestamp) -> Result<()> {
        let Reminder { id, text, label, timing: Timing { repeat, time, last_date }, has_ended } = reminder;
        self.0.with(|db| {
            let row = params![
                id.bits(),
                text,
                time.as_second(),
                to_json(repeat)?,
                to_json(last_date)?,
                has_ended.then_some(now.as_second()),
                to_json(label)?
            ];
            db.run("REPLACE INTO reminders VALUES (?, ?, ?, ?, ?, ?, ?)", row).map(drop)
        })
    }

    /// Those that are still to be sent, soonest first.
    pub fn reminders(&self, moment: &Moment) -> Result<Vec<Reminder>> {
        let mut open = self.0.with(|db| db.all(&format!("{SELECT} WHERE ended_at IS NULL"), [], read))?;
        open.sort_by_cached_key(|reminder| reminder.timing.due(moment));
        Ok(open)
    }

    /// The one-off reminders for `from` or later, without those that were ended before their time.
    pub fn one_off_reminders(&self, from: Timestamp) -> Result<Vec<Reminder>> {
        let sql =
            format!("{SELECT} WHERE repeat = 'null' AND time >= ? AND coalesce(ended_at >= time, true)");
        self.0.with(|db| db.all(&sql, [from.as_second()], read))
    }

    /// Whether or not it has ended.
    pub fn reminder(&self, id: Id) -> Result<Option<Reminder>> {
        self.0.with(|db| db.first(&format!("{SELECT} WHERE id = ?"), [id.bits()], read))
    }

    pub fn end_reminder(&self, id: Id, at: Timestamp) -> Result<()> {
        let sql = "UPDATE reminders SET ended_at = ? WHERE id = ? AND ended_at IS NULL";
        self.0.with(|db| db.run(sql, params![at.as_second(), id.bits()]).map(drop))
    }

    /// Hands an occurrence to the outbox and moves on, in one transaction. Does nothing if the owner
    /// has ended or moved the reminder since it was read.
    pub fn fire_reminder(&self, id: Id, timing: &Timing, message: &Outgoing, moment: &Moment) -> Result<()> {
        let sql = "UPDATE reminders SET time = ?1, last_date = ?2, ended_at = ?3
                   WHERE id = ?4 AND ended_at IS NULL AND time <= ?1";
        let next = timing.advanced(moment);
        let ended = next.repeat.is_none().then_some(moment.now.as_second());
        self.0.with(|db| {
            match db.run(sql, params![next.time.as_second(), to_json(&next.last_date)?, ended, id.bits()])? {
                0 => Ok(()),
                _ => outbox::insert(db, message),
            }
        })
    }
}
