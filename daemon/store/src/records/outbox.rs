//! Messages are rows before they are sent.

use std::ops::Range;

use jiff::Timestamp;
use matins_domain::{About, Message, Result, instant, kind};
use rusqlite::{Connection, Row, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Entry, Passage, Records, conversation, files};
use crate::database::{Columns, Sql, Statements, to_json};

#[derive(Debug, Clone, PartialEq)]
pub struct Outgoing {
    pub message: Message,
    pub about: About,
    /// When it should arrive.
    pub due: Timestamp,
    /// From then on it is not worth sending.
    pub expires: Timestamp,
    /// The owner asked for it, so quiet hours and the daily cap do not hold it.
    pub asked: bool,
    /// For an answer, where the question came from. An answer is in the conversation already.
    pub channel: Option<String>,
    /// The channel of the routine that made it, if that has one of its own.
    pub wished: Option<String>,
    pub attempts: u32,
    pub next_try: Timestamp,
    /// A channel that may not have it has been given word of it.
    pub is_signalled: bool,
    /// It is a late brief that waits, and an alert was merged into it.
    pub has_merged_alert: bool,
}

impl Outgoing {
    pub fn new(message: Message, about: About, due: Timestamp, expires: Timestamp) -> Self {
        Self {
            message,
            about,
            due,
            expires,
            asked: false,
            channel: None,
            wished: None,
            attempts: 0,
            next_try: due,
            is_signalled: false,
            has_merged_alert: false,
        }
    }

    /// Also a late brief that one was merged into, which is the only brief that never expires.
    pub fn has_reminder(&self) -> bool {
        let is_for_ever = self.expires.as_second() == Timestamp::MAX.as_second();
        self.message.kind == kind::REMINDER || (self.message.kind == kind::BRIEF && is_for_ever)
    }

    pub fn passes_quiet_hours(&self) -> bool {
        self.asked || self.has_reminder() || self.message.kind == kind::ALERT || self.has_merged_alert
    }

    /// For a message that is made of these.
    pub fn about_all(parts: &[Self]) -> About {
        let mut about = About::default();
        parts.iter().for_each(|part| about.absorb(&part.about));
        about
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Waiting,
    /// Past the daily cap, and kept for the digest.
    Overflow,
    /// It goes as part of another message.
    Merged,
    Sent,
    Expired,
}

/// What became of a message.
pub struct Tracked {
    pub outgoing: Outgoing,
    pub fate: Fate,
    pub settled_at: Option<Timestamp>,
    pub merged_into: Option<String>,
    /// Of its latest attempt.
    pub passage: Option<Passage>,
}

const SELECT: &str =
    "SELECT id, kind, text, buttons, about, due, expires, asked, channel, attempts, next_try,
                             json_quote(state), settled_at, merged_into, markdown, wished, passage,
                      coalesce(passage ->> 'is_signalled', false),
            CASE WHEN state = 'waiting' AND kind = 'brief' THEN EXISTS (
                SELECT 1 FROM outbox part WHERE part.state = 'merged' AND part.merged_into = outbox.id AND part.kind = 'alert'
            ) ELSE false END FROM outbox";

fn read(row: &Row) -> Sql<Outgoing> {
    Ok(Outgoing {
        message: Message {
            id: row.get(0)?,
            kind: row.get(1)?,
            text: row.get(2)?,
            buttons: row.json(3)?,
            markdown: row.json(14)?,
            ..Message::default()
        },
        about: row.json(4)?,
        due: row.instant(5)?,
        expires: row.instant(6)?,
        asked: row.get(7)?,
        channel: row.get(8)?,
        wished: row.get(15)?,
        attempts: row.get(9)?,
        next_try: row.instant(10)?,
        is_signalled: row.get(17)?,
        has_merged_alert: row.get(18)?,
    })
}

pub(super) fn insert(db: &Connection, outgoing: &Outgoing) -> Sql<()> {
    let Outgoing {
        message: Message { id, kind, text, buttons, markdown, .. }, about, asked, channel, ..
    } = outgoing;
    let [due, expires, next_try] =
        [outgoing.due, outgoing.expires, outgoing.next_try].map(Timestamp::as_second);
    let sql = "INSERT OR IGNORE INTO outbox (id, kind, text, buttons, about, due, expires, asked, channel, state, next_try, markdown, wished)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'waiting', ?, ?, ?)";
    db.run(
        sql,
        params![
            id,
            kind,
            text,
            to_json(buttons)?,
            to_json(about)?,
            due,
            expires,
            asked,
            channel,
            next_try,
            to_json(markdown)?,
            outgoing.wished
        ],
    )
    .map(drop)
}

fn settle(db: &Connection, id: &str, fate: Fate, into: Option<&str>, at: Timestamp) -> Sql<()> {
    let sql = "UPDATE outbox SET state = ? ->> '$', merged_into = ?, settled_at = ? WHERE id = ?";
    db.run(sql, params![to_json(&fate)?, into, at.as_second(), id])?;
    files::drop_contents(db, id)
}

impl Records {
    /// Does nothing if a message with this id was ever queued.
    pub fn enqueue(&self, outgoing: &Outgoing) -> Result<()> {
        self.0.with(|db| insert(db, outgoing))
    }

