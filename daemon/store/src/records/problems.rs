use std::collections::BTreeSet;

use jiff::Timestamp;
use matins_domain::{Failure, Id, Remedy, Result};
use rusqlite::params;

use super::Records;
use crate::database::{Columns, Statements, to_json};

const KEPT_SOURCES: &str = "kept sources";

/// An unbroken run of failures.
#[derive(Debug, Clone, PartialEq)]
pub struct Trouble {
    pub subject: String,
    /// The latest one.
    pub failure: Failure,
    pub since: Timestamp,
    pub times: u32,
}

impl Trouble {
    /// After a channel's name, the subject of the problem that it cannot be listened to.
    pub const INCOMING: &str = " (incoming)";
    /// The subject of the problem that the home's disk is nearly full.
    pub const DISK: &str = "disk space";

    /// Failing to send and failing to listen are one problem of one channel.
    pub fn is_of(&self, subject: &str) -> bool {
        self.subject.trim_end_matches(Self::INCOMING) == subject.trim_end_matches(Self::INCOMING)
    }

    pub fn problem(&self) -> Id {
        Id::of(&["problem", self.subject.trim_end_matches(Self::INCOMING), &self.since.to_string()])
    }
}

impl Records {
    /// Records a failure, or ends the run with a success. Says whether anything changed.
    pub fn note_outcome(&self, subject: &str, failure: Option<&Failure>, at: Timestamp) -> Result<bool> {
        let changed = self.0.with(|db| match failure {
            Some(failure) => db.run(
                "INSERT INTO problems VALUES (?1, ?2, ?3, 1) ON CONFLICT DO UPDATE SET failure = ?2, times = times + 1",
                params![subject, to_json(failure)?, at.as_second()],
            ),
            None => db.run("DELETE FROM problems WHERE subject = ?", [subject]),
        })?;
        Ok(changed > 0)
    }

    /// Records a failure of one of the `connections` of an account. Those that are signed out share
    /// one beginning, which makes them one problem, and no passing failure hides that they are.
    pub fn note_failure_in_account(
        &self,
        subject: &str,
        connections: &[&str],
        failure: &Failure,
        at: Timestamp,
    ) -> Result<bool> {
        let changed = self.0.with(|db| match failure.remedy {
            Remedy::SignIn => db.run(
                "INSERT INTO problems SELECT ?1, ?2, coalesce(min(since), ?3), 1 FROM problems
                 WHERE failure ->> 'remedy' = 'sign_in' AND subject IN (SELECT value FROM json_each(?4))
                 ON CONFLICT DO UPDATE SET failure = ?2, since = excluded.since, times = times + 1",
                params![subject, to_json(failure)?, at.as_second(), to_json(&connections)?],
            ),
            _ => db.run(
                "INSERT INTO problems VALUES (?1, ?2, ?3, 1) ON CONFLICT DO UPDATE SET failure = ?2, times = times + 1
                 WHERE failure ->> 'remedy' != 'sign_in' OR ?2 ->> 'remedy' != 'wait'",
                params![subject, to_json(failure)?, at.as_second()],
            ),
        })?;
        Ok(changed > 0)
    }

    /// The sources that the owner removed without their items, so that their absence is no problem.
    pub fn kept_sources(&self) -> Result<BTreeSet<String>> {
        self.routine_state(KEPT_SOURCES)
    }

    pub fn set_kept(&self, source: &str, is_kept: bool) -> Result<()> {
        let mut kept = self.kept_sources()?;
        let has_changed = if is_kept { kept.insert(source.to_owned()) } else { kept.remove(source) };
        if has_changed { self.keep_routine_state(KEPT_SOURCES, &kept) } else { Ok(()) }
    }

    pub fn troubles(&self) -> Result<Vec<Trouble>> {
        self.0.with(|db| {
            db.all("SELECT subject, failure, since, times FROM problems ORDER BY since", [], |row| {
                Ok(Trouble {
                    subject: row.get(0)?,
                    failure: row.json(1)?,
                    since: row.instant(2)?,
                    times: row.get(3)?,
                })
            })
        })
    }
}
