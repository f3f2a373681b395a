//! Mail as conversations, and who takes part in them.

use std::collections::hash_map::{Entry, HashMap};

use jiff::Timestamp;
use matins_domain::{FolderRole, Id, Person, Result};
use rusqlite::params;

use super::marks::role_bit;
use super::read::select;
use super::{Index, Stored};
use crate::database::{Columns, Statements};

pub struct SentAs {
    pub connection: String,
    pub person: Person,
}

/// Of a sender's latest mails, how many the owner answered.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rapport {
    pub received: u32,
    pub answered: u32,
}

/// Which mails the owner had answered by an instant, as far as that has been looked up. One sender's
/// requests mostly share their last eight mails.
pub struct Answers<'a> {
    owner: &'a [String],
    until: Timestamp,
    by_mail: HashMap<i64, bool>,
}

impl<'a> Answers<'a> {
    pub fn new(owner: &'a [String], until: Timestamp) -> Self {
        Self { owner, until, by_mail: HashMap::new() }
    }
}

impl Index {
    /// Mail since `from` that may be part of a conversation, oldest first.
    pub fn conversations_since(&self, from: Timestamp, until: Timestamp) -> Result<Vec<Stored>> {
        let selection = "JOIN mails m USING (doc) WHERE m.conversational AND m.known_at BETWEEN ? AND ?
                         ORDER BY m.known_at, i.time";
        self.0.with(|db| select(db, selection, [from.as_second(), until.as_second()]))
    }

    /// The same for one thread, and all posts to lists.
    pub fn conversation_and_lists_since(
        &self,
        thread: u64,
        from: Timestamp,
        until: Timestamp,
    ) -> Result<Vec<Stored>> {
        let selection = r#"JOIN mails m USING (doc) WHERE m.conversational AND m.known_at BETWEEN ? AND ?
                           AND (m.thread = ? OR instr(i.details, '"origin":"list"'))
                           ORDER BY m.known_at, i.time"#;
        self.0.with(|db| select(db, selection, params![from.as_second(), until.as_second(), thread]))
    }

    /// The thread of the latest such mail that is sought.
    pub fn thread_of_latest(&self, from: Timestamp, is_sought: impl Fn(Id) -> bool) -> Result<Option<u64>> {
        let sql = "SELECT id, thread FROM mails m CROSS JOIN items USING (doc)
                   WHERE conversational AND m.known_at >= ? ORDER BY m.known_at DESC";
        self.0.with(|db| {
            let mut statement = db.prepare_cached(sql)?;
            let mut mails = statement.query_map([from.as_second()], |row| Ok((row.id(0)?, row.get(1)?)))?;
            let sought = mails.find(|mail| mail.as_ref().map_or(true, |(id, _)| is_sought(*id)));
            Ok(sought.transpose()?.map(|(_, thread)| thread))
        })
    }

    /// The latest mails of a thread, oldest first.
    pub fn thread(&self, thread: u64, until: Timestamp) -> Result<Vec<Stored>> {
        let selection = "WHERE i.doc IN (SELECT doc FROM mails WHERE thread = ? AND known_at <= ?
                                         ORDER BY known_at DESC LIMIT 200)
                         ORDER BY i.known_at, i.time";
        self.0.with(|db| select(db, selection, params![thread, until.as_second()]))
    }

    /// A sender's latest mails, newest first, without bulk mail.
    pub fn latest_from(&self, address: &str, until: Timestamp) -> Result<Vec<Stored>> {
        let selection = "JOIN mails m USING (doc) WHERE m.conversational AND m.sender = ? AND m.known_at <= ?
                         ORDER BY m.known_at DESC LIMIT 5";
        self.0.with(|db| select(db, selection, params![address, until.as_second()]))
    }

    /// Looks at the sender's last eight mails before `before`.
    pub fn rapport(&self, sender: &str, before: Timestamp, answers: &mut Answers) -> Result<Rapport> {
        const LATEST: &str = "SELECT doc, thread, known_at FROM mails
                              WHERE conversational AND sender = ? AND known_at < ? ORDER BY known_at DESC LIMIT 8";
        const LATER: &str = "SELECT sender FROM mails INDEXED BY mails_thread
                             WHERE thread = ? AND known_at BETWEEN ? AND ? AND doc != ?";
        self.0.with(|db| {
            let latest: Vec<(i64, i64, i64)> =
                db.all(LATEST, params![sender, before.as_second()], |row| row.try_into())?;
            let (mut rapport, mut later) = (Rapport::default(), db.prepare_cached(LATER)?);
            for (doc, thread, known_at) in latest {
                let is_answered = match answers.by_mail.entry(doc) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(unknown) => {
                        let key = [thread, known_at, answers.until.as_second(), doc];
                        let mut senders =
                            later.query_map(key, |row| Ok(answers.owner.contains(&row.get(0)?)))?;
                        *unknown.insert(senders.find(|is_own| *is_own != Ok(false)).transpose()?.is_some())
                    }
                };
                rapport.received += 1;
                rapport.answered += u32::from(is_answered);
            }
            Ok(rapport)
        })
    }

    /// The senders in Sent folders. Someone whose mail was only filed there has more in the Inbox.
    pub fn sent_as(&self) -> Result<Vec<SentAs>> {
        let sql = "SELECT sources.name, s.name, s.address FROM sent_as s JOIN sources USING (source)
                   WHERE s.mails > 20 OR s.mails = (SELECT max(mails) FROM sent_as WHERE source = s.source)
                      OR s.mails > (SELECT count(*) FROM (SELECT doc FROM mails WHERE conversational AND sender = s.address LIMIT 50)
                                    JOIN locations USING (doc) WHERE marks & ?)";
        self.0.with(|db| {
            db.all(sql, [role_bit(FolderRole::Inbox)], |row| {
                Ok(SentAs {
                    connection: row.get(0)?,
                    person: Person { name: row.get(1)?, address: row.get(2)? },
                })
            })
        })
    }
}
