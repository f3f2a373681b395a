//! How a connection is reached, if at all.

use std::fmt;
use std::str::FromStr;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::one_line;
use crate::{CLAUDE_CONNECTOR, Connection, Failure, Result, TOOL_SERVER};

/// The `kind` of a source that a tool feeds.
pub const DELEGATED: &str = "delegated";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// By Matins's own client.
    Direct,
    /// By a scheduled call to a tool of an MCP server.
    Delegated,
    /// Through an MCP server, during a turn only.
    Native,
    Disabled,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Direct, Self::Delegated, Self::Native, Self::Disabled];

    /// The mode in which a connection of this kind is made.
    pub fn usual_for(kind: &str) -> Self {
        match kind {
            DELEGATED => Self::Delegated,
            TOOL_SERVER | CLAUDE_CONNECTOR => Self::Native,
            _ => Self::Direct,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Delegated => "delegated",
            Self::Native => "native",
            Self::Disabled => "disabled",
        }
    }

    pub fn syncs(self) -> bool {
        matches!(self, Self::Direct | Self::Delegated)
    }

    /// The name under which the index keeps what a source has read in this mode, while it is in the other.
    pub fn shelf(self, connection: &str) -> String {
        format!("{connection} ({self})")
    }

    /// The connection that a shelf belongs to. `None` for any other name.
    pub fn owner_of_shelf(name: &str) -> Option<&str> {
        name.strip_suffix(" (direct)").or_else(|| name.strip_suffix(" (delegated)"))
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Mode {
    type Err = Failure;

    fn from_str(typed: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(typed.trim())).ok_or_else(|| {
            let typed = one_line(typed, 40);
            Failure::rephrase(format_args!("\"{typed}\" is not direct, delegated, native or disabled"))
        })
    }
}

impl Connection {
    pub fn mode(&self) -> Mode {
        self.chosen_mode.unwrap_or(Mode::usual_for(&self.kind))
    }

    /// Whether its own integration serves it.
    pub fn is_on(&self) -> bool {
        self.mode() == Mode::usual_for(&self.kind)
    }

    /// Fails unless it is on, and so is any connection that it goes through.
    pub fn check_on(&self) -> Result<()> {
        let (name, usual) = (&self.name, Mode::usual_for(&self.kind));
        let state = match self.mode() {
            _ if self.is_on() => return self.lender.as_deref().map_or(Ok(()), Self::check_on),
            Mode::Delegated => "is delegated, so it can only be read",
            Mode::Native => "is native, so only its MCP server's tools reach it",
            Mode::Direct | Mode::Disabled => "is disabled",
        };
        Err(Failure::fix(format_args!("\"{name}\" {state}"))
            .with_fix(format_args!("`matins mode {name} {usual}` changes that.")))
    }
}

/// What a delegated source lists that is neither mail nor an event, such as an issue in a tracker.
/// It is the owner's to do while its location is flagged.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub due: Option<Date>,
}

impl Record {
    /// The folder of their locations.
    pub const FOLDER: &str = "(records)";
}
