//! Reads the tables of another program's database.

use std::path::Path;

use matins_domain::{Explain, Result};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Row};
use serde_json::Value;

use crate::database::Statements;

pub struct Foreign(Connection);

impl Foreign {
    /// Only for a copy: opening a database takes in its log.
    pub fn open(copy: &Path) -> Result<Self> {
        Connection::open_with_flags(copy, OpenFlags::SQLITE_OPEN_READ_WRITE)
            .map(Self)
            .or_fix("cannot open it")
    }

    /// Each as a JSON object, and none if there is no such table.
    pub fn rows(&self, table: &'static str) -> Result<Vec<Value>> {
        let sql = "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ?";
        let exists = self.0.first(sql, [table], |_| Ok(())).or_fix("cannot read it")?.is_some();
        let object = |row: &Row| {
            let column = |(at, name): (usize, &str)| Ok((name.to_owned(), json(row.get_ref(at)?)));
            row.as_ref().column_names().enumerate().map(column).collect()
        };
        let rows = exists.then(|| self.0.all(&format!("SELECT * FROM {table}"), [], object));
        rows.unwrap_or(Ok(Vec::new())).or_fix(format_args!("cannot read its table {table}"))
    }
}

fn json(value: ValueRef) -> Value {
    match value {
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
        ValueRef::Null | ValueRef::Blob(_) => Value::Null,
    }
}
