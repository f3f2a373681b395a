//! What a turn reports while it runs.

use matins_actions::Change;
use matins_actions::read::Waiting;
use matins_domain::Failure;
use matins_store::Consumed;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// The next piece of the model's words.
    Text {
        text: String,
    },
    Tool {
        name: String,
        arguments: Value,
    },
    /// The last tool was refused, or has failed.
    ToolFailed {
        cause: String,
    },
    Change(Change),
    Approval(Waiting),
    /// The last event.
    Result(Box<Finished>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Finished {
    /// The whole answer: the next two, and what waits for approval.
    pub text: String,
    /// The model's words, in Markdown.
    pub said: String,
    /// The daemon's own.
    pub remarks: String,
    /// The answer that fits the schema, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Value>,
    /// `main`, or the id of the side conversation.
    pub session: String,
    pub usage: Consumed,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

impl Finished {
    pub fn failing(failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }
}

impl From<Finished> for Event {
    fn from(finished: Finished) -> Self {
        Self::Result(Box::new(finished))
    }
}
