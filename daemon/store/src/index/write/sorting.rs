//! Gives each mail its class and a receipt its total, and keeps track of which mail the owner's rules have seen.

use matins_bookings::{Cover, complete_receipt};
use matins_domain::{Batch, Change, Details, Id, Item, Person, Result};
use rusqlite::{Connection, params};

use super::IndexWriter;
use crate::database::{Columns, Sql, Statements};

const MAILS_PER_TRANSACTION: usize = 5000;

pub(super) fn classify(batch: &mut Batch) {
    for change in &mut batch.changes {
        if let Change::Put(_, item) = change
            && let Details::Mail(mail) = &item.details
            && let (class, Details::Mail(mail)) = (matins_prose::classify(item, mail), &mut item.details)
        {
            mail.class = class;
            complete_receipt(
                &mut mail.papers,
                Cover::of(item.from.as_ref(), &item.title, &item.text),
                class,
                &[],
            );
        }
    }
}

impl IndexWriter {
    /// For mail that an earlier version indexed. If it is cut short, the next call goes on.
    pub fn classify_the_rest(&self) -> Result<()> {
        while self.queue(classify_some).wait()? == MAILS_PER_TRANSACTION {}
        self.checkpoint();
        Ok(())
    }

    /// The rules are done with these mails.
    pub fn mark_sorted(&self, connection: &str, mails: Vec<Id>) -> Result<()> {
        let sql =
            "DELETE FROM unsorted WHERE source = (SELECT source FROM sources WHERE name = ?) AND item = ?";
        let connection = connection.to_owned();
        self.queue(move |db| {
            mails.iter().try_for_each(|id| db.run(sql, params![connection, id.bits()]).map(drop))
        })
        .wait()
    }
}

fn classify_some(db: &Connection) -> Sql<usize> {
    let sql = "SELECT doc, id, title, from_name, from_address, time, items.known_at, details, text
               FROM mails JOIN items USING (doc) JOIN texts USING (text_row) WHERE class IS NULL LIMIT ?";
    let classes = db.all(sql, [MAILS_PER_TRANSACTION], |row| {
        let item = Item {
            id: row.id(1)?,
            title: row.get(2)?,
            from: Option::zip(row.get(3)?, row.get(4)?).map(|(name, address)| Person { name, address }),
            time: row.instant(5)?,
            known_at: row.instant(6)?,
            details: row.json(7)?,
            text: row.get(8)?,
        };
        let class = item.details.mail().map(|mail| matins_prose::classify(&item, mail));
        Ok((row.get::<_, i64>(0)?, class.unwrap_or_default()))
    })?;
    for (doc, class) in &classes {
        db.run("UPDATE mails SET class = ? WHERE doc = ?", params![*class as u8, doc])?;
        let sql = "UPDATE items SET details = json_set(details, '$.mail.class', ?) WHERE doc = ?";
        db.run(sql, params![class.name(), doc])?;
    }
    Ok(classes.len())
}
