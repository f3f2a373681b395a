//! The one error type, sorted by what to do next.

use std::fmt::Display;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Registration;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// What has to happen before the same attempt can succeed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    /// It may pass by itself: no network, a busy server, a limit.
    Wait,
    /// A password, key or token is missing or was refused.
    SignIn,
    /// A setting, path or file is wrong.
    Fix,
    /// The request itself was malformed.
    Rephrase,
}

/// `cause` and `fix` are shown to the owner and logged, so neither ever holds a secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error, JsonSchema)]
#[error("{cause}")]
pub struct Failure {
    pub remedy: Remedy,
    /// A lower-case clause that names the thing at fault.
    pub cause: String,
    /// A full sentence that says what the owner can do.
    pub fix: Option<String>,
    pub retry_after: Option<Duration>,
    /// The name of the field at fault, beside which a form shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<Box<str>>,
    /// It is the sign-in with this vendor that lacks something or has failed.
    #[serde(skip)]
    pub registration: Option<&'static Registration>,
    /// A model had answered before it came to this.
    #[serde(skip)]
    pub has_spent_tokens: bool,
}

impl Failure {
    pub fn new(remedy: Remedy, cause: impl Display) -> Self {
        Self {
            remedy,
            cause: cause.to_string(),
            fix: None,
            retry_after: None,
            field: None,
            registration: None,
            has_spent_tokens: false,
        }
    }

    pub fn wait(cause: impl Display) -> Self {
        Self::new(Remedy::Wait, cause)
    }

    pub fn sign_in(cause: impl Display) -> Self {
        Self::new(Remedy::SignIn, cause)
    }

    pub fn fix(cause: impl Display) -> Self {
        Self::new(Remedy::Fix, cause)
    }

    pub fn rephrase(cause: impl Display) -> Self {
        Self::new(Remedy::Rephrase, cause)
    }

    #[must_use]
    pub fn with_fix(self, fix: impl Display) -> Self {
        Self { fix: Some(fix.to_string()), ..self }
    }

    #[must_use]
    pub fn in_field(self, name: &str) -> Self {
        Self { field: Some(name.into()), ..self }
    }

    #[must_use]
    pub fn retry_after(self, delay: Duration) -> Self {
        Self { retry_after: Some(delay), ..self }
    }
}

/// Turns a library's error into a [`Failure`] that says what was being done.
pub trait Explain<T> {
    fn or_fix(self, doing: impl Display) -> Result<T>;
    fn or_wait(self, doing: impl Display) -> Result<T>;
}

impl<T, E: Display> Explain<T> for Result<T, E> {
    fn or_fix(self, doing: impl Display) -> Result<T> {
        self.map_err(|error| Failure::fix(format_args!("{doing}: {error}")))
    }

    fn or_wait(self, doing: impl Display) -> Result<T> {
        self.map_err(|error| Failure::wait(format_args!("{doing}: {error}")))
    }
}
