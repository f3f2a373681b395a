//! The one writer of the index: a thread that takes transactions from all sources in turn.

mod attachments;
mod batch;
mod items;
mod modes;
mod papers;
mod presumed;
mod readings;
mod recall;
mod sink;
mod sorting;
mod threads;

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

pub use attachments::ReadMail;
use jiff::{SignedDuration, Timestamp};
use matins_domain::{Explain, Failure, Mode, Result, days, shifted};
pub use presumed::Relocation;
use rusqlite::Connection;
pub use sink::SourceSink;

use super::SCHEMA;
use crate::database::{Access, Sql, Statements, in_transaction};

/// After this long without work the connection is closed, which gives its caches back.
const LINGER: Duration = Duration::from_secs(2);

const OBSERVATIONS_KEPT: SignedDuration = days(90);

type Work = Box<dyn FnOnce(Result<&mut Connection>) + Send>;

#[derive(Clone)]
pub struct IndexWriter(Sender<Work>);

/// The outcome of a transaction that is still queued or running.
struct Pending<T>(Receiver<Result<T>>);

impl<T> Pending<T> {
    fn wait(self) -> Result<T> {
        self.0.recv().unwrap_or_else(|_| Err(Failure::fix("the writer of index.db has stopped")))
    }
}

impl IndexWriter {
    /// `at_rest` is called whenever a burst of writing is over.
    pub fn start(folder: &Path, at_rest: fn()) -> Result<Self> {
        let (sender, queue) = mpsc::channel();
        let folder = folder.to_owned();
        (std::thread::Builder::new().name("index".into()).spawn(move || serve(&folder, &queue, at_rest)))
            .or_wait("cannot start a thread")?;
        Ok(Self(sender))
    }

    /// Deletes all that came from a source. Says whether there was such a source.
    pub fn forget(&self, name: &str) -> Result<bool> {
        let names = [name.to_owned(), Mode::Direct.shelf(name), Mode::Delegated.shelf(name)];
        let forgotten =
            self.queue(move |db| names.iter().try_fold(false, |any, name| Ok(forget(db, name)? || any)));
        self.checkpoint();
        forgotten.wait()
    }

    pub fn prune(&self, now: Timestamp) -> Result<()> {
        let before = shifted(now, -OBSERVATIONS_KEPT).as_second();
        let sql = "DELETE FROM observations WHERE at < ?";
        self.queue(move |db| db.run(sql, [before]).and_then(|_| super::meanings::prune(db))).wait()
    }

    /// Rewrites the file, so that the words of what was deleted are no longer in it.
    pub fn compact(&self) -> Result<()> {
        // The copy that VACUUM makes is as large as the index, so it goes to a file.
        const SQL: &str = "INSERT INTO search (search) VALUES ('optimize'); PRAGMA temp_store = file; VACUUM;
                           PRAGMA temp_store = memory; PRAGMA wal_checkpoint(truncate)";
        let (reply, outcome) = mpsc::channel();
        let _ = self.0.send(Box::new(move |connection| {
            let run = |db: &mut Connection| db.execute_batch(SQL).map_err(|error| SCHEMA.failure(&error));
            let _ = reply.send(connection.and_then(run));
        }));
        Pending(outcome).wait()
    }

    /// Empties the write-ahead log, which each reading command would otherwise have to replay.
    pub fn checkpoint(&self) {
        let (done, wait) = mpsc::channel::<()>();
        let _ = self.0.send(Box::new(move |connection| {
            // A reader may be in the way; the next checkpoint makes up for it.
            let _ = connection.map(|connection| connection.execute_batch("PRAGMA wal_checkpoint(truncate)"));
            drop(done);
        }));
        let _ = wait.recv();
    }

    fn queue<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Sql<T> + Send + 'static,
    ) -> Pending<T> {
        let (reply, outcome) = mpsc::channel();
        // If the thread is gone, so is `reply`, and `wait` reports it.
        let _ = self.0.send(Box::new(move |connection| {
            let run = |connection: &mut Connection| {
                let outcome = size_log(connection).and_then(|()| in_transaction(connection, work));
                outcome.map_err(|error| SCHEMA.failure(&error))
            };
            let _ = reply.send(connection.and_then(run));
        }));
        Pending(outcome)
    }
}

fn forget(db: &Connection, name: &str) -> Sql<bool> {
    let source = db.first("DELETE FROM sources WHERE name = ? RETURNING source", [name], |row| row.get(0))?;
    source.map_or(Ok(false), |source| items::delete_displaced(db, source).map(|_| true))
}

fn serve(folder: &Path, queue: &Receiver<Work>, at_rest: fn()) {
    // A first sync keeps it busy for minutes, in which chat and pages go first. Only Linux sets this for one thread.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
    while let Ok(first) = queue.recv() {
        let mut connection = connect(folder);
        let burst = std::iter::once(first).chain(std::iter::from_fn(|| queue.recv_timeout(LINGER).ok()));
        for work in burst {
            work(connection.as_mut().map_err(|failure| failure.clone()));
        }
        drop(connection);
        at_rest();
    }
}

fn connect(folder: &Path) -> Result<Connection> {
    let connection = SCHEMA.connect(folder, Access::Write)?;
    let tuning = "PRAGMA foreign_keys = on; PRAGMA cache_size = -24000; PRAGMA temp_store = memory";
    connection.execute_batch(tuning).map_err(|error| SCHEMA.failure(&error))?;
    Ok(connection)
}

/// Ids and threads are keyed by hash, so each batch rewrites pages all over their indexes. A log that
/// grows with the file has them copied into it no more often than in a small one.
fn size_log(db: &Connection) -> Sql<()> {
    let in_file: i64 = db.pragma_query_value(None, "page_count", |row| row.get(0))?;
    let pages = (in_file / 8).clamp(16_000, 100_000);
    db.execute_batch(&format!(
        "PRAGMA wal_autocheckpoint = {pages}; PRAGMA journal_size_limit = {}",
        pages * 4200
    ))
}
