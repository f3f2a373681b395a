//! Stores and deletes an item's rows.

use jiff::{SignedDuration, Timestamp};
use matins_domain::{Details, Id, Item, Task};
use rusqlite::{Connection, params};

use super::{papers, threads};
use crate::database::{Columns, Sql, Statements, to_json};
use crate::index::docs;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Placed {
    New,
    /// Already stored, and of a kind that never changes.
    Known,
    /// Holds the row number of the version that it replaced.
    Replacing(i64),
}

/// Everything but the full-text entry and the location. Gives the row number.
pub(super) fn put(db: &Connection, item: &Item) -> Sql<(i64, Placed)> {
    let old = db.first("SELECT doc FROM items WHERE id = ?", [item.id.bits()], |row| row.get(0))?;
    match (old, &item.details) {
        (None, _) => Ok((insert(db, item)?, Placed::New)),
        (Some(doc), Details::Mail(_) | Details::Commit(_)) => Ok((doc, Placed::Known)),
        (Some(old), _) => {
            delete(db, old)?;
            let doc = insert(db, item)?;
            db.run("UPDATE locations SET doc = ? WHERE doc = ?", [doc, old])?;
            db.run("UPDATE OR IGNORE displaced SET doc = ? WHERE doc = ?", [doc, old])?;
            Ok((doc, Placed::Replacing(old)))
        }
    }
}

fn insert(db: &Connection, item: &Item) -> Sql<i64> {
    let day = docs::of_day(filed_at(item));
    let sql = "SELECT doc + 1 FROM items WHERE doc BETWEEN ? AND ? ORDER BY doc DESC LIMIT 1";
    let doc = db.first(sql, [day.start(), day.end()], |row| row.get(0))?.unwrap_or(*day.start());
    db.run("INSERT INTO texts (text) VALUES (?)", [&item.text])?;
    let from = item.from.as_ref();
    db.run(
        "INSERT OR FAIL INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            doc,
            item.id.bits(),
            item.details.kind(),
            item.title,
            from.map(|person| &person.name),
            from.map(|person| &person.address),
            item.time.as_second(),
            item.known_at.as_second(),
            to_json(&item.details)?,
            db.last_insert_rowid(),
        ],
    )?;
    if matches!(&item.details, Details::Mail(mail) if mail.has_documents) {
        db.run("INSERT OR FAIL INTO attachment_queue (doc) VALUES (?)", [doc])?;
    }
    match &item.details {
        Details::Mail(mail) => {
            threads::add(db, doc, item, mail)?;
            papers::add(db, doc, item.time, &mail.papers)?;
        }
        Details::Event(series) => {
            let latest = series.latest.unwrap_or(Timestamp::MAX);
            db.run(
                "INSERT INTO spans VALUES (?, ?, ?)",
                [doc, series.earliest.as_second(), latest.as_second()],
            )?;
        }
        Details::Note(note) => add_tasks(db, doc, &note.tasks)?,
        Details::Page(page) => add_tasks(db, doc, &page.tasks)?,
        Details::Message(_)
        | Details::Commit(_)
        | Details::Branch(_)
        | Details::Ticket(_)
        | Details::Record(_)
        | Details::Memory
        | Details::Conversation(_) => {}
    }
    Ok(doc)
}

fn add_tasks(db: &Connection, doc: i64, tasks: &[Task]) -> Sql<()> {
    for (task, due) in tasks.iter().filter_map(|task| Some((task, task.due?))) {
        db.run("INSERT OR IGNORE INTO due_tasks VALUES (?, ?, ?)", params![doc, due.to_string(), task.text])?;
    }
    Ok(())
}

/// A Date header far in the future must not keep a mail on top of every search.
fn filed_at(item: &Item) -> Timestamp {
    let lies = item.time.duration_since(item.known_at) > SignedDuration::from_hours(24);
    if lies && matches!(item.details, Details::Mail(_)) { item.known_at } else { item.time }
}

/// Deletes the items that a source has displaced and that nothing else holds.
pub(super) fn delete_displaced(db: &Connection, source: i64) -> Sql<Vec<Id>> {
    let sql = "SELECT doc, id FROM displaced JOIN items USING (doc)
               WHERE source = ? AND NOT EXISTS (SELECT 1 FROM locations WHERE doc = displaced.doc) ORDER BY doc";
    let gone: Vec<(i64, Id)> = db.all(sql, [source], |row| Ok((row.get(0)?, row.id(1)?)))?;
    db.run("DELETE FROM displaced WHERE source = ?", [source])?;
    gone.into_iter().map(|(doc, id)| delete(db, doc).map(|()| id)).collect()
}

fn delete(db: &Connection, doc: i64) -> Sql<()> {
    let statements = [
        "DELETE FROM texts WHERE text_row = (SELECT text_row FROM items WHERE doc = ?)",
        "DELETE FROM items WHERE doc = ?",
        "DELETE FROM search WHERE rowid = ?",
        "DELETE FROM mails WHERE doc = ?",
        "DELETE FROM attachments WHERE doc = ?",
        "DELETE FROM attachment_queue WHERE doc = ?",
        "DELETE FROM bookings WHERE doc = ?",
        "DELETE FROM purchases WHERE doc = ?",
        "DELETE FROM paper_queue WHERE doc = ?",
        "DELETE FROM readings WHERE doc = ?",
        "DELETE FROM writings WHERE doc = ?",
        "DELETE FROM meanings WHERE doc = ?",
        "DELETE FROM spans WHERE doc = ?",
        "DELETE FROM due_tasks WHERE doc = ?",
    ];
    statements.into_iter().try_for_each(|sql| db.run(sql, [doc]).map(drop))
}
