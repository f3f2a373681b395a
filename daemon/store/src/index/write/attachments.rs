//! Takes mail out of the queue, in the transaction that makes its attachments searchable.

use jiff::Timestamp;
use matins_domain::{Id, Item, Papers, Result};
use rusqlite::{Connection, params};

use super::{IndexWriter, papers};
use crate::database::{Sql, Statements};
use crate::index::read::{select, text_of};
use crate::index::{Stored, StoredAttachment, search};

/// A mail's attachments and all its papers, or `None` if the mail could not be fetched.
pub type ReadMail = (Id, Option<(Vec<StoredAttachment>, Papers)>);

impl IndexWriter {
    pub fn save_attachments(&self, mails: Vec<ReadMail>, now: Timestamp) -> Result<()> {
        let save = move |db: &Connection| {
            // They come newest first, and FTS5 writes a segment whenever row numbers go down.
            for (id, attachments) in mails.iter().rev() {
                // It may have been deleted meanwhile, or read through another connection.
                for mail in select(db, "JOIN attachment_queue USING (doc) WHERE i.id = ?", [id.bits()])? {
                    match attachments {
                        Some((attachments, found)) => {
                            papers::replace(db, &mail, found)?;
                            store(db, mail, attachments)?;
                        }
                        None => put_off(db, &mail, now)?,
                    }
                }
            }
            Ok(())
        };
        self.queue(save).wait()
    }
}

/// The words go into the mail's own row of the full-text index, so that one query can name the
/// sender, the subject and something in a file.
fn store(db: &Connection, mail: Stored, attachments: &[StoredAttachment]) -> Sql<()> {
    let (doc, mut text) = (mail.doc, text_of(db, &mail)?);
    db.run("DELETE FROM attachments WHERE doc = ?", [doc])?;
    for (place, StoredAttachment { name, content }) in attachments.iter().enumerate() {
        let row = params![doc, place, name, content.flaw, content.text];
        db.run("INSERT OR FAIL INTO attachments VALUES (?, ?, ?, ?, ?)", row)?;
        text.extend(["\n", name, "\n", &content.text]);
    }
    db.run("DELETE FROM attachment_queue WHERE doc = ?", [doc])?;
    db.run("DELETE FROM search WHERE rowid = ?", [doc])?;
    let Stored { id, title, from, time, known_at, details, .. } = mail;
    search::add(db, doc, &Item { id, title, from, time, known_at, text, details })
}

/// At first only until the next sync, which will know where it went; in the end for three days.
fn put_off(db: &Connection, mail: &Stored, now: Timestamp) -> Sql<()> {
    let sql =
        "UPDATE attachment_queue SET misses = misses + 1, not_before = ? + (1 << 3 * min(misses, 6)) - 1
               WHERE doc = ?";
    db.run(sql, [now.as_second(), mail.doc]).map(drop)
}
