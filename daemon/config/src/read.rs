//! Reads `config.toml` so that a fault in one section leaves the others working.

use std::collections::BTreeMap;

use matins_domain::{Connection, Failure, Result, Sphere, Spheres};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml_edit::{DocumentMut, Item, TableLike, Value};

use crate::settings::{KEYS, Key, Settings, spelled};

pub const LOCAL_ONLY: &str = "local_only";
pub const SPHERE: &str = "sphere";
pub const CARRIES: &str = "carries";

#[derive(Debug, Clone, Default)]
pub struct Config {
    pub settings: Settings,
    /// In the file's order, without their secrets.
    pub connections: Vec<Connected>,
    pub flaws: Vec<Flaw>,
    written: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Connected {
    pub connection: Connection,
    pub local_only: bool,
    /// Of a source.
    pub sphere: Sphere,
    /// Of a channel.
    pub carries: Spheres,
    /// Of a source: what serves it while it is delegated.
    pub delegate: Option<Connection>,
    /// Of a source: the MCP server that reaches it while it is native.
    pub native_via: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Flaw {
    /// The dotted name of the key or section.
    pub at: String,
    pub failure: Failure,
    /// False for a mere warning, such as an unknown key.
    pub breaks: bool,
}

impl Config {
    pub fn parse(text: &str) -> Self {
        let mut config = Self::default();
        for key in KEYS {
            config.set(key, key.name, key.default);
        }
        match text.parse::<DocumentMut>() {
            Ok(document) => config.read_table("", document.as_table()),
            Err(_) => config.read_sections_apart(text),
        }
        config.fail_safe();
        config.link_lenders();
        config.inherit_privacy();
        config
    }

    /// For a file that cannot be read at all.
    pub(crate) fn unreadable(failure: Failure) -> Self {
        let mut config = Self::parse("");
        config.broken("", failure);
        config
    }

    pub fn connection(&self, name: &str) -> Result<&Connected> {
        self.connections.iter().find(|known| known.connection.name == name).ok_or_else(|| {
            self.broken_connection(name).map(|flaw| flaw.failure.clone()).unwrap_or_else(|| {
                Failure::fix(format_args!("there is no connection named \"{name}\""))
                    .with_fix("`matins connections`, or /status in a chat, lists them.")
            })
        })
    }

    /// The connections that sign in to the same account as this one does, itself among them.
    pub fn of_same_account(&self, name: &str) -> Vec<&str> {
        let account = self.connection(name).ok().and_then(|known| known.connection.account());
        let all = self.connections.iter().map(|known| &known.connection);
        all.filter(|other| account.is_some() && other.account() == account)
            .map(|other| other.name.as_str())
            .collect()
    }

    /// Those of the accounts, and then those that the owner has listed.
    pub fn own_addresses(&self) -> Vec<String> {
        let logins = self.connections.iter().filter_map(|known| known.connection.setting("address"));
        logins.map(str::to_lowercase).chain(self.settings.owner_addresses.clone()).collect()
    }

    /// Why the section of that name cannot be read, if there is such a section.
    pub fn broken_connection(&self, name: &str) -> Option<&Flaw> {
        self.flaws.iter().find(|flaw| flaw.breaks && flaw.at.strip_prefix("connections.") == Some(name))
    }

    /// Those that every home has, and then the routes and caps that this one has added.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let set = self.written.iter().filter(|(_, value)| !value.is_empty()).map(|(name, _)| name.as_str());
        KEYS.iter().map(|key| key.name).chain(set.filter(|name| KEYS.iter().all(|key| key.name != *name)))
    }

    /// The bare value.
    pub fn get(&self, name: &str) -> Result<String> {
        if let Some((connection, key)) = connection_key(name) {
            let known = self.connection(connection)?;
            return match known.connection.settings.get(key) {
                _ if key == LOCAL_ONLY => Ok(known.local_only.to_string()),
                _ if key == SPHERE => Ok(known.sphere.name().to_owned()),
                _ if key == crate::MODE => Ok(known.connection.mode().to_string()),
                _ if key == CARRIES => Ok(known.carries.name().to_owned()),
                Some(value) => Ok(value.as_str().map_or_else(|| value.to_string(), str::to_owned)),
                None => Err(Failure::fix(format_args!("{name} is not set"))),
            };
        }
        match Key::named(name)?.name {
            "timezone" => Ok(self
                .settings
                .pinned_zone
                .as_ref()
                .and_then(|zone| zone.iana_name())
                .unwrap_or("system")
                .to_owned()),
            _ => Ok(self.written.get(&spelled(name)).cloned().unwrap_or_default()),
        }
    }

    /// The value as it would have to be set to get it back. `None` if a connection lacks it.
    pub fn as_written(&self, name: &str) -> Option<String> {
        self.written.get(name).cloned().or_else(|| self.get(name).ok())
    }

    fn read_sections_apart(&mut self, text: &str) {
        let lines: Vec<&str> = text.lines().collect();
        let mut first_line = 1;
        let mut seen = Vec::new();
        for section in lines.chunk_by(|_, next| !next.trim_start().starts_with('[')) {
            let header = section[0].trim_start_matches('\u{feff}').trim().strip_prefix('[');
            let name = header.and_then(|rest| rest.split(']').next()).unwrap_or("").replace(['"', ' '], "");
            let source = section.join("\n");
            match source.parse::<DocumentMut>() {
                Ok(_) if seen.contains(&name) => {
                    self.broken(
                        &name,
                        Failure::fix(format_args!("line {first_line}: [{name}] appears twice")),
                    );
                }
                Ok(document) => self.read_table("", document.as_table()),
                Err(error) => {
                    let offset = error.span().map_or(0, |span| span.start);
                    let line = first_line + source.bytes().take(offset).filter(|byte| *byte == b'\n').count();
                    let place = if name.is_empty() { String::new() } else { format!(" in [{name}]") };
                    self.broken(&name, Failure::fix(format_args!("line {line}{place}: {}", error.message())));
                }
            }
            seen.push(name);
            first_line += section.len();
        }
    }

    fn read_table(&mut self, prefix: &str, table: &dyn TableLike) {
        for (name, item) in table.iter() {
            let path = format!("{prefix}{name}");
            match (prefix, Key::find(&path), item.as_table_like()) {
                ("connections.", ..) => match read_connection(name, item) {
                    Ok(connected) => self.connections.push(connected),
                    Err(cause) => self.broken(&path, Failure::fix(format_args!("[{path}]: {cause}"))),
                },
                (_, Some(key), _) => {
                    self.set(key, &path, &item.as_value().map_or_else(|| "a table".to_owned(), bare))
                }
                (_, None, Some(inner)) => self.read_table(&format!("{path}."), inner),
                (_, None, None) => {
                    let unknown = Key::named(&path).err().map(in_file);
                    self.flaws.extend(unknown.map(|failure| Flaw { at: path, failure, breaks: false }))
                }
            }
        }
    }

    fn set(&mut self, key: &Key, name: &str, value: &str) {
        match key.apply(&mut self.settings, name, value) {
            Ok(()) => drop(self.written.insert(spelled(name), value.to_owned())),
            Err(failure) => self.broken(name, failure),
        }
    }

    fn broken(&mut self, at: &str, failure: Failure) {
        let failure = in_file(failure).with_fix("Correct it there; it is read again when you save.");
        self.flaws.push(Flaw { at: at.to_owned(), failure, breaks: true });
    }

    fn link_lenders(&mut self) {
        let lenders: Vec<_> = self.connections.iter().map(|known| known.connection.clone()).collect();
        for known in &mut self.connections {
            for borrower in [&mut known.connection].into_iter().chain(&mut known.delegate) {
                let lender = lenders.iter().find(|it| Some(&*it.name) == borrower.setting(Connection::VIA));
                borrower.lender = lender.cloned().map(Box::new);
            }
        }
    }

    /// A default must not stand in for a limit that the owner meant to tighten.
    fn fail_safe(&mut self) {
        let broken: Vec<&str> =
            self.flaws.iter().filter(|flaw| flaw.breaks).map(|flaw| flaw.at.as_str()).collect();
        if broken
            .iter()
            .any(|at| ["budget", "tiers", "processes", "tasks"].iter().any(|section| at.starts_with(section)))
        {
            self.settings.daily_usd = 0.0;
        }
        self.connections
            .retain(|known| !broken.contains(&&*format!("connections.{}", known.connection.name)));
    }
}

/// The connection and the key that a name such as `connections.work.role` stands for.
pub fn connection_key(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix("connections.")?.rsplit_once('.')
}

fn in_file(failure: Failure) -> Failure {
    Failure { cause: format!("config.toml: {}", failure.cause), ..failure }
}

/// A value as `config set` would be given it.
fn bare(value: &Value) -> String {
    match value {
        Value::String(text) => text.value().clone(),
        Value::Integer(number) => number.value().to_string(),
        Value::Array(entries) => entries.iter().map(bare).collect::<Vec<_>>().join(","),
        other => other.clone().decorated("", "").to_string(),
    }
}

fn deserialize<T: for<'de> Deserialize<'de>>(item: &Item) -> Result<T, String> {
    let value = item.clone().into_value().map_err(|_| "it is empty")?;
    T::deserialize(value.into_deserializer()).map_err(|error| error.message().to_owned())
}

/// A misspelt key breaks its section, since the default could let through what the owner meant to keep apart.
fn take_word<T: std::str::FromStr<Err = Failure>>(
    settings: &mut serde_json::Map<String, serde_json::Value>,
    key: &str,
) -> Result<Option<T>, String> {
    let value = settings.remove(key);
    let is_near = |other: &&String| strsim::jaro_winkler(&other.to_lowercase(), key) > 0.87;
    if let Some(misspelt) = settings.keys().find(is_near) {
        return Err(format!("there is no setting \"{misspelt}\"; did you mean {key}?"));
    }
    let word = value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    word.map(|word| word.parse()).transpose().map_err(|failure: Failure| format!("{key}: {}", failure.cause))
}

fn read_connection(name: &str, item: &Item) -> Result<Connected, String> {
    let mut settings: serde_json::Map<_, _> = deserialize(item)?;
    let kind =
        settings.remove("kind").and_then(|kind| Some(kind.as_str()?.to_owned())).ok_or("it has no kind")?;
    let local_only = settings.remove(LOCAL_ONLY).map_or(Some(false), |value| value.as_bool());
    // A misspelt privacy setting must not count as switched off.
    let misspelt = settings.keys().any(|key| strsim::osa_distance(key, LOCAL_ONLY) <= 2);
    Connected {
        sphere: take_word(&mut settings, SPHERE)?.unwrap_or(Sphere::usual_for(&kind)),
        carries: take_word(&mut settings, CARRIES)?.unwrap_or_default(),
        local_only: local_only.ok_or("local_only must be true or false")? || misspelt,
        connection: Connection { name: name.to_owned(), kind, settings, ..Connection::default() },
        delegate: None,
        native_via: None,
    }
    .read_mode()
}
