use std::sync::Arc;

use matins_domain::{Batch, Clock, Entry, Failure, Id, Result, Sink, Synced};
use rusqlite::{Connection, params};

use super::{IndexWriter, Pending, batch, items, modes, presumed, sorting};
use crate::database::{Sql, Statements};
use crate::index::{CONVERSATION, MEMORY, Marks};

/// One sync of one source. It has at most one batch with the writer, so that the source parses
/// the next one meanwhile, and no cursor is ever committed after a batch that failed.
pub struct SourceSink {
    writer: IndexWriter,
    clock: Arc<dyn Clock>,
    source: i64,
    is_first: bool,
    in_flight: Option<Pending<()>>,
    failed: Option<Failure>,
    changes: usize,
}

impl IndexWriter {
    pub fn sink(&self, name: &str, clock: Arc<dyn Clock>) -> Result<SourceSink> {
        let (name, now) = (name.to_owned(), clock.now().as_second());
        let register = move |db: &Connection| {
            let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get(1)?));
            let known =
                db.first("SELECT source, synced_at IS NULL FROM sources WHERE name = ?", [&name], read)?;
            let add = "INSERT INTO sources (name, started_at) VALUES (?, ?) RETURNING source, true";
            let (source, is_first) = known.map_or_else(|| db.query_row(add, params![name, now], read), Ok)?;
            presumed::put_to_the_test(db, source).map(|()| (source, is_first))
        };
        let (source, is_first) = self.queue(register).wait()?;
        Ok(self.sink_of(source, is_first, clock))
    }

    /// For work beside the syncs of a source, which only reads and writes cursors.
    pub fn side_sink(&self, name: &str, clock: Arc<dyn Clock>) -> Result<SourceSink> {
        let (name, sql) = (name.to_owned(), "SELECT source FROM sources WHERE name = ?");
        let source = self.queue(move |db| db.first(sql, [name], |row| row.get(0))).wait()?;
        Ok(self.sink_of(source.ok_or_else(|| Failure::wait("it has been disconnected"))?, false, clock))
    }

    fn sink_of(&self, source: i64, is_first: bool, clock: Arc<dyn Clock>) -> SourceSink {
        SourceSink {
            writer: self.clone(),
            clock,
            source,
            is_first,
            in_flight: None,
            failed: None,
            changes: 0,
        }
    }
}

impl SourceSink {
    /// Ends a sync that succeeded: what has no location left is gone now.
    pub fn finish(&mut self, synced: Synced) -> Result<()> {
        let now = self.clock.now().as_second();
        self.ask(move |db, source| {
            let name: String =
                db.query_row("SELECT name FROM sources WHERE source = ?", [source], |row| row.get(0))?;
            let is_own = name == MEMORY || name == CONVERSATION;
            if synced.held_back.is_none() {
                modes::drop_delegated_copies(db, &name)?;
                presumed::drop_unconfirmed(db, source)?;
            }
            for id in items::delete_displaced(db, source)?.into_iter().filter(|_| !is_own) {
                db.run("INSERT INTO observations VALUES (?, ?, 'gone', 'owner')", params![now, id.bits()])?;
            }
            let sql = "UPDATE sources SET synced_at = ?, held_back = ?, done = NULL, total = NULL, resumed_at = NULL
                       WHERE source = ?";
            db.run(sql, params![now, synced.held_back, source]).map(drop)
        })
    }

    /// How many changes were handed over.
    pub fn changes(&self) -> usize {
        self.changes
    }

    fn settle(&mut self) -> Result<()> {
        if let Some(Err(failure)) = self.in_flight.take().map(Pending::wait) {
            self.failed = Some(failure);
        }
        self.failed.clone().map_or(Ok(()), Err)
    }

    fn ask<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Connection, i64) -> Sql<T> + Send + 'static,
    ) -> Result<T> {
        self.settle()?;
        let source = self.source;
        self.writer.queue(move |db| work(db, source)).wait()
    }
}

impl Drop for SourceSink {
    /// A sync that was cut short still keeps the batch that it handed over.
    fn drop(&mut self) {
        let _ = self.settle();
        if self.changes > 0 {
            self.writer.checkpoint();
        }
    }
}

impl Sink for SourceSink {
    fn commit(&mut self, mut batch: Batch) -> Result<()> {
        self.changes += batch.changes.len();
        // Here, while the writer is still busy with the batch before.
        sorting::classify(&mut batch);
        self.settle()?;
        let (source, now) = (self.source, self.clock.now());
        self.in_flight = Some(self.writer.queue(move |db| batch::apply(db, source, now, &batch)));
        Ok(())
    }

    fn is_first_sync(&self) -> bool {
        self.is_first
    }

    fn cursor(&mut self, name: &str) -> Result<Option<String>> {
        let name = name.to_owned();
        let sql = "SELECT value FROM cursors WHERE source = ? AND name = ?";
        self.ask(move |db, source| db.first(sql, params![source, name], |row| row.get(0)))
    }

    fn folders(&mut self) -> Result<Vec<String>> {
        // Hops from folder to folder, where DISTINCT would read every location.
        let sql = "WITH RECURSIVE hops (folder) AS (
                       SELECT min(folder) FROM locations WHERE source = ?1
                       UNION ALL
                       SELECT (SELECT min(folder) FROM locations WHERE source = ?1 AND folder > hops.folder)
                       FROM hops WHERE folder IS NOT NULL)
                   SELECT folder FROM hops WHERE folder IS NOT NULL";
        self.ask(move |db, source| db.all(sql, [source], |row| row.get(0)))
    }

    fn entries(&mut self, folder: &str) -> Result<Vec<Entry>> {
        let folder = folder.to_owned();
        let sql = "SELECT key, version, marks, id FROM locations LEFT JOIN items USING (doc)
                   WHERE source = ? AND folder = ?";
        self.ask(move |db, source| db.all(sql, params![source, folder], entry))
    }

    fn entries_of(&mut self, folder: &str, key: &str, item: Id) -> Result<Vec<Entry>> {
        let (folder, key) = (folder.to_owned(), key.to_owned());
        let sql = "SELECT key, version, marks, id FROM locations LEFT JOIN items USING (doc)
                   WHERE source = ?1 AND folder = ?2 AND key = ?3
                   UNION SELECT key, version, marks, id FROM items CROSS JOIN locations INDEXED BY locations_doc USING (doc)
                   WHERE id = ?4 AND source = ?1 AND folder = ?2";
        self.ask(move |db, source| db.all(sql, params![source, folder, key, item.bits()], entry))
    }
}

fn entry(row: &rusqlite::Row) -> Sql<Entry> {
    Ok(Entry {
        key: row.get(0)?,
        version: row.get(1)?,
        flags: Marks(row.get(2)?).flags(),
        item: row.get::<_, Option<u64>>(3)?.map(Id::from_bits),
    })
}
