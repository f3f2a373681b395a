//! What mail says about bookings and purchases.

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use matins_domain::{Booking, Claim, FolderRole, Label, Papers, Purchase, Result, days, shifted};
use rusqlite::{Connection, Params, params};
use serde::de::DeserializeOwned;

use super::marks::role_bit;
use super::read::select;
use super::{Index, Stored};
use crate::database::{Columns, Sql, Statements};

/// After this, mail is history, which no model is asked about.
pub(super) const NEW_FOR: SignedDuration = days(3);
const MOST_TRIES: u8 = 3;
const RETRY: SignedDuration = SignedDuration::from_hours(1);

/// SQL: the mail with this row number is not only junk, a draft, or something that the owner sent.
fn is_received(doc: &str) -> String {
    let roles = role_bit(FolderRole::Inbox) | role_bit(FolderRole::Other) | role_bit(FolderRole::Trash);
    format!("EXISTS (SELECT 1 FROM locations WHERE doc = {doc} AND marks & {roles})")
}

/// `selection` has the columns `doc`, `place` and `about`. The last parameter is the latest `known_at`.
fn claims<T: DeserializeOwned>(db: &Connection, selection: &str, params: impl Params) -> Sql<Vec<Claim<T>>> {
    let sql = format!(
        "SELECT about, id, coalesce(from_address, ''), details ->> '$.mail.is_forged' IS 1, time, known_at,
                (SELECT json_group_array(name) FROM locations JOIN sources USING (source) WHERE doc = p.doc)
         FROM ({selection}) p CROSS JOIN items USING (doc) WHERE known_at <= ? AND {} ORDER BY p.doc, place",
        is_received("p.doc")
    );
    db.all(&sql, params, |row| {
        Ok(Claim {
            about: row.json(0)?,
            mail: row.id(1)?,
            from: row.get(2)?,
            is_forged: row.get(3)?,
            time: row.instant(4)?,
            known_at: row.instant(5)?,
            label: Label::of(&row.json::<Vec<String>>(6)?),
        })
    })
}

impl Index {
    /// All, or those that last until `since` or longer, with all that may change them.
    pub fn bookings(&self, since: Option<Date>, until: Timestamp) -> Result<Vec<Claim<Booking>>> {
        let selection = "SELECT doc, place, booking AS about FROM bookings WHERE ?1 IS NULL OR rowid IN (
                             SELECT rowid FROM bookings INDEXED BY bookings_keys WHERE last_day >= ?1
                                 OR number IN (SELECT number FROM bookings WHERE last_day >= ?1)
                                 OR uid IN (SELECT uid FROM bookings WHERE last_day >= ?1))";
        self.0.with(|db| claims(db, selection, params![since.map(|day| day.to_string()), until.as_second()]))
    }

    pub fn purchases(&self, first: Date, last: Date, until: Timestamp) -> Result<Vec<Claim<Purchase>>> {
        let selection = "SELECT doc, place, purchase AS about FROM purchases WHERE day BETWEEN ? AND ?";
        self.0
            .with(|db| claims(db, selection, params![first.to_string(), last.to_string(), until.as_second()]))
    }

    pub fn papers(&self, mail: &Stored) -> Result<Papers> {
        let (bookings, purchases) = (
            "SELECT booking FROM bookings WHERE doc = ? ORDER BY place",
            "SELECT purchase FROM purchases WHERE doc = ? ORDER BY place",
        );
        self.0.with(|db| {
            Ok(Papers {
                bookings: db.all(bookings, [mail.doc], |row| row.json(0))?,
                purchases: db.all(purchases, [mail.doc], |row| row.json(0))?,
            })
        })
    }

    /// The new mails that wait for a model and whose attachments have been read, oldest first: no
    /// more than leaves `most` tried in a day.
    pub fn awaiting_a_model(&self, now: Timestamp, most: usize) -> Result<Vec<Stored>> {
        let selection = format!(
            "WHERE i.doc IN (
                 SELECT doc FROM paper_queue q WHERE NOT is_done AND tries < {MOST_TRIES} AND at >= ?1 AND tried_at <= ?2 AND {}
                     AND doc NOT IN (SELECT doc FROM attachment_queue WHERE misses = 0)
                 ORDER BY doc LIMIT max(0, ?4 - (SELECT count(*) FROM paper_queue WHERE is_done AND tried_at > ?3)))
             ORDER BY i.doc",
            is_received("q.doc")
        );
        let [new, due, today] = [NEW_FOR, RETRY, days(1)].map(|ago| shifted(now, -ago).as_second());
        self.0.with(|db| select(db, &selection, params![new, due, today, most]))
    }
}
