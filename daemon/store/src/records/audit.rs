//! Every action that changed something or came from a session, with the way to take it back.

use jiff::Timestamp;
use matins_domain::{Id, Label, Result};
use rusqlite::{Params, Row, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Records;
use crate::database::{Columns, Sql, Statements, to_json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Done,
    /// It needed the owner, and did not run.
    Held,
    Refused,
    Failed,
    /// It was handed over, and nobody knows whether it happened.
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Audited {
    pub id: Id,
    pub at: Timestamp,
    pub caller: String,
    pub session: Option<i64>,
    /// The key of the owner's message that led to it.
    pub occasion: Option<String>,
    pub action: String,
    pub arguments: Value,
    pub result: Ending,
    /// The confirmation, or the cause of the failure.
    pub text: String,
    pub label: Label,
    /// The id, key or name of what changed.
    pub subject: Option<String>,
    pub inverse: Option<Value>,
    pub is_undone: bool,
}

impl Audited {
    pub fn can_be_undone(&self) -> bool {
        self.inverse.is_some() && !self.is_undone
    }
}

#[derive(Debug, Default)]
pub struct AuditFilter<'a> {
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    pub action: Option<&'a str>,
    pub result: Option<Ending>,
    /// The name of a model connection, or a model's id.
    pub backend: Option<&'a str>,
    /// Only entries older than this one.
    pub before: Option<Id>,
    pub limit: u32,
}

fn read(row: &Row) -> Sql<Audited> {
    Ok(Audited {
        id: row.id(0)?,
        at: row.instant(1)?,
        caller: row.get(2)?,
        session: row.get(3)?,
        occasion: row.get(4)?,
        action: row.get(5)?,
        arguments: row.json(6)?,
        result: row.json(7)?,
        text: row.get(8)?,
        label: row.json::<Label>(9)?.or_personal(),
        subject: row.get(10)?,
        inverse: row.json(11)?,
        is_undone: row.get(12)?,
    })
}

impl Records {
    pub fn audit(&self, entry: &Audited) -> Result<()> {
        let sql = "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ? ->> '$', ?, ?, ?, ?, NULL)";
        self.0.with(|db| {
            let row = params![
                entry.id.bits(),
                entry.at.as_second(),
                entry.caller,
                entry.session,
                entry.occasion,
                entry.action,
                entry.arguments.to_string(),
                to_json(&entry.result)?,
                entry.text,
                to_json(&entry.label)?,
                entry.subject,
                entry.inverse.as_ref().map(Value::to_string),
            ];
            db.run(sql, row).map(drop)
        })
    }

    /// Newest first.
    fn audited(&self, condition: &str, limit: u32, params: impl Params) -> Result<Vec<Audited>> {
        let sql = format!(
            "SELECT id, at, caller, session, occasion, action, arguments, json_quote(result), text, label, subject,
                    coalesce(inverse, 'null'), undone_at IS NOT NULL
             FROM audit WHERE {condition} ORDER BY entry DESC LIMIT {limit}"
        );
        self.0.with(|db| db.all(&sql, params, read))
    }

    pub fn audit_log(&self, filter: &AuditFilter) -> Result<Vec<Audited>> {
        // Only the conditions in use, so that each can have its index. Times become bounds on the
        // entry, which spares a sort; a `+` keeps SQLite from choosing the wrong index.
        let conditions = [
            filter.from.map(|_| "+at >= ?1 AND entry >= (SELECT min(+entry) FROM audit WHERE at >= ?1)"),
            filter.to.map(|_| "+at <= ?2 AND entry <= (SELECT max(+entry) FROM audit WHERE at <= ?2)"),
            filter.action.map(|_| "action = ?3"),
            filter.result.map(|_| "result = ?4 ->> '$'"),
            filter
                .backend
                .map(|_| "session IN (SELECT session FROM sessions WHERE ?5 IN (connection, model))"),
            Some("entry < coalesce((SELECT entry FROM audit WHERE id = ?6), 1 << 62)"),
        ];
        let condition = conditions.into_iter().flatten().collect::<Vec<_>>().join(" AND ");
        let [from, to] = [filter.from, filter.to].map(|time| time.map(Timestamp::as_second));
        let (result, before) = (serde_json::json!(filter.result).to_string(), filter.before.map(Id::bits));
        self.audited(
            &condition,
            filter.limit,
            params![from, to, filter.action, result, filter.backend, before],
        )
    }

    /// The entry with this id, or the latest ones that changed what has this id, key or name.
    pub fn changes_to(&self, subject: &str) -> Result<Vec<Audited>> {
        let id = subject.parse().ok().map(Id::bits);
        self.audited("id = ? OR subject = ?", 20, params![id, subject])
    }

    /// Not a mail rule's run, which may come between a change of the owner's and their "undo" at any time.
    pub fn last_undoable(&self) -> Result<Option<Audited>> {
        Ok(self
            .audited("inverse IS NOT NULL AND undone_at IS NULL AND action != ?", 1, [super::RULE_RUN])?
            .pop())
    }

    /// What one message of the owner's has changed so far.
    pub fn changes_for(&self, occasion: &str) -> Result<Vec<Audited>> {
        self.audited("occasion = ? AND subject IS NOT NULL", 50, [occasion])
    }

    /// The changes made or asked for since then, by the callers whose names begin so.
    pub fn count_changes_by(&self, caller: &str, since: Timestamp) -> Result<u32> {
        let sql = "SELECT count(*) FROM audit INDEXED BY audit_at
                   WHERE at > ? AND instr(caller, ?) = 1 AND (subject IS NOT NULL OR result = 'held')";
        let count = self.0.with(|db| db.first(sql, params![since.as_second(), caller], |row| row.get(0)))?;
        Ok(count.unwrap_or(0))
    }

    pub fn calls_for(&self, occasion: &str) -> Result<Vec<Audited>> {
        self.audited("occasion = ?", 100, [occasion])
    }

    pub fn mark_undone(&self, id: Id, at: Timestamp) -> Result<()> {
        let sql = "UPDATE audit SET undone_at = ? WHERE id = ?";
        self.0.with(|db| db.run(sql, params![at.as_second(), id.bits()]).map(drop))
    }
}
