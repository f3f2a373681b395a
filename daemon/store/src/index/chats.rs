//! Messages from chat apps.

use jiff::Timestamp;
use matins_domain::{ChatPlace, Result};
use rusqlite::params;

use super::read::select;
use super::{Index, Stored, docs};

/// Of one chat or thread. A request that so many messages have followed is no longer open.
const LATEST: usize = 40;
const AROUND: usize = 15;

impl Index {
    /// The latest messages of each chat and thread in this stretch, by chat and oldest first.
    pub fn chats_since(&self, from: Timestamp, until: Timestamp) -> Result<Vec<Stored>> {
        let selection = "JOIN (SELECT doc, details ->> '$.message.place.chat' AS chat, details ->> '$.message.key' AS key,
                                      row_number() OVER (PARTITION BY details -> '$.message.place'
                                                         ORDER BY details ->> '$.message.key' DESC) AS rank
                               FROM items INDEXED BY items_messages
                               WHERE doc >= ? AND kind = 'message' AND known_at BETWEEN ? AND ?) USING (doc)
                         WHERE rank <= ? ORDER BY chat, key";
        let bounds =
            params![docs::of_day(from).start().to_owned(), from.as_second(), until.as_second(), LATEST];
        self.0.with(|db| select(db, selection, bounds))
    }

    /// A message with its neighbours, the start of its thread, or the thread that it starts; oldest first.
    pub fn conversation_around(&self, item: &Stored, until: Timestamp) -> Result<Vec<Stored>> {
        let Some(message) = item.details.message() else { return Ok(Vec::new()) };
        // In this order of tables, the key of `locations` serves as the index.
        let within = |condition: &str, order: &str| {
            format!(
                "SELECT doc FROM (SELECT doc FROM sources CROSS JOIN locations USING (source)
                                  WHERE {condition} ORDER BY key {order} LIMIT {AROUND})"
            )
        };
        let parts = [
            within("folder = ?1 AND key <= ?2", "DESC"),
            within("folder = ?1 AND key > ?2", "ASC"),
            within("folder = ?3 AND key = ?4", "ASC"),
            within("folder = ?5 AND key > ?2", "ASC"),
        ];
        let selection = format!(
            "WHERE i.doc IN ({}) AND i.known_at <= ?6 ORDER BY i.details ->> '$.message.key'",
            parts.join(" UNION ")
        );
        let outside = ChatPlace { thread: None, ..message.place.clone() };
        let [own, outside, thread] =
            [&message.place, &outside, &message.thread_place()].map(ChatPlace::folder);
        let keys = params![own, message.key, outside, message.root(), thread, until.as_second()];
        self.0.with(|db| select(db, &selection, keys))
    }
}
