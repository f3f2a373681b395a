//! Keeps what questions need beside the words: the day that a writing is about, and the vectors of passages.

use matins_domain::{Details, Item, Result};
use matins_recall::day_written;
use rusqlite::{Connection, params};

use super::IndexWriter;
use crate::database::{Sql, Statements};
use crate::index::Unembedded;

pub(super) fn add(db: &Connection, doc: i64, item: &Item, path: Option<&str>) -> Sql<()> {
    match item.details {
        Details::Note(_) | Details::Page(_) | Details::Memory => {
            keep_day(db, doc, &item.title, path.unwrap_or_default(), &item.text)
        }
        // It is of the day on which it was said, whatever dates it speaks of.
        Details::Conversation(_) => keep_day(db, doc, "", "", ""),
        _ => Ok(()),
    }
}

fn keep_day(db: &Connection, doc: i64, title: &str, path: &str, text: &str) -> Sql<()> {
    let day = day_written(title, path, text).map(|day| day.to_string()).unwrap_or_default();
    db.run("REPLACE INTO writings VALUES (?, ?)", params![doc, day]).map(drop)
}

impl IndexWriter {
    /// For the writings that an earlier version indexed.
    pub fn date_the_rest(&self) -> Result<()> {
        let sql = "SELECT title, coalesce((SELECT max(path) FROM locations WHERE doc = ?1), ''), text
                   FROM items JOIN texts USING (text_row) WHERE doc = ?1";
        let date = move |db: &Connection| {
            for doc in db.all("SELECT doc FROM writings WHERE day IS NULL", [], |row| row.get(0))? {
                db.first(sql, [doc], |row| {
                    let [title, path, text] = [0, 1, 2].map(|column| row.get::<_, String>(column));
                    keep_day(db, doc, &title?, &path?, &text?)
                })?;
            }
            Ok(())
        };
        self.queue(date).wait().map(|()| self.checkpoint())
    }

    /// `vectors` are those of its passages. If it has changed since it was read, nothing is kept.
    pub fn keep_meaning(&self, model: &str, item: Unembedded, vectors: &[Vec<f32>]) -> Result<()> {
        let sql = "REPLACE INTO meanings SELECT doc, ?, ? FROM items JOIN texts USING (text_row)
                   WHERE doc = ? AND text = ?";
        let (model, packed) = (model.to_owned(), item.pack(vectors));
        self.queue(move |db| db.run(sql, params![model, packed, item.doc, item.text]).map(drop)).wait()
    }
}
