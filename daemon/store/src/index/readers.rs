//! The connections that read the index. Each thread gets its own, so no page waits for a routine's queries.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use matins_domain::Result;
use rusqlite::Connection;

use super::SCHEMA;
use crate::database::{Access, Sql, in_transaction};

pub(super) struct Readers {
    folder: PathBuf,
    /// The one used last, whose cache is warmest, is on top.
    idle: Mutex<Vec<Connection>>,
}

impl Readers {
    pub fn new(folder: &Path, first: Connection) -> Self {
        Self { folder: folder.to_owned(), idle: Mutex::new(vec![first]) }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `work` in one transaction, so that it sees one state.
    pub fn with<T>(&self, work: impl FnOnce(&Connection) -> Sql<T>) -> Result<T> {
        let idle = self.idle().pop();
        let mut connection = idle.map_or_else(|| SCHEMA.connect(&self.folder, Access::Read), Ok)?;
        let outcome = in_transaction(&mut connection, work);
        self.idle().push(connection);
        outcome.map_err(|error| SCHEMA.failure(&error))
    }

    /// Closes all but one.
    pub fn release_memory(&self) {
        let mut idle = self.idle();
        idle.truncate(1);
        idle.iter().for_each(|connection| drop(connection.release_memory()));
    }
}