    pub fn outbox(&self, fate: Fate) -> Result<Vec<Outgoing>> {
        let sql = format!("{SELECT} WHERE state = ? ->> '$' ORDER BY due, rowid");
        self.0.with(|db| db.all(&sql, [to_json(&fate)?], read))
    }

    /// Whatever is queued from now on comes after it.
    pub fn outbox_mark(&self) -> Result<i64> {
        self.0.with(|db| db.query_row("SELECT coalesce(max(rowid), 0) FROM outbox", [], |row| row.get(0)))
    }

    /// Those that wait, and those after the mark that the owner has asked for, whatever has become of them.
    pub fn waiting_or_asked_since(&self, mark: i64) -> Result<Vec<Outgoing>> {
        let sql = format!("{SELECT} WHERE state = 'waiting' OR (rowid > ? AND asked) ORDER BY due, rowid");
        self.0.with(|db| db.all(&sql, [mark], read))
    }

    pub fn track_message(&self, id: &str) -> Result<Option<Tracked>> {
        self.0.with(|db| {
            db.first(&format!("{SELECT} WHERE id = ?"), [id], |row| {
                Ok(Tracked {
                    outgoing: read(row)?,
                    fate: row.json(11)?,
                    settled_at: row.get::<_, Option<i64>>(12)?.map(instant),
                    merged_into: row.get(13)?,
                    passage: row.json(16)?,
                })
            })
        })
    }

    /// The same for the message that it went into, if it was merged.
    pub fn track_whole(&self, id: &str) -> Result<Option<Tracked>> {
        match self.track_message(id)? {
            Some(Tracked { merged_into: Some(whole), .. }) => self.track_whole(&whole),
            tracked => Ok(tracked),
        }
    }

    /// The latest few that the owner had not asked for in conversation, newest first.
    pub fn latest_unprompted(&self) -> Result<Vec<Outgoing>> {
        let sql = format!(
            "{SELECT} WHERE state = 'sent' AND channel IS NULL ORDER BY settled_at DESC, rowid DESC LIMIT 30"
        );
        self.0.with(|db| db.all(&sql, [], read))
    }

    pub fn settle_message(&self, id: &str, fate: Fate, at: Timestamp) -> Result<()> {
        self.0.with(|db| settle(db, id, fate, None, at))
    }

    /// What the owner has got is part of the conversation.
    pub fn note_delivery(
        &self,
        Outgoing { message, about, channel, .. }: &Outgoing,
        at: Timestamp,
    ) -> Result<()> {
        self.0.with(|db| {
            if channel.is_none() {
                conversation::insert(db, &Entry::new(at, &message.kind, &message.text, about.clone()), None)?;
            }
            settle(db, &message.id, Fate::Sent, None, at)
        })
    }

    /// Queues `whole` in place of its parts.
    pub fn merge_messages(&self, parts: &[Outgoing], whole: &Outgoing, at: Timestamp) -> Result<()> {
        let into = Some(whole.message.id.as_str());
        self.0.with(|db| {
            parts.iter().try_for_each(|part| settle(db, &part.message.id, Fate::Merged, into, at))?;
            insert(db, whole)
        })
    }

