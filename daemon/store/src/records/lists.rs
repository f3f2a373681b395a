//! The latest messages with numbered lines.

use jiff::Timestamp;
use matins_domain::{Id, Result};
use rusqlite::{Params, params};

use super::{Entry, Outgoing, Records};
use crate::database::{Columns, Statements, to_json};

const IS_NUMBERED: &str = r#"about GLOB '*"place":[1-9]*'"#;
const MOST_LISTS: u32 = 30;

impl Records {
    /// Those that went through a channel, or else those of a conversation. A side conversation that has
    /// none goes by the main one. Newest first.
    pub fn lists(
        &self,
        channel: Option<&str>,
        side: Option<Id>,
        from: Timestamp,
        until: Timestamp,
    ) -> Result<Vec<Entry>> {
        let (from, until) = (from.as_second(), until.as_second());
        let Some(channel) = channel else {
            let sql = format!(
                "SELECT at, kind, text, about FROM conversation
                 WHERE side IS ? AND at BETWEEN ? AND ? AND {IS_NUMBERED} ORDER BY entry DESC LIMIT {MOST_LISTS}"
            );
            let of = |side: Option<Id>| self.select_lists(&sql, params![side.map(Id::bits), from, until]);
            return of(side)
                .and_then(|own| if own.is_empty() && side.is_some() { of(None) } else { Ok(own) });
        };
        // An answer may be read, and answered, a moment before its delivery is noted.
        let sql = format!(
            "SELECT coalesce(settled_at, due) AS at, kind, text, about FROM outbox
             WHERE (state = 'sent' AND settled_at >= ?1 AND passage ->> 'channel' = ?3
                    OR state = 'waiting' AND channel = ?3)
               AND coalesce(settled_at, due) <= ?2 AND {IS_NUMBERED}
             ORDER BY at DESC, rowid DESC LIMIT {MOST_LISTS}"
        );
        self.select_lists(&sql, params![from, until, channel])
    }

    fn select_lists(&self, sql: &str, params: impl Params) -> Result<Vec<Entry>> {
        self.0.with(|db| {
            db.all(sql, params, |row| {
                let (kind, text) = (row.get(1)?, row.get(2)?);
                Ok(Entry { number: 0, at: row.instant(0)?, kind, text, about: row.json(3)?, side: None })
            })
        })
    }

    /// For one that has not been tried yet.
    pub fn renumber_message(&self, Outgoing { message, about, .. }: &Outgoing) -> Result<()> {
        let sql = "UPDATE outbox SET text = ?, about = ? WHERE id = ?";
        self.0.with(|db| db.run(sql, params![message.text, to_json(about)?, message.id]).map(drop))
    }
}
