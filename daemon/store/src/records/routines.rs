//! The owner's own routines, follow-ups, their runs, and days on which a routine is skipped.

use jiff::Timestamp;
use jiff::civil::Date;
use matins_domain::text::one_line;
use matins_domain::{Id, Label, Mention, Moment, Result};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::{Outgoing, Records, Timing, outbox};
use crate::database::{Columns, Sql, Statements, to_json};

const PAUSED: &str = "paused until";

/// Its JSON form is stored: only ever add to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnRoutine {
    pub id: Id,
    /// A follow-up has none.
    pub name: Option<String>,
    pub prompt: String,
    /// What it may use besides reading.
    pub tools: Vec<String>,
    /// The connection that it is about. It runs only when something has happened there.
    #[serde(default)]
    pub repository: Option<String>,
    /// Where its reports go, if not where those of the other routines do.
    #[serde(default)]
    pub channel: Option<String>,
    /// That of the session that made it.
    pub label: Label,
    pub timing: Timing,
}

impl OwnRoutine {
    pub fn mention(&self) -> Mention {
        let line = self.name.clone().unwrap_or_else(|| one_line(&self.prompt, 80));
        Mention::new(self.id, "routine", &line, self.label.clone().or_personal())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub at: Timestamp,
    pub session: Option<i64>,
    pub outcome: String,
}

fn put(db: &Connection, id: Id, routine: Option<&OwnRoutine>) -> Sql<()> {
    match routine {
        Some(routine) => db.run("REPLACE INTO routines VALUES (?, ?)", params![id.bits(), to_json(routine)?]),
        None => db.run("DELETE FROM routines WHERE id = ?", [id.bits()]),
    }
    .map(drop)
}

fn add_run(db: &Connection, id: Id, run: &Run) -> Sql<()> {
    let row = params![id.bits(), run.at.as_second(), run.session, run.outcome];
    db.run("INSERT INTO runs VALUES (?, ?, ?, ?)", row).map(drop)
}

impl Records {
    /// `None` removes it.
    pub fn set_routine(&self, id: Id, routine: Option<&OwnRoutine>) -> Result<()> {
        self.0.with(|db| put(db, id, routine))
    }

    pub fn routines(&self) -> Result<Vec<OwnRoutine>> {
        self.0.with(|db| db.all("SELECT routine FROM routines", [], |row| row.json(0)))
    }

    /// Records a run and queues what it has to say, in one transaction. With `due_by`, the routine
    /// also moves past what was due then, unless the owner has changed it meanwhile.
    pub fn finish_run(
        &self,
        routine: &OwnRoutine,
        run: &Run,
        messages: &[Outgoing],
        due_by: Option<&Moment>,
    ) -> Result<()> {
        let id = routine.id;
        self.0.with(|db| {
            add_run(db, id, run)?;
            let stored =
                db.first("SELECT routine FROM routines WHERE id = ?", [id.bits()], |row| row.json(0))?;
            if let Some(moment) = due_by.filter(|_| stored.as_ref() == Some(routine)) {
                let timing = routine.timing.clone().caught_up(moment).advanced(moment);
                put(
                    db,
                    id,
                    timing.repeat.is_some().then(|| OwnRoutine { timing, ..routine.clone() }).as_ref(),
                )?;
            }
            messages.iter().try_for_each(|message| outbox::insert(db, message))
        })
    }

    /// Of a built-in routine, which queues its messages itself.
    pub fn add_run(&self, routine: Id, run: &Run) -> Result<()> {
        self.0.with(|db| add_run(db, routine, run))
    }

    /// Newest first.
    pub fn runs(&self, routine: Id, limit: usize) -> Result<Vec<Run>> {
        let sql =
            "SELECT at, session, outcome FROM runs WHERE routine = ? ORDER BY at DESC, rowid DESC LIMIT ?";
        self.0.with(|db| {
            db.all(sql, params![routine.bits(), limit], |row| {
                Ok(Run { at: row.instant(0)?, session: row.get(1)?, outcome: row.get(2)? })
            })
        })
    }

    pub fn set_skipped(&self, routine: &str, date: Date, is_skipped: bool) -> Result<()> {
        let sql = match is_skipped {
            true => "REPLACE INTO skips VALUES (?, ?)",
            false => "DELETE FROM skips WHERE routine = ? AND date = ?",
        };
        self.0.with(|db| db.run(sql, [routine, &date.to_string()]).map(drop))
    }

    pub fn is_skipped(&self, routine: &str, date: Date) -> Result<bool> {
        let sql = "SELECT 1 FROM skips WHERE routine = ? AND date = ?";
        Ok(self.0.with(|db| db.first(sql, [routine, &date.to_string()], |_| Ok(())))?.is_some())
    }

    /// The end of the pause that is in force, if one is.
    pub fn paused_until(&self, now: Timestamp) -> Result<Option<Timestamp>> {
        Ok(self.routine_state::<Option<Timestamp>>(PAUSED)?.filter(|until| *until > now))
    }

    pub fn pause(&self, until: Option<Timestamp>) -> Result<()> {
        self.keep_routine_state(PAUSED, &until)
    }
}
