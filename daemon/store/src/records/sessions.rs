//! Transcripts: exactly what each model session was sent, and what it said.

use jiff::Timestamp;
use matins_domain::{Completion, Result, Turn};
use rusqlite::{Connection, Params, params};

use super::Records;
use crate::database::{Columns, Sql, Statements, to_json};

#[derive(Debug, Clone, PartialEq)]
pub struct SessionStart {
    pub at: Timestamp,
    pub process: String,
    pub tier: String,
    pub connection: String,
    pub model: String,
    /// The session that this one continues, or decides for.
    pub parent: Option<i64>,
}

fn add_turns(db: &Connection, session: i64, turns: &[Turn]) -> Sql<()> {
    turns.iter().try_for_each(|turn| {
        db.run("INSERT INTO turns VALUES (?, ?)", params![session, to_json(turn)?]).map(drop)
    })
}

impl Records {
    pub fn begin_session(&self, start: &SessionStart, request: &Completion) -> Result<i64> {
        let SessionStart { at, process, tier, connection, model, parent } = start;
        let sql = "INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL) RETURNING session";
        self.0.with_unsynced(|db| {
            let prefix = to_json(&Completion { turns: Vec::new(), ..request.clone() })?;
            let row = params![at.as_second(), process, tier, connection, model, prefix, parent];
            let session = db.query_row(sql, row, |row| row.get(0))?;
            add_turns(db, session, &request.turns).map(|()| session)
        })
    }

    /// `meant` names the model that should have served, and says why it did not.
    pub fn note_stand_in(&self, session: i64, meant: &str) -> Result<()> {
        let sql = "UPDATE sessions SET stands_in_for = ? WHERE session = ?";
        self.0.with(|db| db.run(sql, params![meant, session]).map(drop))
    }

    pub fn stands_in_for(&self, session: i64) -> Result<Option<String>> {
        let sql = "SELECT stands_in_for FROM sessions WHERE session = ? AND stands_in_for IS NOT NULL";
        self.0.with(|db| db.first(sql, [session], |row| row.get(0)))
    }

    pub fn add_turns(&self, session: i64, turns: &[Turn]) -> Result<()> {
        self.0.with_unsynced(|db| add_turns(db, session, turns))
    }

    /// `None` once it has been pruned or erased.
    pub fn transcript(&self, session: i64) -> Result<Option<Completion>> {
        self.0.with(|db| {
            let sql = "SELECT prefix FROM sessions WHERE session = ? AND prefix != ''";
            let Some(prefix) = db.first(sql, [session], |row| row.json(0))? else { return Ok(None) };
            let turns =
                db.all("SELECT turn FROM turns WHERE session = ? ORDER BY rowid", [session], |row| {
                    row.json(0)
                })?;
            Ok(Some(Completion { turns, ..prefix }))
        })
    }

    pub fn sessions(&self) -> Result<Vec<SessionStart>> {
        self.session_starts("true", [])
    }

    pub fn session(&self, session: i64) -> Result<Option<SessionStart>> {
        Ok(self.session_starts("session = ?", [session])?.pop())
    }

    fn session_starts(&self, condition: &str, params: impl Params) -> Result<Vec<SessionStart>> {
        let sql = format!(
            "SELECT at, process, tier, connection, model, parent FROM sessions WHERE {condition} ORDER BY session"
        );
        self.0.with(|db| {
            db.all(&sql, params, |row| {
                Ok(SessionStart {
                    at: row.instant(0)?,
                    process: row.get(1)?,
                    tier: row.get(2)?,
                    connection: row.get(3)?,
                    model: row.get(4)?,
                    parent: row.get(5)?,
                })
            })
        })
    }
}
