//! The mail of all accounts as one list, a row for each thread.

use std::fmt;
use std::str::FromStr;

use matins_domain::{Failure, FolderRole, Result};
use rusqlite::{Connection, named_params};

use super::docs::COUNTER_BITS;
use super::marks::role_bit;
use super::read::{select, text_of};
use super::{Index, Stored};
use crate::database::{Sql, Statements};

/// A thread is summed up from this many of its latest mails.
pub const MOST_COUNTED: u32 = 100;

/// A place in the list. Mail that arrives later does not move it.
#[derive(Debug, Clone, Copy)]
pub struct Cursor {
    time: i64,
    doc: i64,
}

impl fmt::Display for Cursor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}_{}", self.time, self.doc)
    }
}

impl FromStr for Cursor {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        let read =
            |(time, doc): (&str, &str)| Some(Self { time: time.parse().ok()?, doc: doc.parse().ok()? });
        text.split_once('_').and_then(read).ok_or_else(|| Failure::rephrase("that is no place in the inbox"))
    }
}

pub struct ThreadRow {
    pub latest: Stored,
    pub text: String,
    pub mails: u32,
    pub is_unread: bool,
    pub has_attachments: bool,
    pub cursor: Cursor,
}

/// Each thread's last mail in the folders asked for, from the day of `:first` up to the cursor.
const LATEST: &str = "SELECT DISTINCT l.doc FROM locations l INDEXED BY locations_doc
    CROSS JOIN mails m ON m.doc = l.doc CROSS JOIN items i ON i.doc = l.doc
    WHERE l.doc BETWEEN :first >> :bits << :bits AND :doc | ((1 << :bits) - 1) AND l.marks & :roles
      AND (l.doc >> :bits, i.time, l.doc) < (:doc >> :bits, :time, :doc)
      AND NOT EXISTS (SELECT 1 FROM mails later CROSS JOIN locations place ON place.doc = later.doc
                      WHERE later.thread = m.thread AND later.known_at >= m.known_at
                        AND (later.known_at > m.known_at OR later.doc > m.doc) AND place.marks & :roles)";

impl Index {
    /// Newest first, of the threads that have a mail in one of these folders.
    pub fn threads(
        &self,
        roles: &[FolderRole],
        after: Option<Cursor>,
        limit: usize,
    ) -> Result<Vec<ThreadRow>> {
        let roles = roles.iter().fold(0, |bits, role| bits | role_bit(*role));
        let Cursor { time, doc } = after.unwrap_or(Cursor { time: i64::MAX, doc: i64::MAX });
        self.0.with(|db| {
            let docs = |order: &str, first: i64| {
                let params = named_params! {
                    ":first": first, ":doc": doc, ":time": time, ":bits": COUNTER_BITS, ":roles": roles, ":limit": limit,
                };
                db.all(&format!("{LATEST} ORDER BY {order} LIMIT :limit"), params, |row| row.get::<_, i64>(0))
            };
            // Row numbers are in order by day only: they tell how far back to go, and those days are sorted.
            let Some(oldest) = docs("l.doc DESC", 0)?.pop() else { return Ok(Vec::new()) };
            let mut rows = Vec::new();
            for doc in docs("l.doc >> :bits DESC, i.time DESC, l.doc DESC", oldest)? {
                for latest in select(db, "WHERE i.doc = ?", [doc])? {
                    rows.push(summed_up(db, doc, latest)?);
                }
            }
            Ok(rows)
        })
    }
}

fn summed_up(db: &Connection, doc: i64, latest: Stored) -> Sql<ThreadRow> {
    // The lowest bit of the marks is "seen".
    let sql = "SELECT count(*), max(details -> '$.mail.attachments' IS NOT NULL),
                      max((SELECT max(marks & ?2) AND NOT max(marks & 1) FROM locations WHERE doc = items.doc) IS 1)
               FROM (SELECT doc FROM mails WHERE thread = ?1 ORDER BY known_at DESC LIMIT ?3) JOIN items USING (doc)";
    let received = role_bit(FolderRole::Inbox) | role_bit(FolderRole::Other);
    let sums = db.first(sql, (latest.thread, received, MOST_COUNTED), |row| row.try_into())?;
    let (mails, has_attachments, is_unread) = sums.unwrap_or_default();
    let cursor = Cursor { time: latest.time.as_second(), doc };
    Ok(ThreadRow { text: text_of(db, &latest)?, latest, mails, is_unread, has_attachments, cursor })
}
