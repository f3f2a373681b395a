use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Failure, Result};

/// A password, key or secret address. It has no `Display`, and `Debug` hides it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn new(value: impl Into<String>) -> Self {
        Self(value.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(…)")
    }
}

/// Where the owner keeps a secret that Matins does not store.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reference {
    Variable(String),
    File(PathBuf),
    /// A program and its arguments.
    Command(Vec<String>),
}

impl fmt::Display for Reference {
    /// Without a command's arguments, among which may be a key to the password manager.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(formatter, "the variable {name}"),
            Self::File(path) => write!(formatter, "the file {}", path.display()),
            Self::Command(words) => write!(formatter, "`{}`", words.first().map_or("", String::as_str)),
        }
    }
}

/// A reference, and what it leads to at present.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Referred {
    pub reference: Reference,
    pub value: Secret,
}

/// A home's secrets, by the names of their connections.
pub trait Vault: Send + Sync {
    fn get(&self, name: &str) -> Result<Option<Secret>>;
    fn set(&self, name: &str, secret: &Secret) -> Result<()>;
    fn remove(&self, name: &str) -> Result<()>;

    /// Does nothing unless `old` is still what is stored.
    fn replace(&self, name: &str, old: &Secret, new: &Secret) -> Result<()>;

    /// Like `set`, with the reference in place of its value. False, with nothing stored, if `secret`
    /// is not made of that value, like a token that a password was traded for.
    fn refer(&self, _name: &str, _secret: &Secret, _to: &Referred) -> Result<bool> {
        Err(Failure::fix("no secret can be kept by reference here"))
    }

    /// `None` unless it is kept by reference.
    fn referred(&self, _name: &str) -> Result<Option<Referred>> {
        Ok(None)
    }

    /// A server has refused it. True if it is kept by reference, and so will be looked up anew.
    fn doubt(&self, _name: &str) -> bool {
        false
    }
}

/// The vault that a stored connection's secret came from, for a secret that changes with use.
/// It is no part of what the connection is.
#[derive(Clone, Default)]
pub struct Keeper(pub Option<Arc<dyn Vault>>);

impl PartialEq for Keeper {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Keeper {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Keeper")
    }
}
