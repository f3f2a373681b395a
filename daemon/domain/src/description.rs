//! What an integration says of itself. Its command line and its form are both drawn from this.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Source,
    Backend,
    Channel,
    Search,
    Routes,
    Speech,
    Embeddings,
    Tools,
    Hook,
}

impl Purpose {
    /// Text comes from it, so it is work or personal, and can be local-only.
    pub fn brings_text(self) -> bool {
        matches!(self, Self::Source | Self::Tools)
    }
}

/// What it is to the owner, which decides where the wizard offers it, and in which order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Mail,
    /// What other people write to the owner in a chat app.
    Messages,
    Calendar,
    Notes,
    Code,
    Model,
    Chat,
    Web,
    Speech,
    Embeddings,
    Tools,
}

#[derive(Debug)]
pub struct Description {
    /// The word after `matins connect`, and a connection's `kind` in `config.toml`.
    pub kind: &'static str,
    pub purpose: Purpose,
    pub topic: Topic,
    pub title: &'static str,
    pub about: &'static str,
    /// The positional argument, if there is one. It may be left out unless its place is `Main`.
    pub target: Option<Field>,
    /// Each becomes `--name VALUE`.
    pub options: &'static [Field],
    /// Its password, key or token, if it can have one.
    pub secret: Option<Field>,
    /// The keys that its section of `config.toml` may have; any other gets a warning.
    pub keys: &'static [&'static str],
}

impl Description {
    pub fn needs_target(&self) -> bool {
        self.target.is_some_and(|target| target.place == Place::Main)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub label: &'static str,
    /// For the command line, and for a form unless there is a `hint`.
    pub help: &'static str,
    pub hint: Option<&'static str>,
    pub example: Option<&'static str>,
    pub input: Input,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Text,
    /// Of a mailbox or a server.
    Address,
    /// An address that may itself be a secret, as a feed's is.
    PrivateAddress,
    Folder,
    /// A value and a label each. The first is the default.
    Choice(&'static [(&'static str, &'static str)]),
    Secret,
}

/// Where a form has a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Main,
    Advanced,
    /// Only once the integration has asked for it.
    WhenAsked,
}

impl Field {
    /// What a [`crate::Failure`] calls the target and the secret, whatever their own names.
    pub const TARGET: &str = "target";
    pub const SECRET: &str = "secret";

    pub const fn new(name: &'static str, label: &'static str, input: Input, help: &'static str) -> Self {
        Self { name, label, help, hint: None, example: None, input, place: Place::Main }
    }

    pub const fn secret(label: &'static str, place: Place, help: &'static str) -> Self {
        Self { place, ..Self::new(Self::SECRET, label, Input::Secret, help) }
    }

    #[must_use]
    pub const fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    #[must_use]
    pub const fn example(self, example: &'static str) -> Self {
        Self { example: Some(example), ..self }
    }

    #[must_use]
    pub const fn advanced(self) -> Self {
        Self { place: Place::Advanced, ..self }
    }
}

/// Something that could be connected without typing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Suggestion {
    /// The heading that it is listed under.
    pub group: &'static str,
    pub title: String,
    pub detail: String,
    /// `None` for something that was found but cannot be used.
    pub target: Option<String>,
}

impl Suggestion {
    pub const FOUND: &str = "On this machine";

    pub fn folder(path: &std::path::Path) -> Self {
        let title = path.file_name().unwrap_or_default().display().to_string();
        let path = path.display().to_string();
        Self { group: Self::FOUND, title, detail: path.clone(), target: Some(path) }
    }
}
