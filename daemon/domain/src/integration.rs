//! The port that `connect` and `doctor` use, so that neither has code per integration.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Backend, Channel, Explain, Result, SearchEngine, Secret, Source};

#[async_trait(?Send)]
pub trait Integration: Send + Sync {
    fn describe(&self) -> &'static Description;

    /// Works out the settings for what the owner typed and checks them live, without sending a
    /// message or syncing. It asks `dialog` for a secret only if one is needed.
    async fn connect(&self, request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection>;

    /// The same live check, for a stored connection.
    async fn check(&self, connection: &Connection) -> Result<()>;

    /// Validates the settings; makes no request.
    fn open(&self, connection: &Connection) -> Result<Port>;
}

pub enum Port {
    Source(Box<dyn Source>),
    Backend(Box<dyn Backend>),
    Channel(Box<dyn Channel>),
    Search(Box<dyn SearchEngine>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Source,
    Backend,
    Channel,
    Search,
}

#[derive(Debug)]
pub struct Description {
    /// The word after `matins connect`, and a connection's `kind` in `config.toml`.
    pub kind: &'static str,
    pub purpose: Purpose,
    pub about: &'static str,
    /// The positional argument, if there is one.
    pub target: Option<Field>,
    /// Each becomes `--name VALUE`.
    pub options: &'static [Field],
    /// The keys that its section of `config.toml` may have; any other gets a warning.
    pub keys: &'static [&'static str],
}

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub help: &'static str,
}

/// What the owner typed.
#[derive(Debug, Clone, Default)]
pub struct Setup {
    pub target: String,
    pub options: BTreeMap<String, String>,
}

impl Setup {
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name).map(String::as_str)
    }
}

/// The owner, while a connection is being made.
pub trait Dialog {
    /// The secret that was passed along unasked, if any.
    fn offered_secret(&mut self) -> Option<Secret>;

    /// The offered secret, or else one that is asked for as `what`. Fails when nobody can answer.
    fn secret(&mut self, what: &str) -> Result<Secret>;

    fn tell(&mut self, sentence: &str);

    /// Whether someone is there to act on what they are told.
    fn is_attended(&self) -> bool;
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    /// From `connect`, only a suggestion: it is tidied and made unique.
    pub name: String,
    pub kind: String,
    /// Written to `config.toml`, so never secret. The key `target` is what lists show, and the
    /// key `address`, if present, is one of the owner's mail addresses.
    pub settings: Map<String, Value>,
    pub secret: Option<Secret>,
}

impl Connection {
    pub fn new(name: &str, kind: &str, settings: &impl Serialize, secret: Option<Secret>) -> Result<Self> {
        let mut settings: Map<String, Value> =
            serde_json::to_value(settings).and_then(serde_json::from_value).or_fix("invalid settings")?;
        settings.retain(|_, value| !value.is_null());
        Ok(Self { name: name.to_owned(), kind: kind.to_owned(), settings, secret })
    }

    pub fn parse_settings<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.settings).or_fix(format_args!("[connections.{}] in config.toml", self.name))
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.get(key).and_then(Value::as_str)
    }
}
