//! `matins.db`: all that cannot be rebuilt from the sources.

mod activity;
mod approvals;
mod audit;
mod conversation;
mod decisions;
mod erase;
mod files;
mod forwards;
mod hooks;
mod inbox;
mod jobs;
mod ledger;
mod lists;
mod mail_rules;
mod matters;
mod memory;
mod outbox;
mod parts;
mod pauses;
mod problems;
mod promises;
mod prune;
mod quotes;
mod reminders;
mod rests;
mod routines;
mod routing;
mod senders;
mod sessions;
mod sides;
mod sittings;
mod stay;
mod tasks;
mod thumbs;
mod timing;

use std::path::Path;

pub use activity::Spent;
pub use approvals::{Approval, Grant, Payload, Stage};
pub use audit::{AuditFilter, Audited, Ending};
pub use conversation::Entry;
pub use decisions::{Decision, Judged, Snooze, Verdict};
pub use forwards::Forward;
pub use hooks::Firing;
pub use inbox::Arrival;
pub use jobs::JobState;
pub use ledger::{Call, Consumed, Limit, Spending, Unit};
pub use mail_rules::{Filter, MailRule, RULE_RUN, Ruled};
use matins_domain::Result;
pub use matters::{Matter, MatterKind};
pub use memory::Version;
pub use outbox::{Fate, Outgoing, Tracked};
pub use pauses::TimeOff;
pub use problems::Trouble;
pub use promises::Promised;
pub use quotes::quoted_besides;
pub use reminders::Reminder;
pub use rests::Rest;
pub use routines::{OwnRoutine, Run};
pub use routing::{Choice, Detour, Passage, Setback, Silence, Veil};
use rusqlite::types::Value;
use rusqlite::{Connection, Row, params_from_iter};
pub use senders::SenderRule;
pub use sessions::SessionStart;
pub use sides::Side;
pub use sittings::{Alerted, Sitting};
pub use stay::Stay;
pub use tasks::{Actor, Task, TaskState, TaskStep};
pub use thumbs::Thumb;
pub use timing::Timing;

use crate::database::{Access, Database, Schema, Statements};

pub(crate) static SCHEMA: Schema = Schema {
    file: "matins.db",
    migrations: &[
        include_str!("../../../../migrations/records/001_records.sql"),
        include_str!("../../../../migrations/records/002_conversation.sql"),
        include_str!("../../../../migrations/records/003_channels.sql"),
        include_str!("../../../../migrations/records/004_media.sql"),
        include_str!("../../../../migrations/records/005_mail_rules.sql"),
        include_str!("../../../../migrations/records/006_routing.sql"),
        include_str!("../../../../migrations/records/007_one_to_ones.sql"),
        include_str!("../../../../migrations/records/008_forwards.sql"),
        include_str!("../../../../migrations/records/009_failover.sql"),
        include_str!("../../../../migrations/records/010_terminal.sql"),
    ],
    synchronous: "full",
};

pub struct Records(Database);

impl Records {
    pub fn is_ready(folder: &Path) -> bool {
        SCHEMA.is_ready(folder)
    }

    pub fn open(folder: &Path, access: Access) -> Result<Self> {
        Self::on(SCHEMA.connect(folder, access)?, access)
    }

    /// Records in memory, for a replay, which start with what stands in these and with nothing that happened.
    pub fn scratch(&self) -> Result<Self> {
        let connection = Connection::open_in_memory().map_err(|error| SCHEMA.failure(&error))?;
        let scratch = Self::on(connection, Access::Write)?;
        for table in ["grants", "labels", "routes", "senders", "silences"] {
            let values = |row: &Row| (0..row.as_ref().column_count()).map(|column| row.get(column)).collect();
            let rows: Vec<Vec<Value>> =
                self.0.with(|db| db.all(&format!("SELECT * FROM {table}"), [], values))?;
            scratch.0.with(|db| {
                rows.iter().try_for_each(|row| {
                    let sql = format!("INSERT INTO {table} VALUES ({})", vec!["?"; row.len()].join(", "));
                    db.run(&sql, params_from_iter(row)).map(drop)
                })
            })?;
        }
        Ok(scratch)
    }

    fn on(mut connection: Connection, access: Access) -> Result<Self> {
        if access == Access::Write {
            SCHEMA.migrate(&mut connection)?;
        }
        Ok(Self(Database::new(&SCHEMA, connection)))
    }
}
