//! The mail of all accounts as one list, a row for each thread.

use std::fmt;
use std::str::FromStr;

use matins_domain::{Failure, FolderRole, Result};
use rusqlite::{Connection, named_params};

use super::docs::COUNTER_BITS;
use super::marks::role_bit;
use super::read::{select, text_of};
use super::sorting::is_unread;
use super::sources::IS_CURRENT;
use super::{Index, Only, Stored};
use crate::database::{Sql, Statements};

/// A thread is summed up from this many of its latest mails.
pub const MOST_COUNTED: u32 = 100;

/// A class with fewer mails is found faster by its own index than by that of the folders.
const RARE: u32 = 5000;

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
/// `d` is the table that is walked.
fn latest(db: &Connection, only: Option<Only>) -> Sql<String> {
    let (mut tables, mut condition) =
        ("locations d INDEXED BY locations_doc CROSS JOIN mails m USING (doc)", "marks & :roles".to_owned());
    match only {
        Some(Only::Class(class)) => {
            let sql = "SELECT count(*) < ?2 FROM (SELECT 1 FROM mails WHERE class = ?1 LIMIT ?2)";
            if db.first(sql, (class as u8, RARE), |row| row.get(0))? == Some(true) {
                tables = "mails d INDEXED BY mails_class CROSS JOIN locations USING (doc)";
            }
            condition += &format!(" AND class = {}", class as u8);
        }
        Some(Only::Unread) => {
            tables = "locations d INDEXED BY locations_unseen CROSS JOIN mails m USING (doc)";
            condition += &format!(" AND NOT marks & 1 AND {}", is_unread("d.doc"));
        }
        None => {}
    }
    let m = if tables.starts_with("mails") { "d" } else { "m" };
    Ok(format!(
        "SELECT DISTINCT d.doc FROM {tables} CROSS JOIN items i ON i.doc = d.doc
         WHERE d.doc BETWEEN :first >> :bits << :bits AND :doc | ((1 << :bits) - 1) AND {condition} AND {IS_CURRENT}
           AND (d.doc >> :bits, i.time, d.doc) < (:doc >> :bits, :time, :doc)
           AND NOT EXISTS (SELECT 1 FROM mails later CROSS JOIN locations place ON place.doc = later.doc
                           WHERE later.thread = {m}.thread AND later.known_at >= {m}.known_at
                             AND (later.known_at > {m}.known_at OR later.doc > d.doc) AND place.marks & :roles)"
    ))
}

impl Index {
    /// Newest first, of the threads that have a mail in one of these folders. `only` is asked of the last.
    pub fn threads(
        &self,
        roles: &[FolderRole],
        only: Option<Only>,
        after: Option<Cursor>,
        limit: usize,
    ) -> Result<Vec<ThreadRow>> {
        let roles = roles.iter().fold(0, |bits, role| bits | role_bit(*role));
        let Cursor { time, doc } = after.unwrap_or(Cursor { time: i64::MAX, doc: i64::MAX });
        self.0.with(|db| {
            let latest = latest(db, only)?;
            let docs = |order: &str, first: i64| {
                let params = named_params! {
                    ":first": first, ":doc": doc, ":time": time, ":bits": COUNTER_BITS, ":roles": roles, ":limit": limit,
                };
                db.all(&format!("{latest} ORDER BY {order} LIMIT :limit"), params, |row| row.get::<_, i64>(0))
            };
            // Row numbers are in order by day only: they tell how far back to go, and those days are sorted.
            let Some(oldest) = docs("d.doc DESC", 0)?.pop() else { return Ok(Vec::new()) };
            let mut rows = Vec::new();
            for doc in docs("d.doc >> :bits DESC, i.time DESC, d.doc DESC", oldest)? {
                for latest in select(db, "WHERE i.doc = ?", [doc])? {
                    rows.push(summed_up(db, doc, latest)?);
                }
            }
            Ok(rows)
        })
    }
}

fn summed_up(db: &Connection, doc: i64, latest: Stored) -> Sql<ThreadRow> {
    let sql = format!(
        "SELECT count(*), max(details -> '$.mail.attachments' IS NOT NULL), max({})
         FROM (SELECT doc FROM mails WHERE thread = ? ORDER BY known_at DESC LIMIT ?) JOIN items USING (doc)",
        is_unread("items.doc")
    );
    let sums = db.first(&sql, (latest.thread, MOST_COUNTED), |row| row.try_into())?;
    let (mails, has_attachments, is_unread) = sums.unwrap_or_default();
    let cursor = Cursor { time: latest.time.as_second(), doc };
    Ok(ThreadRow { text: text_of(db, &latest)?, latest, mails, is_unread, has_attachments, cursor })
}
