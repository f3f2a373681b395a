//! The two databases as files: their condition, consistent copies, and what a damaged one still holds.

use std::path::Path;

use matins_domain::{Explain, Failure, Result};
use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};

use crate::database::{Access, Schema, Sql, Statements, in_transaction, is_damage};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DatabaseFile {
    Records,
    Index,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Condition {
    /// There is no file, or nothing in it yet.
    Blank,
    /// It has had only this many of the migrations.
    Older(usize),
    Current,
    Newer,
    Damaged(Failure),
}

impl DatabaseFile {
    pub const BOTH: [Self; 2] = [Self::Records, Self::Index];

    fn schema(self) -> &'static Schema {
        match self {
            Self::Records => &crate::records::SCHEMA,
            Self::Index => &crate::index::SCHEMA,
        }
    }

    pub fn name(self) -> &'static str {
        self.schema().file
    }

    /// With its write-ahead log, without which it may be incomplete.
    pub fn names_on_disk(self) -> [String; 3] {
        ["", "-wal", "-shm"].map(|ending| format!("{}{ending}", self.name()))
    }

    /// How many migrations this program knows.
    pub fn migrations(self) -> usize {
        self.schema().migrations.len()
    }

    pub fn too_new(self) -> Failure {
        self.schema().too_new()
    }

    /// Reads only the header, and writes nothing. A file that is locked is an error, and never damaged.
    pub fn condition(self, folder: &Path) -> Result<Condition> {
        if !folder.join(self.name()).exists() {
            return Ok(Condition::Blank);
        }
        self.judge(folder, |db| {
            Ok(match db.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))? {
                0 if tables(db)?.is_empty() => Condition::Blank,
                ..=0 => Condition::Damaged(self.schema().damaged("it is another program's database")),
                known if known == self.migrations() as i64 => Condition::Current,
                older if older < self.migrations() as i64 => Condition::Older(older as usize),
                _ => Condition::Newer,
            })
        })
    }

    /// As [`Self::condition`], but reads every page.
    pub fn examine(self, folder: &Path) -> Result<Condition> {
        let condition = self.condition(folder)?;
        if !matches!(condition, Condition::Older(_) | Condition::Current) {
            return Ok(condition);
        }
        self.judge(folder, |db| {
            let verdict: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
            Ok(match verdict.lines().last() {
                Some("ok") | None => condition,
                Some(flaw) => Condition::Damaged(self.schema().damaged(flaw)),
            })
        })
    }

    fn judge(self, folder: &Path, judge: impl FnOnce(&Connection) -> Sql<Condition>) -> Result<Condition> {
        match self.schema().open(folder, Access::Read).and_then(|db| judge(&db)) {
            Err(error) if is_damage(&error) => Ok(Condition::Damaged(self.schema().failure(&error))),
            judged => judged.map_err(|error| self.schema().failure(&error)),
        }
    }

    /// Copies one state of it into another folder, while its writer goes on.
    pub fn copy(self, folder: &Path, into: &Path) -> Result<()> {
        let (schema, target) = (self.schema(), into.join(self.name()));
        let target = target.as_os_str().as_encoded_bytes();
        let copy = || {
            schema.open(folder, Access::Read)?.execute("VACUUM INTO CAST(? AS TEXT)", [target])?;
            schema.open(into, Access::Write)?.pragma_update(None, "journal_mode", "wal")
        };
        copy().map_err(|error| schema.failure(&error))
    }

    /// Each table, and how many rows it has.
    pub fn census(self, folder: &Path) -> Result<Vec<(String, u64)>> {
        let census = |db: Connection| {
            let count = |table: String| {
                let rows = db.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0))?;
                Ok((table, rows))
            };
            tables(&db)?.into_iter().map(count).collect::<Sql<_>>()
        };
        census(self.schema().connect(folder, Access::Read)?).map_err(|error| self.schema().failure(&error))
    }
}

/// Makes `matins.db` in `into` from the rows that the damaged one in `folder` still gives.
/// Returns the tables that could not be read to their end.
pub fn salvage_records(folder: &Path, into: &Path) -> Result<Vec<String>> {
    let schema = &crate::records::SCHEMA;
    let damaged = schema.open(folder, Access::Read).map_err(|error| schema.failure(&error))?;
    // SQLite then reads on in a file that is cut short. The connection still cannot write.
    let _ = damaged.pragma_update(None, "writable_schema", true);
    let known = |version: &usize| (1..=schema.migrations.len()).contains(version);
    let version = schema.version(&damaged).ok().filter(known).unwrap_or(schema.migrations.len());
    let mut fresh = schema.connect(into, Access::Write)?;
    schema.migrate_to(&mut fresh, version)?;
    // A row is worth keeping even if the one that it refers to is lost.
    fresh.pragma_update(None, "foreign_keys", false).map_err(|error| schema.failure(&error))?;
    let copy_all = |fresh: &Connection| {
        let mut incomplete = Vec::new();
        for table in tables(fresh)? {
            let sql = "SELECT name FROM pragma_table_info(?1)
                       UNION ALL SELECT 'rowid' FROM pragma_table_list(?1) WHERE NOT wr";
            let columns: Vec<String> = fresh.all(sql, [&table], |row| row.get(0))?;
            if !copy_rows(&damaged, fresh, &table, &columns, "")? {
                // The newest rows lie beyond the damage.
                copy_rows(&damaged, fresh, &table, &columns, "ORDER BY rowid DESC")?;
                incomplete.push(table);
            }
        }
        Ok(incomplete)
    };
    in_transaction(&mut fresh, copy_all).or_fix("cannot write a new matins.db")
}

/// Says whether every row came across. Only a failure to write is an error.
fn copy_rows(from: &Connection, to: &Connection, table: &str, columns: &[String], order: &str) -> Sql<bool> {
    let (names, marks) = (columns.join(", "), vec!["?"; columns.len()].join(", "));
    let Ok(mut select) = from.prepare(&format!("SELECT {names} FROM {table} NOT INDEXED {order}")) else {
        return Ok(false);
    };
    let values = |row: &rusqlite::Row| (0..columns.len()).map(|at| row.get(at)).collect::<Sql<Vec<Value>>>();
    let Ok(rows) = select.query_map([], values) else { return Ok(false) };
    let (insert, mut is_whole) = (format!("INSERT INTO {table} ({names}) VALUES ({marks})"), true);
    for row in rows {
        let Ok(row) = row else { return Ok(false) };
        match to.run(&insert, params_from_iter(row)) {
            Err(error) if error.sqlite_error_code() == Some(rusqlite::ErrorCode::ConstraintViolation) => {
                is_whole = false;
            }
            inserted => drop(inserted?),
        }
    }
    Ok(is_whole)
}

fn tables(db: &Connection) -> Sql<Vec<String>> {
    let sql =
        "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite_%' ORDER BY name";
    db.all(sql, [], |row| row.get(0))
}
