//! Mail by its class and by whether it is read, and what rules and replies need to know of it.

use std::str::FromStr;

use jiff::Timestamp;
use matins_domain::{Class, Failure, FolderRole, Id, Label, Person, Result};
use rusqlite::params;

use super::marks::role_bit;
use super::read::select;
use super::search::sent_by;
use super::sources::IS_CURRENT;
use super::{Index, Stored, docs};
use crate::database::{Columns, Statements, to_json};

/// Narrows a list of mail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Only {
    Class(Class),
    Unread,
}

impl FromStr for Only {
    type Err = Failure;

    fn from_str(typed: &str) -> Result<Self> {
        if typed == "unread" { Ok(Self::Unread) } else { typed.parse().map(Self::Class) }
    }
}

/// SQL: the mail with this row number was received, and is not seen (the lowest bit) in any folder.
pub(super) fn is_unread(doc: &str) -> String {
    let received = role_bit(FolderRole::Inbox) | role_bit(FolderRole::Other);
    format!(
        "(SELECT max(marks & {received}) AND NOT max(marks & 1) FROM locations held WHERE held.doc = {doc}) IS 1"
    )
}

/// As little of a mail as a digest needs, so that a thousand are read quickly.
pub struct Unread {
    pub id: Id,
    pub title: String,
    pub from: Person,
    pub time: Timestamp,
    pub class: Class,
    pub thread: u64,
    pub label: Label,
}

impl Index {
    pub fn has_mail_without_class(&self) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM mails WHERE class IS NULL)";
        self.0.with(|db| db.query_row(sql, [], |row| row.get(0)))
    }

    /// The newest of the unread mails in the inboxes, in order by day.
    pub fn unread(&self, until: Timestamp, limit: usize) -> Result<Vec<Unread>> {
        let sql = format!(
            "SELECT id, title, coalesce(from_name, ''), sender, time, class, thread,
                    (SELECT json_group_array(name) FROM locations held JOIN sources USING (source) WHERE held.doc = m.doc)
             FROM (SELECT DISTINCT l.doc FROM locations l INDEXED BY locations_unseen CROSS JOIN mails USING (doc)
                   WHERE NOT l.marks & 1 AND l.marks & ?1 AND known_at <= ?2 AND {} AND {IS_CURRENT} ORDER BY l.doc DESC LIMIT ?3)
             CROSS JOIN mails m USING (doc) CROSS JOIN items USING (doc) ORDER BY m.doc DESC",
            is_unread("l.doc")
        );
        self.0.with(|db| {
            db.all(&sql, params![role_bit(FolderRole::Inbox), until.as_second(), limit], |row| {
                let number: Option<u8> = row.get(5)?;
                Ok(Unread {
                    id: row.id(0)?,
                    title: row.get(1)?,
                    from: Person { name: row.get(2)?, address: row.get(3)? },
                    time: row.instant(4)?,
                    class: Class::ALL
                        .into_iter()
                        .find(|class| Some(*class as u8) == number)
                        .unwrap_or_default(),
                    thread: row.get(6)?,
                    label: Label::of(&row.json::<Vec<String>>(7)?),
                })
            })
        })
    }

    /// The newest mails of this stretch, in order by day.
    pub fn mail_between(&self, from: Timestamp, until: Timestamp, limit: usize) -> Result<Vec<Stored>> {
        let selection =
            "WHERE i.doc >= ? AND i.kind = 'mail' AND i.known_at BETWEEN ? AND ? ORDER BY i.doc DESC LIMIT ?";
        let first = *docs::of_day(from).start();
        self.0.with(|db| select(db, selection, params![first, from.as_second(), until.as_second(), limit]))
    }

    /// The newest mails from any of `senders` that may be to `recipient`, or to anyone.
    pub fn mail_from(
        &self,
        senders: &[String],
        recipient: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Stored>> {
        let selection =
            "WHERE i.doc IN (SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?)
                         ORDER BY i.known_at DESC";
        match senders {
            [] => Ok(Vec::new()),
            _ => self.0.with(|db| select(db, selection, params![sent_by(senders, recipient), limit])),
        }
    }

    /// What any of `senders` wrote in a thread from then on.
    pub fn later_from(&self, thread: u64, since: Timestamp, senders: &[String]) -> Result<Vec<Stored>> {
        let selection = "JOIN mails m INDEXED BY mails_thread USING (doc)
                         WHERE m.thread = ? AND m.known_at >= ? AND m.sender IN (SELECT value FROM json_each(?)) LIMIT 5";
        self.0.with(|db| select(db, selection, params![thread, since.as_second(), to_json(&senders)?]))
    }

    /// The mail of a connection that the rules have not been tried on.
    pub fn unsorted(&self, connection: &str) -> Result<Vec<Id>> {
        let sql = "SELECT item FROM unsorted JOIN sources USING (source) WHERE name = ?";
        self.0.with(|db| db.all(sql, [connection], |row| row.id(0)))
    }

    /// The same for all connections, as far as it was indexed since then.
    pub fn unsorted_since(&self, from: Timestamp) -> Result<Vec<Id>> {
        self.0
            .with(|db| db.all("SELECT item FROM unsorted WHERE at >= ?", [from.as_second()], |row| row.id(0)))
    }
}