    pub fn merged_into(&self, whole: &str) -> Result<Vec<Outgoing>> {
        let sql = format!("{SELECT} WHERE state = 'merged' AND merged_into = ? ORDER BY due, rowid");
        self.0.with(|db| db.all(&sql, [whole], read))
    }

    /// Puts `rest` in the place of the message with its id, from which the other parts have gone.
    /// The `early` ones wait on their own again.
    pub fn shorten_merged(
        &self,
        rest: &Outgoing,
        expired: &[Outgoing],
        early: &[Outgoing],
        at: Timestamp,
    ) -> Result<()> {
        let sql =
            "UPDATE outbox SET kind = ?, text = ?, buttons = ?, about = ?, due = ?, expires = ?, asked = ?
                   WHERE id = ?";
        let release =
            "UPDATE outbox SET state = 'waiting', merged_into = NULL, settled_at = NULL WHERE id = ?";
        let Outgoing { message: Message { id, kind, text, buttons, .. }, about, asked, .. } = rest;
        let [due, expires] = [rest.due, rest.expires].map(Timestamp::as_second);
        self.0.with(|db| {
            expired.iter().try_for_each(|part| settle(db, &part.message.id, Fate::Expired, None, at))?;
            early.iter().try_for_each(|part| db.run(release, [&part.message.id]).map(drop))?;
            // What a channel has sent of the old text says nothing about the new one.
            db.run("DELETE FROM parts WHERE message = ?", [id])?;
            db.run(sql, params![kind, text, to_json(buttons)?, to_json(about)?, due, expires, asked, id])
                .map(drop)
        })
    }

    /// What was held back, and then merged into a message of this kind that never went, is held back again.
    pub fn hold_back_again(&self, kind: &str) -> Result<()> {
        let sql = "UPDATE outbox SET state = 'overflow', merged_into = NULL WHERE state = 'merged'
                   AND merged_into IN (SELECT id FROM outbox WHERE state = 'expired' AND kind = ?)";
        self.0.with(|db| db.run(sql, [kind]).map(drop))
    }

    pub fn note_attempt(&self, id: &str, passage: &Passage, next_try: Timestamp) -> Result<()> {
        let sql = "UPDATE outbox SET attempts = attempts + 1, passage = ?, next_try = ? WHERE id = ?";
        self.0.with(|db| db.run(sql, params![to_json(passage)?, next_try.as_second(), id]).map(drop))
    }

    /// From now on it waits for a channel that may have its content.
    pub fn note_signal(&self, id: &str) -> Result<()> {
        let sql = "UPDATE outbox SET next_try = due, passage = json_set(passage, '$.is_signalled', json('true')) WHERE id = ?";
        self.0.with(|db| db.run(sql, [id]).map(drop))
    }

    /// From now on it waits only for a channel that will take it.
    pub fn note_refusal(&self, id: &str) -> Result<()> {
        self.0.with(|db| db.run("UPDATE outbox SET next_try = due WHERE id = ?", [id]).map(drop))
    }

    /// No message waits past `latest` for its next attempt, unless it is not due by then.
    pub fn bring_attempts_forward(&self, latest: Timestamp) -> Result<()> {
        let sql = "UPDATE outbox SET next_try = max(due, ?1)
                   WHERE state = 'waiting' AND attempts > 0 AND next_try > max(due, ?1)";
        self.0.with(|db| db.run(sql, [latest.as_second()]).map(drop))
    }

    /// Messages of this kind that were sent unasked in that time.
    pub fn sent_unasked(&self, kind: &str, within: Range<Timestamp>) -> Result<u32> {
        let sql = "SELECT count(*) FROM outbox
                   WHERE state = 'sent' AND settled_at >= ? AND settled_at < ? AND kind = ? AND NOT asked";
        self.0.with(|db| {
            db.query_row(sql, params![within.start.as_second(), within.end.as_second(), kind], |row| {
                row.get(0)
            })
        })
    }
}
