//! What is dropped with age. docs/privacy.md states the same schedule.

use jiff::{SignedDuration, Timestamp};
use matins_domain::{Result, days, shifted};
use rusqlite::params;

use super::Records;
use crate::database::{Columns, Statements};

/// After how many days, and what. Verdicts, decisions and the rows of sessions stay, for `why`.
const SCHEDULE: &[(i64, &str)] = &[
    (1, "DELETE FROM files WHERE message = '' AND at < ?"),
    (30, "DELETE FROM turns WHERE session IN (SELECT session FROM sessions WHERE at < ? AND prefix != '')"),
    (30, "UPDATE sessions SET prefix = '' WHERE at < ? AND prefix != ''"),
    (30, "DELETE FROM inbox WHERE answered_at < ?"),
    (30, "DELETE FROM jobs WHERE finished_at < ?"),
    (30, "DELETE FROM grants WHERE expires < ?"),
    (30, "DELETE FROM skips WHERE unixepoch(date) < ?"),
    (1, "DELETE FROM routine_state WHERE name GLOB 'chat [0-9a-z]*' AND unixepoch(value ->> 'at') < ?"),
    (90, "DELETE FROM conversation WHERE at < ?"),
    (90, "DELETE FROM reminders WHERE ended_at < ?"),
    (90, "DELETE FROM approvals WHERE expires < ?"),
    (
        90,
        "UPDATE outbox SET text = '', about = json_remove(about, '$.mentions')
         WHERE settled_at < ? AND state != 'overflow' AND (text != '' OR about -> '$.mentions' IS NOT NULL)",
    ),
    (90, "DELETE FROM files WHERE message IN (SELECT id FROM outbox WHERE settled_at < ?)"),
    (90, "DELETE FROM parts WHERE message IN (SELECT id FROM outbox WHERE settled_at < ?)"),
    (90, "DELETE FROM audit WHERE at < ? AND subject IS NULL"),
    // From when it was replaced, or a page that has long stood could not be restored after a mishap.
    (
        90,
        "DELETE FROM versions WHERE version <
             (SELECT max(later.version) FROM versions later WHERE later.page = versions.page AND later.at < ?)",
    ),
    (90, "DELETE FROM task_steps WHERE task IN (SELECT id FROM tasks WHERE changed_at < ?)"),
    (90, "DELETE FROM tasks WHERE changed_at < ?"),
    (90, "DELETE FROM thumbs WHERE at < ?"),
    (
        400,
        "DELETE FROM matters WHERE kind != 'point' AND coalesce(unixepoch(due), since) < ?1
         AND id NOT IN (SELECT loop FROM decisions WHERE decision != 'done' AND until >= ?1)",
    ),
    (400, "DELETE FROM sittings WHERE start < ?"),
    (400, "DELETE FROM runs WHERE at < ?"),
    (400, "DELETE FROM ruled_mail WHERE at < ?"),
    (400, "DELETE FROM audit WHERE at < ?"),
];

const CLOSED: [&str; 2] = [
    "DELETE FROM matters
     WHERE coalesce(ended_at, (SELECT at FROM decisions WHERE loop = id AND decision IN ('done', 'dropped'))) < ?
     RETURNING id",
    "DELETE FROM forwards WHERE id IN (SELECT loop FROM decisions WHERE decision IN ('done', 'dropped') AND at < ?)
     RETURNING id",
];

const PROMISES_KEPT: SignedDuration = days(90);
const CLOSED_KEPT: SignedDuration = days(90);

impl Records {
    pub fn prune(&self, now: Timestamp) -> Result<()> {
        self.prune_promises(shifted(now, -PROMISES_KEPT))?;
        self.prune_closed(shifted(now, -CLOSED_KEPT))?;
        self.0.with(|db| {
            SCHEDULE
                .iter()
                .try_for_each(|(age, sql)| db.run(sql, [shifted(now, -days(*age)).as_second()]).map(drop))
        })
    }

    /// With the undo of each change to them, which could no longer bring them back.
    fn prune_closed(&self, before: Timestamp) -> Result<()> {
        let forget_undo = "UPDATE audit SET inverse = NULL WHERE instr(inverse, json_quote(?))";
        self.0.with(|db| {
            for sql in CLOSED {
                for id in db.all(sql, [before.as_second()], |row| row.id(0))? {
                    db.run(forget_undo, [id.to_string()])?;
                }
            }
            Ok(())
        })
    }

    /// Those that were due, and whose snooze had ended, before then.
    fn prune_promises(&self, before: Timestamp) -> Result<()> {
        let sql = "DELETE FROM promises WHERE item = ?1 AND place = ?2 AND coalesce(unixepoch(due), since) < ?3
                   AND NOT EXISTS (SELECT 1 FROM decisions WHERE loop = ?4 AND decision != 'done' AND until >= ?3)";
        let promises = self.promises()?;
        self.0.with(|db| {
            promises.iter().try_for_each(|it| {
                db.run(sql, params![it.item.bits(), it.place, before.as_second(), it.loop_id().bits()])
                    .map(drop)
            })
        })
    }
}
