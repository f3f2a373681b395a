//! The port to the owner's own scripts and servers, which are told of events.

use async_trait::async_trait;
use serde_json::Value;

use crate::{Connection, Failure, Result};

#[async_trait]
pub trait Hook: Send + Sync {
    /// One attempt.
    async fn fire(&self, event: &Value) -> Result<()>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookEvent {
    LoopOpened,
    MessageSent,
    SessionEnded,
    TaskEnded,
}

impl HookEvent {
    pub const ALL: [Self; 4] = [Self::LoopOpened, Self::MessageSent, Self::SessionEnded, Self::TaskEnded];
    /// The setting that lists a hook's events.
    pub const SETTING: &str = "on";
    /// Set in a hook's environment, to the name of the event.
    pub const VARIABLE: &str = "MATINS_EVENT";

    pub fn name(self) -> &'static str {
        match self {
            Self::LoopOpened => "loop_opened",
            Self::MessageSent => "message_sent",
            Self::SessionEnded => "session_ended",
            Self::TaskEnded => "task_ended",
        }
    }

    /// From names with commas between them. With none, it is all.
    pub fn listed(names: &str) -> Result<Vec<Self>> {
        let named = |name: &str| {
            let spelled = name.to_lowercase().replace([' ', '-', '.'], "_");
            Self::ALL.into_iter().find(|event| event.name() == spelled).ok_or_else(|| {
                Failure::rephrase(format_args!("there is no event \"{name}\""))
                    .with_fix(format_args!("The events are {}.", Self::ALL.map(Self::name).join(", ")))
            })
        };
        let events = names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(named);
        events
            .collect::<Result<Vec<_>>>()
            .map(|events| if events.is_empty() { Self::ALL.into() } else { events })
    }

    pub fn of(hook: &Connection) -> Result<Vec<Self>> {
        match hook.settings.get(Self::SETTING) {
            Some(Value::Array(names)) => {
                Self::listed(&names.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(","))
            }
            _ => Self::listed(hook.setting(Self::SETTING).unwrap_or_default()),
        }
    }
}
