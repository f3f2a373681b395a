//! Opening, migrating and querying one SQLite file.

use std::fmt::Display;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;
use matins_domain::{Failure, Id, Result, instant};
use rusqlite::config::DbConfig;
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row};
use rusqlite_migration::{M, Migrations};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) type Sql<T> = rusqlite::Result<T>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Only for the holder of the home's lock.
    Write,
}

pub(crate) struct Schema {
    pub file: &'static str,
    pub migrations: &'static [&'static str],
    pub synchronous: &'static str,
}

impl Schema {
    /// Whether the file can be read as it is, with no migration first.
    pub fn is_ready(&self, folder: &Path) -> bool {
        let version = |connection: Connection| self.version(&connection).ok();
        // Not `connect`, whose settings make SQLite parse the whole schema.
        self.open(folder, Access::Read).ok().and_then(version) == Some(self.migrations.len())
    }

    pub fn open(&self, folder: &Path, access: Access) -> Sql<Connection> {
        let flags = match access {
            Access::Read => OpenFlags::SQLITE_OPEN_READ_ONLY,
            Access::Write => OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE,
        };
        let connection =
            Connection::open_with_flags(folder.join(self.file), flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.busy_timeout(Duration::from_secs(10))?;
        Ok(connection)
    }

    pub fn connect(&self, folder: &Path, access: Access) -> Result<Connection> {
        let open = || {
            let connection = self.open(folder, access)?;
            // Otherwise SQLite plans a statement anew whenever its parameters change.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
            // The system caches the file anyway, and this would stay in the idle daemon.
            connection.pragma_update(None, "cache_size", -512)?;
            connection.set_prepared_statement_cache_capacity(48);
            connection.pragma_update(None, "synchronous", self.synchronous)?;
            Ok(connection)
        };
        let connection = open().map_err(|error| self.failure(&error))?;
        if self.version(&connection)? > self.migrations.len() {
            return Err(self.too_new());
        }
        Ok(connection)
    }

    /// All migrations are one transaction.
    pub fn migrate(&self, connection: &mut Connection) -> Result<()> {
        self.migrate_to(connection, self.migrations.len())
    }

    pub fn migrate_to(&self, connection: &mut Connection, version: usize) -> Result<()> {
        if self.version(connection)? == version {
            return Ok(());
        }
        connection.pragma_update(None, "journal_mode", "wal").map_err(|error| self.failure(&error))?;
        Migrations::new(self.migrations.iter().map(|sql| M::up(sql)).collect())
            .to_version(connection, version)
            .map_err(|error| Failure::fix(format_args!("cannot migrate {}: {error}", self.file)))
    }

    pub fn version(&self, connection: &Connection) -> Result<usize> {
        connection
            .pragma_query_value(None, "user_version", |row| row.get(0))
            .map_err(|error| self.failure(&error))
    }

    pub fn failure(&self, error: &rusqlite::Error) -> Failure {
        let cause = format!("{}: {error}", self.file);
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Failure::wait(cause)
                .with_fix("Try again. If it lasts, close the program that has the file open."),
            Some(ErrorCode::DiskFull) => Failure::fix(cause).with_fix("Free some space on the disk."),
            _ if is_damage(error) => self.damaged(error),
            _ => Failure::fix(cause),
        }
    }

    pub fn damaged(&self, flaw: impl Display) -> Failure {
        Failure::fix(format_args!("{} is damaged: {flaw}", self.file))
            .with_fix("Run `matins doctor --fix`, which keeps the file aside and makes a new one.")
    }

    pub fn too_new(&self) -> Failure {
        Failure::fix(format_args!("{} was written by a newer Matins", self.file))
            .with_fix("Upgrade Matins; the file is untouched.")
    }
}

pub(crate) fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

pub(crate) struct Database {
    schema: &'static Schema,
    connection: Mutex<Connection>,
}

impl Database {
    pub fn new(schema: &'static Schema, connection: Connection) -> Self {
        Self { schema, connection: Mutex::new(connection) }
    }

    /// Runs `work` in one transaction, so that it sees one state and writes all or nothing.
    pub fn with<T>(&self, work: impl FnOnce(&Connection) -> Sql<T>) -> Result<T> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        in_transaction(&mut connection, work).map_err(|error| self.schema.failure(&error))
    }

    /// The same without waiting for the disk. It outlasts a crash, and after the next write also a power cut.
    pub fn with_unsynced<T>(&self, work: impl FnOnce(&Connection) -> Sql<T>) -> Result<T> {
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let relaxed = connection.pragma_update(None, "synchronous", "normal");
        let outcome = relaxed.and_then(|()| in_transaction(&mut connection, work));
        let restored = connection.pragma_update(None, "synchronous", self.schema.synchronous);
        restored.and(outcome).map_err(|error| self.schema.failure(&error))
    }

    /// Rewrites the file and empties its log, so that what was deleted is in neither.
    pub fn compact(&self) -> Result<()> {
        let connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        connection
            .execute_batch("VACUUM; PRAGMA wal_checkpoint(truncate)")
            .map_err(|error| self.schema.failure(&error))
    }
}

pub(crate) fn in_transaction<T>(
    connection: &mut Connection,
    work: impl FnOnce(&Connection) -> Sql<T>,
) -> Sql<T> {
    let transaction = connection.transaction()?;
    let outcome = work(&transaction)?;
    transaction.commit().map(|()| outcome)
}

/// Statements through the cache.
pub(crate) trait Statements {
    fn run(&self, sql: &str, params: impl Params) -> Sql<usize>;
    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Sql<T>) -> Sql<Vec<T>>;
    fn first<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Sql<T>) -> Sql<Option<T>>;
}

impl Statements for Connection {
    fn run(&self, sql: &str, params: impl Params) -> Sql<usize> {
        self.prepare_cached(sql)?.execute(params)
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Sql<T>) -> Sql<Vec<T>> {
        self.prepare_cached(sql)?.query_map(params, read)?.collect()
    }

    fn first<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> Sql<T>) -> Sql<Option<T>> {
        self.prepare_cached(sql)?.query_map(params, read)?.next().transpose()
    }
}

/// Columns as the domain's types.
pub(crate) trait Columns {
    fn id(&self, column: usize) -> Sql<Id>;
    fn instant(&self, column: usize) -> Sql<Timestamp>;
    fn json<T: DeserializeOwned>(&self, column: usize) -> Sql<T>;
}

impl Columns for Row<'_> {
    fn id(&self, column: usize) -> Sql<Id> {
        self.get(column).map(Id::from_bits)
    }

    fn instant(&self, column: usize) -> Sql<Timestamp> {
        self.get(column).map(instant)
    }

    fn json<T: DeserializeOwned>(&self, column: usize) -> Sql<T> {
        serde_json::from_str(self.get_ref(column)?.as_str()?)
            .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> Sql<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}
