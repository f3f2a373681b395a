//! Changes `config.toml` and leaves its comments and order alone.

use std::io::Write;
use std::path::{Path, PathBuf};

use matins_domain::{Connection, Explain, Failure, Result};
use serde::Serialize;
use tempfile::NamedTempFile;
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use crate::settings::{Key, Settings, Shape, list, spelled};
use crate::{Config, LOCAL_ONLY, connection_key};

pub struct Editor {
    path: PathBuf,
    document: DocumentMut,
}

impl Editor {
    pub fn open(path: &Path) -> Result<Self> {
        // Resolved, so that a link into the owner's dotfiles stays a link.
        let path = path.canonicalize().or_fix("cannot find config.toml")?;
        let doing = "cannot read config.toml";
        let text = String::from_utf8(crate::live::read(&path).or_fix(doing)?).or_fix(doing)?;
        let document = text.parse().map_err(|error: toml_edit::TomlError| {
            let flaw = Config::parse(&text).flaws.into_iter().find(|flaw| flaw.breaks);
            flaw.map_or_else(
                || Failure::fix(format_args!("config.toml: {}", error.message())),
                |flaw| flaw.failure,
            )
        })?;
        Ok(Self { path, document })
    }

    pub fn set(&mut self, name: &str, text: &str) -> Result<()> {
        let text = text.trim();
        if let Some((connection, key)) = connection_key(name) {
            let typed = text.parse().ok().filter(|value: &Value| value.is_bool() || value.is_integer());
            return self.put(&["connections", connection, key], typed.unwrap_or_else(|| text.into()));
        }
        let key = Key::named(name)?;
        key.apply(&mut Settings::default(), name, text)?;
        let value = match key.shape {
            Shape::Text => text.into(),
            Shape::Number => text.parse().unwrap_or_else(|_| text.into()),
            Shape::List => list(text).collect(),
        };
        self.put(&spelled(name).split('.').collect::<Vec<_>>(), value)
    }

    /// Takes a key out of a connection's section.
    pub fn unset(&mut self, name: &str) {
        let Some((connection, key)) = connection_key(name) else { return };
        // `Item::get_mut` would leave an empty entry in place of a section that is missing.
        let all = self.document.get_mut("connections").and_then(Item::as_table_like_mut);
        let section = all.and_then(|all| all.get_mut(connection));
        section.and_then(Item::as_table_like_mut).map(|section| section.remove(key));
    }

    /// Adds a connection, or updates the one of that name.
    pub fn connect(&mut self, connection: &Connection, local_only: bool) -> Result<()> {
        let name = connection.name.as_str();
        self.put(&["connections", name, "kind"], connection.kind.as_str().into())?;
        for (key, setting) in &connection.settings {
            let value = setting.serialize(toml_edit::ser::ValueSerializer::new()).or_fix(key)?;
            self.put(&["connections", name, key], value)?;
        }
        if local_only {
            self.put(&["connections", name, LOCAL_ONLY], true.into())?;
        }
        Ok(())
    }

    /// Whether there was such a section.
    pub fn disconnect(&mut self, name: &str) -> bool {
        let connections = self.document.get_mut("connections").and_then(Item::as_table_like_mut);
        connections.and_then(|table| table.remove(name)).is_some()
    }

    /// The configuration as it would be after saving.
    pub fn preview(&self) -> Config {
        Config::parse(&self.document.to_string())
    }

    pub fn save(&self) -> Result<()> {
        let write = || {
            let mut file = NamedTempFile::new_in(self.path.parent().unwrap_or(&self.path))?;
            file.write_all(self.document.to_string().as_bytes())?;
            file.as_file().sync_all()?;
            file.persist(&self.path).map(drop).map_err(|refused| refused.error)
        };
        write().or_fix("cannot write config.toml")
    }

    fn put(&mut self, path: &[&str], mut value: Value) -> Result<()> {
        let Some((key, sections)) = path.split_last() else { return Ok(()) };
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for section in sections {
            let mut fresh = Table::new();
            fresh.set_implicit(true);
            table = (table.entry(section).or_insert(Item::Table(fresh)).as_table_like_mut())
                .ok_or_else(|| Failure::fix(format_args!("config.toml: {section} is not a section")))?;
        }
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(table.insert(key, Item::Value(value))),
        }
        Ok(())
    }
}
