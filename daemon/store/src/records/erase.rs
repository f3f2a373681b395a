//! Wipes words from all that Matins remembers having said, heard or written.

use matins_domain::Result;
use rusqlite::{Connection, params};

use super::Records;
use crate::database::{Sql, Statements};

/// A table, the text to look in, and what is done to a row that has the words.
const PLACES: &[(&str, &str, &str)] = &[
    ("conversation", "text || about", "DELETE FROM conversation WHERE rowid = ? AND covers IS NULL"),
    ("conversation", "text || about", "UPDATE conversation SET text = '', about = '{}' WHERE rowid = ?"),
    (
        "turns",
        "turn",
        "UPDATE sessions SET prefix = '' WHERE session = (SELECT session FROM turns WHERE rowid = ?)",
    ),
    ("sessions", "prefix", "UPDATE sessions SET prefix = '' WHERE rowid = ?"),
    (
        "audit",
        "arguments || text || coalesce(inverse, '')",
        "UPDATE audit SET arguments = 'null', text = '', inverse = NULL WHERE rowid = ?",
    ),
    (
        "outbox",
        "text || about",
        "UPDATE outbox SET text = '', about = '{}' WHERE rowid = ? AND state NOT IN ('waiting', 'overflow')",
    ),
    (
        "approvals",
        "calls || shown",
        "UPDATE approvals SET calls = '[]', shown = '', state = iif(state = 'pending', 'denied', state) WHERE rowid = ?",
    ),
    ("reminders", "text", "DELETE FROM reminders WHERE rowid = ? AND ended_at IS NOT NULL"),
    ("matters", "text || person", "DELETE FROM matters WHERE rowid = ?"),
    ("sittings", "person", "DELETE FROM sittings WHERE rowid = ?"),
    ("forwards", "author || text || note", "DELETE FROM forwards WHERE rowid = ?"),
    ("routine_state", "value", "DELETE FROM routine_state WHERE rowid = ? AND name GLOB 'catchup *'"),
    ("thumbs", "coalesce(sender, '')", "DELETE FROM thumbs WHERE rowid = ?"),
    ("hook_events", "event", "DELETE FROM hook_events WHERE rowid = ?"),
    (
        "tasks",
        "task",
        "UPDATE tasks SET task = json_set(task, '$.request', '', '$.summary', '') WHERE rowid = ?",
    ),
    (
        "task_steps",
        "arguments || result",
        "UPDATE task_steps SET arguments = 'null', result = '' WHERE rowid = ?",
    ),
    ("runs", "outcome", "UPDATE runs SET outcome = '' WHERE rowid = ?"),
];

impl Records {
    /// `words` are in lower case, and case is ignored. It cannot be undone.
    pub fn erase(&self, words: &str) -> Result<()> {
        // JSON and Markdown both escape with backslashes.
        let has_one = |text: &str| text.replace('\\', "").to_lowercase().contains(words);
        self.0.with(|db| {
            for (table, column, remedy) in PLACES {
                for (row, _) in matching(db, table, column, has_one)? {
                    db.run(remedy, [row])?;
                }
            }
            db.run(
                "DELETE FROM turns WHERE session IN (SELECT session FROM sessions WHERE prefix = '')",
                [],
            )?;
            // There is no telling what a photo or a file says.
            db.run("DELETE FROM files WHERE message = ''", [])?;
            for (row, text) in matching(db, "versions", "text", has_one)? {
                let kept: String = text.split_inclusive('\n').filter(|line| !has_one(line)).collect();
                db.run("UPDATE versions SET text = ? WHERE rowid = ?", params![kept, row])?;
            }
            Ok(())
        })?;
        self.0.compact()
    }
}

fn matching(
    db: &Connection,
    table: &str,
    column: &str,
    has_one: impl Fn(&str) -> bool,
) -> Sql<Vec<(i64, String)>> {
    let mut statement = db.prepare(&format!("SELECT rowid, {column} FROM {table}"))?;
    let rows = statement.query_map([], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?;
    rows.filter(|row| row.as_ref().map_or(true, |(_, text)| has_one(text))).collect()
}
