//! Stores what mail says about bookings and purchases, and which mail waits for a model.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use matins_bookings::{Cover, bare, needs_a_model};
use matins_domain::{Item, Papers, Result, days, shifted};
use rusqlite::{Connection, params};

use super::IndexWriter;
use crate::database::{Sql, Statements, to_json};
use crate::index::Stored;
use crate::index::papers::NEW_FOR;

/// `time` is the mail's.
pub(super) fn add(db: &Connection, doc: i64, time: Timestamp, papers: &Papers) -> Sql<()> {
    let if_any = |text: String| Some(text).filter(|text| !text.is_empty());
    for (place, booking) in papers.bookings.iter().enumerate() {
        let last_day = [booking.start, booking.end].iter().flatten().map(|it| it.date.to_string()).max();
        let (number, uid) = (if_any(bare(&booking.number)), if_any(booking.uid.clone()));
        let row = params![doc, place, number, uid, last_day, to_json(booking)?];
        db.run("INSERT OR FAIL INTO bookings VALUES (?, ?, ?, ?, ?, ?)", row)?;
    }
    for (place, purchase) in papers.purchases.iter().enumerate() {
        let day = purchase.date.unwrap_or_else(|| TimeZone::UTC.to_datetime(time).date()).to_string();
        db.run(
            "INSERT OR FAIL INTO purchases VALUES (?, ?, ?, ?)",
            params![doc, place, day, to_json(purchase)?],
        )?;
    }
    Ok(())
}

pub(super) fn replace(db: &Connection, mail: &Stored, papers: &Papers) -> Sql<()> {
    db.run("DELETE FROM bookings WHERE doc = ?", [mail.doc])?;
    db.run("DELETE FROM purchases WHERE doc = ?", [mail.doc])?;
    add(db, mail.doc, mail.time, papers)
}

/// For an item that is news.
pub(super) fn leave_for_a_model(db: &Connection, doc: i64, item: &Item, now: Timestamp) -> Sql<()> {
    let cover = Cover::of(item.from.as_ref(), &item.title, &item.text);
    if item.details.mail().is_some_and(|mail| needs_a_model(cover, mail.class, &mail.papers)) {
        db.run("DELETE FROM paper_queue WHERE at < ?", [shifted(now, -NEW_FOR - days(1)).as_second()])?;
        db.run("INSERT OR IGNORE INTO paper_queue (doc, at) VALUES (?, ?)", [doc, now.as_second()])?;
    }
    Ok(())
}

impl IndexWriter {
    /// For when a model has failed, as it would with the others too. It costs them no try.
    pub fn put_off_readings(&self, now: Timestamp) -> Result<()> {
        let sql = "UPDATE paper_queue SET tried_at = ? WHERE NOT is_done";
        self.queue(move |db| db.run(sql, [now.as_second()]).map(drop)).wait()
    }

    /// Takes a mail out of the queue with all its `papers`, or without any puts it off. The
    /// attachments of what has turned out to be a receipt are fetched again, to be filed.
    pub fn save_reading(&self, mail: Stored, papers: Option<Papers>, now: Timestamp) -> Result<()> {
        let save = move |db: &Connection| {
            let sql = "UPDATE paper_queue SET tries = tries + 1, tried_at = ?, is_done = ? WHERE doc = ?";
            let is_there = db.run(sql, params![now.as_second(), papers.is_some(), mail.doc])? > 0;
            let Some(papers) = papers.filter(|_| is_there) else { return Ok(()) };
            let is_unfiled = papers.purchases.iter().any(|it| it.by_model && it.files.is_empty());
            if is_unfiled && mail.details.mail().is_some_and(|mail| mail.has_documents) {
                db.run("INSERT OR IGNORE INTO attachment_queue (doc) VALUES (?)", [mail.doc])?;
            }
            replace(db, &mail, &papers)
        };
        self.queue(save).wait()
    }
}
